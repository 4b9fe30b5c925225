//! The data of the page. `assets/types.d.ts` has the same shapes.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use strum::VariantArray;

use super::chinese::{Chinese, Text};
use super::integrity::Integrity;
use super::rows::{Rows, SessionRow, TurnRow};
use crate::assess::{Assessment, Hindsight};
use crate::identifier::MaybeKnown;
use crate::ledger::Report;
use crate::query::{Filter, Hole, Item, Labels, Selection};
use crate::render::phrase::{Phrase, phrase};
use crate::render::words::{self, local_time};
use crate::summary::Flag;

/// How a page is made.
pub struct PageOptions<'a> {
    /// What made the selection.
    pub filter: &'a Filter,
    pub labels: &'a Labels,
    /// Without it, none of the labels' plain text goes into the page.
    pub is_revealed: bool,
    pub now: i64,
    /// The offset of local times from UTC, as of now.
    pub zone: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    made_at: String,
    revealed: bool,
    integrity: Integrity,
    /// One sentence for each option that narrowed the selection.
    left_out: Vec<Text>,
    /// Each flag and its meaning.
    flags: Vec<(MaybeKnown<Flag>, Text)>,
    sessions: Vec<SessionRow>,
    /// Oldest first.
    turns: Vec<TurnRow>,
    holes: Vec<Text>,
    chinese: Chinese,
}

impl Page {
    /// Lists the turns of `selection`. `history` has the earlier turns too, and says how sessions ended.
    pub fn new(
        report: &Report,
        selection: &Selection,
        history: &Selection,
        options: &PageOptions<'_>,
    ) -> Self {
        let end_states: HashMap<_, _> = (history.end_states.iter())
            .map(|state| (state.session_id_hash, state))
            .collect();
        let hindsight = Hindsight::of(&history.end_states);
        let (mut earlier, mut earlier_failing) = (HashMap::new(), 0);
        for summary in history.items.iter().filter_map(Item::summary) {
            if (options.filter.since).is_some_and(|since| summary.ended_at < since) {
                *earlier.entry(summary.session_id_hash).or_default() += 1;
                let settlement =
                    || hindsight.settlement_of_turn(summary, &Assessment::of_turn(summary));
                earlier_failing += u64::from(summary.has(Flag::Failed) && settlement().is_none());
            }
        }
        let mut chinese = Chinese::default();
        let mut rows = Rows {
            labels: options.labels,
            is_revealed: options.is_revealed,
            hindsight,
            chinese: &mut chinese,
        };
        let (mut sessions, mut turns, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut flags = BTreeSet::from_iter(Flag::VARIANTS.iter().map(|&flag| flag.into()));
        for item in &selection.items {
            let Some(summary) = item.summary() else {
                continue;
            };
            let hash = summary.session_id_hash;
            let place = *places.entry(hash).or_insert_with(|| {
                let end_state = end_states.get(&hash).copied();
                let earlier = earlier.get(&hash).copied().unwrap_or(0);
                sessions.push(rows.session(&hash, end_state, earlier));
                sessions.len() - 1
            });
            turns.push(rows.turn(place, summary, item.is_unsigned));
            flags.extend(summary.flags.iter().cloned());
        }
        let left_out = (report.fault.is_none())
            .then(|| left_out(options.filter, earlier.values().sum(), earlier_failing));
        let holes = selection.items.iter().filter_map(Item::hole);
        Self {
            made_at: format!("{} {}", local_time(options.now), options.zone),
            revealed: options.is_revealed,
            integrity: Integrity::new(report, options.is_revealed, &mut chinese),
            left_out: (left_out.into_iter().flatten())
                .map(|it| chinese.add(it))
                .collect(),
            flags: (flags.iter())
                .map(|flag| (flag.clone(), chinese.add(words::flag(flag))))
                .collect(),
            sessions,
            turns,
            holes: holes.map(|it| chinese.add(hole(it))).collect(),
            chinese,
        }
    }

    pub fn turn_count(&self) -> usize {
        self.turns.len()
    }
}

/// The values of `--session` and `--project` are plain text, so they are not repeated.
fn left_out(filter: &Filter, earlier_turns: u64, failing: u64) -> Vec<Phrase> {
    let by_session = phrase(
        "--session leaves out all but one session and its subagents.",
        "--session 只保留了一个会话及其子智能体。",
    );
    let by_project = phrase(
        "--project leaves out the sessions of other projects.",
        "--project 略去了其他项目的会话。",
    );
    let by_time = filter.since.map(local_time).map(|time| {
        let Phrase { en, zh } = words::count(earlier_turns, "turn", "轮");
        phrase(
            format!(
                "--since leaves out {en} from before {time}, {failing} still failing. \
                 How a session ends still comes from all its turns."
            ),
            format!("--since 略去了 {time} 之前的 {zh}，其中 {failing} 轮仍然失败。会话的最终状态仍依据它的全部轮次。"),
        )
    });
    let sentences = [
        filter.session.is_some().then_some(by_session),
        filter.project.is_some().then_some(by_project),
        by_time,
    ];
    sentences.into_iter().flatten().collect()
}

fn hole(hole: &Hole) -> Phrase {
    let parts = [Phrase::name(local_time(hole.time)), words::hole(hole)];
    Phrase::join(parts, ": ", "：").with_aside(words::sessions_of(hole).unwrap_or_default())
}
