//! The fault sweep. strace kills a process, or fails one of its calls, at each file operation in
//! turn. The next start must then succeed, and the shipped verifier is the judge.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::thread;

use dsh_receipts::internal::digest::Digest;
use dsh_receipts::internal::dsh::home::Home;
use dsh_receipts::internal::ledger::{self, Durability, Known, Source, Status};
use regex::Regex;
use serde_json::{Value, json};

use crate::feed::{Feed, account};
use crate::indexes::settle;
use crate::lab::*;

/// Each call that reads, changes or orders what is on the disk, by the names of any architecture.
const CALLS: &str = "/^(open(at)?|read|write|copy_file_range|f(data)?sync|ftruncate|rename.*|(un)?link(at)?|mkdir(at)?|flock|statx|lseek|getdents64)$";
/// A kill and EIO strike once. A disk that is full stays so.
const FAULTS: [&str; 3] = [
    "signal=KILL:when=N",
    "error=EIO:when=N",
    "error=ENOSPC:when=N+",
];
const EVENTS: u64 = 8;
const PROVE: &[&str] = &["prove", "--sequence", "3"];

/// What strace runs.
#[derive(Clone, Copy)]
enum Victim {
    Recorder,
    Cli(&'static [&'static str]),
    /// A question to a ledger whose segments have no index yet.
    Indexer,
}

/// The body of [`Victim::Recorder`]. It prints all that a user would be told.
#[test]
#[ignore = "the sweep runs it in a process of its own"]
fn victim() {
    let home = Home::resolve(Some(&std::env::var("VICTIM_HOME").unwrap())).unwrap();
    let anchors = Some(home.path().join("anchors")).filter(|folder| folder.exists());
    let config = json!({ "evidence": { "segmentBytes": 4500, "anchorDir": anchors } });
    let mut feed = match Feed::start(&home, config) {
        Ok(feed) => feed,
        Err(refusal) => return println!("refused: {refusal}"),
    };
    for settles_in_mid_turn in [true, false] {
        feed.begin_turn();
        // A check that prints nothing spares each victim the compiling of every runner's patterns.
        feed.run("tsc --noEmit", "");
        if settles_in_mid_turn {
            feed.settle();
        }
        feed.end_turn();
        feed.settle();
    }
    assert_eq!(feed.seq, EVENTS);
    println!("drained: {:?}", feed.close());
}

struct Run {
    trace: String,
    printed: String,
}

fn trace(lab: &Lab, victim: Victim, options: &[String]) -> Run {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("strace");
    command
        .args(["-f", "-qq", "-y", "-s0", "-o"])
        .arg(log.path())
        .args(options);
    match victim {
        Victim::Recorder => (command.arg(std::env::current_exe().unwrap()))
            .args(["faults::victim", "--exact", "--ignored", "--nocapture"])
            .env("VICTIM_HOME", lab.home.path()),
        Victim::Cli(arguments) => command.arg(CLI).args(arguments),
        Victim::Indexer => command.arg(CLI).args(PROVE),
    };
    command.env("DSH_HOME", lab.home.path());
    let output = command.output().expect("this test needs strace");
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!printed.contains("panicked"), "{printed}");
    Run {
        trace: fs::read_to_string(log.path()).unwrap(),
        printed,
    }
}

fn call_name(line: &str) -> Option<&str> {
    let (name, _) = line.split_once(' ')?.1.trim_start().split_once('(')?;
    (!name.starts_with('<')).then_some(name)
}

/// strace counts calls for each thread, so the recorder's are told from the harness's by path. The
/// one file with a random name, a new secret's, is covered by the sweep of `repair`.
fn files_below_home(victim: Victim, survey: &Run, home: &str) -> BTreeSet<String> {
    let Victim::Recorder = victim else {
        return BTreeSet::new();
    };
    let mentions = survey.trace.split(home).skip(1);
    (mentions.filter_map(|rest| rest.split(['"', '>']).next()))
        .map(str::to_owned)
        .collect()
}

