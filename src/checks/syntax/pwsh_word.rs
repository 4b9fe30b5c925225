//! Reads the text of PowerShell's words and redirections.

use std::sync::LazyLock;

use regex::Regex;

use super::{Part, Redirect, Stream, Word};
use crate::checks::pattern;

pub static REDIRECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\A([1-6*]?)(>>?)\s*(.*)"));

pub fn variable(name: &str) -> Part {
    Part::Variable {
        name: name.to_ascii_lowercase(),
        splits: false,
    }
}

pub fn redirection(text: &str) -> Vec<Redirect> {
    let Some((_, [number, operator, target])) =
        REDIRECTION.captures(text).map(|found| found.extract())
    else {
        return Vec::new();
    };
    let stream = match number {
        "" | "1" | "*" => Stream::Stdout,
        "2" => Stream::Stderr,
        _ => Stream::Other,
    };
    let mut redirects = vec![match target {
        "&1" => Redirect::Duplicate(stream, Stream::Stdout),
        "&2" => Redirect::Duplicate(stream, Stream::Stderr),
        _ => Redirect::ToFile {
            stream,
            path: unquote(target),
            append: operator == ">>",
        },
    }];
    if number == "*" {
        redirects.push(Redirect::Duplicate(Stream::Stderr, Stream::Stdout));
    }
    redirects
}

pub fn unquote(raw: &str) -> Word {
    let mut word = Word::default();
    let mut quote = None;
    let mut characters = raw.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => match characters.next_if_eq(&character) {
                Some(doubled) => word.push(doubled),
                None => quote = None,
            },
            (_, Some('\'')) => word.push(character),
            ('`', _) => word.push(
                characters
                    .next()
                    .map_or('`', |next| if next == 'n' { '\n' } else { next }),
            ),
            ('$', _) => {
                let in_name = |next: &char| next.is_alphanumeric() || "_:?".contains(*next);
                let name: String = std::iter::from_fn(|| characters.next_if(in_name)).collect();
                word.0.push(variable(&name));
            }
            _ => word.push(character),
        }
    }
    word
}
