//! Reads a word: removes its quotes, and finds the variables and substitutions in it.

use super::{CONTINUATION, Read, Reader};
use crate::checks::Unanalysed;
use crate::checks::limits::PART_BYTES;
use crate::checks::syntax::{Node, Part, Word};

/// The expansions that bash reads whole while it looks for a closing bracket. In the others it only
/// counts brackets and skips quotes, so it knows no comment or heredoc there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nested {
    /// In `${ }` and a subscript.
    All,
    /// In `(( ))` and `$[ ]`.
    Substitutions,
    /// In an extended pattern and a regular expression.
    None,
}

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
            [b'<' | b'>', ..] => self.is_before_bracket(),
            [] | [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')', ..] => false,
            _ => true,
        }
    }

    /// Whether `(` follows the next character, which is ASCII.
    fn is_before_bracket(&self) -> bool {
        self.rest[1..]
            .trim_start_matches(CONTINUATION)
            .starts_with('(')
    }

    /// The next word, and its source text without continuations.
    pub(super) fn word(&mut self) -> Read<(Word, String)> {
        if !self.is_at_word() {
            return Err(Unanalysed::Syntax);
        }
        self.rest_of_word(self.rest, Word::default())
    }

    /// The next word where it may assign to an element. There a subscript runs to its `]`, past
    /// blanks and operators, as in `a[1 << 2]=b`. `is_named` is false in the `( … )` of an array.
    pub(super) fn subscripted_word(&mut self, is_named: bool) -> Read<(Word, String)> {
        let (start, mut word) = (self.rest, Word::default());
        let (mut name, mut rest) = (String::new(), start);
        while let length @ 1.. = name_length(rest) {
            name.push_str(&rest[..length]);
            rest = rest[length..].trim_start_matches(CONTINUATION);
        }
        let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
        let opening = name + "[";
        if !(if is_named { is_name } else { opening == "[" }) || !self.eat_token(&opening) {
            return self.word();
        }
        word.push_str(&opening);
        self.enclosed(&mut word, "]", Nested::All)?;
        word.push(']');
        self.rest_of_word(start, word)
    }

    fn rest_of_word(&mut self, start: &'a str, mut word: Word) -> Read<(Word, String)> {
        while self.is_at_word() {
            match self.rest.as_bytes() {
                [b'<' | b'>', ..] => {
                    self.take(1);
                    self.eat_token("(");
                    let (node, source) = self.substitution()?;
                    self.add_code(&mut word, Node::Background(Box::new(node)), source)?;
                }
                // An earlier call in the same shell may have turned `extglob` on.
                [b'?' | b'*' | b'+' | b'@' | b'!', ..] if self.is_before_bracket() => {
                    word.push_str(self.take(1));
                    self.group(&mut word)?;
                }
                _ => self.piece(&mut word, false)?,
            }
        }
        Ok((word, self.since(start).replace(CONTINUATION, "")))
    }

    /// Reads the `( … )` of an extended pattern or a regular expression.
    fn group(&mut self, word: &mut Word) -> Read {
        self.eat_token("(");
        word.push('(');
        self.enclosed(word, ")", Nested::None)?;
        word.push(')');
        // A substitution may stand in `${a:-…}`.
        word.make_uncertain();
        Ok(())
    }

    /// The word after `=~`, of which `|` and groups are parts.
    pub(super) fn regular_expression(&mut self) -> Read<Word> {
        let mut word = Word::default();
        loop {
            (word, _) = self.rest_of_word(self.rest, word)?;
            match self.rest.as_bytes() {
                [b'(', ..] => self.group(&mut word)?,
                [b'|', ..] => word.push_str(self.take(1)),
                _ => return Ok(word),
            }
        }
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
        while self.eat(CONTINUATION) {}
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
                let (close, nested) = match self.take(1) {
                    "{" => ("}", Nested::All),
                    _ => ("]", Nested::Substitutions),
                };
                let mut inside = Word::default();
                let source = self.enclosed(&mut inside, close, nested)?;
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
            // The start of an extended pattern.
            [b'?' | b'!' | b'@' | b'*', ..] if !quoted && self.is_before_bracket() => "",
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
        if !self.eat_token("((") {
            return Ok(false);
        }
        let source = self.enclosed(&mut inside, ")", Nested::Substitutions)?;
        if !self.eat_token(")") {
            self.budget.spend(source.len())?;
            (self.rest, self.fault) = (start, fault);
            return Ok(false);
        }
        self.add_variable(word, &format!("({source})"), false, inside)?;
        Ok(true)
    }

    /// Reads the `( … )` of an array, and the rest of its word.
    pub(super) fn array(&mut self, word: &mut Word) -> Read {
        let (start, mut inside) = (self.rest, Word::default());
        self.take(1);
        while !self.eat(")") {
            self.skip_blanks_and_comment();
            if !self.eat("\n") && !self.rest.starts_with(')') {
                let element = self.subscripted_word(false)?.0.0.into_iter();
                inside.0.extend(element.filter(Part::is_code));
            }
        }
        self.add_variable(word, self.since(start), false, inside)?;
        (*word, _) = self.rest_of_word(self.rest, std::mem::take(word))?;
        Ok(())
    }

    /// Reads past the `close` that ends an open bracket, and returns the source text before it.
    /// Braces alone do not nest.
    fn enclosed(&mut self, word: &mut Word, close: &str, nested: Nested) -> Read<&'a str> {
        self.nested(|reader| {
            let (start, mut level) = (reader.rest, 0_usize);
            loop {
                match (reader.rest.as_bytes(), close) {
                    ([b'(', ..], ")") | ([b'[', ..], "]") => level += 1,
                    _ if !reader.rest.starts_with(close) => {}
                    _ if level > 0 => level -= 1,
                    _ => break,
                }
                reader.enclosed_piece(word, nested)?;
            }
            let source = reader.since(start);
            reader.take(1);
            Ok(source)
        })
    }

    fn enclosed_piece(&mut self, word: &mut Word, nested: Nested) -> Read {
        let is_at = |token| self.after(token).is_some();
        match (self.rest.as_bytes(), nested) {
            // Only newer versions of bash read a process substitution here.
            ([b'<' | b'>', ..], Nested::All) if self.is_before_bracket() => {
                Err(Unanalysed::TooComplex)
            }
            ([b'$', ..], Nested::Substitutions | Nested::None) if is_at("${") || is_at("$[") => {
                word.push_str(self.take(1));
                Ok(())
            }
            ([b'$', ..], Nested::None) if is_at("$(") && !is_at("$((") => {
                self.eat_token("$(");
                let (node, source) = self.counted_substitution(nested)?;
                self.add_code(word, node, source)
            }
            _ => self.piece(word, false),
        }
    }

    /// The commands after an opening bracket, and their source text.
    fn substitution(&mut self) -> Read<(Node, &'a str)> {
        if self.after("(").is_some() {
            return self.counted_substitution(Nested::Substitutions);
        }
        self.nested(|reader| {
            let (start, mut nodes) = (reader.rest, Vec::new());
            reader.in_brackets = true;
            reader.commands(&mut nodes)?;
            let source = reader.since(start);
            Ok((Node::Sequence(nodes), &source[..source.len() - 1]))
        })
    }

    /// A substitution whose end bash finds by counting brackets, and which it parses only to run it.
    fn counted_substitution(&mut self, nested: Nested) -> Read<(Node, &'a str)> {
        let source = self.enclosed(&mut Word::default(), ")", nested)?;
        Ok((self.apart(source, |reader| reader.script())?, source))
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
