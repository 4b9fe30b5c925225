//! Which code a check ran on, from the samples around its call and the times at which files changed.
//!
//! A check gets digests only if its files are certain. Flags go by the likeliest code:
//!
//! | While the call ran | Digests | For flags, the check ran on |
//! |---|---|---|
//! | Nothing changed, or the check wrote only untracked files, reports and build products | Yes | That code |
//! | An earlier step changed files in time (`writers_end`): `ruff format . && pytest` | Yes | The code after that step |
//! | The same, but later than that, or a later step or another call may have written too | No | The code after the call, or before the later step |
//! | The check updated snapshots, or a new source file appeared | No | The code after the call |
//! | A data file appeared among sources or tests, or a config file did. It is an output once a second check writes it | No | The code after the call |
//! | A later step changed the code before any sample: `pytest && sed -i …` | No | The code before that step |
//! | A file changed and was changed back | No | That code, unless a sample saw the change |
//! | Only tracked prose changed in one of these ways | `treeHash` alone | That code |
//! | Anything else changed | No | No code, so the check is stale |
//!
//! A check that ends within one step of the file system's clock after a write gets no digests. That
//! step is 9 ms on most Linux kernels.

use std::sync::Arc;

use super::outputs::Outputs;
use super::reach::{Calls, Reach, SampledTree, Targets};
use super::writers_end::{TimedWrite, WritingLine};
use super::{Step, Time, TimedCall};
use crate::action::Action;
use crate::checks::Shown;
use crate::path_kind::{FileKind, PathKind};
use crate::project_file::ProjectFile;
use crate::tree::{self, Change, File, Folder, Span, TreePath, View, Window};

pub struct RanOn {
    pub code: Arc<Folder>,
    pub project: Arc<ProjectFile>,
    /// Otherwise `code` is only the likeliest, which is enough for flags and not for a `treeHash`.
    pub is_certain: bool,
    /// The tracked files that are no code are certain too, as a `filesHash` needs.
    pub is_prose_certain: bool,
    /// The code changed while the check ran, so the check speaks for no code at all.
    pub is_mixed: bool,
}

/// One check of a call.
pub struct TimedCheck<'a> {
    pub tree: SampledTree<'a>,
    pub call: &'a TimedCall,
    pub order: usize,
    /// The end of the call, or of the turn if that came first.
    pub ended: Time,
    /// The check said that it rewrote files, or it is a build.
    pub may_write: bool,
    /// An earlier check of the line said that it rewrote files, or is a build.
    pub follows_writing_check: bool,
    pub shown: &'a Shown,
    pub is_scratch: &'a dyn Fn(&[u8]) -> bool,
}

/// What changed a file while a call ran.
enum Cause {
    /// A step before the check.
    Earlier,
    /// The check, and the file is no part of the code that it ran on.
    Output,
    /// Probably one of those two.
    Likely,
    /// The check or a person has added a data file. It is an output if a later check writes it again.
    OutputOrInput,
    /// A step after the check, or a later call.
    Later,
    Unknown,
}

/// Which version of one file a check saw.
struct Seen {
    /// The version that the check saw, or `Some(None)` for no file. `None` if the last sample has it.
    instead: Option<Option<File>>,
    is_certain: bool,
    is_mixed: bool,
}

/// Everything that may have written while a check ran.
struct Writers<'a> {
    /// The steps of the check's own line that come before it, and after it.
    before: Targets,
    after: Targets,
    /// Other calls that ended before the check's call, ran beside it, and began after it.
    earlier: Calls<'a>,
    beside: Calls<'a>,
    later: Calls<'a>,
    /// The time of the last change that is known to have come before the runner read any file.
    end_of_before: Option<i64>,
}

