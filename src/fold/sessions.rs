//! The fold over all the sessions of one plugin instance, or of one scan.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use super::Ended;
use super::close::{ClosedTurn, Closing};
use super::findings::CallSite;
use super::open_turn::OpenTurn;
use super::session::{Options, Session};
use crate::attribution::work_trees::Samples;
use crate::attribution::{Moment, Period, Sampling, Time};
use crate::canonical::Value;
use crate::checks::{DeclaredCheck, Directory};
use crate::digest::{Digest, Digester, Secret};
use crate::dsh::event::{Call, Event, Fact, Header, JobReport, Observation};
use crate::receipt_v1::{Receipt, TurnEnd};
use crate::tree::Trees;
use crate::turn::TurnSummary;

/// How far up a subagent's work is counted. DSH allows three levels by default.
pub const MAX_ANCESTORS: usize = 32;

/// A session of one [`Fold`]. It means nothing to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SessionRef(u32);

pub struct Fold {
    options: Options,
    /// Boxed, so that the list's spare room costs a pointer for each session and not a session.
    #[expect(clippy::vec_box)]
    sessions: Vec<Box<Session>>,
    by_id: HashMap<Digest, SessionRef>,
    now: Time,
    /// Only where work trees are read.
    sampling: Option<Sampling>,
    /// The turns that have ended and wait for their last sample, oldest first.
    waiting: VecDeque<(SessionRef, ClosedTurn)>,
}

impl Fold {
    /// Digests are keyed under `secret`, or plain without one.
    pub fn new(secret: Option<Secret>) -> Self {
        Self {
            options: Options {
                secret,
                keeps_text: false,
                declared: Vec::new(),
            },
            sessions: Vec::new(),
            by_id: HashMap::new(),
            now: Time::default(),
            sampling: None,
            waiting: VecDeque::new(),
        }
    }

    /// Also keeps commands and paths, for [`Ended::detail`].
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

    /// Also judges turns by samples of their work trees. A turn that ends then waits
    /// until [`Self::conclude`] is called, and no other call returns it.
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

    /// The time at which each waiting turn ended, and its v1 row, from the `first` turn on.
    pub fn waiting_turns(&self, first: usize) -> impl Iterator<Item = (i64, Option<&Receipt>)> {
        (self.waiting.iter().skip(first))
            .map(|(_, turn)| (turn.extent.ended.ms, turn.receipt.as_ref()))
    }

    /// Says when the host told of what comes next, by the clock that samples use.
    pub fn set_time(&mut self, now_ms: i64) {
        self.now.ms = now_ms;
    }

    /// Sums up the turn that has waited longest.
    pub fn conclude(&mut self, trees: &Trees) -> Option<TurnSummary> {
        let (handle, turn) = self.waiting.pop_front()?;
        let samples = Samples {
            trees,
            sampling: self.sampling.as_mut()?,
            digester: Digester::for_trees(self.options.secret.as_ref()),
        };
        let session = &mut self.sessions[handle.0 as usize];
        Some(session.sum_up(turn, Some(samples), &self.options).summary)
    }

    /// The handle of a session. Only the first header with an id is read.
    pub fn meet(&mut self, header: &Header) -> SessionRef {
        let handle = self.find_or_add(header.id_hash);
        if !self.session(handle).is_met {
            let parent = header.parent_id_hash.filter(|_| header.is_subagent);
            let parent = parent.map(|parent| self.find_or_add(parent));
            let session = self.session(handle);
            session.is_met = true;
            session.parent = parent;
            session.workspace =
                Directory::default().join(header.cwd.as_deref().unwrap_or_default());
            session.next_seq = header.seed_length.unwrap_or(0);
        }
        handle
    }

    /// Folds the session's next event. Chunks may be left out, and a repeated event is ignored.
    pub fn event(&mut self, handle: SessionRef, event: &Event<'_>) -> Option<Ended> {
        let ended = self.take(handle, event);
        self.note_ends();
        ended
    }

    fn note_ends(&mut self) {
        if let Some(sampling) = &mut self.sampling {
            sampling.note_ends(self.now);
        }
    }

    fn take(&mut self, handle: SessionRef, event: &Event<'_>) -> Option<Ended> {
        let fact = event.fact()?;
        let began = self.admit(handle, event)?;
        let session = &mut *self.sessions[handle.0 as usize];
        match fact {
            Fact::TurnStart { turn } => return self.start_turn(handle, turn, event.time),
            Fact::TurnEnd { turn, outcome } => {
                let (seq, time) = (event.seq, event.time);
                return self.end_turn(
                    handle,
                    TurnEnd {
                        turn,
                        seq,
                        time,
                        outcome,
                    },
                );
            }
            Fact::Call { turn, call } => return self.call(handle, turn, &call, event, began),
            Fact::Result(result) => {
                session.in_turn(&self.options, |turn, around| turn.logged(&result, around))
            }
            Fact::Messages(messages) => {
                let jobs = &mut session.activity.as_mut()?.jobs;
                JobReport::notices(messages).for_each(|(id, report)| jobs.update(&id, &report));
            }
            Fact::JobSettled { id, report } => session.activity.as_mut()?.jobs.update(&id, &report),
            Fact::Moved(path) => session.move_to(Directory::default().join(&path)),
            Fact::Resumed => {
                let activity = session.activity.as_mut()?;
                activity.jobs.abandon();
                activity.shell_directory = None;
                session.tidy();
            }
        }
        None
    }

