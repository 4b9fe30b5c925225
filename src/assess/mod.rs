//! How runs of checks relate: their order, which are stale, which failures are settled, the flags,
//! and whether a requirement is met. Every view and gate takes its answer from here, and so does the
//! writer of a summary. Nothing here does I/O, reads a clock or knows words for people.
//!
//! A [`Timeline`] holds the runs of one session, in the order of their starts. [`assess`] holds runs
//! against a [`Target`], and gives each a [`Bearing`] and, if a later run settled it, a
//! [`Settlement`]. Flags follow from those two, and a [`Policy`] says what a gate still lacks.
//!
//! Say that `pytest` fails on code A in turn 1, and that turn 2 edits A into B, on which it passes:
//!
//! | Target | The failure | The pass | Flags |
//! |---|---|---|---|
//! | Turn 1 | `Certain`, open | not listed | `failed` |
//! | The session's end, or the files B | `BeforeEdits`, `Fixed` | `Certain` | none |
//! | The files A | `Certain`, open | left out, as it came after A | `failed` |
//! | The session's end, once turn 3 has gone back to A | `Certain`, open | `BeforeEdits` | `failed`, `stale` |

mod bearing;
mod between;
mod end_state;
mod files;
mod flags;
mod hindsight;
mod latest;
mod policy;
mod present;
mod recording;
mod sessions;
mod settlement;
mod suite;
#[cfg(test)]
mod tests;
mod timeline;
mod turn_later;
mod unchecked;

use std::collections::HashSet;

pub use bearing::Bearing;
pub use end_state::EndState;
pub use files::{FileMatch, FileSet};
pub use hindsight::Hindsight;
pub use latest::standing;
pub use policy::{CodeStatus, Policy, Shortfall};
pub use present::{Cited, Present, PresentFiles, Standing};
pub use recording::{add_flags, mark_incomplete, most_needed};
pub use sessions::timelines;
pub use settlement::Settlement;
pub use timeline::{Run, Timeline};
pub use unchecked::{can_follow, follows_edits};

use crate::checks::{Category, Reason, Status};
use crate::identifier::MaybeKnown;
use crate::summary::{Check, Flag, KnownBy, TurnSummary};
use flags::Cause;

