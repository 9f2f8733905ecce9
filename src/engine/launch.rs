//! The background task of a request: from pi's facts to a job for [`ask`], by way of other extensions' hooks.

use std::path::PathBuf;
use std::sync::Arc;

use reqwest::Url;
use tokio::sync::Mutex;

use super::facts::{Facts, FoundModel};
use super::hooks::{self, FilteredBranch, HookFacts, Hooks, Material, ReadTool};
use super::host::{Host, HostCall, Notice};
use super::through_pi::ThroughPi;
use super::{attach, route};
use crate::ask::transport::Transport;
use crate::ask::{self, Answer, Background, Continuation, Job, Lessons, Progress, Session, Target, Transports};
use crate::context::choice::MainRequests;
use crate::context::{Conversation, Query};
use crate::failure::Result;
use crate::http::{self, Direct};
use crate::lookup::Lookups;
use crate::lookup::files::{Files, in_time};
use crate::lookup::project::Project;
use crate::question::{Mode, Question};
use crate::runtime::blocking;
use crate::settings::{self, Settings};

/// Less than this is filtered with the question in no time, and needs no pass of its own. Hooks may count passes.
const MIN_BACKLOG_CHARS: usize = 100_000;

/// A thread's last request, and the generation of the filtered branch that it came from.
pub type Repeatable = (u64, Arc<Continuation>);

pub struct Launch {
    pub host: Host,
    pub facts: Facts,
    pub found: FoundModel,
    pub settings: Settings,
    pub cwd: PathBuf,
    pub conversation: Conversation,
    pub filtered: Arc<Mutex<FilteredBranch>>,
    pub lessons: Lessons,
}

impl Launch {
    /// `may_attach` is for a question that the user typed. An extension's may quote any text.
    pub async fn answer(
        mut self,
        mut question: Question,
        may_attach: bool,
        repeatable: Option<Repeatable>,
    ) -> Result<Answer> {
        question.check()?;
        let hooks = self.hooks()?;
        if may_attach {
            let attachments = attach::load(&question.text, &self.cwd, &hooks).await?;
            self.host.report(Progress::Attached(attachments.clone()));
            for attachment in attachments {
                question.attach(attachment);
            }
        }
        attach::check(&question.attachments, &self.found.model, self.facts.blocks_images)?;
        let (generation, material) = self.filtered_material(&hooks, question).await?;
        let question = material.question.clone();
        let mut session = self.session(&hooks.facts, material);
        session.continuation =
            repeatable.filter(|(made_in, _)| *made_in == generation).map(|(_, continuation)| continuation);

        let target = self.target();
        let job = Job {
            question,
            transports: Transports {
                direct: self.direct(&target, &hooks.facts),
                pi: Some(Box::new(ThroughPi(self.host.clone()))),
            },
            target,
            lookups: self.lookups(&session, hooks).await,
            background: Background::Session(Box::new(session)),
            lessons: self.lessons,
        };
        let on_progress = |progress| match progress {
            Progress::Continuable(continuation) => self.host.notify(Notice::Repeatable((generation, continuation))),
            other => self.host.report(other),
        };
        ask::complete(job, &on_progress).await
    }

    /// Does while the question is typed all that does not depend on it.
    pub async fn prepare(mut self) -> Result<()> {
        let hooks = self.hooks()?;
        let target = self.target();
        let material = self.material(Question::default());
        let goes_direct = self.direct(&target, &hooks.facts).is_some()
            && !self.lessons.about(&target.model.label()).needs_pi
            && !ask::would_use_prefix(target.clone(), self.session(&hooks.facts, material), &self.lessons);
        let origin =
            Url::parse(target.base_url()).ok().and_then(|url| route::origin_to_warm_up(&url, &self.found.route));
        if goes_direct && let Some(origin) = origin {
            // It goes on when this is cancelled by the question, which is what it is for.
            tokio::spawn(async move { http::warm_up(&origin).await });
        } else if !goes_direct && route::is_sent_by_fetch(&target, &self.found.route) {
            self.host.ask(HostCall::WarmUp { origin }).await?;
        }

        let is_worth_a_pass = self.filtered.lock().await.backlog(&self.conversation) >= MIN_BACKLOG_CHARS;
        if hooks.facts.filters_text() && !is_worth_a_pass {
            return Ok(());
        }
        self.facts.streaming = None;
        self.facts.running_tools.clear();
        let (_, material) = self.filtered_material(&hooks, Question::default()).await?;
        let Session { conversation, query, .. } = self.session(&hooks.facts, material);
        blocking(move || conversation.prepare(&query)).await;
        Ok(())
    }

