//! A strict JSON reader that links object keys in canonical order as it goes.

use std::cmp::Ordering;
use std::ops::Range;

use super::string::{self, Escape};
use super::{NO_NODE, Node, TokenKind, Value};

/// The largest text that is read. It is above the longest string that V8 can hold.
pub const MAX_TEXT_BYTES: usize = 2 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the text ends early")]
    UnexpectedEnd,
    #[error("unexpected character")]
    UnexpectedCharacter,
    #[error("invalid escape")]
    InvalidEscape,
    #[error("invalid number")]
    InvalidNumber,
    #[error("duplicate key")]
    DuplicateKey,
    #[error("the text is larger than 2 GiB")]
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid JSON: {problem} at byte {offset}")]
pub struct ParseError {
    pub problem: Problem,
    pub offset: usize,
}

/// Reads one text at a time and keeps its buffers for the next.
#[derive(Debug, Default)]
pub struct Parser {
    nodes: Vec<Node>,
    open: Vec<Open>,
    keys: Vec<u32>,
    is_lenient: bool,
}

/// A container whose closing bracket is still to come.
#[derive(Clone, Copy, Debug)]
struct Open {
    node: u32,
    last_child: u32,
    is_object: bool,
    sorted: bool,
}

impl Parser {
    /// Accepts all that `JSON.parse` does: the last of two equal keys wins, and a number may
    /// overflow. For text that the host has parsed and acted on, never for a digest.
    pub fn lenient() -> Self {
        Self {
            is_lenient: true,
            ..Self::default()
        }
    }

    pub fn parse<'a>(&'a mut self, text: &'a str) -> Result<Value<'a>, ParseError> {
        self.read(text, &[])?;
        Ok(Value::root(text, &self.nodes))
    }

    /// Keeps the text. It is known to hold canonical strings at these places, which are in order.
    pub fn parse_around(
        &mut self,
        text: String,
        known_strings: &[Range<usize>],
    ) -> Result<Document, ParseError> {
        self.read(&text, known_strings)?;
        let nodes = self.nodes.clone();
        Ok(Document { text, nodes })
    }

    fn read(&mut self, text: &str, known_strings: &[Range<usize>]) -> Result<(), ParseError> {
        self.nodes.clear();
        self.open.clear();
        let mut reader = Reader {
            text,
            known_strings,
            at: 0,
            tidy_from: 0,
            parser: self,
        };
        if text.len() > MAX_TEXT_BYTES {
            return Err(reader.error(Problem::TooLarge));
        }
        reader.document()
    }
}

/// A parsed text that needs its parser no longer.
pub struct Document {
    text: String,
    nodes: Vec<Node>,
}

impl Document {
    pub fn root(&self) -> Value<'_> {
        Value::root(&self.text, &self.nodes)
    }
}

struct Reader<'a> {
    text: &'a str,
    known_strings: &'a [Range<usize>],
    at: usize,
    /// Everything read from this offset on is in canonical form.
    tidy_from: usize,
    parser: &'a mut Parser,
}

