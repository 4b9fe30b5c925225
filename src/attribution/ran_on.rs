//! Which code a check ran on, from the samples around its call and the times at which files changed.

use std::sync::Arc;

use super::activity::{Effect, Step, Time, TimedCall};
use super::outputs::Outputs;
use super::reach::{Calls, Reach, Scene, Targets};
use crate::fold::edits;
use crate::tree::{self, Change, File, Folder, Span, TreePath, Window};

/// Changes of one file that are this close are one write, which a sample caught halfway.
const ONE_WRITE_MS: i64 = 20;

pub struct RanOn {
    pub code: Arc<Folder>,
    /// Otherwise `code` is only the likeliest, which is enough for flags and not for a `treeHash`.
    pub is_certain: bool,
    /// The code changed under it, so it speaks for no code at all.
    pub is_mixed: bool,
}

/// One check of a call.
pub struct Question<'a> {
    pub scene: Scene<'a>,
    pub call: &'a TimedCall,
    pub order: usize,
    /// The end of the call, or of the turn if that came first.
    pub ended: Time,
    /// It said that it rewrote files, or it is a build.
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

/// The steps and calls around a check.
struct Suspects<'a> {
    before: Targets,
    after: Targets,
    /// Other calls that had ended, that ran beside it, and that began after it.
    earlier: Calls<'a>,
    beside: Calls<'a>,
    later: Calls<'a>,
}

