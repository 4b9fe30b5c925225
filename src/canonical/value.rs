//! A read-only view of a parsed text, and its canonical form.

use std::borrow::Cow;
use std::ops::Range;

use super::{NO_NODE, Node, TokenKind, string};

/// One value inside a parsed text. An accessor for another kind of value gives nothing.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    text: &'a str,
    nodes: &'a [Node],
    index: u32,
}

impl<'a> Value<'a> {
    pub(super) fn root(text: &'a str, nodes: &'a [Node]) -> Self {
        Self {
            text,
            nodes,
            index: 0,
        }
    }

    /// The value as it was written.
    pub fn source(self) -> &'a str {
        self.node().source(self.text)
    }

    /// Where [`source`](Self::source) stands in the parsed text.
    pub fn span(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    /// Whether [`source`](Self::source) is the canonical form.
    pub fn is_canonical(self) -> bool {
        self.node().verbatim
    }

    pub fn is_null(self) -> bool {
        self.node().kind == TokenKind::Null
    }

    pub fn is_object(self) -> bool {
        self.node().kind == TokenKind::Object
    }

    pub fn is_array(self) -> bool {
        self.node().kind == TokenKind::Array
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.node().kind {
            TokenKind::True => Some(true),
            TokenKind::False => Some(false),
            _ => None,
        }
    }

    pub fn as_f64(self) -> Option<f64> {
        (self.node().kind == TokenKind::Number).then(|| self.source().parse().ok())?
    }

    /// A whole number within JavaScript's safe range, however it is spelled.
    pub fn as_i64(self) -> Option<i64> {
        let spelled_otherwise = || self.as_f64().filter(|number| number.fract() == 0.0);
        let whole = (self.source().parse().ok()).or_else(|| Some(spelled_otherwise()? as i64))?;
        (whole.unsigned_abs() < 1 << 53).then_some(whole)
    }

    pub fn as_u64(self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    /// A string's content, with U+FFFD for each lone surrogate. Digests keep those apart.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let node = self.node();
        match node.kind {
            TokenKind::PlainString => Some(node.body(self.text).into()),
            TokenKind::EscapedString => Some(string::unescape(node.body(self.text)).into()),
            _ => None,
        }
    }

    /// An object's member. The search is linear.
    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        let mut members = self.members();
        let (_, value) = members.find(|(name, _)| name.as_str().as_deref() == Some(key))?;
        Some(value)
    }

    /// The value at the end of a path of keys.
    pub fn path(self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(TokenKind::Array)
    }

    /// An object's keys and values, in canonical order.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        (self.children(TokenKind::Object)).map(|key| (key, key.at(key.index + 1)))
    }

    pub fn canonical(self) -> String {
        let mut out = String::with_capacity(self.source().len());
        self.write_canonical(&mut out);
        out
    }

    /// Appends the canonical form to `out`.
    pub fn write_canonical(self, out: &mut String) {
        // For each container being written: whether it is an object, and its next child.
        let mut open: Vec<(bool, u32)> = Vec::new();
        let mut value = self;
        loop {
            let mut separator = ",";
            if let Some(container) = value.write_start(out) {
                open.push(container);
                separator = "";
            }
            value = loop {
                let Some((is_object, child)) = open.last_mut() else {
                    return;
                };
                if *child == NO_NODE {
                    out.push(if *is_object { '}' } else { ']' });
                    open.pop();
                    separator = ",";
                    continue;
                }
                let member = self.at(*child);
                *child = member.node().next;
                out.push_str(separator);
                if !*is_object {
                    break member;
                }
                member.write_start(out);
                out.push(':');
                break self.at(member.index + 1);
            };
        }
    }

    /// Writes the whole value, or only the opening bracket of a container that needs rewriting.
    #[inline]
    fn write_start(self, out: &mut String) -> Option<(bool, u32)> {
        let node = self.node();
        match node.kind {
            _ if node.verbatim => out.push_str(self.source()),
            TokenKind::Array | TokenKind::Object => {
                let is_object = node.kind == TokenKind::Object;
                out.push(if is_object { '{' } else { '[' });
                return Some((is_object, node.first));
            }
            TokenKind::EscapedString => string::rewrite(node.body(self.text), out),
            _ => match self.as_f64() {
                Some(number) => out.push_str(ryu_js::Buffer::new().format(number)),
                None => out.push_str(self.source()),
            },
        }
        None
    }

    #[inline]
    fn children(self, of: TokenKind) -> impl Iterator<Item = Self> {
        let linked = move |index| (index != NO_NODE).then(|| self.at(index));
        let first = linked(self.node().first).filter(|_| self.node().kind == of);
        std::iter::successors(first, move |child| linked(child.node().next))
    }

    #[inline]
    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    #[inline]
    fn node(self) -> &'a Node {
        &self.nodes[self.index as usize]
    }
}

impl std::fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.source())
    }
}
