//! The end of a turn: its receipt, its summary, and what a subagent hands up to its ancestors.

use std::collections::BTreeSet;
use std::mem;

use super::findings::Findings;
use super::history::History;
use super::open_turn::OpenTurn;
use super::session::{Options, Session};
use super::{CheckText, EditText, SessionRef};
use crate::action::Action;
use crate::attribution::Time;
use crate::attribution::work_trees::{Extent, Samples, WorkTrees};
use crate::checks::Directory;
use crate::identifier::Identifier;
use crate::receipt_v1::{Receipt, TurnEnd};
use crate::summary::{Flag, RUNNING, TurnSummary};

/// What a turn leaves behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ended {
    /// `None` for a turn that was cut off or lost observations.
    pub receipt: Option<Receipt>,
    pub summary: TurnSummary,
    /// One for each of the summary's checks. Only a fold made
    /// [`with_detail`](super::Fold::with_detail) gives these, and the edits.
    pub checks: Vec<CheckText>,
    pub edits: Vec<EditText>,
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

/// A turn that has ended, or a copy of one that is running, before it is summed up.
#[derive(Clone)]
pub struct ClosedTurn {
    pub receipt: Option<Receipt>,
    /// Says so far only which turn this is, and how it ended.
    pub summary: TurnSummary,
    pub findings: Findings,
    pub extent: Extent,
    /// The session's farthest ancestor, or itself. The turns of one family are summed up in their order.
    pub family: SessionRef,
    has_subagents_running: bool,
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
        let is_cut_off = matches!(closing, Closing::CutOff { .. });
        handed_up.open_subagents += u64::from(is_cut_off);
        findings.merge(mem::take(&mut subagents.findings));
        findings.open_subagents += subagents.running;

        let has_subagents_running = subagents.running + workflows > 0;
        self.tidy();

        let mut closed = self.closed_turn(&turn, findings, now);
        closed.has_subagents_running = has_subagents_running;
        let summary = &mut closed.summary;
        match closing {
            Closing::Seen(end) => {
                (summary.turn, summary.turn_end_seq) = (end.turn, Some(end.seq));
                (summary.ended_at, summary.outcome) = (end.time, end.outcome.clone());
                closed.receipt = (!closed.findings.is_incomplete)
                    .then(|| Receipt::new(self.id_hash, end, summary.tools, turn.calls.signals()));
                summary.receipt_hash = closed.receipt.as_ref().map(|receipt| receipt.receipt_hash);
            }
            Closing::CutOff { time } => {
                (summary.ended_at, summary.outcome) = (*time, Identifier::new("cut-off"))
            }
        }
        // `interrupted` is what the host writes for a cut-off turn when the session is resumed.
        if is_cut_off || summary.outcome.as_str() == "interrupted" {
            summary.flags.push(Flag::CutOff.into());
        }
        Some(Closed {
            turn: (turn.number.is_some() || !is_cut_off).then_some(closed),
            handed_up,
            ancestors: turn.ancestors,
        })
    }

    /// An open turn with these findings, as it stands at `now`.
    pub fn closed_turn(&self, turn: &OpenTurn, mut findings: Findings, now: Time) -> ClosedTurn {
        ClosedTurn {
            receipt: None,
            summary: TurnSummary {
                session_id_hash: self.id_hash,
                turn: turn.number.unwrap_or_default(),
                ended_at: now.ms,
                outcome: Identifier::new(RUNNING),
                tools: turn.calls.counts(),
                open_subagents: findings.open_subagents,
                ..TurnSummary::default()
            },
            extent: Extent {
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
            },
            findings,
            family: turn.family,
            has_subagents_running: false,
        }
    }

    /// The paths whose work trees bear on a turn.
    pub fn paths_of(&self, turn: &ClosedTurn) -> Vec<String> {
        let jobs = turn.findings.attempts.iter().flat_map(|it| &it.call);
        let calls = turn.extent.calls.iter().chain(jobs);
        let followed = self.history.iter().flat_map(|history| &history.followed);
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
        let (mut summary, mut findings) = (turn.summary, turn.findings);
        let unread = (samples.iter()).flat_map(|samples| samples.unread(&turn.extent));
        let (unread_paths, unread_roots): (Vec<_>, Vec<_>) = unread.unzip();
        summary.unread_work_trees = unread_roots.concat();
        let followed = (self.history.as_ref()).map_or(&[][..], |history| &history.followed);
        let trees = samples.and_then(|samples| WorkTrees::new(samples, &turn.extent, followed));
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
        let (checks, edits) = match options.keeps_text {
            true => findings.into_texts(),
            false => Default::default(),
        };
        Ended {
            receipt: turn.receipt,
            summary,
            checks,
            edits,
        }
    }
}
