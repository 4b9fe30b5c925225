//! Splits one complete command into the tokens that brush-parser's grammar takes.
//!
//! The grammar sees only operators and reserved words. Any other word is read here and shown to it
//! as `_`, so no text can make it recurse or backtrack.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::heredoc::Heredoc;
use super::word::name_length;
use super::{Read, Reader, Word};
use crate::checks::Unanalysed;
use crate::checks::limits::{MAX_NAME_BYTES, token_bytes};

/// Each before those that it starts with.
const OPERATORS: &[&str] = &[
    "\n", "(", ")", ";;&", ";;", ";&", ";", "&&", "&>>", "&>", "&", "||", "|&", "|", "<<<", "<<-",
    "<<", "<&", "<>", "<", ">>", ">&", ">|", ">",
];

/// Stands among the open constructs for the `}` that ends the body of a `for` loop.
const END_OF_BODY: &str = "done as }";

#[derive(Default)]
pub struct Tokens {
    pub tokens: Vec<Token>,
    /// What each token stands for. A token's position is its index.
    pub words: Vec<Word>,
}

/// What a complete command ended at.
#[derive(PartialEq, Eq)]
pub enum End {
    Line,
    Text,
    /// A `)` that it did not open.
    Bracket,
}

/// Where the next word stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Where words are reserved.
    Command,
    /// After redirections alone.
    Redirected,
    /// Right after an assignment, before the program.
    Assigned,
    /// After an assignment and then a redirection, where bash no longer reads a subscript as one piece.
    Prefix,
    Argument,
    /// After `for`, `select` or `function`.
    Name,
    /// After `case`.
    Subject,
    AfterSubject,
    /// Before the patterns of an arm.
    Arm,
    Pattern,
}

pub struct Tokenizer<'r, 'a> {
    reader: &'r mut Reader<'a>,
    found: Tokens,
    place: Place,
    /// The token that will close each open construct.
    open: Vec<&'static str>,
    /// A command or a function's body has to follow, on this line or a later one.
    is_unfinished: bool,
    /// Each with the index of its word.
    heredocs: Vec<(Heredoc, usize)>,
}

impl<'r, 'a> Tokenizer<'r, 'a> {
    pub fn complete_command(reader: &'r mut Reader<'a>) -> Read<(Tokens, End)> {
        let mut tokenizer = Self {
            reader,
            found: Tokens::default(),
            place: Place::Command,
            open: Vec::new(),
            is_unfinished: false,
            heredocs: Vec::new(),
        };
        loop {
            if let Some(end) = tokenizer.next()? {
                return Ok((tokenizer.found, end));
            }
        }
    }

    fn next(&mut self) -> Read<Option<End>> {
        self.reader.skip_blanks_and_comment();
        if self.reader.rest.is_empty() {
            return Ok(Some(End::Text));
        }
        if self.place == Place::Command && self.arithmetic()? {
            return Ok(None);
        }
        if self.place == Place::Command && self.reader.after("!(").is_some() {
            self.reader.take(1);
            self.keywords(&["!"])?;
        } else if self.reader.is_at_word() {
            self.word()?;
        } else {
            return self.operator();
        }
        Ok(None)
    }

    fn operator(&mut self) -> Read<Option<End>> {
        let operator = self.read_operator()?;
        match (operator, self.place) {
            ("\n", _) => return self.end_of_line(),
            ("(", Place::Arm) | ("|", Place::Pattern) => {
                self.push_operator(operator)?;
                self.place = Place::Pattern;
            }
            (")", Place::Pattern) => self.separator(operator, Place::Command)?,
            ("(", _) => self.opening_bracket()?,
            (")", _) if self.open.is_empty() && self.heredocs.is_empty() => {
                return Ok(Some(End::Bracket));
            }
            (")", _) => {
                self.close(")")?;
                self.separator(operator, Place::Command)?;
            }
            (";;" | ";&" | ";;&", _) => self.separator(operator, Place::Arm)?,
            (";" | "&", _) => self.separator(operator, Place::Command)?,
            ("&&" | "||" | "|" | "|&", _) => {
                self.separator(operator, Place::Command)?;
                self.is_unfinished = true;
            }
            _ => self.redirection(operator)?,
        }
        Ok(None)
    }

