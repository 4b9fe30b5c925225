//! JSON strings as JavaScript sees them: sequences of UTF-16 code units, lone surrogates included.

use std::cell::RefCell;
use std::cmp::Ordering;

use wide::u8x16;

/// One backslash escape. A surrogate pair written as two escapes counts as one.
pub(super) struct Escape {
    /// A character or a lone surrogate.
    pub code_point: u32,
    pub length: usize,
    /// `JSON.stringify` would have written the same bytes.
    pub canonical: bool,
}

impl Escape {
    /// Reads the escape whose backslash is the first of `bytes`.
    #[inline]
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let character = match *bytes.get(1)? {
            same @ (b'"' | b'\\' | b'/') => same,
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            _ => return Self::read_unicode(bytes),
        };
        Some(Self {
            code_point: character.into(),
            length: 2,
            canonical: character != b'/',
        })
    }

    fn read_unicode(bytes: &[u8]) -> Option<Self> {
        let unit = escaped_unit(bytes)?;
        if let (0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) = (unit, escaped_unit(&bytes[6..])) {
            return Some(Self {
                code_point: 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00),
                length: 12,
                canonical: false,
            });
        }
        let needs_escape = matches!(unit, 0..0x20 | 0xd800..0xe000) && short_escape(unit).is_none();
        Some(Self {
            code_point: unit,
            length: 6,
            canonical: needs_escape && !bytes[2..6].iter().any(u8::is_ascii_uppercase),
        })
    }
}

fn escaped_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| {
        Some(unit * 16 + char::from(digit).to_digit(16)?)
    })
}

/// What follows the backslash in an escape of two characters.
#[inline]
fn short_escape(code_point: u32) -> Option<char> {
    Some(match code_point {
        0x08 => 'b',
        0x09 => 't',
        0x0a => 'n',
        0x0c => 'f',
        0x0d => 'r',
        0x22 => '"',
        0x5c => '\\',
        _ => return None,
    })
}

/// How many bytes come before the first quote, backslash or control character.
#[inline]
pub(crate) fn plain_prefix(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<16>();
    for (index, &word) in words.iter().enumerate() {
        let (word, all) = (u8x16::from_array(word), u8x16::splat);
        let is_control = word.min(all(0x1f)).simd_eq(word);
        let marks = (is_control | word.simd_eq(all(b'"')) | word.simd_eq(all(b'\\'))).to_bitmask();
        if marks != 0 {
            return index * 16 + marks.trailing_zeros() as usize;
        }
    }
    let is_plain = |byte: &&u8| !matches!(byte, 0..0x20 | b'"' | b'\\');
    words.len() * 16 + rest.iter().take_while(is_plain).count()
}

/// Orders two strings by UTF-16 code unit (RFC 8785, section 3.2.3).
#[inline]
pub(super) fn compare_plain(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(x, y)| x != y) {
        None => a.len().cmp(&b.len()),
        // UTF-8 puts U+E000..U+FFFF before the astral planes, and UTF-16 after them.
        Some((0xee..=0xef, 0xf0..)) => Ordering::Greater,
        Some((0xf0.., 0xee..=0xef)) => Ordering::Less,
        Some((x, y)) => x.cmp(&y),
    }
}

/// The same for bodies that may hold escapes.
#[cold]
pub(super) fn compare_escaped(a: &str, b: &str) -> Ordering {
    code_units(a).cmp(code_units(b))
}

/// The body of a valid string, as runs of plain text, each with the escape that ends it.
fn pieces(mut body: &str) -> impl Iterator<Item = (&str, Option<u32>)> {
    std::iter::from_fn(move || {
        if body.is_empty() {
            return None;
        }
        let (plain, rest) = body.split_at(plain_prefix(body.as_bytes()));
        let escape = Escape::read(rest.as_bytes());
        body = escape.as_ref().map_or("", |escape| &rest[escape.length..]);
        Some((plain, escape.map(|escape| escape.code_point)))
    })
}

fn code_units(body: &str) -> impl Iterator<Item = u16> {
    pieces(body).flat_map(|(plain, escape)| {
        let units = match escape {
            None => [None, None],
            Some(point @ ..0x10000) => [Some(point), None],
            Some(point) => [Some(0xd7c0 + (point >> 10)), Some(0xdc00 + (point & 0x3ff))],
        };
        let escaped = units.into_iter().flatten().map(|unit| unit as u16);
        plain.encode_utf16().chain(escaped)
    })
}

