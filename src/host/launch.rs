//! The background task of a request: from pi's facts to a job for [`ask`], by way of other extensions' hooks.

use std::sync::Arc;
use std::time::SystemTime;

use reqwest::Url;

use super::answerer::{self, EarlyFacts};
use super::facts::{Facts, FoundModel};
use super::fork::Fork;
use super::hooks::consent::{self, Reach};
use super::hooks::{self, Enabled, Hook, Hooks, Loaded, Material};
use super::through_pi::ThroughPi;
use super::{Asked, Host, Shared, attach, route};
use crate::ask::choice::MainRequests;
use crate::ask::transport::Transport;
use crate::ask::{self, Answer, Background, Job, Progress, Session, Target, Transports};
use crate::base::failure::{Failure, Result};
use crate::base::model::ModelName;
use crate::base::question::{Mode, Question};
use crate::base::runtime::{after_earlier_work, blocking};
use crate::context::Query;
use crate::http::{self, Direct};
use crate::lookup::Lookups;
use crate::lookup::files::{Files, in_time};
use crate::lookup::guard::{Guard, NoGuard};
use crate::lookup::past::Past;
use crate::lookup::project::Project;
use crate::settings::{HookChoice, LookupScope, Settings};
use crate::thread::{OTHER_BRANCH, Overrides};

const PI_TOO_OLD: &str = "The full conversation needs pi 0.87 or later, so a snapshot was used.";
const NOTHING_SENT_YET: &str =
    "Another extension may change the system prompt, and pi has sent none yet, so a snapshot was used.";
const PAST_OUT_OF_REACH: &str = "--past needs look-ups and saved sessions, so only this conversation was read.";
const INSTRUCTIONS_WITHHELD: &str =
    "(The project's instructions are not shown: an extension may change them, and the agent has not been run yet.)";

pub fn answer(host: Arc<dyn Host>, shared: Shared, asked: Asked) -> impl Future<Output = Result<Answer>> {
    let launch = Launch::start(host, shared, asked.overrides.clone());
    async move { launch.await?.answer(asked).await }
}

/// Does, while a question is typed, all that depends neither on it nor on any other extension.
pub fn prepare(host: Arc<dyn Host>, shared: Shared, overrides: Overrides) -> impl Future<Output = Result<()>> {
    let launch = Launch::start(host, shared, overrides);
    async move { launch.await?.prepare().await }
}

/// `/fork`. pi would store a prompt as the hooks leave it, so the thread passes them too. Gives the session's file.
pub async fn fork(host: Arc<dyn Host>, shared: Shared, mut asked: Asked, last_answer: String) -> Result<String> {
    let launch = Launch::start(host, shared, Overrides::default()).await?;
    let (_, hooks) = launch.choose_hooks(asked.is_in_panel).await?;
    launch.attach(&mut asked, hooks.clone()).await?;
    let material = Material { question: asked.question, ..Material::default() };
    let filtered = launch.shared.filtered.lock().await.filter(&hooks, material).await?;
    launch.host.fork(Fork::of(filtered.question, last_answer)).await
}

/// `/btw hooks`. Gives what to tell the user.
pub async fn review_hooks(host: Arc<dyn Host>, shared: Shared, is_in_panel: bool) -> Result<String> {
    let facts = host.facts(None).await?;
    let loaded = shared.identify(&facts.extensions.unwrap_or_default()).await;
    let store = shared.store.clone();
    after_earlier_work(move || Ok(store.read())).await?;
    consent::review(host.as_ref(), reach(is_in_panel, facts.has_ui), &loaded, &shared.store).await
}

fn reach(is_in_panel: bool, has_ui: bool) -> Reach {
    match (is_in_panel, has_ui) {
        (true, _) => Reach::Panel,
        (false, true) => Reach::Dialog,
        (false, false) => Reach::Nobody,
    }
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
    loaded: Loaded,
    /// btw.json, with the overrides applied.
    settings: Settings,
}

