//! Runs a library call in the background and settles a promise with it, bridging an `AbortSignal` and deltas.
//!
//! Deltas and the outcome pass through one queue, so every delta arrives before the promise settles, and none after.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use napi::bindgen_prelude::*;
use napi::sys;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use serde::Serialize;
use tokio::sync::watch;

use super::value::{Js, take_exception, to_error};
use crate::ask::Progress;
use crate::base::failure::{self, Failure};
use crate::base::runtime::{self, Task};
use crate::context::Field;

thread_local! {
    /// Dropped when a worker thread ends, which cancels the calls that it began.
    static THREAD_ALIVE: watch::Sender<()> = watch::Sender::new(());
}

pub type OnDelta = FunctionRef<String, Unknown<'static>>;
type Reporter = Box<dyn Fn(Progress) + Send + Sync>;

enum Message<T> {
    Delta(String),
    Done(failure::Result<T>),
}

/// A call that has not settled. Dropping it cancels the work.
struct Pending {
    deferred: sys::napi_deferred,
    signal: Option<(ObjectRef<false>, FunctionRef<(), ()>)>,
    task: Option<Task>,
}

#[derive(Clone)]
pub struct Call(Rc<RefCell<Option<Pending>>>);

impl Call {
    /// A call, and the promise that it settles.
    pub fn new<'a>(env: &'a Env, signal: Option<Js>) -> Result<(Self, Object<'a>)> {
        let mut deferred = std::ptr::null_mut();
        let mut promise = std::ptr::null_mut();
        // SAFETY: both out-pointers are valid for the call.
        napi::check_status!(unsafe { sys::napi_create_promise(env.raw(), &mut deferred, &mut promise) })?;
        let call = Self(Rc::new(RefCell::new(Some(Pending { deferred, signal: None, task: None }))));
        if let Some(signal) = signal {
            call.abort_with(env, signal)?;
        }
        Ok((call, Object::from_raw(env.raw(), promise)))
    }

    pub fn fail(&self, env: &Env, failure: &Failure) -> Result<()> {
        self.settle(env, Err(to_error(env, failure)?))
    }

    /// Does nothing if the signal has already aborted the call.
    pub fn run<T, W>(&self, env: &Env, on_delta: Option<OnDelta>, work: impl FnOnce(Reporter) -> W) -> Result<()>
    where
        T: Serialize + Send + 'static,
        W: Future<Output = failure::Result<T>> + Send + 'static,
    {
        let mut pending = self.0.borrow_mut();
        let Some(pending) = pending.as_mut() else { return Ok(()) };
        let (sender, messages) = mpsc::channel::<Message<T>>();
        let call = self.clone();
        let deliver = env.create_function_from_closure::<(), (), _>("deliver", move |context| {
            call.deliver(context.env, messages.try_iter(), on_delta.as_ref())
        })?;
        let wake = deliver.build_threadsafe_function::<()>().max_queue_size::<1>().build()?;
        let send = Arc::new(move |message| {
            let _ = sender.send(message);
            // A full queue means that a wake-up is already on its way.
            wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        });

        let send_delta = send.clone();
        let work = work(Box::new(move |progress| {
            if let Progress::Delta(text) = progress {
                send_delta(Message::Delta(text));
            }
        }));
        let mut thread_alive = THREAD_ALIVE.with(watch::Sender::subscribe);
        let while_alive = async move {
            tokio::select! {
                outcome = work => outcome,
                _ = thread_alive.changed() => Err(Failure::bug("the calling thread has ended")),
            }
        };
        pending.task = Some(runtime::start(while_alive, move |outcome| send(Message::Done(outcome))));
        Ok(())
    }

    /// Deltas that came while JavaScript was busy go as one.
    fn deliver<T: Serialize>(
        &self,
        env: &Env,
        messages: impl Iterator<Item = Message<T>>,
        on_delta: Option<&OnDelta>,
    ) -> Result<()> {
        let mut text = String::new();
        let mut outcome = None;
        for message in messages {
            match message {
                Message::Delta(delta) => text.push_str(&delta),
                Message::Done(done) => outcome = Some(done),
            }
        }
        let is_pending = self.0.borrow().is_some();
        if let Some(on_delta) = on_delta.filter(|_| is_pending && !text.is_empty())
            && on_delta.borrow_back(env)?.apply((), text).is_err()
        {
            return self.settle(env, Err(take_exception(env)));
        }
        match outcome {
            Some(Ok(value)) => self.settle(env, Ok(env.to_js_value(&value)?)),
            Some(Err(failure)) => self.fail(env, &failure),
            None => Ok(()),
        }
    }

    fn settle(&self, env: &Env, outcome: std::result::Result<Unknown, Unknown>) -> Result<()> {
        let Some(pending) = self.0.take() else { return Ok(()) };
        // SAFETY: the deferred belongs to this environment and, being taken out, is settled once.
        napi::check_status!(unsafe {
            match outcome {
                Ok(value) => sys::napi_resolve_deferred(env.raw(), pending.deferred, value.raw()),
                Err(reason) => sys::napi_reject_deferred(env.raw(), pending.deferred, reason.raw()),
            }
        })?;
        let Some((signal, on_abort)) = pending.signal else { return Ok(()) };
        listen(&signal.get_value(env)?, "removeEventListener", on_abort.borrow_back(env)?)?;
        signal.unref(env)
    }

    fn abort_with(&self, env: &Env, signal: Js) -> Result<()> {
        let can_listen = signal.get(c"addEventListener").is_some_and(|add| add.kind() == ValueType::Function);
        let Some(object) = signal.object().filter(|_| can_listen) else {
            return self.fail(env, &Failure::invalid("signal: expected an AbortSignal"));
        };
        if signal.is_set(c"aborted") {
            return self.settle(env, Err(object.get_named_property_unchecked("reason")?));
        }
        let call = self.clone();
        let on_abort = env.create_function_from_closure("onAbort", move |context| {
            call.settle(context.env, Err(context.this::<Object>()?.get_named_property_unchecked("reason")?))
        })?;
        if let Some(pending) = self.0.borrow_mut().as_mut() {
            pending.signal = Some((object.create_ref()?, on_abort.create_ref()?));
        }
        listen(&object, "addEventListener", on_abort)
    }
}

fn listen(signal: &Object, method: &str, listener: Function<(), ()>) -> Result<()> {
    let method: Function<FnArgs<_>, Unknown> = signal.get_named_property(method)?;
    method.apply(signal, ("abort", listener).into()).map(drop)
}
