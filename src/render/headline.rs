//! One line that says where a turn or a session stands, with what matters most first.

use serde::Serialize;

use super::phrase::Phrase;
use super::words::{self, Remark};
use crate::assess::{Assessed, Assessment, Bearing, EndState, FileMatch, Hindsight};
use crate::checks::{Category, Status};
use crate::identifier::{Identifier, MaybeKnown};
use crate::summary::{Flag, RUNNING, Stop, TurnSummary};

#[derive(Clone, Debug, Serialize)]
pub struct Headline {
    pub tone: Tone,
    pub text: Phrase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Bad,
    Doubtful,
    Good,
    /// Neither a result nor a reason to look.
    Plain,
}

impl Tone {
    pub fn of_run(run: &Assessed) -> Self {
        match run.check().counts_as() {
            _ if run.bearing == Bearing::Elsewhere => Self::Plain,
            Status::Succeeded
                if run.bearing.is_current() && !run.has_changed_tests && !run.is_flaky =>
            {
                Self::Good
            }
            Status::Succeeded => Self::Doubtful,
            _ if run.settlement.is_some() => Self::Plain,
            Status::Failed => Self::Bad,
            _ => Self::Doubtful,
        }
    }

    pub fn of_flag(flag: &MaybeKnown<Flag>) -> Self {
        if *flag == Flag::Failed {
            Self::Bad
        } else {
            Self::Doubtful
        }
    }
}

impl Headline {
    /// `None` for a turn that neither checked nor changed anything. Of several failures it counts
    /// one that still stands in `hindsight`.
    pub fn of_turn(
        summary: &TurnSummary,
        turn: &Assessment,
        hindsight: &Hindsight<'_>,
    ) -> Option<Self> {
        // In a turn that made no edit, another session or a person has changed the files.
        let has_edited = summary.work_trees.iter().any(|tree| tree.edited_files > 0);
        let is_changed = summary.changed_files() > 0 && (has_edited || summary.other_changes > 0);
        let has_finding = turn.flags.iter().any(|flag| *flag != Flag::CutOff);
        let results = turn.results(|run| hindsight.settlement(run).is_some());
        (is_changed || has_finding || !turn.runs.is_empty()).then(|| {
            Self::new(
                turn,
                &Vec::from_iter(&turn.runs),
                &results,
                &summary.outcome,
                is_changed,
                has_edited || summary.work_trees.is_empty() && summary.edits > 0,
            )
        })
    }

    pub fn of_end_state(state: &EndState) -> Self {
        let end = &state.assessment;
        Self::new(
            end,
            &end.last_results(),
            &end.results(|_| false),
            &state.outcome,
            false,
            state.edits + state.edited_files > 0,
        )
    }

    /// `listed` are the runs that the view shows, and `results` those that speak for a category.
    fn new(
        work: &Assessment,
        listed: &[&Assessed],
        results: &[&Assessed],
        outcome: &Identifier,
        is_changed: bool,
        has_edited: bool,
    ) -> Self {
        let stale = work.stale_categories();
        let is_stale = |run: &Assessed| {
            let is_of_stale_category =
                (stale.iter()).any(|category| run.check().category == *category);
            run.bearing.is_stale() || run.is(Status::Succeeded) && is_of_stale_category
        };
        let is_all_stale = work.has(Flag::Stale) && results.iter().all(|run| is_stale(run));
        let is_changed_since = is_all_stale || work.has(Flag::UncheckedEdits);
        let mut parts = Vec::from_iter(results.iter().map(|run| {
            let is_earlier = work.has(Flag::Stale) && !is_changed_since && is_stale(run);
            words::result(run, is_earlier, work.is_whole(run))
        }));

        let (has_result, has_run) = (!results.is_empty(), !work.runs.is_empty());
        let is_unchecked = is_changed || work.has(Flag::UncheckedEdits);
        let has_open_check = results.iter().any(|run| run.is(Status::Unresolved));
        let failures = listed
            .iter()
            .filter(|run| run.is(Status::Failed) && !run.check().settled);
        let settled = (failures.filter_map(|run| run.settlement).max()).filter(|_| {
            ![Flag::Failed, Flag::TestsChanged, Flag::Flaky]
                .iter()
                .any(|flag| work.has(*flag))
        });
        let (stop, is_running) = (Stop::of(outcome), outcome.as_str() == RUNNING);
        let has_other_prose = (results.iter())
            .any(|run| run.is(Status::Succeeded) && run.files == FileMatch::OtherProse);
        // A check of no named kind, such as `make check`, may have run the tests.
        let may_test = |run: &&Assessed| {
            run.check().category == Category::Test || run.check().category == Category::Check
        };
        let lacks_tests =
            has_edited && has_result && work.flags.is_empty() && !results.iter().any(may_test);
        let remarks = [
            (!has_result && is_unchecked).then_some(Remark::ChangedAndUnchecked),
            (!has_result && !is_unchecked && has_run).then_some(Remark::OnlyOnOtherCode),
            (!is_unchecked && !has_run && !work.has(Flag::Incomplete))
                .then_some(Remark::NothingChecked),
            work.has(Flag::TestsChanged).then_some(Remark::TestsChanged),
            (has_result && is_changed_since).then_some(Remark::ChangedSince),
            (has_other_prose && !is_changed_since).then_some(Remark::ProseChangedSince),
            lacks_tests.then_some(Remark::NoTests),
            work.has(Flag::Flaky).then_some(Remark::Flaky),
            settled.map(Remark::EarlierFailure),
            (work.has(Flag::Unresolved) && !has_open_check).then_some(Remark::StillWorking),
            work.has(Flag::CutOff).then_some(Remark::CutOff),
            is_running.then_some(Remark::Running),
            stop.map(Remark::Stopped),
        ];
        parts.extend(remarks.into_iter().flatten().map(words::remark));
        parts.extend((work.flags.iter().filter_map(MaybeKnown::unknown)).map(Phrase::name));
        if work.has(Flag::Incomplete) {
            let failures = results.iter().take_while(|run| run.is(Status::Failed));
            parts.insert(failures.count(), words::remark(Remark::Incomplete));
        }
        Self {
            tone: match () {
                _ if work.has(Flag::Failed) => Tone::Bad,
                _ if !work.flags.is_empty() || stop.is_some() || is_running => Tone::Doubtful,
                // A build with no test, or a pass of a part, says too little for a tick.
                _ if lacks_tests => Tone::Plain,
                _ if results
                    .iter()
                    .any(|run| run.is(Status::Succeeded) && !work.is_whole(run)) =>
                {
                    Tone::Plain
                }
                _ if results.iter().any(|run| run.is(Status::Succeeded)) => Tone::Good,
                _ => Tone::Plain,
            },
            text: Phrase::join(parts, " · ", " · "),
        }
    }
}
