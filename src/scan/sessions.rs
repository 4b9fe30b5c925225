//! The turn fold over stored sessions. A family's logs are played in the order in which the plugin
//! would have seen their events: by cause, and by time where no cause is known.

use std::mem;

use super::family::Family;
use super::playback::{Inspect, Playback, Role, Upcoming};
use super::schedule::Schedule;
use super::{Window, causes};
use crate::canonical::Parser;
use crate::checks::DeclaredCheck;
use crate::dsh::event::Event;
use crate::dsh::logs::{Fault, Progress, StoredLog};
use crate::fold::{Ended, Fold, SessionRef};
use crate::observation::{Arrival, Observation};

/// A title often comes after the turn that it names, so this many turns wait for a later one.
const MAX_WAITING_TURNS: usize = 64;

#[derive(Clone, Debug)]
pub struct ScannedTurn {
    /// The summary's digests are plain.
    pub ended: Ended,
    /// The session's workspace and latest title.
    pub project: Option<String>,
    pub title: Option<String>,
    /// The latest end so far in its family. Sorting by it keeps the family's order, whatever the clock did.
    pub family_time: i64,
}

#[derive(Debug)]
pub enum Scanned {
    Turn(Box<ScannedTurn>),
    /// The first damage in a log. The turns that it touches are flagged `incomplete`.
    Fault(Fault),
}

/// Folds each family that has a wanted member, oldest first. Its turns come as they ended.
pub fn scan(
    window: &Window,
    declared: &[DeclaredCheck],
    is_wanted: impl Fn(&StoredLog) -> bool,
    progress: &Progress,
    mut visit: impl FnMut(Scanned),
) {
    let mut families = window.families();
    families.retain(|family| family.iter().any(|log| is_wanted(log)));
    (families.iter().flatten()).for_each(|log| progress.expect(log));
    for family in families {
        Replay::new(family, declared, &mut visit).play(progress, &mut |_| {});
    }
}

/// Folds one log without the rest of its family, and returns its latest title.
pub fn replay(
    log: &StoredLog,
    declared: &[DeclaredCheck],
    progress: &Progress,
    inspect: Inspect<'_>,
    mut visit: impl FnMut(Scanned),
) -> Option<String> {
    Replay::new(vec![log], declared, &mut visit).play(progress, inspect)
}

struct Replay<'a> {
    /// Parents before their children.
    members: Vec<Member<'a>>,
    fold: Fold,
    parser: Parser,
    /// Turns that have ended, each with the index of its member.
    waiting: Vec<(usize, Ended)>,
    family_time: i64,
    visit: &'a mut dyn FnMut(Scanned),
}

struct Member<'a> {
    playback: Playback<'a>,
    /// Held back until its subagents, which ran on after its last event, have been played.
    interruption: Option<Upcoming>,
    /// The time of the last event that was played.
    played_until: i64,
}

impl<'a> Replay<'a> {
    fn new(
        family: Family<'a>,
        declared: &[DeclaredCheck],
        visit: &'a mut dyn FnMut(Scanned),
    ) -> Self {
        let member = |log| {
            let playback = Playback::new(log);
            Member {
                played_until: playback.last_time,
                interruption: None,
                playback,
            }
        };
        let mut replay = Self {
            members: family.into_iter().map(member).collect(),
            fold: Fold::new(None)
                .with_detail()
                .with_declared(declared.to_vec()),
            parser: Parser::default(),
            waiting: Vec::new(),
            family_time: i64::MIN,
            visit,
        };
        replay.start_host();
        replay
    }

    /// Returns the title of the family's first session.
    fn play(mut self, progress: &Progress, inspect: Inspect<'_>) -> Option<String> {
        let mut schedule = self.schedule();
        while let Some(index) = schedule.next() {
            self.play_upcoming(index);
            let playback = &mut self.members[index].playback;
            playback.advance(progress, inspect);
            let upcoming = playback.upcoming.as_ref().map(|it| (it.seq, it.time));
            schedule.advance(index, upcoming);
            if upcoming.is_none() {
                self.end_log(index);
            }
        }
        self.stop_host();
        self.hand_over();
        self.members.swap_remove(0).playback.title
    }

