//! How an answer reaches the user: Markdown in the pager, or a report where there is no terminal.

pub mod help;
pub mod markdown;
pub mod pager;
pub mod report;
pub mod sent;
