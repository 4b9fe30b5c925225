//! Which code a check ran on, from the samples around its call and the times at which files changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use gix::glob::wildmatch;

use super::activity::{CallLog, Effect, Step, Time, TimedCall};
use super::edits;
use crate::tree::{self, Change, Difference, File, Folder, Span, TreePath, Trees, Window};

/// The most files that are remembered as the output of checks, in all work trees together.
const MAX_OUTPUTS: usize = 100_000;
/// The most contents that are remembered of each.
const MAX_VERSIONS: usize = 8;
/// Changes of one file that are this close are one write, which a sample caught halfway.
const ONE_WRITE_MS: i64 = 20;

/// The untracked files that checks have written, by work tree.
#[derive(Default)]
pub(super) struct Outputs(HashMap<PathBuf, HashMap<TreePath, Output>>);

struct Output {
    ids: Vec<ObjectId>,
    /// No sample has had it from anything but a check.
    is_created: bool,
}

impl Outputs {
    pub fn has(&self, root: &Path, path: &[u8], file: File) -> bool {
        let output = self.0.get(root).and_then(|outputs| outputs.get(path));
        !file.is_tracked && output.is_some_and(|output| output.ids.contains(&file.id))
    }

    /// `code` without the files that checks created.
    pub fn strip(&self, root: &Path, code: &Arc<Folder>) -> Arc<Folder> {
        let outputs = self.0.get(root).into_iter().flatten();
        let created = outputs.filter(|(path, output)| {
            output.is_created && (code.file(path)).is_some_and(|file| self.has(root, path, file))
        });
        code.with(&Vec::from_iter(
            created.map(|(path, _)| (path.clone(), None)),
        ))
    }

    pub fn make_room(&mut self) {
        if self.0.values().map(HashMap::len).sum::<usize>() > MAX_OUTPUTS {
            self.0.clear();
        }
    }

    fn add(&mut self, root: &Path, path: TreePath, changes: &[Change]) {
        let outputs = self.0.entry(root.to_owned()).or_default();
        let output = outputs.entry(path).or_insert(Output {
            ids: Vec::new(),
            is_created: changes[0].old.is_none(),
        });
        (output.ids).extend(changes.iter().filter_map(|change| Some(change.new?.id)));
        output.ids.dedup();
        output
            .ids
            .drain(..output.ids.len().saturating_sub(MAX_VERSIONS));
    }
}

/// One work tree, and the calls that may have changed it.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub root: &'a Path,
    pub trees: &'a Trees,
    pub log: &'a CallLog,
}

/// How closely a step names a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    None,
    /// It runs a program, which may do anything.
    Anything,
    /// It changes files in a folder above, or at a path that is not known.
    Folder,
    File,
}

