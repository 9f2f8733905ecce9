use super::*;

fn laid_out(source: &str, widenings: u32) -> Document {
    let mut document =
        Document { width: 50, settled: Settled { widenings, ..Settled::default() }, ..Document::default() };
    document.push(source);
    document.lay_out(50, usize::MAX, &Ruler::new(&|_| 1));
    document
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
    ]
}

#[test]
fn windows_give_the_lines_of_a_single_pass() {
    for source in long_blocks().into_iter().chain([long_blocks().join("\n\n")]) {
        let (windowed, single) = (laid_out(&source, 0).out, laid_out(&source, 20).out);
        assert_eq!(windowed.lines.iter().zip(&single.lines).find(|(a, b)| a != b), None);
        assert!(windowed == single, "{}", &source[..source.floor_char_boundary(40)]);
    }
}

#[test]
fn text_with_no_resume_point_still_settles_and_is_kept() {
    for piece in ["> ", "[", "`a``", "\u{301}"] {
        let source = format!("a{}end", piece.repeat(100_000));
        let document = laid_out(&source, 0);
        assert!(source.len() - document.settled.at <= WINDOW_BYTES << MAX_WIDENINGS, "{piece}");
        assert!(document.lines().iter().map(Line::content).collect::<String>().ends_with("end"), "{piece}");
    }
}

#[test]
fn only_a_window_of_a_long_block_stays_unsettled() {
    for source in long_blocks() {
        let unsettled = source.len() - laid_out(&source, 0).settled.at;
        assert!(unsettled <= WINDOW_BYTES, "{unsettled} bytes of {}", &source[..source.floor_char_boundary(40)]);
    }
}
