//! The end of a turn: its receipt, its summary, and what a subagent hands up to its ancestors.

use std::collections::BTreeSet;
use std::mem;

use super::findings::Findings;
use super::history::History;
use super::open_turn::OpenTurn;
use super::session::{Options, Session};
use super::{Detail, SessionRef};
use crate::action::Action;
use crate::attribution::Time;
use crate::attribution::work_trees::{Extent, Samples, WorkTrees};
use crate::checks::Directory;
use crate::identifier::Identifier;
use crate::receipt_v1::{Claim, Receipt, ToolCounts, TurnEnd};
use crate::summary::{Flag, RUNNING, TurnSummary};

/// What a turn leaves behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ended {
    /// `None` for a turn that was cut off or lost observations.
    pub receipt: Option<Receipt>,
    pub summary: TurnSummary,
    /// Only from a fold made [`with_detail`](super::Fold::with_detail).
    pub detail: Option<Detail>,
}

pub enum Closing {
    Seen(TurnEnd),
    CutOff { time: i64 },
}

pub struct Closed {
    /// `None` only for a turn that was both joined midway and cut off before it gave its number.
    pub turn: Option<ClosedTurn>,
    /// The turn's own work. Each ancestor is told of it directly, as a parent may never run again.
    pub handed_up: Findings,
    pub ancestors: Vec<SessionRef>,
}

/// A turn that has its receipt, and no summary yet.
#[derive(Clone)]
pub struct ClosedTurn {
    pub receipt: Option<Receipt>,
    pub findings: Findings,
    pub extent: Extent,
    pub number: u64,
    pub turn_end_seq: Option<u64>,
    pub ended_at: i64,
    pub outcome: Identifier,
    pub tools: ToolCounts,
    pub has_subagents_running: bool,
}

impl Session {
    pub fn close(&mut self, closing: &Closing, now: Time, options: &Options) -> Option<Closed> {
        self.in_turn(options, OpenTurn::give_up_waiting);
        let activity = self.activity.as_mut()?;
        let mut turn = activity.turn.take()?;
        let mut findings = mem::take(&mut turn.findings);
        findings.attempts.extend(activity.jobs.take_unreported());

        // A subagent that runs in another process, or that ended before we came, shows no events.
        let subagents = self.subagents();
        findings.open_subagents = turn
            .delegations
            .saturating_sub(mem::take(&mut subagents.begun));
        // A workflow between two of its agents stands for the next one.
        let workflows = subagents.workflows.len() as u64;
        findings.open_subagents += workflows.saturating_sub(subagents.running);
        let mut handed_up = if turn.ancestors.is_empty() {
            Findings::default()
        } else {
            findings.clone()
        };
        handed_up.open_subagents += u64::from(matches!(closing, Closing::CutOff { .. }));
        findings.merge(mem::take(&mut subagents.findings));
        findings.open_subagents += subagents.running;

        let has_subagents_running = subagents.running + workflows > 0;
        self.tidy();

        let tools = turn.calls.counts();
        let (number, turn_end_seq, ended_at, outcome) = match closing {
            Closing::Seen(end) => (Some(end.turn), Some(end.seq), end.time, end.outcome.clone()),
            Closing::CutOff { time } => (turn.number, None, *time, Identifier::new("cut-off")),
        };
        let receipt = match closing {
            Closing::Seen(end) if !findings.is_incomplete => {
                Some(Receipt::new(self.id_hash, end, tools, turn.calls.signals()))
            }
            _ => None,
        };
        let extent = self.extent_of(&turn, &mut findings, now);
        Some(Closed {
            turn: number.map(|number| ClosedTurn {
                receipt,
                findings,
                extent,
                number,
                turn_end_seq,
                ended_at,
                outcome,
                tools,
                has_subagents_running,
            }),
            handed_up,
            ancestors: turn.ancestors,
        })
    }

    /// Where and when a turn has run up to `now`. It takes the calls out of `findings`.
    pub fn extent_of(&self, turn: &OpenTurn, findings: &mut Findings, now: Time) -> Extent {
        Extent {
            session_id_hash: self.id_hash,
            calls: mem::take(&mut findings.calls),
            has_other_tools: (findings.steps.iter())
                .any(|step| step.action == Action::Unknown && !step.target.is_code()),
            began: turn.began,
            ended: now,
            workspace: self.workspace.clone(),
            first_directory: turn.first_directory.clone(),
            directory: self.directory().clone(),
            paths: Vec::new(),
        }
    }

    /// The paths whose work trees bear on a turn.
    pub fn paths_of(&self, turn: &ClosedTurn) -> Vec<String> {
        let jobs = turn.findings.attempts.iter().flat_map(|it| &it.call);
        let calls = turn.extent.calls.iter().chain(jobs);
        let followed = self.history.iter().flat_map(|history| history.followed());
        let unread = self.history.iter().flat_map(|history| &history.unread);
        let own = [&turn.extent.workspace, &turn.extent.directory];
        let paths: BTreeSet<&str> = (calls.flat_map(|call| call.paths()))
            .chain(followed.flat_map(|it| it.paths()))
            .chain(unread.map(String::as_str))
            .chain(own.into_iter().filter_map(Directory::known))
            .collect();
        paths.into_iter().map(str::to_owned).collect()
    }

    pub fn sum_up(
        &mut self,
        turn: ClosedTurn,
        samples: Option<Samples<'_>>,
        options: &Options,
    ) -> Ended {
        let mut findings = turn.findings;
        let unread = samples
            .iter()
            .flat_map(|samples| samples.unread(&turn.extent));
        let (unread_paths, unread_roots): (Vec<_>, Vec<_>) = unread.unzip();
        let trees = samples.and_then(|samples| WorkTrees::new(samples, &turn.extent));
        // `interrupted` is what the host writes for a cut-off turn when the session is resumed.
        let is_cut_off = turn.turn_end_seq.is_none() && turn.outcome.as_str() != RUNNING
            || turn.outcome.as_str() == "interrupted";
        let mut summary = TurnSummary {
            session_id_hash: self.id_hash,
            turn: turn.number,
            turn_end_seq: turn.turn_end_seq,
            ended_at: turn.ended_at,
            outcome: turn.outcome,
            receipt_hash: turn.receipt.as_ref().map(|receipt| receipt.receipt_hash),
            tools: turn.tools,
            edits: 0,
            other_changes: 0,
            prose_edits: 0,
            other_writes: 0,
            outside_edits: 0,
            unchecked_elsewhere_in: None,
            tree_hash: None,
            work_trees: Vec::new(),
            unread_work_trees: unread_roots.concat(),
            unchecked_edits: None,
            checks: Vec::new(),
            omitted_checks: 0,
            open_subagents: findings.open_subagents,
            flags: Vec::from_iter(is_cut_off.then_some(Flag::CutOff.into())),
            claim: Claim::ExecutionTraceOnly,
        };
        // A session that only talks keeps no history.
        let has_work = !(findings.attempts.is_empty() && findings.steps.is_empty());
        let mut unkept = History::default();
        let history = match has_work || trees.is_some() {
            true => self.history.get_or_insert_default(),
            false => self.history.as_deref_mut().unwrap_or(&mut unkept),
        };
        history.unread = unread_paths;
        history.complete(
            &mut summary,
            &mut findings,
            options,
            trees,
            turn.has_subagents_running,
        );
        Ended {
            receipt: turn.receipt,
            summary,
            detail: options.keeps_text.then(|| findings.into_detail()),
        }
    }
}
