//! The core of `/btw`. A question travels one way: [`engine`] → [`context`] → [`ask`] → [`ui`].
//! [`library`] is the way in for callers outside pi. Only `bindings` knows Node.

pub mod ask;
pub mod context;
pub mod engine;
pub mod failure;
pub mod http;
pub mod library;
pub mod lock;
pub mod lookup;
pub mod model;
pub mod printable;
pub mod question;
pub mod runtime;
pub mod settings;
pub mod ui;
pub mod words;

#[cfg(all(feature = "node", not(test)))]
mod bindings;
#[cfg(test)]
mod samples;
