//! What the samples of a turn's work trees say: which checks speak for the code at its end, and
//! which changes no check has followed.

mod files;
mod followed_edits;
mod ignored;
mod located;
mod packages;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

pub use followed_edits::{TurnCheck, UncheckedFile};
pub use located::{CheckInCall, Located};

use self::files::CheckedFiles;
use self::ignored::IgnoredSource;
use super::outputs::Outputs;
use super::reach::{Authors, SampledTree};
use super::{Sampling, Step, Time, TimedCall};
use crate::action::Action;
use crate::checks::Directory;
use crate::digest::{Digest, Digester};
use crate::path_kind::{PathKind, Target};
use crate::summary::WorkTree;
use crate::tree::{self, Difference, Folder, Span, TreePath, Trees, View, differences, root_hash};

/// The most work trees that one turn is judged in.
const MAX_WORK_TREES: usize = 16;

/// What is known of all work trees when a turn is summed up.
pub struct Samples<'a> {
    pub trees: &'a Trees,
    pub sampling: &'a mut Sampling,
    /// Under the one key of the whole ledger.
    pub digester: Digester,
}

/// Where and when a turn ran.
#[derive(Clone)]
pub struct Extent {
    pub session_id_hash: Digest,
    pub began: Time,
    pub ended: Time,
    pub workspace: Directory,
    /// The session's directory at the turn's start, and at its end.
    pub first_directory: Directory,
    pub directory: Directory,
    /// The calls of the turn and its subagents that may have checked or changed files.
    pub calls: Vec<Arc<TimedCall>>,
    /// There were also calls to tools of which it is not known what they change.
    pub has_other_tools: bool,
    /// The paths whose work trees bear on the turn.
    pub paths: Vec<String>,
}

/// A work tree that a session has checked or changed.
#[derive(Clone, Default)]
pub struct Followed {
    pub root: PathBuf,
    /// The code when the session first had to do with it.
    first: Weak<Folder>,
    /// The digest of the code that its last check ran on.
    checked: Option<[u8; 32]>,
    is_edited: bool,
    checked_files: Vec<CheckedFiles>,
    ignored_sources: Vec<IgnoredSource>,
}

impl Followed {
    /// The paths that the end of each turn must look for.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let sources = self.ignored_sources.iter().map(|it| &*it.named);
        self.root.to_str().into_iter().chain(sources)
    }
}

/// One work tree at the start and the end of a turn.
struct TreeState<'a> {
    sampled: SampledTree<'a>,
    authors: Authors<'a>,
    /// What the session remembers of the work tree, until [`WorkTrees::remember`] gives it back.
    followed: Followed,
    start: Arc<Folder>,
    end: Arc<Folder>,
    /// The files that the turn's last check ran on, or most likely did.
    last_checked: Option<Arc<Folder>>,
    /// Files changed after the turn began and before the first sample of all.
    is_late: bool,
    changed: usize,
    /// The changes that are this turn's doing.
    edited: Vec<TreePath>,
}

pub struct WorkTrees<'a> {
    trees: &'a Trees,
    outputs: &'a mut Outputs,
    digester: Digester,
    extent: &'a Extent,
    states: Vec<TreeState<'a>>,
    /// The first state is the work tree of the session's directory.
    has_home: bool,
    /// The scratch files that are gone, as the session names them.
    scratch: Vec<Box<str>>,
}

impl Samples<'_> {
    /// The paths of a turn whose work trees have no sample from after its end, each with the digests
    /// of that work tree's root. Where even the root is not known yet, any folder above may be it.
    pub fn unread(&self, extent: &Extent) -> Vec<(String, Vec<Digest>)> {
        let (trees, ended) = (self.trees, extent.ended.ms);
        let is_read = |root: &Path| {
            let timeline = trees.timelines.get(root);
            timeline
                .is_some_and(|timeline| timeline.is_gone || timeline.window(ended, ended).is_some())
        };
        let roots = |named: &'_ str| match trees.locate(named) {
            Some((root, _)) => {
                Vec::from_iter((!is_read(root)).then(|| root_hash(root, &self.digester)))
            }
            None if trees.places.contains_key(named) || extent.directory.known() != Some(named) => {
                Vec::new()
            }
            None => (Path::new(named)
                .ancestors()
                .filter(|folder| folder.has_root()))
            .map(|folder| root_hash(folder, &self.digester))
            .collect(),
        };
        let mut seen = HashSet::new();
        let paths = extent
            .paths
            .iter()
            .map(|named| (named.clone(), roots(named)));
        let unread =
            paths.filter(|(_, roots)| roots.first().is_some_and(|root| seen.insert(*root)));
        unread.take(MAX_WORK_TREES).collect()
    }
}