    fn hooks(&self) -> Result<Hooks> {
        let facts = match (&self.facts.hooks, self.settings.hooks) {
            (Some(facts), true) => facts.clone(),
            (None, true) => {
                return Err(hooks::refused("This version of pi keeps other extensions' hooks out of reach"));
            }
            (Some(facts), false) => HookFacts { read: facts.read, ..HookFacts::default() },
            (None, false) => HookFacts::default(),
        };
        Ok(Hooks { host: self.host.clone(), facts })
    }

    async fn filtered_material(&mut self, hooks: &Hooks, question: Question) -> Result<(u64, Material)> {
        let model = self.found.model.label();
        if self.settings.context == Mode::Fresh {
            let material = Material { question, ..Material::default() };
            if !hooks.facts.filters_text() {
                return Ok((0, material));
            }
            return Ok((0, FilteredBranch::default().filter(hooks, &model, material).await?));
        }
        hooks.filter_running(&mut self.facts.running_tools).await?;
        let material = self.material(question);
        if !hooks.facts.filters_text() {
            return Ok((0, material));
        }
        let mut filtered = self.filtered.lock().await;
        let material = filtered.filter(hooks, &model, material).await?;
        Ok((filtered.generation, material))
    }

    fn material(&self, question: Question) -> Material {
        Material {
            conversation: self.conversation.clone(),
            question,
            system_prompt: self.facts.system_prompt.clone(),
            streaming: self.facts.streaming_entry(),
            running: self.facts.running_tools.iter().map(|tool| tool.as_entry()).collect(),
        }
    }

    fn session(&self, hooks: &HookFacts, material: Material) -> Session {
        let mut last = self.facts.last_request.clone().filter(|_| !hooks.changes_requests_unseen());
        if hooks.filters_text() {
            // What the hooks let through for one model, they may not for another.
            last.take_if(|last| last.model != self.found.model.label());
        }
        if let Some(last) = &mut last {
            // The reply came after the context hooks had run, so it goes as filtered text.
            last.answered &= !hooks.filters_text();
        }
        let query = Query {
            system_prompt: Some(material.system_prompt),
            cwd: Some(self.cwd.to_string_lossy().into()),
            in_flight: material.streaming.into_iter().chain(material.running).collect(),
            ..Query::of(&material.question)
        };
        let main = MainRequests { can_replay: self.facts.pi_version.can_replay(), last };
        Session { conversation: material.conversation, query, mode: self.settings.context, main, continuation: None }
    }

    fn target(&self) -> Target {
        Target {
            model: self.found.model.clone(),
            auth: self.found.auth.clone().unwrap_or_default(),
            thinking_level: self.settings.thinking_level.unwrap_or(self.facts.thinking_level),
            idle_timeout_ms: self.facts.idle_timeout_ms.map(u64::from),
            identity: self.found.route.identity.clone(),
        }
    }

    fn direct(&self, target: &Target, hooks: &HookFacts) -> Option<Box<dyn Transport>> {
        let wire =
            route::direct(target, &self.found.route, &self.facts.pi_version).filter(|_| !hooks.shapes_requests())?;
        Some(Box::new(Direct::new(wire)))
    }

    async fn lookups(&self, session: &Session, hooks: Hooks) -> Option<Lookups> {
        if self.settings.context == Mode::Fresh || self.settings.lookups == settings::LookupScope::Off {
            return None;
        }
        let read = hooks.facts.read;
        let mut files = None;
        if self.settings.lookups == settings::LookupScope::Project && read != ReadTool::None {
            let cwd = self.cwd.clone();
            let project = in_time(move || Project::at(&cwd).ok()).await.flatten();
            files = project.map(|project| Files {
                project,
                are_remote: read == ReadTool::Replaced,
                guard: Arc::new(hooks),
            });
        }
        Some(Lookups { conversation: session.conversation.clone(), query: session.query.clone(), files })
    }
}
