//! The end of a turn: its receipt, its summary, and what a subagent hands up to its ancestors.

use std::mem;

use super::findings::{Attempt, Findings};
use super::open_turn::OpenTurn;
use super::session::{Options, Session, Subagents};
use super::{Check, Detail, Flag, SessionRef, TurnSummary, flags};
use crate::identifier::Identifier;
use crate::receipt_v1::{Claim, Receipt, TurnEnd};

/// What a turn leaves behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ended {
    /// `None` for a turn that was cut off or lost observations.
    pub receipt: Option<Receipt>,
    pub summary: TurnSummary,
    /// Only from a fold made [`with_detail`](super::Fold::with_detail).
    pub detail: Option<Detail>,
}

pub(super) enum Closing {
    Seen(TurnEnd),
    CutOff { time: i64 },
}

pub(super) struct Closed {
    /// `None` only for a turn that was both joined midway and cut off before it gave its number.
    pub ended: Option<Ended>,
    /// The turn's own work. Each ancestor is told of it directly, as a parent may never run again.
    pub handed_up: Findings,
    pub ancestors: Vec<SessionRef>,
}

impl Session {
    pub(super) fn close(&mut self, closing: &Closing, options: &Options) -> Option<Closed> {
        self.in_turn(options, |turn, around| {
            turn.give_up_waiting(&around.setting)
        });
        let activity = self.activity.as_mut()?;
        let mut turn = activity.turn.take()?;
        let mut findings = mem::take(&mut turn.findings);
        findings.attempts.extend(activity.jobs.take_news());

        // A subagent that runs in another process, or that ended before we came, shows no events.
        let subagents = self.subagents();
        findings.open_subagents = turn
            .delegations
            .saturating_sub(mem::take(&mut subagents.begun));
        let mut handed_up = if turn.ancestors.is_empty() {
            Findings::default()
        } else {
            findings.clone()
        };
        handed_up.open_subagents += u64::from(matches!(closing, Closing::CutOff { .. }));
        findings.merge(mem::take(&mut subagents.findings));
        findings.open_subagents += subagents.running;

        let ended = self.sum_up(&turn, findings, closing, options);
        self.tidy();
        Some(Closed {
            ended,
            handed_up,
            ancestors: turn.ancestors,
        })
    }

    fn sum_up(
        &mut self,
        turn: &OpenTurn,
        mut findings: Findings,
        closing: &Closing,
        options: &Options,
    ) -> Option<Ended> {
        let tools = turn.calls.counts();
        let (number, turn_end_seq, ended_at, outcome) = match closing {
            Closing::Seen(end) => (end.turn, Some(end.seq), end.time, end.outcome.clone()),
            Closing::CutOff { time } => (turn.number?, None, *time, Identifier::new("cut-off")),
        };
        let receipt = match closing {
            Closing::Seen(end) if !findings.is_incomplete => {
                Some(Receipt::new(self.id_hash, end, tools, turn.calls.signals()))
            }
            _ => None,
        };
        let mut checks = Vec::new();
        if !(findings.attempts.is_empty() && findings.events.is_empty()) {
            let history = self.history.get_or_insert_default();
            checks = history.checks(&mut findings, self.id_hash, options.digester(&self.id_hash));
        }
        let edits = findings.edits();
        let mut flags = flags::of_work(&checks, edits, findings.open_subagents);
        // `interrupted` is what the host writes for a cut-off turn when the session is resumed.
        if turn_end_seq.is_none() || outcome.as_str() == "interrupted" {
            flags.push(Flag::CutOff.into());
        }
        findings.cap(&mut checks);
        self.subagents().place(&mut checks, &findings.attempts);
        let mut summary = TurnSummary {
            session_id_hash: self.id_hash,
            turn: number,
            turn_end_seq,
            ended_at,
            outcome,
            receipt_hash: receipt.as_ref().map(|receipt| receipt.receipt_hash),
            tools,
            edits,
            other_changes: findings
                .events
                .iter()
                .filter(|event| !event.is_edit())
                .count() as u64,
            checks,
            omitted_checks: findings.omitted,
            open_subagents: findings.open_subagents,
            flags,
            claim: Claim::ExecutionTraceOnly,
        };
        if findings.is_incomplete {
            summary.mark_incomplete();
        }
        Some(Ended {
            receipt,
            summary,
            detail: options.keeps_text.then(|| findings.into_detail()),
        })
    }
}

impl Subagents {
    /// A subagent's checks are heard of when its turn ends, which may be after later ones were listed.
    fn place(&mut self, checks: &mut [Check], attempts: &[Attempt]) {
        let moments = attempts.iter().map(|attempt| attempt.source.began);
        for (check, began) in checks.iter_mut().zip(moments.clone()) {
            if check.session_id_hash.is_some() {
                let later = self.listed.range(began..).filter(|it| **it != began);
                check.overtaken_by = Some(later.count());
            }
        }
        if self.running == 0 {
            self.listed.clear();
        } else {
            self.listed.extend(moments);
        }
    }
}
