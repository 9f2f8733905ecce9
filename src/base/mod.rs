//! The plain types and small tools that every other module uses.

pub mod failure;
pub mod json;
pub mod lock;
pub mod message;
pub mod model;
pub mod paths;
pub mod printable;
pub mod question;
pub mod runtime;
pub mod size;
