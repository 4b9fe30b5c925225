//! The data of the page. `assets/types.d.ts` has the same shapes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::ZonedDateTime;
use serde::Serialize;
use strum::VariantArray;

use super::chinese::{Chinese, Text};
use super::integrity::{Integrity, Options};
use super::projects;
use super::rows::{FlagRow, Rows, SessionRow, TurnRow};
use crate::assess::{Assessment, Hindsight};
use crate::ledger::Report;
use crate::query::{Filter, Hole, Reported};
use crate::render::phrase::Phrase;
use crate::render::words::{self, local_time};
use crate::summary::Flag;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    made_at: String,
    revealed: bool,
    integrity: Integrity,
    /// One sentence for each option that narrowed the selection.
    left_out: Vec<Text>,
    /// One sentence for each reason why a revealed page lacks text.
    no_text: Vec<Text>,
    /// The flags that the filter offers, whether or not a card has them.
    flags: Vec<FlagRow>,
    sessions: Vec<SessionRow>,
    /// Oldest first.
    turns: Vec<TurnRow>,
    holes: Vec<Text>,
    chinese: Chinese,
}

impl Page {
    /// `report` is the verification of the ledger that `reported` comes from.
    pub fn new(report: &Report, reported: &Reported<'_>, options: &Options) -> Self {
        let (shown, earlier) = reported.shown_and_earlier();
        let end_states: HashMap<_, _> = (reported.history.end_states.iter())
            .map(|state| (state.session_id_hash, state))
            .collect();
        let hindsight = Hindsight::of(&reported.history.end_states);
        let (mut earlier_turns, mut earlier_failing) = (HashMap::new(), 0);
        for summary in earlier.iter().filter_map(|item| item.summary()) {
            *earlier_turns.entry(summary.session_id_hash).or_default() += 1;
            let settlement =
                || hindsight.settlement_of_turn(summary, &Assessment::of_turn(summary));
            earlier_failing += u64::from(summary.has(Flag::Failed) && settlement().is_none());
        }
        let summaries =
            || (shown.iter()).filter_map(|item| Some((item.summary()?, item.is_unsigned)));
        let projects = summaries().filter_map(|(summary, _)| {
            (reported.labels.session(&summary.session_id_hash).project).as_deref()
        });
        let mut chinese = Chinese::of_labels();
        let mut rows = Rows {
            reported,
            projects: projects::names(projects),
            hindsight,
            chinese: &mut chinese,
            lacking_text: BTreeMap::new(),
        };
        let (mut sessions, mut turns, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut flags = BTreeSet::from_iter(Flag::VARIANTS.iter().map(|&flag| flag.into()));
        for (summary, is_unsigned) in summaries() {
            let hash = summary.session_id_hash;
            let place = *places.entry(hash).or_insert_with(|| {
                let end_state = end_states.get(&hash).copied();
                let earlier = earlier_turns.get(&hash).copied().unwrap_or(0);
                sessions.push(rows.session(summary, end_state, earlier));
                sessions.len() - 1
            });
            turns.push(rows.turn(place, summary, is_unsigned));
            flags.extend(summary.flags.iter().cloned());
        }
        let none = Assessment::default();
        let flags = flags.iter().map(|flag| rows.flag(flag, &none)).collect();
        let no_text = (rows.lacking_text.into_iter())
            .map(|(reason, sessions)| words::page::no_text(reason, sessions.len() as u64));
        let left_out = (report.fault.is_none()).then(|| {
            left_out(
                reported.filter,
                earlier_turns.values().sum(),
                earlier_failing,
            )
        });
        let holes = shown.iter().filter_map(|item| item.hole());
        Self {
            made_at: (ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S %:z")).to_string(),
            revealed: reported.is_revealed,
            no_text: no_text.map(|it| chinese.add(it)).collect(),
            integrity: Integrity::new(report, options, reported.is_revealed, &mut chinese),
            left_out: (left_out.into_iter().flatten())
                .map(|it| chinese.add(it))
                .collect(),
            flags,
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
    let by_time = |since| words::page::earlier_turns(&local_time(since), earlier_turns, failing);
    let sentences = [
        filter.session.is_some().then(words::page::one_session),
        filter.project.is_some().then(words::page::one_project),
        filter.since.map(by_time),
    ];
    sentences.into_iter().flatten().collect()
}

fn hole(hole: &Hole) -> Phrase {
    let parts = [Phrase::name(local_time(hole.time)), words::hole(hole)];
    Phrase::join(parts, ": ", "：").with_aside(words::sessions_of(hole).unwrap_or_default())
}
