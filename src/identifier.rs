//! The only free text that reaches our files: short identifiers.

use std::fmt;

use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 64;

/// An event type, tool name, outcome or error code. Any other text becomes `?`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
        formatter.write_str(&self.0)
    }
}