    fn read_operator(&mut self) -> Read<&'static str> {
        let found = OPERATORS
            .iter()
            .find(|operator| self.reader.eat_token(operator));
        found.copied().ok_or(Unanalysed::Syntax)
    }

    fn separator(&mut self, operator: &str, next: Place) -> Read {
        self.place = next;
        self.push_operator(operator)
    }

    fn end_of_line(&mut self) -> Read<Option<End>> {
        self.read_heredocs()?;
        if self.open.is_empty() && !self.is_unfinished && !self.found.tokens.is_empty() {
            return Ok(Some(End::Line));
        }
        if !matches!(self.place, Place::AfterSubject | Place::Arm) {
            self.place = Place::Command;
        }
        if self.last().is_some_and(|last| last != "\n") {
            let is_unfinished = self.is_unfinished;
            self.push_operator("\n")?;
            self.is_unfinished = is_unfinished;
        }
        Ok(None)
    }

    fn read_heredocs(&mut self) -> Read {
        for (heredoc, index) in self.heredocs.drain(..) {
            self.found.words[index] = self.reader.heredoc(&heredoc)?;
        }
        Ok(())
    }

    fn opening_bracket(&mut self) -> Read {
        self.separator("(", Place::Command)?;
        self.reader.skip_blanks();
        if self.reader.eat(")") {
            self.push_operator(")")?;
            self.is_unfinished = true;
            return Ok(());
        }
        self.open(")")?;
        // The grammar takes `( (` for arithmetic.
        self.push_operator("\n")
    }

    /// A heredoc is passed on as a here-string, whose word is filled in at the end of the line.
    fn redirection(&mut self, operator: &str) -> Read {
        self.reader.skip_blanks();
        let (mut target, raw) = self.reader.word()?;
        if matches!(operator, "<<" | "<<-") {
            self.push_operator("<<<")?;
            let heredoc = Heredoc::new(operator, &target, &raw)?;
            self.heredocs.push((heredoc, self.found.words.len()));
            target = Word::default();
        } else {
            self.push_operator(operator)?;
        }
        self.place = match self.place {
            Place::Command => Place::Redirected,
            Place::Assigned => Place::Prefix,
            other => other,
        };
        self.push_word("_", target)
    }

    fn word(&mut self) -> Read {
        let (mut word, raw) = match self.place {
            Place::Command | Place::Redirected | Place::Assigned => {
                self.reader.subscripted_word(true)?
            }
            _ => self.reader.word()?,
        };
        let raw = raw.as_str();
        if self.reader.rest.starts_with(['<', '>'])
            && let Some(number) = descriptor(raw)
        {
            return self.push(Token::Word, &number.to_string(), word, 1);
        }
        if self.place == Place::Command && self.reserved(raw)? {
            return Ok(());
        }
        let assigned = assignment(raw);
        if assigned.is_some() && raw.ends_with('=') && self.reader.rest.starts_with('(') {
            self.reader.array(&mut word)?;
        }
        let (text, next) = match (self.place, &assigned) {
            (Place::Command | Place::Redirected | Place::Assigned, Some(start)) => {
                (start.as_str(), Place::Assigned)
            }
            (Place::Prefix, Some(start)) => (start.as_str(), Place::Prefix),
            (Place::Command, _) if self.last() == Some("coproc") => ("_", Place::Command),
            (
                Place::Command
                | Place::Redirected
                | Place::Assigned
                | Place::Prefix
                | Place::Argument,
                _,
            ) => ("_", Place::Argument),
            (Place::Name, _) => (raw, Place::Command),
            (Place::Subject, _) => ("_", Place::AfterSubject),
            (Place::AfterSubject, _) if raw == "in" => (raw, Place::Arm),
            (Place::AfterSubject, _) => return Err(Unanalysed::Syntax),
            (Place::Arm, _) if raw == "esac" => return self.reserved(raw).map(drop),
            (Place::Arm | Place::Pattern, _) => ("_", Place::Pattern),
        };
        if text.len() > MAX_NAME_BYTES {
            return Err(Unanalysed::TooComplex);
        }
        self.push_word(text, word)?;
        self.is_unfinished = self.place == Place::Name;
        self.place = next;
        Ok(())
    }

    /// Reads the word as a reserved one, if it is one.
    fn reserved(&mut self, word: &str) -> Read<bool> {
        self.reader.skip_blanks();
        let rest = self.reader.rest;
        let (shown, closer, next): (&[&str], _, _) = match word {
            // Braces may stand for the `do` and `done` of a `for` loop.
            "do" | "{" if self.open.last() == Some(&"do") => {
                self.close("do")?;
                let closer = if word == "do" { "done" } else { END_OF_BODY };
                (&["do"], Some(closer), Place::Command)
            }
            "}" if self.open.last() == Some(&END_OF_BODY) => {
                self.close(END_OF_BODY)?;
                (&["done"], None, Place::Command)
            }
            "!" | "then" | "elif" | "else" | "do" => (&[word], None, Place::Command),
            "in" => (&[word], None, Place::Argument),
            "function" => (&[word], None, Place::Name),
            "{" => (&[word], Some("}"), Place::Command),
            "if" => (&[word], Some("fi"), Place::Command),
            "while" | "until" => (&[word], Some("done"), Place::Command),
            "for" if self.reader.after("((").is_some() => (&["while"], Some("do"), Place::Command),
            "for" | "select" => (&["for"], Some("do"), Place::Name),
            // Without the braces, the grammar takes `esac )` and `esac |` for a pattern.
            "case" => (&["{", word], Some("esac"), Place::Subject),
            "esac" => {
                self.close(word)?;
                (&[word, "}"], None, Place::Command)
            }
            "}" | "fi" | "done" => {
                self.close(word)?;
                (&[word], None, Place::Command)
            }
            // It nests, and nothing closes it.
            "coproc" => {
                self.reader.descend()?;
                (&[word], None, Place::Command)
            }
            "time" => {
                let options = ["-p", "--"].map(|option| self.reader.eat_word(option));
                // With any other option, `time` is taken for the program of that name.
                if !options.contains(&true) && rest.starts_with('-') {
                    return Ok(false);
                }
                // With no command to time, it succeeds.
                self.reader.skip_blanks_and_comment();
                let next = self.reader.rest.chars().next();
                if next.is_none_or(|next| matches!(next, '\n' | ';')) {
                    self.push_word("_", Word::text("true"))?;
                    self.place = Place::Argument;
                }
                return Ok(true);
            }
            "[[" => return self.test().map(|()| true),
            _ => return Ok(false),
        };
        if let Some(closer) = closer {
            self.open(closer)?;
        }
        self.place = next;
        for text in shown {
            self.push_word(text, Word::text(word))?;
        }
        Ok(true)
    }

    /// Passes `(( a ))` on as `{ let a; }`.
    fn arithmetic(&mut self) -> Read<bool> {
        let mut expression = Word::default();
        if !self.reader.arithmetic(&mut expression)? {
            return Ok(false);
        }
        self.keywords(&["{", "let"])?;
        self.push_word("_", expression)?;
        self.push_operator(";")?;
        self.keywords(&["}"])?;
        Ok(true)
    }

    /// Passes `[[ a ]]` on as `{ [ a; }`, with its operators as words.
    fn test(&mut self) -> Read {
        self.keywords(&["{", "["])?;
        let (mut may_be_skipped, mut is_after_match) = (false, false);
        loop {
            self.reader.skip_blanks_and_comment();
            if self.reader.eat_word("]]") {
                break;
            }
            let mut word = if std::mem::take(&mut is_after_match) {
                self.reader.regular_expression()?
            } else if self.reader.is_at_word() {
                let (word, raw) = self.reader.word()?;
                is_after_match = raw == "=~";
                word
            } else {
                let operator = self.read_operator()?;
                may_be_skipped |= matches!(operator, "&&" | "||");
                if operator == "\n" {
                    self.read_heredocs()?;
                    continue;
                }
                Word::text(operator)
            };
            if may_be_skipped {
                word.make_uncertain();
            }
            self.push_word("_", word)?;
        }
        self.push_operator(";")?;
        self.keywords(&["}"])
    }

    fn open(&mut self, closer: &'static str) -> Read {
        self.open.push(closer);
        self.reader.descend()
    }

    fn close(&mut self, closer: &str) -> Read {
        let closed = self.open.pop_if(|expected| *expected == closer);
        closed.ok_or(Unanalysed::Syntax)?;
        self.reader.depth -= 1;
        Ok(())
    }

    fn last(&self) -> Option<&str> {
        self.found.tokens.last().map(Token::to_str)
    }

    fn keywords(&mut self, words: &[&str]) -> Read {
        words
            .iter()
            .try_for_each(|text| self.push_word(text, Word::text(text)))
    }

    fn push_word(&mut self, text: &str, word: Word) -> Read {
        self.push(Token::Word, text, word, 0)
    }

    fn push_operator(&mut self, text: &str) -> Read {
        self.push(Token::Operator, text, Word::default(), 0)
    }

    /// A token of `width` 1 touches the next, which is how the grammar knows a descriptor.
    fn push(
        &mut self,
        kind: fn(String, SourceSpan) -> Token,
        text: &str,
        mut word: Word,
        width: usize,
    ) -> Read {
        let cases = self.open.iter().filter(|closer| **closer == "esac").count();
        self.reader.budget.spend(token_bytes(cases))?;
        let position = |offset| {
            Arc::new(SourcePosition {
                index: self.found.tokens.len() + offset,
                ..SourcePosition::default()
            })
        };
        let (start, end) = (position(0), position(width));
        let token = kind(text.to_owned(), SourceSpan { start, end });
        word.0.shrink_to_fit();
        self.found.tokens.push(token);
        self.found.words.push(word);
        self.is_unfinished = false;
        Ok(())
    }
}

/// The descriptor that a word names before a redirection. For `{name}`, bash picks one from 10 up.
fn descriptor(raw: &str) -> Option<i32> {
    match raw.as_bytes() {
        [b'0'..=b'9', ..] => raw.parse().ok(),
        [b'{', name @ .., b'}'] if name_length(&raw[1..]) == name.len() && !name.is_empty() => {
            Some(10)
        }
        _ => None,
    }
}

/// `name=` if the word sets a variable, and `name+=` if it changes a part of one.
fn assignment(raw: &str) -> Option<String> {
    let (name, rest) = raw.split_at(name_length(raw));
    let sets_element = rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+="));
    match name.as_bytes() {
        [] | [b'0'..=b'9', ..] => None,
        _ if rest.starts_with('=') => Some(format!("{name}=")),
        _ if rest.starts_with("+=") || sets_element => Some(format!("{name}+=")),
        _ => None,
    }
}
