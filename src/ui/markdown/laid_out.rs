//! The lines and code blocks that a layout has made so far, which can be cut back to an earlier size.

use super::code::CodeBlock;
use super::line::Line;

#[derive(Debug, Default, PartialEq)]
pub struct LaidOut {
    pub lines: Vec<Line>,
    pub code: Vec<CodeBlock>,
}

#[derive(Clone, Copy, Default)]
pub struct LaidOutSize {
    pub lines: usize,
    code_blocks: usize,
    last_code_bytes: usize,
}

impl LaidOut {
    pub fn size(&self) -> LaidOutSize {
        let last_code_bytes = self.code.last().map_or(0, |block| block.text.len());
        LaidOutSize { lines: self.lines.len(), code_blocks: self.code.len(), last_code_bytes }
    }

    pub fn truncate(&mut self, size: LaidOutSize) {
        self.lines.truncate(size.lines);
        self.code.truncate(size.code_blocks);
        if let Some(block) = self.code.last_mut() {
            block.text.truncate(size.last_code_bytes);
        }
    }
}