impl Reader<'_> {
    fn document(&mut self) -> Result<(), ParseError> {
        loop {
            if self.begin_value()? {
                continue;
            }
            // A value is complete: close containers until one of them has a further member.
            loop {
                let Some(open) = self.parser.open.last().copied() else {
                    return match self.peek_token() {
                        None => Ok(()),
                        Some(_) => Err(self.unexpected()),
                    };
                };
                match self.peek_token() {
                    Some(b',') => {
                        self.at += 1;
                        self.begin_member(open.is_object)?;
                        break;
                    }
                    Some(byte) if byte == closer(open.is_object) => self.close(open)?,
                    _ => return Err(self.unexpected()),
                }
            }
        }
    }

    /// Reads a scalar or opens a container. True when the container's first value comes next.
    #[inline]
    fn begin_value(&mut self) -> Result<bool, ParseError> {
        match self.peek_token() {
            Some(b'"') => self.string()?,
            Some(b'-' | b'0'..=b'9') => self.number()?,
            Some(b't') => self.literal("true", TokenKind::True)?,
            Some(b'f') => self.literal("false", TokenKind::False)?,
            Some(b'n') => self.literal("null", TokenKind::Null)?,
            Some(bracket @ (b'{' | b'[')) => {
                let is_object = bracket == b'{';
                self.parser.open.push(Open {
                    node: self.parser.nodes.len() as u32,
                    last_child: NO_NODE,
                    is_object,
                    sorted: true,
                });
                self.push(
                    if is_object {
                        TokenKind::Object
                    } else {
                        TokenKind::Array
                    },
                    self.at,
                );
                self.at += 1;
                if self.peek_token() != Some(closer(is_object)) {
                    self.begin_member(is_object)?;
                    return Ok(true);
                }
            }
            _ => return Err(self.unexpected()),
        }
        Ok(false)
    }

    /// Links the next node into the open container, and reads `"key":` if that is an object.
    #[inline(always)]
    fn begin_member(&mut self, is_object: bool) -> Result<(), ParseError> {
        let child = self.parser.nodes.len() as u32;
        if is_object {
            if self.peek_token() != Some(b'"') {
                return Err(self.unexpected());
            }
            self.string()?;
            if self.peek_token() != Some(b':') {
                return Err(self.unexpected());
            }
            self.at += 1;
        }
        let Parser { nodes, open, .. } = self.parser;
        if let Some(open) = open.last_mut() {
            if open.last_child == NO_NODE {
                nodes[open.node as usize].first = child;
            } else {
                nodes[open.last_child as usize].next = child;
                if is_object && open.sorted {
                    open.sorted = compare_keys(self.text, nodes, open.last_child, child).is_lt();
                }
            }
            open.last_child = child;
        }
        Ok(())
    }

    fn close(&mut self, open: Open) -> Result<(), ParseError> {
        self.parser.open.pop();
        self.at += 1;
        if !open.sorted {
            self.tidy_from = self.at;
            self.sort_keys(open.node)?;
        }
        let node = &mut self.parser.nodes[open.node as usize];
        node.end = self.at as u32;
        node.verbatim = self.tidy_from <= node.start as usize;
        Ok(())
    }

    fn sort_keys(&mut self, object: u32) -> Result<(), ParseError> {
        let is_lenient = self.parser.is_lenient;
        let Parser { nodes, keys, .. } = self.parser;
        keys.clear();
        let mut key = nodes[object as usize].first;
        while key != NO_NODE {
            keys.push(key);
            key = nodes[key as usize].next;
        }
        keys.sort_unstable_by(|&a, &b| compare_keys(self.text, nodes, a, b).then(a.cmp(&b)));
        let mut next = NO_NODE;
        for &key in keys.iter().rev() {
            if next != NO_NODE && compare_keys(self.text, nodes, key, next).is_eq() {
                if is_lenient {
                    continue;
                }
                return Err(ParseError {
                    problem: Problem::DuplicateKey,
                    offset: nodes[next as usize].start as usize,
                });
            }
            nodes[key as usize].next = next;
            next = key;
        }
        nodes[object as usize].first = next;
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), ParseError> {
        let start = self.at;
        self.at += 1 + string::plain_prefix(&self.text.as_bytes()[start + 1..]);
        if self.peek() != Some(b'"') {
            return self.escaped_string(start);
        }
        self.at += 1;
        self.push(TokenKind::PlainString, start);
        Ok(())
    }

    /// Reads on from the first byte of a string that is not plain.
    #[inline(never)]
    fn escaped_string(&mut self, start: usize) -> Result<(), ParseError> {
        let (bytes, known) = (self.text.as_bytes(), self.known_strings);
        if let Ok(index) = known.binary_search_by_key(&start, |string| string.start) {
            self.at = known[index].end - 1;
        }
        loop {
            self.at += string::plain_prefix(&bytes[self.at..]);
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let escape = Escape::read(&bytes[self.at..])
                        .ok_or_else(|| self.error(Problem::InvalidEscape))?;
                    self.at += escape.length;
                    if !escape.canonical {
                        self.tidy_from = self.at;
                    }
                }
                _ => return Err(self.unexpected()),
            }
        }
        self.at += 1;
        self.push(TokenKind::EscapedString, start);
        Ok(())
    }

    fn number(&mut self) -> Result<(), ParseError> {
        let start = self.at;
        let negative = self.take(b"-");
        let leading_zero = self.take(b"0");
        let mut valid = leading_zero || self.digits();
        let integer_end = self.at;
        if self.take(b".") {
            valid &= self.digits();
        }
        if self.take(b"eE") {
            self.take(b"+-");
            valid &= self.digits();
        }
        let source = &self.text[start..self.at];
        // A double holds every integer of 15 digits, and JavaScript prints it digit for digit.
        let small_integer =
            self.at == integer_end && source.len() <= 15 && !(negative && leading_zero);
        if !(valid && small_integer) {
            let number = (source.parse::<f64>().ok())
                .filter(|number| valid && (number.is_finite() || self.parser.is_lenient))
                .ok_or(ParseError {
                    problem: Problem::InvalidNumber,
                    offset: start,
                })?;
            if ryu_js::Buffer::new().format(number) != source {
                self.tidy_from = self.at;
            }
        }
        self.push(TokenKind::Number, start);
        Ok(())
    }

    fn literal(&mut self, word: &str, kind: TokenKind) -> Result<(), ParseError> {
        let start = self.at;
        if !self.text[start..].starts_with(word) {
            return Err(self.unexpected());
        }
        self.at += word.len();
        self.push(kind, start);
        Ok(())
    }

    #[inline]
    fn push(&mut self, kind: TokenKind, start: usize) {
        self.parser.nodes.push(Node {
            kind,
            verbatim: self.tidy_from <= start,
            start: start as u32,
            end: self.at as u32,
            first: NO_NODE,
            next: NO_NODE,
        });
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek_token(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.peek() {
            self.at += 1;
            self.tidy_from = self.at;
        }
        self.peek()
    }

    #[inline]
    fn take(&mut self, any_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> bool {
        let start = self.at;
        while let Some(b'0'..=b'9') = self.peek() {
            self.at += 1;
        }
        self.at > start
    }

    fn unexpected(&self) -> ParseError {
        self.error(match self.peek() {
            Some(_) => Problem::UnexpectedCharacter,
            None => Problem::UnexpectedEnd,
        })
    }

    fn error(&self, problem: Problem) -> ParseError {
        ParseError {
            problem,
            offset: self.at,
        }
    }
}

fn closer(is_object: bool) -> u8 {
    if is_object { b'}' } else { b']' }
}

#[inline(always)]
fn compare_keys(text: &str, nodes: &[Node], a: u32, b: u32) -> Ordering {
    let (a, b) = (&nodes[a as usize], &nodes[b as usize]);
    if a.kind == TokenKind::PlainString && b.kind == TokenKind::PlainString {
        string::compare_plain(a.body(text), b.body(text))
    } else {
        string::compare_escaped(a.body(text), b.body(text))
    }
}
