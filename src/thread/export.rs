//! A thread as text that leaves the panel.

use crate::thread::Turn;

/// Enough of a question to tell its file from the others.
const MAX_NAME_WORDS: usize = 6;
const MAX_NAME_CHARS: usize = 40;

/// For the main agent, which has seen none of it and must not take the answer for the user's own words.
pub fn for_the_agent(turns: &[&Turn]) -> String {
    let exchange = |turn: &&Turn| format!("{}\n\nThe answer was:\n\n{}", quoted(&turn.question), turn.marked_answer());
    let exchanges: Vec<String> = turns.iter().map(exchange).collect();
    format!("I asked this on the side:\n\n{}", exchanges.join("\n\nThen I asked:\n\n"))
}

pub fn as_markdown(turns: &[Turn]) -> String {
    let exchange = |turn: &Turn| {
        let model = if turn.has_text() { format!("\n*{}*\n", turn.model) } else { String::new() };
        format!("{}\n\n{}\n{model}", quoted(&turn.question), turn.marked_answer())
    };
    turns.iter().map(exchange).collect::<Vec<_>>().join("\n---\n\n")
}

pub fn file_name(question: &str) -> String {
    let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = std::iter::once("btw").chain(words.take(MAX_NAME_WORDS)).collect::<Vec<_>>().join("-");
    format!("{}.md", name.to_lowercase().chars().take(MAX_NAME_CHARS).collect::<String>())
}

fn quoted(question: &str) -> String {
    let printable = crate::base::printable::printable(question);
    printable.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}
