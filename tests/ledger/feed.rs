//! A recorder, fed as the plugin feeds it.

use dsh_receipts::internal::dsh::home::Home;
use dsh_receipts::internal::recorder::{Item, Recorder, SessionHandle};
use serde_json::{Value, json};

use crate::started::{Warnings, start, until};

pub struct Feed {
    pub recorder: Recorder,
    warnings: Warnings,
    session: SessionHandle,
    /// The seq of the next event, and so the number of those that were sent.
    pub seq: u64,
    turn: u64,
}

impl Feed {
    pub fn start(home: &Home, config: Value) -> Result<Self, String> {
        Self::load(home, config, false)
    }

    pub fn load(home: &Home, config: Value, is_reload: bool) -> Result<Self, String> {
        let (recorder, warnings) = start(home, &config, is_reload)?;
        Ok(Self {
            session: recorder.meet(r#"{"id":"s","version":0,"cwd":"/project"}"#),
            recorder,
            warnings,
            seq: 0,
            turn: 0,
        })
    }

    pub fn event(&mut self, kind: &str, data: Value) {
        let event = json!({ "type": kind, "seq": self.seq, "time": 1000 + self.seq, "data": data });
        self.send(&event.to_string(), kind.starts_with("turn/"));
    }

    pub fn malformed_event(&mut self) {
        self.send("{", false);
    }

    fn send(&mut self, text: &str, is_boundary: bool) {
        let item = Item::Event {
            session: self.session,
            seq: self.seq,
            is_boundary,
        };
        self.recorder.observe(item, &[text]);
        self.seq += 1;
    }

    pub fn begin_turn(&mut self) {
        self.turn += 1;
        self.event("turn/start", json!({ "turn": self.turn }));
    }

    pub fn pass_tests(&mut self) {
        self.run("pytest", "=== 1 passed in 0.01s ===\n");
    }

    /// A command that exits 0.
    pub fn run(&mut self, command: &str, output: &str) {
        let arguments = json!({ "command": command, "description": "Check" }).to_string();
        let call =
            json!({ "turn": self.turn, "callId": "c", "name": "bash", "arguments": arguments });
        self.event("tool/call", call);
        let content = json!([{ "type": "text", "text": output }]);
        let message = json!({ "role": "tool", "toolCallId": "c", "content": content });
        self.event(
            "tool/result",
            json!({ "turn": self.turn, "message": message }),
        );
    }

    pub fn end_turn(&mut self) {
        let data = json!({ "turn": self.turn, "reason": { "kind": "completed" } });
        self.event("turn/end", data);
    }

    pub fn whole_turn(&mut self) {
        self.begin_turn();
        self.pass_tests();
        self.end_turn();
        self.settle();
    }

    /// Waits until the writer has dealt with all that was sent.
    pub fn settle(&self) {
        until("the writer", || self.recorder.unwritten().unwrap_or(0) == 0);
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap().clone()
    }

    /// Disposes, however long that takes, and returns the warnings.
    pub fn close(self) -> Vec<String> {
        self.recorder.close();
        until("the writer's end", || self.recorder.unwritten().is_none());
        self.warnings()
    }
}

/// How many observations the records hold, and how many their gaps own up to.
pub fn account(records: &[Value]) -> (u64, u64) {
    let events = records.iter().filter(|it| it["kind"] == "session-event");
    let gaps = records.iter().filter(|it| it["kind"] == "gap");
    let lost = gaps.map(|gap| gap["count"].as_u64().unwrap());
    (events.count() as u64, lost.sum())
}
