//! The plain text behind a summary, for people who read their own sessions. Never written to a file
//! by the plugin, which does not ask for it.

use std::sync::Arc;

use serde_json::json;

use crate::digest::{Digest, Digester, Label};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    /// One for each of the summary's checks, in the same order.
    pub checks: Vec<CheckText>,
    /// The turn's edits and checks, its subagents' too, in the order in which they began.
    pub timeline: Vec<Step>,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The session that made the call, in which `seq` counts.
    pub session_id_hash: Digest,
    pub seq: u64,
    pub time: i64,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// `paths` is empty for a command that doesn't name its targets, such as `git apply`.
    Edit { paths: Vec<String> },
    /// The check at this place in the summary.
    Check { index: usize },
}
