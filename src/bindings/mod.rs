//! The only Rust that knows N-API. It converts and nothing else. `pi/addon.ts` declares what is exported.

mod call;
mod engine;
mod library;
mod value;

#[napi_derive::module_init]
fn set_up() {
    // The background threads outlive any one Node worker, so their code must never be unloaded.
    napi::bindgen_prelude::retain_current_module_for_unload_safety();
    // A panic is caught and shown as an error. Rust's own report would be written over pi's screen.
    std::panic::set_hook(Box::new(|_| {}));
}
