use super::*;

/// The text that is left, with what was recognised in angle quotes, and `¶` after each paragraph or cell.
fn read(text: &str) -> String {
    let mut out = String::new();
    for (event, _) in parse(text) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) => out += &text,
            Event::Code(code) => out += &format!("‹code {code}›"),
            Event::InlineMath(written) => out += &format!("‹math {written}›"),
            Event::DisplayMath(written) => out += &format!("‹display {written}›"),
            Event::Start(Tag::Strong) => out += "‹b ",
            Event::Start(Tag::Emphasis) => out += "‹i ",
            Event::Start(Tag::Strikethrough) => out += "‹s ",
            Event::Start(Tag::Link { dest_url, .. }) => out += &format!("‹{dest_url} "),
            Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link) => out += "›",
            Event::End(TagEnd::Paragraph | TagEnd::TableCell | TagEnd::Item) => out += "¶",
            Event::SoftBreak => out += "\n",
            _ => {}
        }
    }
    out.trim_end_matches('¶').into()
}

fn check(rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        assert_eq!(read(text), *expected, "{text:?}");
    }
}

fn check_unchanged(texts: &[&str]) {
    for text in texts {
        assert_eq!(read(text), *text);
    }
}

#[test]
fn only_two_tildes_strike_through() {
    check_unchanged(&["Use ~/a (~/b is old)", "~a~ and ~5 to 10~", "a ~~~b~~~", "~~/a and ~~/b", "HEAD~1..HEAD~2"]);
    check(&[
        ("~~old~~ ~/a (~/b)", "‹s old› ~/a (~/b)"),
        ("a ~~~/b~~ or ~~cd ~/a~~", "a ~~~/b~~ or ‹s cd ~/a›"),
        ("旧~~（废弃）~~法", "旧‹s （废弃）›法"),
        ("~~f(x)~~g(x)", "‹s f(x)›g(x)"),
        ("(~~a~~b)", "(‹s a›b)"),
        ("~~a~~ \\~~b\\~~", "‹s a› ~~b~~"),
        ("~~a~~ `~b\nc~`", "‹s a› ‹code ~b c~›"),
    ]);
}

#[test]
fn emphasis_needs_no_space_beside_cjk() {
    check(&[
        ("***警告：***别删", "‹i ‹b 警告：››别删"),
        ("**注意：**内容，用*“引号”*也行", "‹b 注意：›内容，用‹i “引号”›也行"),
        ("**注意：**use it", "‹b 注意：›use it"),
        ("运行**`ls`**和**`cd`**即可", "运行‹b ‹code ls››和‹b ‹code cd››即可"),
        ("**注意：**这是**（重要）**", "‹b 注意：›这是‹b （重要）›"),
        ("这是**不**，第2**3**。", "这是‹b 不›，第2‹b 3›。"),
        ("__警告：__别删", "‹b 警告：›别删"),
        ("これは**「重要」**です、**이것(A)**은", "これは‹b 「重要」›です、‹b 이것(A)›은"),
        ("𠮷**（a）**𠮷", "𠮷‹b （a）›𠮷"),
        ("**a：**\\b", "‹b a：›\\b"),
        ("C:\\a**（b）**", "C:\\a**（b）**"),
    ]);
    check_unchanged(&["**Note:**text", "2 ** 3 和 4 ** 5", "用 snake_case_名字", "_private_变量"]);
}

