use std::cell::Cell;

use super::window::{MAX_WIDENINGS, WINDOW_BYTES};
use super::*;

const WIDTH: usize = 50;
/// Makes a window larger than any text here.
const SINGLE_PASS: u32 = 20;

fn typeset(latex: &str, _is_display: bool) -> Option<String> {
    Some(latex.to_uppercase())
}

fn finish(document: &mut Document, width: usize) {
    let ruler = Ruler::new(&|_| 1).with_typesetter(&typeset);
    document.lay_out(width, usize::MAX, &ruler);
    while !document.is_laid_out() {
        document.lay_out(width, usize::MAX, &ruler);
    }
}

fn laid_out(source: &str, widenings: u32) -> Document {
    let mut document = Document { width: WIDTH, ..Document::default() };
    document.settled.next.widenings = widenings;
    document.push(source);
    finish(&mut document, WIDTH);
    document
}

fn opening(source: &str) -> &str {
    &source[..source.floor_char_boundary(40)]
}

fn numbered(line: impl Fn(usize) -> String) -> String {
    (0..1500).map(line).collect()
}

/// Each is one block, many windows long.
fn long_blocks() -> Vec<String> {
    vec![
        format!("```rust\n{}```\nafter", numbered(|n| format!("let x{n} = {n};\n\n"))),
        format!("1. Run:\n\n   ```sh\n{}   ```\n2. Done", numbered(|n| format!("   echo {n}\n"))),
        format!("```\n{}\n```", numbered(|n| format!("{{\"key\":{n}}},"))),
        format!("| a | b |\n|--|--:|\n{}", numbered(|n| format!("| row {n} | **{n}** |\n"))),
        numbered(|n| format!("1. item {n}\n   - nested `{n}`\n")),
        numbered(|n| format!("- loose {n}\n\n  more\n\n")),
        format!("- one\n{}", numbered(|n| format!("  - inner {n}\n"))),
        numbered(|n| format!("> quoted {n}\n")),
        numbered(|n| format!("word{n} *and* [link](x) ")),
        format!("> - {}", numbered(|n| format!("plain{n} "))),
        numbered(|n| format!("第{n}句话，没有空格。")),
        numbered(|n| format!("    indented {n}\n")),
        numbered(|n| format!("so $a*{n}*b$ costs ${n} in ~/x ~~or~~ \\(c_{n}\\) ")),
        numbered(|n| format!("step {n}\n$$\nx\n=\n\n- {n}\n$$\n")),
        numbered(|n| format!("**第{n}：**见https://a.b/_{n}_/c，")),
    ]
}

#[test]
fn windows_give_the_lines_of_a_single_pass() {
    for source in long_blocks().into_iter().chain([long_blocks().join("\n\n")]) {
        let windowed = laid_out(&source, 0).out;
        let single = laid_out(&source, SINGLE_PASS).out;
        assert_eq!(windowed.lines.iter().zip(&single.lines).find(|(a, b)| a != b), None);
        assert!(windowed == single, "{}", opening(&source));
    }
}

#[test]
fn text_with_no_resume_point_still_settles_and_is_kept() {
    for piece in ["> ", "[", "`a``", "\u{301}"] {
        let source = format!("a{}end", piece.repeat(100_000));
        let document = laid_out(&source, 0);
        assert!(source.len() - document.settled.next.at <= WINDOW_BYTES << MAX_WIDENINGS, "{piece}");
        assert!(document.lines().iter().map(Line::content).collect::<String>().ends_with("end"), "{piece}");
    }
}

#[test]
fn only_a_window_of_a_long_block_stays_unsettled() {
    for source in long_blocks() {
        let unsettled = source.len() - laid_out(&source, 0).settled.next.at;
        assert!(unsettled <= WINDOW_BYTES, "{unsettled} bytes of {}", opening(&source));
    }
}

#[test]
fn a_row_of_invisible_text_is_not_carried_on_for_ever() {
    for piece in ["\u{200b}", " "] {
        let mut document = Document::default();
        document.push(&format!("a{}b", piece.repeat(100_000)));
        while !document.is_laid_out() {
            document.lay_out(WIDTH, usize::MAX, &Ruler::new(&|_| 0));
        }
        assert!(document.lines().iter().all(|line| line.text.len() <= 2 * WINDOW_BYTES), "{piece:?}");
    }
}

