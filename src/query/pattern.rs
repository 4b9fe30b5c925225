//! The ways in which people name a session or a project.

use std::collections::{BTreeSet, HashSet};
use std::str::FromStr;

use super::SessionLabel;
use crate::checks::Directory;
use crate::digest::{BadDigest, Digest};
use crate::dsh::logs::Store;
use crate::path_kind::within;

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

impl From<Digest> for SessionPattern {
    fn from(whole: Digest) -> Self {
        Self {
            whole,
            digits: None,
        }
    }
}

#[derive(Debug)]
pub enum NotOneSession {
    Unknown,
    Several(Vec<Digest>),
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
            ref several => Err(NotOneSession::Several(several.to_vec())),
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
    /// The workspace, or a folder above it. If there is no such workspace, the first of `above` that
    /// is one is meant.
    Folder {
        folder: Directory,
        above: Vec<Directory>,
    },
    /// This workspace, and none below it.
    Workspace(Directory),
}

impl ProjectPattern {
    /// What it means where sessions have these workspaces.
    #[must_use]
    pub fn among(&self, store: &Store) -> Self {
        let workspaces = store.logs.iter().filter_map(|log| log.header.cwd.as_ref());
        let workspaces =
            HashSet::<_>::from_iter(workspaces.map(|it| Directory::default().join(it)));
        if let Self::Folder { folder, above } = self
            && !workspaces.iter().any(|it| holds(folder, it))
            && let Some(nearest) = above.iter().find(|it| workspaces.contains(it))
        {
            return Self::Workspace(nearest.clone());
        }
        self.clone()
    }

    pub fn matches(&self, label: &SessionLabel) -> bool {
        let workspace = (label.project.as_ref()).map(|it| Directory::default().join(it));
        match self {
            Self::Name(name) => label.project_name() == Some(name),
            Self::Folder { folder, .. } => workspace.is_some_and(|it| holds(folder, &it)),
            Self::Workspace(own) => workspace.as_ref() == Some(own),
        }
    }
}

fn holds(folder: &Directory, workspace: &Directory) -> bool {
    (workspace.known().zip(folder.known())).is_some_and(|(it, folder)| within(it, folder).is_some())
}