/// Runs `victim` on a copy of `original` once for each fault at each call, and has `judge` look at
/// each copy afterwards.
fn sweep(original: &Lab, victim: Victim, judge: impl Fn(&Lab, &Run) + Sync) {
    let copy = || {
        // The faults are injected, so a real disk would only add the wait for each fsync.
        let lab = Lab::below(Path::new("/dev/shm"));
        copy_folder(original.home.path(), lab.home.path());
        if let Victim::Indexer = victim {
            settle();
        }
        lab
    };
    let surveyed = copy();
    let survey = trace(&surveyed, victim, &[format!("--trace={CALLS}")]);
    judge(&surveyed, &survey);
    let home = surveyed.home.path().to_str().unwrap();
    let calls = survey.trace.lines().filter(|line| line.contains(home));
    let calls: BTreeSet<_> = calls.filter_map(call_name).collect();
    let files = files_below_home(victim, &survey, home);
    let strike_each = |call: &str, fault: &str| {
        // The CLI's loader makes some of these calls too, before there is anything to judge.
        let lines = survey
            .trace
            .lines()
            .filter(|line| call_name(line) == Some(call));
        let first = match victim {
            Victim::Recorder => 1,
            _ => 1 + lines.take_while(|line| !line.contains(home)).count(),
        };
        let mut struck = 0;
        for ordinal in first.. {
            let lab = copy();
            let fault = fault.replace("when=N", &format!("when={ordinal}"));
            let path = |name| format!("--trace-path={}{name}", lab.home.path().display());
            let mut options: Vec<_> = files.iter().map(path).collect();
            options.extend([
                format!("--trace={call}"),
                format!("--inject={call}:{fault}"),
            ]);
            if fault.starts_with("error=") {
                // It spares the stops at all other calls, but strace then sends no signal.
                options.push("--seccomp-bpf".to_owned());
            }
            let run = trace(&lab, victim, &options);
            if !run.trace.contains("INJECTED") && !run.trace.contains("SIGKILL") {
                break;
            }
            println!("{call} {fault}");
            judge(&lab, &run);
            struck += 1;
        }
        struck
    };
    // A victim mostly waits, for strace or the disk, so each kind of fault has a thread.
    let strike_all = |fault| {
        let struck: usize = calls.iter().map(|call| strike_each(call, fault)).sum();
        println!("struck {struck} times with {fault}");
        assert!(
            struck > 50,
            "strace struck only {struck} times with {fault}"
        );
    };
    thread::scope(|scope| {
        for fault in FAULTS {
            scope.spawn(move || strike_all(fault));
        }
    });
}

/// Starts again, and verifies against the checkpoints from before and after the fault.
#[track_caller]
fn assert_goes_on(original: &Lab, lab: &Lab, run: &Run) {
    let mut known = Known::default();
    for (source, name) in [(original, "before"), (lab, "after")] {
        if fs::copy(source.layout.checkpoint(), lab.path(name)).is_ok() {
            known.checkpoints.push(lab.path(name));
        }
    }
    lab.start()
        .unwrap_or_else(|error| panic!("{error}\n{}", run.printed));
    let report = ledger::verify(&Source::open(lab.active(), known, &lab.home).unwrap());
    assert_eq!(
        report.status,
        Status::Intact,
        "{:?}\n{}",
        report.fault,
        run.printed
    );
}

