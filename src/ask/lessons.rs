//! What a session has found out about a model, so that each surprise costs only once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lesson {
    /// A direct request failed in a way that pi's might not.
    pub needs_pi: bool,
    /// A prefix request missed the cache, or was refused.
    pub prefix_fails: bool,
    /// A follow-up that repeated its thread's context missed the cache.
    pub repeating_fails: bool,
    /// An error has said that it takes no tools, and none of its calls had worked before.
    pub rejects_tools: bool,
    pub has_called_tools: bool,
    /// Its text starts with thinking that has no opening tag.
    pub thinks_untagged: bool,
}

/// By `provider/id`. A clone shares them.
#[derive(Clone, Default)]
pub struct Lessons(Arc<Mutex<HashMap<String, Lesson>>>);

impl Lessons {
    pub fn about(&self, model: &str) -> Lesson {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(model).copied().unwrap_or_default()
    }

    pub fn learn(&self, model: &str, change: impl FnOnce(&mut Lesson)) {
        change(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(model.into()).or_default());
    }
}
