//! The core of `/btw`. Each module imports only from those above it in this list, and a test keeps it so.
//!
//! [`engine`] is the way in for pi, and [`library`] for every other caller. Only `bindings` knows Node.

pub mod base;

pub mod settings;

pub mod command;

pub mod context;

pub mod lookup;

pub mod ask;

pub mod http;

pub mod thread;

pub mod host;

pub mod ui;

pub mod engine;

pub mod library;

#[cfg(all(feature = "node", not(test)))]
mod bindings;

#[cfg(test)]
mod imports;
#[cfg(test)]
mod samples;