    fn schedule(&self) -> Schedule {
        let playbacks = self.members.iter().map(|member| &member.playback);
        let mut links = Vec::new();
        if self.members.len() > 1 {
            let headers: Vec<_> = playbacks.clone().map(|it| &it.header).collect();
            let outlines: Vec<_> = playbacks.clone().map(Playback::outline).collect();
            links = causes::links(&headers, &outlines);
        }
        Schedule::new(playbacks.map(|it| it.last_time), links)
    }

    fn play_upcoming(&mut self, index: usize) {
        let Some(upcoming) = self.members[index].playback.upcoming.take() else {
            return;
        };
        self.report_loss(index);
        if index == 0 && upcoming.role == Role::Resume {
            self.stop_host();
            self.start_host();
        }
        self.play_interruption(index);
        self.members[index].played_until = upcoming.time;
        match upcoming.role {
            Role::Interruption => self.members[index].interruption = Some(upcoming),
            Role::Work | Role::Resume => self.fold_event(index, &upcoming),
            Role::TurnStart => {
                // The fold has not seen a move in an earlier run of DSH, or in a copied prefix.
                if let Some(path) = self.members[index].playback.directory.clone() {
                    let handle = self.handle(index);
                    self.fold
                        .observe(handle, Arrival::Unlogged, Observation::Moved(path));
                }
                self.fold_event(index, &upcoming)
            }
        }
    }

    fn end_log(&mut self, index: usize) {
        self.report_loss(index);
        let member = &mut self.members[index];
        member.played_until = member.playback.last_time;
        if let Some(fault) = member.playback.fault.take() {
            (self.visit)(Scanned::Fault(fault));
        }
    }

    /// Each run of DSH has a plugin instance of its own, which knows nothing of earlier ones.
    fn start_host(&mut self) {
        self.fold.restart();
        for index in 0..self.members.len() {
            self.handle(index);
        }
    }

    /// Closes every open turn, subagents before their parents.
    fn stop_host(&mut self) {
        let mut latest = i64::MIN;
        for index in (0..self.members.len()).rev() {
            self.play_interruption(index);
            let (handle, time) = (self.handle(index), self.members[index].played_until);
            if let Some(mut ended) = self.fold.cut_off_session(handle, time) {
                latest = latest.max(time);
                ended.summary.ended_at = latest;
                self.keep(index, ended);
            }
        }
    }

    fn play_interruption(&mut self, index: usize) {
        if let Some(interruption) = self.members[index].interruption.take() {
            self.fold_event(index, &interruption);
        }
    }

    fn report_loss(&mut self, index: usize) {
        if mem::take(&mut self.members[index].playback.has_lost) {
            let handle = self.handle(index);
            self.fold.lost(handle);
        }
    }

    fn fold_event(&mut self, index: usize, upcoming: &Upcoming) {
        let handle = self.handle(index);
        let event = self.parser.parse(&upcoming.text).ok().and_then(Event::read);
        let observe = |event: Event<'_>| {
            self.fold
                .observe(handle, event.arrival(), event.observation()?)
        };
        if let Some(ended) = event.and_then(observe) {
            self.keep(index, ended);
        }
    }

    fn handle(&mut self, index: usize) -> SessionRef {
        let header = &self.members[index].playback.header;
        self.fold.meet(header.id_hash, header.start())
    }

    fn keep(&mut self, index: usize, ended: Ended) {
        self.waiting.push((index, ended));
        if self.waiting.len() > MAX_WAITING_TURNS {
            self.hand_over();
        }
    }

    fn hand_over(&mut self) {
        for (index, ended) in self.waiting.drain(..) {
            self.family_time = self.family_time.max(ended.summary.ended_at);
            let playback = &self.members[index].playback;
            (self.visit)(Scanned::Turn(Box::new(ScannedTurn {
                ended,
                project: playback.header.cwd.clone(),
                title: playback.title.clone(),
                family_time: self.family_time,
            })));
        }
    }
}
