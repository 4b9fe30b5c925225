//! `--fail-on` and `--require`. They raise alarms, and certify nothing.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::{Selection, Stop, Unrecorded, short_hash};
use crate::checks::{Category, Reason, Scope, Status};
use crate::identifier::{Identifier, MaybeKnown};
use crate::text::counted;
use crate::turn::{EndState, Flag};

#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub fail_on: Vec<Flag>,
    pub require: Vec<Category>,
    /// Only a `full` run meets a requirement.
    pub is_full: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    NothingFound,
    /// One sentence for each finding.
    Found(Vec<String>),
    CannotTell(&'static str),
    /// The selection's `unrecorded` turns could change the answer.
    LedgerIsBehind,
}

impl Gate {
    pub fn is_set(&self) -> bool {
        !(self.fail_on.is_empty() && self.require.is_empty())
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
            return Ruling::CannotTell("no turn matched, so there is nothing to judge");
        }
        let findings: Vec<String> = (self.raised_flags(selection))
            .chain(self.unmet_requirements(selection))
            .chain(self.holes(selection))
            .chain(unknown_words(selection))
            .collect();
        if !findings.is_empty() {
            Ruling::Found(findings)
        } else if !(turns.is_empty() && faults.is_empty()) {
            Ruling::LedgerIsBehind
        } else if selection.items.iter().any(|item| item.is_unsigned) {
            Ruling::CannotTell("nothing was found, but no checkpoint covers the last summary yet")
        } else {
            Ruling::NothingFound
        }
    }

    fn raised_flags(&self, selection: &Selection) -> impl Iterator<Item = String> {
        let (noun, flags): (_, Vec<_>) = if selection.is_final {
            let states = selection.end_states.iter();
            ("session", states.map(|state| &state.flags).collect())
        } else {
            let summaries = selection.items.iter().filter_map(|item| item.summary());
            ("turn", summaries.map(|summary| &summary.flags).collect())
        };
        let watched = Flag::VARIANTS
            .iter()
            .filter(|flag| self.fail_on.contains(flag));
        watched.filter_map(move |flag| {
            let count = flags
                .iter()
                .filter(|flags| flags.contains(&(*flag).into()))
                .count();
            (count > 0).then(|| format!("{} flagged {flag}", counted(count as u64, noun)))
        })
    }

    fn unmet_requirements(&self, selection: &Selection) -> impl Iterator<Item = String> {
        selection.end_states.iter().flat_map(|state| {
            self.require.iter().filter_map(|&category| {
                let (session, why) = (
                    &state.session_id_hash,
                    shortfall(state, category, self.is_full)?,
                );
                let session = short_hash(session);
                Some(format!(
                    "session {session}: {category} is required, but {why}"
                ))
            })
        })
    }

    /// A hole can hide a whole turn, and with it a failure or an edit.
    fn holes(&self, selection: &Selection) -> Option<String> {
        let minds = self.fail_on.contains(&Flag::Incomplete) || !self.require.is_empty();
        let count = selection
            .items
            .iter()
            .filter_map(|item| item.hole())
            .count();
        (minds && count > 0).then(|| format!("the record has {}", counted(count as u64, "hole")))
    }
}

/// A word of a later version may stand for any finding, so it trips every gate.
fn unknown_words(selection: &Selection) -> Option<String> {
    let (mut flags, mut checks) = (Vec::new(), Vec::new());
    if selection.is_final {
        for state in &selection.end_states {
            flags.extend(&state.flags);
            checks.extend(state.checks.iter().map(|it| (&it.check, it.replaced)));
        }
    } else {
        for summary in selection.items.iter().filter_map(|item| item.summary()) {
            flags.extend(&summary.flags);
            checks.extend(summary.checks.iter().zip(summary.replaced()));
        }
    }
    let standing = checks.into_iter().filter(|(_, is_replaced)| !is_replaced);
    let words: BTreeSet<_> = (standing.flat_map(|(check, _)| check.unknown_words()))
        .chain(flags.into_iter().filter_map(MaybeKnown::unknown))
        .map(Identifier::as_str)
        .collect();
    let names = Vec::from_iter(words).join(", ");
    (!names.is_empty())
        .then(|| format!("this version of dsh-receipts does not know {names}; upgrade it"))
}

/// Why a session did not end on a success of this category that still holds.
fn shortfall(state: &EndState, category: Category, is_full: bool) -> Option<&'static str> {
    let results =
        || (state.checks.iter()).filter(|it| it.check.category == category && !it.check.elsewhere);
    let stands = |status| results().any(|it| it.check.counts_as() == status && !it.replaced);
    let runs = || {
        (results().map(|it| &it.check)).filter(|it| it.counts_as() != Status::NotRun && !it.scratch)
    };
    let Some(last) = runs().next_back() else {
        return Some("none ran");
    };
    let last_full = runs().rfind(|check| check.scope == Scope::Full);
    let stop = Stop::of(&state.outcome);
    let reasons = [
        (stands(Status::Failed), "one failed"),
        (stands(Status::Unresolved), "one has no result"),
        (
            last.counts_as() != Status::Succeeded,
            "the last one is inconclusive",
        ),
        (
            last.stale && last.has_reason(Reason::Cached),
            "the last one was replayed from a cache",
        ),
        (last.stale, "files were edited after the last one"),
        (
            state.flags.contains(&Flag::UncheckedEdits.into()),
            "no check ran after the last edit of a work tree",
        ),
        (is_full && last_full.is_none(), "no run of it was full"),
        (
            is_full && last_full.is_some_and(|it| it.counts_as() != Status::Succeeded),
            "the last full one did not succeed",
        ),
        (
            is_full && last_full.is_some_and(|it| it.stale),
            "files were edited after the last full one",
        ),
        (state.open_subagents > 0, "a subagent was still at work"),
        (
            state.flags.contains(&Flag::CutOff.into()),
            "the last turn was cut off",
        ),
        (stop == Some(Stop::Error), "the last turn ended in an error"),
        (
            stop == Some(Stop::MaxTokens),
            "the last turn ended at max-tokens",
        ),
        (
            state.flags.contains(&Flag::Incomplete.into()),
            "part of the record is missing",
        ),
    ];
    (reasons.into_iter()).find_map(|(applies, reason)| applies.then_some(reason))
}
