//! What is kept of one session. The host never disposes of a top-level session, so between turns
//! this is a few words, and everything else sits in one box that is freed when it is empty.

use super::SessionRef;
use super::command::SessionContext;
use super::findings::{Findings, Moment};
use super::jobs::Jobs;
use super::open_turn::{OpenTurn, Surroundings};
use crate::checks::Directory;
use crate::digest::{Digest, Digester, Secret};

/// How a fold was set up.
pub(super) struct Options {
    pub secret: Option<Secret>,
    pub keeps_text: bool,
}

impl Options {
    pub fn digester(&self, session_id_hash: &Digest) -> Digester {
        Digester::for_session(self.secret.as_ref(), Some(session_id_hash))
    }
}

pub(super) struct Session {
    pub id_hash: Digest,
    /// False while it is known only as the parent of a subagent.
    pub is_met: bool,
    /// The session that delegated to this one. A user's fork has none.
    pub parent: Option<SessionRef>,
    pub workspace: Directory,
    /// Events below this seq were copied from a parent, or have been folded already.
    pub next_seq: u64,
    /// The latest time of any of its events.
    pub clock: Option<i64>,
    /// Outlives its turn, since a job or subagent that began before it may be reported later.
    pub last_edit: Option<Moment>,
    pub activity: Option<Box<Activity>>,
}

#[derive(Default)]
pub(super) struct Activity {
    pub turn: Option<Box<OpenTurn>>,
    pub jobs: Jobs,
    /// Where the persistent shell stands, if not in the workspace.
    pub shell_directory: Option<Directory>,
    pub subagents: Option<Box<Subagents>>,
}

/// News of a session's descendants, for its open turn or else its next.
#[derive(Default)]
pub(super) struct Subagents {
    pub findings: Findings,
    pub running: u64,
    /// How many turns its own children have begun.
    pub begun: u64,
}

impl Session {
    pub fn new(id_hash: Digest) -> Self {
        Self {
            id_hash,
            is_met: false,
            parent: None,
            workspace: Directory::default(),
            next_seq: 0,
            clock: None,
            last_edit: None,
            activity: None,
        }
    }

    pub fn turn(&mut self) -> Option<&mut OpenTurn> {
        self.activity.as_mut()?.turn.as_deref_mut()
    }

    pub fn subagents(&mut self) -> &mut Subagents {
        self.activity
            .get_or_insert_default()
            .subagents
            .get_or_insert_default()
    }

    /// Runs `act` on the open turn, if there is one.
    pub fn in_turn(
        &mut self,
        options: &Options,
        act: impl FnOnce(&mut OpenTurn, &mut Surroundings<'_>),
    ) {
        let Some(Activity {
            turn: Some(turn),
            jobs,
            shell_directory,
            ..
        }) = self.activity.as_deref_mut()
        else {
            return;
        };
        let mut around = Surroundings {
            setting: SessionContext {
                workspace: &self.workspace,
                shell_directory: shell_directory.as_ref().unwrap_or(&self.workspace),
                digester: &|| options.digester(&self.id_hash),
                keeps_text: options.keeps_text,
            },
            jobs,
            moved_to: None,
        };
        act(turn, &mut around);
        if let Some(directory) = around.moved_to {
            *shell_directory = (directory != self.workspace).then_some(directory);
        }
    }

    /// Frees whatever has nothing more to tell.
    pub fn tidy(&mut self) {
        self.activity.take_if(|activity| {
            activity
                .subagents
                .take_if(|news| news.running + news.begun == 0 && news.findings.is_empty());
            activity.turn.is_none()
                && activity.jobs.is_empty()
                && activity.shell_directory.is_none()
                && activity.subagents.is_none()
        });
    }
}
