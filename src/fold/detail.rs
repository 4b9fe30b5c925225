//! The plain text behind a summary, for people who read their own sessions. Never written to a file
//! by the plugin, which does not ask for it.

use std::sync::Arc;

use serde_json::json;

use crate::action::Action;
use crate::checks::Status;
use crate::digest::{Digest, Digester, Label};
use crate::summary::Check;

/// What one call or command did to files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditText {
    pub action: Action,
    pub paths: Vec<String>,
    /// How many of the turn's checks began before it.
    pub checks_before: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckText {
    /// The whole command line, which may hold several checks.
    pub command: Arc<str>,
    /// With `directory`, what `invocationHash` is the digest of.
    pub words: Vec<String>,
    pub directory: Option<String>,
    /// The line of its output that gives its result.
    pub output: Option<String>,
    /// The lines of its output that show what failed.
    pub excerpt: Option<String>,
}

impl CheckText {
    /// A job has one text for all its reports, and it had printed nothing at the first.
    pub fn output_of(&self, check: &Check) -> Option<&str> {
        (self.output.as_deref()).filter(|_| check.status != Status::Unresolved)
    }

    pub fn invocation_hash(&self, digester: &Digester) -> Digest {
        let invocation = invocation_json(self.directory.as_deref(), &self.words);
        digester.digest_canonical(Label::Invocation, &invocation)
    }
}

/// For these keys and for valid strings, serde_json writes canonical JSON.
pub fn invocation_json(directory: Option<&str>, words: &[String]) -> String {
    json!({ "directory": directory, "words": words }).to_string()
}
