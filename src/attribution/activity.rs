//! When each call ran that may have changed files, and which files it named. A sample says that a
//! file changed and when, and this says who may have done it.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, OnceLock, Weak};

use crate::checks::Directory;
use crate::digest::Digest;
use crate::tree::Span;

/// The most calls that are remembered, of all sessions together.
const MAX_CALLS: usize = 4096;
/// How long after its start a line is sampled again that writes and then checks. That tells its own
/// write from a later one to the same file.
const SAMPLE_AFTER_MS: [i64; 4] = [100, 400, 1600, 6400];

/// A point in the fold's order of events, with the time at which the host told of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub tick: u64,
    pub ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Writes,
    Deletes,
    ChecksOut,
    Stashes,
    Unstashes,
    /// It runs a program that may change any file.
    Runs,
    Checks,
}

/// One part of a call.
#[derive(Clone, Debug)]
pub struct Step {
    /// Its place in a command line.
    pub order: usize,
    pub effect: Effect,
    /// The file, folder or pattern that it names, or else its directory.
    pub path: Directory,
    /// It is in a loop or runs beside other steps, so its place says nothing of its time.
    pub is_unordered: bool,
}

impl Step {
    pub fn named(&self) -> Option<&str> {
        self.path.known()
    }

    pub fn names_files(&self) -> bool {
        !matches!(self.effect, Effect::Runs | Effect::Checks)
    }
}

#[derive(Debug)]
pub struct TimedCall {
    pub session_id_hash: Digest,
    pub began: Time,
    pub ended: OnceLock<Time>,
    /// That of its session.
    pub directory: Directory,
    steps: Vec<Step>,
    /// The places of the writes that its result rules out.
    pub skipped: OnceLock<Vec<usize>>,
}

impl TimedCall {
    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        let skipped = self.skipped.get().map_or(&[][..], Vec::as_slice);
        (self.steps.iter()).filter(|step| !(step.names_files() && skipped.contains(&step.order)))
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.steps().any(|step| step.effect == effect)
    }

    /// Whether it ran at some time within `span`.
    pub fn ran_in(&self, span: Span) -> bool {
        self.began.ms <= span.to && self.ended.get().is_none_or(|end| end.ms >= span.from)
    }

    pub fn ended_before(&self, time: Time) -> bool {
        self.ended.get().is_some_and(|end| end.tick < time.tick)
    }

    /// The paths whose work trees bear on it.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let paths = self.steps.iter().map(|step| &step.path);
        paths.chain([&self.directory]).filter_map(Directory::known)
    }
}

/// A call has ended once this is dropped.
#[derive(Debug)]
pub struct Running(#[expect(dead_code, reason = "only its life matters")] Arc<()>);

#[derive(Default)]
pub struct CallLog {
    /// Oldest first.
    pub calls: VecDeque<Arc<TimedCall>>,
    open: Vec<OpenCall>,
    /// The paths whose work trees are to be sampled now.
    wanted: Vec<String>,
}

struct OpenCall {
    call: Arc<TimedCall>,
    running: Weak<()>,
    delays: &'static [i64],
}

impl CallLog {
    pub fn begin(
        &mut self,
        session_id_hash: Digest,
        began: Time,
        directory: &Directory,
        steps: Vec<Step>,
    ) -> (Arc<TimedCall>, Running) {
        let call = Arc::new(TimedCall {
            session_id_hash,
            began,
            ended: OnceLock::new(),
            directory: directory.clone(),
            steps,
            skipped: OnceLock::new(),
        });
        let is_check = call.has(Effect::Checks);
        if is_check {
            self.wanted.extend(call.paths().map(str::to_owned));
        }
        let writes_too = is_check && call.steps().any(Step::names_files);
        let running = Arc::new(());
        self.open.push(OpenCall {
            call: Arc::clone(&call),
            running: Arc::downgrade(&running),
            delays: if writes_too { &SAMPLE_AFTER_MS } else { &[] },
        });
        if self.calls.len() == MAX_CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(Arc::clone(&call));
        (call, Running(running))
    }

    /// Gives the calls that have just ended their time.
    pub fn note_ends(&mut self, now: Time) {
        let is_over = |open: &mut OpenCall| open.running.strong_count() == 0;
        for OpenCall { call, .. } in self.open.extract_if(.., is_over) {
            call.ended.get_or_init(|| now);
            self.wanted.extend(call.paths().map(str::to_owned));
        }
    }

    pub fn want(&mut self, directory: &Directory) {
        self.wanted.extend(directory.known().map(str::to_owned));
    }

    pub fn take_wanted(&mut self, now_ms: i64) -> Vec<String> {
        for OpenCall { call, delays, .. } in &mut self.open {
            let due = delays.partition_point(|delay| call.began.ms + delay <= now_ms);
            if due > 0 {
                *delays = &delays[due..];
                self.wanted.extend(call.paths().map(str::to_owned));
            }
        }
        mem::take(&mut self.wanted)
    }

    pub fn has_running_check(&self) -> bool {
        self.open.iter().any(|open| open.call.has(Effect::Checks))
    }

    pub fn has_samples_to_come(&self) -> bool {
        self.open.iter().any(|open| !open.delays.is_empty())
    }
}
