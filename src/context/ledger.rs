//! Facts about the whole branch that no choice of excerpts would give, and that a question in another language
//! would not match: the model, the time, the cost, every file changed and the latest commands that failed.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashSet;

use super::entry::{Entry, Kind, Operation, Outcome, Spent};
use super::heading::label;
use super::outline::{Item, Outline};
use super::shown::Shown;
use crate::base::printable::one_line;
use crate::base::size::Size;

const HEADING: &str = "§ ledger\n";
/// Enough to show what is going wrong now. Older failures can be searched for.
const MAX_FAILURES: usize = 5;
const MAX_EARLIER_MODELS: usize = 3;
const MODEL_CHARS: usize = 80;
/// Longer than any real path.
const PATH_CHARS: usize = 400;
/// Kept free for the count of the files that do not fit.
const MORE_FILES: &str = ", and 1000000 more\n";

#[derive(Default)]
pub struct Ledger {
    /// Whole lines.
    totals: Vec<String>,
    /// Both newest first.
    files: Vec<Fact>,
    failures: Vec<Fact>,
}

struct Fact {
    text: String,
    /// The entry that it comes from.
    number: usize,
    /// The entry by which it was known: a change is known once its result has come.
    known_at: usize,
}

impl Ledger {
    pub fn new(branch: &[Arc<Entry>], outline: &Outline) -> Self {
        let totals = [models(branch), time(branch), usage(branch)].into_iter().flatten().collect();
        Self { totals, files: changed_files(outline), failures: failures(outline) }
    }

    /// As much as fits in `limit`. The lists have only what came after the first `since` entries.
    pub fn write(&self, since: usize, limit: Size, shown: &mut Shown) -> String {
        let mut writer = Writer { text: HEADING.into(), used: Size::of(HEADING), limit };
        for line in &self.totals {
            writer.add(line, "");
        }
        let scope = if since == 0 { String::new() } else { format!(" since §{since}") };

        let files: Vec<&Fact> = self.files.iter().filter(|file| file.known_at > since).collect();
        let title = format!("Files changed by edit or write{scope} ({}): ", files.len());
        let listed = writer.add_list(&title, ", ", &files, MORE_FILES, shown);
        if listed > 0 {
            let unlisted = files.len() - listed;
            writer.add(&if unlisted == 0 { "\n".into() } else { format!(", and {unlisted} more\n") }, "");
        }

        let failures: Vec<&Fact> = self.failures.iter().filter(|failure| failure.known_at > since).collect();
        if writer.add_list(&format!("Latest failed commands{scope}:\n- "), "\n- ", &failures, "\n", shown) > 0 {
            writer.add("\n", "");
        }
        if writer.text == HEADING { String::new() } else { writer.text }
    }
}

struct Writer {
    text: String,
    used: Size,
    limit: Size,
}

impl Writer {
    /// Adds `text` if that leaves room for `ending`, and says whether it did.
    fn add(&mut self, text: &str, ending: &str) -> bool {
        let used = self.used + Size::of(text);
        let fits = (used + Size::of(ending)).fits(self.limit);
        if fits {
            self.text.push_str(text);
            self.used = used;
        }
        fits
    }

    /// Gives how many of the facts fitted. The title is written only with the first.
    fn add_list(&mut self, title: &str, separator: &str, facts: &[&Fact], ending: &str, shown: &mut Shown) -> usize {
        for (count, fact) in facts.iter().enumerate() {
            let lead = if count == 0 { title } else { separator };
            if !self.add(&format!("{lead}{}", fact.text), ending) {
                return count;
            }
            shown.mention(fact.number);
        }
        facts.len()
    }
}

fn models(branch: &[Arc<Entry>]) -> Option<String> {
    let mut seen = HashSet::default();
    let newest_first = branch.iter().rev().map(|entry| &entry.model).filter(|model| !model.is_empty());
    let mut models = newest_first.filter(|&model| seen.insert(model)).map(|model| one_line(model, MODEL_CHARS));
    let latest = models.next()?;
    let earlier: Vec<String> = models.take(MAX_EARLIER_MODELS).collect();
    let earlier = if earlier.is_empty() { String::new() } else { format!(" (before it: {})", earlier.join(", ")) };
    Some(format!("Agent's model: {latest}{earlier}\n"))
}

