//! The actions that take text out of the panel: `/copy`, `/insert` and `/save`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::Engine;
use super::action::Copied;
use super::turn::Turn;
use crate::failure::{Failure, INCOMPLETE, Result};
use crate::question::resolve_path;
use crate::settings::shown_path;
use crate::ui::pager::{Intent, Menu, PanelEffect, Row};
use crate::ui::{export, markdown};

impl Engine {
    pub(super) fn copy(&mut self, copied: Copied) -> Result<()> {
        let turn = self.answer_in_view()?;
        let marked = |what: String, turn: &Turn| if turn.is_complete() { what } else { format!("{what} {INCOMPLETE}") };
        let (text, what) = match copied {
            Copied::Answer => (turn.answer.clone(), marked("the answer".into(), turn)),
            Copied::Thread => (export::as_markdown(self.threads.turns()), "the thread".into()),
            Copied::CodeBlock(number) => {
                let mut turns = self.pager.turns_in_view(&self.threads);
                let found = turns.find_map(|turn| Some((turn, code_block(&turn.answer, number)?)));
                let (turn, code) =
                    found.ok_or_else(|| Failure::invalid(format!("There is no code block {number}.")))?;
                (code, marked(format!("code block {number}"), turn))
            }
        };
        self.pager.perform(PanelEffect::Copy { text, what });
        Ok(())
    }

    pub(super) fn insert(&mut self, whole_thread: bool) -> Result<()> {
        let in_view = self.answer_in_view()?;
        let is_wanted = |turn: &&Turn| turn.has_text() && (whole_thread || turn.id == in_view.id);
        let text = export::for_the_agent(&self.threads.turns().iter().filter(is_wanted).collect::<Vec<_>>());
        self.pager.hide();
        self.pager.perform(PanelEffect::InsertInDraft { text });
        Ok(())
    }

    pub(super) fn save_thread(&mut self, typed: Option<String>) -> Result<()> {
        self.answer_in_view()?;
        let mut path = resolve_path(typed.as_deref().unwrap_or_default().trim_matches(['"', '\'']), &self.options.cwd);
        if path.is_dir() {
            path.push(export::file_name(&self.threads.turns()[0].question));
        }
        self.write_thread(&path, false)
    }

    pub(super) fn write_thread(&mut self, path: &Path, overwrites: bool) -> Result<()> {
        let name = path
            .strip_prefix(&self.options.cwd)
            .map_or_else(|_| shown_path(path), |inside| inside.display().to_string());
        let text = export::as_markdown(self.threads.turns());
        let file = if overwrites { File::create(path) } else { File::create_new(path) };
        match file.and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => self.pager.confirm(&format!("Saved the thread as {name}"), self.now),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_file() => {
                let keep = Row::new("Keep that file, and save nothing", "", Intent::Nothing);
                let overwrite = Row::new("Overwrite it", "", Intent::Overwrite(path.into()));
                self.pager.show_menu(Menu::new(format!("{name} exists"), vec![keep, overwrite]));
            }
            Err(error) => return Err(Failure::invalid(format!("{name} could not be written: {error}."))),
        }
        Ok(())
    }

    /// The lowest answer on screen, or else the thread's last.
    fn answer_in_view(&self) -> Result<&Turn> {
        let mut turns = self.pager.turns_in_view(&self.threads).chain(self.threads.turns().iter().rev());
        turns.find(|turn| turn.has_text()).ok_or_else(|| Failure::invalid("There is no answer yet."))
    }
}

fn code_block(answer: &str, number: usize) -> Option<String> {
    let code = markdown::code_blocks(answer).into_iter().nth(number.checked_sub(1)?)?.text;
    // Without its last newline, a command that is pasted into a shell does not run by itself.
    Some(code.strip_suffix('\n').unwrap_or(&code).into())
}
