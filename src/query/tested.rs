//! Whether a set of files has passed, by the runs of all sessions, with the records that say so.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Candidate, Item, Labels, list};
use crate::assess::{
    Assessed, Assessment, Bearing, CodeStatus, FileSet, Policy, Shortfall, Target, assess,
};
use crate::checks::{Category, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::ledger::Error;
use crate::summary::{Check, Flag, KnownBy};

#[derive(Debug, Serialize)]
pub struct Tested {
    pub status: CodeStatus,
    #[serde(skip)]
    pub shortfalls: Vec<Shortfall>,
    /// The last result of each command on these files, and each failure that stands against them.
    pub checks: Vec<TestedCheck>,
    pub flags: Vec<MaybeKnown<Flag>>,
    /// Each category that could be required, and whether it has passed whole.
    #[serde(skip)]
    pub passed: BTreeMap<Category, Scope>,
    /// The same, by the runs in a fresh checkout alone.
    #[serde(skip)]
    pub passed_fresh: BTreeMap<Category, Scope>,
    /// Each required category that is not met, with the places of its declared commands that have passed.
    #[serde(skip)]
    pub unmet: BTreeMap<Category, Vec<usize>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestedCheck {
    /// The summary that holds the check.
    pub recorded_in: TurnName,
    pub known_by: KnownBy,
    #[serde(flatten)]
    pub check: Check,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnName {
    pub session_id_hash: Digest,
    pub turn: u64,
    pub ended_at: i64,
    /// `None` for a run that could not be recorded.
    #[serde(flatten)]
    pub record: Option<RecordName>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RecordName {
    pub sequence: u64,
    #[serde(rename = "recordHash")]
    pub hash: Digest,
}

impl Tested {
    pub fn unreadable(cause: impl ToString) -> Self {
        Self {
            status: CodeStatus::CannotTell,
            shortfalls: vec![Shortfall::Unreadable(cause.to_string())],
            checks: Vec::new(),
            flags: Vec::new(),
            passed: BTreeMap::new(),
            passed_fresh: BTreeMap::new(),
            unmet: BTreeMap::new(),
        }
    }

    /// `items` are a ledger's holes, and all the turns that count of each session that names the
    /// files. `line_at` gives the ledger's own line for an item's place, if it has one.
    pub(super) fn of(
        items: &[Item],
        labels: &Labels,
        candidate: &Candidate<'_>,
        policy: &Policy,
        line_at: impl Fn(usize) -> Result<Option<String>, Error>,
    ) -> Result<Self, Error> {
        let timelines = list::timelines(items, labels);
        let checks = (items.iter().filter_map(Item::summary)).flat_map(|summary| &summary.checks);
        let set = FileSet {
            code: &candidate.tree_hashes(),
            files: &[candidate.files_hashes(), candidate.with_optional(checks)].concat(),
            is_commit: candidate.is_commit,
        };
        let assessment = assess(Target::Files(set), &Vec::from_iter(&timelines));
        let runs = Vec::from_iter(
            assessment
                .runs
                .iter()
                .filter(|run| policy.minds(&assessment, run)),
        );
        let mut shortfalls = policy.shortfalls(&assessment);
        let mut unmet = policy.unmet(&assessment);
        if let Some(doubt) = shortfalls
            .is_empty()
            .then(|| doubt_of_record(items, &runs))
            .flatten()
        {
            shortfalls.push(doubt);
            unmet.extend(
                policy
                    .require
                    .iter()
                    .map(|category| (*category, Vec::new())),
            );
        }
        let fresh = Policy {
            needs_fresh_checkout: true,
            ..policy.clone()
        };
        let worst = shortfalls.iter().map(Shortfall::status).max();
        Ok(Self {
            status: worst.unwrap_or(CodeStatus::Passed),
            flags: policy.flags(&assessment),
            checks: last_results(&runs, policy, worst.is_none(), line_at)?,
            shortfalls,
            unmet,
            passed: passed_categories(&assessment, &runs, policy),
            passed_fresh: passed_categories(&assessment, &runs, &fresh),
        })
    }
}

/// The index of the item whose summary lists a run.
fn index_of(items: &[Item], run: &Assessed) -> usize {
    items.partition_point(|item| item.place < run.run.listed_in.place)
}

fn passed_categories(
    assessment: &Assessment,
    runs: &[&Assessed],
    policy: &Policy,
) -> BTreeMap<Category, Scope> {
    let widest = |category| {
        let passes = |scope: &Scope| {
            let alone = Policy {
                require: vec![category],
                accepts_partial: *scope != Scope::Full,
                ..*policy
            };
            alone.shortfalls(assessment).is_empty()
        };
        Some((
            category,
            [Scope::Full, Scope::Targeted].into_iter().find(passes)?,
        ))
    };
    let categories = runs.iter().filter_map(|run| run.check().category.known());
    let categories = HashSet::<_>::from_iter(categories);
    categories.into_iter().filter_map(widest).collect()
}

/// Why the ledger may not have the last word on runs that all passed.
fn doubt_of_record(items: &[Item], runs: &[&Assessed]) -> Option<Shortfall> {
    let holding = || runs.iter().map(|run| &items[index_of(items, run)]);
    let flags = (holding().filter_map(Item::summary)).flat_map(|summary| &summary.flags);
    if let Some(word) = flags.filter_map(MaybeKnown::unknown).next() {
        return Some(Shortfall::UnknownWord(word.clone()));
    } else if holding().any(|item| item.is_unsigned) {
        return Some(Shortfall::Unsigned);
    }
    let last = runs.last()?;
    let session = last.run.listed_in.session_id_hash;
    let mut holes = items[index_of(items, last)..].iter().filter_map(Item::hole);
    holes
        .any(|hole| hole.gap.is_some() && hole.sessions.contains(&session))
        .then_some(Shortfall::RecordsLost(session))
}

/// A pass that does not count is shown too, but not among the results that an attestation would list.
fn last_results(
    runs: &[&Assessed],
    policy: &Policy,
    has_passed: bool,
    line_at: impl Fn(usize) -> Result<Option<String>, Error>,
) -> Result<Vec<TestedCheck>, Error> {
    let mut seen = HashSet::new();
    let is_shown = |run: &&&Assessed| {
        let (check, is_open) = (
            run.check(),
            !run.is(Status::Succeeded) && run.settlement.is_none(),
        );
        let command = (check.work_tree.as_ref()).map_or(check.rerun_hash, |tree| tree.rerun_hash);
        let is_near_pass =
            !has_passed && run.is(Status::Succeeded) && run.bearing == Bearing::Certain;
        (policy.accepts(run) || is_open || is_near_pass)
            && seen.insert((command, run.is(Status::Failed), run.is_in_fresh_checkout()))
    };
    let result = |run: &&Assessed| {
        let turn = run.run.listed_in;
        let line = line_at(turn.place)?;
        Ok(TestedCheck {
            recorded_in: TurnName {
                session_id_hash: turn.session_id_hash,
                turn: turn.number,
                ended_at: turn.ended_at,
                record: line
                    .map(|it| serde_json::from_str(&it).expect("a verified line names its record")),
            },
            known_by: run.check().known_by(),
            check: run.printed(),
        })
    };
    let shown = Vec::from_iter(runs.iter().rev().filter(is_shown));
    shown.into_iter().rev().map(result).collect()
}
