//! Whether a code was tested, by the checks of all sessions that ran on it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{HoleCause, Item, Labels, sessions, short_hash};
use crate::checks::{Category, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::turn::{Bearing, Check, CodeResult, Flag, TurnSummary, results_on};

/// What must have passed.
#[derive(Clone, Debug)]
pub struct Demand {
    pub require: Vec<Category>,
    /// Only a `full` run meets a requirement.
    pub is_full: bool,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CodeStatus {
    Passed,
    CannotTell,
    Untested,
    Failed,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tested {
    pub status: CodeStatus,
    /// Why it has not passed.
    pub reasons: Vec<String>,
    /// The last result of each command on this code, and each failure that stands against it.
    pub checks: Vec<TestedCheck>,
    pub flags: Vec<MaybeKnown<Flag>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestedCheck {
    /// The summary that holds it.
    pub recorded_in: TurnName,
    #[serde(flatten)]
    pub check: Check,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnName {
    pub session_id_hash: Digest,
    pub turn: u64,
    pub ended_at: i64,
    #[serde(flatten)]
    pub record: RecordName,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RecordName {
    pub sequence: u64,
    #[serde(rename = "recordHash")]
    pub hash: Digest,
}

impl Tested {
    pub fn cannot_tell(reason: String) -> Self {
        Self {
            status: CodeStatus::CannotTell,
            reasons: vec![reason],
            checks: Vec::new(),
            flags: Vec::new(),
        }
    }

    /// `items` are a ledger's holes, and with their lines all the turns that count of each session
    /// that names the code. `hashes` are the code's, under each hashing.
    pub(super) fn of(items: &[Item], labels: &Labels, hashes: &[Digest], demand: &Demand) -> Self {
        let mut runs = runs(items, labels, hashes);
        settle_across_sessions(&mut runs);
        // A failure on other code counts only in what is asked for.
        runs.retain(|run| {
            let category = run.result.check.category.known();
            run.result.bearing != Bearing::Earlier
                || !run.is(Status::Failed)
                || run.stands(Status::Failed)
                    && category.is_some_and(|it| demand.require.contains(&it))
        });
        let mut findings = Vec::from_iter(failures(&runs));
        for &category in &demand.require {
            findings.extend(shortfall(&runs, category, demand.is_full));
        }
        if findings.is_empty() {
            findings.extend(doubt(items, &runs).map(|why| (CodeStatus::CannotTell, why)));
        }
        let mut reasons = Vec::from_iter(findings.iter().map(|(_, why)| why.clone()));
        let mut seen = HashSet::new();
        reasons.retain(|why| seen.insert(why.clone()));
        let status = findings.iter().map(|(status, _)| *status).max();
        Self {
            status: status.unwrap_or(CodeStatus::Passed),
            reasons,
            flags: flags(&runs),
            checks: last_results(items, runs),
        }
    }
}

struct Run<'a> {
    /// That of its summary, among the items.
    place: usize,
    summary: &'a TurnSummary,
    result: CodeResult,
}

impl Run<'_> {
    fn is(&self, status: Status) -> bool {
        self.result.check.counts_as() == status
    }

    fn vouches(&self) -> bool {
        self.is(Status::Succeeded) && self.result.bearing == Bearing::Certain
    }

    fn stands(&self, status: Status) -> bool {
        self.is(status) && !self.result.is_replaced
    }
}

fn runs<'a>(items: &'a [Item], labels: &Labels, hashes: &[Digest]) -> Vec<Run<'a>> {
    let mut sessions: HashMap<_, Vec<_>> = HashMap::new();
    for (place, item) in items.iter().enumerate() {
        if let Some(summary) = item.summary() {
            sessions
                .entry(summary.session_id_hash)
                .or_default()
                .push((place, summary));
        }
    }
    // The summary that named the code may be one that no longer counts.
    let names_it =
        |(_, turn): &(_, &TurnSummary)| turn.tree_hashes().any(|it| hashes.contains(&it));
    sessions.retain(|_, turns| turns.iter().any(names_it));
    (sessions.values_mut()).for_each(|turns| turns.sort_by_key(|(_, summary)| summary.turn));

    let is_theirs = |item: &&Item| {
        (item.summary()).is_some_and(|it| sessions.contains_key(&it.session_id_hash))
    };
    let mut runs = Vec::new();
    // This leaves out each subagent whose work an ancestor has counted.
    for state in sessions::end_states(items.iter().filter(is_theirs), labels) {
        let (places, turns): (Vec<_>, Vec<_>) =
            sessions[&state.session_id_hash].iter().copied().unzip();
        runs.extend(results_on(&turns, hashes).into_iter().map(|result| Run {
            place: places[result.position],
            summary: turns[result.position],
            result,
        }));
    }
    runs.sort_by_key(|run| run.place);
    runs
}

/// Why the record may not be the last word on runs that all passed.
fn doubt(items: &[Item], runs: &[Run<'_>]) -> Option<String> {
    let flags = runs.iter().flat_map(|run| &run.summary.flags);
    if let Some(word) = flags.filter_map(MaybeKnown::unknown).next() {
        return Some(format!(
            "this version of dsh-receipts does not know {word}; upgrade it"
        ));
    } else if runs.iter().any(|run| items[run.place].is_unsigned) {
        return Some("no checkpoint covers the last summary yet".into());
    }
    let last = runs.last()?;
    let session = last.summary.session_id_hash;
    let mut holes = items[last.place..].iter().filter_map(|it| it.hole());
    holes
        .any(|it| it.cause != HoleCause::UnfinishedTurn && it.sessions.contains(&session))
        .then(|| {
            format!(
                "records of session {} were lost since",
                short_hash(&session)
            )
        })
}

/// A pass settles the same command of any session, and a full one its whole suite. A failure on
/// other code need not have come first.
fn settle_across_sessions(runs: &mut [Run<'_>]) {
    let mut last_pass = HashMap::new();
    for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.vouches()) {
        let check = &run.result.check;
        if let Some(tree) = &check.work_tree {
            let suite = tree.suite_hash.filter(|_| check.scope == Scope::Full);
            last_pass.extend(
                suite
                    .into_iter()
                    .chain([tree.rerun_hash])
                    .map(|key| (key, index)),
            );
        }
    }
    for (index, Run { result, .. }) in runs.iter_mut().enumerate() {
        let trees = result.check.work_tree.iter();
        let keys = trees.flat_map(|tree| tree.suite_hash.into_iter().chain([tree.rerun_hash]));
        let last = keys.filter_map(|key| last_pass.get(&key)).max();
        result.is_replaced |=
            last.is_some_and(|it| *it > index || result.bearing == Bearing::Earlier);
    }
}

fn failures<'r>(runs: &'r [Run<'_>]) -> impl Iterator<Item = (CodeStatus, String)> + 'r {
    runs.iter().filter(|run| run.stands(Status::Failed)).map(|run| {
        let Check { category, runner, .. } = &run.result.check;
        let why = match run.result.bearing {
            Bearing::Earlier => format!(
                "{category} ({runner}) failed on the way to this code, and was not run again in full"
            ),
            _ => format!("the last {category} run ({runner}) failed"),
        };
        (CodeStatus::Failed, why)
    })
}

/// Why no pass of this category stands, unless a failure says so.
fn shortfall(runs: &[Run<'_>], category: Category, is_full: bool) -> Option<(CodeStatus, String)> {
    let own = || {
        let on_code = runs
            .iter()
            .filter(|run| run.result.bearing != Bearing::Earlier);
        on_code.filter(|run| run.result.check.category == category)
    };
    let decisive = || own().filter(|run| run.vouches() || !run.is(Status::Succeeded));
    let is_whole = |run: &&Run<'_>| run.result.check.scope == Scope::Full;
    let last = decisive().next_back();
    let last_full = decisive().rfind(is_whole).filter(|_| is_full);
    let is_unclear = |run: &Run<'_>| run.stands(Status::Inconclusive);
    let untested = |why: String| Some((CodeStatus::Untested, why));
    if own().any(|run| run.stands(Status::Failed)) {
        None
    } else if own().any(|run| run.stands(Status::Unresolved)) {
        Some((
            CodeStatus::CannotTell,
            format!("a {category} run has no result"),
        ))
    } else if last.into_iter().chain(last_full).any(is_unclear) {
        Some((
            CodeStatus::CannotTell,
            format!("the last {category} run is inconclusive"),
        ))
    } else if last.is_some_and(Run::vouches) {
        let has_full = !is_full || last_full.is_some_and(Run::vouches);
        untested(format!(
            "only a targeted {category} run passed on this code"
        ))
        .filter(|_| !has_full)
    } else if own().any(|run| run.result.check.has_reason(Reason::Cached)) {
        untested(format!("the {category} run was replayed from a cache"))
    } else if own().next().is_some() {
        untested(format!(
            "a {category} run passed, but it is not certain that it ran on this code; run it again"
        ))
    } else {
        untested(format!("no {category} ran on this code"))
    }
}

fn flags(runs: &[Run<'_>]) -> Vec<MaybeKnown<Flag>> {
    let rules = [
        (
            Flag::Failed,
            runs.iter().any(|it| it.stands(Status::Failed)),
        ),
        (
            Flag::Inconclusive,
            runs.iter().any(|it| it.stands(Status::Inconclusive)),
        ),
        (
            Flag::Unresolved,
            runs.iter().any(|it| it.stands(Status::Unresolved)),
        ),
        (
            Flag::TestsChanged,
            runs.iter().any(|it| it.result.check.tests_changed),
        ),
    ];
    let raised = rules.into_iter().filter(|(_, is_raised)| *is_raised);
    raised.map(|(flag, _)| flag.into()).collect()
}

fn last_results(items: &[Item], runs: Vec<Run<'_>>) -> Vec<TestedCheck> {
    let mut seen = HashSet::new();
    let mut results = Vec::new();
    for run in runs.into_iter().rev() {
        let check = &run.result.check;
        let key = (check.work_tree.as_ref()).map_or(check.invocation_hash, |it| it.rerun_hash);
        let is_open = !run.is(Status::Succeeded) && !run.result.is_replaced;
        if (run.vouches() || is_open) && seen.insert((key, run.is(Status::Failed))) {
            let line = items[run.place].record.as_deref().unwrap_or_default();
            results.push(TestedCheck {
                recorded_in: TurnName {
                    session_id_hash: run.summary.session_id_hash,
                    turn: run.summary.turn,
                    ended_at: run.summary.ended_at,
                    record: serde_json::from_str(line).expect("it comes with its verified line"),
                },
                check: run.result.check,
            });
        }
    }
    results.reverse();
    results
}