impl<'a> WorkTrees<'a> {
    /// `None` if no work tree of the turn has a sample from after its end.
    pub fn new(samples: Samples<'a>, extent: &'a Extent, followed: &[Followed]) -> Option<Self> {
        let (trees, Sampling { calls, outputs, .. }) = (samples.trees, samples.sampling);
        let calls = &*calls;
        // A subagent may have worked before the turn that counts its work.
        let starts = extent.calls.iter().map(|call| call.began);
        let began = starts.fold(extent.began, Time::min);
        let span = Span {
            from: began.ms,
            to: extent.ended.ms,
        };
        let ticks = HashSet::<u64>::from_iter(extent.calls.iter().map(|call| call.began.tick));
        let is_own = |call: &TimedCall| {
            call.session_id_hash == extent.session_id_hash || ticks.contains(&call.began.tick)
        };
        let state = |root: &'a Path| {
            let (sampled, timeline) = (
                SampledTree { root, trees, calls },
                trees.timelines.get(root)?,
            );
            let last = timeline.samples.back()?;
            let at = |time: Time| {
                let window = timeline.window(time.ms, time.ms)?;
                Some((sampled.code_at(&window, time), window))
            };
            let end = match at(extent.ended) {
                Some((code, _)) => code,
                None => Arc::clone(Some(&last.code).filter(|_| timeline.is_gone)?),
            };
            let (mut start, window) = at(began)?;
            let was_here = locate(trees, &extent.first_directory).is_some_and(|it| it.0 == root);
            if window.before.is_none() && !was_here {
                start = Arc::clone(window.after());
            }
            let known = followed.iter().find(|it| it.root == root).cloned();
            Some(TreeState {
                sampled,
                followed: known.unwrap_or_else(|| Followed {
                    root: root.to_owned(),
                    first: Arc::downgrade(&start),
                    ..Followed::default()
                }),
                authors: Authors::new(sampled, span, is_own),
                start,
                end,
                last_checked: None,
                is_late: window.before.is_none()
                    && !(window.changes(View::Code).is_empty()
                        && window.changed_folders(began.ms).is_empty()),
                changed: 0,
                edited: Vec::new(),
            })
        };
        let here = locate(trees, &extent.directory);
        let home = here.and_then(|(root, path)| {
            let is_there = !trees.timelines.get(root)?.is_gone;
            state(root).filter(|state| is_there && state.end.folder(path).is_some())
        });
        let mut seen = HashSet::<&Path>::from_iter(here.map(|(root, _)| root));
        let roots = extent.paths.iter().filter_map(|path| trees.locate(path));
        let others = roots.filter_map(|(root, _)| seen.insert(root).then(|| state(root))?);
        let has_home = home.is_some();
        let states = Vec::from_iter(home.into_iter().chain(others).take(MAX_WORK_TREES));
        (!states.is_empty()).then_some(Self {
            trees,
            outputs,
            digester: samples.digester,
            extent,
            states,
            has_home,
            scratch: Vec::new(),
        })
    }

    /// Finds the turn's edits, and the code that each of its checks ran on.
    pub fn judge(
        &mut self,
        checks: &[Option<CheckInCall<'_>>],
        scratch: Vec<Box<str>>,
    ) -> Vec<Option<Box<Located>>> {
        self.scratch = scratch;
        self.outputs.make_room();
        // The ticks of the calls in which a check has written so far.
        let mut writing = HashSet::new();
        let places = Vec::from_iter(checks.iter().map(|check| {
            let (check, tick) = check.as_ref().map(|it| (it, it.call.began.tick))?;
            let follows_writing_check = writing.contains(&tick);
            writing.extend(check.may_write().then_some(tick));
            self.place(check, follows_writing_check)
        }));
        for index in 0..self.states.len() {
            self.find_edits(index);
            self.states[index].followed.ignored_sources = self.ignored_sources(index);
        }
        let locate = |(check, place): (&Option<_>, Option<_>)| {
            Some(Box::new(self.locate(check.as_ref()?, place?)))
        };
        checks.iter().zip(places).map(locate).collect()
    }

    /// Updates what the session remembers of its work trees.
    pub fn remember(self, followed: &mut Vec<Followed>) {
        followed.retain(|known| !self.states.iter().any(|it| it.sampled.root == known.root));
        followed.extend(self.states.into_iter().map(|state| state.followed));
        followed.drain(..followed.len().saturating_sub(MAX_WORK_TREES));
    }

    /// The summary's `treeHash` and `workTrees`, of which none is marked as checked yet.
    pub fn records(&self) -> (Option<Digest>, Vec<WorkTree>) {
        let digester = &self.digester;
        let record = |state: &TreeState<'_>| WorkTree {
            root_hash: root_hash(state.sampled.root, digester),
            tree_hash: state.end.hash(digester),
            files_hash: Some(state.end.files_hash(digester)),
            same_files: self.same_files(state),
            changed_paths: self.changed_paths(state),
            start_tree_hash: (!state.is_late && state.start.digest() != state.end.digest())
                .then(|| state.start.hash(digester)),
            checked_out_at: (self.trees.timelines[state.sampled.root].samples.back())
                .and_then(|sample| sample.checked_out_at),
            changed_files: state.changed as u64,
            edited_files: state.edited.len() as u64,
            checked: false,
        };
        let records = Vec::from_iter(self.states.iter().map(record));
        let home = records.first().filter(|_| self.has_home);
        (home.map(|home| home.tree_hash), records)
    }

    /// Whether the samples show all that this step has done to the code.
    pub fn covers(&self, step: &Step) -> bool {
        self.state_of(&step.path).is_some() && !self.changes_ignored(step)
            || step.action == Action::Unknown && self.has_home
            || !Target::of(".", &step.path, &self.extent.workspace).is_code()
    }

    /// Each file that differs between a failure and a pass, as the session names it, and whether
    /// it was the session's own when the failure came.
    pub fn between(&self, failure: &Weak<Folder>, pass: &Located) -> Option<Vec<(String, bool)>> {
        let (old, new) = (failure.upgrade()?, pass.code.upgrade()?);
        let first = self.states.iter().find(|it| it.sampled.root == pass.root);
        let first = first.and_then(|it| it.followed.first.upgrade());
        let named = |it: Difference| {
            let is_changed = |first: &Arc<Folder>| !tree::File::same(first.file(&it.path), it.old);
            let is_own = it.old.is_none() || first.as_ref().is_some_and(is_changed);
            (self.name(&pass.root, &it.path), is_own)
        };
        let all = self.differences(&pass.root, &old, &new);
        Some(all.into_iter().map(named).collect())
    }

    fn state_of(&self, path: &Directory) -> Option<(usize, &'a [u8])> {
        let (root, path) = locate(self.trees, path)?;
        let index = self.states.iter().position(|it| it.sampled.root == root)?;
        Some((index, path))
    }

    /// The session's name for a work tree's file, as in [`Target::Code`].
    fn name(&self, root: &Path, path: &[u8]) -> String {
        session_name(self.trees, &self.extent.workspace, root, path)
    }

    fn is_scratch(&self, root: &Path, path: &[u8]) -> bool {
        !self.scratch.is_empty() && self.scratch.contains(&self.name(root, path).into())
    }

    /// The differences, without the output of checks and without tidying up.
    fn differences(&self, root: &Path, old: &Folder, new: &Folder) -> Vec<Difference> {
        let mut all = differences(old, new);
        all.retain(|difference| !self.is_harmless(root, difference));
        all
    }

    /// Whether a check has written its output, or an untracked file was tidied away.
    fn is_harmless(&self, root: &Path, Difference { path, old, new, .. }: &Difference) -> bool {
        let is_output = |file: tree::File| self.outputs.has(root, path, file);
        let is_tidied = |old: tree::File| {
            !old.is_tracked
                && (is_output(old)
                    || PathKind::of(path).lies_in_product()
                    || self.is_scratch(root, path))
        };
        new.map_or(old.is_some_and(is_tidied), is_output)
    }

    /// Whether a work tree lies in a temporary folder, apart from the session's own work tree.
    fn is_temporary(&self, index: usize) -> bool {
        let (home, other) = (self.states[0].sampled.root, self.states[index].sampled.root);
        self.has_home
            && !(other.starts_with(home) || home.starts_with(other))
            && PathKind::of(&*other.to_string_lossy()).is_temporary()
    }

    fn is_linked(&self, index: usize) -> bool {
        let repository = |at: usize| &self.trees.timelines[self.states[at].sampled.root].repository;
        self.has_home && index > 0 && repository(0) == repository(index)
    }

    /// A temporary copy of the session's code, in which an edit is only an experiment.
    fn is_scratch_copy(&self, index: usize) -> bool {
        let (home, other) = (&self.states[0].end, &self.states[index].end);
        self.is_temporary(index)
            && !self.is_linked(index)
            && 2 * differences(home, other).len() <= home.size()
    }

    fn find_edits(&mut self, index: usize) {
        let state = &self.states[index];
        let (sampled, own) = (state.sampled, &state.authors.own);
        let may_write = (self.extent.has_other_tools
            || own.iter().any(|call| call.steps().next().is_some()))
            && !self.is_scratch_copy(index);
        let inner =
            (self.states.iter()).filter_map(|it| it.sampled.root.strip_prefix(sampled.root).ok());
        let inner = Vec::from_iter(inner.map(tree::path_of).filter(|it| !it.is_empty()));
        let is_edit = |it: &Difference| {
            may_write
                && !inner.iter().any(|inner| tree::is_within(&it.path, inner))
                && state.authors.is_edit(it)
        };
        let changed = self.differences(sampled.root, &state.start, &state.end);
        let edited = changed.iter().filter(|it| is_edit(it));
        let mut edited = Vec::from_iter(edited.map(|it| it.path.clone()));
        if state.is_late && may_write {
            // The first sample may have come too late to show these.
            let steps = own.iter().filter(|call| {
                call.began.ms <= sampled.trees.timelines[sampled.root].samples[0].ended
            });
            let named = (steps.flat_map(|call| call.steps()))
                .filter(|step| step.action.writes() || step.action == Action::Deletes)
                .filter_map(|step| Some((step.action, self.state_of(&step.path)?)));
            edited.extend(named.filter_map(|(action, (at, path))| {
                let is_code = match action {
                    Action::Deletes => !PathKind::of(path).lies_in_product(),
                    _ => state.end.file(path).is_some(),
                };
                (at == index && is_code && !self.is_scratch(sampled.root, path))
                    .then(|| path.to_vec())
            }));
            edited.sort();
            edited.dedup();
        }
        let state = &mut self.states[index];
        state.followed.is_edited |= !edited.is_empty();
        (state.changed, state.edited) = (changed.len().max(edited.len()), edited);
    }
}

fn locate<'t>(trees: &'t Trees, path: &Directory) -> Option<(&'t Path, &'t [u8])> {
    trees.locate(path.known()?)
}

fn session_name(trees: &Trees, workspace: &Directory, root: &Path, path: &[u8]) -> String {
    let file = root.join(&*String::from_utf8_lossy(path));
    let workspace = workspace.known().and_then(|named| trees.places.get(named));
    match workspace.and_then(|place| file.strip_prefix(&place.real).ok()) {
        Some(inside) => format!("/{}", String::from_utf8_lossy(&tree::path_of(inside))),
        None => file
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
