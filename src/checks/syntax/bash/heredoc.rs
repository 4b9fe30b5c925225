//! Reads the body of a heredoc.

use super::{Read, Reader, Word};

/// A heredoc whose body starts after the current line.
pub struct Heredoc {
    tag: String,
    /// No part of the tag is quoted, so substitutions in the body run.
    expands: bool,
    strips_tabs: bool,
}

impl Heredoc {
    pub fn new(operator: &str, raw_tag: &str) -> Self {
        let raw_tag = raw_tag.replace("\\\n", "");
        Self {
            tag: brush_parser::unquote_str(&raw_tag),
            expands: !raw_tag.contains(['\'', '"', '\\']),
            strips_tabs: operator == "<<-",
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn heredoc(&mut self, heredoc: &Heredoc) -> Read<Word> {
        let body = self.body(heredoc);
        self.apart(body, |reader| {
            let mut word = Word::default();
            if !heredoc.expands {
                word.push_str(body);
            } else if let Err(fault) = reader.expand_body(&mut word) {
                reader.fault.get_or_insert(fault);
            }
            word
        })
    }

    /// With only a warning, bash also ends a body at the end of the text, and at `EOF)` in a
    /// substitution.
    fn body(&mut self, heredoc: &Heredoc) -> &'a str {
        let start = self.rest;
        let mut is_continued = false;
        while !self.rest.is_empty() {
            let body = self.since(start);
            while heredoc.strips_tabs && self.eat("\t") {}
            let line = self.rest.split('\n').next().unwrap_or_default();
            let after_tag = line.strip_prefix(&heredoc.tag).filter(|_| !is_continued);
            if self.in_brackets && after_tag.is_some_and(|after| after.contains(')')) {
                self.take(heredoc.tag.len());
                return body;
            }
            self.take(line.len());
            self.eat("\n");
            if after_tag == Some("") {
                return body;
            }
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            is_continued = heredoc.expands && backslashes % 2 == 1;
        }
        start
    }

    /// Variables stay as they are written, since a large file can name very many.
    fn expand_body(&mut self, word: &mut Word) -> Read {
        while let Some(length) = memchr::memchr3(b'\\', b'$', b'`', self.rest.as_bytes()) {
            word.push_str(self.take(length));
            match self.rest.as_bytes() {
                [b'\\', b'\\' | b'$' | b'`' | b'\n', ..] | [b'$', b'(', ..] | [b'`', ..] => {
                    self.piece(word, false)?
                }
                _ => word.push_str(self.take(1)),
            }
        }
        word.push_str(self.rest);
        // Any of them may stand in `${a:-…}`.
        word.make_uncertain();
        Ok(())
    }
}
