//! A DSH home with a ledger and stored sessions, and the program that reads it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::digest::{Digest, Digester, Label};
use dsh_receipts::internal::identifier::{Identifier, MaybeKnown};
use dsh_receipts::internal::ledger::record::{Gap, GapRange, GapReason, Session, SessionEvent};
use dsh_receipts::internal::ledger::{Durability, Entry, Layout, Record, Writer, WriterOptions};
use dsh_receipts::internal::query::short_hash;
use dsh_receipts::internal::turn::TurnSummary;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::host::{Host, SECRET};

pub struct Home {
    pub folder: TempDir,
    pub host: Host,
    pub durability: Durability,
    writer: Writer,
    /// How many of each session's events are in the ledger.
    recorded: HashMap<usize, usize>,
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn hash(session: usize) -> Digest {
    Digest::of_session_id(&format!("session-{session}"))
}

pub fn short(session: usize) -> String {
    short_hash(&hash(session))
}

impl Home {
    pub fn new() -> Self {
        Self::with_segments_of(1 << 20)
    }

    pub fn with_segments_of(segment_bytes: u64) -> Self {
        let folder = TempDir::new().unwrap();
        let secret_path = folder.path().join("evidence-keys/secret");
        fs::create_dir(secret_path.parent().unwrap()).unwrap();
        fs::write(&secret_path, SECRET.0).unwrap();
        let options = WriterOptions {
            layout: Layout::new(folder.path().join("evidence-audit/evidence-receipts.jsonl")),
            secret_path,
            segment_bytes,
            greeting: None,
        };
        Self {
            folder,
            host: Host::new(0, true),
            durability: Durability::Signed,
            writer: Writer::new(options, Vec::new()).unwrap(),
            recorded: HashMap::new(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name).components().collect()
    }

    pub fn ledger(&self) -> PathBuf {
        self.path("evidence-audit/evidence-receipts.jsonl")
    }

    pub fn stored_log(&self, session: usize) -> PathBuf {
        self.path(&format!("sessions/app/session-{session}/session.jsonl"))
    }

    /// Plays and records one turn of the current session.
    pub fn turn(&mut self, play: impl FnOnce(&mut Host) -> &mut Host) -> &mut Self {
        play(self.host.begin());
        self.end()
    }

    pub fn end(&mut self) -> &mut Self {
        let summary = self.host.end();
        self.record(summary)
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.host
            .emit("session/title", json!({ "title": title }), json!({}));
        self
    }

    /// Stores the sessions, and appends their new events and `summary`.
    pub fn record(&mut self, summary: impl Into<Option<TurnSummary>>) -> &mut Self {
        let mut entries = Vec::new();
        for (index, session) in self.host.sessions.iter().enumerate() {
            let known = self
                .recorded
                .insert(index, session.events.len())
                .unwrap_or(0);
            if known < session.events.len() {
                self.store(index);
                entries.extend(
                    session.events[known..]
                        .iter()
                        .map(|it| event_entry(&session.header, it)),
                );
            }
        }
        entries.extend(
            summary
                .into()
                .map(|it| Entry::now(Record::TurnSummary(it.into()))),
        );
        self.writer.append(&entries, self.durability).unwrap();
        self
    }

    /// Stores the sessions, as DSH does while the plugin records nothing.
    pub fn store_only(&mut self) -> &mut Self {
        for (index, session) in self.host.sessions.iter().enumerate() {
            if !session.events.is_empty() {
                self.recorded.insert(index, session.events.len());
                self.store(index);
            }
        }
        self
    }

    pub fn gap(&mut self, sessions: &[usize], truncated: bool) -> &mut Self {
        self.gap_for(GapReason::WriteFailed.into(), sessions, truncated)
    }

    pub fn gap_for(
        &mut self,
        reason: MaybeKnown<GapReason>,
        sessions: &[usize],
        truncated: bool,
    ) -> &mut Self {
        let range = |&session: &usize| GapRange {
            session_id_hash: hash(session),
            first_event_seq: Some(1),
            last_event_seq: Some(7),
        };
        let ranges = sessions.iter().map(range).collect();
        let gap = Gap {
            count: 7,
            summaries: None,
            reason,
            ranges,
            truncated,
        };
        let entry = Entry {
            collected_at: self.host.time,
            ..Entry::now(Record::Gap(gap))
        };
        self.writer.append(&[entry], self.durability).unwrap();
        self
    }

    fn store(&self, index: usize) {
        let session = &self.host.sessions[index];
        self.write_log(&self.stored_log(index), &session.header, &session.events);
    }

    pub fn write_log(&self, path: &Path, header: &Value, events: &[Value]) {
        let mut header = header.clone();
        header["type"] = "session".into();
        let lines = [&header]
            .into_iter()
            .chain(events)
            .map(|row| format!("{row}\n"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // A follower may be reading the log, and DSH never leaves one empty.
        fs::write(self.path("next-log"), lines.collect::<String>()).unwrap();
        fs::rename(self.path("next-log"), path).unwrap();
    }

    /// `line` holds the arguments, with a space between them.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsh-receipts"));
        command
            .args(line.split(' '))
            .current_dir(self.folder.path());
        command
            .env("DSH_HOME", self.folder.path())
            .env("TZ", "UTC0");
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        Ran {
            exit: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The output of a command that finds nothing and warns of nothing.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!((ran.exit, &*ran.stderr), (0, ""), "{line}");
        ran.stdout
    }

    /// The JSON Lines of a command that finds nothing, and the number of holes that it warns of.
    #[track_caller]
    fn json_and_holes(&self, line: &str) -> (Vec<Value>, usize) {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!(ran.exit, 0, "{line}");
        let is_hole = |warning: &str| warning.contains("hole in the record");
        assert!(ran.stderr.lines().all(is_hole), "{}", ran.stderr);
        let records = ran
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap());
        (records.collect(), ran.stderr.lines().count())
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Value> {
        self.json_and_holes(line).0
    }

    /// What `log` lists: each turn as its session's index and its number, and then each hole.
    #[track_caller]
    pub fn listed(&self, line: &str) -> Vec<String> {
        let name = |record: &Value| {
            let is_its = |&index: &usize| record["sessionIdHash"] == json!(hash(index));
            let session = (0..self.host.sessions.len()).find(is_its).unwrap();
            format!(
                "{session}.{}",
                record.get("turn").unwrap_or(&record["lastTurn"])
            )
        };
        let (records, holes) = self.json_and_holes(line);
        let holes = std::iter::repeat_n("hole".to_owned(), holes);
        records.iter().map(name).chain(holes).collect()
    }
}

fn event_entry(header: &Value, event: &Value) -> Entry {
    let hash_of = |key: &str| header[key].as_str().map(Digest::of_session_id);
    let session_id_hash = hash_of("id").unwrap();
    let digester = Digester::for_session(Some(&SECRET), Some(&session_id_hash));
    let data = canonicalize(&event["data"].to_string()).unwrap();
    let session = Session {
        session_id_hash,
        format_version: Some(0),
        parent_session_id_hash: hash_of("parentSession"),
        subagent: header["origin"] == "subagent",
    };
    let record = Record::SessionEvent(SessionEvent {
        session_id_hash,
        event_type: Identifier::new(event["type"].as_str().unwrap()),
        event_seq: event["seq"].as_u64().unwrap(),
        event_time: event["time"].as_i64().unwrap(),
        event_data_hash: digester.digest_canonical(Label::EventData, &data),
        ignorable: None,
    });
    Entry {
        session: Some(Arc::new(session)),
        ..Entry::now(record)
    }
}
