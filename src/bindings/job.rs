//! Runs a future on a thread of its own and settles a promise with it, bridging an `AbortSignal` and events.
//!
//! The thread and its runtime end with the call, so no thread or socket outlives one. Events and the outcome
//! pass through one queue, so every event arrives before the promise settles, and none after.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc;

use napi::bindgen_prelude::*;
use napi::sys;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use serde::Serialize;
use tokio::sync::watch;

use super::value::{Js, invalid, take_exception, to_error};
use crate::ask::Event;
use crate::context::Field;
use crate::failure::{self, Code, Failure, catching};

thread_local! {
    /// Dropped when a worker thread ends, which cancels the calls that it began.
    static HOST_ALIVE: watch::Sender<()> = watch::Sender::new(());
}

/// On an error, what it threw is left pending, as `Function::apply` leaves it.
pub type Listener = Box<dyn Fn(&Env, Event) -> Result<()>>;

enum Message<T> {
    Event(Event),
    Done(failure::Result<T>),
}

/// A call that has not settled. Dropping it cancels the work.
struct Pending {
    deferred: sys::napi_deferred,
    signal: Option<(ObjectRef<false>, FunctionRef<(), ()>)>,
    _cancel: watch::Sender<()>,
}

#[derive(Clone)]
struct Call(Rc<RefCell<Option<Pending>>>);

impl Call {
    fn is_pending(&self) -> bool {
        self.0.borrow().is_some()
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

    fn fail(&self, env: &Env, failure: &Failure) -> Result<()> {
        self.settle(env, Err(to_error(env, failure)?))
    }

    fn abort_with(&self, env: &Env, signal: Js) -> Result<()> {
        let Some(object) = signal
            .object()
            .filter(|_| signal.get(c"addEventListener").is_some_and(|add| add.kind() == ValueType::Function))
        else {
            return self.fail(env, &invalid("signal: expected an AbortSignal"));
        };
        if signal.is_set(c"aborted") {
            return self.settle(env, Err(object.get_named_property_unchecked("reason")?));
        }
        let call = self.clone();
        let on_abort = env.create_function_from_closure("onAbort", move |context| {
            call.settle(context.env, Err(context.this::<Object>()?.get_named_property_unchecked("reason")?))
        })?;
        let references = (object.create_ref()?, on_abort.create_ref()?);
        self.0
            .borrow_mut()
            .iter_mut()
            .zip([references])
            .for_each(|(pending, references)| pending.signal = Some(references));
        listen(&object, "addEventListener", on_abort)
    }
}

fn listen(signal: &Object, method: &str, listener: Function<(), ()>) -> Result<()> {
    let method: Function<FnArgs<_>, Unknown> = signal.get_named_property(method)?;
    method.apply(signal, ("abort", listener).into()).map(drop)
}

/// `prepare` reads the arguments on the JavaScript thread, and gives the listener and the work.
pub fn start<'a, T, W>(
    env: &'a Env,
    signal: Option<Js>,
    prepare: impl FnOnce() -> failure::Result<(Listener, W)>,
) -> Result<Object<'a>>
where
    T: Serialize + Send + 'static,
    W: AsyncFnOnce(&dyn Fn(Event)) -> failure::Result<T> + Send + 'static,
{
    let (mut deferred, mut promise) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: both out-pointers are valid for the call.
    napi::check_status!(unsafe { sys::napi_create_promise(env.raw(), &mut deferred, &mut promise) })?;
    let (cancel, cancelled) = watch::channel(());
    let call = Call(Rc::new(RefCell::new(Some(Pending { deferred, signal: None, _cancel: cancel }))));
    signal.map(|signal| call.abort_with(env, signal)).transpose()?;
    if call.is_pending() {
        match catching(prepare).flatten() {
            Ok((listener, work)) => spawn(env, &call, listener, cancelled, work)?,
            Err(failure) => call.fail(env, &failure)?,
        }
    }
    Ok(Object::from_raw(env.raw(), promise))
}

fn spawn<T, W>(env: &Env, call: &Call, listener: Listener, cancelled: watch::Receiver<()>, work: W) -> Result<()>
where
    T: Serialize + Send + 'static,
    W: AsyncFnOnce(&dyn Fn(Event)) -> failure::Result<T> + Send + 'static,
{
    let (sender, messages) = mpsc::channel::<Message<T>>();
    let receiving = call.clone();
    let deliver = env.create_function_from_closure::<(), (), _>("deliver", move |context| {
        let env = &*context.env;
        for message in merged(messages.try_iter()).into_iter().take_while(|_| receiving.is_pending()) {
            match message {
                Message::Done(Ok(value)) => receiving.settle(env, Ok(env.to_js_value(&value)?))?,
                Message::Done(Err(failure)) => receiving.fail(env, &failure)?,
                Message::Event(event) => {
                    if listener(env, event).is_err() {
                        receiving.settle(env, Err(take_exception(env)))?;
                    }
                }
            }
        }
        Ok(())
    })?;
    let wake = deliver.build_threadsafe_function::<()>().max_queue_size::<1>().build()?;
    let host_alive = HOST_ALIVE.with(watch::Sender::subscribe);

    let spawned = std::thread::Builder::new().name("btw".into()).spawn(move || {
        let send = |message| {
            let _ = sender.send(message);
            // A full queue means that a wake-up is already on its way.
            wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        };
        let outcome = catching(|| run(work(&|event| send(Message::Event(event))), [cancelled, host_alive]));
        outcome.flatten().transpose().into_iter().for_each(|outcome| send(Message::Done(outcome)));
    });
    spawned.map(drop).or_else(|error| call.fail(env, &no_resources(error)))
}

/// None if either sender was dropped first.
fn run<T>(
    work: impl Future<Output = failure::Result<T>>,
    [mut first, mut second]: [watch::Receiver<()>; 2],
) -> failure::Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(no_resources)?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            _ = first.changed() => None,
            _ = second.changed() => None,
            outcome = work => Some(outcome),
        }
    });
    // Closes every socket now, without waiting for a name lookup that may still be running.
    runtime.shutdown_background();
    outcome.transpose()
}

/// Deltas that came while JavaScript was busy, as one.
fn merged<T>(messages: impl Iterator<Item = Message<T>>) -> Vec<Message<T>> {
    messages.fold(Vec::new(), |mut all, message| {
        match (all.last_mut(), message) {
            (Some(Message::Event(Event::Delta { text })), Message::Event(Event::Delta { text: more })) => {
                text.push_str(&more)
            }
            (_, message) => all.push(message),
        }
        all
    })
}

fn no_resources(error: std::io::Error) -> Failure {
    Failure::new(Code::Internal, format!("The request could not be started: {error}"))
}
