//! How each run bears on a target: whether it ran on the target's code. Staleness is decided here.

use std::collections::HashSet;
use std::iter;

use super::timeline::TurnRef;
use super::{Assessed, FileMatch, FileSet, Run, Target, Timeline};
use crate::checks::{Category, Reason, Scope, Status};
use crate::digest::Digest;
use crate::summary::{Check, KnownBy, TurnSummary};

/// From the closest to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// A digest shows that the run was on the target's code.
    Certain,
    /// No change is known to have come after the run, which has no digest.
    Likely,
    /// The code has changed since the run, but by no edit of the agent's: by a checkout, say.
    BeforeOtherChanges,
    /// The code was edited after the run, or the run replayed a result from before a change.
    BeforeEdits,
    /// The run was on code that is not the session's work, such as a stashed or a temporary copy.
    /// It settles nothing and raises no flag.
    Elsewhere,
}

impl Bearing {
    /// Whether the run speaks for the target's code.
    pub fn is_current(self) -> bool {
        self <= Self::Likely
    }

    /// Whether the run was on the way to the target's code.
    pub fn is_stale(self) -> bool {
        matches!(self, Self::BeforeOtherChanges | Self::BeforeEdits)
    }

    fn current(check: &Check) -> Self {
        match check.tree_hash {
            Some(_) => Self::Certain,
            None => Self::Likely,
        }
    }

    /// How a check bears on the end of the turn whose summary lists it.
    pub fn as_recorded(check: &Check) -> Self {
        match (check.elsewhere, check.stale, check.follows_edits) {
            (true, ..) => Self::Elsewhere,
            (_, false, _) => Self::current(check),
            (_, true, true) => Self::BeforeOtherChanges,
            (_, true, false) => Self::BeforeEdits,
        }
    }
}

/// The runs that have to do with `target`, in the order of their starts, with nothing settled yet.
pub(super) fn runs_against(target: Target<'_>, timelines: &[&Timeline]) -> Vec<Assessed> {
    match target {
        Target::Turn(summary) => at_turn_end(summary, timelines),
        Target::SessionEnd(timeline) => {
            let (code, files) = (timeline.last_codes(), timeline.last_files());
            let set = FileSet {
                code: &code,
                files: &files,
                is_commit: false,
            };
            let others = timelines.iter().map(|other| on_files(other, set));
            merged(iter::once(at_session_end(timeline)).chain(others))
        }
        Target::Files(set) => merged(timelines.iter().map(|it| on_files(it, set))),
    }
}

fn unsettled(run: Run, bearing: Bearing) -> Assessed {
    Assessed {
        has_changed_tests: run.check.tests_changed,
        files: FileMatch::as_recorded(&run.check),
        is_flaky: run.check.flaky,
        run,
        bearing,
        settlement: None,
    }
}

fn at_turn_end(summary: &TurnSummary, timelines: &[&Timeline]) -> Vec<Assessed> {
    let assessed = |run: Run| {
        let later = timelines
            .iter()
            .filter(|_| run.check.status == Status::Unresolved);
        let report = later
            .filter_map(|timeline| timeline.last_report(&run))
            .next();
        let run = report.cloned().unwrap_or(run);
        let bearing = Bearing::as_recorded(&run.check);
        unsettled(run, bearing)
    };
    let runs = Run::all_in(summary, TurnRef::of(summary, 0, 0), summary.tree_hash);
    runs.map(assessed).collect()
}

fn at_session_end(timeline: &Timeline) -> Vec<Assessed> {
    let code = &timeline.code;
    let assessed = |run: &Run| {
        let (check, position) = (&run.check, run.listed_in.position);
        // No digest shows an edit outside the work trees, or in a turn that read none.
        let is_on_last_code = |root: Option<Digest>| {
            let last = code.last_read.get(&root?)?;
            Some(
                run.codes().any(|hash| code.are_same(hash, last.code))
                    && !(check.stale && run.has_outside_edits)
                    && code.last_change <= last.position
                    && code.last_outside_edit <= position,
            )
        };
        // A run in a linked work tree speaks for the session's own once that has the same code.
        let is_on_own_code =
            check.work_tree.is_some() && is_on_last_code(code.own_root) == Some(true);
        let is_current = is_on_own_code
            || is_on_last_code(check.root_hash())
                .unwrap_or(!check.stale && code.last_change <= position);
        let follows_edits = code.last_edit <= position && (!check.stale || check.follows_edits);
        let bearing = match () {
            _ if check.elsewhere && !is_on_own_code => Bearing::Elsewhere,
            _ if is_current => Bearing::current(check),
            _ if follows_edits => Bearing::BeforeOtherChanges,
            _ => Bearing::BeforeEdits,
        };
        let files = match is_current {
            true if is_on_own_code => FileMatch::at_session_end(run, code.own_root, code),
            true => FileMatch::at_session_end(run, check.root_hash(), code),
            false => FileMatch::OtherCode,
        };
        Assessed {
            files,
            ..unsettled(run.clone(), bearing)
        }
    };
    let mut runs = Vec::from_iter(timeline.runs.iter().map(assessed));
    if code.last_change > 0 {
        outdate_replays(&mut runs);
    }
    runs
}

