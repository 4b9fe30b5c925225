//! A suite that a project file declares: it is whole when each of its commands has passed.

use std::collections::{BTreeSet, HashMap};

use super::settlement::does_less;
use super::{Assessed, Assessment, Bearing, FileMatch, Settlement};
use crate::checks::{Scope, Status};
use crate::summary::{Check, Declared};

/// Whether these passes, all of one category, make up a whole suite.
pub(super) fn are_whole<'a>(passes: impl Iterator<Item = &'a Assessed>) -> bool {
    cover_suite(passes.map(Assessed::check))
}

/// Whether a pass is that of a whole suite, alone or with the passes of its category `beside` it.
pub(super) fn is_whole<'a>(pass: &Check, beside: impl Iterator<Item = &'a Check>) -> bool {
    let is_alone = pass.declared.as_ref().is_none_or(|it| it.of == 1);
    pass.scope == Scope::Full
        && (is_alone || cover_suite(beside.filter(|other| other.category == pass.category)))
}

fn cover_suite<'a>(passes: impl Iterator<Item = &'a Check>) -> bool {
    let mut passed = HashMap::<_, BTreeSet<usize>>::new();
    let mut whole = passes.filter(|check| check.scope == Scope::Full);
    whole.any(|check| match &check.declared {
        Some(Declared {
            file_hash,
            commands,
            of,
        }) => {
            let passed = passed.entry(*file_hash).or_default();
            passed.extend(commands);
            passed.len() >= *of
        }
        None => true,
    })
}

impl Assessment {
    /// Whether a pass is that of a whole suite, alone or with the other passes on the same code.
    pub fn is_whole(&self, pass: &Assessed) -> bool {
        let is_beside = |run: &&Assessed| {
            run.is(Status::Succeeded)
                && run.bearing.is_current() == pass.bearing.is_current()
                && run.bearing != Bearing::Elsewhere
        };
        let beside = self.runs.iter().filter(is_beside);
        is_whole(pass.check(), beside.map(Assessed::check))
    }
}

/// A ledger holds no commands, so one session can't tell whether its selection takes in another's.
/// The declared suite on the very files stands in: it settles what its category left open in other
/// sessions, but for a failure on those same files.
pub(super) fn settle_across_sessions(runs: &mut [Assessed]) {
    let is_declared_pass = |run: &Assessed| {
        run.check().declared.is_some()
            && run.is_real_pass()
            && (run.bearing, run.files) == (Bearing::Certain, FileMatch::Same)
    };
    let passes = Vec::from_iter((0..runs.len()).filter(|index| is_declared_pass(&runs[*index])));
    for index in 0..passes.last().copied().unwrap_or(0) {
        let (run, check) = (&runs[index], runs[index].check());
        let is_failure = run.stands(Status::Failed) && run.bearing.is_stale();
        if !(is_failure || run.stands(Status::Inconclusive) || run.stands(Status::Unresolved)) {
            continue;
        }
        let later = passes
            .iter()
            .filter(|pass| **pass > index)
            .map(|pass| &runs[*pass]);
        let later = Vec::from_iter(later.filter(|pass| {
            pass.run.listed_in.session_id_hash != run.run.listed_in.session_id_hash
                && pass.check().category == check.category
                && check
                    .root_hash()
                    .is_none_or(|root| pass.check().root_hash() == Some(root))
                && pass.may_answer_for(run)
        }));
        if !are_whole(later.iter().copied()) {
            continue;
        }
        // Only a suite of one command has counts that can be held against a failure's.
        let is_weakened = later.iter().all(|pass| {
            let counts = check.counts.zip(pass.check().counts);
            pass.check().declared.as_ref().is_some_and(|it| it.of == 1)
                && counts.is_some_and(|(was, is)| does_less(was, is))
        });
        let last = passes
            .iter()
            .copied()
            .rfind(|pass| later.iter().any(|it| std::ptr::eq(*it, &runs[*pass])));
        runs[index].settlement = Some(match is_failure {
            true if is_weakened => Settlement::TestsChanged,
            true => Settlement::Fixed,
            false => Settlement::Superseded,
        });
        if let Some(last) = last {
            runs[last].has_changed_tests |= is_failure && is_weakened;
        }
    }
}
