//! What the samples of a turn's work trees say: which checks speak for the code at its end, and
//! which changes no check has followed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::activity::{CallLog, Effect, Time, TimedCall};
use super::files::{Action, FileEvent};
use super::findings::{Attempt, Findings};
use super::ran_on::{Outputs, Question, RanOn, Scene};
use super::{Check, CheckTree, WorkTree, edits, flags};
use crate::checks::{Category, Directory, Reason, Status};
use crate::digest::{Digest, Digester, Label};
use crate::tree::{self, Difference, Folder, Span, TreePath, Trees, differences};

/// The most work trees that one turn is judged in.
const MAX_WORK_TREES: usize = 16;

/// What is known of all work trees when a turn is summed up.
pub(super) struct Samples<'a> {
    pub trees: &'a Trees,
    pub log: &'a CallLog,
    pub outputs: &'a mut Outputs,
    /// Under the one key of the whole ledger.
    pub digester: Digester,
}

/// Where and when a turn ran.
#[derive(Clone, Debug, Default)]
pub(super) struct Extent {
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
pub(super) struct Followed {
    pub root: PathBuf,
    /// The code when the session first had to do with it.
    first: Weak<Folder>,
    /// The code of its last check.
    checked: Option<[u8; 32]>,
    is_edited: bool,
}

/// What the samples say of one check.
#[derive(Clone, Debug)]
pub(super) struct Located {
    /// `None` for a check outside every work tree, which the session's own stands in for.
    pub tree: Option<CheckTree>,
    pub tree_hash: Option<Digest>,
    pub code: Weak<Folder>,
    pub root: PathBuf,
    pub is_stale: bool,
    pub follows_edits: bool,
    pub is_elsewhere: bool,
}

struct State<'a> {
    scene: Scene<'a>,
    start: Arc<Folder>,
    end: Arc<Folder>,
    /// Files changed after the turn began and before the first sample of all.
    is_late: bool,
    changed: usize,
    /// The changes that are this turn's doing.
    edited: Vec<TreePath>,
    is_checked: bool,
}

