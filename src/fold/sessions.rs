//! The fold over all the sessions of one plugin instance, or of one scan.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Ended;
use super::close::{ClosedTurn, Closing};
use super::findings::CallSite;
use super::open_turn::OpenTurn;
use super::session::{Options, Session};
use crate::assess::Timeline;
use crate::attribution::work_trees::Samples;
use crate::attribution::{Moment, Sampling, Time};
use crate::checks::{DeclaredCheck, Directory};
use crate::digest::{Digest, Digester, Secret};
use crate::observation::{Arrival, Call, Observation, Position, SessionStart};
use crate::receipt_v1::TurnEnd;
use crate::summary::{Origin, TurnSummary};
use crate::tree::Trees;

/// How far up a subagent's work is counted. DSH allows three levels by default.
pub const MAX_ANCESTORS: usize = 32;

/// How many sessions keep their earlier runs in memory. DSH never disposes of a session.
const MAX_RECENT: usize = 32;

/// A session of one [`Fold`]. It means nothing to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SessionRef(u32);

#[derive(Default)]
pub struct Fold {
    options: Options,
    /// Boxed, so that the list's spare room costs a pointer for each session and not a session.
    #[expect(clippy::vec_box)]
    sessions: Vec<Box<Session>>,
    by_id: HashMap<Digest, SessionRef>,
    now: Time,
    /// Only where work trees are read.
    sampling: Option<Sampling>,
    /// The turns that have ended and need a sample, until [`Self::take_waiting`] has them.
    waiting: Vec<ClosedTurn>,
    /// The sessions in whose open turn a check has ended since the last copy of that turn was taken.
    progressed: Vec<SessionRef>,
    /// The sessions whose turns ended last, the latest last.
    recent: Vec<SessionRef>,
}

impl Fold {
    /// Digests are keyed under `secret`, or plain without one.
    pub fn new(secret: Option<Secret>) -> Self {
        let mut fold = Self::default();
        fold.options.secret = secret;
        fold
    }

    /// Also keeps commands and paths, for [`Ended::checks`] and [`Ended::edits`]. With no ledger to
    /// recall them from, such a fold keeps the earlier runs of all its sessions too.
    #[must_use]
    pub fn with_detail(mut self) -> Self {
        self.options.keeps_text = true;
        self
    }

    /// Also takes these commands for checks.
    #[must_use]
    pub fn with_declared(mut self, declared: Vec<DeclaredCheck>) -> Self {
        self.options.declared = declared;
        self
    }

    /// Says who makes the calls, where that is not an agent.
    #[must_use]
    pub fn with_origin(mut self, origin: Origin) -> Self {
        self.options.origin = origin;
        self
    }

    /// From now on, takes the commands that the last samples' project files declare for checks.
    pub fn note_projects(&mut self, trees: &Trees) {
        self.options.projects = trees.declaring_projects();
    }

    /// Also judges turns by samples of their work trees. A turn that ends is then returned only by
    /// [`Self::take_waiting`], and summed up by [`Self::conclude`].
    #[must_use]
    pub fn with_samples(mut self) -> Self {
        self.sampling = Some(Sampling::default());
        self
    }

    pub fn sampling(&self) -> Option<&Sampling> {
        self.sampling.as_ref()
    }

    /// The paths whose work trees are to be sampled now.
    pub fn take_wanted(&mut self, now_ms: i64) -> Vec<String> {
        (self.sampling.as_mut()).map_or_else(Vec::new, |sampling| sampling.take_wanted(now_ms))
    }

    /// The turns that have ended since this was last asked, oldest first.
    pub fn take_waiting(&mut self) -> Vec<ClosedTurn> {
        std::mem::take(&mut self.waiting)
    }

