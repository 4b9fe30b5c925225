//! The flags that follow from the runs' bearings and settlements, and what each category comes to.

use std::collections::{BTreeSet, HashMap};

use super::unchecked;
use super::{Assessed, Assessment, Bearing, Shortfall, Target};
use crate::checks::{self, Category, Scope, Status};
use crate::identifier::MaybeKnown;
use crate::summary::{Flag, Stop};

/// What raised a flag.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    /// The run at this index of the assessment.
    Run(usize),
    /// What the turn of this number, or a later one, left behind.
    Turn(u64),
}

pub(super) fn raise(runs: Vec<Assessed>, target: Target<'_>) -> Assessment {
    let of_runs = raised_by_runs(&runs).into_iter();
    let mut causes = Vec::from_iter(of_runs.map(|(flag, index)| (flag, Cause::Run(index))));
    let mut of_turn =
        |flag, turn: Option<u64>| causes.extend(turn.map(|it| (flag, Cause::Turn(it))));
    let (mut flags, mut obstacles) = (Vec::new(), Vec::new());
    match target {
        Target::Turn(summary) => {
            let if_so = |is_raised: bool| is_raised.then_some(summary.turn);
            of_turn(
                Flag::UncheckedEdits,
                if_so(unchecked::has_unchecked_edits(summary)),
            );
            of_turn(Flag::Unresolved, if_so(summary.open_subagents > 0));
            // The recorded flags stay, but for those that a job's later result may have changed.
            flags.clone_from(&summary.flags);
            if runs
                .iter()
                .any(|run| run.run.listed_in.number != summary.turn)
            {
                flags.retain(|flag| *flag != Flag::Unresolved && *flag != Flag::Stale);
            }
        }
        Target::SessionEnd(timeline) => {
            let unchecked = timeline.unchecked.first_turn(&timeline.code, &runs);
            of_turn(Flag::UncheckedEdits, unchecked);
            obstacles.extend(unchecked.map(|_| Shortfall::UncheckedEdits));
            flags.clone_from(&timeline.lasting_flags);
            if let Some(last) = &timeline.last_turn {
                let has_subagents = last.open_subagents > 0;
                of_turn(Flag::Unresolved, last.subagents_open_since);
                flags.extend(last.is_cut_off.then_some(Flag::CutOff.into()));
                obstacles.extend(has_subagents.then_some(Shortfall::OpenSubagents));
                obstacles.extend(last.is_cut_off.then_some(Shortfall::CutOff));
                obstacles.extend(Stop::of(&last.outcome).map(Shortfall::Stopped));
            }
            let is_incomplete = flags.contains(&Flag::Incomplete.into());
            obstacles.extend(is_incomplete.then_some(Shortfall::Incomplete));
            obstacles.extend(
                timeline
                    .has_unread_writes
                    .then_some(Shortfall::UnreadWorkTree),
            );
        }
        Target::Files(_) => {}
    }
    flags.extend(causes.iter().map(|(flag, _)| MaybeKnown::from(*flag)));
    flags.sort();
    flags.dedup();
    Assessment {
        runs,
        flags,
        causes,
        obstacles,
        ..Assessment::default()
    }
}

/// Each flag that a run raises, with the index of that run.
fn raised_by_runs(runs: &[Assessed]) -> Vec<(Flag, usize)> {
    let tried = || runs.iter().filter(|run| run.bearing != Bearing::Elsewhere);
    let is_test = |run: &Assessed| run.check().category == Category::Test;
    let no_check_ran = tried().all(|run| run.is(Status::NotRun));
    // A failure that stands, of a build say, already tells why no test ran.
    let no_test_ran = (tried().filter(|run| is_test(run))).all(|run| run.is(Status::NotRun))
        && !runs.iter().any(|run| run.stands(Status::Failed));
    let mut raised = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let never_ran = run.is(Status::NotRun)
            && run.bearing != Bearing::Elsewhere
            && (no_check_ran || no_test_ran && is_test(run));
        let rules = [
            (Flag::Failed, run.is_open(Status::Failed)),
            (
                Flag::Inconclusive,
                run.is_open(Status::Inconclusive) || never_ran,
            ),
            (Flag::Unresolved, run.is_open(Status::Unresolved)),
            (Flag::TestsChanged, run.has_changed_tests),
            (Flag::Flaky, run.is_flaky),
        ];
        raised.extend(
            rules
                .iter()
                .filter(|rule| rule.1)
                .map(|rule| (rule.0, index)),
        );
    }
    raised.extend(stale_passes(runs).map(|index| (Flag::Stale, index)));
    raised
}

