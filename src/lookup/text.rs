//! The text of a file, however it was saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use serde_json::Value;

use super::refusal::{Refusal, Verdict};

/// For a file that is asked for by name, such as a long log.
pub const MAX_NAMED_MIB: u64 = 32;
/// For one of many. Source files are far smaller; what is larger is data or a bundle.
pub const MAX_SEARCHED_MIB: u64 = 4;
/// Most binary files show a NUL in their first bytes, and need not be read further.
const FIRST_BYTES: u64 = 64 << 10;

/// A regular file's text, with `\n` between its lines. It follows no link, so that the file is the one that was judged.
pub fn read(path: &Path, mebibytes: u64) -> Verdict<String> {
    let mut options = File::options();
    // A FIFO would keep the caller waiting for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let refusal = |error| if path.is_symlink() { Refusal::NotRegular } else { Refusal::from(error) };
    let file = options.read(true).open(path).map_err(refusal)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || cfg!(windows) && path.is_symlink() {
        return Err(Refusal::NotRegular);
    }
    if metadata.len() > mebibytes << 20 {
        return Err(Refusal::TooLarge { mebibytes });
    }
    let mut bytes = vec![0; metadata.len().min(FIRST_BYTES) as usize];
    (&file).read_exact(&mut bytes)?;
    if bytes.starts_with(b"%PDF-") {
        return Err(Refusal::Other("is a PDF, whose text cannot be read here".into()));
    }
    if is_binary(&bytes) {
        return Err(Refusal::Binary);
    }
    if metadata.len() > FIRST_BYTES {
        bytes.reserve_exact((metadata.len() - FIRST_BYTES) as usize);
        file.take(metadata.len() - FIRST_BYTES).read_to_end(&mut bytes)?;
    }
    let text = decode(bytes);
    let is_notebook = path.extension().is_some_and(|extension| extension == "ipynb");
    Ok(is_notebook.then(|| notebook_cells(&text)).flatten().unwrap_or(text))
}

/// UTF-16 has NULs too.
pub fn is_binary(start: &[u8]) -> bool {
    memchr::memchr(0, start).is_some() && Encoding::for_bom(start).is_none()
}

pub fn decode(bytes: Vec<u8>) -> String {
    let mut text = String::from_utf8(bytes).unwrap_or_else(|not_utf8| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(not_utf8.as_bytes(), false);
        detector.guess(None, Utf8Detection::Allow).decode(not_utf8.as_bytes()).0.into_owned()
    });
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() { text.replace("\r\n", "\n") } else { text }
}

/// A notebook's cells and their output, without the plots. None if it is no notebook.
fn notebook_cells(json: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(json).ok()?;
    let joined = |lines: &Value| match lines.as_array() {
        Some(lines) => lines.iter().filter_map(Value::as_str).collect(),
        None => lines.as_str().unwrap_or_default().to_owned(),
    };
    let mut text = String::new();
    for (index, cell) in notebook["cells"].as_array()?.iter().enumerate() {
        let kind = cell["cell_type"].as_str().unwrap_or("code");
        text += &format!("# cell {} ({kind})\n{}\n", index + 1, joined(&cell["source"]).trim_end());
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let parts = [&output["text"], &output["data"]["text/plain"], &output["ename"], &output["evalue"]];
            let parts: Vec<String> = parts.into_iter().map(joined).filter(|part| !part.is_empty()).collect();
            let has_image =
                output["data"].as_object().is_some_and(|data| data.keys().any(|key| key.starts_with("image/")));
            text += &format!(
                "# output{}\n{}\n",
                if has_image { ", with an image" } else { "" },
                parts.join(": ").trim_end()
            );
        }
    }
    Some(text)
}

/// At most `max_bytes` of a line, from a little before byte `at`, with `[…]` where it is cut.
pub fn around(line: &str, at: usize, max_bytes: usize) -> Cow<'_, str> {
    if line.len() <= max_bytes {
        return line.into();
    }
    let start = line.floor_char_boundary(at.saturating_sub(max_bytes / 4).min(line.len() - max_bytes));
    let end = line.ceil_char_boundary(start + max_bytes);
    let gap = |is_cut: bool| if is_cut { "[…]" } else { "" };
    [gap(start > 0), &line[start..end], gap(end < line.len())].concat().into()
}
