use std::time::Duration;

use super::*;
use crate::thread::{State, Turn};

fn history(home: &tempfile::TempDir) -> History {
    History::of(&home.path().join("btw"), "session")
}

fn turn(question: &str, answer: &str) -> Turn {
    Turn { answer: answer.into(), state: State::Stopped, ..Turn::new(1, question.into(), Instant::now()) }
}

fn thread(second: u64) -> Thread {
    Thread { created: std::time::UNIX_EPOCH + Duration::from_secs(second), ..Thread::new() }
}

fn questions(history: &History) -> Vec<String> {
    let threads = history.load(Instant::now()).unwrap();
    threads.into_iter().flat_map(|thread| thread.turns).map(|turn| turn.question).collect()
}

#[test]
fn a_version_1_file_opens_whole() {
    let home = tempfile::tempdir().unwrap();
    let history = history(&home);
    fs::create_dir_all(&history.folder).unwrap();
    let text = include_str!("version-1.json");
    fs::write(&history.path, text).unwrap();
    let threads = history.load(Instant::now()).unwrap();
    history.delete().unwrap();
    for turn in &threads[0].turns {
        let mut record = SavedThread::of(&threads[0], turn);
        record.was_saved = false;
        history.add(record).unwrap();
    }
    let parsed = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(parsed(&fs::read_to_string(&history.path).unwrap()), parsed(text));
}

#[test]
fn two_writers_lose_nothing_of_each_others() {
    let home = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..2 {
            let history = history(&home);
            scope.spawn(move || {
                for number in 0..6 {
                    // A writer that ran out of patience on a busy machine has changed nothing.
                    while history
                        .add(SavedThread::of(&thread(number % 2), &turn(&format!("{writer}.{number}"), "")))
                        .is_err()
                    {}
                }
            });
        }
    });
    assert_eq!(questions(&history(&home)).len(), 12);
}

#[test]
fn a_damaged_or_later_file_is_named_and_left_alone() {
    for (content, words) in [("{\"version\":1,\"threads\":[{", "EOF"), ("{\"version\":2}", "from a later /btw")] {
        let home = tempfile::tempdir().unwrap();
        let history = history(&home);
        fs::create_dir_all(&history.folder).unwrap();
        fs::write(&history.path, content).unwrap();
        for problem in
            [history.load(Instant::now()).err(), history.add(SavedThread::of(&thread(0), &turn("q", "a"))).err()]
        {
            assert!(problem.is_some_and(|problem| problem.contains("session.json") && problem.contains(words)));
        }
        assert_eq!(fs::read_to_string(&history.path).unwrap(), content);
    }
}

#[test]
fn the_oldest_threads_make_way_and_one_that_is_too_long_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let history = history(&home);
    let long = "x".repeat(MAX_FILE_BYTES * 2 / 5);
    for number in 0..3 {
        history.add(SavedThread::of(&thread(number), &turn(&number.to_string(), &long))).unwrap();
    }
    assert!(history.add(SavedThread::of(&thread(2), &turn("more", &long.repeat(2)))).unwrap_err().contains("4 MiB"));
    assert_eq!(questions(&history), ["1", "2"]);
}

#[cfg(unix)]
#[test]
fn the_file_is_private_and_stays_in_its_folder() {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir().unwrap();
    let history = History::of(&home.path().join("btw"), "../btw");
    history.add(SavedThread::of(&thread(0), &turn("q", "a"))).unwrap();
    let file = history.folder.join("___btw.json");
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
}

/// Windows keeps listing a file for as long as it is open.
#[cfg(unix)]
#[test]
fn clearing_also_removes_what_a_killed_save_has_left() {
    let home = tempfile::tempdir().unwrap();
    let history = history(&home);
    fs::create_dir_all(&history.folder).unwrap();
    std::mem::forget(AtomicWriteFile::open(&history.path).unwrap());
    assert_eq!(fs::read_dir(&history.folder).unwrap().count(), 1);
    history.delete().unwrap();
    assert_eq!(fs::read_dir(&history.folder).unwrap().count(), 0);
}

#[test]
fn a_lock_that_another_process_keeps_is_named_plainly() {
    let home = tempfile::tempdir().unwrap();
    let history = history(&home);
    let _held = history.lock().unwrap();
    let problem = history.add(SavedThread::of(&thread(1), &turn("q", "a"))).unwrap_err();
    assert!(problem.ends_with("is not saved: another process is saving it."), "{problem}");
}
