//! The conversation as other extensions' hooks let it be seen. Each entry passes through them once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Change;
use super::hiding::{finished_length, hidden_words, without};
use super::{Hooked, Hooks, Text, refused};
use crate::ask::Progress;
use crate::base::failure::Result;
use crate::base::message::Part;
use crate::base::question::Question;
use crate::context::{Conversation, Entry};

/// Enough to single out a few texts among thousands. Each pass has the hooks read the whole conversation.
const MAX_PASSES: usize = 40;
const TOO_MANY_DROPPED: &str =
    "Another extension removes so many messages that parts of the conversation were withheld.";

static LAST_GENERATION: AtomicU64 = AtomicU64::new(0);

/// All that one question could send.
#[derive(Default)]
pub struct Material {
    pub conversation: Conversation,
    pub question: Question,
    pub system_prompt: String,
    /// The reply that is being streamed, and then running tools' output.
    pub streaming: Option<Entry>,
    pub running: Vec<Entry>,
}

#[derive(Default)]
pub struct FilteredBranch {
    conversation: Conversation,
    /// The model and the hooks that it was filtered for.
    model: String,
    extensions: Vec<Hooked>,
    /// Changes whenever all is filtered anew, after which nothing that was filtered before may be sent again.
    pub generation: u64,
}

/// Texts that stand or fall together: an entry's, or the question's.
type Group<'a> = Vec<Text<'a>>;

impl FilteredBranch {
    /// Characters that the next question would have to filter.
    pub fn backlog(&self, conversation: &Conversation) -> usize {
        conversation.chars().saturating_sub(self.conversation.chars())
    }

    pub async fn filter(&mut self, hooks: &Hooks, model: &str, mut material: Material) -> Result<Material> {
        if self.model != model || self.extensions != hooks.facts.extensions {
            self.model = model.into();
            self.extensions.clone_from(&hooks.facts.extensions);
            self.start_over();
        }
        material.streaming = material.streaming.as_ref().map(without_unfinished_ends);
        if let Some(filtered) = self.try_to_filter(hooks, &material).await? {
            return Ok(filtered);
        }
        self.start_over();
        Ok(self.try_to_filter(hooks, &material).await?.expect("nothing was filtered before"))
    }

    fn start_over(&mut self) {
        self.generation = LAST_GENERATION.fetch_add(1, Ordering::Relaxed) + 1;
        self.conversation = Conversation::default();
    }

    /// None if the hooks now hide something that they let through before, as after a redactor is switched on.
    async fn try_to_filter(&mut self, hooks: &Hooks, material: &Material) -> Result<Option<Material>> {
        let branch = material.conversation.entries();
        self.conversation.rewind_to(|index| Some(branch.get(index)?.id.clone()));
        let new = &branch[self.conversation.entry_count()..];
        let in_flight: Vec<&Entry> = material.streaming.iter().chain(&material.running).collect();

        let mut groups: Vec<Group> =
            vec![asked_texts(&material.question), vec![Text::written(&material.system_prompt)]];
        for turn in &material.question.history {
            groups.push(vec![Text::written(&turn.question), Text::written(&turn.answer)]);
        }
        groups.extend(in_flight.iter().map(|entry| texts_of(entry)));
        groups.extend(new.iter().map(|entry| texts_of(entry)));
        let (filtered, changes) = pass_groups(hooks, &groups).await?;
        let changes = Changes::of(&changes);
        if self.conversation.entries().iter().any(|entry| changes.still_shows(entry)) {
            return Ok(None);
        }

        let mut filtered = filtered.into_iter();
        let asked =
            filtered.next().flatten().ok_or_else(|| refused("Another extension's hook removed the question"))?;
        let mut question = with_asked_texts(&material.question, asked);
        let mut next = || filtered.next().flatten().unwrap_or_default();
        let system_prompt = without(&next().concat(), &changes.in_system_prompt);
        for turn in &mut question.history {
            let mut texts = next().into_iter();
            turn.question = texts.next().unwrap_or_default();
            turn.answer = texts.next().unwrap_or_default();
        }
        let running = in_flight.iter().map(|entry| entry.with_texts(next())).collect();
        for entry in new {
            self.conversation.push(entry.with_texts(changes.applied_to(entry, next())));
        }
        Ok(Some(Material {
            conversation: self.conversation.clone(),
            question,
            system_prompt,
            streaming: None,
            running,
        }))
    }
}

