//! Canonical JSON: RFC 8785, except that a lone surrogate stays a `\udXXX` escape.
//!
//! The host hands plugins lone surrogates and values nested 100,000 deep, and `serde_json` refuses
//! both. So this module reads JSON text itself, into a flat list of nodes, and never recurses.

mod parse;
mod string;
mod value;

pub use parse::{Document, ParseError, Parser};
pub use string::HostString;
pub(crate) use string::plain_prefix;
pub use value::Value;

/// The canonical form of a JSON text.
pub fn canonicalize(text: &str) -> Result<String, ParseError> {
    Ok(Parser::default().parse(text)?.canonical())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TokenKind {
    Null,
    True,
    False,
    Number,
    /// A string without a backslash, whose bytes are its content.
    PlainString,
    EscapedString,
    Array,
    Object,
}

/// Node 0 is the root, so no link ever points to it.
const NO_NODE: u32 = 0;

/// One value or object key. A key's value is the node that follows it in the list.
#[derive(Clone, Copy, Debug)]
struct Node {
    kind: TokenKind,
    /// The source text of this node is its canonical form already.
    verbatim: bool,
    start: u32,
    end: u32,
    /// A container's first item, or its first key in canonical order.
    first: u32,
    next: u32,
}

impl Node {
    fn source<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize..self.end as usize]
    }

    /// What stands between the quotes of a string node.
    fn body<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize + 1..self.end as usize - 1]
    }
}
