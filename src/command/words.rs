//! English words that open a sentence, for telling a question from a key or a command's name before it.

const OPENERS: &str = "also and any are but can could did do does explain give how if is isn't ok okay please \
    should show so tell thanks that the then this was were what what's when where which who why will would";

pub fn opens_a_sentence(word: &str) -> bool {
    OPENERS.split(' ').any(|opener| opener.eq_ignore_ascii_case(word))
}
