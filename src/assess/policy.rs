//! Whether a requirement is met: the one rule behind `--require`, `tested` and `attest`.

use std::collections::BTreeMap;

use super::{Assessed, Assessment, Bearing, FileMatch, suite};
use crate::checks::{Category, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown, fixed_words};
use crate::summary::{Flag, Stop};

/// What must have passed.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub require: Vec<Category>,
    /// A run of a part of the suite meets a requirement too.
    pub accepts_partial: bool,
    /// Only a run in a fresh checkout meets a requirement.
    pub needs_fresh_checkout: bool,
    /// The answer is about a set of files, as that of `tested` is. So any check that failed on them
    /// stands against them. A gate on sessions leaves the other categories to `--fail-on`.
    pub is_about_files: bool,
}

fixed_words! {
    /// What `tested` answers, from the best to the worst.
    pub enum CodeStatus {
        Passed,
        CannotTell,
        Untested,
        Failed,
    }
}

/// Why a requirement is not met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    Failed {
        category: MaybeKnown<Category>,
        runner: Identifier,
        is_on_earlier_code: bool,
        is_in_fresh_checkout: bool,
    },
    NoResult(Category),
    Inconclusive(Category),
    /// The last run found nothing to check, or skipped all of it.
    NothingChecked(Category),
    OnlyAPart(Category),
    /// Some of the commands that the project file declares have passed, and not all.
    SomeCommands(Category),
    /// A run has passed on these files, and none in a fresh checkout.
    NoFreshCheckout(Category),
    /// The project file was broken at this line.
    BrokenProjectFile(usize),
    Cached(Category),
    /// A check ran, and has no digest of the files.
    Uncertain(Category),
    /// A check ran on the same code, with other prose or settings.
    OtherProse(Category),
    /// A check passed with source files that git ignores.
    IgnoredSources(Category),
    /// The session's runs were all on earlier code.
    Outdated(Category),
    NoneRan(Category),
    /// After the last pass a check failed in the same work tree, and its files are not known.
    FailedOnUnknownFiles(Category),
    /// A turn may have written in a work tree that no turn has read since.
    UnreadWorkTree,
    UncheckedEdits,
    OpenSubagents,
    CutOff,
    Stopped(Stop),
    Incomplete,
    /// The record has a word that only a later version knows.
    UnknownWord(Identifier),
    /// No checkpoint covers a summary that the answer rests on.
    Unsigned,
    /// Records of this session were lost after its last run.
    RecordsLost(Digest),
    /// The repository or the ledger could not be read, for this cause.
    Unreadable(String),
}

impl Shortfall {
    pub fn status(&self) -> CodeStatus {
        use Shortfall::*;
        match self {
            Failed { .. } => CodeStatus::Failed,
            OnlyAPart(_) | SomeCommands(_) | NoFreshCheckout(_) | Cached(_) | Uncertain(_)
            | Outdated(_) | NoneRan(_) | UncheckedEdits | OtherProse(_) | IgnoredSources(_)
            | OpenSubagents | CutOff | Stopped(_) => CodeStatus::Untested,
            NoResult(_)
            | FailedOnUnknownFiles(_)
            | UnreadWorkTree
            | BrokenProjectFile(_)
            | Inconclusive(_)
            | NothingChecked(_)
            | Incomplete
            | UnknownWord(_)
            | Unsigned
            | RecordsLost(_)
            | Unreadable(_) => CodeStatus::CannotTell,
        }
    }
}