impl Launch {
    fn start(host: Arc<dyn Host>, shared: Shared, overrides: Overrides) -> impl Future<Output = Result<Self>> {
        let early = EarlyFacts::ask(host.as_ref(), overridden(shared.store.last_read(), &overrides).model);
        async move {
            let store = shared.store.clone();
            let settings = overridden(after_earlier_work(move || Ok(store.read())).await?, &overrides);
            for warning in &settings.warnings {
                host.report(Progress::Warning(warning.clone()));
            }
            let (found, facts) = answerer::find(host.as_ref(), early, &settings, overrides.model.is_some()).await?;
            facts.conversation.check_limits()?;
            if facts.extensions.is_none() && settings.hooks != HookChoice::None {
                let mut failure = hooks::refused("This version of pi keeps other extensions' hooks out of reach");
                failure.message += r#" "hooks": false in btw.json runs none."#;
                return Err(failure);
            }
            let loaded = shared.identify(facts.extensions.as_deref().unwrap_or_default()).await;
            let leaf = facts.conversation.leaf_id().map(Into::into);
            host.report(Progress::Started { model: found.model.label(), leaf });
            Ok(Self { host, shared, facts, found, loaded, settings })
        }
    }

    async fn answer(mut self, mut asked: Asked) -> Result<Answer> {
        asked.question.check()?;
        for earlier in &mut asked.question.history {
            if earlier.leaf.as_ref().is_some_and(|leaf| !self.facts.conversation.contains(leaf)) {
                earlier.answer.extend(["\n\n", OTHER_BRANCH]);
            }
        }
        let (enabled, hooks) = self.choose_hooks(asked.is_in_panel).await?;
        self.attach(&mut asked, hooks.clone()).await?;
        let Asked { mut question, earlier_attachments, continuation, session_id, overrides, .. } = asked;
        let (model, host) = (&self.found.model, self.host.as_ref());
        attach::check(&mut question, &earlier_attachments, model, self.facts.blocks_images, host)?;

        if self.settings.context != Mode::Fresh {
            hooks.filter_running(&mut self.facts.running_tools).await?;
        }
        let mut filtered = self.shared.filtered.lock().await;
        let material = filtered.filter(&hooks, self.material(question, &enabled)).await?;
        let question = material.question.clone();
        let mut session =
            Session { generation: filtered.generation(), continuation, ..self.session(&enabled, material) };
        drop(filtered);

        let lookups = self.lookups(&session, hooks, overrides.reaches_past).await;
        // A follow-up repeats its thread's first request.
        let is_first = question.history.is_empty() || session.continuation.is_none();
        if let Some(lookups) = lookups.as_ref().filter(|_| is_first) {
            let survey = self.may_brief(&enabled).then_some(&self.shared.survey);
            session.briefing = lookups.briefing(survey, ask::briefing_room(self.found.model.context_window)).await?;
        }
        let target = self.target();
        let job = Job {
            question,
            transports: Transports {
                direct: self.direct(&target, &enabled),
                pi: Some(Box::new(ThroughPi { host: self.host.clone(), kept_prefix: self.shared.kept_prefix.clone() })),
            },
            target,
            lookups,
            background: Background::Session(Box::new(session)),
            lessons: self.shared.lessons,
            session_id: session_id.unwrap_or_else(ask::new_session_id),
        };
        ask::complete(job, &|progress| self.host.report(progress)).await
    }

    async fn prepare(self) -> Result<()> {
        let enabled = self.loaded.enabled(&self.settings.hooks);
        if self.may_brief(&enabled)
            && let Some(files) = self.files(Arc::new(NoGuard)).await
        {
            self.shared.survey.prepare(&files.project);
        }
        let target = self.target();
        let session = self.session(&enabled, self.material(Question::default(), &enabled));
        let (conversation, query) = (session.conversation.clone(), session.query.clone());
        let goes_direct = self.direct(&target, &enabled).is_some()
            && !self.shared.lessons.about(&target.model.label()).needs_pi
            && !ask::would_use_prefix(target.clone(), session, &self.shared.lessons);
        let origin =
            Url::parse(target.base_url()).ok().and_then(|url| route::origin_to_warm_up(&url, &self.found.route));
        if goes_direct && let Some(origin) = origin {
            // It goes on when this is cancelled by the question, which is what it is for.
            tokio::spawn(async move { http::warm_up(&origin).await });
        } else if !goes_direct && route::is_sent_by_fetch(&target, &self.found.route) {
            self.host.warm_up(origin).await?;
        }
        // The filtered branch shares this index. Once it has taken that over, it is left to keep it.
        if self.shared.filtered.lock().await.is_empty() {
            blocking(move || conversation.prepare(&query)).await;
        }
        Ok(())
    }

