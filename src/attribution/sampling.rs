//! The log of recent calls, and the samples of work trees that those calls make necessary.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};

use super::outputs::Outputs;
use super::{Step, Time, TimedCall};
use crate::action::Action;
use crate::checks::Directory;
use crate::digest::Digest;
use crate::path_kind::Target;

/// The most calls that are remembered, of all sessions together.
const MAX_CALLS: usize = 4096;
/// A line that writes and then checks is sampled again this long after its start. That tells its
/// own write from a later one to the same file.
const SAMPLE_AFTER_MS: [i64; 4] = [100, 400, 1600, 6400];

#[derive(Default)]
pub struct Sampling {
    /// Oldest first.
    pub(super) calls: VecDeque<Arc<TimedCall>>,
    pub(super) outputs: Outputs,
    open: Vec<OpenCall>,
    /// The paths whose work trees are to be sampled now.
    wanted: Vec<String>,
}

/// A call has ended once this is dropped.
pub struct Running(#[expect(dead_code, reason = "only its life matters")] Arc<()>);

struct OpenCall {
    call: Arc<TimedCall>,
    running: Weak<()>,
    /// What is left of [`SAMPLE_AFTER_MS`].
    delays: &'static [i64],
}

impl Sampling {
    /// Logs a call, unless none of its steps can check or change code.
    pub fn begin(
        &mut self,
        session_id_hash: Digest,
        began: Time,
        directory: &Directory,
        mut steps: Vec<Step>,
    ) -> Option<(Arc<TimedCall>, Running)> {
        steps.retain(|step| {
            !step.action.names_files() || !matches!(step.target, Target::Prose | Target::Other)
        });
        steps.first()?;
        let call = Arc::new(TimedCall {
            session_id_hash,
            began,
            ended: OnceLock::new(),
            directory: directory.clone(),
            steps,
            skipped: OnceLock::new(),
        });
        let is_check = call.has(Action::Checks);
        if is_check {
            self.want(call.paths());
        }
        let writes_too = is_check && call.steps().any(|step| step.action.names_files());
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
        Some((call, Running(running)))
    }

    /// Gives the calls that have just ended their time.
    pub fn note_ends(&mut self, now: Time) {
        let is_over = |open: &mut OpenCall| open.running.strong_count() == 0;
        for OpenCall { call, .. } in self.open.extract_if(.., is_over) {
            call.ended.get_or_init(|| now);
            self.wanted.extend(call.paths().map(str::to_owned));
        }
    }

    pub fn want(&mut self, paths: impl IntoIterator<Item = impl Into<String>>) {
        self.wanted.extend(paths.into_iter().map(Into::into));
    }

    /// The paths whose work trees have become due for a sample since this was last asked.
    pub fn take_wanted(&mut self, now_ms: i64) -> Vec<String> {
        for OpenCall { call, delays, .. } in &mut self.open {
            let due = delays.partition_point(|delay| call.began.ms + delay <= now_ms);
            if due > 0 {
                *delays = &delays[due..];
                self.wanted.extend(call.paths().map(str::to_owned));
            }
        }
        std::mem::take(&mut self.wanted)
    }

    /// While a check runs, the sooner its end is heard of the better.
    pub fn has_running_check(&self) -> bool {
        self.open.iter().any(|open| open.call.has(Action::Checks))
    }

    /// Whether more samples will be wanted even if no observation comes.
    pub fn has_samples_to_come(&self) -> bool {
        self.open.iter().any(|open| !open.delays.is_empty())
    }
}