impl Policy {
    /// Empty if every requirement is met.
    pub fn shortfalls(&self, assessment: &Assessment) -> Vec<Shortfall> {
        let is_in_doubt = |run: &Assessed| {
            let mut categories = assessment.failed_on_unknown_files.iter();
            !run.run.unknown_files_in.is_empty() && categories.any(|it| run.check().category == *it)
        };
        let runs = assessment.runs.iter().chain(&assessment.others_failures);
        let failures = runs.filter(|run| {
            run.stands(Status::Failed) && self.minds(assessment, run) && !is_in_doubt(run)
        });
        let failures = failures.map(|run| Shortfall::Failed {
            category: run.check().category.clone(),
            runner: run.check().runner.clone(),
            is_on_earlier_code: run.bearing.is_stale(),
            is_in_fresh_checkout: run.is_in_fresh_checkout(),
        });
        let lacking = (self.require.iter()).filter_map(|category| self.lack(assessment, *category));
        let mut shortfalls = Vec::new();
        for shortfall in failures.chain(lacking) {
            if !shortfalls.contains(&shortfall) {
                shortfalls.push(shortfall);
            }
        }
        if shortfalls.is_empty() && !self.require.is_empty() {
            shortfalls.extend(assessment.obstacles.first().cloned());
        }
        shortfalls
    }

    /// Whether a run has a say in the answer.
    pub fn minds(&self, assessment: &Assessment, run: &Assessed) -> bool {
        let is_required = (self.require.iter()).any(|category| run.check().category == *category);
        // Of other runs, only a failure on these files counts, until a fresh checkout of them has passed.
        let is_news = || {
            let later = assessment
                .runs
                .iter()
                .rev()
                .take_while(|later| !std::ptr::eq(*later, run));
            let fresh = later.filter(|it| {
                it.is_in_fresh_checkout() && it.check().category == run.check().category
            });
            run.stands(Status::Failed)
                && run.bearing.is_current()
                && !suite::are_whole(fresh.filter(|it| self.accepts(it)))
        };
        match self.is_about_files {
            _ if self.needs_fresh_checkout && !run.is_in_fresh_checkout() => is_news(),
            true => run.bearing.is_current() || is_required && run.stands(Status::Failed),
            false => is_required && run.bearing != Bearing::Elsewhere,
        }
    }

    /// Each required category that is not met, with the places of its declared commands whose last run
    /// is a pass.
    pub fn unmet(&self, assessment: &Assessment) -> BTreeMap<Category, Vec<usize>> {
        let of_category = |&category: &Category| {
            let own = || {
                (assessment.runs.iter())
                    .filter(|run| run.check().category == category && self.minds(assessment, run))
            };
            let mut passed = Vec::new();
            for run in own() {
                let commands = run.check().declared.iter().flat_map(|it| &it.commands);
                commands.for_each(|place| {
                    passed.retain(|other| other != place);
                    passed.extend(self.accepts(run).then_some(*place));
                });
            }
            let is_unmet = own().any(|run| run.stands(Status::Failed))
                || self.lack(assessment, category).is_some();
            is_unmet.then_some((category, passed))
        };
        self.require.iter().filter_map(of_category).collect()
    }

    /// Whether a run shows that the target's very files have passed.
    pub fn accepts(&self, run: &Assessed) -> bool {
        run.is(Status::Succeeded) && run.bearing.is_current() && run.files == FileMatch::Same
    }

    /// The flags that go with the answer for a set of files.
    pub fn flags(&self, assessment: &Assessment) -> Vec<MaybeKnown<Flag>> {
        let is_before_tests = |build: &Assessed| {
            let later = assessment
                .runs
                .iter()
                .skip_while(|run| run.run.id() != build.run.id());
            let tests =
                later.filter(|run| run.check().category == Category::Test && self.accepts(run));
            let (fresh, others): (Vec<_>, Vec<_>) =
                tests.partition(|run| run.is_in_fresh_checkout());
            !others.is_empty() && !suite::are_whole(fresh.into_iter())
        };
        let is_shown = |flag: &Flag| {
            assessment.raising(*flag).any(|run| match flag {
                // Tests that ran after a build went stale may have used what that build left.
                Flag::Stale => run.check().category == Category::Build && is_before_tests(run),
                Flag::TestsChanged | Flag::Flaky => run.bearing != Bearing::Elsewhere,
                _ => self.minds(assessment, run),
            })
        };
        let flags = assessment.flags.iter().filter_map(MaybeKnown::known);
        flags.filter(is_shown).map(Into::into).collect()
    }

