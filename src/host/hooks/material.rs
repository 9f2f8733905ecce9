//! All that one question could send, before and after the hooks have had their say.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;

use super::carriers::{Carried, Role};
use super::unfinished::finished_length;
use super::{Enabled, Hook, Hooks, Typed, refused};
use crate::ask::Progress;
use crate::base::failure::Result;
use crate::base::message::Part;
use crate::base::question::{Attachment, Question};
use crate::context::{Conversation, Entry, Speaker};
use crate::lookup::guard::AgentCall;

static LAST_GENERATION: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub struct Material {
    /// None where nothing of the conversation is to be sent.
    pub conversation: Option<Conversation>,
    pub question: Question,
    pub system_prompt: String,
    /// An extension has replaced the system prompt. pi then sends that, whatever the context hooks do to its own.
    pub is_prompt_replaced: bool,
    /// The reply that is being streamed.
    pub streaming: Option<Entry>,
    /// The output of running tools, which the `tool_result` hooks have seen.
    pub running: Vec<Entry>,
    /// What other extensions show or say at this moment, such as a dialog.
    pub reports: Option<String>,
}

/// What a session's earlier questions have had filtered. It holds for one model and one set of hooks.
#[derive(Default)]
pub struct Filtered {
    model: String,
    enabled: Vec<Enabled>,
    /// What the `input` hooks made of earlier questions and attachments. They may be slow, and need not agree with
    /// themselves a second time.
    typed: HashMap<String, String>,
    /// The branch after the context hooks, and the same entries after the payload hook too.
    after_context: Vec<Arc<Entry>>,
    after_payload: Vec<Arc<Entry>>,
    generation: u64,
}

impl Filtered {
    /// Changes whenever the hooks make something else of an entry than before. No earlier request may then be repeated.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn is_empty(&self) -> bool {
        self.after_payload.is_empty()
    }

    pub async fn filter(&mut self, hooks: &Hooks, mut material: Material) -> Result<Material> {
        if self.model != hooks.model.label() || self.enabled != hooks.enabled {
            *self = Self { model: hooks.model.label(), enabled: hooks.enabled.clone(), ..Self::default() };
            self.next_generation();
        }
        if hooks.has(Hook::Input) {
            self.filter_as_typed(hooks, &mut material.question).await?;
            if let Some(reports) = &mut material.reports {
                *reports = self.typed_once(hooks, reports).await?;
            }
        }
        if !hooks.filters_requests() && !hooks.has(Hook::MessageEnd) {
            return Ok(material);
        }
        material.streaming = material.streaming.as_ref().map(without_unfinished_ends);
        let in_flight = material.streaming.iter().chain(&material.running);
        let reports = material.reports.as_deref().map(Carried::from_user);
        let mut texts: Vec<Carried> =
            in_flight.flat_map(texts_of).chain(reports).chain(asked_texts(&material.question)).collect();
        hooks.at_message_end(&mut texts).await?;
        let pass = hooks.in_context(material.conversation.as_ref(), &mut texts).await?;
        if let Some(prompt) = pass.system_prompt.filter(|_| !material.is_prompt_replaced) {
            material.system_prompt = prompt;
        }

        // The payload hook sees the real request too, so it need not be shown an entry twice.
        let known = if material.conversation.is_some() { self.keep_what_agrees(&pass.branch) } else { 0 };
        let new = &pass.branch[known..];
        let shown_to_payload = new.iter().filter(|_| hooks.has(Hook::BeforeProviderRequest));
        let mut texts: Vec<Carried> = shown_to_payload.flat_map(|entry| texts_of(entry)).chain(texts).collect();
        hooks.in_payload(&mut material.system_prompt, &mut texts).await?;

        let mut texts = texts.into_iter();
        let refiltered = |entry: &Arc<Entry>| {
            if hooks.has(Hook::BeforeProviderRequest) { Arc::new(with_texts(entry, &mut texts)) } else { entry.clone() }
        };
        self.after_payload.extend(new.iter().map(refiltered));
        self.after_context.extend_from_slice(new);
        material.conversation = material.conversation.map(|whole| whole.with_entries(&self.after_payload));
        for entry in material.streaming.iter_mut().chain(&mut material.running) {
            *entry = with_texts(entry, &mut texts);
        }
        material.reports = material.reports.and_then(|_| texts.next()?.text);
        take_asked_texts(hooks, &mut material.question, texts)?;
        Ok(material)
    }

    async fn filter_as_typed(&mut self, hooks: &Hooks, question: &mut Question) -> Result<()> {
        for earlier in &mut question.history {
            earlier.question = self.typed_once(hooks, &earlier.question).await?;
        }
        for attachment in &mut question.attachments {
            if let Part::Text { text } = attachment.content.as_ref() {
                attachment.content = Arc::new(Part::text(self.typed_once(hooks, text).await?));
            }
        }
        let typed = hooks.as_typed(Typed { text: question.text.clone(), images: images_of(question) }).await?;
        self.typed.insert(std::mem::replace(&mut question.text, typed.text.clone()), typed.text);
        replace_images(hooks, question, typed.images);
        Ok(())
    }

    async fn typed_once(&mut self, hooks: &Hooks, text: &str) -> Result<String> {
        if !self.typed.contains_key(text) {
            let typed = hooks.as_typed(Typed { text: text.into(), images: Vec::new() }).await?;
            self.typed.insert(text.into(), typed.text);
        }
        Ok(self.typed[text].clone())
    }

    /// Forgets the entries from the first that differs from `branch`, and gives how many are left.
    fn keep_what_agrees(&mut self, branch: &[Arc<Entry>]) -> usize {
        let agrees = |(old, new): &(&Arc<Entry>, &Arc<Entry>)| {
            Arc::ptr_eq(old, new) || old.id == new.id && old.texts() == new.texts()
        };
        let kept = self.after_context.iter().zip(branch).take_while(agrees).count();
        if kept < self.after_context.len() {
            self.next_generation();
        }
        self.after_context.truncate(kept);
        self.after_payload.truncate(kept);
        kept
    }

    /// No two sessions share a number, since a thread can outlive its engine.
    fn next_generation(&mut self) {
        self.generation = LAST_GENERATION.fetch_add(1, Ordering::Relaxed) + 1;
    }
}

