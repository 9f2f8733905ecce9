//! Which extensions are run on a question. A hook has a memory, a disk and a network, so running it can disturb its
//! extension, and not running it can leak. The user therefore chooses, once for each extension.

use serde::Serialize;

use super::extension::{Extension, Hook, Identity};
use super::proposal::Purpose;
use crate::settings::HookChoice;

/// These can act on a prompt as well as filter it, such as by running a command in it.
const ACTING_HOOKS: [Hook; 3] = [Hook::Input, Hook::BeforeAgentStart, Hook::MessageEnd];

/// One line of the list that the user chooses from.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub name: String,
    pub about: String,
    pub is_on: bool,
}

/// A file whose hooks are run, and which of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Enabled {
    pub path: String,
    pub hooks: Vec<Hook>,
    #[serde(skip)]
    pub is_built_in: bool,
}

impl Enabled {
    pub fn has(&self, hook: Hook) -> bool {
        self.hooks.contains(&hook)
    }

    /// Whether it may hide text that is already in the session.
    pub fn filters_requests(&self) -> bool {
        [Hook::Context, Hook::ContextWithSystem, Hook::BeforeProviderRequest].into_iter().any(|hook| self.has(hook))
    }
}

/// The extensions that pi has loaded, in the order in which it runs them.
pub struct Loaded(pub Vec<(Extension, Identity)>);

impl Loaded {
    /// All that the user can be asked about: as decided, or else as proposed. Those that are on come first.
    pub fn candidates(&self, choice: &HookChoice) -> Vec<Candidate> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for (_, identity) in self.0.iter().filter(|(file, _)| file.needs_a_decision()) {
            if candidates.iter().all(|listed| listed.name != identity.name) {
                let purpose = self.purpose(identity);
                candidates.push(Candidate {
                    name: identity.name.clone(),
                    about: purpose.map_or(identity.description.clone(), |purpose| purpose.in_words().into()),
                    is_on: choice.about(&identity.name).unwrap_or(purpose.is_some()),
                });
            }
        }
        candidates.sort_by_key(|candidate| !candidate.is_on);
        candidates
    }

    pub fn undecided(&self, choice: &HookChoice) -> Vec<Candidate> {
        self.candidates(choice).into_iter().filter(|candidate| choice.about(&candidate.name).is_none()).collect()
    }

    /// An extension that is still undecided, because nobody could be asked, is run: it may be a redactor. Its hooks
    /// that can act are run only if it looks like one.
    pub fn enabled(&self, choice: &HookChoice) -> Vec<Enabled> {
        let enable = |(file, identity): &(Extension, Identity)| {
            let mut hooks = file.hooks.clone();
            match choice.about(&identity.name) {
                Some(false) => return None,
                None if file.needs_a_decision() && self.purpose(identity) != Some(Purpose::Redactor) => {
                    hooks.retain(|hook| !ACTING_HOOKS.contains(hook));
                }
                _ => {}
            }
            Some(Enabled { path: file.path.clone(), hooks, is_built_in: file.is_built_in() })
        };
        self.0.iter().filter_map(enable).collect()
    }

    /// The names of the extensions that are run, and of those that are not. pi's own are left out.
    pub fn names(&self, enabled: &[Enabled]) -> (Vec<String>, Vec<String>) {
        let (mut run, mut not_run) = (Vec::new(), Vec::new());
        for (file, Identity { name, .. }) in self.0.iter().filter(|(file, _)| !file.is_built_in()) {
            let is_run = enabled.iter().any(|enabled| enabled.path == file.path && !enabled.hooks.is_empty());
            let list = if is_run { &mut run } else { &mut not_run };
            if !file.hooks.is_empty() && !list.contains(name) {
                list.push(name.clone());
            }
        }
        not_run.retain(|name| !run.contains(name));
        (run, not_run)
    }

    fn purpose(&self, identity: &Identity) -> Option<Purpose> {
        let of_package = self.0.iter().filter(|(_, other)| other.name == identity.name);
        Purpose::of(identity, &of_package.map(|(file, _)| file).collect::<Vec<_>>())
    }
}
