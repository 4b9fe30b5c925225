//! What the samples of a turn's work trees say: which checks speak for the code at its end, and
//! which changes no check has followed.

mod located;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

pub use located::Located;

use super::activity::{CallLog, Effect, Time, TimedCall};
use super::outputs::Outputs;
use super::reach::{Authors, Scene};
use crate::checks::Directory;
use crate::digest::{Digest, Digester, Label};
use crate::fold::edits;
use crate::fold::files::{Action, FileEvent};
use crate::fold::findings::{Attempt, Findings};
use crate::tree::{self, Difference, Folder, Span, TreePath, Trees, differences};
use crate::turn::{Check, WorkTree, flags};

/// The most work trees that one turn is judged in.
const MAX_WORK_TREES: usize = 16;

/// What is known of all work trees when a turn is summed up.
pub struct Samples<'a> {
    pub trees: &'a Trees,
    pub log: &'a CallLog,
    pub outputs: &'a mut Outputs,
    /// Under the one key of the whole ledger.
    pub digester: Digester,
}

/// Where and when a turn ran.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub began: Time,
    pub ended: Time,
    pub workspace: Directory,
    /// The session's directory at those two times.
    pub first_directory: Directory,
    pub directory: Directory,
    /// Those whose work trees bear on it.
    pub paths: Vec<String>,
}

/// A work tree that a session has checked or changed.
pub struct Followed {
    pub root: PathBuf,
    /// The code when the session first had to do with it.
    first: Weak<Folder>,
    /// The code of its last check.
    checked: Option<[u8; 32]>,
    is_edited: bool,
}

struct State<'a> {
    scene: Scene<'a>,
    authors: Authors<'a>,
    start: Arc<Folder>,
    end: Arc<Folder>,
    /// Files changed after the turn began and before the first sample of all.
    is_late: bool,
    changed: usize,
    /// The changes that are this turn's doing.
    edited: Vec<TreePath>,
    is_checked: bool,
}

pub struct WorkTrees<'a> {
    samples: Samples<'a>,
    extent: &'a Extent,
    states: Vec<State<'a>>,
    /// The first of the states is that of the session's directory.
    has_home: bool,
    /// The scratch files that are gone, as the session names them.
    scratch: Vec<Box<str>>,
}