fn without_unfinished_ends(streaming: &Entry) -> Entry {
    // A text of one word is a name, such as a tool's.
    let finished = |text: &str| if text.contains(' ') { text[..finished_length(text)].into() } else { text.into() };
    streaming.with_texts(streaming.texts().into_iter().map(finished).collect())
}

pub(super) fn texts_of(entry: &Entry) -> Vec<Carried> {
    let role = |index: usize| match entry.speaker() {
        Speaker::Tool(name) if index == 0 => Role::Result(AgentCall::new(name, json!({ "path": "btw" }))),
        // What follows a result is its tool's name and the files that it changed, which stand in the call.
        Speaker::Tool(_) | Speaker::Assistant => Role::Assistant,
        Speaker::User => Role::User(Vec::new()),
    };
    entry.texts().into_iter().enumerate().map(|(index, text)| Carried::new(role(index), text)).collect()
}

/// Takes from `texts` as many as [`texts_of`] gave.
pub(super) fn with_texts(entry: &Entry, texts: &mut impl Iterator<Item = Carried>) -> Entry {
    let own: Vec<Carried> = texts.take(entry.texts().len()).collect();
    let own: Option<Vec<String>> = own.into_iter().map(|carried| carried.text).collect();
    own.map_or_else(|| entry.left_out(), |own| entry.with_texts(own))
}

/// The question is last, where a hook that judges prompts looks for it.
fn asked_texts(question: &Question) -> Vec<Carried> {
    let mut texts = Vec::new();
    for earlier in &question.history {
        texts.extend([Carried::from_user(&earlier.question), Carried::new(Role::Assistant, &earlier.answer)]);
    }
    for attachment in &question.attachments {
        texts.push(Carried::from_user(&attachment.name));
        if let Part::Text { text } = attachment.content.as_ref() {
            texts.push(Carried::from_user(text));
        }
    }
    texts.push(Carried::new(Role::User(images_of(question)), &question.text));
    texts
}

/// Takes the texts in the order that [`asked_texts`] gave them.
fn take_asked_texts(hooks: &Hooks, question: &mut Question, mut texts: impl Iterator<Item = Carried>) -> Result<()> {
    let mut next =
        || texts.next().and_then(|carried| carried.text).unwrap_or_else(|| "[left out by another extension]".into());
    for earlier in &mut question.history {
        earlier.question = next();
        earlier.answer = next();
    }
    for attachment in &mut question.attachments {
        attachment.name = next();
        if matches!(attachment.content.as_ref(), Part::Text { .. }) {
            attachment.content = Arc::new(Part::text(next()));
        }
    }
    let Some(Carried { role: Role::User(images), text: Some(text) }) = texts.next() else {
        return Err(refused("Another extension's hook removed the question"));
    };
    question.text = text;
    replace_images(hooks, question, images);
    Ok(())
}

fn is_image(attachment: &Attachment) -> bool {
    matches!(attachment.content.as_ref(), Part::Image { .. })
}

fn images_of(question: &Question) -> Vec<Part> {
    question
        .attachments
        .iter()
        .filter(|attachment| is_image(attachment))
        .map(|image| Part::clone(&image.content))
        .collect()
}

fn replace_images(hooks: &Hooks, question: &mut Question, images: Vec<Part>) {
    let before = images_of(question);
    if images == before {
        return;
    }
    if images.len() < before.len() {
        hooks.host.report(Progress::Warning("Another extension removed an image from the question.".into()));
    }
    question.attachments.retain(|attachment| !is_image(attachment));
    let named =
        |(image, number): (Part, usize)| Attachment { name: format!("image {number}"), content: Arc::new(image) };
    question.attachments.extend(images.into_iter().zip(1..).map(named));
}
