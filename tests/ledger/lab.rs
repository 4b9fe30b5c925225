//! A throwaway home with a ledger in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dsh_receipts::internal::digest::{Digest, Hashing};
use dsh_receipts::internal::dsh::home::Home;
use dsh_receipts::internal::identifier::Identifier;
use dsh_receipts::internal::ledger::record::{Open, SessionEvent};
use dsh_receipts::internal::ledger::{Durability, Entry, Layout, Record, Writer, WriterOptions};
use dsh_receipts::internal::tlog::{Frontier, SignedCheckpoint, Signer, leaf_hash};
use serde_json::Value;
use tempfile::TempDir;

pub const CLI: &str = env!("CARGO_BIN_EXE_dsh-receipts");
pub const NO_ROTATION: u64 = u64::MAX;
/// Room for about six records.
pub const SMALL_SEGMENTS: u64 = 3000;

pub struct Lab {
    _folder: TempDir,
    pub home: Home,
    pub layout: Layout,
}

pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

/// An event that was collected `seq` days after 1970 began.
pub fn event(seq: u64) -> Entry {
    Entry {
        collected_at: seq as i64 * 86_400_000,
        record: Record::SessionEvent(SessionEvent {
            session_id_hash: Digest::of_session_id("s"),
            event_type: Identifier::new("step/start"),
            event_seq: seq,
            event_time: 1000,
            event_data_hash: Digest::sha256(seq.to_string()),
            ignorable: None,
        }),
        session: None,
    }
}

pub fn events(seqs: std::ops::Range<u64>) -> Vec<Entry> {
    seqs.map(event).collect()
}

pub fn lines(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(str::to_owned).collect()
}

pub fn edit_lines(path: &Path, edit: impl FnOnce(&mut Vec<String>)) {
    let mut all = lines(path);
    edit(&mut all);
    let text: String = all.iter().map(|line| format!("{line}\n")).collect();
    fs::write(path, text).unwrap();
}

pub fn append_bytes(path: &Path, bytes: &[u8]) {
    fs::write(path, [&fs::read(path).unwrap(), bytes].concat()).unwrap();
}

/// Gives each line the sequence and hashes that its place asks for, as a careful forger would.
pub fn rechain(lines: &mut [String]) {
    let mut previous = Value::Null;
    for (sequence, line) in lines.iter_mut().enumerate() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record.as_object_mut().unwrap().remove("recordHash");
        (record["sequence"], record["previousRecordHash"]) = (sequence.into(), previous);
        let canonical =
            |it: &Value| dsh_receipts::internal::canonical::canonicalize(&it.to_string()).unwrap();
        previous = Digest::sha256(canonical(&record)).to_string().into();
        record["recordHash"] = previous.clone();
        *line = canonical(&record);
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

impl Lab {
    pub fn new() -> Self {
        Self::below(&std::env::temp_dir())
    }

    pub fn below(parent: &Path) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let home = Home::resolve(dunce::canonicalize(folder.path()).unwrap().to_str()).unwrap();
        Self {
            layout: Layout::new(home.ledger()),
            home,
            _folder: folder,
        }
    }

    /// Holds `count` signed events.
    pub fn with_events(count: u64, segment_bytes: u64) -> Self {
        let lab = Self::new();
        let mut writer = lab.writer(segment_bytes);
        writer
            .append(&events(0..count), Durability::Signed)
            .unwrap();
        lab
    }

    pub fn options(&self, segment_bytes: u64) -> WriterOptions {
        WriterOptions {
            layout: self.layout.clone(),
            secret_path: self.home.secret(),
            segment_bytes,
            greeting: None,
        }
    }

    pub fn writer(&self, segment_bytes: u64) -> Writer {
        Writer::new(self.options(segment_bytes), Vec::new()).unwrap()
    }

    /// Starts as the plugin does, and signs.
    pub fn start(&self) -> Result<(), String> {
        let options = WriterOptions {
            greeting: Some(Record::Open(Open {
                version: "0".into(),
                hashing: Hashing::Keyed,
            })),
            ..self.options(NO_ROTATION)
        };
        let mut writer = Writer::new(options, Vec::new()).map_err(|error| error.to_string())?;
        (writer.append(&[], Durability::Signed)).map_err(|failure| failure.error.to_string())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn active(&self) -> &Path {
        self.layout.active()
    }

    pub fn segment_paths(&self) -> Vec<PathBuf> {
        let firsts = self.layout.segments().unwrap().into_iter();
        firsts.map(|first| self.layout.segment(first)).collect()
    }

    pub fn records(&self) -> Vec<Value> {
        let files = self
            .segment_paths()
            .into_iter()
            .chain([self.active().into()]);
        let lines = files.filter(|it| it.exists()).flat_map(|it| lines(&it));
        lines.map(|it| serde_json::from_str(&it).unwrap()).collect()
    }

    pub fn records_of(&self, kind: &str) -> Vec<Value> {
        let all = self.records().into_iter();
        all.filter(|record| record["kind"] == kind).collect()
    }

    pub fn event_seqs(&self) -> Vec<u64> {
        let all = self.records_of("session-event");
        all.iter()
            .map(|it| it["eventSeq"].as_u64().unwrap())
            .collect()
    }

    /// Copies the checkpoint to a file outside the ledger's folder, and returns its path.
    pub fn keep_checkpoint(&self, name: &str) -> String {
        fs::copy(self.layout.checkpoint(), self.path(name)).unwrap();
        self.path(name).display().to_string()
    }

    /// Signs whatever the only file holds now, as someone who has read the secret can.
    pub fn sign_again(&self) {
        let mut tree = Frontier::default();
        for line in lines(self.active()) {
            tree.push(leaf_hash(line.as_bytes()));
        }
        let origin = lines(&self.layout.checkpoint()).remove(0);
        let seed = self.writer(NO_ROTATION).secret().signing_seed();
        let note = SignedCheckpoint::sign(&tree, &Signer::new(origin, &seed));
        fs::write(self.layout.checkpoint(), note.to_string()).unwrap();
    }

    pub fn cli(&self, arguments: &[&str]) -> Ran {
        let mut command = Command::new(CLI);
        command.env("DSH_HOME", self.home.path()).env("TZ", "UTC");
        let output = command.args(arguments).output().unwrap();
        Ran {
            exit: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn key(&self) -> String {
        self.cli(&["key"]).stdout.trim().to_owned()
    }

    /// The report, whose status is checked against the exit code.
    pub fn verify(&self, arguments: &[&str]) -> Value {
        let ran = self.cli(&[&["verify", "--json"], arguments].concat());
        let report = ran.json();
        let expected = match report["status"].as_str().unwrap() {
            "intact" => 0,
            "unverifiable" => 2,
            _ => 1,
        };
        assert_eq!(ran.exit, expected, "{report}");
        report
    }

    #[track_caller]
    pub fn assert_status(&self, arguments: &[&str], status: &str) -> Value {
        let report = self.verify(arguments);
        assert_eq!(report["status"], status, "{report}");
        report
    }

    #[track_caller]
    pub fn assert_intact(&self) -> Value {
        self.assert_status(&[], "intact")
    }
}
