//! Sessions in the shapes of DSH's format 0, built event by event.

use dsh_receipts::internal::digest::Digest;
use serde_json::{Value, json};

pub const START: i64 = 1_790_000_000_000;

#[derive(Clone)]
pub struct Session {
    pub header: Value,
    pub events: Vec<Value>,
    /// The time of the next event, which is 10 ms after the last.
    pub time: i64,
    turn: u64,
}

impl Session {
    pub fn new(id: &str) -> Self {
        let cwd = "/work/shop";
        Self {
            header: json!({ "type": "session", "version": 0, "id": id, "createdAt": START, "cwd": cwd }),
            events: Vec::new(),
            time: START,
            turn: 0,
        }
    }

    /// A subagent that begins now.
    pub fn subagent(&self, id: &str) -> Self {
        let mut child = Self::new(id);
        child.header["parentSession"] = self.header["id"].clone();
        child.header["origin"] = "subagent".into();
        child.header["createdAt"] = self.time.into();
        child.time = self.time;
        child
    }

    pub fn fork(&self, id: &str) -> Self {
        let mut fork = self.clone();
        fork.header["parentSession"] = self.header["id"].clone();
        fork.header["id"] = id.into();
        fork.header["createdAt"] = self.time.into();
        fork.header["seedLength"] = self.events.len().into();
        fork.resume();
        fork
    }

    pub fn id(&self) -> &str {
        self.header["id"].as_str().unwrap()
    }

    pub fn hash(&self) -> Digest {
        Digest::of_session_id(self.id())
    }

    pub fn text(&self) -> String {
        let rows = std::iter::once(&self.header).chain(&self.events);
        rows.map(|row| format!("{row}\n")).collect()
    }

    pub fn push(&mut self, kind: &str, data: Value) -> &mut Self {
        let (seq, time) = (self.events.len(), self.time);
        (self.events).push(json!({ "type": kind, "seq": seq, "time": time, "data": data }));
        self.at(time + 10)
    }

    pub fn at(&mut self, time: i64) -> &mut Self {
        self.time = time;
        self
    }

    pub fn begin(&mut self) -> &mut Self {
        self.turn += 1;
        self.push("turn/start", json!({ "turn": self.turn }))
    }

    pub fn end(&mut self) -> &mut Self {
        self.end_as("completed")
    }

    fn end_as(&mut self, kind: &str) -> &mut Self {
        let data = json!({ "turn": self.turn, "reason": { "kind": kind } });
        self.push("turn/end", data)
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.push("session/title", json!({ "title": title }))
    }

    /// Begins a step in which the model streams three chunks and calls a tool.
    pub fn call(&mut self, name: &str, arguments: Value) -> &mut Self {
        let turn = self.turn;
        self.push("step/start", json!({ "turn": turn }));
        for text in ["one", "two", "three"] {
            let chunk = json!({ "type": "text-delta", "index": 0, "text": text });
            self.push("assistant/chunk", json!({ "turn": turn, "chunk": chunk }));
        }
        let arguments = arguments.to_string();
        let data = json!({ "turn": turn, "callId": "c", "name": name, "arguments": arguments });
        self.push("tool/call", data)
    }

    pub fn call_bash(&mut self, command: &str) -> &mut Self {
        self.call("bash", json!({ "command": command, "description": "run" }))
    }

    pub fn answer(&mut self, text: &str) -> &mut Self {
        let content = json!([{ "type": "text", "text": text }]);
        let result = json!({ "type": "tool-result", "toolCallId": "c", "content": content });
        self.push("tool/result", json!({ "message": { "content": [result] } }));
        self.push("step/end", json!({ "turn": self.turn }))
    }

    pub fn bash(&mut self, command: &str, exit_code: u8) -> &mut Self {
        match exit_code {
            0 => self
                .call_bash(command)
                .answer(". [100%]\n1 passed in 0.01s\n"),
            _ => (self.call_bash(command)).answer(&format!("oops\n[exit code: {exit_code}]")),
        }
    }

    /// A Code Mode program that runs one command.
    pub fn nested_bash(&mut self, command: &str) -> &mut Self {
        let arguments = json!({ "command": command, "description": "run" });
        let mut data = json!({ "subCallId": "c:code:1", "name": "bash", "arguments": arguments });
        self.call("run_code", json!({ "code": "" }));
        self.push("tool/code-dispatch-start", data.clone());
        data["content"] = json!([{ "type": "text", "text": "done" }]);
        self.push("tool/code-dispatch", data).answer("done")
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.call("write", json!({ "file_path": path })).answer("")
    }

    /// What DSH appends when it loads a log that ends in a call: it dates them back to that call.
    pub fn close_interrupted(&mut self) -> &mut Self {
        let from = self.events.len();
        self.answer("Error: unknown").end_as("interrupted");
        self.events[from]["data"]["error"] = json!({ "code": "TOOL_OUTCOME_UNKNOWN" });
        let time = self.events[from - 1]["time"].clone();
        for event in &mut self.events[from..] {
            event["time"] = time.clone();
        }
        self
    }

    pub fn resume(&mut self) -> &mut Self {
        self.at(self.time + 60_000);
        self.push("session/end-seed", json!({}))
    }
}
