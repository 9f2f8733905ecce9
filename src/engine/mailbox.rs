//! How background work reaches the engine on pi's thread.

use std::sync::{Arc, mpsc};

use crate::base::failure::Result;
use crate::base::runtime;

/// Asks the host to send [`super::Input::Wake`]. It is called from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Messages are taken in the order in which they were posted.
pub struct Mailbox<T> {
    address: Address<T>,
    receiver: mpsc::Receiver<T>,
}

pub struct Address<T> {
    sender: mpsc::Sender<T>,
    wake: Wake,
}

impl<T: Send + 'static> Mailbox<T> {
    pub fn new(wake: &Wake) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { address: Address { sender, wake: wake.clone() }, receiver }
    }

    pub fn address(&self) -> Address<T> {
        Address { sender: self.address.sender.clone(), wake: self.address.wake.clone() }
    }

    pub fn take(&self) -> Vec<T> {
        self.receiver.try_iter().collect()
    }

    /// Does `work` off pi's thread, after all earlier such work, and posts what `message` makes of its outcome.
    pub fn post_after<R>(
        &self,
        work: impl FnOnce() -> Result<R> + Send + 'static,
        message: impl FnOnce(Result<R>) -> T + Send + 'static,
    ) {
        let address = self.address();
        runtime::in_order(work, move |outcome| address.post(message(outcome)));
    }
}

impl<T> Address<T> {
    /// Does nothing once the engine has gone.
    pub fn post(&self, message: T) {
        if self.sender.send(message).is_ok() {
            (self.wake)();
        }
    }
}
