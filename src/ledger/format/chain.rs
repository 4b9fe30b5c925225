//! A chain, and the check of each line that is to continue it. No I/O.

use std::ops::Range;

use serde::Deserialize;
use sha2::{Digest as _, Sha256};

use super::event_line::EventLine;
use super::lines::as_text;
use crate::canonical::{Parser, Value};
use crate::digest::Digest;
use crate::ledger::Cause;
use crate::ledger::record::{LogId, Record, Segment};
use crate::tlog::{self, Frontier, Hash, Verifier};

pub(crate) const SCHEMA_VERSION: u64 = 1;

/// A record that has passed the chain's checks.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub sequence: u64,
    pub collected_at: i64,
    /// Its leaf in the tree.
    pub leaf: &'a Hash,
    /// Whether a checkpoint covers it.
    pub signed: bool,
    pub(crate) bytes: &'a [u8],
    pub(crate) link: &'a Link,
    /// Where it begins and ends in its file.
    pub(crate) offset: u64,
    pub(crate) end: u64,
}

impl<'a> Line<'a> {
    pub(crate) fn new(bytes: &'a [u8], link: &'a Link, signed: bool, place: Range<u64>) -> Self {
        Self {
            sequence: link.sequence,
            collected_at: link.collected_at,
            leaf: &link.leaf,
            signed,
            bytes,
            link,
            offset: place.start,
            end: place.end,
        }
    }

    /// The record's canonical JSON.
    pub fn text(&self) -> &'a str {
        utf8(self.bytes)
    }

    /// Its bytes in the file.
    pub fn length(&self) -> u64 {
        self.end - self.offset
    }

    pub fn kind(&self) -> &'a str {
        utf8(&self.bytes[self.link.kind.clone()])
    }

    /// The random id of the writer.
    pub fn instance(&self) -> &'a str {
        utf8(&self.bytes[self.link.instance.clone()])
    }

    /// The `sessionIdHash` of a record that is about one session.
    pub fn session(&self) -> Option<&'a str> {
        Some(utf8(&self.bytes[self.link.session.clone()?]))
    }

    /// The first record that a signed `pruned` record does not excuse. 0 for any other.
    pub(crate) fn pruned_before(&self) -> u64 {
        match (self.signed && self.kind() == "pruned").then(|| self.record()) {
            Some(Some(Record::Pruned(pruned))) => pruned.before_sequence,
            _ => 0,
        }
    }

    /// `None` for a kind or shape that this version does not know.
    pub fn record(&self) -> Option<Record> {
        serde_json::from_slice(self.bytes).ok()
    }
}

fn utf8(checked: &[u8]) -> &str {
    simdutf8::basic::from_utf8(checked).unwrap_or_default()
}

/// What one line says about its place in the chain. Its own hash is known to be right.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub sequence: u64,
    pub collected_at: i64,
    pub hash: Digest,
    pub leaf: Hash,
    pub is_segment: bool,
    /// Left as text, since writing a digest to compare it is far cheaper than reading one.
    previous: Option<Range<usize>>,
    kind: Range<usize>,
    instance: Range<usize>,
    session: Option<Range<usize>>,
}

impl Link {
    pub fn check(parser: &mut Parser, content: &[u8]) -> Result<Self, Cause> {
        Self::check_event(content).map_or_else(|| Self::check_any(parser, content), Ok)
    }

    fn check_event(content: &[u8]) -> Option<Self> {
        let line = EventLine::read(content)?;
        let hash = hash_without(content, line.hash_member);
        spells(&content[line.hash], &hash).then(|| Self {
            sequence: line.sequence,
            collected_at: line.collected_at,
            hash,
            leaf: tlog::leaf_hash(content),
            is_segment: false,
            previous: Some(line.previous),
            kind: line.kind,
            instance: line.instance,
            session: Some(line.session),
        })
    }

