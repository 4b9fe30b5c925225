//! Reads bash, one complete command at a time, as bash itself does.
//!
//! The grammar is brush-parser's. Its tokenizer is not used: that one recurses without limit, and
//! cannot tell where a substitution or a heredoc ends in every case.
//!
//! tree-sitter-bash would not do. It refuses more valid scripts, ends an `EOF` heredoc at
//! `EOFError`, and silently drops a redirected command after a long pipeline.

mod heredoc;
mod tokens;
mod tree;
mod word;

use super::{Node, Parsed, Word};
use crate::checks::Unanalysed;
use crate::checks::limits::{Budget, MAX_NESTING};
use tokens::{End, Tokenizer};

/// A line continuation. Bash removes each before it looks for tokens, so one may stand inside a token.
const CONTINUATION: &str = "\\\n";

type Read<T = ()> = Result<T, Unanalysed>;

pub fn parse(source: &str, budget: &Budget) -> Parsed {
    let mut reader = Reader {
        rest: source,
        depth: 0,
        in_brackets: false,
        budget,
        fault: None,
    };
    let node = reader.script();
    Parsed {
        node,
        fault: reader.fault,
    }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
    /// It is inside `$( )`, `<( )` or `>( )`.
    in_brackets: bool,
    budget: &'a Budget,
    /// The first fault that reading went on after.
    fault: Option<Unanalysed>,
}

impl<'a> Reader<'a> {
    /// The commands before the first fault, which bash runs all the same.
    fn script(&mut self) -> Node {
        let mut nodes = Vec::new();
        if let Err(fault) = self.commands(&mut nodes) {
            self.fault.get_or_insert(fault);
            nodes.push(Node::unknown());
        }
        Node::Sequence(nodes)
    }

    /// Reads to the end of the text, or past the bracket that closes a substitution.
    fn commands(&mut self, nodes: &mut Vec<Node>) -> Read {
        loop {
            let (tokens, end) = Tokenizer::complete_command(self)?;
            if end != End::Line && (end == End::Bracket) != self.in_brackets {
                return Err(Unanalysed::Syntax);
            }
            nodes.extend(tree::parse(tokens)?);
            if end != End::Line {
                break;
            }
        }
        if nodes.is_empty() {
            nodes.push(Node::nothing());
        }
        Ok(())
    }

    /// Reads a text that bash looks into only once it runs the command around it.
    fn apart<T>(&mut self, text: &str, read: impl FnOnce(&mut Reader<'_>) -> T) -> Read<T> {
        self.nested(|outer| {
            outer.budget.spend(text.len())?;
            let mut inner = Reader {
                rest: text,
                in_brackets: false,
                ..*outer
            };
            let found = read(&mut inner);
            outer.fault = inner.fault;
            Ok(found)
        })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let outer = (self.depth, self.in_brackets);
        let found = self.descend().and_then(|()| read(self));
        (self.depth, self.in_brackets) = outer;
        found
    }

    fn descend(&mut self) -> Read {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            Err(Unanalysed::TooDeep)
        } else {
            Ok(())
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// The rest after `token`, if that comes next, with or without continuations in it.
    fn after(&self, token: &str) -> Option<&'a str> {
        token.chars().try_fold(self.rest, |rest, character| {
            rest.trim_start_matches(CONTINUATION)
                .strip_prefix(character)
        })
    }

    fn eat_token(&mut self, token: &str) -> bool {
        let rest = self.after(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Reads past `word` and the blanks after it, if it is the whole of the next word.
    fn eat_word(&mut self, word: &str) -> bool {
        let start = self.rest;
        let is_found = self.eat_token(word) && {
            self.rest = self.rest.trim_start_matches(CONTINUATION);
            !self.is_at_word()
        };
        match is_found {
            true => self.skip_blanks(),
            false => self.rest = start,
        }
        is_found
    }

    /// What has been read since `start` was the rest.
    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat(CONTINUATION) {}
    }

    fn skip_blanks_and_comment(&mut self) {
        self.skip_blanks();
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }
}
