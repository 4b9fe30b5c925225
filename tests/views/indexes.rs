//! The index files of closed segments make answers quick, and never change one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use dsh_receipts::internal::ledger::Layout;
use serde_json::Value;

use crate::history::{days_before_the_end, history};
use crate::home::{Home, Ran};
use crate::reply::*;

fn layout(home: &Home) -> Layout {
    Layout::new(home.ledger())
}

fn indexes(home: &Home) -> Vec<PathBuf> {
    let firsts = layout(home).indexes().unwrap().into_iter();
    firsts.map(|first| layout(home).index(first)).collect()
}

fn segment(home: &Home, place: usize) -> PathBuf {
    layout(home).segment(layout(home).segments().unwrap()[place])
}

/// A segment gets no index while its next change could leave its ctime as it is.
fn settle() {
    sleep(Duration::from_millis(100));
}

fn indexed(home: Home) -> Home {
    settle();
    home.output("checkpoint");
    assert_eq!(
        layout(&home).indexes().unwrap(),
        layout(&home).segments().unwrap()
    );
    assert!(indexes(&home).len() >= 3);
    home
}

fn questions(home: &Home) -> Vec<String> {
    let since = format!("log --since {}", days_before_the_end(home, 9));
    let others = [
        "log",
        "log --json",
        "log --final --flagged -n 2 --fail-on any",
        "log --session session-1 --json",
        "status --json",
        "checkpoint",
        "prove --session session-1 --turn 1",
        "audit --session session-1 --json",
        "key --session session-1",
    ];
    others
        .map(String::from)
        .into_iter()
        .chain([since])
        .collect()
}

/// Each question is asked after `spoil`, since the one before has mended the indexes.
fn answers(home: &Home, spoil: impl Fn()) -> Vec<Ran> {
    let ask = |line: &String| {
        spoil();
        home.run(line)
    };
    questions(home).iter().map(ask).collect()
}

fn edit(path: &Path, change: impl Fn(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn flipping_cutting_swapping_or_deleting_an_index_changes_no_answer() {
    let (home, other) = (
        indexed(history(1, 14, 12_000)),
        indexed(history(2, 14, 12_000)),
    );
    let files = indexes(&home);
    let stored = Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()));
    let each = |work: &dyn Fn(&Path)| files.iter().for_each(|file| work(file));
    let expected = answers(&home, || each(&|file| drop(fs::remove_file(file))));
    assert!(
        expected
            .iter()
            .all(|ran| ran.exit < 2 && !ran.stdout.is_empty()),
        "{expected:?}"
    );

    let spoilers: [&dyn Fn(); 7] = [
        &|| {},
        &|| each(&|file| edit(file, |bytes| *bytes.last_mut().unwrap() ^= 1)),
        &|| each(&|file| edit(file, |bytes| bytes.truncate(bytes.len() / 2))),
        &|| each(&|file| edit(file, |bytes| bytes.push(0))),
        &|| each(&|file| edit(file, Vec::clear)),
        &|| {
            (files.iter().zip(stored.iter().rev()))
                .for_each(|(file, it)| fs::write(file, it).unwrap())
        },
        &|| {
            (files.iter().zip(indexes(&other)))
                .for_each(|(file, it)| _ = fs::copy(it, file).unwrap())
        },
    ];
    for spoil in spoilers {
        assert_eq!(answers(&home, spoil), expected);
        assert!(
            files
                .iter()
                .map(|file| fs::read(file).unwrap())
                .eq(stored.clone())
        );
    }
    for (file, bytes) in files.iter().zip(&stored) {
        for at in (0..bytes.len()).step_by(bytes.len() / 12) {
            edit(file, |bytes| bytes[at] ^= 1);
            assert_eq!(home.run("log --json"), expected[1]);
            assert_eq!(
                fs::read(file).unwrap(),
                *bytes,
                "the flip at {at} went unnoticed"
            );
        }
    }
    fs::remove_file(&files[0]).unwrap();
    fs::create_dir(&files[0]).unwrap();
    assert_eq!(answers(&home, || {}), expected);
}

#[test]
fn status_and_audit_say_from_the_indexes_what_every_byte_says() {
    let home = indexed(history(3, 30, 12_000));
    let json = |line: &str| serde_json::from_str::<Value>(&home.run(line).stdout).unwrap();
    let mut quick = json("status --json")["ledger"].take();
    quick.as_object_mut().unwrap().remove("bytes");
    assert_eq!(quick, json("verify --json"));
    assert_ne!(quick["gaps"], serde_json::json!([]));
    for session in json("audit --json")["sessions"].as_array().unwrap() {
        let line = format!(
            "audit --json --session {}",
            session["sessionId"].as_str().unwrap()
        );
        assert_eq!(json(&line)["sessions"][0], *session);
    }
}