/// The content of a string, with U+FFFD for each lone surrogate.
pub(super) fn unescape(body: &str) -> String {
    let mut text = String::with_capacity(body.len());
    for (plain, escape) in pieces(body) {
        text.push_str(plain);
        text.extend(escape.map(|point| char::from_u32(point).unwrap_or('\u{fffd}')));
    }
    text
}

/// Writes a parsed string again with the escapes that `JSON.stringify` chooses.
pub(super) fn rewrite(body: &str, out: &mut String) {
    out.push('"');
    for (plain, escape) in pieces(body) {
        out.push_str(plain);
        if let Some(code_point) = escape {
            write_code_point(code_point, out);
        }
    }
    out.push('"');
}

/// A JavaScript string, in one of the two forms in which the engine keeps it.
#[derive(Clone, Copy)]
pub enum HostString<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl HostString<'_> {
    pub const EMPTY: Self = Self::Latin1(&[]);

    /// Writes it as `JSON.stringify` does.
    pub fn write_quoted(self, out: &mut String) {
        out.push('"');
        match self {
            Self::Latin1(bytes) => write_escaped(&encoding_rs::mem::decode_latin1(bytes), out),
            Self::Utf16(units) => transcode(units, |piece, text| write_piece(piece, text, out)),
        }
        out.push('"');
    }

    /// Appends well-formed text, such as the result of `JSON.stringify`.
    pub fn write(self, out: &mut String) {
        match self {
            Self::Latin1(bytes) => out.push_str(&encoding_rs::mem::decode_latin1(bytes)),
            Self::Utf16(units) => transcode(units, |_, text| out.push_str(text)),
        }
    }

    /// The first control character, with what stands before and after it.
    pub fn split_at_control(self) -> Option<(Self, u8, Self)> {
        Some(match self {
            Self::Latin1(bytes) => {
                let at = bytes.iter().position(|&byte| byte < 0x20)?;
                let (before, after) = (&bytes[..at], &bytes[at + 1..]);
                (Self::Latin1(before), bytes[at], Self::Latin1(after))
            }
            Self::Utf16(units) => {
                let at = units.iter().position(|&unit| unit < 0x20)?;
                let (before, after) = (&units[..at], &units[at + 1..]);
                (Self::Utf16(before), units[at] as u8, Self::Utf16(after))
            }
        })
    }
}

/// Transcoding in bulk is far faster than by character, but replaces a lone surrogate.
#[inline]
fn write_piece(units: &[u16], transcoded: &str, out: &mut String) {
    if units.len() == transcoded.len() || !transcoded.contains('\u{fffd}') {
        return write_escaped(transcoded, out);
    }
    for decoded in char::decode_utf16(units.iter().copied()) {
        let point = decoded.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from);
        write_code_point(point, out);
    }
}

/// Hands `write` each piece of `units`, with its UTF-8. No surrogate pair is split.
#[inline]
fn transcode(mut units: &[u16], mut write: impl FnMut(&[u16], &str)) {
    thread_local!(static BUFFER: RefCell<String> = RefCell::new(" ".repeat(4096)));
    BUFFER.with_borrow_mut(|buffer| {
        while !units.is_empty() {
            let (read, written) = encoding_rs::mem::convert_utf16_to_str_partial(units, buffer);
            write(&units[..read], &buffer[..written]);
            units = &units[read..];
        }
    });
}

#[inline]
fn write_escaped(mut text: &str, out: &mut String) {
    loop {
        let (plain, rest) = text.split_at(plain_prefix(text.as_bytes()));
        out.push_str(plain);
        let Some(&special) = rest.as_bytes().first() else {
            return;
        };
        write_code_point(special.into(), out);
        text = &rest[1..];
    }
}

#[inline(always)]
fn write_code_point(code_point: u32, out: &mut String) {
    match (short_escape(code_point), char::from_u32(code_point)) {
        (Some(letter), _) => {
            out.push('\\');
            out.push(letter);
        }
        (None, Some(character @ ' '..)) => out.push(character),
        _ => {
            out.push_str("\\u");
            let digits =
                [12, 8, 4, 0].map(|shift| char::from_digit((code_point >> shift) & 15, 16));
            out.extend(digits.into_iter().flatten());
        }
    }
}