#[test]
fn a_formula_in_a_line_is_not_markdown() {
    check(&[
        ("$a*b*c$", "‹math $a*b*c$›"),
        ("\\(y^2\\) and \\[a_1\\] and $$b$$.", "‹math \\(y^2\\)› and ‹math \\[a_1\\]› and ‹math $$b$$›."),
        ("*so $a*b$ is* $c*d$", "‹i so ‹math $a*b$› is› ‹math $c*d$›"),
        ("$\\{a\\} <b> [c](d) \\$$", "‹math $\\{a\\} <b> [c](d) \\$$›"),
        ("设$x$为**$y$**，the $n$th", "设‹math $x$›为‹b ‹math $y$››，the ‹math $n$›th"),
        ("$|x|$", "‹math $|x|$›"),
        ("|$a|b$|\n|-|-|\n|$c$|$$d$$|", "$a¶b$¶‹math $c$›¶‹math $$d$$›"),
        ("`$a$` `\\(` b `\\)`", "‹code $a$› ‹code \\(› b ‹code \\)›"),
        ("$a [b](c$)", "$a ‹c$ b›"),
        ("\\$a$ \\\\(b\\\\)", "$a$ \\(b\\)"),
        ("花了$5，设$\\pi$", "花了$5，设‹math $\\pi$›"),
        ("string\\[\\] [\\[1\\]](a)", "string[] ‹a [1]›"),
        ("so \\(y^2", "so ‹math \\(›y^2"),
    ]);
}

#[test]
fn money_and_shell_variables_are_not_formulas() {
    check_unchanged(&[
        "$5 or $10",
        "$5-$10",
        "5$ and 6$",
        "花了$5和$6",
        "$HOME/$USER",
        "$A$B",
        "$src/$name",
        "${a}${b}",
        "$(pwd)/$(date)",
        "\"$a\" and \"$b\"",
        "$list[$i]",
        "\"$1\" \"$@\"",
        "$a和$b",
        "$a\nb$",
        "$$ is the PID",
    ]);
    check(&[("$HOME/bin is **first**", "$HOME/bin is ‹b first›")]);
}

#[test]
fn a_display_formula_keeps_lines_that_look_like_blocks() {
    check(&[
        ("$$\nA x\n=\nb\n$$", "‹display $$\nA x\n=\nb\n$$›"),
        ("so\n\\[\na\n- b\n\n> c\n\\]\nthen", "so¶‹display \\[\na\n- b\n\n> c\n\\]›then"),
        ("1. $$a$$\n2. b\n   $$\n   + c\n   $$", "‹display $$a$$›¶b‹display $$\n+ c\n$$›"),
        ("> $$\n> a\n> > b\n> $$", "‹display $$\na\n> b\n$$›"),
        ("$$\nA x\n=\n\n*b*", "‹display $$\nA x\n=›‹i b›"),
        ("$$a$$ b\n\n1 + $$c$$", "‹math $$a$$› b¶1 + ‹math $$c$$›"),
        ("- $$a\n- b$$", "$$a¶b$$"),
        ("$$ a\n```\n$$\n```", "$$ a¶$$\n"),
        ("$$ a\n\n|b|\n|-|\n\n$$", "$$ a¶b¶$$"),
        ("```\n$$\na\n$$\n```", "$$\na\n$$\n"),
    ]);
}

#[test]
fn a_bare_address_is_a_link_and_not_markdown() {
    check(&[
        ("https://a.b/__init__.py", "‹https://a.b/__init__.py https://a.b/__init__.py›"),
        ("**见https://a.b/$c$**。", "‹b 见‹https://a.b/$c$ https://a.b/$c$››。"),
        ("<https://a.b/~c/$d$> ~~e~~", "‹https://a.b/~c/$d$ https://a.b/~c/$d$› ‹s e›"),
        ("www.a.b", "‹http://www.a.b www.a.b›"),
        ("[https://a.b](https://c.d/_e_) `https://f.g`", "‹https://c.d/_e_ https://a.b› ‹code https://f.g›"),
        ("|https://a.b|c|\n|-|-|", "‹https://a.b https://a.b›¶c"),
    ]);
}

#[test]
fn entities_stay_as_written() {
    check_unchanged(&["&amp; &copy; &#27; &#x9b;"]);
}

#[test]
fn a_mask_never_shows() {
    check(&[
        ("[**注意：**$a*b$](c\\_d)", "‹c_d ‹b 注意：›‹math $a*b$››"),
        ("[a](\\)http://b.c/\\)d", "[a]()http://b.c/)d"),
    ]);
}
