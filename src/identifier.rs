//! The only free text that reaches our files: short identifiers.

use std::fmt;

use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 64;

/// An event type, tool name, outcome or error code. Any other text becomes `?`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Identifier(String);

impl Identifier {
    /// Keeps up to 64 ASCII letters, digits and `_ - . / :` that begin with a letter.
    pub fn new(text: &str) -> Self {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte);
        let is_identifier = text.len() <= MAX_BYTES
            && text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(is_allowed);
        if is_identifier {
            Self(text.to_owned())
        } else {
            Self::hidden()
        }
    }

    pub fn hidden() -> Self {
        Self("?".to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Identifier {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Declares enums whose variants are fixed words: each is spelled in kebab-case, in JSON and for
/// people alike, and they are ordered as they are listed.
macro_rules! fixed_words {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$attribute])*
        pub enum $name $variants
    )+};
}
pub(crate) use fixed_words;

/// A word from a list that later versions may extend.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum MaybeKnown<T> {
    Known(T),
    Unknown(Identifier),
}

impl<T: Copy> MaybeKnown<T> {
    pub fn known(&self) -> Option<T> {
        match self {
            Self::Known(word) => Some(*word),
            Self::Unknown(_) => None,
        }
    }

    pub fn unknown(&self) -> Option<&Identifier> {
        match self {
            Self::Known(_) => None,
            Self::Unknown(word) => Some(word),
        }
    }
}

impl<T> From<T> for MaybeKnown<T> {
    fn from(word: T) -> Self {
        Self::Known(word)
    }
}

impl<T: PartialEq> PartialEq<T> for MaybeKnown<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Self::Known(word) if word == other)
    }
}

impl<T: fmt::Display> fmt::Display for MaybeKnown<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(word) => word.fmt(formatter),
            Self::Unknown(word) => word.fmt(formatter),
        }
    }
}
