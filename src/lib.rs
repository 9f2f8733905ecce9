//! The core of `/btw`. A question travels one way through these modules:
//! [`command`] → [`settings`] → [`context`] → [`ask`] → [`markdown`] → [`pager`], or [`report`].
//! Only `bindings` knows Node.

pub mod ask;
pub mod command;
pub mod context;
pub mod failure;
pub mod markdown;
pub mod model;
pub mod pager;
pub mod printable;
pub mod report;
pub mod settings;

#[cfg(all(feature = "node", not(test)))]
mod bindings;
