//! Where a session stands after all of its turns, in the form that `--final --json` prints.

use serde::{Serialize, Serializer};

use super::{Assessment, Target, Timeline, assess};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::summary::{Check, Flag, TurnSummary};

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename = "end-state", rename_all = "camelCase")]
pub struct EndState {
    pub session_id_hash: Digest,
    pub last_turn: u64,
    pub ended_at: i64,
    /// How the last turn ended.
    pub outcome: Identifier,
    pub edits: u64,
    /// The sum over its turns' work trees. A script's changes are here, and not in `edits`.
    pub edited_files: u64,
    #[serde(rename = "checks", serialize_with = "last_results")]
    pub assessment: Assessment,
    /// How many subagents were still running when the last turn ended.
    pub open_subagents: u64,
    pub flags: Vec<MaybeKnown<Flag>>,
}

#[derive(Serialize)]
struct LastResult {
    /// The turn whose summary holds the result.
    turn: u64,
    #[serde(flatten)]
    check: Check,
    /// A later check settled the result, so it raises no flag.
    replaced: bool,
}

fn last_results<S: Serializer>(assessment: &Assessment, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(assessment.last_results().into_iter().map(|run| LastResult {
        turn: run.run.listed_in.number,
        check: run.printed(),
        replaced: run.settlement.is_some(),
    }))
}

impl EndState {
    /// From the summaries of one session, in the order in which they were written.
    pub fn of<'a>(summaries: impl IntoIterator<Item = &'a TurnSummary>) -> Option<Self> {
        Self::of_timeline(&Timeline::of(summaries.into_iter().enumerate()), &[])
    }

    /// `None` for a timeline with no turn. `others` are sessions that may have run on its last files.
    pub fn of_timeline(timeline: &Timeline, others: &[&Timeline]) -> Option<Self> {
        let last = timeline.last_turn.as_ref()?;
        let assessment = assess(Target::SessionEnd(timeline), others);
        Some(Self {
            session_id_hash: last.name.session_id_hash,
            last_turn: last.name.number,
            ended_at: last.name.ended_at,
            outcome: last.outcome.clone(),
            edits: timeline.writes.edits,
            edited_files: timeline.edited_files,
            open_subagents: last.open_subagents,
            flags: assessment.flags.clone(),
            assessment,
        })
    }
}
