//! Reads a word: removes its quotes, and finds the variables and substitutions in it.

use super::{Read, Reader};
use crate::checks::Unanalysed;
use crate::checks::limits::PART_BYTES;
use crate::checks::syntax::{Node, Part, Word};

impl Word {
    /// For a word whose substitutions may be skipped, or leave no status.
    pub(super) fn make_uncertain(&mut self) {
        for part in &mut self.0 {
            if let Part::Substitution(node, _) = part
                && !matches!(node, Node::Uncertain(_))
            {
                let inner = std::mem::replace(node, Node::Sequence(Vec::new()));
                *node = Node::Uncertain(Box::new(inner));
            }
        }
    }
}

pub fn name_length(text: &str) -> usize {
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}

impl<'a> Reader<'a> {
    pub(super) fn is_at_word(&self) -> bool {
        match self.rest.as_bytes() {
            [b'<' | b'>', b'(', ..] => true,
            []
            | [
                b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')',
                ..,
            ] => false,
            _ => true,
        }
    }

    /// The next word, and its source text.
    pub(super) fn word(&mut self) -> Read<(Word, &'a str)> {
        if !self.is_at_word() {
            return Err(Unanalysed::Syntax);
        }
        let (start, mut word) = (self.rest, Word::default());
        while self.is_at_word() {
            match self.rest.as_bytes() {
                [b'<' | b'>', b'(', ..] => {
                    self.take(2);
                    let (node, source) = self.substitution()?;
                    self.add_code(&mut word, Node::Background(Box::new(node)), source)?;
                }
                // An earlier call in the same shell may have turned `extglob` on.
                [b'?' | b'*' | b'+' | b'@' | b'!', b'(', ..] => {
                    word.push_str(self.take(2));
                    self.enclosed(&mut word, ")")?;
                    word.push(')');
                }
                _ => self.piece(&mut word, false)?,
            }
        }
        Ok((word, self.since(start).trim_end_matches("\\\n")))
    }

    /// One character, escape, quoted string or expansion.
    pub(super) fn piece(&mut self, word: &mut Word, quoted: bool) -> Read {
        match self.character()? {
            '"' => {
                while !self.eat("\"") {
                    self.piece(word, true)?;
                }
            }
            '\'' if !quoted => {
                let (text, rest) = self.rest.split_once('\'').ok_or(Unanalysed::Syntax)?;
                word.push_str(text);
                self.rest = rest;
            }
            '\\' if self.eat("\n") => {}
            '\\' if self
                .rest
                .starts_with(|next| !quoted || "$`\"\\".contains(next)) =>
            {
                word.push(self.character()?)
            }
            '`' => self.backquoted(word, quoted)?,
            '$' => self.expansion(word, quoted)?,
            other => word.push(other),
        }
        Ok(())
    }

    fn character(&mut self) -> Read<char> {
        let character = self.rest.chars().next().ok_or(Unanalysed::Syntax)?;
        self.take(character.len_utf8());
        Ok(character)
    }

    /// Reads past the first `end` that no backslash escapes. `unescape` gives what a backslash and
    /// the character after it stand for, unless they stay.
    fn escaped_until(
        &mut self,
        end: char,
        unescape: impl Fn(char) -> Option<char>,
    ) -> Read<String> {
        let mut text = String::new();
        loop {
            match self.character()? {
                '\\' => {
                    let next = self.character()?;
                    match unescape(next) {
                        Some(character) => text.push(character),
                        None => text.extend(['\\', next]),
                    }
                }
                character if character == end => return Ok(text),
                character => text.push(character),
            }
        }
    }

    fn backquoted(&mut self, word: &mut Word, quoted: bool) -> Read {
        let code = self.escaped_until('`', |next| {
            ("$`\\".contains(next) || (quoted && next == '"')).then_some(next)
        })?;
        let node = self.apart(&code, |reader| reader.script())?;
        self.add_code(word, node, &code)
    }