fn time(branch: &[Arc<Entry>]) -> Option<String> {
    let time_of = |entry: &Arc<Entry>| humantime::parse_rfc3339(entry.timestamp.as_ref()?).ok();
    let first: SystemTime = branch.iter().find_map(time_of)?;
    let last: SystemTime = branch.iter().rev().find_map(time_of)?;
    let seconds = last.duration_since(first).unwrap_or_default().as_secs();
    Some(format!(
        "Time: {} to {} ({})\n",
        humantime::format_rfc3339_seconds(first),
        humantime::format_rfc3339_seconds(last),
        humantime::format_duration(Duration::from_secs(seconds)),
    ))
}

fn usage(branch: &[Arc<Entry>]) -> Option<String> {
    let total = |part: fn(&Spent) -> f64| branch.iter().map(|entry| part(&entry.spent)).sum::<f64>();
    let counts = [
        (total(|spent| spent.input), "input"),
        (total(|spent| spent.output), "output"),
        (total(|spent| spent.cache_read), "cache read"),
        (total(|spent| spent.cache_write), "cache write"),
    ];
    let counts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0.).map(|(count, name)| format!("{count:.0} {name}")).collect();
    // pi records zero for a model that has no prices, which is not the same as free.
    let cost = match total(|spent| spent.dollars) {
        0. => "not known".into(),
        dollars if dollars < 0.1 => format!("${dollars:.4}"),
        dollars => format!("${dollars:.2}"),
    };
    (!counts.is_empty()).then(|| format!("Tokens: {}. Cost: {cost}\n", counts.join(", ")))
}

fn changed_files(outline: &Outline) -> Vec<Fact> {
    let mut seen = HashSet::default();
    let mut files = Vec::new();
    for item in outline.items.iter().rev() {
        let changed =
            item.subject().filter(|subject| subject.operation.changes_file() && item.outcome == Outcome::Done);
        let own = changed.map(|subject| (&subject.text, source_of(item, outline)));
        let nested = item.block.nested_changes.iter().rev().map(|path| (path, item));
        for (path, source) in own.into_iter().chain(nested) {
            if !path.is_empty() && seen.insert(outline.project.identity(path)) {
                files.push(Fact::new(one_line(&outline.project.relative(path), PATH_CHARS), source, item));
            }
        }
    }
    files
}

fn failures(outline: &Outline) -> Vec<Fact> {
    let mut passed = HashSet::default();
    let mut listed = HashSet::default();
    let mut failures = Vec::new();
    for item in outline.items.iter().rev() {
        let Some(command) = item.subject().filter(|subject| subject.operation == Operation::Run) else { continue };
        if item.outcome == Outcome::Done {
            passed.insert(&command.text);
        }
        if !matches!(item.outcome, Outcome::Failed | Outcome::Cancelled) || !listed.insert(&command.text) {
            continue;
        }
        let is_same = |other: &&Item| other.subject().is_some_and(|subject| subject.text == command.text);
        let runs = outline.items.iter().filter(is_same).filter(|other| other.kind() == item.kind());
        let count = runs.filter(|run| run.outcome == Outcome::Failed).count();
        let repeated = format!(", failed {count} times");
        let notes = [
            (count > 1, repeated.as_str()),
            (item.kind() == Kind::Shell, ", run by the user"),
            (item.outcome == Outcome::Cancelled, ", cancelled"),
            (passed.contains(&command.text), ", passed later"),
        ];
        let notes: String = notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note).collect();
        let text = format!("{} (§{}{notes})", label(command, &outline.project), item.number.unwrap_or_default());
        failures.push(Fact::new(text, source_of(item, outline), item));
        if failures.len() == MAX_FAILURES {
            break;
        }
    }
    failures
}

/// The item whose text holds `item`'s subject.
fn source_of<'a>(item: &'a Item, outline: &'a Outline) -> &'a Item {
    item.call_item.map_or(item, |call| &outline.items[call])
}

impl Fact {
    fn new(text: String, source: &Item, known_from: &Item) -> Self {
        Self { text, number: source.number.unwrap_or_default(), known_at: known_from.number.unwrap_or_default() }
    }
}
