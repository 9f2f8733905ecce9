//! The background task of a request: from pi's facts to a job for [`ask`], by way of other extensions' hooks.

use std::path::PathBuf;
use std::sync::Arc;

use reqwest::Url;
use tokio::sync::Mutex;

use super::answerer::{self, EarlyFacts};
use super::facts::{Facts, FoundModel};
use super::hooks::{self, FilteredBranch, HookFacts, Hooks, Material, ReadTool};
use super::through_pi::ThroughPi;
use super::{Host, attach, route};
use crate::ask::choice::MainRequests;
use crate::ask::transport::Transport;
use crate::ask::{self, Answer, Background, Continuation, Job, Lessons, Progress, Session, Target, Transports};
use crate::base::failure::Result;
use crate::base::model::ModelName;
use crate::base::question::{Mode, Question};
use crate::base::runtime::{after_earlier_work, blocking};
use crate::context::Query;
use crate::http::{self, Direct};
use crate::lookup::Lookups;
use crate::lookup::files::{Files, in_time};
use crate::lookup::project::Project;
use crate::settings::{self, Settings, Store};
use crate::thread::{OTHER_BRANCH, Overrides};

/// Less than this is filtered with the question in no time, and needs no pass of its own. Hooks may count passes.
const MIN_BACKLOG_CHARS: usize = 100_000;

/// What all of a session's questions share. A clone shares it too.
#[derive(Clone)]
pub struct Shared {
    pub store: Store,
    pub cwd: PathBuf,
    filtered: Arc<Mutex<FilteredBranch>>,
    lessons: Lessons,
}

impl Shared {
    pub fn new(store: Store, cwd: PathBuf) -> Self {
        Self { store, cwd, filtered: Arc::default(), lessons: Lessons::default() }
    }
}

/// A question as a thread or an extension asks it.
#[derive(Default)]
pub struct Asked {
    pub question: Question,
    pub overrides: Overrides,
    /// Only a question that the user typed attaches what it names. An extension's may quote any text.
    pub may_attach: bool,
    pub continuation: Option<Arc<Continuation>>,
}

pub fn answer(host: Arc<dyn Host>, shared: Shared, asked: Asked) -> impl Future<Output = Result<Answer>> {
    let launch = Launch::start(host, shared, asked.overrides.clone());
    async move { launch.await?.answer(asked).await }
}

/// Does, while a question is typed, all that does not depend on it.
pub fn prepare(host: Arc<dyn Host>, shared: Shared, overrides: Overrides) -> impl Future<Output = Result<()>> {
    let launch = Launch::start(host, shared, overrides);
    async move { launch.await?.prepare().await }
}

fn overridden(mut settings: Settings, overrides: &Overrides) -> Settings {
    settings.model = overrides.model.as_deref().and_then(ModelName::parse).or(settings.model);
    settings.context = overrides.mode.unwrap_or(settings.context);
    settings.thinking_level = overrides.thinking_level.or(settings.thinking_level);
    settings
}

struct Launch {
    host: Arc<dyn Host>,
    shared: Shared,
    facts: Facts,
    found: FoundModel,
    /// btw.json, with the overrides applied.
    settings: Settings,
}

impl Launch {
    fn start(host: Arc<dyn Host>, shared: Shared, overrides: Overrides) -> impl Future<Output = Result<Self>> {
        let early = EarlyFacts::ask(host.as_ref(), overridden(shared.store.last_read(), &overrides));
        async move {
            let store = shared.store.clone();
            let settings = overridden(after_earlier_work(move || Ok(store.read())).await?, &overrides);
            for warning in &settings.warnings {
                host.report(Progress::Warning(warning.clone()));
            }
            let (found, facts) = answerer::find(host.as_ref(), early, &settings, overrides.model.is_some()).await?;
            facts.conversation.check_limits()?;
            let leaf = facts.conversation.leaf_id().map(Into::into);
            host.report(Progress::Started { model: found.model.label(), leaf });
            Ok(Self { host, shared, facts, found, settings })
        }
    }

    async fn answer(mut self, Asked { mut question, may_attach, continuation, .. }: Asked) -> Result<Answer> {
        question.check()?;
        for earlier in &mut question.history {
            if earlier.leaf.as_ref().is_some_and(|leaf| !self.facts.conversation.contains(leaf)) {
                earlier.answer.extend(["\n\n", OTHER_BRANCH]);
            }
        }
        let hooks = self.hooks()?;
        if may_attach {
            let attachments = attach::load(&question.text, &self.shared.cwd, &hooks).await?;
            self.host.report(Progress::Attached(attachments.clone()));
            for attachment in attachments {
                question.attach(attachment);
            }
        }
        attach::check(&question.attachments, &self.found.model, self.facts.blocks_images)?;
        let (generation, material) = self.filtered_material(&hooks, question).await?;
        let question = material.question.clone();
        let session = Session { generation, continuation, ..self.session(&hooks.facts, material) };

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
            lessons: self.shared.lessons,
        };
        ask::complete(job, &|progress| self.host.report(progress)).await
    }

    async fn prepare(mut self) -> Result<()> {
        let hooks = self.hooks()?;
        let target = self.target();
        let material = self.material(Question::default());
        let goes_direct = self.direct(&target, &hooks.facts).is_some()
            && !self.shared.lessons.about(&target.model.label()).needs_pi
            && !ask::would_use_prefix(target.clone(), self.session(&hooks.facts, material), &self.shared.lessons);
        let origin =
            Url::parse(target.base_url()).ok().and_then(|url| route::origin_to_warm_up(&url, &self.found.route));
        if goes_direct && let Some(origin) = origin {
            // It goes on when this is cancelled by the question, which is what it is for.
            tokio::spawn(async move { http::warm_up(&origin).await });
        } else if !goes_direct && route::is_sent_by_fetch(&target, &self.found.route) {
            self.host.warm_up(origin).await?;
        }

        let is_worth_a_pass = self.shared.filtered.lock().await.backlog(&self.facts.conversation) >= MIN_BACKLOG_CHARS;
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
        let mut filtered = self.shared.filtered.lock().await;
        let material = filtered.filter(hooks, &model, material).await?;
        Ok((filtered.generation, material))
    }

    fn material(&self, question: Question) -> Material {
        Material {
            conversation: self.facts.conversation.clone(),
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
            cwd: Some(self.shared.cwd.to_string_lossy().into()),
            in_flight: material.streaming.into_iter().chain(material.running).collect(),
            ..Query::of(&material.question)
        };
        let main = MainRequests { can_replay: self.facts.pi_version.can_replay(), last };
        Session { conversation: material.conversation, query, mode: self.settings.context, main, ..Session::default() }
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
            let cwd = self.shared.cwd.clone();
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