    async fn choose_hooks(&self, is_in_panel: bool) -> Result<(Vec<Enabled>, Arc<Hooks>)> {
        let mut choice = self.settings.hooks.clone();
        if !self.loaded.undecided(&choice).is_empty() {
            let _turn = self.shared.consent.lock().await;
            let reach = reach(is_in_panel, self.facts.has_ui);
            choice = consent::decide(self.host.as_ref(), reach, &self.loaded, &self.shared.store).await?;
        }
        let enabled = self.loaded.enabled(&choice);
        let (run, not_run) = self.loaded.names(&enabled);
        self.host.report(Progress::Extensions { run, not_run });
        Ok((enabled.clone(), Arc::new(Hooks::enable(self.host.clone(), enabled, self.found.model.clone()))))
    }

    async fn attach(&self, asked: &mut Asked, hooks: Arc<Hooks>) -> Result<()> {
        for name in &asked.lost {
            self.host.report(Progress::Warning(format!("The thread's {name} was not saved, so it is not sent again.")));
        }
        let Asked { question, restored, may_attach, .. } = asked;
        let typed = if *may_attach { question.text.as_str() } else { "" };
        if !attach::may_name_files(typed) && !restored.iter().any(|text| attach::may_name_files(text)) {
            return Ok(());
        }
        let files = self
            .files(hooks)
            .await
            .ok_or_else(|| Failure::invalid("The project's folder cannot be read, so nothing was attached or sent."))?;
        let reader = attach::Reader { host: self.host.as_ref(), files, cwd: &self.shared.cwd };
        let mut attachments = reader.load(typed).await?;
        for earlier in restored {
            attachments.extend(reader.load_again(earlier, &[&question.attachments[..], &attachments].concat()).await?);
        }
        self.host.report(Progress::Attached(attachments.clone()));
        for attachment in attachments {
            question.attach(attachment);
        }
        Ok(())
    }

    fn material(&self, question: Question, enabled: &[Enabled]) -> Material {
        if self.settings.context == Mode::Fresh {
            return Material { question, ..Material::default() };
        }
        let is_withheld = self.is_prompt_unknown(enabled);
        let Facts { system_prompt: prompt, activity, .. } = &self.facts;
        Material {
            conversation: Some(self.facts.conversation.clone()),
            question,
            system_prompt: if is_withheld { INSTRUCTIONS_WITHHELD.into() } else { prompt.text.clone() },
            is_prompt_replaced: is_withheld || prompt.is_replaced,
            streaming: self.facts.streaming_entry(),
            running: self.facts.running_tools.iter().map(|tool| tool.as_entry(activity.dialog.is_some())).collect(),
            reports: activity.reports(),
        }
    }

    /// A `before_agent_start` hook can hide part of the system prompt, and is not run to find out: a gate notes
    /// there that it has taken tools from the agent, and would not do so again.
    fn is_prompt_unknown(&self, enabled: &[Enabled]) -> bool {
        !self.facts.system_prompt.was_sent
            && enabled.iter().any(|file| !file.is_built_in && file.has(Hook::BeforeAgentStart))
    }

