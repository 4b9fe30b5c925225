//! YAML as texts, lists and mappings that know their lines. Every scalar stays the text that was
//! typed, so that `true` and `1.10` can be a command and a folder.

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, StrInput};

use super::ProjectError;

const MAX_DEPTH: usize = 16;
/// YAML reads `*.md` as an alias and `!keep.md` as a tag.
const QUOTE_IT: &str = "put a value that begins with * or ! in quotes";

pub(super) struct Node {
    line: usize,
    value: Value,
}

enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    /// Keys and values in turn.
    Mapping(Vec<Node>),
}

type Events<'a> = Parser<'a, StrInput<'a>>;

pub(super) fn parse(text: &str) -> Result<Node, ProjectError> {
    let mut events = Parser::new_from_str(text);
    let mut root = None;
    while let Some((event, span)) = events.next().transpose().map_err(syntax_error)? {
        match event {
            Event::DocumentStart(_) if root.is_some() => {
                return Err(error_at(span.start.line(), "a second document begins here"));
            }
            Event::DocumentStart(_) => root = next_node(&mut events, 0)?,
            _ => {}
        }
    }
    Ok(root.unwrap_or(Node {
        line: 1,
        value: Value::Empty,
    }))
}

/// `None` at the end of the list or mapping that is being read.
fn next_node(events: &mut Events<'_>, depth: usize) -> Result<Option<Node>, ProjectError> {
    let Some((event, span)) = events.next().transpose().map_err(syntax_error)? else {
        return Ok(None);
    };
    let line = span.start.line();
    let mut children = || match depth {
        MAX_DEPTH => Err(error_at(
            line,
            format!("this is nested more than {MAX_DEPTH} deep"),
        )),
        _ => std::iter::from_fn(|| next_node(events, depth + 1).transpose()).collect(),
    };
    let value = match event {
        Event::Alias(_) | Event::Scalar(.., Some(_)) => return Err(error_at(line, QUOTE_IT)),
        Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "~" | "null") => {
            Value::Empty
        }
        Event::Scalar(text, ..) if text.trim().is_empty() => Value::Empty,
        Event::Scalar(text, ..) => Value::Text(text.trim().to_owned()),
        Event::SequenceStart(..) => Value::List(children()?),
        Event::MappingStart(..) => Value::Mapping(children()?),
        _ => return Ok(None),
    };
    Ok(Some(Node { line, value }))
}

impl Node {
    pub fn error(&self, cause: impl ToString) -> ProjectError {
        error_at(self.line, cause)
    }

    pub fn text(&self) -> Result<&str, ProjectError> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("expected a text here")),
        }
    }

    /// A value that is no list stands for a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The value of each of `keys`, unless it is absent or empty. Any other key is an error.
    pub fn members<const N: usize>(
        &self,
        keys: [&str; N],
    ) -> Result<[Option<&Self>; N], ProjectError> {
        let expected = format!("expected the keys {}", keys.join(", "));
        let pairs = match &self.value {
            Value::Mapping(nodes) => nodes.as_chunks().0,
            Value::Empty => &[],
            _ => return Err(self.error(expected)),
        };
        let mut values = [None; N];
        for [key, value] in pairs {
            let name = key.text()?;
            let place = keys
                .iter()
                .position(|known| name.eq_ignore_ascii_case(known));
            let place =
                place.ok_or_else(|| key.error(format!("`{name}` is no key here; {expected}")))?;
            if values[place].replace(value).is_some() {
                return Err(key.error(format!("`{name}` is given twice")));
            }
        }
        Ok(values.map(|value| value.filter(|it| !matches!(it.value, Value::Empty))))
    }
}

fn error_at(line: usize, cause: impl ToString) -> ProjectError {
    ProjectError {
        line,
        cause: cause.to_string(),
    }
}

fn syntax_error(error: ScanError) -> ProjectError {
    let cause = match error.info() {
        info if info.contains("anchor") || info.contains(" tag") => QUOTE_IT,
        info => info,
    };
    error_at(error.marker().line(), cause)
}