    /// A copy of an open turn in which a check has ended, of a session for which `is_free` holds.
    pub fn next_progress(&mut self, is_free: impl Fn(&Digest) -> bool) -> Option<ClosedTurn> {
        let is_free = |handle: &SessionRef| is_free(&self.sessions[handle.0 as usize].id_hash);
        let handle = (self.progressed).remove(self.progressed.iter().position(is_free)?);
        let turn = self.sessions[handle.0 as usize].turn_so_far(self.now)?;
        Some(self.ask_for_sample(handle, turn))
    }

    /// Whether the session's earlier turns should be read for [`Self::recall`]. True once after the
    /// session is met, and again whenever it has been idle for so long that they were forgotten.
    pub fn wants_recall(&mut self, handle: SessionRef) -> bool {
        std::mem::take(&mut self.session(handle).lacks_earlier_turns)
    }

    /// Lets the next summary of a session be judged after these earlier turns.
    pub fn recall(&mut self, handle: SessionRef, earlier: Timeline) {
        let history = self.session(handle).history.get_or_insert_default();
        history.timeline.get_or_insert_with(|| Box::new(earlier));
    }

    /// Says when the host told of what comes next, by the clock that samples use.
    pub fn set_time(&mut self, now_ms: i64) {
        self.now.ms = now_ms;
    }

    /// Sums up a turn. Those of one family must come in their order. A copy of a turn that has not
    /// ended changes nothing in the fold.
    pub fn conclude(&mut self, turn: ClosedTurn, trees: Option<&Trees>) -> TurnSummary {
        let handle = self.by_id[&turn.summary.session_id_hash];
        // Many other turns may have ended while this one waited.
        self.note_recent(handle);
        let session = &mut self.sessions[handle.0 as usize];
        let is_running = turn.summary.is_running();
        let mut copy = (self.sampling.as_ref().filter(|_| is_running)).map(Sampling::copy);
        let sampling = copy.as_mut().or(self.sampling.as_mut());
        let samples = trees.zip(sampling).map(|(trees, sampling)| Samples {
            trees,
            sampling,
            digester: Digester::for_trees(self.options.secret.as_ref()),
        });
        match is_running {
            true => session.sum_up_so_far(turn, samples, &self.options),
            false => session.sum_up(turn, samples, &self.options).summary,
        }
    }

    /// The handle of a session. Only the first start of a session is read.
    pub fn meet(&mut self, id_hash: Digest, start: SessionStart<'_>) -> SessionRef {
        let handle = self.find_or_add(id_hash);
        if !self.session(handle).is_met {
            let parent = start.parent.map(|parent| self.find_or_add(parent));
            let session = self.session(handle);
            session.is_met = true;
            session.parent = parent;
            session.workspace = Directory::default().join(start.workspace);
            session.next_seq = start.first_seq;
            if let Some(path) = start.directory.filter(|path| *path != start.workspace) {
                session.move_to(Directory::default().join(path));
            }
        }
        handle
    }

    /// Folds the session's next observation, and returns the turn that it ends, if any.
    pub fn observe(
        &mut self,
        handle: SessionRef,
        arrival: Arrival,
        observation: Observation<'_>,
    ) -> Option<Ended> {
        self.now.tick += 1;
        let is_turn_start = matches!(observation, Observation::TurnStarted(_));
        let position = self.session(handle).admit(arrival, is_turn_start)?;
        let ended = self.take(handle, position, observation);
        if self.session(handle).take_new_result() && !self.progressed.contains(&handle) {
            self.progressed.push(handle);
        }
        if let Some(sampling) = &mut self.sampling {
            sampling.note_ends(self.now);
        }
        ended
    }