pub(super) struct WorkTrees<'a> {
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
    pub fn new(samples: Samples<'a>, extent: &'a Extent, findings: &Findings) -> Option<Self> {
        let (trees, log) = (samples.trees, samples.log);
        // A subagent may have worked before the turn that counts its work.
        let calls = findings.calls.iter().map(|call| call.began);
        let began = calls.fold(extent.began, Time::min);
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
                start,
                end,
                is_late: window.before.is_none()
                    && !(window.changes().is_empty() && window.unlisted_folders().is_empty()),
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
        session_id_hash: Digest,
        scratch: Vec<Box<str>>,
        followed: &mut Vec<Followed>,
    ) {
        self.scratch = scratch;
        self.samples.outputs.make_room();
        let runs = Vec::from_iter(findings.attempts.iter().map(|attempt| self.run(attempt)));
        for index in 0..self.states.len() {
            self.find_edits(index, findings, session_id_hash);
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
                let is_edit = |path| edits::counted(path, &step.path, &self.extent.workspace);
                self.state_of(&step.path).is_some() || is_edit(".").is_none()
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

    /// The state in which a check ran, whether it really ran there, and on which code.
    fn run(&mut self, attempt: &Attempt) -> Option<(usize, bool, RanOn)> {
        let (call, check) = (attempt.call.as_deref()?, &attempt.run.check);
        let holds = |index: usize, path: &[u8]| {
            let end = &self.states[index].end;
            end.folder(path).is_some() || edits::lies_in_build_folder(path)
        };
        let inside = (self.state_of(&check.directory)).filter(|(index, path)| holds(*index, path));
        let index = inside
            .map(|(index, _)| index)
            .or(self.has_home.then_some(0))?;
        let scene = self.states[index].scene;
        let ended = call
            .ended
            .get()
            .map_or(self.extent.ended, |it| self.extent.ended.min(*it));
        let window = scene.trees.timelines[scene.root].window(call.began.ms, ended.ms)?;
        let (workspace, scratch) = (&self.extent.workspace, &self.scratch);
        let question = Question {
            scene,
            call,
            order: attempt.source.began.order,
            ended,
            may_write: attempt.run.shown.rewrote_snapshots || check.category == Category::Build,
            is_scratch: &|path| {
                !scratch.is_empty()
                    && scratch
                        .contains(&session_name(scene.trees, workspace, scene.root, path).into())
            },
        };
        let mut ran_on = question.answer(&window, self.samples.outputs);
        // A target may lie in another work tree, and another machine may have any code.
        let is_here = |target: &String| {
            let target = check.directory.join(target);
            self.state_of(&target)
                .is_none_or(|(other, _)| other == index)
                && inside.is_some_and(|(_, path)| stays_inside(&check.directory, path, &target))
        };
        ran_on.is_certain &= !check.is_remote && check.selection.targets.iter().all(is_here);
        Some((index, inside.is_some(), ran_on))
    }

    fn find_edits(&mut self, index: usize, findings: &Findings, session_id_hash: Digest) {
        let state = &self.states[index];
        let scene = state.scene;
        let began = findings.calls.iter().map(|call| call.began.ms).min();
        let span = Span {
            from: began.unwrap_or(i64::MAX).min(self.extent.began.ms),
            to: self.extent.ended.ms,
        };
        let ticks = HashSet::<u64>::from_iter(findings.calls.iter().map(|call| call.began.tick));
        let (own, foreign): (Vec<_>, Vec<_>) = scene.calls_in(span).into_iter().partition(|call| {
            call.session_id_hash == session_id_hash || ticks.contains(&call.began.tick)
        });
        let is_nested = |path: &[u8]| {
            let inner = self
                .states
                .iter()
                .map(|it| it.scene.root.strip_prefix(scene.root));
            let mut inner = inner.flatten().map(tree::path_of);
            inner.any(|inner| !inner.is_empty() && tree::is_within(path, &inner))
        };
        let is_edit = |it: &Difference| {
            let may_write = findings.has_other_tools || !own.is_empty();
            may_write && !is_nested(&it.path) && scene.is_edit(it, &own, &foreign)
        };
        let changed = self.differences(scene.root, &state.start, &state.end);
        let edited = changed.iter().filter(|it| is_edit(it));
        let mut edited = Vec::from_iter(edited.map(|it| it.path.clone()));
        if state.is_late {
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

    fn locate(
        &self,
        attempt: &Attempt,
        (mut index, is_inside, ran_on): (usize, bool, RanOn),
        calls: &[Arc<TimedCall>],
        followed: &[Followed],
    ) -> Located {
        let (digester, own) = (&self.samples.digester, &self.states[index]);
        let (scene, root) = (own.scene, own.scene.root);
        let is_home = |state: &State<'_>| {
            !ran_on.is_mixed && self.differences(root, &ran_on.code, &state.end).is_empty()
        };
        if self.has_home && is_home(&self.states[0]) {
            index = 0;
        }
        let state = &self.states[index];
        let since = self.differences(root, &ran_on.code, &state.end);
        let is_stale = ran_on.is_mixed || !since.is_empty();
        let calls_here = Vec::from_iter(calls.iter().map(|call| &**call));
        let is_edited = |it: &Difference| scene.is_edit(it, &calls_here, &[]);
        let is_edited_here = followed.iter().any(|it| it.root == root && it.is_edited);
        let is_elsewhere = is_stale && self.is_stashed(attempt, index, calls)
            || !is_edited_here && self.is_copy_of_home(index);

        let gone = differences(&ran_on.code, &state.end).into_iter();
        let gone = gone.filter(|it| it.new.is_none() && self.is_scratch(root, &it.path));
        let code = ran_on
            .code
            .with(&Vec::from_iter(gone.map(|it| (it.path, None))));
        let vouches = is_inside
            && ran_on.is_certain
            && !attempt.is_scratch
            && !matches!(attempt.verdict.status, Status::NotRun | Status::Unresolved)
            && attempt.verdict.reason != Some(Reason::Cached);
        let bare = vouches.then(|| self.samples.outputs.strip(root, &code));
        let keyed = |it: Digest| digester.digest_canonical(Label::Invocation, &format!("\"{it}\""));
        Located {
            tree: is_inside.then(|| CheckTree {
                root_hash: root_hash(state.scene.root, digester),
                bare_tree_hash: (bare.filter(|bare| bare.digest() != code.digest()))
                    .map(|bare| bare.hash(digester)),
                rerun_hash: keyed(attempt.run.rerun),
                suite_hash: attempt.run.suite.map(keyed),
            }),
            tree_hash: vouches.then(|| code.hash(digester)),
            code: Arc::downgrade(&ran_on.code),
            root: state.scene.root.to_owned(),
            is_stale,
            follows_edits: !ran_on.is_mixed && !since.iter().any(is_edited),
            is_elsewhere,
        }
    }

    /// Whether it ran between `git stash` and the `pop` that took that back.
    fn is_stashed(&self, attempt: &Attempt, index: usize, calls: &[Arc<TimedCall>]) -> bool {
        let steps = calls.iter().flat_map(|call| {
            let steps = call.steps().filter(|step| {
                matches!(step.effect, Effect::Stashes | Effect::Unstashes)
                    && self.state_of(&step.path).is_some_and(|(at, _)| at == index)
            });
            steps.map(|step| ((call.began.tick, step.order), step.effect))
        });
        let own = (attempt.source.began.tick, attempt.source.began.order);
        let (before, after): (Vec<_>, Vec<_>) = steps.partition(|(place, _)| *place < own);
        let last = before.into_iter().max_by_key(|(place, _)| *place);
        last.is_some_and(|(_, effect)| effect == Effect::Stashes)
            && after.iter().any(|(_, effect)| *effect == Effect::Unstashes)
    }

    /// Another work tree of the session's repository, or one in a temporary folder. A failure in any
    /// other repository may well come from the session's changes.
    fn is_copy_of_home(&self, index: usize) -> bool {
        let (home, other) = (self.states[0].scene.root, self.states[index].scene.root);
        let repository = |root| &self.samples.trees.timelines[root].repository;
        let is_related = other.starts_with(home) || home.starts_with(other);
        self.has_home
            && index > 0
            && (repository(home) == repository(other)
                || !is_related && edits::is_temporary(&other.to_string_lossy()))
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

/// Whether `target` lies in the work tree in which `directory` has this path.
fn stays_inside(directory: &Directory, path: &[u8], target: &Directory) -> bool {
    let depth = path.split(|byte| *byte == b'/').filter(|it| !it.is_empty());
    let root = directory.join(&"../".repeat(depth.count()));
    (root.known().zip(target.known())).is_some_and(|(root, it)| Path::new(it).starts_with(root))
}