/// What runs are held against.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// The end of a turn, with the checks that its summary lists. A job that was still running has
    /// the result that one of the timelines reports.
    Turn(&'a TurnSummary),
    /// The end of the last turn of a session. The timelines are those of other sessions, whose runs
    /// on its last files count as they do for [`Self::Files`].
    SessionEnd(&'a Timeline),
    /// A set of files, with the runs of all the timelines.
    Files(FileSet<'a>),
}

/// What the runs say about a target.
#[derive(Clone, Debug, Default)]
pub struct Assessment {
    /// In the order of their starts.
    pub runs: Vec<Assessed>,
    pub flags: Vec<MaybeKnown<Flag>>,
    /// What raised each flag that later work can clear.
    causes: Vec<(Flag, Cause)>,
    /// What keeps every requirement from being met, whichever runs have passed.
    obstacles: Vec<Shortfall>,
    /// At a session's end: the failures of other sessions that stand against its last files.
    others_failures: Vec<Assessed>,
    /// The categories in which a check has failed on unknown files since their last pass.
    failed_on_unknown_files: Vec<Category>,
}

/// A run, as it stands to a target.
#[derive(Clone, Debug)]
pub struct Assessed {
    pub run: Run,
    pub bearing: Bearing,
    pub files: FileMatch,
    /// `None` unless a later run has taken this one's place.
    pub settlement: Option<Settlement>,
    /// The run is a pass that owes to a change of the tests.
    pub has_changed_tests: bool,
    /// The run is the failure or the pass of a [`Settlement::Flaky`].
    pub is_flaky: bool,
}

pub fn assess(target: Target<'_>, timelines: &[&Timeline]) -> Assessment {
    let mut runs = bearing::runs_against(target, timelines);
    settlement::settle(&mut runs);
    suite::settle_across_sessions(&mut runs);
    let (mut others_failures, mut failed_on_unknown_files) = (Vec::new(), Vec::new());
    match target {
        Target::Turn(_) => {
            for run in runs.iter_mut().filter(|run| run.check().settled) {
                run.settlement.get_or_insert(Settlement::Passed);
            }
        }
        Target::SessionEnd(own) => {
            settlement::set_experiments_aside(&mut runs);
            let is_others =
                |run: &mut Assessed| Some(run.run.listed_in.session_id_hash) != own.session();
            let others = runs.extract_if(.., is_others);
            others_failures.extend(others.filter(|run| run.stands(Status::Failed)));
        }
        Target::Files(_) => {
            settlement::set_experiments_aside(&mut runs);
            failed_on_unknown_files = bearing::failed_on_unknown_files(&runs, timelines);
        }
    }
    Assessment {
        others_failures,
        failed_on_unknown_files,
        ..flags::raise(runs, target)
    }
}

impl Assessment {
    /// The end of a turn, from its summary alone.
    pub fn of_turn(summary: &TurnSummary) -> Self {
        assess(Target::Turn(summary), &[])
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag.into())
    }

    /// The last result of each command, its last failure if that stands, and each run with a flag of its own.
    pub fn last_results(&self) -> Vec<&Assessed> {
        let (mut tried, mut ran, mut failed) = (HashSet::new(), HashSet::new(), HashSet::new());
        let mut flaky = HashSet::new();
        let is_kept = |run: &&Assessed| {
            let command = (run.check().rerun_hash, run.bearing == Bearing::Elsewhere);
            let is_last = tried.insert(command);
            // A later attempt that never ran, or that can't be read, takes nothing back.
            let is_last_run = !run.is(Status::NotRun) && ran.insert(command);
            let is_open_failure = run.is(Status::Failed) && run.settlement.is_none();
            let is_last_failure = is_open_failure && failed.insert(command);
            let is_last_flaky = run.is_flaky && flaky.insert((command, run.is(Status::Failed)));
            is_last || is_last_run || is_last_failure || is_last_flaky || run.has_changed_tests
        };
        let mut results = Vec::from_iter(self.runs.iter().rev().filter(is_kept));
        results.reverse();
        results
    }
}

impl Assessed {
    /// The check as it was last recorded. [`Self::printed`] says how it stands to the target.
    pub fn check(&self) -> &Check {
        &self.run.check
    }

    /// The check in the form that is stored and printed, as of the target.
    pub fn printed(&self) -> Check {
        let recorded = self.check();
        let (stale, follows_edits) = match self.bearing {
            Bearing::Certain | Bearing::Likely => (false, false),
            Bearing::BeforeOtherChanges => (true, true),
            Bearing::BeforeEdits => (true, false),
            Bearing::Elsewhere => (self.is_stale_elsewhere(), recorded.follows_edits),
        };
        Check {
            stale,
            follows_edits,
            prose_changed: !stale && self.files == FileMatch::OtherProse,
            elsewhere: self.bearing == Bearing::Elsewhere,
            tests_changed: self.has_changed_tests,
            flaky: self.is_flaky,
            ..recorded.clone()
        }
    }

    /// A run that was set aside only after its turn is one whose code was taken back.
    fn is_stale_elsewhere(&self) -> bool {
        self.check().stale || !self.check().elsewhere
    }

    pub fn is(&self, status: Status) -> bool {
        self.check().counts_as() == status
    }

    /// Whether the run has this status, counts for the target and is not settled.
    pub fn stands(&self, status: Status) -> bool {
        self.is(status) && self.settlement.is_none() && self.bearing != Bearing::Elsewhere
    }

    pub fn is_in_fresh_checkout(&self) -> bool {
        self.check().known_by() == KnownBy::FreshCheckout
    }

    /// A work tree may hold what made a pass possible, such as a stale build. So only a fresh checkout
    /// answers for a run in one.
    fn may_answer_for(&self, earlier: &Self) -> bool {
        self.is_in_fresh_checkout() || !earlier.is_in_fresh_checkout()
    }

    /// Whether the run passed, and was not replayed from a cache.
    fn is_real_pass(&self) -> bool {
        self.is(Status::Succeeded) && !self.check().has_reason(Reason::Cached)
    }

    /// Whether the check really ran, on the target's code.
    pub fn is_fresh(&self) -> bool {
        self.bearing.is_current()
            && !self.is(Status::NotRun)
            && !self.check().has_reason(Reason::Cached)
    }
}
