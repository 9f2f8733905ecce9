//! Syntax colours from pi's highlighter, for the code on screen only.
//!
//! Code is drawn plain at once and coloured a page at a time. A page's last colours stay in use for the rows
//! that have not changed while a newer version is asked for.

use foldhash::HashMap;

use super::paint;
use super::protocol::{CodePage, PanelEffect};
use crate::thread::TurnId;
use crate::ui::markdown::{CodeBlock, CodeRow, Line, Style, Tone};

/// A few screens, so that comments and strings seldom cross a page, and a page takes pi a few milliseconds.
const PAGE_ROWS: usize = 80;
const MAX_PAGES: usize = 32;

/// An answer or a file.
pub struct CodeText<'a> {
    /// Zero for a file.
    pub turn: TurnId,
    /// Without a line that is being streamed, which would make its page out of date at every delta.
    pub settled: &'a [Line],
    pub blocks: &'a [CodeBlock],
}

#[derive(Default)]
pub struct Highlighter {
    pages: HashMap<CodePage, Line>,
    /// One page is asked for at a time.
    waiting: bool,
    request: Option<PanelEffect>,
}

impl Highlighter {
    pub fn store(&mut self, page: CodePage, code: &str, lines: &[String]) {
        if self.pages.len() == MAX_PAGES {
            self.pages.clear();
        }
        let mut colored = Line::default();
        paint::read(&lines.join("\n"), &mut colored, Style::default());
        // If the highlighter changed the text, it is not used and not asked for again.
        self.pages.insert(page, if colored.text == code { colored } else { Line::of(code, Tone::MdCodeBlock) });
        self.waiting = false;
    }

    /// The page that pi is now to be asked to colour.
    pub fn take_request(&mut self) -> Option<PanelEffect> {
        self.request.take()
    }

    /// Colours the visible lines of a text, the first of which is line `first` of it.
    pub fn color(&mut self, CodeText { turn, settled, blocks }: CodeText, first: usize, visible: &mut [Line]) {
        let page_of =
            |line: &Line| line.code.map(|CodeRow { block, row }| CodePage { turn, block, number: row / PAGE_ROWS });
        let mut next = first;
        for group in visible.chunk_by_mut(|a, b| page_of(a) == page_of(b)) {
            let at = next;
            next += group.len();
            let (Some(page), Some(CodeRow { block, row })) = (page_of(&group[0]), group[0].code) else { continue };
            let language = &blocks[block].language;
            if language.is_empty() {
                continue;
            }
            let rows = settled.iter().skip(at - row % PAGE_ROWS).take_while(|line| page_of(line) == Some(page));
            let (mut code, mut starts) = (String::new(), Vec::new());
            for line in rows {
                starts.push(code.len());
                code.extend([line.content(), line.joint.text()]);
            }

            let known = self.pages.get(&page);
            for (line, &start) in group.iter_mut().zip(starts.iter().skip(row % PAGE_ROWS)) {
                let range = start..start + line.content().len();
                if let Some(known) = known.filter(|known| known.text.get(range.clone()) == Some(line.content())) {
                    line.replace_content(&known.slice(range));
                }
            }
            if !code.is_empty() && known.is_none_or(|known| known.text != code) && !self.waiting {
                self.waiting = true;
                self.request = Some(PanelEffect::Highlight { page, language: language.clone(), code });
            }
        }
    }
}
