//! Which lines a `grep` lets through.

use regex::RegexBuilder;

const MAX_PATTERN_BYTES: usize = 1024;
const MAX_COMPILED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    Basic,
    Extended,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub alternatives: Vec<String>,
    pub syntax: Syntax,
    pub ignores_case: bool,
    pub inverts: bool,
}

impl Pattern {
    /// Those of `lines` that surely get through. None does if the pattern cannot be read.
    pub fn keep<'a>(&self, mut lines: Vec<&'a str>) -> Vec<&'a str> {
        let translate = |text: &String| match self.syntax {
            Syntax::Fixed => Some(regex::escape(text)),
            _ => translated(text, self.syntax),
        };
        let source = Option::<Vec<_>>::from_iter(self.alternatives.iter().map(translate))
            .map(|alternatives| alternatives.join("|"))
            .filter(|source| source.len() <= MAX_PATTERN_BYTES && !source.contains('\n'));
        let regex = source.and_then(|source| {
            RegexBuilder::new(&source)
                .case_insensitive(self.ignores_case)
                .size_limit(MAX_COMPILED_BYTES)
                .build()
                .ok()
        });
        lines.retain(|line| {
            regex
                .as_ref()
                .is_some_and(|regex| regex.is_match(line) != self.inverts)
        });
        lines
    }
}

/// A basic expression escapes its operators. `\d` and `\t` mean one thing to GNU grep and another
/// to the rest.
fn translated(text: &str, syntax: Syntax) -> Option<String> {
    let mut source = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let is_escaped = character == '\\';
        let character = if is_escaped {
            characters.next()?
        } else {
            character
        };
        if is_escaped && character.is_alphanumeric() && !"sSwWb".contains(character) {
            return None;
        }
        if is_escaped != (syntax == Syntax::Basic && "|(){}+?".contains(character)) {
            source.push('\\');
        }
        source.push(character);
    }
    Some(source)
}
