//! The code blocks of an answer.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::window::{Bookmark, Ending, Window};
use crate::base::printable::{one_line, printable};

#[derive(Debug, Default, PartialEq)]
pub struct CodeBlock {
    /// In lower case, and empty if the fence names none.
    pub language: String,
    /// With its tabs and its last newline, and without the indentation of the blocks around it.
    pub text: String,
}

impl CodeBlock {
    pub(super) fn opened_by(kind: &CodeBlockKind) -> Self {
        let language = label(kind).split([' ', ',', ':']).next().unwrap_or_default().to_lowercase();
        Self { language, text: String::new() }
    }
}

/// What follows the opening fence.
pub fn label(kind: &CodeBlockKind) -> String {
    match kind {
        CodeBlockKind::Fenced(info) => one_line(info, usize::MAX),
        CodeBlockKind::Indented => String::new(),
    }
}

/// The blocks of a whole answer. The one that the layout labels `[n]` is at index n - 1, since both read the
/// answer in the same windows.
pub fn code_blocks(source: &str) -> Vec<CodeBlock> {
    let source = printable(source);
    let mut blocks = Vec::new();
    let mut open: Option<CodeBlock> = None;
    let mut start = Bookmark::default();
    loop {
        let window = Window::new(&source, &start);
        let reading = window.read();
        for (event, _) in reading.events {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(kind)), _) => blocks.extend(open.replace(CodeBlock::opened_by(&kind))),
                (Event::Text(text), Some(block)) => block.text.push_str(&text),
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
                _ => {}
            }
        }
        match reading.ending {
            Ending::Resumes(next) | Ending::Widens(next) | Ending::BreaksOff(next) => start = next,
            Ending::Last => break,
        }
    }
    blocks.extend(open);
    blocks
}