    /// Folds an item of the `tools/result` feed: `{name, callId, hasParent, arguments?, result}`.
    /// It comes before the logged result of the same call, and settles the call in its place.
    pub fn tool_result(&mut self, handle: SessionRef, observation: Value<'_>) {
        if let Some(observation) = Observation::read(observation) {
            self.now.tick += 1;
            let session = &mut self.sessions[handle.0 as usize];
            session.in_turn(&self.options, |turn, around| {
                turn.observed(&observation, around)
            });
            self.note_ends();
        }
    }

    /// Some of the session's observations were dropped at this point.
    pub fn lost(&mut self, handle: SessionRef) {
        let session = self.session(handle);
        if let Some(activity) = &mut session.activity {
            activity.jobs.lose_output();
        }
        if let Some(turn) = session.turn() {
            turn.findings.is_incomplete = true;
            turn.calls.forget_ids();
            return;
        }
        // A subagent's whole turn may be gone. One that only lost its start shows that itself.
        for ancestor in self.ancestors(handle) {
            self.session(ancestor).subagents().findings.is_incomplete = true;
        }
    }

    /// Some of the session's records were lost after they were folded.
    pub fn lost_records(&mut self, handle: SessionRef) {
        self.lost(handle);
        for (_, turn) in self
            .waiting
            .iter_mut()
            .filter(|(session, _)| *session == handle)
        {
            turn.findings.is_incomplete = true;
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

    /// Gives a new event its moment.
    fn admit(&mut self, handle: SessionRef, event: &Event<'_>) -> Option<Moment> {
        self.now.tick += 1;
        let tick = self.now.tick;
        let session = self.session(handle);
        let start = (event.kind == "turn/start").then_some((event.seq, event.time));
        // A session that is loaded again reuses the seqs of events that never reached the disk.
        let is_reloaded = (start.zip(session.last_start)).is_some_and(|(new, last)| new != last);
        if event.seq < session.next_seq && !is_reloaded {
            return None;
        }
        session.next_seq = event.seq + 1;
        session.last_start = start.or(session.last_start);
        session.period = if event.is_past {
            session.period.max(Period::Past(event.time))
        } else {
            Period::Present
        };
        Some(Moment {
            period: session.period,
            tick,
            order: 0,
        })
    }

    fn start_turn(&mut self, handle: SessionRef, number: u64, time: i64) -> Option<Ended> {
        let abandoned = self.abandon(handle, time);
        self.open(handle, Some(number));
        abandoned
    }

    fn end_turn(&mut self, handle: SessionRef, end: TurnEnd) -> Option<Ended> {
        // If two boundaries were lost, the earlier turn's work is reported here and not dropped.
        let turn = self.join(handle);
        turn.findings.is_incomplete |= turn.number != Some(end.turn);
        self.close(handle, &Closing::Seen(end))
    }

    fn call(
        &mut self,
        handle: SessionRef,
        number: Option<u64>,
        call: &Call<'_>,
        event: &Event<'_>,
        began: Moment,
    ) -> Option<Ended> {
        let open = self.session(handle).turn().and_then(|turn| turn.number);
        let is_other_turn = open
            .zip(number)
            .is_some_and(|(open, number)| open != number);
        let abandoned = is_other_turn
            .then(|| self.abandon(handle, event.time))
            .flatten();
        let turn = self.join(handle);
        turn.number = turn.number.or(number);
        let session = &mut self.sessions[handle.0 as usize];
        let source = CallSite {
            session_id_hash: session.id_hash,
            seq: event.seq,
            time: event.time,
            is_nested: call.is_nested,
            began,
        };
        let log = self.sampling.as_mut().map(|it| (it, self.now));
        session.in_turn(&self.options, |turn, around| {
            turn.call(call, source, &around.setting, log)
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
        let turn = OpenTurn::new(number, ancestors, self.now, session.directory().clone());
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
            let id_hash = ancestor.id_hash;
            let subagents = ancestor.subagents();
            subagents.running -= 1;
            subagents.findings.merge(closed.handed_up.clone());
            subagents.findings.limit(id_hash);
            ancestor.tidy();
        }
        let (session, mut turn) = (&mut self.sessions[handle.0 as usize], closed.turn?);
        let Some(sampling) = &mut self.sampling else {
            return Some(session.sum_up(turn, None, &self.options));
        };
        turn.extent.paths = session.paths_of(&turn);
        sampling.want(&turn.extent.paths);
        self.waiting.push_back((handle, turn));
        None
    }
}

/// The v1 receipt of the turn that `end` closes, from a session's events in order. `None` when
/// `end` is no `turn/end`. The events may hold other turns, and `end` itself.
pub fn receipt_of(session_id: &str, events: &[Event<'_>], end: &Event<'_>) -> Option<Receipt> {
    let Fact::TurnEnd { turn: number, .. } = end.fact()? else {
        return None;
    };
    let earlier = &events[..events
        .iter()
        .take_while(|event| event.seq < end.seq)
        .count()];
    let is_boundary = |event: &Event<'_>| matches!(&*event.kind, "turn/start" | "turn/end");
    let start = earlier
        .iter()
        .rposition(is_boundary)
        .map_or(0, |boundary| boundary + 1);
    let of_other_turn = |event: &Event<'_>| matches!(event.fact(), Some(Fact::Call { turn: Some(turn), .. }) if turn != number);

    let mut fold = Fold::new(None);
    let session = fold.find_or_add(Digest::of_session_id(session_id));
    fold.open(session, Some(number));
    for event in earlier[start..]
        .iter()
        .filter(|event| !of_other_turn(event))
    {
        fold.event(session, event);
    }
    fold.event(session, end)?.receipt
}
