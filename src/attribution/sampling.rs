//! The log of recent calls, and the samples of work trees that those calls make necessary.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};

use super::outputs::Outputs;
use super::{Step, Time, TimedCall};
use crate::action::Action;
use crate::checks::Directory;
use crate::digest::Digest;
use crate::path_kind::{FileKind, PathKind};
use crate::paths::{extension, file_name};

/// The most calls that are remembered, of all sessions together.
const MAX_CALLS: usize = 4096;
/// The sample after a call that only writes the files it names waits this long, so that quick
/// calls share one.
const PUT_OFF_MS: i64 = 250;
/// A sample that is no older than this also serves as the one at a check's start.
const RECENT_MS: i64 = 1000;

#[derive(Default)]
pub struct Sampling {
    /// Oldest first.
    pub(super) calls: VecDeque<Arc<TimedCall>>,
    pub(super) outputs: Outputs,
    /// The calls that have not ended, each with its [`Running`].
    open: Vec<(Arc<TimedCall>, Weak<()>)>,
    /// The paths whose work trees are to be sampled now.
    wanted: Vec<String>,
    /// The calls that have ended since samples were last asked for, and whose own sample is put off.
    unsampled: Vec<Arc<TimedCall>>,
    /// When samples were last asked for, and for which paths.
    last_asked: (i64, Vec<String>),
}

/// A call has ended once this is dropped.
pub struct Running(#[expect(dead_code, reason = "only its life matters")] Arc<()>);

impl Sampling {
    /// A copy of the calls and outputs, in which a turn that has not ended can be summed up.
    pub fn copy(&self) -> Self {
        Self {
            calls: self.calls.clone(),
            outputs: self.outputs.clone(),
            ..Self::default()
        }
    }

    /// Logs a call, unless none of its steps can check or change a file that counts.
    pub fn begin(
        &mut self,
        session_id_hash: Digest,
        began: Time,
        directory: &Directory,
        mut steps: Vec<Step>,
    ) -> Option<(Arc<TimedCall>, Running)> {
        let is_note = |path: &str| {
            [path, file_name(path)]
                .iter()
                .any(|it| PathKind::of(it).kind() == FileKind::Note)
        };
        steps.retain(|step| step.bears_on_code() || step.path.known().is_some_and(is_note));
        steps.first()?;
        let call = Arc::new(TimedCall {
            session_id_hash,
            began,
            ended: OnceLock::new(),
            directory: directory.clone(),
            steps,
            skipped: OnceLock::new(),
        });
        if call.has(Action::Checks) && !self.knows_state_before(&call) {
            self.want(call.paths());
        }
        let running = Arc::new(());
        (self.open).push((Arc::clone(&call), Arc::downgrade(&running)));
        if self.calls.len() == MAX_CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(Arc::clone(&call));
        Some((call, Running(running)))
    }

    /// Whether a recent sample, and the names of the files that were written since, say all that a
    /// sample at the start of this check would. They do not if its line changes files too.
    fn knows_state_before(&self, check: &TimedCall) -> bool {
        let (asked_at, asked) = &self.last_asked;
        (0..RECENT_MS).contains(&(check.began.ms - asked_at))
            && check.steps().all(|step| !step.action.names_files())
            && check.paths().all(|path| asked.iter().any(|it| it == path))
    }

    /// Gives the calls that have just ended their time.
    pub fn note_ends(&mut self, now: Time) {
        for (call, _) in (self.open).extract_if(.., |(_, running)| running.strong_count() == 0) {
            call.ended.get_or_init(|| now);
            let has_extension = |path: &str| extension(file_name(path)).is_some();
            let writes_one_file =
                |step: &Step| step.action.writes() && step.path.known().is_some_and(has_extension);
            let can_wait = call.steps().all(writes_one_file);
            match can_wait {
                true => self.unsampled.push(call),
                false => self.wanted.extend(call.paths().map(str::to_owned)),
            }
        }
    }

    pub fn want(&mut self, paths: impl IntoIterator<Item = impl Into<String>>) {
        self.wanted.extend(paths.into_iter().map(Into::into));
    }

    /// The paths whose work trees have become due for a sample since this was last asked.
    pub fn take_wanted(&mut self, now_ms: i64) -> Vec<String> {
        let first_end = self.unsampled.first().and_then(|call| call.ended.get());
        let is_due = first_end.is_some_and(|end| !(0..PUT_OFF_MS).contains(&(now_ms - end.ms)));
        if self.wanted.is_empty() && (!is_due || self.has_running_check()) {
            return Vec::new();
        }
        for call in std::mem::take(&mut self.unsampled) {
            self.want(call.paths());
        }
        self.last_asked = (now_ms, self.wanted.clone());
        std::mem::take(&mut self.wanted)
    }

    /// While a check runs, the sooner its end is heard of the better.
    pub fn has_running_check(&self) -> bool {
        self.open.iter().any(|(call, _)| call.has(Action::Checks))
    }

    /// Whether more samples will be wanted even if no observation comes.
    pub fn has_samples_to_come(&self) -> bool {
        !(self.unsampled.is_empty() || self.has_running_check())
    }
}
