//! Plays sessions into a fold, as a host of one format would deliver them.

use dsh_receipts::internal::canonical::Parser;
use dsh_receipts::internal::digest::Secret;
use dsh_receipts::internal::dsh::event::{Event, Header, live_result};
use dsh_receipts::internal::turn::{Arrival, Check, Ended, Fold, SessionRef, TurnSummary};
use serde_json::{Value, json};

use crate::reply::{self, Reply};

pub const WORKSPACE: &str = "/home/me/app";
pub const SECRET: Secret = Secret([7; 32]);

pub struct Host {
    pub fold: Fold,
    pub format: u64,
    /// Whether the `tools/result` feed is delivered too. A stored log lacks it.
    pub is_live: bool,
    pub time: i64,
    /// Turns that an event other than their own `turn/end` closed.
    pub abandoned: Vec<Ended>,
    pub sessions: Vec<Session>,
    current: usize,
}

pub struct Session {
    pub header: Value,
    pub events: Vec<Value>,
    handle: SessionRef,
    seq: u64,
    turn: u64,
}

/// A call that waits for its result.
pub struct Open {
    id: String,
    name: String,
    arguments: Value,
    pub seq: u64,
    is_nested: bool,
}

/// Runs a case for each format, live and stored. The first turn of session 0 has begun.
pub fn on_every_host(case: impl Fn(&mut Host)) {
    for format in 0..=4 {
        for is_live in [true, false] {
            println!("format {format}, live: {is_live}");
            let mut host = Host::new(format, is_live);
            host.begin();
            case(&mut host);
        }
    }
}

impl Host {
    pub fn new(format: u64, is_live: bool) -> Self {
        let mut host = Self {
            fold: Fold::new(Some(SECRET)),
            format,
            is_live,
            time: 1_786_630_000_000,
            abandoned: Vec::new(),
            sessions: Vec::new(),
            current: 0,
        };
        host.session(json!({}));
        host
    }

    /// Adds a session with these fields in its header, and switches to it.
    pub fn session(&mut self, mut header: Value) -> usize {
        let id = format!("session-{}", self.sessions.len());
        header["id"] = id.into();
        header["createdAt"] = self.time.into();
        header["version"] = self.format.into();
        if header["cwd"].is_null() {
            header["cwd"] = WORKSPACE.into();
        }
        let (text, mut parser) = (header.to_string(), Parser::default());
        let read = Header::read(parser.parse(&text).unwrap()).unwrap();
        let handle = self.fold.meet(read.id_hash, read.start());
        self.current = self.sessions.len();
        self.sessions.push(Session {
            header,
            events: Vec::new(),
            handle,
            seq: 0,
            turn: 0,
        });
        self.current
    }

    /// Switches to a new subagent of the current session, and begins its turn.
    pub fn subagent(&mut self) -> usize {
        let parent = self.sessions[self.current].header["id"].clone();
        let child = self.session(json!({ "parentSession": parent, "origin": "subagent" }));
        self.begin();
        child
    }

    pub fn on(&mut self, session: usize) -> &mut Self {
        self.current = session;
        self
    }

    pub fn handle(&self) -> SessionRef {
        self.sessions[self.current].handle
    }

    pub fn lose(&mut self) {
        self.fold.lost(self.handle());
    }

    /// Counts a turn whose start is not delivered.
    pub fn skip_start(&mut self) -> u64 {
        self.sessions[self.current].turn += 1;
        self.sessions[self.current].turn
    }

    pub fn begin(&mut self) -> &mut Self {
        let turn = self.skip_start();
        self.emit("turn/start", json!({ "turn": turn }), json!({}));
        self
    }

    pub fn end(&mut self) -> TurnSummary {
        self.end_as("completed").summary
    }

    pub fn end_as(&mut self, kind: &str) -> Ended {
        let data = json!({ "turn": self.sessions[self.current].turn, "reason": { "kind": kind } });
        self.emit("turn/end", data, json!({}));
        self.abandoned.pop().expect("the turn ends")
    }

    /// Delivers an event with the further members in `envelope`, and returns its seq.
    pub fn emit(&mut self, kind: &str, data: Value, mut envelope: Value) -> u64 {
        let seq = self.sessions[self.current].seq;
        self.sessions[self.current].seq += 1;
        self.time += 10;
        envelope["type"] = kind.into();
        envelope["seq"] = seq.into();
        envelope["time"] = self.time.into();
        envelope["data"] = data;
        self.deliver(&envelope.to_string());
        self.sessions[self.current].events.push(envelope);
        seq
    }

    pub fn deliver(&mut self, event: &str) {
        self.deliver_as(event, false);
    }

    pub fn deliver_as(&mut self, event: &str, is_past: bool) {
        let mut parser = Parser::default();
        let mut event = Event::read(parser.parse(event).unwrap()).unwrap();
        event.is_past = is_past;
        if let Some(observation) = event.observation() {
            let ended = self
                .fold
                .observe(self.handle(), event.arrival(), observation);
            self.abandoned.extend(ended);
        }
    }

    /// A string stands for the model's raw text.
    pub fn open(&mut self, id: &str, name: &str, arguments: Value) -> Open {
        let raw = arguments
            .as_str()
            .map_or(arguments.to_string(), str::to_owned);
        let turn = self.sessions[self.current].turn;
        let data = json!({ "turn": turn, "step": 1, "callId": id, "name": name, "arguments": raw });
        Open {
            seq: self.emit("tool/call", data, json!({})),
            id: id.into(),
            name: name.into(),
            arguments: serde_json::from_str(&raw).unwrap_or(arguments),
            is_nested: false,
        }
    }

