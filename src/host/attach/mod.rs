//! Loads what a question attaches. The user may attach any file, but other extensions' hooks still apply. What looks
//! like a file is attached, or the user is told that it was not.

pub mod mentions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mentions::{DIFF, Mention, is_image, mentions};

use super::Host;
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::model::Model;
use crate::base::question::{Attachment, Question};
use crate::base::size::Size;
use crate::lookup::files::{Files, in_time};
use crate::lookup::guard::{AgentCall, Approval};
use crate::lookup::tools::uncommitted_changes;
use crate::lookup::{Refusal, Verdict, text};

const MAX_ATTACHMENTS: usize = 10;
/// About 100,000 tokens.
const MAX_TEXT_CHARS: usize = 400_000;
/// A large change. Of a larger one, the rest of the files are named.
const DIFF_CHARS: usize = 100_000;
const MAX_LISTED: usize = 200;
const MAX_DOUBTS: usize = 3;
/// A photograph. pi makes it smaller before it is sent.
const MAX_IMAGE_MIB: u64 = 20;

enum OnDisk {
    Text(String),
    Listing(String),
    Image,
}

/// Where attachments are read from, and through what.
pub struct Reader<'a> {
    pub host: &'a dyn Host,
    pub files: Files,
    pub cwd: &'a Path,
}

pub fn may_name_files(question: &str) -> bool {
    question.contains(['@', '/', '\\'])
}

impl Reader<'_> {
    /// What cannot be attached fails the question.
    pub async fn load(&self, question: &str) -> Result<Vec<Attachment>> {
        let (doubtful, meant): (Vec<Mention>, _) =
            self.mentions(question).await?.into_iter().partition(|mention| mention.doubt.is_some());
        if meant.len() > MAX_ATTACHMENTS {
            return Err(Failure::new(
                Code::TooLarge,
                format!("A question can attach at most {MAX_ATTACHMENTS} files."),
            ));
        }
        let mut attachments = Vec::new();
        for mention in meant {
            let refused = |refusal| {
                Failure::invalid(format!(
                    "{} {refusal}, so nothing was sent. In backticks, it is only words.",
                    mention.name
                ))
            };
            let content = self.content_of(&mention).await?.map_err(refused)?;
            attachments.push(Attachment { name: mention.name, content: Arc::new(content) });
        }
        let mut doubts: Vec<String> =
            doubtful.iter().filter_map(|Mention { name, doubt, .. }| Some(format!("{name} {}", (*doubt)?))).collect();
        if doubts.len() > MAX_DOUBTS {
            let more = doubts.split_off(MAX_DOUBTS).len();
            doubts.push(format!("and {more} more"));
        }
        if !doubts.is_empty() {
            self.host.report(Progress::Warning(format!("Not attached: {}.", doubts.join("; "))));
        }
        Ok(attachments)
    }

    /// Reads again what a question from before a restart attached, since only its words were saved.
    pub async fn load_again(&self, earlier: &str, known: &[Attachment]) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        let is_lost =
            |mention: &Mention| mention.doubt.is_none() && known.iter().all(|known| known.name != mention.name);
        for mention in self.mentions(earlier).await?.into_iter().filter(is_lost).take(MAX_ATTACHMENTS) {
            match self.content_of(&mention).await? {
                Ok(content) => attachments.push(Attachment { name: mention.name, content: Arc::new(content) }),
                Err(refusal) => self
                    .host
                    .report(Progress::Warning(format!("{} {refusal}, so it was not attached again.", mention.name))),
            }
        }
        Ok(attachments)
    }

    async fn mentions(&self, question: &str) -> Result<Vec<Mention>> {
        let (question, cwd) = (question.to_owned(), self.cwd.to_owned());
        let slow = |_| Failure::invalid("The disk did not answer in time, so nothing was attached or sent.");
        in_time(move || mentions(&question, &cwd)).await.map_err(slow)
    }

    async fn content_of(&self, mention: &Mention) -> Result<Verdict<Part>> {
        let Files { guard, is_read_replaced, .. } = &self.files;
        let path = mention.path.clone();
        let on_disk = in_time(move || look_at(&path)).await.flatten();
        if mention.name == DIFF && matches!(on_disk, Err(Refusal::Missing)) {
            let changes = uncommitted_changes(&self.files, Size::limit(DIFF_CHARS, usize::MAX)).await?;
            return Ok(changes.refusal.map_or(Ok(Part::text(changes.text)), Err));
        }
        let name = mention.path.strip_prefix(self.cwd).unwrap_or(&mention.path).components().collect::<PathBuf>();
        let name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let call = match on_disk {
            Ok(OnDisk::Listing(_)) => AgentCall::list(&name),
            Err(refusal) if !is_read_replaced => return Ok(Err(refusal)),
            _ => AgentCall::read(&name),
        };
        if let Err(refusal) = guard.permit(&call, Approval::Ask).await? {
            return Ok(Err(refusal));
        }
        let text = match on_disk {
            Ok(OnDisk::Image) => {
                return Ok(self
                    .host
                    .load_image(&mention.path)
                    .await?
                    .ok_or(Refusal::Other("is not an image that pi can send".into())));
            }
            Ok(OnDisk::Listing(names)) => Ok(names),
            Ok(OnDisk::Text(text)) if !is_read_replaced => Ok(text),
            _ => guard.read_with_tool(&call).await?,
        };
        let screened = match text {
            Ok(text) => guard.screen_one(call, text).await?,
            refused => refused,
        };
        Ok(screened.and_then(|text| cut(text, mention)).map(Part::text))
    }
}

