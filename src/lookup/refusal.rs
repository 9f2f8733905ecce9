//! Why a file was not read, and a count of those that a result leaves out.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

/// A value, or why the model may not have it.
pub type Verdict<T> = Result<T, Refusal>;

/// It is displayed as the end of a sentence that starts with the path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    Outside,
    OfGit,
    Secret,
    Hidden,
    Ignored,
    WindowsAlias,
    NotRegular,
    Binary,
    TooLarge { mebibytes: u64 },
    Blocked,
    NeedsApproval,
    Withheld,
    Missing,
    Other(String),
}

impl Refusal {
    pub fn too_slow() -> Self {
        Self::Other("could not be read in time".into())
    }

    /// Whether the user can still send such a file, by attaching it.
    pub fn yields_to_the_user(&self) -> bool {
        matches!(self, Self::Outside | Self::OfGit | Self::Secret | Self::Hidden | Self::Ignored)
    }
}

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Outside => "is outside the project",
            Self::OfGit => "is git's own",
            Self::Secret => "is named like a file of secrets",
            Self::Hidden => "is hidden",
            Self::Ignored => "is ignored by the project",
            Self::WindowsAlias => "is not a plain file name on Windows",
            Self::NotRegular => "is not a regular file",
            Self::Binary => "is a binary file",
            Self::TooLarge { mebibytes } => return write!(out, "is over the limit of {mebibytes} MiB"),
            Self::Blocked => "is blocked by another extension",
            Self::NeedsApproval => "needs the user's approval in another extension",
            Self::Withheld => "is hidden by another extension",
            Self::Missing => "does not exist",
            Self::Other(words) => words,
        })
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory => Self::Missing,
            kind => Self::Other(format!("could not be read ({kind})")),
        }
    }
}

/// It holds no names, since a name may be what is hidden. It is displayed as a line, or as nothing.
#[derive(Clone, Debug, Default)]
pub struct LeftOut(BTreeMap<Refusal, usize>);

impl LeftOut {
    /// Gives the value, or counts the refusal. What does not exist has not been left out.
    pub fn keep<T>(&mut self, verdict: Verdict<T>) -> Option<T> {
        match verdict {
            Ok(value) => return Some(value),
            Err(Refusal::Missing) => {}
            Err(refusal) => *self.0.entry(refusal).or_default() += 1,
        }
        None
    }

    pub fn extend(&mut self, other: Self) {
        for (refusal, count) in other.0 {
            *self.0.entry(refusal).or_default() += count;
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let part = |(refusal, &count): (&Refusal, &usize)| match count {
            1 => format!("1 that {refusal}"),
            _ => format!("{count} of which each {refusal}"),
        };
        let parts: Vec<String> = self.0.iter().map(part).collect();
        if parts.is_empty() { Ok(()) } else { writeln!(out, "Files left out: {}.", parts.join("; ")) }
    }
}
