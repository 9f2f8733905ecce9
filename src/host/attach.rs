//! Loads what a question attaches. The user may attach any file, but other extensions' hooks still apply.
//! What cannot be attached fails the question: nothing is dropped silently.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Host;
use super::mentions::{Mention, is_image, mentions};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::model::Model;
use crate::base::question::Attachment;
use crate::lookup::files::{MAX_LISTED, in_time};
use crate::lookup::guard::{AgentCall, Approval, Guard, Verdict};
use crate::lookup::project::{Refusal, read_text};

const MAX_ATTACHMENTS: usize = 10;
/// About 100,000 tokens.
const MAX_TEXT_CHARS: usize = 400_000;
/// A photograph. pi makes it smaller before it is sent.
const MAX_IMAGE_BYTES: u64 = 20 << 20;

enum OnDisk {
    Text(String),
    Listing(String),
    Image,
}

/// Where attachments are read from, and through what.
pub struct Reader<'a> {
    pub host: &'a dyn Host,
    pub guard: &'a (dyn Guard + 'static),
    pub project: &'a Path,
    pub is_read_replaced: bool,
}

pub async fn load(question: &str, from: &Reader<'_>) -> Result<Vec<Attachment>> {
    if !question.contains(['@', '/', '\\']) {
        return Ok(Vec::new());
    }
    let (question, project) = (question.to_owned(), from.project.to_owned());
    let slow = || Failure::invalid("The disk did not answer in time, so nothing was attached or sent.");
    let mentions = in_time(move || mentions(&question, &project)).await.ok_or_else(slow)?;
    if mentions.len() > MAX_ATTACHMENTS {
        return Err(Failure::new(Code::TooLarge, format!("A question can attach at most {MAX_ATTACHMENTS} files.")));
    }
    let mut attachments = Vec::new();
    for mention in mentions {
        let content = content_of(&mention, from).await?.map_err(|refusal| {
            Failure::invalid(format!(
                "{} {refusal}, so nothing was sent. In backticks, it is only words.",
                mention.name
            ))
        })?;
        attachments.push(Attachment { name: mention.name, content: Arc::new(content) });
    }
    Ok(attachments)
}

pub fn check(attachments: &[Attachment], model: &Model, blocks_images: bool) -> Result<()> {
    for Attachment { name, content } in attachments {
        let problem = match content.as_ref() {
            Part::Image { .. } if blocks_images => format!("{name} is an image, and pi's images.blockImages is on"),
            Part::Image { .. } if !model.takes_images() => {
                format!("{name} is an image, and {} takes none; --model chooses another", model.label())
            }
            Part::Text { text } if text.chars().count() > MAX_TEXT_CHARS => {
                let message = format!(
                    "{name} is over the limit of {MAX_TEXT_CHARS} characters; attach a part, such as @path:10-40."
                );
                return Err(Failure::new(Code::TooLarge, message));
            }
            _ => continue,
        };
        return Err(Failure::invalid(format!("{problem}. Nothing was sent.")));
    }
    Ok(())
}

async fn content_of(mention: &Mention, from: &Reader<'_>) -> Result<Verdict<Part>> {
    let Reader { host, guard, project, is_read_replaced } = *from;
    let path = mention.path.clone();
    let on_disk = in_time(move || look_at(path)).await.unwrap_or_else(|| Err("could not be read in time".into()));
    let name = mention.path.strip_prefix(project).unwrap_or(&mention.path).components().collect::<PathBuf>();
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
            return Ok(host.load_image(&mention.path).await?.ok_or_else(|| "is not an image that pi can send".into()));
        }
        Ok(OnDisk::Listing(names)) => Ok(names),
        Ok(OnDisk::Text(text)) if !is_read_replaced => Ok(text),
        _ => guard.read_with_tool(&call).await?,
    };
    let screened = match text {
        Ok(text) => guard.screen_one(call, text).await?,
        Err(refusal) => Err(refusal),
    };
    Ok(screened.and_then(|text| cut(text, mention)).map(Part::text))
}

fn look_at(path: PathBuf) -> std::result::Result<OnDisk, Refusal> {
    let metadata = path.metadata().map_err(|_| "does not exist")?;
    if metadata.is_dir() {
        return listing(&path).map(OnDisk::Listing).map_err(|error| format!("could not be listed ({error})"));
    }
    if !is_image(&path) || !metadata.is_file() {
        return read_text(&path).map(OnDisk::Text);
    }
    if metadata.len() > MAX_IMAGE_BYTES { Err("is over the limit of 20 MiB".into()) } else { Ok(OnDisk::Image) }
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

fn cut(text: String, mention: &Mention) -> std::result::Result<String, Refusal> {
    let Some(lines) = mention.lines else { return Ok(text) };
    let numbered = text.lines().skip(lines.first - 1).zip(lines.first..=lines.last.unwrap_or(lines.first));
    let wanted: Vec<String> = numbered.map(|(line, number)| format!("{number}: {line}")).collect();
    if wanted.is_empty() {
        Err(format!("names none of the file's {} lines", text.lines().count()))
    } else {
        Ok(wanted.join("\n"))
    }
}
