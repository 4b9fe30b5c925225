//! Turns records into the next lines of a chain. No I/O.

use serde::Serialize;

use super::chain::{Chain, SCHEMA_VERSION};
use crate::canonical::Parser;
use crate::digest::Digest;
use crate::ledger::record::{Record, SessionEvent, random};
use crate::tlog::{self, Hash};

#[derive(Debug)]
pub(crate) struct Sealer {
    instance: String,
    parser: Parser,
    /// The `recordHash` member of the line in hand.
    member: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unhashed<'a> {
    collected_at: i64,
    instance: &'a str,
    #[serde(flatten)]
    record: &'a Record,
    previous_record_hash: Option<Digest>,
    schema_version: u64,
    sequence: u64,
}

impl Sealer {
    pub fn new() -> Self {
        Self {
            instance: hex::encode(random::<4>()),
            parser: Parser::default(),
            member: String::new(),
        }
    }

    /// Appends the line to `out`, and returns its leaf.
    pub fn seal(&mut self, chain: &mut Chain, record: &Record, at: i64, out: &mut String) -> Hash {
        let unhashed = Unhashed {
            collected_at: at,
            instance: &self.instance,
            record,
            previous_record_hash: chain.last_hash,
            schema_version: SCHEMA_VERSION,
            sequence: chain.size(),
        };
        let start = out.len();
        let hash_at = match (record, &chain.last_hash) {
            (Record::SessionEvent(event), Some(previous)) => {
                unhashed.write_event(event, previous, out)
            }
            _ => unhashed.write_any(&mut self.parser, out),
        };
        let hash = Digest::sha256(&out[start..]);
        self.member.clear();
        digest(&mut self.member, r#","recordHash":"#, &hash);
        out.insert_str(hash_at, &self.member);
        let leaf = tlog::leaf_hash(&out.as_bytes()[start..]);
        out.push('\n');
        chain.push(hash, leaf);
        leaf
    }
}

impl Unhashed<'_> {
    /// Appends the canonical form, and returns the offset at which `recordHash` belongs.
    fn write_any(&self, parser: &mut Parser, out: &mut String) -> usize {
        let json = serde_json::to_string(self).expect("a record is a JSON object");
        let fields = parser.parse(&json).expect("serde_json writes JSON");
        let (mut hash_at, mut separator) = (0, '{');
        for (key, value) in fields.members() {
            out.push(separator);
            separator = ',';
            out.push_str(key.source());
            out.push(':');
            value.write_canonical(out);
            if key.source() < r#""recordHash""# {
                hash_at = out.len();
            }
        }
        out.push('}');
        hash_at
    }

    /// The same in a fraction of the time, for the kind that can come once for each token. None of
    /// its strings can hold a character that needs escaping.
    fn write_event(&self, event: &SessionEvent, previous: &Digest, out: &mut String) -> usize {
        number(out, r#"{"collectedAt":"#, self.collected_at);
        digest(out, r#","eventDataHash":"#, &event.event_data_hash);
        number(out, r#","eventSeq":"#, event.event_seq);
        number(out, r#","eventTime":"#, event.event_time);
        string(out, r#","eventType":"#, event.event_type.as_str());
        out.push_str(match event.ignorable {
            None => "",
            Some(true) => r#","ignorable":true"#,
            Some(false) => r#","ignorable":false"#,
        });
        string(out, r#","instance":"#, self.instance);
        string(out, r#","kind":"#, "session-event");
        digest(out, r#","previousRecordHash":"#, previous);
        let hash_at = out.len();
        number(out, r#","schemaVersion":"#, self.schema_version);
        number(out, r#","sequence":"#, self.sequence);
        digest(out, r#","sessionIdHash":"#, &event.session_id_hash);
        out.push('}');
        hash_at
    }
}

#[inline(always)]
fn number(out: &mut String, key: &str, value: impl itoa::Integer) {
    out.extend([key, itoa::Buffer::new().format(value)]);
}

#[inline(always)]
fn string(out: &mut String, key: &str, value: &str) {
    out.extend([key, "\"", value, "\""]);
}

#[inline(always)]
fn digest(out: &mut String, key: &str, value: &Digest) {
    value.with_text(|prefix, digits| out.extend([key, "\"", prefix, digits, "\""]));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identifier::Identifier;

    #[test]
    fn an_event_is_written_as_any_other_record_would_be() {
        for (ignorable, time) in [(None, 0), (Some(true), -1), (Some(false), (1 << 53) - 1)] {
            let event = SessionEvent {
                session_id_hash: Digest::sha256("session"),
                event_type: Identifier::new("a_b-c./:"),
                event_seq: 7,
                event_time: time,
                event_data_hash: Digest::sha256("data"),
                ignorable,
            };
            let previous = Digest::sha256("previous");
            let unhashed = Unhashed {
                collected_at: 3,
                instance: "0123abcd",
                record: &Record::SessionEvent(event.clone()),
                previous_record_hash: Some(previous),
                schema_version: SCHEMA_VERSION,
                sequence: 9,
            };
            let (mut quick, mut general) = (String::new(), String::new());
            let quick_at = unhashed.write_event(&event, &previous, &mut quick);
            let general_at = unhashed.write_any(&mut Parser::default(), &mut general);
            assert_eq!((quick, quick_at), (general, general_at));
        }
    }
}
