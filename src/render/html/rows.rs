//! What the cards say of each session, turn and check. `assets/types.d.ts` has the same shapes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::chinese::{Chinese, Text};
use crate::assess::{Assessed, Assessment, EndState, Hindsight};
use crate::checks::{Category, Status};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::query::{Reported, short_hash};
use crate::render::headline::{Headline, Tone};
use crate::render::phrase::Phrase;
use crate::render::words::page::{Badge, NoText};
use crate::render::words::{self, Remark};
use crate::summary::{Flag, KnownBy, Stop, TurnSummary};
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
    /// Something passed, but too little for a tick.
    Partial,
    Plain,
}

impl Outcome {
    /// Of a headline with this tone, about these runs.
    fn of_headline(tone: Tone, work: &Assessment) -> Self {
        match tone {
            Tone::Plain if work.runs.iter().any(|run| run.stands(Status::Succeeded)) => {
                Self::Partial
            }
            _ => tone.into(),
        }
    }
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
    /// It stands for one call of the CLI's `run`, and for no session of DSH.
    is_run: bool,
    id: Option<String>,
    project: Option<String>,
    title: Option<String>,
    /// How many of its turns the page leaves out.
    earlier_turns: u64,
    outcome: Outcome,
    headline: Text,
    flags: Vec<FlagRow>,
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
}

/// A [`Badge`] on a card.
#[derive(Debug, Serialize)]
pub struct FlagRow {
    name: String,
    label: Text,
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
    pub reported: &'a Reported<'a>,
    /// The name of each project, by its path.
    pub projects: HashMap<&'a str, String>,
    pub hindsight: Hindsight<'a>,
    pub chinese: &'a mut Chinese,
    /// The sessions whose text was wanted and not found, by the reason.
    pub lacking_text: BTreeMap<NoText, BTreeSet<Digest>>,
}

impl Rows<'_> {
    /// A subagent has no end state once its parent has counted its work.
    pub fn session(
        &mut self,
        first_turn: &TurnSummary,
        end_state: Option<&EndState>,
        earlier_turns: u64,
    ) -> SessionRow {
        let (hash, is_run) = (&first_turn.session_id_hash, first_turn.is_run());
        let label = self.reported.labels.session(hash);
        if label.id.is_none() {
            self.note_lack_of_text(hash, is_run);
        }
        let counted = || Headline {
            tone: Tone::Plain,
            text: words::page::counted_in_parent(),
        };
        let Headline { tone, text } = end_state.map_or_else(counted, Headline::of_end_state);
        let none = Assessment::default();
        let end = end_state.map_or(&none, |state| &state.assessment);
        let failures = (end.last_results().into_iter()).filter(|run| run.stands(Status::Failed));
        let mut flags = Vec::from_iter(end.flags.iter().map(|flag| self.flag(flag, end)));
        flags.extend(end_state.and_then(|state| self.stop(&state.outcome)));
        let project = (label.project.as_deref()).and_then(|path| self.projects.get(path));
        SessionRow {
            hash: short_hash(hash),
            parent: label.parent.as_ref().map(short_hash),
            is_run,
            id: self.plain_text(label.id.as_deref()),
            project: self.plain_text(project.map(String::as_str)),
            title: self.plain_text(label.title.as_deref()),
            earlier_turns,
            outcome: Outcome::of_headline(tone, end),
            headline: self.chinese.add(text),
            flags,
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
                let badge = Badge::of_settlement(settlement);
                let outcome = match badge {
                    Badge::Flag(_) => Outcome::Doubtful,
                    _ => Outcome::Fixed,
                };
                text = Phrase::join([news, text], ": ", "：");
                row = FlagRow {
                    categories: row.categories,
                    ..self.badge(&badge, outcome, meaning)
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
            flags.push(self.badge(&Badge::Unsigned, Outcome::Doubtful, words::unsigned()));
        }
        flags.extend(self.stop(&summary.outcome));
        let findings = flags.iter().map(|flag| flag.outcome);
        TurnRow {
            session,
            number: summary.turn,
            time: words::local_time(summary.ended_at),
            outcome: findings.min().unwrap_or(Outcome::of_headline(tone, &turn)),
            headline: self.chinese.add(text),
            activity: self.chinese.add(words::activity(summary)),
            edits: summary.edits,
            checks: (turn.runs.iter())
                .map(|run| self.check(&self.hindsight.applied_to(run)))
                .collect(),
            flags,
        }
    }

    pub fn flag(&mut self, flag: &MaybeKnown<Flag>, work: &Assessment) -> FlagRow {
        let meaning = words::flag_among(flag, work);
        let raising = flag.known().into_iter().flat_map(|flag| work.raising(flag));
        FlagRow {
            categories: raising.map(|run| run.check().category.clone()).collect(),
            ..self.badge(
                &Badge::Flag(flag.clone()),
                Tone::of_flag(flag).into(),
                meaning,
            )
        }
    }

    fn stop(&mut self, outcome: &Identifier) -> Option<FlagRow> {
        let stop = Stop::of(outcome)?;
        Some(self.badge(&Badge::Stop(stop), Outcome::Doubtful, words::stop(stop)))
    }

    fn badge(&mut self, badge: &Badge, outcome: Outcome, meaning: Phrase) -> FlagRow {
        FlagRow {
            name: badge.name(),
            label: self.chinese.add(badge.label()),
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
        let command = (self.reported.labels.run(run)).map(|text| words::command(text, fits));
        if command.is_none() {
            let listed_in = run.run.listed_in.session_id_hash;
            let is_run = check.known_by() != KnownBy::Observed;
            self.note_lack_of_text(&check.session_id_hash.unwrap_or(listed_in), is_run);
        }
        let (status, category) = (check.counts_as(), words::category(&check.category));
        let result = [category.clone(), words::status(&status.into())];
        // The filter offers the category by itself.
        self.chinese.add(category);
        let scope = words::page::scope(&check.scope);
        CheckRow {
            status,
            category: check.category.clone(),
            outcome: match status {
                Status::Failed if run.settlement.is_some() => Outcome::Fixed,
                _ => Tone::of_run(run).into(),
            },
            result: self.chinese.add(Phrase::join(result, " ", "")),
            runner: (self.chinese).add(Phrase::list([words::runner(&check.runner), scope])),
            command: self.plain_text(command.as_deref()),
            stale: run.bearing.is_stale(),
            tests_changed: run.has_changed_tests,
            notes: (self.chinese).add(Phrase::list(words::notes(run))),
        }
    }

    fn note_lack_of_text(&mut self, session: &Digest, is_run: bool) {
        let reason = match self.reported.labels.session(session).id {
            _ if !self.reported.is_revealed => return,
            _ if is_run => NoText::Run,
            None => NoText::NoStoredLog,
            Some(_) if !self.reported.has_secret => NoText::NoSecret,
            Some(_) => NoText::Mismatch,
        };
        self.lacking_text
            .entry(reason)
            .or_default()
            .insert(*session);
    }

    /// The one way in for plain text.
    fn plain_text(&self, text: Option<&str>) -> Option<String> {
        let text = text.filter(|_| self.reported.is_revealed)?.trim();
        Some(safe_lines(text, MAX_TEXT_CHARS))
    }
}
