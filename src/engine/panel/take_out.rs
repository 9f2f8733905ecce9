//! The actions that take text out of the panel: `/copy`, `/insert` and `/save`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::context::Context;
use crate::base::failure::{Failure, INCOMPLETE, Result};
use crate::base::paths::{resolve_path, shown_path};
use crate::base::printable::printable;
use crate::command::action::Invocation;
use crate::thread::{Turn, export};
use crate::ui::markdown;
use crate::ui::pager::{Intent, Menu, PanelEffect, Row};

/// The part of a thread that an action is to take.
enum Portion {
    Answer,
    /// Counted from 1, as on screen.
    CodeBlock(usize),
    Thread,
}

impl Portion {
    fn of(invocation: Invocation) -> Result<Self> {
        match invocation.arguments.to_lowercase().as_str() {
            "" => Ok(Self::Answer),
            "all" => Ok(Self::Thread),
            number => number.parse().map(Self::CodeBlock).map_err(|_| invocation.misused()),
        }
    }
}

pub fn copy(cx: &mut Context, invocation: Invocation) -> Result<()> {
    let portion = Portion::of(invocation)?;
    if let (Portion::Answer, Some((text, what))) = (&portion, cx.pager.text_on_top()) {
        cx.pager.perform(PanelEffect::Copy { text: printable(&text).into(), what: what.into() });
        return Ok(());
    }
    let turn = cx.answer_in_view()?;
    let marked = |what: String, turn: &Turn| if turn.is_complete() { what } else { format!("{what} {INCOMPLETE}") };
    let (text, what) = match portion {
        Portion::Answer => (turn.answer.clone(), marked("the answer".into(), turn)),
        Portion::Thread => (export::as_markdown(cx.threads().turns()), "the thread".into()),
        Portion::CodeBlock(number) => {
            let (turn, code) = code_block(cx, number)?;
            (code, marked(format!("code block {number}"), turn))
        }
    };
    cx.pager.perform(PanelEffect::Copy { text, what });
    Ok(())
}

pub fn insert(cx: &mut Context, invocation: Invocation) -> Result<()> {
    let portion = Portion::of(invocation)?;
    // A dialog puts back the draft that it found.
    if cx.pager.has_dialog() {
        return Err(Failure::invalid("pi's editor is behind the dialog. Answer that first, or use /copy or /tell."));
    }
    let in_view = cx.answer_in_view()?;
    let text = match portion {
        Portion::Answer => export::for_the_agent(&[in_view]),
        Portion::Thread => {
            export::for_the_agent(&cx.threads().turns().iter().filter(|turn| turn.has_text()).collect::<Vec<_>>())
        }
        Portion::CodeBlock(number) => match code_block(cx, number)? {
            (turn, code) if turn.is_complete() => code,
            (_, code) => format!("{code}\n\n{INCOMPLETE}"),
        },
    };
    cx.pager.hide();
    cx.pager.perform(PanelEffect::InsertInDraft { text });
    Ok(())
}

pub fn save(cx: &mut Context, invocation: Invocation) -> Result<()> {
    cx.answer_in_view()?;
    write_thread(cx, resolve_path(invocation.arguments.trim_matches(['"', '\'']), cx.step.requests.cwd()), false);
    Ok(())
}

pub fn overwrite(cx: &mut Context, path: PathBuf) {
    write_thread(cx, path, true);
}

/// A code block of the lowest answer on screen that has one of this number.
fn code_block<'a>(cx: &'a Context, number: usize) -> Result<(&'a Turn, String)> {
    let block_of = |turn: &'a Turn| {
        let code = markdown::code_blocks(&turn.answer).into_iter().nth(number.checked_sub(1)?)?.text;
        // Without its last newline, a command that is pasted into a shell does not run by itself.
        Some((turn, code.strip_suffix('\n').unwrap_or(&code).into()))
    };
    let found = cx.pager.turns_in_view(cx.threads()).find_map(block_of);
    found.ok_or_else(|| Failure::invalid(format!("There is no code block {number}.")))
}

fn write_thread(cx: &mut Context, mut path: PathBuf, overwrites: bool) {
    let turns = cx.threads().turns();
    let text = export::as_markdown(turns);
    let file_name = export::file_name(turns.first().map_or("", |turn| &turn.question));
    let write = move || {
        if path.is_dir() {
            path.push(file_name);
        }
        let file = if overwrites { File::create(&path) } else { File::create_new(&path) };
        let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
        Ok((path.is_file(), path, written))
    };
    cx.after(write, |cx, (is_file, path, written)| {
        let name = name_of(&path, cx.step.requests.cwd());
        match written {
            Ok(()) => cx.confirm(&format!("Saved the thread as {name}")),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && is_file => {
                let keep = Row::new("Keep that file, and save nothing", "", None);
                let overwrite = Row::new("Overwrite it", "", Intent::Overwrite(path));
                cx.pager.show_layer(Menu::new(format!("{name} exists"), vec![keep, overwrite]));
            }
            Err(error) => return Err(Failure::invalid(format!("{name} could not be written: {error}."))),
        }
        Ok(())
    });
}

fn name_of(path: &Path, project: &Path) -> String {
    path.strip_prefix(project).map_or_else(|_| shown_path(path), |inside| inside.display().to_string())
}
