//! Parts a model's text into thinking and answer. Servers without a reasoning parser leave the thinking at the
//! start of the text, between `<think>` and `</think>`.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

/// Whether the text starts with thinking that has no opening tag.
#[derive(Clone, Copy, PartialEq)]
pub enum Untagged {
    Possible,
    /// The model's last reply did, so this one is held back until the closing tag.
    Expected,
    Found,
    Impossible,
}

pub fn split_at_close(text: &str) -> Option<(&str, &str)> {
    text.split_once(CLOSE)
}

/// How much of `text` cannot be the start of a closing tag.
pub fn before_unfinished_close(text: &str) -> usize {
    text.rfind('<').filter(|&tag| CLOSE.starts_with(&text[tag..])).unwrap_or(text.len())
}

/// Whether a closing tag after this text is part of an answer about such tags.
pub fn only_mentions_close(before: &str) -> bool {
    before.contains(OPEN) || before.ends_with([' ', '`', '"', '\'', '“', '(']) || before.matches("```").count() % 2 == 1
}

#[derive(Default)]
pub struct ThinkTags {
    place: Place,
    /// What the text starts with. It is part of the answer unless a block follows.
    blanks: String,
    /// Text that may be the start of a tag.
    held: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    InBlock,
    /// In the blanks between the block and the answer.
    AfterBlock,
    InAnswer,
}

impl ThinkTags {
    /// Adds the answer's part of `text` to `answer`, and returns the part that is thinking, if it reaches a block.
    pub fn split(&mut self, text: &str, answer: &mut String) -> Option<String> {
        match self.place {
            Place::Start => return self.at_start(text, answer),
            Place::InBlock => return Some(self.in_block(text, answer)),
            Place::AfterBlock => self.after_block(text, answer),
            Place::InAnswer => answer.push_str(text),
        }
        None
    }

    /// Like `split`, for what was held when the text ended.
    pub fn end(&mut self, answer: &mut String) -> Option<String> {
        if self.held.is_empty() {
            return None;
        }
        if self.place == Place::InBlock {
            return Some(std::mem::take(&mut self.held));
        }
        self.start_answer(answer);
        None
    }

    /// All before `rest` was thinking.
    pub fn end_block(&mut self, rest: &str, answer: &mut String) {
        self.place = Place::AfterBlock;
        self.after_block(rest, answer);
    }

    pub fn has_answer(&self) -> bool {
        self.place == Place::InAnswer
    }

    fn at_start(&mut self, mut text: &str, answer: &mut String) -> Option<String> {
        if self.held.is_empty() {
            let (blanks, rest) = text.split_at(text.len() - text.trim_start().len());
            self.blanks.push_str(blanks);
            text = rest;
        }
        self.held.push_str(text);
        if self.held.starts_with(OPEN) {
            self.held.drain(..OPEN.len());
            self.place = Place::InBlock;
            return Some(self.in_block("", answer));
        }
        if !OPEN.starts_with(&self.held) {
            self.start_answer(answer);
        }
        None
    }

    fn start_answer(&mut self, answer: &mut String) {
        answer.push_str(&std::mem::take(&mut self.blanks));
        answer.push_str(&std::mem::take(&mut self.held));
        self.place = Place::InAnswer;
    }

    fn in_block(&mut self, text: &str, answer: &mut String) -> String {
        let mut thinking = std::mem::take(&mut self.held) + text;
        if let Some(close) = thinking.find(CLOSE) {
            self.end_block(&thinking[close + CLOSE.len()..], answer);
            thinking.truncate(close);
        } else {
            self.held = thinking.split_off(before_unfinished_close(&thinking));
        }
        thinking
    }

    fn after_block(&mut self, text: &str, answer: &mut String) {
        let text = text.trim_start();
        if !text.is_empty() {
            answer.push_str(text);
            self.place = Place::InAnswer;
        }
    }
}