fn without_unfinished_ends(streaming: &Entry) -> Entry {
    // A text of one word is a name, such as a tool's.
    let finished = |text: &str| if text.contains(' ') { text[..finished_length(text)].into() } else { text.into() };
    streaming.with_texts(streaming.texts().into_iter().map(finished).collect())
}

/// A hook may drop our whole message for one text in it. Halving then finds the groups that it lets through.
async fn pass_groups(hooks: &Hooks, groups: &[Group<'_>]) -> Result<(Vec<Option<Vec<String>>>, Vec<Change>)> {
    let mut filtered = vec![None; groups.len()];
    let mut changes = Vec::new();
    let everything = 0..groups.len();
    let mut to_do = vec![everything];
    for _ in 0..MAX_PASSES {
        let Some(range) = to_do.pop() else { break };
        let pass = hooks.pass(&groups[range.clone()].concat()).await?;
        changes = pass.changes;
        let is_dropped = !pass.texts.is_empty() && pass.texts.iter().all(Option::is_none);
        if is_dropped && range.len() > 1 {
            let middle = range.start + range.len() / 2;
            to_do.extend([middle..range.end, range.start..middle]);
            continue;
        }
        let mut texts = pass.texts.into_iter();
        for index in range {
            let group: Vec<Option<String>> = texts.by_ref().take(groups[index].len()).collect();
            filtered[index] = group.into_iter().collect();
        }
        // Without the question, there is no use in going on.
        if filtered[0].is_none() {
            return Ok((filtered, changes));
        }
    }
    if !to_do.is_empty() {
        hooks.host.report(Progress::Warning(TOO_MANY_DROPPED.into()));
    }
    Ok((filtered, changes))
}

fn texts_of(entry: &Entry) -> Group<'_> {
    let is_from_tool = entry.is_tool_result();
    entry.texts().into_iter().map(|words| Text { words, is_from_tool }).collect()
}

/// The question, and each attachment's name and text.
fn asked_texts(question: &Question) -> Group<'_> {
    let mut texts = vec![Text::written(&question.text)];
    for attachment in &question.attachments {
        texts.push(Text::written(&attachment.name));
        if let Part::Text { text } = attachment.content.as_ref() {
            texts.push(Text::written(text));
        }
    }
    texts
}

fn with_asked_texts(question: &Question, texts: Vec<String>) -> Question {
    let mut texts = texts.into_iter();
    let mut question = Question { text: texts.next().unwrap_or_default(), ..question.clone() };
    for attachment in &mut question.attachments {
        attachment.name = texts.next().unwrap_or_default();
        if matches!(attachment.content.as_ref(), Part::Text { .. }) {
            attachment.content = Arc::new(Part::text(texts.next().unwrap_or_default()));
        }
    }
    question
}

/// What the context hooks did to the real conversation, which our copy of it must not undo.
#[derive(Default)]
struct Changes<'a> {
    in_system_prompt: HashSet<&'a str>,
    /// By entry id.
    hidden: HashMap<&'a str, HashSet<&'a str>>,
    dropped: HashSet<&'a str>,
}

impl<'a> Changes<'a> {
    fn of(changes: &'a [Change]) -> Self {
        let mut all = Self::default();
        for Change { entry_id, before, after } in changes {
            match entry_id {
                None => all.in_system_prompt.extend(hidden_words(before, after)),
                Some(id) if after.is_empty() => _ = all.dropped.insert(id),
                Some(id) => _ = all.hidden.insert(id, hidden_words(before, after)),
            }
        }
        all
    }

    /// Other messages are dropped to save room, and can still be recalled. An extension drops its own when they no
    /// longer hold.
    fn stays_dropped(&self, entry: &Entry) -> bool {
        self.dropped.contains(entry.id.as_str()) && entry.is_from_extension()
    }

    fn applied_to(&self, entry: &Entry, texts: Vec<String>) -> Vec<String> {
        match self.hidden.get(entry.id.as_str()) {
            _ if self.stays_dropped(entry) => Vec::new(),
            Some(hidden) => texts.iter().map(|text| without(text, hidden)).collect(),
            None => texts,
        }
    }

    fn still_shows(&self, filtered: &Entry) -> bool {
        if self.stays_dropped(filtered) {
            return !filtered.texts().is_empty();
        }
        let Some(hidden) = self.hidden.get(filtered.id.as_str()) else { return false };
        filtered.texts().into_iter().any(|text| without(text, hidden) != text)
    }
}