    fn take(
        &mut self,
        handle: SessionRef,
        at: Position,
        observation: Observation<'_>,
    ) -> Option<Ended> {
        let session = &mut *self.sessions[handle.0 as usize];
        match observation {
            Observation::TurnStarted(number) => {
                let abandoned = self.abandon(handle, at.time);
                self.open(handle, Some(number));
                return abandoned;
            }
            Observation::TurnEnded(number, outcome) => {
                // If two boundaries were lost, the earlier turn's work is reported here.
                let turn = self.join(handle);
                turn.findings.is_incomplete |= turn.number != Some(number);
                let end = TurnEnd {
                    turn: number,
                    seq: at.seq,
                    time: at.time,
                    outcome,
                };
                return self.close(handle, &Closing::Seen(end));
            }
            Observation::CallStarted(number, call) => return self.call(handle, number, call, at),
            Observation::CallEnded(end) => {
                session.in_turn(&self.options, |turn, around| turn.end_call(end, around))
            }
            Observation::Jobs(reports) => {
                let jobs = &mut session.activity.as_mut()?.jobs;
                (reports.iter()).for_each(|(id, report)| jobs.update(id, report));
            }
            Observation::WorkflowStarted(id) => session.subagents().workflows.push(id),
            Observation::WorkflowEnded(id) => {
                session.subagents().workflows.retain(|open| *open != id);
                session.tidy();
            }
            Observation::Moved(path) => session.move_to(Directory::default().join(&path)),
            Observation::Resumed => {
                session.subagents().workflows.clear();
                let activity = session.activity.as_mut()?;
                activity.jobs.abandon();
                activity.shells.clear();
                session.tidy();
            }
        }
        None
    }

    /// Some of the session's observations were dropped at this point.
    pub fn lost(&mut self, handle: SessionRef) {
        let session = self.session(handle);
        if let Some(activity) = &mut session.activity {
            activity.jobs.lose_output();
        }
        if let Some(turn) = session.turn() {
            turn.findings.is_incomplete = true;
            turn.calls.forget_keys();
            return;
        }
        // A subagent's whole turn may be gone. One that only lost its start shows that itself.
        for ancestor in self.ancestors(handle) {
            self.session(ancestor).subagents().findings.is_incomplete = true;
        }
    }

    /// Closes every open turn, subagents before their parents.
    pub fn cut_off(&mut self, now_ms: i64) -> Vec<TurnSummary> {
        let open = (0..)
            .zip(&mut self.sessions)
            .filter_map(|(index, session)| Some((Reverse(session.turn()?.ancestors.len()), index)));
        let mut open: Vec<(Reverse<usize>, u32)> = open.collect();
        open.sort();
        let ended = open
            .into_iter()
            .filter_map(|(_, index)| self.cut_off_session(SessionRef(index), now_ms));
        ended.map(|ended| ended.summary).collect()
    }

    /// Closes the turn that a stored log leaves open. To read as the plugin did, call it once the
    /// logs of the whole family have ended, for subagents before their parents.
    pub fn cut_off_session(&mut self, handle: SessionRef, time_ms: i64) -> Option<Ended> {
        self.close(handle, &Closing::CutOff { time: time_ms })
    }

    /// Forgets what a plugin in a new run of DSH would not know, once every turn is closed. Where
    /// that plugin has samples to tell of unchecked edits, this keeps its note of them.
    pub fn restart(&mut self) {
        for session in &mut self.sessions {
            let mut history = session.history.take();
            history.iter_mut().for_each(|history| history.restart());
            **session = Session {
                history,
                ..Session::new(session.id_hash)
            };
        }
    }

    fn session(&mut self, handle: SessionRef) -> &mut Session {
        &mut self.sessions[handle.0 as usize]
    }

    fn find_or_add(&mut self, id_hash: Digest) -> SessionRef {
        *self.by_id.entry(id_hash).or_insert_with(|| {
            let handle = SessionRef(self.sessions.len() as u32);
            self.sessions.push(Box::new(Session::new(id_hash)));
            handle
        })
    }

    /// Nearest first. Stored headers may name each other in a circle.
    fn ancestors(&self, handle: SessionRef) -> Vec<SessionRef> {
        let mut ancestors = Vec::new();
        let mut child = handle;
        while let Some(parent) = self.sessions[child.0 as usize].parent
            && parent != handle
            && !ancestors.contains(&parent)
            && ancestors.len() < MAX_ANCESTORS
        {
            ancestors.push(parent);
            child = parent;
        }
        ancestors
    }

