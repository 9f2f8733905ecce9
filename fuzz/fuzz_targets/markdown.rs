//! Any text lays out within the width, with no control character in its text or its links, the same streamed as
//! whole, and with the code blocks that are found without a layout.
#![no_main]

use btw::ui::markdown::{Document, Ruler, code_blocks};

/// Past two windows, so that resuming is reached.
const LONG_TEXT_BYTES: usize = 9000;

fn laid_out(deltas: &[&str], width: usize) -> Document {
    let measure = |cell: &str| cell.chars().count();
    let typeset = |latex: &str, _| (!latex.contains('?')).then(|| latex.replace('/', "\n"));
    let ruler = Ruler::new(&measure).with_typesetter(&typeset);
    let mut document = Document::default();
    for delta in deltas {
        document.push(delta);
        document.lay_out(width, usize::MAX, &ruler);
    }
    while !document.is_laid_out() {
        document.lay_out(width, usize::MAX, &ruler);
    }
    document
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [width, split, head, rest @ ..] = input else { return };
    let width = usize::from(width % 60) + 1;
    let rest = String::from_utf8_lossy(rest);
    let (head, body) = rest.split_at(rest.floor_char_boundary(usize::from(head % 64)));
    let repeats = if split % 2 == 0 { 1 } else { LONG_TEXT_BYTES / body.len().max(1) };
    let text = head.to_owned() + &body.repeat(repeats);
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() * usize::from(*split) / 256));

    let whole = laid_out(&[&text], width);
    let streamed = laid_out(&[first, second], width);
    assert!(whole.lines() == streamed.lines());
    assert!(whole.code_blocks() == streamed.code_blocks());
    assert!(whole.code_blocks() == code_blocks(&text));
    for line in whole.lines() {
        assert!(!line.text.contains(char::is_control), "{:?}", line.text);
        assert!(!line.text.is_ascii() || line.text.len() <= width, "{:?} at {width}", line.text);
        for address in line.spans(0..line.text.len()).filter_map(|span| span.link) {
            assert!(address.as_str().bytes().all(|byte| byte.is_ascii_graphic()), "{address:?}");
        }
    }
});