    /// Why no pass of this category counts, unless a failure says so.
    fn lack(&self, assessment: &Assessment, category: Category) -> Option<Shortfall> {
        let own = || {
            (assessment.runs.iter()).filter(|run| {
                run.check().category == category
                    && self.minds(assessment, run)
                    && !run.is(Status::NotRun)
            })
        };
        let kept = || own().filter(|run| !run.check().scratch);
        let current = || kept().filter(|run| run.bearing.is_current());
        // A pass that is not accepted is no reason to doubt one that is.
        let decisive = || current().filter(|run| self.accepts(run) || !run.is(Status::Succeeded));
        let is_enough = |run: &&Assessed| self.accepts_partial || run.check().scope == Scope::Full;
        let last_runs = [decisive().next_back(), decisive().rfind(is_enough)];
        let is_unclear = |run: &&Assessed| run.stands(Status::Inconclusive);
        let is_empty = |run: &&Assessed| is_unclear(run) && run.check().has_reason(Reason::NoTests);
        let is_cached = |run: &Assessed| run.check().has_reason(Reason::Cached);
        let has_run_with = |files| {
            let mut runs = assessment.runs.iter().filter(|run| run.files == files);
            runs.any(|run| run.check().category == category && !run.is(Status::NotRun))
        };
        // A replay has no digest of its files, so it may be on these.
        let last_whole = assessment
            .runs
            .iter()
            .filter(is_enough)
            .rfind(|run| run.check().category == category && run.files != FileMatch::OtherCode);
        if let Some(line) = current().find_map(|run| run.check().project_error_line) {
            return Some(Shortfall::BrokenProjectFile(line));
        }
        let passes = || current().filter(|run| self.accepts(run));
        let is_unminded_pass = |run: &Assessed| {
            run.check().category == category && self.accepts(run) && !self.minds(assessment, run)
        };
        let lack = match () {
            _ if own().any(|run| run.stands(Status::Failed) && run.bearing.is_current()) => {
                return None;
            }
            _ if own().any(|run| run.stands(Status::Unresolved)) => Shortfall::NoResult,
            _ if last_runs.iter().flatten().any(is_empty) => Shortfall::NothingChecked,
            _ if last_runs.iter().flatten().any(is_unclear) => Shortfall::Inconclusive,
            _ if assessment.failed_on_unknown_files.contains(&category) => {
                Shortfall::FailedOnUnknownFiles
            }
            _ if self.accepts_partial && passes().next().is_some()
                || suite::are_whole(passes()) =>
            {
                return None;
            }
            _ if passes().any(|run| is_enough(&run)) => Shortfall::SomeCommands,
            _ if assessment.runs.iter().any(is_unminded_pass) && self.needs_fresh_checkout => {
                Shortfall::NoFreshCheckout
            }
            _ if last_whole.is_some_and(is_cached) => Shortfall::Cached,
            _ if last_whole.is_some_and(|run| run.files == FileMatch::WithIgnoredSources) => {
                Shortfall::IgnoredSources
            }
            _ if passes().next().is_some() => Shortfall::OnlyAPart,
            _ if current().chain(kept().next_back()).any(is_cached) => Shortfall::Cached,
            _ if has_run_with(FileMatch::WithIgnoredSources) => Shortfall::IgnoredSources,
            _ if has_run_with(FileMatch::OtherProse) => Shortfall::OtherProse,
            _ if has_run_with(FileMatch::Unknown) || current().next().is_some() => {
                Shortfall::Uncertain
            }
            _ if !self.is_about_files && kept().next().is_some() => Shortfall::Outdated,
            _ => Shortfall::NoneRan,
        };
        Some(lack(category))
    }
}
