//! The only Rust that knows N-API. It converts and nothing else. `pi/addon.ts` declares what is exported.

mod conversation;
mod front;
mod job;
mod value;

/// A panic is caught and shown as an error. Rust's own report would be written over pi's screen.
#[napi_derive::module_init]
fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}