    fn call(
        &mut self,
        handle: SessionRef,
        number: Option<u64>,
        call: Call,
        at: Position,
    ) -> Option<Ended> {
        let open = self.session(handle).turn().and_then(|turn| turn.number);
        let is_other_turn = open
            .zip(number)
            .is_some_and(|(open, number)| open != number);
        let abandoned = is_other_turn
            .then(|| self.abandon(handle, at.time))
            .flatten();
        let turn = self.join(handle);
        turn.number = turn.number.or(number);
        let session = &mut self.sessions[handle.0 as usize];
        let site = CallSite {
            session_id_hash: session.id_hash,
            seq: at.seq,
            time: at.time,
            origin: if call.key.is_nested {
                Origin::Nested
            } else {
                self.options.origin
            },
            began: Moment {
                period: session.period,
                tick: self.now.tick,
                order: 0,
            },
        };
        let sampling = self.sampling.as_mut().map(|it| (it, self.now));
        session.in_turn(&self.options, |turn, around| {
            turn.begin_call(call, site, &around.setting, sampling)
        });
        abandoned
    }

    fn open(&mut self, handle: SessionRef, number: Option<u64>) -> &mut OpenTurn {
        let ancestors = self.ancestors(handle);
        for (distance, ancestor) in ancestors.iter().enumerate() {
            let subagents = self.session(*ancestor).subagents();
            subagents.running += 1;
            subagents.begun += u64::from(distance == 0);
        }
        let session = &mut self.sessions[handle.0 as usize];
        if let Some(sampling) = &mut self.sampling {
            sampling.want(session.directory().known());
        }
        let turn = OpenTurn {
            number,
            family: ancestors.last().copied().unwrap_or(handle),
            ancestors,
            began: self.now,
            first_directory: session.directory().clone(),
            ..OpenTurn::default()
        };
        (session.activity.get_or_insert_default().turn).insert(Box::new(turn))
    }

    /// The open turn, which is incomplete if its start was not seen.
    fn join(&mut self, handle: SessionRef) -> &mut OpenTurn {
        if self.session(handle).turn().is_none() {
            self.open(handle, None).findings.is_incomplete = true;
        }
        self.session(handle).turn().expect("a turn was just opened")
    }

    /// Closes a turn whose end was missed.
    fn abandon(&mut self, handle: SessionRef, time: i64) -> Option<Ended> {
        self.session(handle).turn()?.findings.is_incomplete = true;
        self.cut_off_session(handle, time)
    }

    fn close(&mut self, handle: SessionRef, closing: &Closing) -> Option<Ended> {
        let closed = self.sessions[handle.0 as usize].close(closing, self.now, &self.options)?;
        for ancestor in closed.ancestors {
            let ancestor = self.session(ancestor);
            let subagents = ancestor.subagents();
            subagents.running -= 1;
            subagents.findings.merge(closed.handed_up.clone());
            subagents.findings.limit();
            ancestor.tidy();
        }
        self.progressed.retain(|progressed| *progressed != handle);
        self.note_recent(handle);
        let turn = closed.turn?;
        if self.sampling.is_none() {
            return Some(self.sessions[handle.0 as usize].sum_up(turn, None, &self.options));
        }
        let turn = self.ask_for_sample(handle, turn);
        self.waiting.push(turn);
        None
    }

    fn note_recent(&mut self, handle: SessionRef) {
        self.recent.retain(|recent| *recent != handle);
        self.recent.push(handle);
        if self.recent.len() > MAX_RECENT && !self.options.keeps_text {
            let oldest = self.recent.remove(0);
            self.session(oldest).rest();
        }
    }

    fn ask_for_sample(&mut self, handle: SessionRef, mut turn: ClosedTurn) -> ClosedTurn {
        if let Some(sampling) = &mut self.sampling {
            turn.extent.paths = self.sessions[handle.0 as usize].paths_of(&turn);
            sampling.want(&turn.extent.paths);
        }
        turn
    }
}
