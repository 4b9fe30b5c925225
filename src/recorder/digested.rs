//! The work on a block that needs nothing from the fold or the disk: parsing and digests. It can be
//! done on another thread while the block before is written.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::item::{Item, SessionHandle};
use super::queue::{Block, Message};
use super::runs::CHUNK;
use super::texts::Strings;
use crate::canonical::{Document, Parser, Value};
use crate::digest::{Digest, Digester, Label, Secret};
use crate::dsh::event::{Event, Header};
use crate::identifier::Identifier;
use crate::ledger::Record;
use crate::ledger::record::{SessionEvent, ToolResult};

/// The JSON of a message.
pub struct Digested {
    pub json: Document,
    /// For an event other than a chunk, or a tool's result, where there is a ledger.
    pub record: Option<Record>,
}

pub struct Digesting {
    /// `None` under plain hashing.
    secret: Option<Secret>,
    has_ledger: bool,
    /// By handle. `None` for a session whose header could not be read.
    sessions: Vec<Option<(Digest, Digester)>>,
}

impl Digesting {
    pub fn new(secret: Option<Secret>, has_ledger: bool) -> Self {
        Self {
            secret,
            has_ledger,
            sessions: Vec::new(),
        }
    }

    /// One for each message that is JSON, in order: `None` if it is not of the expected shape.
    pub fn block(&mut self, block: &Block) -> Vec<Option<Digested>> {
        let (mut parser, mut all) = (Parser::default(), Vec::new());
        for message in &block.messages {
            match message {
                Message::Lost(_)
                | Message::Observed {
                    item: Item::Delta { .. },
                    ..
                } => {}
                Message::Meet(header) => {
                    let json = parse(&mut parser, block.texts.get(header.clone()));
                    let header = json.as_ref().and_then(|json| Header::read(json.root()));
                    self.sessions.push(header.map(|Header { id_hash, .. }| {
                        let secret = self.secret.as_ref();
                        (id_hash, Digester::for_session(secret, Some(&id_hash)))
                    }));
                    all.push(json.map(|json| Digested { json, record: None }));
                }
                Message::Observed { item, texts, .. } => {
                    // A fault of ours costs this one observation.
                    let digest = AssertUnwindSafe(|| {
                        self.item(*item, parse(&mut parser, block.texts.get(texts.clone()))?)
                    });
                    all.push(catch_unwind(digest).ok().flatten());
                }
            }
        }
        all
    }

    fn item(&self, item: Item, json: Document) -> Option<Digested> {
        let record = match item {
            Item::Event { session, .. } if self.has_ledger => {
                let (event, (id_hash, digester)) = (Event::read(json.root())?, self.of(session)?);
                (event.kind != CHUNK).then(|| {
                    Record::SessionEvent(SessionEvent {
                        session_id_hash: *id_hash,
                        event_type: Identifier::new(&event.kind),
                        event_seq: event.seq,
                        event_time: event.time,
                        event_data_hash: digester.digest(Label::EventData, event.data),
                        ignorable: event.ignorable.then_some(true),
                    })
                })
            }
            Item::ToolResult { session } if self.has_ledger => {
                let (id_hash, digester) = match session {
                    Some(session) => self.of(session).map(|it| (Some(it.0), it.1.clone()))?,
                    None => (None, Digester::for_session(self.secret.as_ref(), None)),
                };
                let result = tool_record(json.root(), id_hash, &digester)?;
                Some(Record::ToolResult(result))
            }
            _ => None,
        };
        Some(Digested { json, record })
    }

    fn of(&self, session: SessionHandle) -> Option<&(Digest, Digester)> {
        self.sessions.get(session as usize)?.as_ref()
    }
}

fn parse(parser: &mut Parser, json: Strings<'_>) -> Option<Document> {
    let mut text = String::new();
    let strings = json.write_json(&mut text);
    parser.parse_around(text, &strings).ok()
}

fn tool_record(
    observation: Value<'_>,
    session_id_hash: Option<Digest>,
    digester: &Digester,
) -> Option<ToolResult> {
    let digest = |label, key| Some(digester.digest(label, observation.get(key)?));
    let is_true = |value: Option<Value<'_>>| value.and_then(Value::as_bool) == Some(true);
    let result = observation.get("result").filter(|it| it.is_object())?;
    let code = result.path(&["error", "info", "code"]);
    let code = code.map(|code| Identifier::new(&code.as_str().unwrap_or_default()));
    // The model chooses the name, so one that the host does not know may be any text.
    let is_known = is_true(observation.get("isKnown"))
        && code.as_ref().is_none_or(|it| it.as_str() != "UNKNOWN_TOOL");
    let name = observation.get("name")?.as_str()?;
    Some(ToolResult {
        tool_name: Identifier::new(if is_known { &name } else { "" }),
        call_id_hash: digest(Label::CallId, "callId")?,
        root_call_id_hash: digest(Label::CallId, "rootCallId")?,
        session_id_hash,
        arguments_hash: digest(Label::Arguments, "arguments"),
        outcome_hash: digester.digest(Label::Outcome, result),
        is_error: is_true(result.get("isError")),
        has_parent: is_true(observation.get("hasParent")),
        error_code: code,
    })
}