/// Each event is in the ledger once or in a gap, unless the user was told that it is in neither.
#[track_caller]
fn assert_accounted(original: &Lab, lab: &Lab, run: &Run) {
    let records = lab
        .records()
        .split_off(original.records().len().saturating_sub(1));
    let seqs = records
        .iter()
        .skip(1)
        .filter_map(|it| it["eventSeq"].as_u64());
    assert!(seqs.is_sorted_by(|a, b| a < b));
    if run.printed.contains("drained") && !run.printed.contains("the ledger is off") {
        static ANNOUNCED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(\d+) observations?( and .*)? could not be written").unwrap()
        });
        let announced = ANNOUNCED
            .captures(&run.printed)
            .map_or(0, |it| it[1].parse().unwrap());
        let (recorded, lost) = account(&records[1..]);
        assert_eq!(recorded + lost + announced, EVENTS, "{}", run.printed);
    }
    for summary in lab.records_of("turn-summary") {
        let first = (summary["turn"].as_u64().unwrap() - 1) * 4;
        let has_all = (first..first + 4).all(|seq| records.iter().any(|it| it["eventSeq"] == seq));
        assert!(has_all || !summary.to_string().contains(r#""status":"succeeded""#));
    }
}

fn assert_file_is(folder: &Path, named: &Value, content: &[u8]) {
    assert_eq!(
        fs::read(folder.join(named["name"].as_str().unwrap())).unwrap(),
        content
    );
    assert_eq!(named["fileHash"], Digest::sha256(content).to_string());
}

#[test]
fn create_append_checkpoint_and_rotate() {
    let original = Lab::new();
    sweep(&original, Victim::Recorder, |lab, run| {
        assert_goes_on(&original, lab, run);
        assert_accounted(&original, lab, run);
        if run.printed.contains("drained: []") {
            assert!(!lab.segment_paths().is_empty());
            assert_eq!(lines(&lab.home.receipts()).len(), 2);
            let summaries = lab.records_of("turn-summary");
            let statuses = summaries.iter().map(|it| &it["checks"][0]["status"]);
            assert_eq!(Vec::from_iter(statuses), ["succeeded"; 2]);
        }
    });
}

#[test]
fn recover() {
    const DEBRIS: &[u8] = b"{\"collectedAt\":17";
    let (original, whole) = (Lab::new(), Lab::new());
    let mut writer = original.writer(NO_ROTATION);
    writer
        .append(&events(100..102), Durability::Signed)
        .unwrap();
    writer
        .append(&events(102..104), Durability::Written)
        .unwrap();
    copy_folder(original.home.path(), whole.home.path());
    append_bytes(original.active(), DEBRIS);
    sweep(&original, Victim::Recorder, |lab, run| {
        assert_goes_on(&original, lab, run);
        assert_accounted(&whole, lab, run);
        assert_eq!(lab.event_seqs()[..4], [100, 101, 102, 103]);
        let recoveries = lab.records_of("recovery");
        assert_eq!(recoveries.len(), 1);
        assert_file_is(lab.layout.folder(), &recoveries[0]["files"][0], DEBRIS);
    });
}

#[test]
fn repair() {
    let original = Lab::with_events(8, SMALL_SEGMENTS);
    edit_lines(original.active(), |it| drop(it.pop()));
    fs::remove_file(original.home.secret()).unwrap();
    let files = original.layout.chain_files().unwrap();
    sweep(&original, Victim::Cli(&["repair"]), |lab, _| {
        // A repair that had not yet written its intent has changed nothing, and is run again.
        if lab.start().is_err() {
            assert_eq!(
                fs::read(lab.active()).unwrap(),
                fs::read(original.active()).unwrap()
            );
            assert_eq!(lab.cli(&["repair"]).exit, 0);
            lab.start().unwrap();
        }
        lab.assert_status(&[], "restarted");
        let [restart] = &lab.records_of("restart")[..] else {
            panic!("expected one restart record");
        };
        let folder = lab
            .layout
            .folder()
            .join(restart["folder"].as_str().unwrap());
        for (index, file) in files.iter().enumerate() {
            assert_file_is(&folder, &restart["files"][index], &fs::read(file).unwrap());
        }
    });
}

#[test]
fn prune() {
    const PRUNE: &[&str] = &["prune", "--before", "2999-01-01"];
    let original = Lab::with_events(14, SMALL_SEGMENTS);
    settle();
    assert_eq!(original.cli(PROVE).exit, 0);
    assert_eq!(original.layout.indexes().unwrap().len(), 2);
    sweep(&original, Victim::Cli(PRUNE), |lab, run| {
        assert_goes_on(&original, lab, run);
        assert!(lab.segment_paths().len() == 2 || !lab.records_of("pruned").is_empty());
        assert_eq!(lab.cli(&["checkpoint"]).exit, 0);
        assert_eq!(lab.cli(PRUNE).exit, 0);
        assert!(lab.segment_paths().is_empty());
        lab.assert_intact();
    });
}

#[test]
fn index() {
    let original = Lab::with_events(8, SMALL_SEGMENTS);
    let proof = original.cli(PROVE).stdout;
    let _ = fs::remove_file(original.layout.index(0));
    sweep(&original, Victim::Indexer, |lab, run| {
        assert!(!run.printed.contains("tlog-proof") || run.printed.starts_with(&proof));
        // The first reads whatever the victim left, and the second what the first has made of it.
        for _ in 0..2 {
            assert_eq!(lab.cli(PROVE).stdout, proof, "{}", run.printed);
        }
        assert_eq!(lab.layout.indexes().unwrap(), [0]);
    });
}

/// On Linux `fdatasync` stands where macOS has `F_FULLFSYNC`.
#[test]
fn a_file_system_that_refuses_the_strong_sync_gets_the_plain_one() {
    for refusal in ["EOPNOTSUPP", "ENOTTY", "EINVAL"] {
        let run = anchor_under(|_| vec![format!("--inject=fdatasync:error={refusal}")]);
        let is_plain = |line: &str| line.contains(" fsync(") && line.contains("/anchors/");
        assert!(run.trace.lines().any(is_plain), "{}", run.trace);
    }
}

#[test]
fn a_file_system_that_syncs_no_folder_takes_anchors() {
    anchor_under(|folder| {
        let only_there = format!("--trace-path={}", folder.display());
        vec![only_there, "--inject=fsync:error=EINVAL".into()]
    });
}

#[track_caller]
fn anchor_under(injection: impl Fn(&Path) -> Vec<String>) -> Run {
    let lab = Lab::below(Path::new("/dev/shm"));
    let anchors = lab.path("anchors");
    fs::create_dir(&anchors).unwrap();
    let options = [injection(&anchors), vec!["--trace=fsync,fdatasync".into()]].concat();
    let run = trace(&lab, Victim::Recorder, &options);
    assert!(run.trace.contains("INJECTED"));
    assert!(run.printed.contains("drained: []"), "{}", run.printed);
    lab.assert_status(&["--anchor-dir", anchors.to_str().unwrap()], "intact");
    run
}

#[test]
fn a_rename_that_is_denied_for_a_moment_is_tried_again() {
    // With its secret lost, a repair creates a file, replaces some and moves others.
    let repair = |fault: &str| {
        let lab = Lab::with_events(EVENTS, SMALL_SEGMENTS);
        fs::remove_file(lab.home.secret()).unwrap();
        let options = [format!("--inject=/^rename:{fault}")];
        (trace(&lab, Victim::Cli(&["repair"]), &options), lab)
    };
    for error in ["EACCES", "EBUSY"] {
        let (run, lab) = repair(&format!("error={error}:when=1+2"));
        assert!(run.trace.matches("INJECTED").count() > 5, "{}", run.printed);
        lab.assert_status(&[], "restarted");
    }
    let (run, _) = repair("error=EACCES");
    assert!(run.printed.contains("Permission denied"), "{}", run.printed);
}