    fn check_any(parser: &mut Parser, content: &[u8]) -> Result<Self, Cause> {
        let text = as_text(content)?;
        let record = parser.parse(text).map_err(Cause::NotJson)?;
        let [mut collected_at, mut instance, mut kind] = [None; 3];
        let [mut previous, mut version, mut sequence, mut session] = [None; 4];
        let mut own_hash = None;
        for (key, value) in record.members() {
            match key.source() {
                r#""collectedAt""# => collected_at = Some(value),
                r#""instance""# => instance = Some(value),
                r#""kind""# => kind = Some(value),
                r#""previousRecordHash""# => previous = Some(value),
                r#""recordHash""# => own_hash = Some((key, value)),
                r#""schemaVersion""# => version = Some(value),
                r#""sequence""# => sequence = Some(value),
                r#""sessionIdHash""# => session = Some(value),
                _ => {}
            }
        }
        match version.and_then(Value::as_u64) {
            Some(SCHEMA_VERSION) => {}
            Some(newer @ 1..) => return Err(Cause::NewerFormat(newer)),
            _ => return Err(Cause::BadField("schemaVersion")),
        }
        if !record.is_canonical() || record.source().len() != text.len() {
            return Err(Cause::NotCanonical);
        }
        let (key, value) = own_hash.ok_or(Cause::BadField("recordHash"))?;
        let hash = hash_without(content, key.span().start..value.span().end + 1);
        if !string_body(value).is_some_and(|body| spells(&content[body], &hash)) {
            return Err(Cause::WrongHash);
        }
        let link = Self {
            sequence: field(sequence, "sequence", Value::as_u64)?,
            collected_at: field(collected_at, "collectedAt", Value::as_i64)?,
            previous: field(previous, "previousRecordHash", |value| {
                match value.is_null() {
                    true => Some(None),
                    false => string_body(value).map(Some),
                }
            })?,
            hash,
            leaf: tlog::leaf_hash(content),
            is_segment: kind.is_some_and(|kind| kind.source() == r#""segment""#),
            kind: field(kind, "kind", string_body)?,
            instance: field(instance, "instance", string_body)?,
            session: session.and_then(string_body),
        };
        Ok(link)
    }
}

/// A canonical line stays canonical with one member and its comma cut out.
fn hash_without(line: &[u8], member: Range<usize>) -> Digest {
    let rest = Sha256::new()
        .chain_update(&line[..member.start])
        .chain_update(&line[member.end..]);
    Digest::from_sha256(rest.finalize().into())
}

#[inline]
fn field<'a, T>(
    value: Option<Value<'a>>,
    name: &'static str,
    read: impl FnOnce(Value<'a>) -> Option<T>,
) -> Result<T, Cause> {
    value.and_then(read).ok_or(Cause::BadField(name))
}

fn spells(text: &[u8], digest: &Digest) -> bool {
    digest
        .with_text(|prefix, digits| text.strip_prefix(prefix.as_bytes()) == Some(digits.as_bytes()))
}

fn string_body(value: Value<'_>) -> Option<Range<usize>> {
    let span = value.span();
    (value.source().starts_with('"')).then(|| span.start + 1..span.end - 1)
}

/// What every segment of one chain says alike.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Identity {
    pub log_id: LogId,
    pub key: Verifier,
    pub restarted_from: Option<Vec<LogId>>,
}

impl Identity {
    pub fn replaces(&self, log_id: &LogId) -> bool {
        self.restarted_from
            .iter()
            .flatten()
            .any(|old| old == log_id)
    }
}

/// A chain up to some record.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chain {
    pub identity: Identity,
    pub tree: Frontier,
    pub last_hash: Option<Digest>,
}

impl Chain {
    pub fn empty(identity: Identity) -> Self {
        Self {
            identity,
            tree: Frontier::default(),
            last_hash: None,
        }
    }