/// The runs of one session on a set of files, and those on the way there. A later run that came close
/// to those files is set aside, and serves only to say why they have not passed.
fn on_files(timeline: &Timeline, set: FileSet<'_>) -> Vec<Assessed> {
    let is_target = |code| (set.code.iter()).any(|hash| timeline.code.are_same(code, *hash));
    let assessed = |run: &Run| {
        let has_same_code = run.codes().any(is_target);
        let files = FileMatch::with_set(run, set, timeline, has_same_code);
        let bearing = match files {
            FileMatch::Same | FileMatch::WithIgnoredSources => Bearing::Certain,
            FileMatch::Unknown if has_same_code => Bearing::current(&run.check),
            _ => Bearing::BeforeEdits,
        };
        Assessed {
            files,
            ..unsettled(run.clone(), bearing)
        }
    };
    let has_run = |run: &&Run| !run.check.scratch && run.check.counts_as() != Status::NotRun;
    let mut runs = Vec::from_iter(timeline.runs.iter().filter(has_run).map(assessed));
    // What came after the session was last at these files says nothing about them.
    let ends = (timeline.code.last_ended_on.iter()).filter(|(code, _)| is_target(**code));
    let last_end = ends.map(|(_, end)| *end).max();
    let last = runs.iter().rposition(|run| {
        run.bearing.is_current()
            || last_end.is_some_and(|(position, _)| run.run.first_position <= position)
    });
    let later = runs.split_off(last.map_or(0, |index| index + 1));
    let close = later
        .into_iter()
        .filter(|run| run.files != FileMatch::OtherCode);
    runs.extend(close.map(|run| Assessed {
        bearing: Bearing::Elsewhere,
        ..run
    }));

    let current = runs.iter().filter(|run| run.bearing.is_current());
    let roots = current.filter_map(|run| run.check().root_hash());
    let roots = HashSet::<_>::from_iter(roots.chain(last_end.map(|(_, root)| root)));
    for run in runs.iter_mut().filter(|run| run.bearing.is_stale()) {
        let is_in_other_tree = (run.check().root_hash()).is_some_and(|root| !roots.contains(&root));
        // A command that the CLI ran on known other files is on the way to nothing.
        let is_other_run =
            run.check().known_by() != KnownBy::Observed && run.check().files_hash.is_some();
        if run.check().elsewhere || is_in_other_tree || is_other_run {
            run.bearing = Bearing::Elsewhere;
        }
    }
    runs
}

/// The runs of several sessions as one list, by the times of their starts. Each session keeps its own
/// order, and a subagent's run that an ancestor lists too is there once.
fn merged(sessions: impl Iterator<Item = Vec<Assessed>>) -> Vec<Assessed> {
    let mut sessions = Vec::from_iter(sessions.filter(|runs| !runs.is_empty()));
    if sessions.len() < 2 {
        return sessions.pop().unwrap_or_default();
    }
    let is_handed_up = |run: &Assessed| run.check().session_id_hash.is_some();
    let handed_up = sessions.iter().flatten().filter(|run| is_handed_up(run));
    let handed_up = HashSet::<_>::from_iter(handed_up.map(|run| run.run.id()));
    let with_times = |runs: Vec<Assessed>| {
        runs.into_iter().scan(i64::MIN, |latest, run| {
            *latest = run.check().started_at.max(*latest);
            Some((*latest, run))
        })
    };
    let mut runs = Vec::from_iter(sessions.into_iter().flat_map(with_times));
    runs.retain(|(_, run)| is_handed_up(run) || !handed_up.contains(&run.run.id()));
    runs.sort_by_key(|(time, _)| *time);
    runs.into_iter().map(|(_, run)| run).collect()
}

/// The categories in which a check failed after their last pass on a set of files, in the same work
/// tree and on files that are not known. It may have been those very files.
pub(super) fn failed_on_unknown_files(runs: &[Assessed], timelines: &[&Timeline]) -> Vec<Category> {
    let has_failed_since = |pass: &Run| {
        timelines.iter().any(|timeline| {
            let own_index = timeline.runs.iter().position(|run| run.id() == pass.id());
            timeline.runs.iter().enumerate().any(|(index, run)| {
                run.check.category == pass.check.category
                    && (pass.check.root_hash())
                        .is_some_and(|root| run.unknown_files_in.contains(&root))
                    && own_index.map_or(run.ended_by() > pass.check.started_at, |own| index > own)
            })
        })
    };
    let mut seen = HashSet::new();
    let passes = runs
        .iter()
        .rev()
        .filter(|run| run.is_real_pass() && run.bearing == Bearing::Certain);
    // A later pass of a part does not answer for a failure after the last pass of the whole.
    let last_passes = passes.filter(|run| {
        let category = run.check().category.known();
        !seen.contains(&(category, Some(Scope::Full)))
            && seen.insert((category, run.check().scope.known()))
    });
    (last_passes.filter(|pass| has_failed_since(&pass.run)))
        .filter_map(|pass| pass.check().category.known())
        .collect()
}

/// A replay from a cache vouches for no change, so it is stale unless its runner has really run on
/// the present code.
fn outdate_replays(runs: &mut [Assessed]) {
    let runner = |run: &Assessed| (run.check().category.known(), run.check().runner.clone());
    let real = HashSet::<_>::from_iter(runs.iter().filter(|run| run.is_fresh()).map(runner));
    for run in runs
        .iter_mut()
        .filter(|run| run.bearing < Bearing::Elsewhere)
    {
        if run.check().has_reason(Reason::Cached) && !real.contains(&runner(run)) {
            run.bearing = Bearing::BeforeEdits;
        }
    }
}
