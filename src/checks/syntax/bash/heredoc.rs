//! Reads the body of a heredoc.

use super::{Read, Reader, Word};
use crate::checks::Unanalysed;

/// A heredoc whose body starts after the current line.
pub struct Heredoc {
    tag: String,
    /// No part of the tag is quoted, so substitutions in the body run.
    expands: bool,
    strips_tabs: bool,
}

impl Heredoc {
    /// `tag` is the word after the operator, and `raw_tag` its source text.
    pub fn new(operator: &str, tag: &Word, raw_tag: &str) -> Read<Self> {
        // Bash rewrites an expansion or a `$'…'` in a tag, by rules that depend on its version.
        let text = if tag.0.is_empty() {
            Some("")
        } else {
            tag.literal()
        };
        let is_rewritten = raw_tag.contains("$'") || raw_tag.contains(['(', '\n']);
        let text = text.filter(|_| !is_rewritten);
        Ok(Self {
            tag: text.ok_or(Unanalysed::TooComplex)?.to_owned(),
            expands: !raw_tag.contains(['\'', '"', '\\']),
            strips_tabs: operator == "<<-",
        })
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
        while !self.rest.is_empty() {
            let (body, line_start) = (self.since(start), self.rest);
            let line = self.line(heredoc.expands);
            let unindented = match heredoc.strips_tabs {
                true => line.trim_start_matches('\t'),
                false => &line,
            };
            let after_tag = unindented.strip_prefix(&heredoc.tag);
            if after_tag == Some("") || line == heredoc.tag {
                return body;
            }
            if let Some(after) = after_tag.filter(|after| self.in_brackets && after.contains(')')) {
                self.rest = line_start;
                self.eat_token(&line[..line.len() - after.len()]);
                return body;
            }
        }
        start
    }

    /// Reads past the end of a line, and if it `joins`, of those that continue it.
    fn line(&mut self, joins: bool) -> String {
        let mut joined = String::new();
        loop {
            let line = self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            joined.push_str(line);
            if !(self.eat("\n") && joins && backslashes % 2 == 1) {
                return joined;
            }
            joined.pop();
        }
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
