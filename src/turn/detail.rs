//! The plain text behind a summary, for people who read their own sessions. Never written to a file
//! by the plugin, which does not ask for it.

use std::sync::Arc;

use serde_json::json;

use crate::digest::{Digest, Digester, Label};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    /// One for each of the summary's checks, in the same order.
    pub checks: Vec<CheckText>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckText {
    /// The whole command line, which may hold several checks.
    pub command: Arc<str>,
    /// With `directory`, what `invocationHash` is the digest of.
    pub words: Vec<String>,
    pub directory: Option<String>,
}

impl CheckText {
    pub fn invocation_hash(&self, digester: &Digester) -> Digest {
        let invocation = invocation_json(self.directory.as_deref(), &self.words);
        digester.digest_canonical(Label::Invocation, &invocation)
    }
}

/// For these keys and for valid strings, serde_json writes canonical JSON.
pub(super) fn invocation_json(directory: Option<&str>, words: &[String]) -> String {
    json!({ "directory": directory, "words": words }).to_string()
}
