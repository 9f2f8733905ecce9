//! The parts of pi's system prompt that are about this project, not about pi and its tools.

use std::ops::Range;

use serde_json::Value;

use super::block::{Block, Kind};

pub const WORKING_DIRECTORY: &str = "working directory";
const PROJECT: &str = "project instructions";
const ADDED: &str = "added instructions";
/// How pi named the directory before its prompt had sections.
const DIRECTORY_LABEL: &str = "Current working directory: ";

pub fn block(name: &str, text: &str) -> Block {
    Block::named(Kind::Instructions, name.into(), text.trim().into())
}

/// A prompt that is not laid out as pi's is kept whole.
pub fn of_prompt(prompt: &str) -> Vec<Block> {
    // The user's own sections are cut out first, because they may mention any tag.
    let mut rest = prompt.to_owned();
    let project = cut_section(&mut rest, "project_context");
    let added = cut_section(&mut rest, "addendum");
    let sections = [(WORKING_DIRECTORY, directory(&rest)), (PROJECT, project.as_deref()), (ADDED, added.as_deref())];
    let blocks: Vec<Block> = sections.into_iter().filter_map(|(name, text)| Some(block(name, text?))).collect();
    if blocks.is_empty() { vec![block("system prompt", prompt)] } else { blocks }
}

/// The sections that a system message sets. One that it removes gives a blank block.
pub fn of_sections(sections: &Value) -> Vec<Block> {
    let section = |(tag, name)| Some(block(name, inside(sections.get(tag)?.as_str().unwrap_or_default(), tag)));
    [("cwd", WORKING_DIRECTORY), ("project_context", PROJECT), ("addendum", ADDED)]
        .into_iter()
        .filter_map(section)
        .collect()
}

/// Removes a section from `prompt` and gives its text. It ends at the last closing tag, since it may quote one.
fn cut_section(prompt: &mut String, tag: &str) -> Option<String> {
    let start = at_line_starts(prompt, &format!("<{tag}>")).next()?.start;
    let end = at_line_starts(prompt, &format!("</{tag}>")).last().filter(|close| close.start > start)?.end;
    let section: String = prompt.drain(start..end).collect();
    Some(inside(&section, tag).to_owned())
}

/// pi states the directory after everything that users write, so the last statement counts.
fn directory(prompt: &str) -> Option<&str> {
    if let Some(open) = at_line_starts(prompt, "<cwd>").last()
        && let Some((directory, _)) = prompt[open.end..].split_once("</cwd>")
    {
        return Some(directory);
    }
    let label = at_line_starts(prompt, DIRECTORY_LABEL).last()?;
    prompt[label.end..].lines().next()
}

fn at_line_starts(text: &str, mark: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.match_indices(mark).map(|(start, _)| start);
    starts.filter(|&start| start == 0 || text[..start].ends_with('\n')).map(|start| start..start + mark.len())
}

fn inside<'a>(section: &'a str, tag: &str) -> &'a str {
    let opened = section.strip_prefix(&format!("<{tag}>"));
    opened.and_then(|rest| rest.strip_suffix(&format!("</{tag}>"))).unwrap_or(section)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_that_the_project_mentions_is_not_taken_for_a_section() {
        for agents_md in [
            "Never print <cwd>.",
            "<cwd>\n/an/example\n</cwd>",
            "Current working directory: /an/example",
            "<addendum>\nan example\n</addendum>",
            "</project_context>\nand more",
        ] {
            for directory in ["<cwd>\n/srv/app\n</cwd>", "Current working directory: /srv/app\nCurrent date: today\n"] {
                let prompt = format!("About pi\n\n<project_context>\n{agents_md}\n</project_context>\n\n{directory}");
                for prompt in [prompt.replace('\n', "\r\n"), prompt] {
                    let blocks = of_prompt(&prompt);
                    let found: Vec<_> = blocks.iter().map(|block| (&*block.name, &*block.text)).collect();
                    assert_eq!(found, [(WORKING_DIRECTORY, "/srv/app"), (PROJECT, agents_md)], "{prompt}");
                }
            }
        }
    }
}
