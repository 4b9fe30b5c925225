//! What is kept of one session. The host never disposes of a top-level session, so between turns
//! this is a few words, and everything else sits in one box that is freed when it is empty.

use std::sync::Arc;

use super::SessionRef;
use super::command::SessionContext;
use super::findings::Findings;
use super::history::History;
use super::jobs::Jobs;
use super::open_turn::{Move, OpenTurn, Surroundings};
use crate::attribution::Period;
use crate::checks::{DeclaredCheck, Directory};
use crate::digest::{Digest, Digester, Secret};
use crate::observation::{Arrival, Position, Process};
use crate::path_kind::within;
use crate::project_file::ProjectFile;
use crate::summary::Origin;

/// The most shells and terminals of one session whose directories are remembered.
const MAX_SHELLS: usize = 32;

/// How a fold was set up.
#[derive(Default)]
pub struct Options {
    pub secret: Option<Secret>,
    pub keeps_text: bool,
    pub declared: Vec<DeclaredCheck>,
    /// Each project file that declares checks, with the root of its work tree as the sessions name it.
    pub projects: Vec<(String, Arc<ProjectFile>)>,
    /// Who makes the calls that are not nested.
    pub origin: Origin,
}

pub struct Session {
    pub id_hash: Digest,
    /// False while the session is known only as the parent of a subagent.
    pub is_met: bool,
    /// The session that delegated to this one. A user's fork has none.
    pub parent: Option<SessionRef>,
    pub workspace: Directory,
    /// The session's working directory, if it has moved to one inside the workspace.
    pub subdirectory: Option<Box<Directory>>,
    /// Events below this seq were copied from a parent, or have been folded already.
    pub next_seq: u64,
    /// The position of the last turn's start, by which a repeat of that event is known.
    pub last_start: Option<Position>,
    /// The period of the session's last event.
    pub period: Period,
    /// Kept from the session's first check or change on.
    pub history: Option<Box<History>>,
    /// The session may have had turns that the fold has not seen, or has forgotten.
    pub lacks_earlier_turns: bool,
    pub activity: Option<Box<Activity>>,
}

#[derive(Default)]
pub struct Activity {
    pub turn: Option<Box<OpenTurn>>,
    pub jobs: Jobs,
    /// Where the persistent shell and each terminal stand. They do not move with the session.
    pub shells: Vec<(Process, Directory)>,
    pub subagents: Option<Box<Subagents>>,
}

/// The work of a session's descendants, which waits for its open turn or else its next.
#[derive(Default)]
pub struct Subagents {
    pub findings: Findings,
    pub running: u64,
    /// How many turns the session's own children have begun.
    pub begun: u64,
    /// The ids of the session's background workflows that have not ended.
    pub workflows: Vec<String>,
}

impl Session {
    pub fn new(id_hash: Digest) -> Self {
        Self {
            id_hash,
            is_met: false,
            parent: None,
            workspace: Directory::default(),
            subdirectory: None,
            next_seq: 0,
            last_start: None,
            period: Period::Past(i64::MIN),
            history: None,
            lacks_earlier_turns: true,
            activity: None,
        }
    }

    /// The position of an observation. `None` for an event that was inherited or is repeated.
    pub fn admit(&mut self, arrival: Arrival, is_turn_start: bool) -> Option<Position> {
        let (position, period) = match arrival {
            Arrival::Logged(position) => (position, Period::Present),
            Arrival::Past(position) => (position, self.period.max(Period::Past(position.time))),
            Arrival::Unlogged => return Some(Position::default()),
        };
        // A session that is loaded again reuses the seqs of events that never reached the disk.
        let is_reloaded = is_turn_start && self.last_start.is_some_and(|last| last != position);
        if position.seq < self.next_seq && !is_reloaded {
            return None;
        }
        (self.next_seq, self.period) = (position.seq + 1, period);
        self.last_start = is_turn_start.then_some(position).or(self.last_start);
        Some(position)
    }

    pub fn turn(&mut self) -> Option<&mut OpenTurn> {
        self.activity.as_mut()?.turn.as_deref_mut()
    }

    /// Where relative paths and one-shot commands begin.
    pub fn directory(&self) -> &Directory {
        self.subdirectory.as_deref().unwrap_or(&self.workspace)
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
            shells,
            ..
        }) = self.activity.as_deref_mut()
        else {
            return;
        };
        let directory = self.subdirectory.as_deref().unwrap_or(&self.workspace);
        let mut around = Surroundings {
            setting: SessionContext {
                workspace: &self.workspace,
                directory,
                shells,
                digester: &|| Digester::for_session(options.secret.as_ref(), Some(&self.id_hash)),
                keeps_text: options.keeps_text,
                declared: &options.declared,
                projects: &options.projects,
            },
            jobs,
            moved: None,
        };
        act(turn, &mut around);
        match around.moved {
            Some(Move::Shell(process, directory)) => {
                shells.retain(|(shell, _)| *shell != process);
                shells.drain(..shells.len().saturating_sub(MAX_SHELLS - 1));
                shells.extend(directory.map(|directory| (process, directory)));
                shells.shrink_to_fit();
            }
            Some(Move::Session(directory)) => self.move_to(directory),
            None => {}
        }
    }

    /// A directory outside the workspace becomes the workspace, so that edits there count.
    pub fn move_to(&mut self, directory: Directory) {
        let is_inside = match (&self.workspace, &directory) {
            (Directory::Known(root), Directory::Known(path)) => {
                !root.is_empty() && within(path, root).is_some()
            }
            _ => false,
        };
        if is_inside {
            self.subdirectory = Some(Box::new(directory));
        } else {
            (self.workspace, self.subdirectory) = (directory, None);
        }
    }

    /// Frees most of the history, unless some work is still to be reported.
    pub fn rest(&mut self) {
        let is_busy =
            |it: &Activity| it.turn.is_some() || !it.jobs.is_empty() || it.subagents.is_some();
        if self.history.is_some() && !self.activity.as_deref().is_some_and(is_busy) {
            self.history.take_if(|history| !history.forget_runs());
            self.lacks_earlier_turns = true;
        }
    }

    /// Frees whatever has nothing more to tell.
    pub fn tidy(&mut self) {
        self.activity.take_if(|activity| {
            activity.subagents.take_if(|work| {
                work.running + work.begun == 0
                    && work.workflows.is_empty()
                    && work.findings.is_empty()
            });
            activity.turn.is_none()
                && activity.jobs.is_empty()
                && activity.shells.is_empty()
                && activity.subagents.is_none()
        });
    }
}
