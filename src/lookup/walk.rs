//! Finds the files under a folder that may be read.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::access::{Access, Standing, is_log};
use super::git::Git;
use super::project::Project;
use super::refusal::{LeftOut, Refusal};

#[derive(Default)]
pub struct Walked {
    pub files: Vec<PathBuf>,
    /// Without what is ignored, which git does not count.
    pub left_out: LeftOut,
    pub stopped_early: bool,
}

struct Walk<'a> {
    access: Access<'a>,
    /// Files of another standing are passed over.
    wanted: Standing,
    deadline: Instant,
    walked: &'a mut Walked,
}

impl Walked {
    /// Adds the files of one standing under a folder, which the caller has judged.
    pub fn add(&mut self, project: &Project, folder: &Path, wanted: Standing, deadline: Instant) {
        let git = Git::around(folder).filter(|_| wanted == Standing::Own);
        let listed = git.map(|git| git.files(folder));
        let is_listed = matches!(listed, Some(Ok(_)));
        let access = Access::new(project, !is_listed && wanted == Standing::Own);
        let mut walk = Walk { access, wanted, deadline, walked: self };
        match listed {
            Some(Ok(files)) => {
                for file in files {
                    walk.take(file);
                }
            }
            Some(Err(trouble)) if trouble.is_passing() => self.stopped_early = true,
            _ => walk.descend(folder),
        }
    }
}

impl Walk<'_> {
    fn take(&mut self, file: PathBuf) {
        // Logs that git does not ignore are the project's own, and have been listed as that.
        match self.access.verdict(&file, false, self.wanted == Standing::Log) {
            Ok(standing) if standing == self.wanted && !self.access.is_behind_a_link(&file) => {
                self.walked.files.push(file)
            }
            Ok(_) | Err(Refusal::Ignored) => {}
            refused => _ = self.walked.left_out.keep(refused),
        }
    }

    /// It follows no link.
    fn descend(&mut self, folder: &Path) {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if Instant::now() > self.deadline {
                self.walked.stopped_early = true;
                return;
            }
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if self.enters(&path) {
                    self.descend(&path);
                }
            } else if self.wanted != Standing::Log || is_log(&entry.file_name().to_string_lossy()) {
                self.take(path);
            }
        }
    }

    fn enters(&mut self, folder: &Path) -> bool {
        match self.access.verdict(folder, true, false) {
            Ok(Standing::Package) => self.wanted == Standing::Package,
            Ok(_) => self.wanted != Standing::Package,
            Err(refusal) => refusal == Refusal::Ignored && self.wanted == Standing::Log,
        }
    }
}
