//! What is known of sessions and checks beyond their summaries.

use std::collections::HashMap;
use std::iter;

use crate::assess::Assessed;
use crate::digest::{Digest, ShortDigest};
use crate::dsh::event::Header;
use crate::fold::{CheckText, EditText, MAX_ANCESTORS};
use crate::summary::{Check, TurnSummary};

/// All of it but `parent` is plain text from DSH's own logs.
#[derive(Clone, Debug, Default)]
pub struct SessionLabel {
    pub id: Option<String>,
    /// The full path of its workspace.
    pub project: Option<String>,
    pub title: Option<String>,
    /// The session that delegated to this one. A user's fork has none.
    pub parent: Option<Digest>,
}

impl SessionLabel {
    /// The name of the workspace's folder.
    pub fn project_name(&self) -> Option<&str> {
        let project = self.project.as_deref()?;
        let name = project.rsplit(['/', '\\']).find(|name| !name.is_empty());
        Some(name.unwrap_or(project))
    }
}

/// The session that made a call, the call's seq, and the invocation in it.
type CheckKey = (Digest, u64, Digest);

#[derive(Debug, Default)]
pub struct Labels {
    sessions: HashMap<Digest, SessionLabel>,
    checks: HashMap<CheckKey, CheckText>,
    /// By session and turn.
    edits: HashMap<(Digest, u64), Vec<EditText>>,
    paths: HashMap<ShortDigest, String>,
}

impl Labels {
    pub fn session(&self, session: &Digest) -> &SessionLabel {
        const UNKNOWN: &SessionLabel = &SessionLabel {
            id: None,
            project: None,
            title: None,
            parent: None,
        };
        self.sessions.get(session).unwrap_or(UNKNOWN)
    }

    pub fn session_mut(&mut self, session: Digest) -> &mut SessionLabel {
        self.sessions.entry(session).or_default()
    }

    /// Takes a session's id, project and parent from its header.
    pub fn add_header(&mut self, header: &Header) {
        let label = self.session_mut(header.id_hash);
        label.id = Some(header.id.clone());
        label.project.clone_from(&header.cwd);
        label.parent = header.parent_id_hash.filter(|_| header.is_subagent);
    }

    /// The text of a check that is listed in a summary of `session`.
    pub fn check(&self, session: &Digest, check: &Check) -> Option<&CheckText> {
        self.checks.get(&key(session, check))
    }

    pub fn run(&self, run: &Assessed) -> Option<&CheckText> {
        self.check(&run.run.listed_in.session_id_hash, run.check())
    }

    pub fn add_check(&mut self, session: &Digest, check: &Check, text: CheckText) {
        self.checks.insert(key(session, check), text);
    }

    /// A turn's own, in order.
    pub fn edits(&self, summary: &TurnSummary) -> &[EditText] {
        (self.edits.get(&(summary.session_id_hash, summary.turn))).map_or(&[], Vec::as_slice)
    }

    pub fn set_edits(&mut self, summary: &TurnSummary, edits: Vec<EditText>) {
        self.edits
            .insert((summary.session_id_hash, summary.turn), edits);
    }

    /// The names of a turn's `changedPaths`, as far as they were found.
    pub fn changed_paths(&self, summary: &TurnSummary) -> Vec<&str> {
        let hashes = summary
            .work_trees
            .iter()
            .flat_map(|tree| &tree.changed_paths);
        hashes
            .filter_map(|hash| Some(self.paths.get(hash)?.as_str()))
            .collect()
    }

    pub fn add_paths(&mut self, paths: HashMap<ShortDigest, String>) {
        self.paths.extend(paths);
    }

    /// The sessions that delegated to this one, nearest first.
    pub fn ancestors(&self, session: &Digest) -> impl Iterator<Item = Digest> {
        let parent = |child: &Digest| self.session(child).parent;
        iter::successors(parent(session), parent).take(MAX_ANCESTORS)
    }

    /// The farthest ancestor of a session, or else the session itself.
    pub fn root(&self, session: &Digest) -> Digest {
        self.ancestors(session).last().unwrap_or(*session)
    }

    /// A session, and then its ancestors.
    pub fn family(&self, session: &Digest) -> impl Iterator<Item = Digest> {
        iter::once(*session).chain(self.ancestors(session))
    }
}

fn key(session: &Digest, check: &Check) -> CheckKey {
    let runner = check.session_id_hash.unwrap_or(*session);
    (runner, check.call_seq, check.invocation_hash)
}

/// The first eight digits of a `sessionIdHash`, which `--session` accepts.
pub fn short_hash(session: &Digest) -> String {
    hex::encode(&session.bytes()[..4])
}