    /// The chain as a `segment` record says that it was just before that record.
    pub fn before_segment(link: &Link, content: &[u8]) -> Result<Self, Cause> {
        if !link.is_segment {
            return Err(Cause::NoSegmentRecord);
        }
        let segment = Segment::deserialize(&mut serde_json::Deserializer::from_slice(content))
            .map_err(|_| Cause::BadField("logId, publicKey or frontier"))?;
        let key = (segment.public_key.parse::<Verifier>().ok())
            .filter(|key| key.name() == segment.log_id.origin())
            .ok_or(Cause::BadField("publicKey"))?;
        let last_hash = (link.previous.clone()).and_then(|at| utf8(&content[at]).parse().ok());
        if last_hash.is_none() != (link.sequence == 0) {
            return Err(Cause::BadField("previousRecordHash"));
        }
        let subtrees = segment.frontier.iter().map(|root| *root.bytes()).collect();
        Ok(Self {
            identity: Identity {
                log_id: segment.log_id,
                key,
                restarted_from: segment.restarted_from,
            },
            tree: Frontier::resume(link.sequence, subtrees).ok_or(Cause::BadField("frontier"))?,
            last_hash,
        })
    }

    /// The record with which a new file continues this chain.
    pub fn segment_record(&self) -> Record {
        let subtrees = self.tree.subtrees().iter().copied();
        Record::Segment(Segment {
            log_id: self.identity.log_id.clone(),
            public_key: self.identity.key.to_string(),
            frontier: subtrees.map(Digest::from_sha256).collect(),
            restarted_from: self.identity.restarted_from.clone(),
        })
    }

    pub fn size(&self) -> u64 {
        self.tree.size()
    }

    /// Adds a line that was read, if it is the next one.
    pub fn extend(&mut self, link: &Link, content: &[u8], opens_file: bool) -> Result<(), Cause> {
        if link.sequence != self.size() {
            return Err(Cause::WrongSequence {
                expected: self.size(),
                found: link.sequence,
            });
        }
        let is_linked = match (link.previous.clone(), &self.last_hash) {
            (Some(at), Some(last)) => spells(&content[at], last),
            (previous, last) => previous.is_none() && last.is_none(),
        };
        if !is_linked {
            return Err(Cause::BrokenLink);
        }
        if (opens_file && Self::before_segment(link, content)? != *self)
            || (!opens_file && link.is_segment)
        {
            return Err(Cause::WrongSegment);
        }
        self.push(link.hash, link.leaf);
        Ok(())
    }

    pub fn push(&mut self, hash: Digest, leaf: Hash) {
        self.last_hash = Some(hash);
        self.tree.push(leaf);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = r#"{"collectedAt":10,"eventDataHash":"d","eventSeq":0,"eventTime":900719925474099,"eventType":"t","instance":"i","kind":"session-event","previousRecordHash":"p""#;
    const TAIL: &str = r#","schemaVersion":1,"sequence":7,"sessionIdHash":"s"}"#;

    /// With the right hash, so that only the line's shape can speak against it.
    fn sealed(unhashed: &[u8], hash_at: usize) -> Vec<u8> {
        let member = format!(r#","recordHash":"{}""#, Digest::sha256(unhashed));
        [
            &unhashed[..hash_at],
            member.as_bytes(),
            &unhashed[hash_at..],
        ]
        .concat()
    }

    #[test]
    fn the_short_cut_accepts_only_what_the_parser_accepts_alike() {
        let (unhashed, mut parser) = ([HEAD, TAIL].concat().into_bytes(), Parser::default());
        assert!(Link::check_event(&sealed(&unhashed, HEAD.len())).is_some());
        let additions = (0..=255).map(|byte| vec![byte]).chain([vec![]]);
        for added in additions {
            for (at, removed) in (0..unhashed.len()).flat_map(|at| [(at, 0), (at, 1)]) {
                let changed = [&unhashed[..at], &added, &unhashed[at + removed..]].concat();
                let is_in_head = at < HEAD.len();
                let hash_at = if is_in_head {
                    changed.len() - TAIL.len()
                } else {
                    HEAD.len()
                };
                let line = sealed(&changed, hash_at);
                if let Some(quick) = Link::check_event(&line) {
                    assert_eq!(Link::check_any(&mut parser, &line).ok(), Some(quick));
                }
            }
        }
    }
}
