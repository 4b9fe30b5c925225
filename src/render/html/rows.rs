//! What the cards say of each session, turn and check. `assets/types.d.ts` has the same shapes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::chinese::{Chinese, Text};
use crate::assess::{Assessed, Assessment, EndState, Hindsight, Settlement};
use crate::checks::{Category, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::query::{Labels, short_hash};
use crate::render::headline::{Headline, Tone};
use crate::render::phrase::{Phrase, phrase};
use crate::render::words::{self, Remark};
use crate::summary::{Flag, Stop, TurnSummary};
use crate::text::safe_lines;

/// A heredoc can hold a whole file. Of a longer command only the check's own words are shown.
const MAX_TEXT_CHARS: usize = 1000;
const MAX_COMMAND_LINES: usize = 8;

/// A [`Tone`], or a failure that no longer stands. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Bad,
    Doubtful,
    Fixed,
    Good,
    Plain,
}

impl From<Tone> for Outcome {
    fn from(tone: Tone) -> Self {
        match tone {
            Tone::Bad => Self::Bad,
            Tone::Doubtful => Self::Doubtful,
            Tone::Good => Self::Good,
            Tone::Plain => Self::Plain,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionRow {
    hash: String,
    parent: Option<String>,
    id: Option<String>,
    project: Option<String>,
    title: Option<String>,
    /// How many of its turns the page leaves out.
    earlier_turns: u64,
    outcome: Outcome,
    headline: Text,
    flags: Vec<FlagRow>,
    /// What stopped its last turn.
    stop: Option<Stop>,
    /// Those that stand at its end, each with the number of its turn.
    failures: Vec<(u64, CheckRow)>,
}

#[derive(Debug, Serialize)]
pub struct TurnRow {
    /// A place in the list of sessions.
    session: usize,
    number: u64,
    time: String,
    outcome: Outcome,
    headline: Text,
    activity: Text,
    edits: u64,
    checks: Vec<CheckRow>,
    flags: Vec<FlagRow>,
    /// What stopped it, and the meaning of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<(Stop, Text)>,
}

/// A flag of the ledger, or `fixed`, `settled` or `unsigned`.
#[derive(Debug, Serialize)]
struct FlagRow {
    name: String,
    meaning: Text,
    outcome: Outcome,
    /// Those of the checks that raised it, if checks did.
    categories: BTreeSet<MaybeKnown<Category>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckRow {
    /// An unknown one is named in the notes.
    status: Status,
    category: MaybeKnown<Category>,
    outcome: Outcome,
    /// Its category and status in words.
    result: Text,
    runner: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    stale: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tests_changed: bool,
    notes: Text,
}

pub struct Rows<'a> {
    pub labels: &'a Labels,
    pub is_revealed: bool,
    pub hindsight: Hindsight<'a>,
    pub chinese: &'a mut Chinese,
}

impl Rows<'_> {
    /// A subagent has no end state once its parent has counted its work.
    pub fn session(
        &mut self,
        hash: &Digest,
        end_state: Option<&EndState>,
        earlier_turns: u64,
    ) -> SessionRow {
        let label = self.labels.session(hash);
        let counted = || Headline {
            tone: Tone::Plain,
            text: phrase("Counted in its parent session", "已计入父会话"),
        };
        let Headline { tone, text } = end_state.map_or_else(counted, Headline::of_end_state);
        let none = Assessment::default();
        let end = end_state.map_or(&none, |state| &state.assessment);
        let failures = (end.last_results().into_iter()).filter(|run| run.stands(Status::Failed));
        SessionRow {
            hash: short_hash(hash),
            parent: label.parent.as_ref().map(short_hash),
            id: self.plain_text(label.id.as_deref()),
            project: self.plain_text(label.project_name()),
            title: self.plain_text(label.title.as_deref()),
            earlier_turns,
            outcome: tone.into(),
            headline: self.chinese.add(text),
            flags: end.flags.iter().map(|flag| self.flag(flag, end)).collect(),
            stop: end_state.and_then(|state| Stop::of(&state.outcome)),
            failures: failures
                .map(|run| (run.run.listed_in.number, self.check(run)))
                .collect(),
        }
    }

    pub fn turn(&mut self, session: usize, summary: &TurnSummary, is_unsigned: bool) -> TurnRow {
        let turn = Assessment::of_turn(summary);
        let headline = Headline::of_turn(summary, &turn, &self.hindsight);
        let Headline { tone, mut text } = headline.unwrap_or(Headline {
            tone: Tone::Plain,
            text: words::remark(Remark::NothingChecked),
        });
        let settlement = self.hindsight.settlement_of_turn(summary, &turn);
        let mut flags = Vec::new();
        for flag in &summary.flags {
            let mut row = self.flag(flag, &turn);
            if let Some(settlement) = settlement.filter(|_| *flag == Flag::Failed) {
                let (news, meaning) = words::settled_later(settlement);
                let (name, outcome) = mark_of(settlement);
                text = Phrase::join([news, text], ": ", "：");
                row = FlagRow {
                    categories: row.categories,
                    ..self.mark(name, outcome, meaning)
                };
            } else if *flag == Flag::Failed {
                let standing = turn
                    .raising(Flag::Failed)
                    .filter(|run| self.hindsight.settlement(run).is_none());
                row.categories = standing.map(|run| run.check().category.clone()).collect();
            }
            flags.push(row);
        }
        if is_unsigned {
            flags.push(self.mark("unsigned", Outcome::Doubtful, words::unsigned()));
        }
        let stop = Stop::of(&summary.outcome);
        let findings =
            (flags.iter().map(|flag| flag.outcome)).chain(stop.map(|_| Outcome::Doubtful));
        TurnRow {
            session,
            number: summary.turn,
            time: words::local_time(summary.ended_at),
            outcome: findings.min().unwrap_or(tone.into()),
            headline: self.chinese.add(text),
            activity: self.chinese.add(words::activity(summary)),
            edits: summary.edits,
            checks: (turn.runs.iter())
                .map(|run| self.check(&self.hindsight.applied_to(run)))
                .collect(),
            flags,
            stop: stop.map(|stop| (stop, self.chinese.add(words::stop(stop)))),
        }
    }

    fn flag(&mut self, flag: &MaybeKnown<Flag>, work: &Assessment) -> FlagRow {
        let meaning = words::flag_among(flag, work);
        let raising = flag.known().into_iter().flat_map(|flag| work.raising(flag));
        FlagRow {
            categories: raising.map(|run| run.check().category.clone()).collect(),
            ..self.mark(flag, Tone::of_flag(flag).into(), meaning)
        }
    }

    fn mark(&mut self, name: impl ToString, outcome: Outcome, meaning: Phrase) -> FlagRow {
        FlagRow {
            name: name.to_string(),
            meaning: self.chinese.add(meaning),
            outcome,
            categories: BTreeSet::new(),
        }
    }

    fn check(&mut self, run: &Assessed) -> CheckRow {
        let check = run.check();
        let fits = |line: &str| {
            line.chars().count() <= MAX_TEXT_CHARS && line.lines().count() <= MAX_COMMAND_LINES
        };
        let command = self.labels.run(run).map(|text| words::command(text, fits));
        let (status, category) = (check.counts_as(), words::category(&check.category));
        let result = [category.clone(), words::status(&status.into())];
        // The filter offers the category by itself.
        self.chinese.add(category);
        let scope = match check.scope.known() {
            Some(Scope::Full) => phrase(check.scope.to_string(), "全部"),
            Some(Scope::Targeted) => phrase(check.scope.to_string(), "一部分"),
            None => Phrase::name(&check.scope),
        };
        CheckRow {
            status,
            category: check.category.clone(),
            outcome: match status {
                Status::Failed if run.settlement.is_some() => Outcome::Fixed,
                _ => Tone::of_run(run).into(),
            },
            result: self.chinese.add(Phrase::join(result, " ", "")),
            runner: (self.chinese).add(Phrase::list([Phrase::name(&check.runner), scope])),
            command: self.plain_text(command.as_deref()),
            stale: run.bearing.is_stale(),
            tests_changed: run.has_changed_tests,
            notes: (self.chinese).add(Phrase::list(words::notes(run))),
        }
    }

    /// The one way in for plain text.
    fn plain_text(&self, text: Option<&str>) -> Option<String> {
        let text = text.filter(|_| self.is_revealed)?.trim();
        Some(safe_lines(text, MAX_TEXT_CHARS))
    }
}

/// What takes the place of a turn's `failed` once its failures are settled.
fn mark_of(settlement: Settlement) -> (&'static str, Outcome) {
    match settlement {
        Settlement::TestsChanged => ("tests-changed", Outcome::Doubtful),
        Settlement::Fixed => ("fixed", Outcome::Fixed),
        Settlement::Flaky => ("flaky", Outcome::Doubtful),
        Settlement::Passed | Settlement::Superseded => ("settled", Outcome::Fixed),
    }
}