#[test]
fn code_blocks_have_their_exact_text() {
    for (source, expected) in [
        ("```Rust,ignore\n\tlet a = \"$b$ &amp;\";\n```", vec![("rust", "\tlet a = \"$b$ &amp;\";\n")]),
        ("> 1. Run\n>    ~~~sh\n>    a\n>\n>      b\n>    ~~~\n\n    c\n", vec![("sh", "a\n\n  b\n"), ("", "c\n")]),
        ("$$\na\n\n    + b\n$$\n```\r\ncut off", vec![("", "cut off")]),
        ("`a`", vec![]),
    ] {
        let blocks = code_blocks(source);
        let found: Vec<_> = blocks.iter().map(|block| (block.language.as_str(), block.text.as_str())).collect();
        assert_eq!(found, expected, "{source:?}");
    }
}

#[test]
fn code_blocks_are_those_of_the_layout() {
    let broken_off = format!("{}```\n", "> ".repeat(20_000));
    let source = format!("{}\n\n{broken_off}\n```\nlast", long_blocks().join("\n\n"));
    let blocks = code_blocks(&source);
    assert!(blocks == laid_out(&source, 0).code_blocks());
    assert_eq!(blocks[0].text, numbered(|n| format!("let x{n} = {n};\n\n")));
    assert_eq!(blocks.last().unwrap().text, "last");
}

#[test]
fn one_call_lays_out_a_bounded_part_of_a_long_answer_also_after_a_resize() {
    let mut document = Document::default();
    document.push(&"Some words.\n\n".repeat(WORK_PER_CALL / 6));
    for width in [WIDTH, WIDTH - 1] {
        document.lay_out(width, usize::MAX, &Ruler::new(&|_| 1));
        assert!((WINDOW_BYTES..WORK_PER_CALL).contains(&document.settled.next.at));
        finish(&mut document, width);
    }
}

#[test]
fn one_call_asks_the_host_a_bounded_number_of_times_and_the_lines_end_up_exact() {
    let graphemes: String = ('\u{f0000}'..).take(6000).collect();
    let formulas = numbered(|n| format!("${n}x$ "));
    let calls = Cell::new(0);
    let measure = |_: &str| {
        calls.set(calls.get() + 1);
        1
    };
    let typesetter = |_: &str, _| Some("f".repeat(measure("")));
    for (source, expected) in [
        (graphemes.clone(), graphemes.clone()),
        (format!("# {graphemes}"), graphemes.clone()),
        (format!("|a|\n|-|\n|{graphemes}|"), format!("a\n{graphemes}")),
        (formulas, "f ".repeat(1500)),
    ] {
        let mut document = Document::default();
        document.push(&source);
        for width in [WIDTH, WIDTH - 10] {
            loop {
                calls.set(0);
                document.lay_out(width, usize::MAX, &Ruler::new(&measure).with_typesetter(&typesetter));
                assert!(calls.get() <= HOST_CALLS_PER_CALL, "{}", opening(&source));
                if document.is_laid_out() {
                    break;
                }
            }
            let borders = if source.starts_with('|') { "|  |".len() } else { 0 };
            let rows = wrap_plain(&expected, Tone::Text, width - borders, &Ruler::new(&|_| 1));
            let shown = document.lines().iter().map(|line| line.content().trim_matches(['│', ' ']));
            let shown = shown.filter(|text| !text.contains('─'));
            assert!(shown.eq(rows.iter().map(Line::content)), "{}", opening(&source));
        }
    }
}

#[test]
fn a_delta_does_not_ask_the_host_again() {
    let mut document = laid_out("😀 $x$ 😀 a", 0);
    document.push(" word");
    let ruler = Ruler::new(&|cell| panic!("measured {cell}")).with_typesetter(&|latex, _| panic!("typeset {latex}"));
    document.lay_out(WIDTH, usize::MAX, &ruler);
    assert_eq!(document.lines()[0].text, "😀 X 😀 a word");
}

#[test]
fn a_link_survives_being_restyled() {
    let mut line = laid_out("https://a.b", 0).lines()[0].clone();
    line.restyle(2..5, |_| Tone::Warning.into());
    let links: Vec<_> = line.spans(0..line.text.len()).map(|span| span.link.map(Address::as_str)).collect();
    assert_eq!(links, [Some("https://a.b"); 3]);
}