impl Scene<'_> {
    pub fn reach(&self, step: &Step, path: &[u8]) -> Reach {
        let place = step.named().and_then(|named| self.trees.places.get(named));
        let named = place.map(|place| place.real.strip_prefix(self.root).map(tree::path_of));
        match (step.effect, named) {
            (Effect::Checks, _) => Reach::None,
            (Effect::Runs, _) => Reach::Anything,
            (_, None) => Reach::Folder,
            (_, Some(Err(_))) => Reach::None,
            (effect, Some(Ok(named))) => {
                let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
                let is_within = tree::is_within(path, &named);
                if named == path
                    || is_within && effect == Effect::Deletes && !named.is_empty()
                    || wildmatch(named[..].into(), path.into(), mode)
                {
                    Reach::File
                } else if is_within || named.iter().any(|byte| b"${".contains(byte)) {
                    Reach::Folder
                } else {
                    Reach::None
                }
            }
        }
    }

    pub fn widest<'s>(&self, steps: impl IntoIterator<Item = &'s Step>, path: &[u8]) -> Reach {
        let reaches = steps.into_iter().map(|step| self.reach(step, path));
        reaches.max().unwrap_or(Reach::None)
    }

    /// The calls that ran within `span` and had to do with this work tree.
    pub fn calls_in(&self, span: Span) -> Vec<&TimedCall> {
        let is_here = |path: String| {
            let place = self.trees.places.get(&path);
            place.is_none_or(|it| it.real.starts_with(self.root) || self.root.starts_with(&it.real))
        };
        let calls = self.log.calls.iter().map(|call| &**call);
        (calls.filter(|call| call.ran_in(span) && call.paths().any(is_here))).collect()
    }

    /// Whether a change is the doing of `own`: it is if one of them names the file, and otherwise
    /// unless it is a product, or came with a checkout or more likely with another session's call.
    pub fn is_edit(&self, change: &Difference, own: &[&TimedCall], foreign: &[&TimedCall]) -> bool {
        let path = &change.path;
        let names_it =
            |step: &Step| step.effect != Effect::ChecksOut && self.reach(step, path) == Reach::File;
        // The time of a deletion is only the latest that is possible.
        let at = Span {
            from: change.new.map_or(i64::MIN, |_| change.at.from),
            ..change.at
        };
        let is_product =
            change.new.is_some_and(|it| !it.is_tracked) && edits::lies_in_product(path);
        let own_then = || own.iter().filter(|call| call.ran_in(at));
        let is_checked_out = own_then().any(|call| call.has(Effect::ChecksOut));
        let widest = |calls: &[&TimedCall]| {
            let calls = calls.iter().filter(|call| call.ran_in(at));
            self.widest(calls.flat_map(|call| call.steps()), path)
        };
        own.iter().flat_map(|call| call.steps()).any(names_it)
            || !is_checked_out && !is_product && widest(own) >= widest(foreign)
    }

    /// The code at `time`. A change so close to it that the clock cannot tell came after it only if
    /// a later call names the file.
    pub fn code_at(&self, window: &Window<'_>, time: Time) -> Arc<Folder> {
        let mut later = self.calls_in(window.span());
        later.retain(|call| call.began.tick > time.tick);
        let taken_back = window.changes().into_iter().filter_map(|(path, changes)| {
            let is_named = |change: &Change| {
                let calls = later.iter().filter(|call| call.began.ms <= change.at.to);
                self.widest(calls.flat_map(|call| call.steps()), &path) >= Reach::Folder
            };
            let is_later = |change: &&Change| change.at.from > time.ms || is_named(change);
            let old = changes.iter().find(is_later)?.old;
            Some((path, old))
        });
        window.after().with(&Vec::from_iter(taken_back))
    }
}

pub(super) struct RanOn {
    pub code: Arc<Folder>,
    /// Otherwise `code` is only the likeliest, which is enough for flags and not for a `treeHash`.
    pub is_certain: bool,
    /// The code changed under it, so it speaks for no code at all.
    pub is_mixed: bool,
}

/// One check of a call.
pub(super) struct Question<'a> {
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
    before: Vec<&'a Step>,
    after: Vec<&'a Step>,
    /// Other calls that had ended, that ran beside it, and that began after it.
    earlier: Vec<&'a TimedCall>,
    beside: Vec<&'a TimedCall>,
    later: Vec<&'a TimedCall>,
}