    pub fn open_nested(&mut self, id: &str, name: &str, arguments: Value) -> Open {
        let data =
            json!({ "rootCallId": "r", "subCallId": id, "name": name, "arguments": arguments });
        Open {
            seq: self.emit(&format!("{}-start", self.dispatch()), data, json!({})),
            id: id.into(),
            name: name.into(),
            arguments,
            is_nested: true,
        }
    }

    pub fn settle(&mut self, call: &Open, reply: &Reply) {
        if self.is_live {
            self.observe(call, reply);
        }
        self.log_result(call, reply, json!("append"));
    }

    fn observe(&mut self, call: &Open, reply: &Reply) {
        let mut result =
            json!({ "isError": reply.is_error, "content": reply.content(), "meta": reply.meta });
        if let Some(value) = &reply.value {
            result["value"] = value.clone();
        }
        if reply.is_error {
            result["error"] = json!({ "message": "m" });
        }
        if let Some(code) = reply.code {
            result["error"]["info"] = json!({ "name": "Error", "code": code });
        }
        let observation = json!({
            "name": call.name, "callId": call.id, "hasParent": call.is_nested,
            "arguments": call.arguments, "result": result,
        });
        let (text, mut parser) = (observation.to_string(), Parser::default());
        let ended = live_result(parser.parse(&text).unwrap()).unwrap();
        self.fold.observe(self.handle(), Arrival::Unlogged, ended);
    }

    pub fn log_result(&mut self, call: &Open, reply: &Reply, surface_op: Value) {
        let (id, content, is_error) = (&call.id, reply.content(), reply.is_error);
        if call.is_nested {
            let data = json!({ "subCallId": id, "name": call.name, "isError": is_error, "content": content, "meta": reply.meta });
            self.emit(self.dispatch(), data, json!({}));
            return;
        }
        let message = match self.format {
            4 => {
                json!({ "role": "tool", "toolCallId": id, "content": content, "isError": is_error })
            }
            _ => json!({
                "source": { "kind": "tool", "callId": id },
                "content": [{ "type": "tool-result", "toolCallId": id, "content": content, "isError": is_error }],
            }),
        };
        let mut data = json!({ "turn": self.sessions[self.current].turn, "message": message, "meta": reply.meta });
        if let Some(code) = reply.code {
            data["error"] = json!({ "name": "Error", "code": code });
        }
        let envelope = json!({ "surfaceOp": surface_op, "sourceEventSeqs": [call.seq] });
        self.emit("tool/result", data, envelope);
    }

    pub fn call(&mut self, name: &str, arguments: Value, reply: Reply) -> &mut Self {
        let id = format!("call_{}", self.time);
        let call = self.open(&id, name, arguments);
        self.settle(&call, &reply);
        self
    }

    pub fn bash(&mut self, command: &str, reply: Reply) -> &mut Self {
        self.call("bash", one_shot(command), reply)
    }

    /// A command for the persistent shell.
    pub fn type_in(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("bash", json!({ "command": command }), reply::typed(output))
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.call("edit", json!({ "file_path": path }), reply::text("Edited."))
    }

    pub fn delegate(&mut self) -> &mut Self {
        self.call(
            "subagent",
            json!({ "prompt": "p" }),
            reply::text("started subagent"),
        )
    }

    pub fn start_job(&mut self, id: &str, command: &str) -> &mut Self {
        let mut arguments = one_shot(command);
        arguments["run_in_background"] = true.into();
        self.call("bash", arguments, reply::started(id))
    }

    pub fn read_job(&mut self, id: &str, output: &str, status: &str) -> &mut Self {
        self.call(
            "job_output",
            json!({ "job_id": id }),
            reply::job_read(output, status),
        )
    }

    /// The host puts a notice into the inbox, and later shows it to the model.
    pub fn notify(&mut self, id: &str, command: &str, status: &str) -> &mut Self {
        self.announce(&notice(id, command, status))
    }

    pub fn announce(&mut self, text: &str) -> &mut Self {
        let source = match self.format {
            4 => json!({ "kind": "tool-jobs" }),
            _ => json!({ "kind": "plugin", "plugin": "tool-jobs", "form": "notice" }),
        };
        let message = json!({ "source": source, "content": blocks(text) });
        self.emit(
            "agent/inbox/spliced",
            json!({ "inserted": [message] }),
            json!({}),
        );
        self.emit("user/message", message, json!({ "surfaceOp": "append" }));
        self
    }

    fn dispatch(&self) -> &'static str {
        if self.format < 3 {
            "tool/code-dispatch"
        } else {
            "tool/ptc-dispatch"
        }
    }
}

pub fn one_shot(command: &str) -> Value {
    json!({ "command": command, "description": "d" })
}

pub fn blocks(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

pub fn notice(id: &str, command: &str, status: &str) -> String {
    format!(
        "background job {id} (bash: {command}) finished [status: {status}]. Read its output with job_output."
    )
}

/// A check's status, then its basis, its reason and `stale` where it has them.
pub fn verdict(check: &Check) -> String {
    let words = [
        Some(check.status.to_string()),
        check.basis.as_ref().map(|basis| basis.to_string()),
        check.reason.as_ref().map(|reason| reason.to_string()),
        check.stale.then(|| "stale".to_owned()),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn names<T: ToString>(values: &[T]) -> Vec<String> {
    values.iter().map(T::to_string).collect()
}

#[track_caller]
pub fn assert_turn(summary: &TurnSummary, verdicts: &[&str], flags: &[&str]) {
    assert_eq!(
        summary.checks.iter().map(verdict).collect::<Vec<_>>(),
        verdicts
    );
    assert_eq!(names(&summary.flags), flags);
}