/// An attachment that cannot be sent fails the question, unless it is an image from `earlier` in the thread. The model
/// and the user are then told that it is left out.
pub fn check(
    question: &mut Question,
    earlier: &[Attachment],
    model: &Model,
    blocks_images: bool,
    host: &dyn Host,
) -> Result<()> {
    for attachment in &mut question.attachments {
        let name = &attachment.name;
        let problem = match attachment.content.as_ref() {
            Part::Image { .. } if blocks_images => format!("{name} is an image, and pi's images.blockImages is on"),
            Part::Image { .. } if !model.takes_images() => {
                format!("{name} is an image, and {} takes none", model.label())
            }
            Part::Text { text } if text.chars().count() > MAX_TEXT_CHARS => {
                let message = format!(
                    "{name} is over the limit of {MAX_TEXT_CHARS} characters; attach a part, such as @path:10-40."
                );
                return Err(Failure::new(Code::TooLarge, message));
            }
            _ => continue,
        };
        if !earlier.contains(attachment) {
            let advice = if blocks_images { "" } else { "; --model chooses another" };
            return Err(Failure::invalid(format!("{problem}{advice}. Nothing was sent.")));
        }
        host.report(Progress::Warning(format!("{problem}, so it was left out.")));
        attachment.content = Arc::new(Part::text("[An image, which you cannot be shown.]"));
    }
    Ok(())
}

fn look_at(path: &Path) -> Verdict<OnDisk> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Ok(OnDisk::Listing(listing(path)?));
    }
    if !is_image(path) || !metadata.is_file() {
        return text::read(&path.canonicalize()?, text::MAX_NAMED_MIB).map(OnDisk::Text);
    }
    if metadata.len() > MAX_IMAGE_MIB << 20 {
        Err(Refusal::TooLarge { mebibytes: MAX_IMAGE_MIB })
    } else {
        Ok(OnDisk::Image)
    }
}

fn listing(folder: &Path) -> std::io::Result<String> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        names.push(format!("{}{}", entry.file_name().display(), if entry.file_type()?.is_dir() { "/" } else { "" }));
    }
    names.sort();
    if names.len() > MAX_LISTED {
        let more = names.split_off(MAX_LISTED).len();
        names.push(format!("[…] and {more} more"));
    }
    Ok(names.join("\n"))
}

fn cut(text: String, mention: &Mention) -> Verdict<String> {
    let Some(lines) = mention.lines else { return Ok(text) };
    let numbered = text.lines().skip(lines.first - 1).zip(lines.first..=lines.last.unwrap_or(lines.first));
    let wanted: Vec<String> = numbered.map(|(line, number)| format!("{number}: {line}")).collect();
    if wanted.is_empty() {
        Err(Refusal::Other(format!("names none of the file's {} lines", text.lines().count())))
    } else {
        Ok(wanted.join("\n"))
    }
}

#[cfg(test)]
mod tests;
