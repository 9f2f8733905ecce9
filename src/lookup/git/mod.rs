//! The user's own git, run so that it only reads: with no shell, pager, lock or network, and no program that a
//! configuration names. Every argument is built here.

pub mod blame;
pub mod changes;
mod files;
pub mod log;
pub mod status;

use std::fmt;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

/// As long as a waiting user will bear.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// Enough for the names of a million files.
const MAX_OUTPUT_BYTES: u64 = 192 << 20;
const SETTINGS: [&str; 9] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "color.ui=false",
    // Otherwise `git diff` writes the index, whatever it is told about locks.
    "diff.autoRefreshIndex=false",
    "diff.relative=false",
    "diff.suppressBlankEmpty=false",
    "log.showSignature=false",
    "protocol.allow=never",
];
const VARIABLES: [(&str, &str); 5] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];
/// pi may have been started by a hook of another repository's.
const UNSET_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIFF_OPTS", "GIT_LITERAL_PATHSPECS"];
/// For every command that compares texts.
const PLAIN_DIFF: [&str; 3] = ["--no-ext-diff", "--no-textconv", "--no-color"];

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    NotInstalled,
    TooSlow,
    /// Git's own words, or ours about an argument.
    Refused(String),
}

impl Trouble {
    /// Git has a verdict but did not give it, so nothing else may stand in for it.
    pub fn is_passing(&self) -> bool {
        *self == Self::TooSlow
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotInstalled => out.write_str("git is not installed"),
            Self::TooSlow => write!(out, "git was stopped after {} s; a path narrows its work", TIME_LIMIT.as_secs()),
            Self::Refused(words) => out.write_str(words),
        }
    }
}

pub type Outcome<T> = Result<T, Trouble>;

/// One work tree.
#[derive(Clone)]
pub struct Git {
    tree: PathBuf,
    no_filters: Arc<OnceLock<Outcome<Vec<String>>>>,
}

impl Git {
    /// The innermost work tree that holds a folder.
    pub fn around(folder: &Path) -> Option<Self> {
        let tree = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { tree: tree.into(), no_filters: Arc::default() })
    }

    pub fn tree(&self) -> &Path {
        &self.tree
    }

    /// A path in the tree as git names it, which is empty for the top.
    fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.tree).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    }

    fn path_of(&self, name: &[u8]) -> PathBuf {
        let name = String::from_utf8_lossy(name);
        let name = name.trim_end_matches('/');
        if cfg!(windows) { self.tree.join(name.replace('/', "\\")) } else { self.tree.join(name) }
    }

    /// A pathspec for just this path, whatever signs its name has.
    fn only(&self, path: &Path) -> String {
        format!(":(literal){}", Some(self.name_of(path)).filter(|name| !name.is_empty()).unwrap_or(".".into()))
    }

    fn run(&self, arguments: &[&str]) -> Outcome<Vec<u8>> {
        self.run_with(&[], arguments, Vec::new())
    }

    /// For a command that reads the files of the work tree, which git would pass through their filter programs.
    fn run_on_files(&self, arguments: &[&str]) -> Outcome<Vec<u8>> {
        self.run_with(&self.no_filters.get_or_init(|| self.settings_against_filters()).clone()?, arguments, Vec::new())
    }

    fn settings_against_filters(&self) -> Outcome<Vec<String>> {
        let keys = self.run(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        // `-c` would take an `=` for the end of the name.
        let keys = String::from_utf8(keys).ok().filter(|keys| !keys.contains('='));
        let keys = keys.ok_or(Trouble::Refused("this repository has a filter that cannot be turned off".into()))?;
        let filters = keys.split('\0').filter_map(|key| key.rsplit_once('.'));
        Ok(filters
            .flat_map(|(filter, _)| {
                ["clean=", "smudge=", "process=", "required=false"].map(|off| format!("{filter}.{off}"))
            })
            .collect())
    }

    /// A status of 1 with no complaint means that nothing was found.
    fn run_with(&self, settings: &[String], arguments: &[&str], input: Vec<u8>) -> Outcome<Vec<u8>> {
        let mut command = Command::new("git");
        command.arg("--no-pager").arg("-C").arg(&self.tree).arg("--work-tree").arg(&self.tree);
        for setting in SETTINGS.into_iter().chain(settings.iter().map(String::as_str)) {
            command.args(["-c", setting]);
        }
        for variable in UNSET_VARIABLES {
            command.env_remove(variable);
        }
        command.envs(VARIABLES).envs(self.tree.parent().map(|above| ("GIT_CEILING_DIRECTORIES", above)));
        let (status, output, complaint) =
            finish(command.args(arguments), input).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => Trouble::NotInstalled,
                io::ErrorKind::TimedOut => Trouble::TooSlow,
                _ => Trouble::Refused(format!("git could not be run ({error})")),
            })?;
        let fatal = complaint.lines().find_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
        match (status, fatal) {
            (Some(0), _) | (Some(1), None) => Ok(output),
            (_, words) => Err(Trouble::Refused(format!("git says: {}", words.unwrap_or("it failed")))),
        }
    }
}

/// Runs a command to its end, or for the time limit. Gives its status, output and complaints.
fn finish(command: &mut Command, input: Vec<u8>) -> io::Result<(Option<i32>, Vec<u8>, String)> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };
    let read = |pipe: &mut dyn Read| {
        let mut bytes = Vec::new();
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    let (sender, output) = mpsc::channel();
    std::thread::spawn(move || stdin.write_all(&input));
    std::thread::spawn(move || sender.send(read(&mut { stdout })));
    let complaint = std::thread::spawn(move || read(&mut { stderr }));
    let output = output.recv_timeout(TIME_LIMIT);
    if output.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let output = output.map_err(|_| io::ErrorKind::TimedOut)??;
    let complaint = complaint.join().expect("reading does not panic")?;
    Ok((status.code(), output, String::from_utf8_lossy(&complaint).into_owned()))
}

/// A revision or a range that git cannot take for a flag, a file or a blob.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision(String);

impl Revision {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_plain = |name: &str| {
            !name.starts_with(['-', '.']) && name.chars().all(|c| c.is_alphanumeric() || "_./~^@{}+-#".contains(c))
        };
        // Only a commit has names for its files, by which they are judged.
        let commit = |name: &str| format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name });
        let dots = if text.contains("...") { "..." } else { ".." };
        let names: Vec<&str> = text.split(dots).collect();
        if names.len() > 2 || !names.iter().all(|name| is_plain(name)) {
            return Err("rev must be a commit, a branch, a tag or a range such as main..HEAD, and never a flag".into());
        }
        Ok(Self(names.into_iter().map(commit).collect::<Vec<_>>().join(dots)))
    }

    pub fn head() -> Self {
        Self("HEAD".into())
    }

    pub fn is_range(&self) -> bool {
        self.0.contains("..")
    }
}

/// The fields of output that was asked for with `-z`.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// An option that finds the changes to lines with this text, in any letter case.
fn changing(text: &str) -> String {
    let one = |c: char| match c {
        _ if c.is_ascii_alphabetic() => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        _ if r"\.[]{}()*+?^$|".contains(c) => format!("\\{c}"),
        _ => c.into(),
    };
    format!("-G{}", text.chars().map(one).collect::<String>())
}