/// The last pass of each runner whose category has passed only on older code. A fresh run that had
/// to compile the code speaks for an older build too.
fn stale_passes(runs: &[Assessed]) -> impl Iterator<Item = usize> {
    let last_passes = |has_bearing: fn(Bearing) -> bool| {
        let passes = (runs.iter().enumerate())
            .filter(|(_, run)| run.is(Status::Succeeded) && has_bearing(run.bearing));
        HashMap::<_, _>::from_iter(passes.map(|(index, run)| {
            let (runner, root) = (run.check().runner.as_str(), run.check().root_hash());
            ((run.stale_category(), runner, root), index)
        }))
    };
    let fresh = last_passes(Bearing::is_current);
    let stale = last_passes(Bearing::is_stale).into_iter();
    stale.filter_map(move |((category, runner, root), index)| {
        let is_renewed = fresh.keys().any(|(fresh_category, by, fresh_root)| {
            (*fresh_category == category || checks::includes(by, runner).is_some())
                && (root.zip(*fresh_root)).is_none_or(|(one, other)| one == other)
        });
        (!is_renewed).then_some(index)
    })
}

impl Assessed {
    /// Like [`Self::stands`]. Of a scratch file that is gone, only a failure is still of interest.
    fn is_open(&self, status: Status) -> bool {
        self.stands(status) && (status == Status::Failed || !self.check().scratch)
    }

    /// The category in which the run can go stale. A scratch script counts among the tests.
    pub fn stale_category(&self) -> Option<Category> {
        match self.check().scratch {
            true => Some(Category::Test),
            false => self.check().category.known(),
        }
    }
}

impl Assessment {
    /// The runs that raised `flag`.
    pub fn raising(&self, flag: Flag) -> impl Iterator<Item = &Assessed> {
        self.causes.iter().filter_map(move |cause| match *cause {
            (raised, Cause::Run(index)) if raised == flag => Some(&self.runs[index]),
            _ => None,
        })
    }

    /// The categories that have passed, and only on older code.
    pub fn stale_categories(&self) -> BTreeSet<Category> {
        let passes = self.raising(Flag::Stale);
        passes.filter_map(Assessed::stale_category).collect()
    }

    /// The run that speaks for each category, the one that matters most first. Among a category's
    /// failures, one for which `is_settled_later` holds speaks only if there is no other.
    pub fn results(&self, is_settled_later: impl Fn(&Assessed) -> bool) -> Vec<&Assessed> {
        use Status::*;
        const BY_WEIGHT: [Status; 5] = [Failed, Unresolved, Inconclusive, Succeeded, NotRun];
        // Among passes it is the last of the whole suite on the present code, as far as there is one.
        let last_with = |category: &MaybeKnown<Category>, status| {
            let speaks = |run: &&Assessed| match status {
                Succeeded => run.is(status) && run.bearing != Bearing::Elsewhere,
                _ => run.is_open(status),
            };
            let weight = |run: &&Assessed| {
                let (is_whole, is_kept) = (run.check().scope == Scope::Full, !run.check().scratch);
                let of_pass =
                    (status == Succeeded).then(|| (run.bearing.is_current(), is_kept, is_whole));
                (of_pass, status == Failed && !is_settled_later(run))
            };
            let own = (self.runs.iter()).filter(|run| run.check().category == *category);
            own.filter(speaks).max_by_key(weight)
        };
        let categories = BTreeSet::from_iter(self.runs.iter().map(|run| &run.check().category));
        let result = |category: &MaybeKnown<Category>| {
            // A job that was settled before it reported is all that its turn may have to tell.
            let late = || {
                self.runs
                    .iter()
                    .rfind(|run| run.check().settled && run.check().category == *category)
            };
            (BY_WEIGHT.iter())
                .find_map(|status| last_with(category, *status))
                .or_else(late)
        };
        let mut results = Vec::from_iter(categories.into_iter().filter_map(result));
        results.sort_by_key(|run| {
            // Tests that never ran matter more than whatever else passed.
            let status = match run.check().counts_as() {
                NotRun if run.check().category == Category::Test => Inconclusive,
                status => status,
            };
            BY_WEIGHT.iter().position(|weighed| *weighed == status)
        });
        results
    }
}