impl<'a> WorkTrees<'a> {
    /// `None` if no work tree of the turn has a sample from after its end.
    pub fn new(
        samples: Samples<'a>,
        extent: &'a Extent,
        findings: &Findings,
        session_id_hash: Digest,
    ) -> Option<Self> {
        let (trees, log) = (samples.trees, samples.log);
        // A subagent may have worked before the turn that counts its work.
        let calls = findings.calls.iter().map(|call| call.began);
        let began = calls.fold(extent.began, Time::min);
        let span = Span {
            from: began.ms,
            to: extent.ended.ms,
        };
        let ticks = HashSet::<u64>::from_iter(findings.calls.iter().map(|call| call.began.tick));
        let is_own = |call: &TimedCall| {
            call.session_id_hash == session_id_hash || ticks.contains(&call.began.tick)
        };
        let state = |root: &'a Path| {
            let (scene, timeline) = (Scene { root, trees, log }, trees.timelines.get(root)?);
            let last = timeline.samples.back()?;
            let at = |time: Time| {
                let window = timeline.window(time.ms, time.ms)?;
                Some((scene.code_at(&window, time), window))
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
            Some(State {
                scene,
                authors: Authors::new(scene, span, is_own),
                start,
                end,
                is_late: window.before.is_none()
                    && !(window.changes().is_empty()
                        && window.changed_folders(began.ms).is_empty()),
                changed: 0,
                edited: Vec::new(),
                is_checked: false,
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
            samples,
            extent,
            states,
            has_home,
            scratch: Vec::new(),
        })
    }

    /// Relates the turn's checks and changes to the code.
    pub fn judge(
        &mut self,
        findings: &mut Findings,
        scratch: Vec<Box<str>>,
        followed: &mut Vec<Followed>,
    ) {
        self.scratch = scratch;
        self.samples.outputs.make_room();
        let runs = Vec::from_iter(findings.attempts.iter().map(|attempt| self.run(attempt)));
        for index in 0..self.states.len() {
            self.find_edits(index, findings.has_other_tools);
            let state = &self.states[index];
            if !followed.iter().any(|it| it.root == state.scene.root) {
                followed.drain(..followed.len().saturating_sub(MAX_WORK_TREES - 1));
                followed.push(Followed {
                    root: state.scene.root.to_owned(),
                    first: Arc::downgrade(&state.start),
                    checked: None,
                    is_edited: false,
                });
            }
            for it in followed.iter_mut().filter(|it| it.root == state.scene.root) {
                it.is_edited |= !state.edited.is_empty();
            }
        }
        for (attempt, run) in findings.attempts.iter_mut().zip(runs) {
            attempt.located =
                run.map(|run| Box::new(self.locate(attempt, run, &findings.calls, followed)));
        }
    }

    /// The summary's `treeHash` and `workTrees`, once it is known which attempts are checks.
    pub fn into_records(
        mut self,
        attempts: &[Attempt],
        checks: &[Check],
        followed: &mut [Followed],
    ) -> (Option<Digest>, Vec<WorkTree>) {
        let ran = |check: &Check| check.tree_hash.is_some() && !check.elsewhere;
        for (attempt, _) in attempts.iter().zip(checks).filter(|(_, check)| ran(check)) {
            let located = attempt.located.as_deref();
            let code = located.and_then(|it| Some(it.code.upgrade()?.digest()));
            let is_own = |it: &&mut Followed| located.is_some_and(|own| own.root == it.root);
            (followed.iter_mut().filter(is_own)).for_each(|it| it.checked = code);
        }
        let following = attempts.iter().zip(checks);
        let following = following.filter(|(_, check)| flags::follows_edits(check));
        for located in following.flat_map(|(attempt, _)| &attempt.located) {
            let outer = self.states.iter().find(|it| it.scene.root == located.root);
            let Some(outer) = outer.map(|outer| Arc::clone(&outer.end)) else {
                continue;
            };
            for state in &mut self.states {
                let inside = state.scene.root.strip_prefix(&located.root);
                state.is_checked |= state.end.digest() == outer.digest()
                    || inside.is_ok_and(|path| outer.folder(&tree::path_of(path)).is_some());
            }
        }
        let digester = &self.samples.digester;
        let record = |state: &State<'_>| {
            let end = Some(state.end.digest());
            let followed = followed.iter_mut().find(|it| it.root == state.scene.root);
            let is_checked = followed.map_or(state.is_checked, |followed| {
                followed.checked = end.filter(|_| state.is_checked).or(followed.checked);
                followed.checked == end
            });
            WorkTree {
                root_hash: root_hash(state.scene.root, digester),
                tree_hash: state.end.hash(digester),
                start_tree_hash: (!state.is_late && Some(state.start.digest()) != end)
                    .then(|| state.start.hash(digester)),
                changed_files: state.changed as u64,
                edited_files: state.edited.len() as u64,
                checked: is_checked,
            }
        };
        let records = Vec::from_iter(self.states.iter().map(record));
        let home = records.first().filter(|_| self.has_home);
        (home.map(|home| home.tree_hash), records)
    }

    /// Whether the samples tell all that this event can.
    pub fn covers(&self, event: &FileEvent, calls: &[Arc<TimedCall>]) -> bool {
        let call = calls.iter().find(|it| it.began.tick == event.began.tick);
        let steps = call.into_iter().flat_map(|call| call.steps());
        let mut steps = steps
            .filter(|step| step.order == event.began.order && step.names_files())
            .peekable();
        match steps.peek() {
            None => event.action == Action::Other && self.has_home,
            Some(_) => steps.all(|step| {
                self.state_of(&step.path).is_some()
                    || edits::counted(".", &step.path, &self.extent.workspace).is_none()
            }),
        }
    }

    pub fn has_changes(&self) -> bool {
        self.states.iter().any(|state| state.changed > 0)
    }

    /// Each file that differs between a failure and a pass, as the session names it, and whether
    /// it was the session's own when the failure came.
    pub fn between(
        &self,
        failure: &Weak<Folder>,
        pass: &Located,
        followed: &[Followed],
    ) -> Option<Vec<(String, bool)>> {
        let (old, new) = (failure.upgrade()?, pass.code.upgrade()?);
        let first = followed.iter().find(|it| it.root == pass.root);
        let first = first.and_then(|it| it.first.upgrade());
        let named = |it: Difference| {
            let is_changed = |first: &Arc<Folder>| !tree::File::same(first.file(&it.path), it.old);
            let is_own = it.old.is_none() || first.as_ref().is_some_and(is_changed);
            (self.name(&pass.root, &it.path), is_own)
        };
        let all = self.differences(&pass.root, &old, &new);
        Some(all.into_iter().map(named).collect())
    }

    fn state_of(&self, path: &Directory) -> Option<(usize, &'a [u8])> {
        let (root, path) = locate(self.samples.trees, path)?;
        let index = self.states.iter().position(|it| it.scene.root == root)?;
        Some((index, path))
    }

