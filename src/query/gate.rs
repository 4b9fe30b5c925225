//! `--fail-on` and `--require` over a selection. They raise alarms, and certify nothing.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::{Item, Selection, Unrecorded};
use crate::assess::{Assessment, Policy, Shortfall};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::summary::Flag;

#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub fail_on: Vec<Flag>,
    pub policy: Policy,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    NothingFound,
    Found(Vec<Finding>),
    /// No turn matched the filters.
    NothingToJudge,
    /// Nothing was found, and no checkpoint covers the last summary.
    Unsigned,
    /// All that was found is that these sessions may have written where no sample shows it.
    Unread(Vec<Finding>),
    /// The selection's `unrecorded` turns could change the answer.
    LedgerIsBehind,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    FlaggedTurns(Flag, u64),
    FlaggedSessions(Flag, u64),
    /// This session does not meet `--require`.
    Unmet(Digest, Shortfall),
    Holes(u64),
    /// The record has a word that only a later version knows.
    UnknownWord(Identifier),
}

impl Gate {
    pub fn is_set(&self) -> bool {
        !(self.fail_on.is_empty() && self.policy.require.is_empty())
    }

    pub fn judge(&self, selection: &Selection) -> Ruling {
        if !self.is_set() {
            return Ruling::NothingFound;
        }
        let Unrecorded { turns, faults, .. } = &selection.unrecorded;
        let is_empty = selection.end_states.is_empty();
        if turns.iter().any(|turn| is_empty || !turn.has_hole) {
            return Ruling::LedgerIsBehind;
        }
        if is_empty {
            return Ruling::NothingToJudge;
        }
        let findings: Vec<Finding> = (self.raised_flags(selection))
            .chain(self.unmet_requirements(selection))
            .chain(self.holes(selection))
            .chain(
                unknown_words(selection)
                    .into_iter()
                    .map(Finding::UnknownWord),
            )
            .collect();
        let is_unread = |finding: &Finding| {
            matches!(
                finding,
                Finding::Unmet(
                    _,
                    Shortfall::UnreadWorkTree | Shortfall::BrokenProjectFile(_)
                )
            )
        };
        if !findings.iter().all(is_unread) {
            Ruling::Found(findings)
        } else if !findings.is_empty() {
            Ruling::Unread(findings)
        } else if !(turns.is_empty() && faults.is_empty()) {
            Ruling::LedgerIsBehind
        } else if selection.items.iter().any(|item| item.is_unsigned) {
            Ruling::Unsigned
        } else {
            Ruling::NothingFound
        }
    }

    fn raised_flags(&self, selection: &Selection) -> impl Iterator<Item = Finding> {
        let watched = (Flag::VARIANTS.iter().copied()).filter(|flag| self.fail_on.contains(flag));
        watched.filter_map(|flag| {
            let (count, finding): (_, fn(_, _) -> _) = if selection.is_final {
                let states = selection.end_states.iter();
                let flagged = states.filter(|state| state.assessment.has(flag));
                (flagged.count(), Finding::FlaggedSessions)
            } else {
                let summaries = selection.items.iter().filter_map(Item::summary);
                let flagged = summaries.filter(|summary| summary.has(flag));
                (flagged.count(), Finding::FlaggedTurns)
            };
            (count > 0).then(|| finding(flag, count as u64))
        })
    }

    fn unmet_requirements(&self, selection: &Selection) -> impl Iterator<Item = Finding> {
        selection.end_states.iter().flat_map(|state| {
            let shortfalls = self.policy.shortfalls(&state.assessment).into_iter();
            shortfalls.map(|shortfall| Finding::Unmet(state.session_id_hash, shortfall))
        })
    }

    /// A hole can hide a whole turn, and with it a failure or an edit.
    fn holes(&self, selection: &Selection) -> Option<Finding> {
        let minds = self.fail_on.contains(&Flag::Incomplete) || !self.policy.require.is_empty();
        let count = selection.items.iter().filter_map(Item::hole).count();
        (minds && count > 0).then_some(Finding::Holes(count as u64))
    }
}

/// A word of a later version may stand for any finding, so it trips every gate.
fn unknown_words(selection: &Selection) -> BTreeSet<Identifier> {
    let words_of = |assessment: &Assessment| {
        let results = assessment.last_results().into_iter();
        let open = results.filter(|run| run.settlement.is_none());
        let of_flags = assessment.flags.iter().filter_map(MaybeKnown::unknown);
        let words = open.flat_map(|run| run.check().unknown_words());
        Vec::from_iter(words.chain(of_flags).cloned())
    };
    if selection.is_final {
        let states = selection.end_states.iter();
        states
            .flat_map(|state| words_of(&state.assessment))
            .collect()
    } else {
        let summaries = selection.items.iter().filter_map(Item::summary);
        (summaries.flat_map(|summary| words_of(&Assessment::of_turn(summary)))).collect()
    }
}
