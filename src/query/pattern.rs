//! The ways in which people name a session or a project.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::SessionLabel;
use crate::checks::Directory;
use crate::digest::{BadDigest, Digest};

/// As many digits as a listing shows.
const MIN_DIGITS: usize = 8;

/// A session's id, its `sessionIdHash`, or the first digits of that hash.
#[derive(Clone, Debug)]
pub struct SessionPattern {
    whole: Digest,
    digits: Option<String>,
}

impl FromStr for SessionPattern {
    type Err = BadDigest;

    fn from_str(text: &str) -> Result<Self, BadDigest> {
        let whole = if text.starts_with("sha256:") {
            text.parse()?
        } else {
            Digest::of_session_id(text)
        };
        let digits = (text.len() >= MIN_DIGITS).then(|| text.to_ascii_lowercase());
        Ok(Self { whole, digits })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NotOneSession {
    #[error(
        "the ledger has no record of that session; give its id, or the {MIN_DIGITS} digits that `log` shows"
    )]
    Unknown,
    #[error("those digits match several sessions; name one of {}", .0.join(", "))]
    Several(Vec<String>),
}

impl SessionPattern {
    /// The one of `sessions` that is meant. They may repeat.
    pub fn find(
        &self,
        sessions: impl IntoIterator<Item = Digest>,
    ) -> Result<Digest, NotOneSession> {
        let found = BTreeSet::from_iter(sessions.into_iter().filter(|it| self.matches(it)));
        match Vec::from_iter(found)[..] {
            [] => Err(NotOneSession::Unknown),
            [only] => Ok(only),
            ref several => Err(NotOneSession::Several(
                several.iter().map(Digest::to_string).collect(),
            )),
        }
    }

    pub fn matches(&self, session: &Digest) -> bool {
        let begins_it = |digits: &String| hex::encode(session.bytes()).starts_with(digits);
        self.whole == *session || self.digits.as_ref().is_some_and(begins_it)
    }
}

#[derive(Clone, Debug)]
pub enum ProjectPattern {
    /// The name of the workspace's folder.
    Name(String),
    /// The workspace, or a folder above it.
    Folder(Directory),
}

impl ProjectPattern {
    pub fn matches(&self, label: &SessionLabel) -> bool {
        let workspace = |project: &String| Directory::default().join(project);
        match (self, label.project.as_ref().map(workspace)) {
            (Self::Name(name), _) => label.project_name() == Some(name),
            (Self::Folder(Directory::Known(folder)), Some(Directory::Known(workspace))) => {
                let rest = workspace.strip_prefix(folder.trim_end_matches('/'));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            }
            (Self::Folder(_), _) => false,
        }
    }
}
