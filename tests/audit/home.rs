//! A throwaway DSH home with stored logs and a ledger, and the CLI run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::digest::{Digest, Digester, Hashing, Label};
use dsh_receipts::internal::identifier::Identifier;
use dsh_receipts::internal::ledger::record::{self, Open, SessionEvent, SessionEventRun};
use dsh_receipts::internal::ledger::{Durability, Entry, Layout, Record, Writer, WriterOptions};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::session::Session;

pub struct Home(TempDir);

pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(tempdir().unwrap())
    }

    /// Each session is stored, and was recorded whole with the default config.
    pub fn with(sessions: &[&Session]) -> Self {
        let home = Self::new();
        let mut plugin = home.plugin(Hashing::Keyed, Chunks::Folded);
        for session in sessions {
            home.store(session);
            plugin.see(session, 0);
        }
        plugin.close();
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn ledger(&self) -> PathBuf {
        self.path().join("evidence-audit/evidence-receipts.jsonl")
    }

    pub fn secret(&self) -> PathBuf {
        self.path().join("evidence-keys/secret")
    }

    pub fn store(&self, session: &Session) -> PathBuf {
        let name = match session.header["version"].as_u64().unwrap() {
            0 => "session.jsonl".to_owned(),
            format => format!("session.v{format}.jsonl"),
        };
        let folder = self
            .path()
            .join("sessions")
            .join("--shop--")
            .join(session.id());
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(&name), session.text()).unwrap();
        folder.join(name)
    }

    pub fn plugin(&self, hashing: Hashing, chunks: Chunks) -> Plugin {
        let version = "0.1.0".to_owned();
        let options = WriterOptions {
            layout: Layout::new(self.ledger()),
            secret_path: self.secret(),
            segment_bytes: 1 << 25,
            greeting: Some(Record::Open(Open { version, hashing })),
        };
        Plugin {
            writer: Writer::new(options, Vec::new()).unwrap(),
            hashing,
            chunks,
            now: 0,
        }
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsh-receipts"));
        command.env("DSH_HOME", self.path()).env("TZ", "UTC");
        let output = command.args(arguments).output().unwrap();
        Ran {
            exit: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The lines that a command prints under `--json`, once it has ended with `exit`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str], exit: i32) -> Vec<Value> {
        let ran = self.run(&[arguments, &["--json"]].concat());
        assert_eq!(ran.exit, exit, "{}{}", ran.stdout, ran.stderr);
        let lines = ran.stdout.lines().map(serde_json::from_str);
        lines.map(Result::unwrap).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chunks {
    Folded,
    Each,
}

/// Writes the records of one plugin instance, on the sessions' clock. Dropping it is a crash.
pub struct Plugin {
    pub writer: Writer,
    hashing: Hashing,
    chunks: Chunks,
    now: i64,
}

impl Plugin {
    /// Records a session's events from one seq on.
    pub fn see(&mut self, session: &Session, from: usize) {
        let is_folded =
            |event: &Value| self.chunks == Chunks::Folded && event["type"] == "assistant/chunk";
        let introduction = Arc::new(record::Session {
            session_id_hash: session.hash(),
            format_version: session.header["version"].as_u64(),
            parent_session_id_hash: (session.header["parentSession"].as_str())
                .map(Digest::of_session_id),
            subagent: session.header["origin"] == "subagent",
        });
        let groups = session.events[from..].chunk_by(|one, next| is_folded(one) && is_folded(next));
        let entry = |events: &[Value]| Entry {
            collected_at: events.last().unwrap()["time"].as_i64().unwrap(),
            record: match is_folded(&events[0]) {
                true => self.run_record(session.hash(), events),
                false => self.event_record(session.hash(), &events[0]),
            },
            session: Some(introduction.clone()),
        };
        let entries: Vec<Entry> = groups.map(entry).collect();
        self.now = entries.last().unwrap().collected_at;
        self.writer.append(&entries, Durability::Signed).unwrap();
    }

    pub fn write(&mut self, record: Record) {
        let entry = Entry {
            collected_at: self.now,
            record,
            session: None,
        };
        self.writer.append(&[entry], Durability::Signed).unwrap();
    }

    pub fn close(mut self) {
        self.write(Record::Close);
    }

    fn event_record(&self, session_id_hash: Digest, event: &Value) -> Record {
        Record::SessionEvent(SessionEvent {
            session_id_hash,
            event_type: Identifier::new(event["type"].as_str().unwrap()),
            event_seq: event["seq"].as_u64().unwrap(),
            event_time: event["time"].as_i64().unwrap(),
            event_data_hash: self.digest(session_id_hash, Label::EventData, &event["data"]),
            ignorable: event["ignorable"].as_bool(),
        })
    }

    fn run_record(&self, session_id_hash: Digest, events: &[Value]) -> Record {
        let item = |it: &Value| json!({ "data": it["data"], "seq": it["seq"], "time": it["time"] });
        let items = events.iter().map(item).collect();
        Record::SessionEventRun(SessionEventRun {
            session_id_hash,
            event_type: Identifier::new("assistant/chunk"),
            first_event_seq: events[0]["seq"].as_u64().unwrap(),
            last_event_seq: events.last().unwrap()["seq"].as_u64().unwrap(),
            events_hash: self.digest(session_id_hash, Label::EventRun, &items),
        })
    }

    fn digest(&self, session: Digest, label: Label, value: &Value) -> Digest {
        let secret = (self.hashing == Hashing::Keyed).then(|| self.writer.secret());
        let canonical = canonicalize(&value.to_string()).unwrap();
        Digester::for_session(secret, Some(&session)).digest_canonical(label, &canonical)
    }
}