#[test]
fn a_change_to_an_old_segment_is_found_although_its_size_and_mtime_are_as_before() {
    let home = indexed(history(1, 14, 12_000));
    let path = segment(&home, 1);
    let written = path.metadata().unwrap().modified().unwrap();
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replacen("turn/start", "turn/stars", 1)).unwrap();
    let file = File::options().write(true).open(&path).unwrap();
    file.set_modified(written).unwrap();

    let name = path.file_name().unwrap().to_str().unwrap();
    for line in ["log -n 1", "checkpoint", "prove --sequence 0"] {
        settle();
        let ran = home.run(line);
        assert!(
            ran.exit == 1 && ran.stdout.is_empty() && ran.stderr.contains(name),
            "{ran:?}"
        );
    }
    let json = |line: &str| serde_json::from_str::<Value>(&home.run(line).stdout).unwrap();
    assert_eq!(
        json("status --json")["ledger"]["records"],
        json("verify --json")["records"]
    );
}

#[test]
fn an_index_stands_in_for_no_segment_that_is_gone() {
    for place in 0..3 {
        let home = indexed(history(1, 14, 12_000));
        fs::remove_file(segment(&home, place)).unwrap();
        assert_eq!(home.run("log -n 1").exit, 1);
    }
}

#[test]
fn an_index_does_not_sign_what_an_older_checkpoint_leaves_unsigned() {
    let mut home = Home::with_segments_of(12_000);
    home.turn(|it| it.bash("pytest", pass()));
    let early = fs::read(layout(&home).checkpoint()).unwrap();
    (0..14).for_each(|_| _ = home.turn(|it| it.bash("pytest", pass())));
    let home = indexed(home);
    fs::write(layout(&home).checkpoint(), early).unwrap();
    assert_eq!(home.run("log").stdout.matches("! unsigned").count(), 14);
}

#[test]
fn no_index_is_made_without_the_secret_or_by_a_reader_who_doubts_its_holder() {
    let home = history(1, 14, 12_000);
    settle();
    fs::copy(layout(&home).checkpoint(), home.path("kept")).unwrap();
    let expected = home.run("log --json --checkpoint kept");
    home.output("verify");
    home.run("audit");
    fs::rename(home.path("evidence-keys"), home.path("away")).unwrap();
    assert_eq!(home.run("log --json"), expected);
    assert_eq!(home.run("prove --sequence 5").exit, 0);
    assert_eq!(indexes(&home), [] as [PathBuf; 0]);

    fs::rename(home.path("away"), home.path("evidence-keys")).unwrap();
    assert_eq!(indexed(home).run("log --json"), expected);
}

#[test]
fn prune_and_repair_leave_no_index_behind() {
    let mut home = indexed(history(1, 14, 12_000));
    home.output("prune --before 2999-01-01");
    assert_eq!(indexes(&home), [] as [PathBuf; 0]);

    home.host.session(serde_json::json!({}));
    (0..14).for_each(|_| _ = home.turn(|it| it.bash("pytest", pass())));
    let home = indexed(home);
    edit(&layout(&home).leaves(), |bytes| bytes[0] ^= 1);
    assert_eq!(home.run("log -n 1").exit, 1);
    home.output("repair");
    assert_eq!(indexes(&home), [] as [PathBuf; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn only_verify_a_full_audit_and_a_doubter_read_the_segments_that_the_answer_does_not_need() {
    let mut home = history(1, 14, 12_000);
    home.host.session(serde_json::json!({}));
    home.turn(|it| it.bash("pytest", pass()));
    let home = indexed(home);
    fs::copy(layout(&home).checkpoint(), home.path("kept")).unwrap();
    let opens_it = |line: &str| {
        let command = home.command(line);
        let mut strace = std::process::Command::new("strace");
        strace
            .args(["-f", "-qq", "--trace=open,openat", "--trace-path"])
            .arg(segment(&home, 1));
        strace.arg(command.get_program()).args(command.get_args());
        let output = strace
            .env("DSH_HOME", home.folder.path())
            .current_dir(home.folder.path())
            .output();
        String::from_utf8(output.unwrap().stderr)
            .unwrap()
            .contains("O_RDONLY")
    };
    let last = format!("session-{}", home.host.sessions.len() - 1);
    let audit = format!("audit --session {last}");
    for line in [
        "log -n 1",
        "log --final -n 1 --require test",
        "status",
        "checkpoint",
        &audit,
    ] {
        assert!(!opens_it(line), "{line}");
    }
    for line in ["verify", "audit", "log -n 1 --checkpoint kept"] {
        assert!(opens_it(line), "{line}");
    }
}