impl Question<'_> {
    pub fn answer(&self, window: &Window<'_>, outputs: &mut Outputs) -> RanOn {
        let suspects = self.suspects(window);
        let mut is_certain = self.knows_every_name(window, &suspects);
        let (mut is_mixed, mut taken_back) =
            (self.had_a_temporary_file(window, &suspects), Vec::new());
        for (path, mut changes) in window.changes() {
            let start = changes
                .iter()
                .position(|it| !self.is_before(&path, it, &suspects));
            let Some(start) = start.filter(|_| !(self.is_scratch)(&path)) else {
                continue;
            };
            changes.drain(..start);
            // Its ctime is that of the last change, which hides any before it.
            let end = changes
                .iter()
                .position(|it| self.is_after(&path, it, &suspects));
            if let Some(end) = end {
                is_certain = false;
                taken_back.push((path.clone(), changes[end].old));
                changes.truncate(end);
            }
            let Some(first) = changes.first() else {
                continue;
            };
            match self.cause(&path, &changes, &suspects, outputs) {
                Cause::Earlier => is_certain &= self.is_within_call(&changes),
                Cause::Output if self.is_within_call(&changes) => {
                    outputs.add(self.scene.root, path, &changes)
                }
                Cause::Output | Cause::Likely => is_certain = false,
                cause @ (Cause::Later | Cause::Unknown) => {
                    let is_touched = changes.iter().all(|it| File::same(it.old, it.new));
                    is_certain = false;
                    is_mixed |= suspects.before.reach(&path) >= Reach::Folder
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
        self.call.steps().filter(|step| step.order <= self.order)
    }

    fn steps_after(&self) -> impl Iterator<Item = &Step> {
        (self.call.steps()).filter(|step| step.order > self.order || step.is_unordered)
    }

    fn suspects(&self, window: &Window<'_>) -> Suspects<'_> {
        let mut others = self.scene.calls_in(window.span());
        Suspects {
            before: self.scene.targets(self.steps_before()),
            after: self.scene.targets(self.steps_after()),
            earlier: others.split_off(|call| call.ended_before(self.call.began)),
            later: others.split_off(|call| call.began.tick > self.ended.tick),
            beside: others.split_off(|call| !std::ptr::eq(call, self.call)),
        }
    }

    fn path_of(&self, step: &Step) -> Option<&[u8]> {
        let (root, path) = self.scene.trees.locate(step.named()?)?;
        (root == self.scene.root).then_some(path)
    }

    /// Whether the line made a file of the code before the check and removed it afterwards, which no
    /// sample need have seen.
    fn had_a_temporary_file(&self, window: &Window<'_>, suspects: &Suspects<'_>) -> bool {
        let writes = self.steps_before().filter(|it| it.effect == Effect::Writes);
        writes.filter_map(|step| self.path_of(step)).any(|path| {
            let code = window.after();
            suspects.after.reach(path) == Reach::File
                && code.folder(tree::parent(path)).is_some()
                && code.file(path).is_none()
                && code.folder(path).is_none()
                && !(self.is_scratch)(path)
        })
    }

    /// Whether no file can have been there for the check and gone before any sample had it.
    fn knows_every_name(&self, window: &Window<'_>, suspects: &Suspects<'_>) -> bool {
        let path_of = |step: &Step| self.path_of(step);
        let may_create = |step: &Step| !matches!(step.effect, Effect::Checks | Effect::Deletes);
        let may_delete = |step: &Step| {
            step.effect != Effect::Checks && !path_of(step).is_some_and(self.is_scratch)
        };
        let beside = suspects.beside.iter().flat_map(TimedCall::steps);
        if self.steps_before().chain(beside).any(may_create) {
            let is_last = !self.steps_after().any(may_delete);
            let mut folders = window.changed_folders(i64::MAX).into_iter();
            if !folders.all(|(_, at)| is_last && at.to < self.ended.ms) {
                return false;
            }
        }
        let earlier = || suspects.earlier.iter().flat_map(TimedCall::steps);
        let are_accounted_for = earlier().all(|step| match step.effect {
            Effect::Checks | Effect::Deletes => true,
            Effect::Writes => path_of(step).is_some_and(|it| window.after().file(it).is_some()),
            _ => false,
        });
        let is_listed = |(folder, at): &(TreePath, Span)| {
            let is_in_folder = |step: &Step| {
                step.names_files()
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
    fn is_before(&self, path: &[u8], change: &Change, suspects: &Suspects<'_>) -> bool {
        let was_running = |call: &TimedCall| call.ran_in(change.at);
        change.at.to < self.call.began.ms
            || change.at.to < self.ended.ms
                && suspects.earlier.reach(path, was_running) == Reach::File
    }

    fn is_after(&self, path: &[u8], change: &Change, suspects: &Suspects<'_>) -> bool {
        let had_begun = |call: &TimedCall| call.began.ms <= change.at.to;
        let earlier = (suspects.earlier.reach(path, had_begun)).max(suspects.before.reach(path));
        let later = suspects.later.reach(path, had_begun);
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
        suspects: &Suspects<'_>,
        outputs: &Outputs,
    ) -> Cause {
        let (first, last) = (changes[0], changes[changes.len() - 1]);
        let (before, after) = (suspects.before.reach(path), suspects.after.reach(path));
        let beside = suspects.beside.reach(path, |_| true);
        let earlier = suspects.earlier.reach(path, |_| true);
        let is_one_write = changes.len() <= suspects.before.times_named(path)
            || last.at.from - first.at.from < ONE_WRITE_MS;
        let is_output = |old: File| {
            outputs.has(self.scene.root, path, old) || !old.is_tracked && edits::is_output(path)
        };
        // A file that no sample had may have been made before the call, and only changed in it.
        let began = self.call.began.ms;
        let is_new = first.since > began
            || first.new.is_some_and(|new| new.stamp.born > began) && earlier < Reach::Folder;
        let may_be_older = first.at.from <= began
            || first.old.is_none() && !is_new
            || last.new.is_none() && earlier > Reach::None;
        match () {
            _ if beside >= Reach::Folder => Cause::Unknown,
            _ if after >= Reach::Folder => Cause::Later,
            _ if before == Reach::File && !is_one_write => Cause::Unknown,
            _ if before == Reach::File && after == Reach::None => Cause::Earlier,
            _ if before == Reach::File => Cause::Likely,
            _ if first.old.is_some_and(is_output) => Cause::Output,
            _ if after == Reach::Anything => Cause::Later,
            _ if before > Reach::None || may_be_older => Cause::Likely,
            _ if beside == Reach::Anything => Cause::Unknown,
            _ if first.old.is_none() && last.new.is_none_or(|new| !new.is_tracked) => Cause::Output,
            _ if self.may_write || edits::is_lock_file(path) => Cause::Likely,
            _ if first.old.is_some_and(|old| old.is_unknown()) => Cause::Likely,
            _ => Cause::Unknown,
        }
    }
}
