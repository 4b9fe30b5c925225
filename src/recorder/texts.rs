//! The host's strings, copied end to end.
//!
//! They stay in Latin-1 or UTF-16, which costs the host only a copy. An allocation for each would
//! cost it far more, since another thread frees them and both then queue for the allocator.

use std::ops::Range;

use crate::canonical::HostString;

/// In JSON text, which can hold no control character, it stands for the next string.
const NEXT: u8 = 0;

/// A string that has not been copied yet.
pub trait Text {
    /// Its length in UTF-16 code units.
    fn units(&self) -> usize;

    fn append_to(&self, out: &mut Vec<u16>);

    /// If it is known to be Latin-1, a way to append it in half the bytes.
    fn as_latin1(&self) -> Option<impl FnOnce(&mut Vec<u8>)> {
        None::<fn(&mut Vec<u8>)>
    }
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
    latin1: Vec<u8>,
    utf16: Vec<u16>,
    spans: Vec<Span>,
}

enum Span {
    Latin1(Range<usize>),
    Utf16(Range<usize>),
}

impl Texts {
    /// What `texts` would add.
    #[inline]
    pub(super) fn bytes_for<T: Text>(texts: &[T]) -> usize {
        let width = |text: &T| text.as_latin1().map_or(size_of::<u16>(), |_| 1);
        let bytes = |text: &T| size_of::<Span>() + width(text) * text.units();
        texts.iter().map(bytes).sum()
    }

    /// Returns what [`get`](Self::get) needs to find them again.
    #[inline]
    pub fn add(&mut self, texts: &[impl Text]) -> Range<usize> {
        let first = self.spans.len();
        for text in texts {
            self.spans.push(match text.as_latin1() {
                Some(append) => Span::Latin1(appended(&mut self.latin1, append)),
                None => Span::Utf16(appended(&mut self.utf16, |out| text.append_to(out))),
            });
        }
        first..self.spans.len()
    }

    #[inline]
    pub fn get(&self, which: Range<usize>) -> Strings<'_> {
        Strings {
            all: self,
            spans: self.spans[which].iter(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.latin1.clear();
        self.utf16.clear();
        self.spans.clear();
    }
}

#[inline]
fn appended<T>(buffer: &mut Vec<T>, append: impl FnOnce(&mut Vec<T>)) -> Range<usize> {
    let start = buffer.len();
    append(buffer);
    start..buffer.len()
}

/// The strings of one observation.
pub struct Strings<'a> {
    all: &'a Texts,
    spans: std::slice::Iter<'a, Span>,
}

impl<'a> Iterator for Strings<'a> {
    type Item = HostString<'a>;

    #[inline]
    fn next(&mut self) -> Option<HostString<'a>> {
        Some(match self.spans.next()? {
            Span::Latin1(span) => HostString::Latin1(&self.all.latin1[span.clone()]),
            Span::Utf16(span) => HostString::Utf16(&self.all.utf16[span.clone()]),
        })
    }
}

impl Strings<'_> {
    /// Appends the JSON text that these make, and returns where it has put the later ones. The
    /// first is that text with those left out, to spare the host escaping them. [`NEXT`] stands
    /// for each in turn, and any other control character for the same string again.
    pub fn write_json(mut self, out: &mut String) -> Vec<Range<usize>> {
        let length = |(Span::Latin1(span) | Span::Utf16(span)): &Span| span.len();
        let units: usize = self.spans.clone().map(length).sum();
        // With some room for escapes.
        out.reserve(units + units / 8);
        let mut rest = self.next().unwrap_or(HostString::EMPTY);
        let mut places: Vec<Range<usize>> = Vec::with_capacity(self.spans.len());
        let has_marks = self.spans.len() > 0;
        while has_marks && let Some((before, mark, after)) = rest.split_at_control() {
            before.write(out);
            let start = out.len();
            if mark == NEXT {
                self.next().inspect(|string| string.write_quoted(out));
            } else if let Some(last) = places.last() {
                out.extend_from_within(last.clone());
            }
            places.push(start..out.len());
            rest = after;
        }
        rest.write(out);
        places
    }
}