    /// As [`edits::counted`] would give it.
    fn name(&self, root: &Path, path: &[u8]) -> String {
        session_name(self.samples.trees, &self.extent.workspace, root, path)
    }

    fn is_scratch(&self, root: &Path, path: &[u8]) -> bool {
        !self.scratch.is_empty() && self.scratch.contains(&self.name(root, path).into())
    }

    /// Without the output of checks, and without tidying up.
    fn differences(&self, root: &Path, old: &Folder, new: &Folder) -> Vec<Difference> {
        let mut all = differences(old, new);
        all.retain(|Difference { path, old, new, .. }| {
            let is_output = |file: &tree::File| self.samples.outputs.has(root, path, *file);
            let is_tidied = |old: tree::File| {
                !old.is_tracked
                    && (is_output(&old)
                        || edits::lies_in_product(path)
                        || self.is_scratch(root, path))
            };
            !new.as_ref().map_or(old.is_some_and(is_tidied), is_output)
        });
        all
    }

    /// Whether it lies in a temporary folder, apart from the session's own work tree.
    fn is_temporary(&self, index: usize) -> bool {
        let (home, other) = (self.states[0].scene.root, self.states[index].scene.root);
        self.has_home
            && !(other.starts_with(home) || home.starts_with(other))
            && edits::is_temporary(&other.to_string_lossy())
    }

    fn is_linked(&self, index: usize) -> bool {
        let repository =
            |at: usize| &self.samples.trees.timelines[self.states[at].scene.root].repository;
        self.has_home && index > 0 && repository(0) == repository(index)
    }

    /// A temporary copy of the session's code, in which an edit is only an experiment.
    fn is_scratch_copy(&self, index: usize) -> bool {
        let (home, other) = (&self.states[0].end, &self.states[index].end);
        self.is_temporary(index)
            && !self.is_linked(index)
            && 2 * differences(home, other).len() <= home.size()
    }

    fn find_edits(&mut self, index: usize, has_other_tools: bool) {
        let state = &self.states[index];
        let (scene, own) = (state.scene, &state.authors.own);
        let may_write =
            (has_other_tools || own.iter().next().is_some()) && !self.is_scratch_copy(index);
        let inner =
            (self.states.iter()).filter_map(|it| it.scene.root.strip_prefix(scene.root).ok());
        let inner = Vec::from_iter(inner.map(tree::path_of).filter(|it| !it.is_empty()));
        let is_edit = |it: &Difference| {
            may_write
                && !inner.iter().any(|inner| tree::is_within(&it.path, inner))
                && state.authors.is_edit(it)
        };
        let changed = self.differences(scene.root, &state.start, &state.end);
        let edited = changed.iter().filter(|it| is_edit(it));
        let mut edited = Vec::from_iter(edited.map(|it| it.path.clone()));
        if state.is_late && may_write {
            // The first sample may have come too late to show these.
            let steps = own
                .iter()
                .filter(|call| call.began.ms <= scene.trees.timelines[scene.root].samples[0].ended);
            let named = (steps.flat_map(|call| call.steps()))
                .filter(|step| matches!(step.effect, Effect::Writes | Effect::Deletes))
                .filter_map(|step| Some((step.effect, self.state_of(&step.path)?)));
            edited.extend(named.filter_map(|(effect, (at, path))| {
                let is_code = match effect {
                    Effect::Deletes => !edits::lies_in_product(path),
                    _ => state.end.file(path).is_some(),
                };
                (at == index && is_code && !self.is_scratch(scene.root, path))
                    .then(|| path.to_vec())
            }));
            edited.sort();
            edited.dedup();
        }
        let state = &mut self.states[index];
        (state.changed, state.edited) = (changed.len().max(edited.len()), edited);
    }
}

fn locate<'t>(trees: &'t Trees, path: &Directory) -> Option<(&'t Path, &'t [u8])> {
    trees.locate(path.known()?)
}

fn root_hash(root: &Path, digester: &Digester) -> Digest {
    let path = serde_json::json!(root.to_string_lossy()).to_string();
    digester.digest_canonical(Label::WorkTree, &path)
}

fn session_name(trees: &Trees, workspace: &Directory, root: &Path, path: &[u8]) -> String {
    let file = root.join(&*String::from_utf8_lossy(path));
    let workspace = workspace.known().and_then(|named| trees.places.get(named));
    match workspace.and_then(|place| file.strip_prefix(&place.real).ok()) {
        Some(inside) => format!("/{}", String::from_utf8_lossy(&tree::path_of(inside))),
        None => file.to_string_lossy().into_owned(),
    }
}