impl Question<'_> {
    pub fn answer(&self, window: &Window<'_>, outputs: &mut Outputs) -> RanOn {
        let suspects = self.suspects(window);
        let mut is_certain = self.knows_every_name(window, &suspects);
        let (mut is_mixed, mut taken_back) = (false, Vec::new());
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
                Cause::Output => {
                    is_certain &= self.is_within_call(&changes);
                    outputs.add(self.scene.root, path, &changes);
                }
                Cause::Likely => is_certain = false,
                cause @ (Cause::Later | Cause::Unknown) => {
                    let is_touched = changes.iter().all(|it| File::same(it.old, it.new));
                    let was_written = self.scene.widest(suspects.before.iter().copied(), &path);
                    is_certain = false;
                    is_mixed |= was_written >= Reach::Folder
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

    fn suspects(&self, window: &Window<'_>) -> Suspects<'_> {
        let steps = || (self.call.steps()).filter(|step| step.effect != Effect::Checks);
        let is_before = |step: &&Step| step.order <= self.order;
        let mut others = self.scene.calls_in(window.span());
        others.retain(|call| !std::ptr::eq(*call, self.call));
        let (earlier, rest): (Vec<_>, Vec<_>) =
            (others.into_iter()).partition(|call| call.ended_before(self.call.began));
        let (later, beside) = (rest.into_iter()).partition(|it| it.began.tick > self.ended.tick);
        Suspects {
            before: steps().filter(is_before).collect(),
            after: steps()
                .filter(|it| !is_before(it) || it.is_unordered)
                .collect(),
            earlier,
            beside,
            later,
        }
    }

    /// Whether no file can have been there for the check and gone before any sample had it.
    fn knows_every_name(&self, window: &Window<'_>, suspects: &Suspects<'_>) -> bool {
        let path_of = |step: &Step| Some(self.scene.trees.locate(step.named()?)?.1);
        let is_taken_back = |step: &&Step| {
            let is_same = |later: &&Step| later.names_files() && later.path == step.path;
            step.names_files()
                && suspects.after.iter().any(is_same)
                && !path_of(step).is_some_and(self.is_scratch)
        };
        let earlier = Vec::from_iter(suspects.earlier.iter().flat_map(|call| call.steps()));
        let is_accounted_for = |step: &&Step| match step.effect {
            Effect::Checks | Effect::Deletes => true,
            Effect::Writes => path_of(step).is_some_and(|it| window.after().file(it).is_some()),
            _ => false,
        };
        let is_listed = |(folder, at): &(TreePath, Span)| {
            let is_in_folder = |step: &&Step| {
                step.names_files()
                    && path_of(step).is_some_and(|it| tree::parent(it) == &folder[..])
            };
            at.to < self.ended.ms
                && earlier.iter().all(is_accounted_for)
                && (window.before.is_some()
                    || (earlier.iter().chain(&suspects.before)).any(is_in_folder))
        };
        !suspects.before.iter().any(is_taken_back)
            && window.unlisted_folders().iter().all(is_listed)
    }

    /// An edit that ended just before the call is too close for the clock, and is known by its name.
    fn is_before(&self, path: &[u8], change: &Change, suspects: &Suspects<'_>) -> bool {
        let has_made_it = |call: &&TimedCall| {
            call.ran_in(change.at) && self.scene.widest(call.steps(), path) == Reach::File
        };
        change.at.to < self.call.began.ms
            || change.at.to < self.ended.ms && suspects.earlier.iter().any(has_made_it)
    }

    fn is_after(&self, path: &[u8], change: &Change, suspects: &Suspects<'_>) -> bool {
        let widest = |calls: &[&TimedCall]| {
            let begun = calls.iter().filter(|call| call.began.ms <= change.at.to);
            (self.scene).widest(begun.flat_map(|call| call.steps()), path)
        };
        let (earlier, later) = (widest(&suspects.earlier), widest(&suspects.later));
        let own = self.scene.widest(suspects.before.iter().copied(), path);
        match change.new {
            // The time of a deletion is only the latest that is possible.
            None if earlier.max(own) == Reach::File => later == Reach::File,
            _ => change.at.from > self.ended.ms || later > Reach::None && later >= earlier.max(own),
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
        let widest = |steps: &[&Step]| self.scene.widest(steps.iter().copied(), path);
        let of_calls = |calls: &[&TimedCall]| {
            (self.scene).widest(calls.iter().flat_map(|call| call.steps()), path)
        };
        let (before, after) = (widest(&suspects.before), widest(&suspects.after));
        let beside = of_calls(&suspects.beside);
        let writes = suspects.before.iter();
        let writes = writes.filter(|step| self.scene.reach(step, path) == Reach::File);
        let is_one_write =
            changes.len() <= writes.count() || last.at.from - first.at.from < ONE_WRITE_MS;
        let is_output = |old: File| {
            outputs.has(self.scene.root, path, old) || !old.is_tracked && edits::is_output(path)
        };
        let may_be_older = first.at.from <= self.call.began.ms
            || last.new.is_none() && of_calls(&suspects.earlier) > Reach::None;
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
