//! Whatever stands between a file and the main agent stands between it and the model too.

use std::path::PathBuf;

use serde::Serialize;

use super::project::Refusal;
use crate::base::failure::Result;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileRead {
    pub path: PathBuf,
    pub content: FileContent,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FileContent {
    /// Only its name is to be shown.
    None,
    /// Its whole text, from the local disk.
    Text { text: String },
    /// It is to be read by the extension that has replaced pi's `read`.
    FromTool { offset: usize },
}

#[async_trait::async_trait]
pub trait Guard: Send + Sync {
    /// For each file, what the agent would get from reading it.
    async fn read(&self, files: Vec<FileRead>) -> Result<Vec<std::result::Result<String, Refusal>>>;

    /// A text that is no file's, as a main request would send it.
    async fn filter(&self, text: String) -> Result<String>;
}

/// Outside pi.
pub struct NoGuard;

#[async_trait::async_trait]
impl Guard for NoGuard {
    async fn read(&self, files: Vec<FileRead>) -> Result<Vec<std::result::Result<String, Refusal>>> {
        let text = |file: FileRead| match file.content {
            FileContent::Text { text } => Ok(text),
            FileContent::None | FileContent::FromTool { .. } => Ok(String::new()),
        };
        Ok(files.into_iter().map(text).collect())
    }

    async fn filter(&self, text: String) -> Result<String> {
        Ok(text)
    }
}
