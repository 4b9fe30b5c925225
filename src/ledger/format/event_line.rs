//! A short cut through the line of a `session-event`, the kind that can come once for each token.
//!
//! It only ever accepts. Any other line, and any doubt, is left to the JSON parser.

use std::ops::Range;

use crate::canonical::plain_prefix;

/// Well above the longest such line.
const MAX_BYTES: usize = 1024;

/// What the chain needs of a line that is canonical JSON in format 1.
pub(crate) struct EventLine {
    pub collected_at: i64,
    pub instance: Range<usize>,
    pub kind: Range<usize>,
    pub previous: Range<usize>,
    pub hash: Range<usize>,
    /// The `recordHash` member with its comma.
    pub hash_member: Range<usize>,
    pub sequence: u64,
    pub session: Range<usize>,
}

impl EventLine {
    #[inline]
    pub fn read(line: &[u8]) -> Option<Self> {
        if line.len() > MAX_BYTES || !line.is_ascii() {
            return None;
        }
        let mut cursor = Cursor { line, at: 0 };
        let collected_at = cursor.number(br#"{"collectedAt":"#)? as i64;
        cursor.string(br#","eventDataHash":""#)?;
        cursor.number(br#","eventSeq":"#)?;
        cursor.number(br#","eventTime":"#)?;
        cursor.string(br#","eventType":""#)?;
        let instance = cursor.string(br#","instance":""#)?;
        let kind = cursor.string(br#","kind":""#)?;
        let previous = cursor.string(br#","previousRecordHash":""#)?;
        let hash_at = cursor.at;
        let hash = cursor.string(br#","recordHash":""#)?;
        let hash_member = hash_at..cursor.at;
        let sequence = cursor.number(br#","schemaVersion":1,"sequence":"#)?;
        let session = cursor.string(br#","sessionIdHash":""#)?;
        (line[cursor.at..] == *b"}" && line[kind.clone()] == *b"session-event").then_some(Self {
            collected_at,
            instance,
            kind,
            previous,
            hash,
            hash_member,
            sequence,
            session,
        })
    }
}

struct Cursor<'a> {
    line: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    /// Passes `before`, and gives the rest of the line.
    #[inline(always)]
    fn after<const N: usize>(&mut self, before: &[u8; N]) -> Option<&'a [u8]> {
        let (found, rest) = self.line[self.at..].split_first_chunk::<N>()?;
        self.at += N;
        (found == before).then_some(rest)
    }

    /// A whole number that a double holds and JavaScript prints digit for digit.
    #[inline(always)]
    fn number<const N: usize>(&mut self, before: &[u8; N]) -> Option<u64> {
        let rest = self.after(before)?;
        let digits = &rest[..rest.iter().position(|byte| !byte.is_ascii_digit())?];
        if digits.len() > 15 || matches!(digits, [] | [b'0', _, ..]) {
            return None;
        }
        self.at += digits.len();
        Some((digits.iter()).fold(0, |number, digit| 10 * number + u64::from(digit - b'0')))
    }

    /// The body of a string without escapes, whose opening quote is the end of `before`.
    #[inline(always)]
    fn string<const N: usize>(&mut self, before: &[u8; N]) -> Option<Range<usize>> {
        let rest = self.after(before)?;
        let (start, length) = (self.at, plain_prefix(rest));
        self.at += length + 1;
        (rest.get(length) == Some(&b'"')).then_some(start..start + length)
    }
}
