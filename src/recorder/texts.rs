//! The host's strings, copied end to end into one buffer.
//!
//! They stay in UTF-16, which costs the host only a copy. An allocation for each would cost it far
//! more, since another thread frees them and both then queue for the allocator.

use std::ops::Range;

use crate::canonical::{write_string, write_text};

/// A string that has not been copied yet.
pub trait Text {
    /// Its length in UTF-16 code units.
    fn units(&self) -> usize;

    fn append_to(&self, out: &mut Vec<u16>);
}

impl Text for &str {
    fn units(&self) -> usize {
        self.encode_utf16().count()
    }

    fn append_to(&self, out: &mut Vec<u16>) {
        out.extend(self.encode_utf16());
    }
}

#[derive(Default)]
pub struct Texts {
    units: Vec<u16>,
    spans: Vec<Range<usize>>,
}

impl Texts {
    /// What `texts` would add.
    #[inline]
    pub(super) fn bytes_for(texts: &[impl Text]) -> usize {
        let bytes = |text: &_| size_of::<Range<usize>>() + size_of::<u16>() * Text::units(text);
        texts.iter().map(bytes).sum()
    }

    /// Returns what [`get`](Self::get) needs to find them again.
    #[inline]
    pub fn add(&mut self, texts: &[impl Text]) -> Range<usize> {
        let first = self.spans.len();
        for text in texts {
            let start = self.units.len();
            text.append_to(&mut self.units);
            self.spans.push(start..self.units.len());
        }
        first..self.spans.len()
    }

    #[inline]
    pub fn get(&self, which: Range<usize>) -> Strings<'_> {
        Strings {
            units: &self.units,
            spans: self.spans[which].iter(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.units.clear();
        self.spans.clear();
    }
}

/// The strings of one observation.
pub struct Strings<'a> {
    units: &'a [u16],
    spans: std::slice::Iter<'a, Range<usize>>,
}

impl<'a> Iterator for Strings<'a> {
    type Item = &'a [u16];

    #[inline]
    fn next(&mut self) -> Option<&'a [u16]> {
        Some(&self.units[self.spans.next()?.clone()])
    }
}

impl Strings<'_> {
    /// Appends the JSON text that these make. The first is that text with long strings left out,
    /// to spare the host escaping them. A NUL, which JSON cannot hold, stands for each in turn.
    pub fn write_json(mut self, out: &mut String) {
        let mut rest = self.next().unwrap_or_default();
        for string in self {
            let Some(at) = rest.iter().position(|&unit| unit == 0) else {
                break;
            };
            write_text(&rest[..at], out);
            write_string(string, out);
            rest = &rest[at + 1..];
        }
        write_text(rest, out);
    }
}
