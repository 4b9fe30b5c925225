//! The data of the page. `assets/types.d.ts` has the same shapes.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use strum::VariantArray;

use super::Integrity;
use crate::checks::{Category, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::query::{Hole, Labels, Selection, Stop, Subject, short_hash};
use crate::render::phrase::Phrase;
use crate::render::words;
use crate::text::Safe;
use crate::turn::{Check, EndState, Flag, TurnSummary};

/// A heredoc can hold a whole file. Of a longer command only the check's own words are shown.
const MAX_TEXT_CHARS: usize = 1000;
const MAX_COMMAND_LINES: usize = 8;

/// How a page is made.
pub struct PageOptions<'a> {
    pub labels: &'a Labels,
    /// Without it, none of the labels' plain text goes into the page.
    pub is_revealed: bool,
    pub now: i64,
    /// Writes epoch milliseconds as `YYYY-MM-DD hh:mm:ss`.
    pub local_time: fn(i64) -> String,
    /// The offset of those times from UTC, as of now.
    pub zone: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    made_at: String,
    revealed: bool,
    integrity: Integrity,
    /// Each flag and its meaning.
    flags: Vec<(MaybeKnown<Flag>, std::borrow::Cow<'static, str>)>,
    sessions: Vec<SessionRow>,
    /// Oldest first.
    turns: Vec<Turn>,
    holes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SessionRow {
    hash: String,
    parent: Option<String>,
    id: Option<String>,
    project: Option<String>,
    title: Option<String>,
    /// Those of its end state. `None` for a subagent whose parent has counted its work.
    end_flags: Option<Vec<MaybeKnown<Flag>>>,
    /// What stopped its last turn.
    stop: Option<Stop>,
}

#[derive(Debug, Serialize)]
struct Turn {
    /// A place in the list of sessions.
    session: usize,
    number: u64,
    time: String,
    outcome: TurnResult,
    activity: String,
    edits: u64,
    checks: Vec<CheckRow>,
    flags: Vec<MaybeKnown<Flag>>,
    /// What stopped it, and the meaning of that.
    stop: Option<(Stop, std::borrow::Cow<'static, str>)>,
    unsigned: bool,
}

/// The classes of the chart.
#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum TurnResult {
    Failed,
    /// It has any other flag, or was stopped, or no checkpoint covers it.
    Doubtful,
    Succeeded,
    /// Neither a flag nor a check that ran.
    Quiet,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckRow {
    /// An unknown one is named in the notes.
    status: Status,
    category: MaybeKnown<Category>,
    runner: String,
    command: Option<String>,
    stale: bool,
    tests_changed: bool,
    replaced: bool,
    notes: String,
}

impl Page {
    pub fn new(integrity: Integrity, selection: &Selection, setting: &PageOptions<'_>) -> Self {
        let end_states: HashMap<_, _> = (selection.end_states.iter())
            .map(|state| (state.session_id_hash, state))
            .collect();
        let summaries = selection.items.iter().filter_map(|item| item.summary());
        let flags: BTreeSet<_> = (summaries.flat_map(|summary| summary.flags.clone()))
            .chain(Flag::VARIANTS.iter().map(|&flag| flag.into()))
            .collect();
        let meaning = |flag: &MaybeKnown<Flag>| (flag.clone(), words::flag(flag).en);
        let mut page = Self {
            made_at: format!("{} {}", (setting.local_time)(setting.now), setting.zone),
            revealed: setting.is_revealed,
            integrity,
            flags: flags.iter().map(meaning).collect(),
            sessions: Vec::new(),
            turns: Vec::new(),
            holes: Vec::new(),
        };
        let mut places = HashMap::new();
        for item in &selection.items {
            let Subject::Turn(summary) = &item.subject else {
                page.holes
                    .extend(item.hole().map(|hole| setting.hole(hole)));
                continue;
            };
            let hash = summary.session_id_hash;
            let place = *places.entry(hash).or_insert_with(|| {
                let end_state = end_states.get(&hash).copied();
                page.sessions.push(setting.session(&hash, end_state));
                page.sessions.len() - 1
            });
            (page.turns).push(setting.turn(place, summary, item.is_unsigned));
        }
        page
    }

    pub fn turn_count(&self) -> usize {
        self.turns.len()
    }
}

impl PageOptions<'_> {
    fn session(&self, hash: &Digest, end_state: Option<&EndState>) -> SessionRow {
        let label = self.labels.session(hash);
        SessionRow {
            hash: short_hash(hash),
            parent: label.parent.as_ref().map(short_hash),
            id: self.plain_text(label.id.as_deref()),
            project: self.plain_text(label.project_name()),
            title: self.plain_text(label.title.as_deref()),
            end_flags: end_state.map(|state| state.flags.clone()),
            stop: end_state.and_then(|state| Stop::of(&state.outcome)),
        }
    }

    fn turn(&self, session: usize, summary: &TurnSummary, is_unsigned: bool) -> Turn {
        let has_success =
            (summary.checks.iter()).any(|it| it.counts_as() == Status::Succeeded && !it.elsewhere);
        let checks = summary.checks.iter().zip(summary.replaced());
        let stop = Stop::of(&summary.outcome);
        Turn {
            session,
            number: summary.turn,
            time: (self.local_time)(summary.ended_at),
            outcome: match &summary.flags {
                flags if flags.contains(&Flag::Failed.into()) => TurnResult::Failed,
                flags if !flags.is_empty() || stop.is_some() || is_unsigned => TurnResult::Doubtful,
                _ if has_success => TurnResult::Succeeded,
                _ => TurnResult::Quiet,
            },
            activity: words::activity(summary).to_string(),
            edits: summary.edits,
            checks: checks
                .map(|(check, is_replaced)| self.check(summary, check, is_replaced))
                .collect(),
            flags: summary.flags.clone(),
            stop: stop.map(|stop| (stop, words::stop(stop).en)),
            unsigned: is_unsigned,
        }
    }

    fn check(&self, summary: &TurnSummary, check: &Check, is_replaced: bool) -> CheckRow {
        let text = self.labels.check(&summary.session_id_hash, check);
        let fits = |line: &str| {
            line.chars().count() <= MAX_TEXT_CHARS && line.lines().count() <= MAX_COMMAND_LINES
        };
        let command = text.map(|text| words::command(text, fits));
        CheckRow {
            status: check.counts_as(),
            category: check.category.clone(),
            runner: format!("{}, {}", check.runner, check.scope),
            command: self.plain_text(command.as_deref()),
            stale: check.stale,
            tests_changed: check.tests_changed,
            replaced: is_replaced || check.elsewhere,
            notes: Phrase::list(words::notes(check, is_replaced)).to_string(),
        }
    }

    fn hole(&self, hole: &Hole) -> String {
        let text = format!("{}: {}", (self.local_time)(hole.time), words::hole(hole));
        match words::sessions_of(hole) {
            Some(sessions) => format!("{text} ({sessions})"),
            None => text,
        }
    }

    /// The one way in for plain text. Line breaks stay, and other control characters are spelled out.
    fn plain_text(&self, text: Option<&str>) -> Option<String> {
        let text = text.filter(|_| self.is_revealed)?.trim();
        let (kept, ellipsis) = match text.char_indices().nth(MAX_TEXT_CHARS) {
            Some((end, _)) => (&text[..end], "…"),
            None => (text, ""),
        };
        let lines: Vec<_> = kept.lines().map(|line| Safe(line).to_string()).collect();
        Some(lines.join("\n") + ellipsis)
    }
}