    fn session(&self, enabled: &[Enabled], material: Material) -> Session {
        let filters_requests = enabled.iter().any(Enabled::filters_requests);
        // The main request that /btw saw may not be the one that was sent.
        let is_changed_unseen =
            self.loaded.0.iter().any(|(file, _)| file.is_after_btw && file.has(Hook::ContextWithSystem));
        let mut last = self.facts.last_request.clone().filter(|_| !is_changed_unseen);
        // What the hooks let through for one model, they may not for another.
        last.take_if(|last| filters_requests && last.model != self.found.model.label());
        if let Some(last) = &mut last {
            // The reply came after the context hooks had run, so it goes as filtered text.
            last.answered &= !filters_requests;
        }
        let cannot_replay = match self.facts.pi_version.can_replay() {
            false => Some(PI_TOO_OLD),
            true => self.is_prompt_unknown(enabled).then_some(NOTHING_SENT_YET),
        };
        let query = Query {
            system_prompt: Some(material.system_prompt),
            cwd: Some(self.shared.cwd.to_string_lossy().into()),
            in_flight: material.streaming.into_iter().chain(material.running).collect(),
            ..Query::of(&material.question)
        };
        let summary = self.facts.activity.summary(&self.facts.conversation, SystemTime::now());
        let now = material.conversation.as_ref().map(|_| summary).into_iter().chain(material.reports);
        Session {
            now: now.collect::<Vec<_>>().join("\n"),
            conversation: material.conversation.unwrap_or_default(),
            query,
            mode: self.settings.context,
            main: MainRequests {
                cannot_replay,
                last,
                kept_prefix: self.shared.kept_prefix.lock().map_or(None, |key| *key),
            },
            ..Session::default()
        }
    }

    fn target(&self) -> Target {
        Target {
            model: self.found.model.clone(),
            auth: self.found.auth.clone().unwrap_or_default(),
            thinking_level: self.settings.thinking_level.unwrap_or(self.facts.thinking_level),
            idle_timeout_ms: self.facts.idle_timeout_ms.map(u64::from),
            is_login: self.found.route.is_login,
            identity: self.found.route.identity.clone(),
        }
    }

    fn direct(&self, target: &Target, enabled: &[Enabled]) -> Option<Box<dyn Transport>> {
        // Only pi can show these hooks a request.
        let is_shaped =
            enabled.iter().any(|file| file.has(Hook::BeforeProviderRequest) || file.has(Hook::BeforeProviderHeaders));
        let wire = route::direct(target, &self.found.route, &self.facts.pi_version).filter(|_| !is_shaped)?;
        Some(Box::new(Direct::new(wire)))
    }

    /// The agent's `read` is how files are read at all, so it is used even where no hook is run. Only an extension
    /// that is off by name is kept from it.
    fn is_read_replaced(&self) -> bool {
        let choice = self.shared.store.last_read().hooks;
        let is_used = |name: &str| choice == HookChoice::None || choice.about(name) != Some(false);
        self.loaded.0.iter().any(|(file, identity)| file.replaces_read && is_used(&identity.name))
    }

    async fn files(&self, guard: Arc<dyn Guard>) -> Option<Files> {
        let (cwd, pi_folder) = (self.shared.cwd.clone(), self.facts.pi_folder.clone());
        let project = in_time(move || Project::at(&cwd, pi_folder.as_deref())).await.ok()?.ok()?;
        Some(Files { project, is_read_replaced: self.is_read_replaced(), guard })
    }

    fn may_read_files(&self) -> bool {
        self.settings.context != Mode::Fresh && self.settings.lookups == LookupScope::Project && self.facts.can_read
    }

    /// A gate would be asked about files that nobody has asked for, and a filter of results may keep notes on them.
    fn may_brief(&self, enabled: &[Enabled]) -> bool {
        let watches_tools =
            |file: &Enabled| !file.is_built_in && (file.has(Hook::ToolCall) || file.has(Hook::ToolResult));
        self.may_read_files() && !enabled.iter().any(watches_tools)
    }

    async fn lookups(&self, session: &Session, hooks: Arc<Hooks>, reaches_past: bool) -> Option<Lookups> {
        let is_off = self.settings.context == Mode::Fresh || self.settings.lookups == LookupScope::Off;
        let folder = self.facts.sessions_folder.clone().filter(|_| reaches_past && !is_off);
        if reaches_past && folder.is_none() {
            self.host.report(Progress::Warning(PAST_OUT_OF_REACH.into()));
        }
        if is_off {
            return None;
        }
        let past = folder.map(|folder| Past {
            folder,
            cwd: Some(self.shared.cwd.clone()),
            file: self.facts.session_file.clone(),
            branch: self.facts.conversation.clone(),
            guard: hooks.clone(),
        });
        let files = if self.may_read_files() { self.files(hooks).await } else { None };
        Some(Lookups { conversation: session.conversation.clone(), query: session.query.clone(), files, past })
    }
}
