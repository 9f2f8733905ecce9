//! Any text lays out within the width, with no control character, the same streamed as whole.
#![no_main]

use btw::ui::markdown::{Document, Ruler};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [width, split, head, rest @ ..] = input else { return };
    let (width, rest) = (usize::from(width % 60) + 1, String::from_utf8_lossy(rest));
    // An opening, then a body repeated past a few windows, so that resuming is reached.
    let (head, body) = rest.split_at(rest.floor_char_boundary(usize::from(head % 64)));
    let text = head.to_owned() + &body.repeat(if split % 2 == 0 { 1 } else { 9000 / body.len().max(1) });
    let ruler = Ruler::new(&|cell| cell.chars().count());

    let (mut whole, mut streamed) = (Document::default(), Document::default());
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() * usize::from(*split) / 256));
    for (document, deltas) in [(&mut whole, [text.as_str(), ""]), (&mut streamed, [first, second])] {
        for delta in deltas {
            document.push(delta);
            document.lay_out(width, usize::MAX, &ruler);
        }
    }
    assert!(whole.lines() == streamed.lines() && whole.code_blocks() == streamed.code_blocks());
    for line in whole.lines() {
        assert!(!line.text.contains(char::is_control), "{:?}", line.text);
        assert!(!line.text.is_ascii() || line.text.len() <= width, "{:?} at {width}", line.text);
    }
});
