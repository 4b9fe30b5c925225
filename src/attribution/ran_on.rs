//! Which code a check ran on, from the samples around its call and the times at which files changed.

use std::sync::Arc;

use super::outputs::Outputs;
use super::reach::{Calls, Reach, SampledTree, Targets};
use super::{Step, Time, TimedCall};
use crate::action::Action;
use crate::path_kind::PathKind;
use crate::tree::{self, Change, File, Folder, Span, TreePath, Window};

/// Changes of one file that are this close are one write, which a sample caught halfway.
const ONE_WRITE_MS: i64 = 20;

pub struct RanOn {
    pub code: Arc<Folder>,
    /// Otherwise `code` is only the likeliest, which is enough for flags and not for a `treeHash`.
    pub is_certain: bool,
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
    /// A step after the check, or a later call.
    Later,
    Unknown,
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
}

impl TimedCheck<'_> {
    /// Starts from the first sample after the call, and takes back each change that came too late
    /// for the check to have seen it.
    pub fn ran_on(&self, window: &Window<'_>, outputs: &mut Outputs) -> RanOn {
        let writers = self.writers(window);
        let mut is_certain = self.knows_every_name(window, &writers);
        let (mut is_mixed, mut taken_back) =
            (self.had_a_temporary_file(window, &writers), Vec::new());
        for (path, mut changes) in window.changes() {
            let start = changes
                .iter()
                .position(|it| !self.is_before(&path, it, &writers));
            let Some(start) = start.filter(|_| !(self.is_scratch)(&path)) else {
                continue;
            };
            changes.drain(..start);
            // A file's ctime is the time of its last change, which hides any before it.
            let end = changes
                .iter()
                .position(|it| self.is_after(&path, it, &writers));
            if let Some(end) = end {
                is_certain = false;
                taken_back.push((path.clone(), changes[end].old));
                changes.truncate(end);
            }
            let Some(first) = changes.first() else {
                continue;
            };
            match self.cause(&path, &changes, &writers, outputs) {
                Cause::Earlier => is_certain &= self.is_within_call(&changes),
                Cause::Output if self.is_within_call(&changes) => {
                    outputs.add(self.tree.root, path, &changes)
                }
                Cause::Output | Cause::Likely => is_certain = false,
                cause @ (Cause::Later | Cause::Unknown) => {
                    let is_touched = changes.iter().all(|it| File::same(it.old, it.new));
                    is_certain = false;
                    is_mixed |= writers.before.reach(&path) >= Reach::Folder
                        || matches!(cause, Cause::Unknown) && !is_touched;
                    taken_back.push((path, first.old));
                }
            }
        }
        RanOn {
            code: window.after().with(&taken_back),
            is_certain,
            is_mixed,
        }
    }

    fn steps_before(&self) -> impl Iterator<Item = &Step> + Clone {
        self.call
            .steps()
            .filter(|step| step.began.order <= self.order)
    }

    fn steps_after(&self) -> impl Iterator<Item = &Step> {
        (self.call.steps()).filter(|step| step.began.order > self.order || step.is_unordered)
    }

    fn writers(&self, window: &Window<'_>) -> Writers<'_> {
        let began = self.call.began.tick;
        let mut others = self.tree.calls_in(window.span());
        Writers {
            before: self.tree.targets(self.steps_before()),
            after: self.tree.targets(self.steps_after()),
            earlier: others.split_off(|call| call.ended.get().is_some_and(|end| end.tick < began)),
            later: others.split_off(|call| call.began.tick > self.ended.tick),
            beside: others.split_off(|call| !std::ptr::eq(call, self.call)),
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
        let is_one_write = changes.len() <= writers.before.times_named(path)
            || last.at.from - first.at.from < ONE_WRITE_MS;
        let is_output = |old: File| {
            outputs.has(self.tree.root, path, old)
                || !old.is_tracked && PathKind::of(path).is_output()
        };
        // A file that no sample had may have been made before the call, and only changed in it.
        let began = self.call.began.ms;
        let is_new = first.since > began
            || first.new.is_some_and(|new| new.stamp.born > began) && earlier < Reach::Folder;
        let may_be_older = first.at.from <= began
            || first.old.is_none() && !is_new
            || last.new.is_none() && earlier > Reach::None;
        match () {
            // Another call wrote here at the same time, and either may have come first.
            _ if beside >= Reach::Folder => Cause::Unknown,
            // `pytest && sed -i … a.py`: the line itself says that the write followed the check.
            _ if after >= Reach::Folder => Cause::Later,
            // The file changed more often than the line writes it, so someone else wrote it too.
            _ if before == Reach::File && !is_one_write => Cause::Unknown,
            // `sed -i … a.py && pytest`: one step names the file, and nothing else can have written.
            _ if before == Reach::File && after == Reach::None => Cause::Earlier,
            // `sed -i … a.py && pytest && ./gen`: the last program may have written it again.
            _ if before == Reach::File => Cause::Likely,
            // Checks rewrite their reports and build products on every run.
            _ if first.old.is_some_and(is_output) => Cause::Output,
            // `pytest && ./gen`: a program is more likely to write than a check is.
            _ if after == Reach::Anything => Cause::Later,
            // `./gen && pytest`, or a change too close to the call's start for the clock to tell.
            _ if before > Reach::None || may_be_older => Cause::Likely,
            // A program that ran beside the check may have written at any time.
            _ if beside == Reach::Anything => Cause::Unknown,
            // Nothing else ran, so a new untracked file is the check's own.
            _ if first.old.is_none() && last.new.is_none_or(|new| !new.is_tracked) => Cause::Output,
            // Builds and snapshot updates write tracked files, and package managers their lock file.
            _ if self.may_write || PathKind::of(path).is_lock_file() => Cause::Likely,
            // No sample has the old content, so nothing shows that the check saw another.
            _ if first.old.is_some_and(|old| old.is_unknown()) => Cause::Likely,
            // What is left is a person or a process outside the session, or a check that edits code.
            _ => Cause::Unknown,
        }
    }
}