    /// Reads what follows a `$`.
    fn expansion(&mut self, word: &mut Word, quoted: bool) -> Read {
        if self.arithmetic(word)? {
            return Ok(());
        }
        let name = match self.rest.as_bytes() {
            [b'(', ..] => {
                self.take(1);
                let (node, source) = self.substitution()?;
                return self.add_code(word, node, source);
            }
            [b'{' | b'[', ..] => {
                let close = if self.take(1) == "{" { "}" } else { "]" };
                let mut inside = Word::default();
                let source = self.enclosed(&mut inside, close)?;
                return self.add_variable(word, source, !quoted, inside);
            }
            [b'\'', ..] if !quoted => {
                self.take(1);
                word.push_str(&self.escaped_until('\'', |next| match next {
                    'n' => Some('\n'),
                    't' => Some('\t'),
                    '\'' | '"' | '\\' => Some(next),
                    _ => None,
                })?);
                return Ok(());
            }
            [b'"', ..] if !quoted => return Ok(()),
            [b'?' | b'!' | b'$' | b'#' | b'@' | b'*' | b'0'..=b'9', ..] => self.take(1),
            _ => self.take(name_length(self.rest)),
        };
        if name.is_empty() {
            word.push('$');
            return Ok(());
        }
        self.add_variable(word, name, !quoted, Word::default())
    }

    /// Reads `(( … ))`, unless the brackets turn out to close apart, as those of subshells do.
    pub(super) fn arithmetic(&mut self, word: &mut Word) -> Read<bool> {
        let (start, fault, mut inside) = (self.rest, self.fault, Word::default());
        if !self.eat("((") {
            return Ok(false);
        }
        match self.enclosed(&mut inside, ")") {
            Ok(source) if self.eat(")") => {
                self.add_variable(word, &format!("({source})"), false, inside)?;
                Ok(true)
            }
            Ok(_) | Err(Unanalysed::Syntax) => {
                // An unclosed quote is searched for to the end of the text.
                self.budget.spend(start.len())?;
                (self.rest, self.fault) = (start, fault);
                Ok(false)
            }
            Err(fault) => Err(fault),
        }
    }

    /// Reads the `( … )` of an array.
    pub(super) fn array(&mut self, word: &mut Word) -> Read {
        let (start, mut inside) = (self.rest, Word::default());
        self.take(1);
        while !self.eat(")") {
            self.skip_blanks_and_comment();
            if !self.eat("\n") && !self.rest.starts_with(')') {
                let element = self.word()?.0.0.into_iter();
                inside.0.extend(element.filter(Part::is_code));
            }
        }
        self.add_variable(word, self.since(start), false, inside)
    }

    /// Reads past the `close` that ends an open bracket, and returns the source text before it.
    /// Braces alone do not nest.
    fn enclosed(&mut self, word: &mut Word, close: &str) -> Read<&'a str> {
        self.nested(|reader| {
            let (start, mut level) = (reader.rest, 0_usize);
            loop {
                match (reader.rest.as_bytes(), close) {
                    ([b'(', ..], ")") | ([b'[', ..], "]") => level += 1,
                    _ if !reader.rest.starts_with(close) => {}
                    _ if level > 0 => level -= 1,
                    _ => break,
                }
                reader.piece(word, false)?;
            }
            let source = reader.since(start);
            reader.take(1);
            Ok(source)
        })
    }

    /// The commands after an opening bracket, and their source text.
    fn substitution(&mut self) -> Read<(Node, &'a str)> {
        self.nested(|reader| {
            let (start, mut nodes) = (reader.rest, Vec::new());
            reader.in_brackets = true;
            reader.commands(&mut nodes)?;
            let source = reader.since(start);
            Ok((Node::Sequence(nodes), &source[..source.len() - 1]))
        })
    }

    fn add_code(&mut self, word: &mut Word, node: Node, source: &str) -> Read {
        self.budget.spend(PART_BYTES + source.len())?;
        word.0.push(Part::Substitution(node, source.to_owned()));
        Ok(())
    }

    /// Adds a variable, or an expression that stands as an unknown one, and the code `inside` it.
    fn add_variable(
        &mut self,
        word: &mut Word,
        name: &str,
        splits: bool,
        mut inside: Word,
    ) -> Read {
        self.budget.spend(PART_BYTES + name.len())?;
        inside.0.retain(Part::is_code);
        inside.make_uncertain();
        let name = if inside.0.is_empty() {
            name.to_owned()
        } else {
            // `eval` reads the name again, and must not find that code twice.
            name.replace(['(', '`'], "")
        };
        word.0.push(Part::Variable { name, splits });
        word.0.append(&mut inside.0);
        Ok(())
    }
}
