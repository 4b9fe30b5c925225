//! Removes the quotes from a bash word and finds the variables and substitutions in it.
//!
//! brush-parser's own word grammar backtracks exponentially on nested expansions, and keeps the
//! words that it has seen in a process-wide cache. The tokenizer has already delimited the word,
//! so one pass is enough here.

use std::sync::LazyLock;

use regex::Regex;

use super::{Node, Part, Word, bash};
use crate::checks::Unanalysed;

static HEREDOC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\A<<-?[ \t]*\\?['"]?([A-Za-z_][0-9A-Za-z_.-]*)"#).expect("a valid pattern")
});

pub fn parse(raw: &str, depth: usize) -> Result<Word, Unanalysed> {
    let mut word = Word::default();
    let mut quoted = false;
    let mut rest = raw;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '"' => quoted = !quoted,
            '\'' if !quoted => {
                let (text, after) = rest.split_once('\'').unwrap_or((rest, ""));
                word.0.push(Part::Text(text.to_owned()));
                rest = after;
            }
            '\\' => match rest.chars().next() {
                Some(next) if !quoted || "$`\"\\".contains(next) => {
                    word.push(next);
                    rest = &rest[next.len_utf8()..];
                }
                _ => word.push('\\'),
            },
            '`' => {
                let (code, after) = until_unescaped(rest, b'`');
                word.0.push(substitution(code, depth)?);
                rest = after;
            }
            '$' => rest = expansion(rest, quoted, depth, &mut word)?,
            _ => word.push(character),
        }
    }
    Ok(word)
}

/// Reads what follows a `$` into `word`, and returns the remainder.
fn expansion<'a>(
    text: &'a str,
    quoted: bool,
    depth: usize,
    word: &mut Word,
) -> Result<&'a str, Unanalysed> {
    let variable = |name: &str| Part::Variable {
        name: name.to_owned(),
        splits: !quoted,
    };
    let (part, rest) = match text.as_bytes() {
        [b'(', b'(', ..] => {
            let (expression, rest) = until_closed(&text[1..], b'(', b')');
            (variable(expression), rest)
        }
        [b'(', ..] => {
            let (code, rest) = until_closed(&text[1..], b'(', b')');
            (substitution(code, depth)?, rest)
        }
        [b'{', ..] => {
            let (name, rest) = until_closed(&text[1..], b'{', b'}');
            (variable(name), rest)
        }
        [b'\'', ..] if !quoted => {
            let (body, rest) = until_unescaped(&text[1..], b'\'');
            (
                Part::Text(body.replace("\\n", "\n").replace("\\'", "'")),
                rest,
            )
        }
        [b'?' | b'!' | b'$' | b'#' | b'@' | b'*' | b'0'..=b'9', ..] => {
            (variable(&text[..1]), &text[1..])
        }
        _ => match text
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            .count()
        {
            0 => (Part::Text("$".into()), text),
            length => (variable(&text[..length]), &text[length..]),
        },
    };
    word.0.push(part);
    Ok(rest)
}

/// A substitution runs in a subshell, so one that does not parse cannot disturb the flow of the
/// line around it, and stands as an unknown program.
fn substitution(code: &str, depth: usize) -> Result<Part, Unanalysed> {
    let node = match bash::parse(code, depth + 1) {
        Err(Unanalysed::Syntax) => Node::command(vec![Word::text("$")]),
        parsed => parsed?,
    };
    Ok(Part::Substitution(node, code.to_owned()))
}

/// Splits at the first `end` that no backslash escapes.
fn until_unescaped(text: &str, end: u8) -> (&str, &str) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate() {
        if byte == end && !escaped {
            return (&text[..index], &text[index + 1..]);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (text, "")
}

/// Splits at the `close` that ends an open bracket, passing over quotes and heredocs.
fn until_closed(text: &str, open: u8, close: u8) -> (&str, &str) {
    let offset = |rest: &str| text.len() - rest.len();
    let mut level = 1_usize;
    let mut tag = None;
    let mut index = 0;
    while let Some(&byte) = text.as_bytes().get(index) {
        index += 1;
        match byte {
            b'\\' => index += 1,
            b'\'' => index = offset(text[index..].split_once('\'').map_or("", |(_, rest)| rest)),
            b'"' => index = offset(until_unescaped(&text[index..], b'"').1),
            b'<' if text[index..].starts_with("<<") => index += 2,
            b'<' => {
                tag = HEREDOC
                    .captures(&text[index - 1..])
                    .map(|found| found.extract::<1>().1[0])
                    .or(tag)
            }
            b'\n' => {
                index += tag
                    .take()
                    .map_or(0, |tag| heredoc_length(&text[index..], tag))
            }
            _ if byte == open => level += 1,
            _ if byte == close && level == 1 => return (&text[..index - 1], &text[index..]),
            _ if byte == close => level -= 1,
            _ => {}
        }
    }
    (text, "")
}

fn heredoc_length(text: &str, tag: &str) -> usize {
    text.split_inclusive('\n')
        .take_while(|line| line.trim() != tag)
        .map(str::len)
        .sum()
}