impl TimedCheck<'_> {
    /// Starts from the first sample after the call, and takes back each change that came too late
    /// for the check to have seen it.
    pub fn ran_on(&self, window: &Window<'_>, outputs: &mut Outputs) -> RanOn {
        let mut writers = self.writers(window);
        let mut ran_on = RanOn {
            code: Arc::clone(window.after()),
            project: Arc::clone(&window.later[window.later.len() - 1].project),
            is_certain: self.knows_every_name(window, &writers),
            is_prose_certain: true,
            is_mixed: self.had_a_temporary_file(window, &writers),
        };
        let mut changed = Vec::new();
        for (path, mut changes) in window.changes(View::All) {
            let file = (changes.iter().rev()).find_map(|change| change.new.or(change.old));
            let file = file.filter(|it| it.is_tracked || it.kind != FileKind::Litter);
            let start = (changes.iter()).position(|it| !self.is_before(&path, it, &writers));
            if let Some((file, start)) = file.zip(start).filter(|_| !(self.is_scratch)(&path)) {
                changed.push((path, file, changes.split_off(start)));
            }
        }
        writers.end_of_before = self.writers_end(window, &changed);
        let mut taken_back = Vec::new();
        for (path, file, changes) in changed {
            let seen = self.version_seen(&path, &changes, &writers, outputs);
            if file.kind.is_code() {
                ran_on.is_certain &= seen.is_certain;
                ran_on.is_mixed |= seen.is_mixed;
            } else if !file.is_tracked {
                // A commit may have such a file only as the check saw it.
                taken_back.extend((!seen.is_certain).then_some((path, None)));
                continue;
            } else if PathKind::of(&path).lies_in_cache() {
                continue;
            } else {
                ran_on.is_prose_certain &= seen.is_certain;
            }
            taken_back.extend(seen.instead.map(|old| (path, old)));
        }
        ran_on.code = window.after().with(&taken_back);
        ran_on
    }

    /// `changes` are those of one file from the call's start on.
    fn version_seen(
        &self,
        path: &[u8],
        changes: &[Change],
        writers: &Writers<'_>,
        outputs: &mut Outputs,
    ) -> Seen {
        let end = (changes.iter()).position(|it| self.is_after(path, it, writers));
        let (during, after) = changes.split_at(end.unwrap_or(changes.len()));
        let mut seen = Seen {
            instead: after.first().map(|change| change.old),
            // A file's ctime is the time of its last change, which hides any before it.
            is_certain: after.is_empty() && self.is_within_call(during),
            is_mixed: false,
        };
        let Some(first) = during.first() else {
            return seen;
        };
        match self.cause(path, during, writers, outputs) {
            Cause::Earlier => {}
            Cause::Output if self.is_within_call(during) => {
                outputs.add(self.tree.root, path.to_vec(), during)
            }
            Cause::Output | Cause::Likely => seen.is_certain = false,
            Cause::OutputOrInput => {
                outputs.add(self.tree.root, path.to_vec(), &[]);
                seen.is_certain = false;
            }
            cause @ (Cause::Later | Cause::Unknown) => {
                let is_touched = during.iter().all(|it| File::same(it.old, it.new));
                seen = Seen {
                    instead: Some(first.old),
                    is_certain: false,
                    is_mixed: writers.before.reach(path) >= Reach::Folder
                        || matches!(cause, Cause::Unknown) && !is_touched,
                };
            }
        }
        seen
    }

    fn precedes(&self, step: &Step) -> bool {
        step.began.order <= self.order
    }

    fn may_follow(&self, step: &Step) -> bool {
        step.began.order > self.order || step.is_unordered
    }

    fn steps_before(&self) -> impl Iterator<Item = &Step> + Clone {
        self.call.steps().filter(|step| self.precedes(step))
    }

    fn steps_after(&self) -> impl Iterator<Item = &Step> {
        self.call.steps().filter(|step| self.may_follow(step))
    }

    /// The latest time at which the clock of the check's tool can have started. A duration that is
    /// longer than the whole call was replayed from a cache, and shows nothing.
    fn runner_start(&self) -> Option<i64> {
        let start = (self.ended.ms).saturating_sub_unsigned(self.shown.duration_ms?);
        (start >= self.call.began.ms).then_some(start)
    }

    fn may_precede_runner(&self, time: i64) -> bool {
        time <= self.runner_start().unwrap_or(self.ended.ms)
    }

    /// `changed` has each file's changes from the call's start on.
    fn writers_end(
        &self,
        window: &Window<'_>,
        changed: &[(TreePath, File, Vec<Change>)],
    ) -> Option<i64> {
        let mut writes = Vec::new();
        // A runner writes its products after it has read the code, so they say nothing of a writer.
        for (path, _, changes) in changed.iter().filter(|it| !PathKind::of(&it.0).is_output()) {
            let is_by_program = PathKind::of(path).is_lock_file();
            let times = changes.iter().map(|change| change.at.from);
            writes.extend(times.map(|at| TimedWrite { at, is_by_program }));
        }
        let steps = (self.call.all_steps()).filter(|it| self.precedes(it));
        let checkout = (window.later.last().and_then(|it| it.checked_out_at))
            .filter(|at| *at >= self.call.began.ms)
            .filter(|_| steps.clone().any(|it| it.action == Action::ChecksOut));
        writes.extend(checkout.map(|at| TimedWrite {
            at,
            is_by_program: true,
        }));
        writes.retain(|write| self.may_precede_runner(write.at));
        let writers = Step::count(steps.filter(|step| step.action != Action::Checks));
        let line = WritingLine {
            began: self.call.began.ms,
            writers: writers as usize + usize::from(self.follows_writing_check),
            runner_start: self.runner_start(),
            is_runner_start_exact: self.shown.times_start_up && self.steps_after().count() == 0,
        };
        line.writers_end(writes)
    }

    fn writers(&self, window: &Window<'_>) -> Writers<'_> {
        let began = self.call.began.tick;
        let mut others = self.tree.calls_in(window.span());
        Writers {
            before: (self.tree).targets(self.call.all_steps().filter(|it| self.precedes(it))),
            after: (self.tree).targets(self.call.all_steps().filter(|it| self.may_follow(it))),
            earlier: others.split_off(|call| call.ended.get().is_some_and(|end| end.tick < began)),
            later: others.split_off(|call| call.began.tick > self.ended.tick),
            beside: others.split_off(|call| !std::ptr::eq(call, self.call)),
            end_of_before: None,
        }
    }

    fn path_of(&self, step: &Step) -> Option<&[u8]> {
        let (root, path) = self.tree.trees.locate(step.path.known()?)?;
        (root == self.tree.root).then_some(path)
    }

    /// Whether the line made a file of the code before the check and removed it afterwards, which no
    /// sample need have seen.
    fn had_a_temporary_file(&self, window: &Window<'_>, writers: &Writers<'_>) -> bool {
        let writes = self.steps_before().filter(|it| it.action.writes());
        writes.filter_map(|step| self.path_of(step)).any(|path| {
            let code = window.after();
            writers.after.reach(path) == Reach::File
                && code.folder(tree::parent(path)).is_some()
                && code.file(path).is_none()
                && code.folder(path).is_none()
                && !(self.is_scratch)(path)
        })
    }

    /// Whether no file can have been there for the check and gone before any sample had it. Such a
    /// file leaves only its folder's ctime, so each changed folder needs another explanation.
    fn knows_every_name(&self, window: &Window<'_>, writers: &Writers<'_>) -> bool {
        let path_of = |step: &Step| self.path_of(step);
        let may_create = |step: &Step| !matches!(step.action, Action::Checks | Action::Deletes);
        let may_delete = |step: &Step| {
            step.action != Action::Checks && !path_of(step).is_some_and(self.is_scratch)
        };
        let beside = writers.beside.iter().flat_map(TimedCall::steps);
        if self.steps_before().chain(beside).any(may_create) {
            let is_last = !self.steps_after().any(may_delete);
            let mut folders = window.changed_folders(i64::MAX).into_iter();
            if !folders.all(|(_, at)| is_last && at.to < self.ended.ms) {
                return false;
            }
        }
        let earlier = || writers.earlier.iter().flat_map(TimedCall::steps);
        let are_accounted_for = earlier().all(|step| match step.action {
            Action::Checks | Action::Deletes => true,
            action if action.writes() => {
                path_of(step).is_some_and(|it| window.after().file(it).is_some())
            }
            _ => false,
        });
        let is_listed = |(folder, at): &(TreePath, Span)| {
            let is_in_folder = |step: &Step| {
                step.action.names_files()
                    && path_of(step).is_some_and(|it| tree::parent(it) == &folder[..])
            };
            at.to < self.ended.ms
                && are_accounted_for
                && (window.before.is_some()
                    || earlier().chain(self.steps_before()).any(is_in_folder))
        };
        (window.changed_folders(self.call.began.ms).iter()).all(is_listed)
    }

    /// An edit that ended just before the call is too close for the clock, and is known by its name.
    fn is_before(&self, path: &[u8], change: &Change, writers: &Writers<'_>) -> bool {
        let was_running = |call: &TimedCall| call.ran_in(change.at);
        change.at.to < self.call.began.ms
            || change.at.to < self.ended.ms
                && writers.earlier.reach(path, was_running) == Reach::File
    }

    /// A change came after the call if the clock says so, or if a later call names the file at least
    /// as closely as any earlier step does.
    fn is_after(&self, path: &[u8], change: &Change, writers: &Writers<'_>) -> bool {
        let had_begun = |call: &TimedCall| call.began.ms <= change.at.to;
        let earlier = (writers.earlier.reach(path, had_begun)).max(writers.before.reach(path));
        let later = writers.later.reach(path, had_begun);
        match change.new {
            // The time of a deletion is only the latest that is possible.
            None if earlier == Reach::File => later == Reach::File,
            _ => change.at.from > self.ended.ms || later > Reach::None && later >= earlier,
        }
    }

    fn is_within_call(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| change.at.to < self.ended.ms)
    }

    fn cause(
        &self,
        path: &[u8],
        changes: &[Change],
        writers: &Writers<'_>,
        outputs: &Outputs,
    ) -> Cause {
        let (first, last) = (changes[0], changes[changes.len() - 1]);
        let (before, after) = (writers.before.reach(path), writers.after.reach(path));
        let beside = writers.beside.reach(path, |_| true);
        let earlier = writers.earlier.reach(path, |_| true);
        let kind = PathKind::of(path);
        let is_output = |old: File| {
            outputs.has(self.tree.root, path, old)
                || !old.is_tracked && (kind.is_output() || outputs.suspects(self.tree.root, path))
        };
        // A file that no sample had may have been made before the call, and only changed in it.
        let began = self.call.began.ms;
        let is_new = first.since > began
            || first.new.is_some_and(|new| new.stamp.born > began) && earlier < Reach::Folder;
        let may_be_older = first.at.from <= began
            || first.old.is_none() && !is_new
            || last.new.is_none() && earlier > Reach::None;
        // The writer may be the tool that starts the runner, as when `uv run` updates its lock file.
        let has_writer = before > Reach::None
            || self.follows_writing_check
            || kind.is_lock_file() && first.old.is_some();
        // A deletion has only the time of its folder's last change, which may be a later one.
        let is_deleted_by_name = last.new.is_none() && before == Reach::File;
        let may_be_early = self.may_precede_runner(last.at.from);
        // No person saves a product, so it is enough that the runner's clock had not started.
        let is_early = is_deleted_by_name
            || may_be_early && (kind.is_output() || Some(last.at.from) <= writers.end_of_before);
        let is_created = first.old.is_none() && last.new.is_none_or(|new| !new.is_tracked);
        let may_be_input = last.new.is_some()
            && kind.may_be_input()
            && !(self.may_write || outputs.knows(self.tree.root, path));
        match () {
            // Another call wrote here at the same time, and either may have come first.
            _ if beside >= Reach::Folder => Cause::Unknown,
            // `pytest && sed -i … a.py`: the line itself says that the write followed the check.
            _ if after >= Reach::Folder => Cause::Later,
            // Checks rewrite their reports and build products on every run.
            _ if before < Reach::File && first.old.is_some_and(is_output) => Cause::Output,
            // `ruff format . && pytest`: nothing else may have written, and the runner had read nothing.
            _ if has_writer && is_early && after.max(beside) == Reach::None => Cause::Earlier,
            // `pytest && ./gen`: a program is more likely to write than a check is.
            _ if after == Reach::Anything && before < Reach::File => Cause::Later,
            // A slow writer or a person; `./gen && pytest` beside a program; or a change too close to
            // the call's start to tell.
            _ if has_writer && (may_be_early || last.new.is_none()) || may_be_older => {
                Cause::Likely
            }
            // A program that ran beside the check may have written at any time.
            _ if beside == Reach::Anything => Cause::Unknown,
            // A new untracked file is the check's own, unless it is one that a person would add.
            _ if is_created && may_be_input && !kind.is_source() => Cause::OutputOrInput,
            _ if is_created && (!kind.is_source() || kind.lies_in_product()) => Cause::Output,
            // Builds and snapshot updates write tracked files, and package managers their lock file.
            _ if is_created || self.may_write || kind.is_lock_file() => Cause::Likely,
            // No sample has the old content, so nothing shows that the check saw another.
            _ if first.old.is_some_and(|old| old.is_unknown()) => Cause::Likely,
            _ => Cause::Unknown,
        }
    }
}
