//! What the cards say of each session, turn and check. `assets/types.d.ts` has the same shapes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::chinese::{Chinese, Text};
use super::later::{Failures, Later};
use crate::checks::{Category, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::query::{Labels, Stop, short_hash};
use crate::render::headline::{Headline, Tone};
use crate::render::phrase::{Phrase, phrase};
use crate::render::words;
use crate::text::safe_lines;
use crate::turn::{Check, EndState, Flag, TurnSummary, stale_categories};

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

/// A flag of the ledger, or `fixed` or `unsigned`.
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
    pub failures: Failures,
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
        let results = end_state.map_or(&[][..], |state| &state.checks);
        let (checks, replaced): (Vec<_>, Vec<_>) = (results.iter())
            .map(|it| (it.check.clone(), it.replaced))
            .unzip();
        let failures =
            (results.iter()).filter(|it| Tone::of_check(&it.check, it.replaced) == Tone::Bad);
        SessionRow {
            hash: short_hash(hash),
            parent: label.parent.as_ref().map(short_hash),
            id: self.plain_text(label.id.as_deref()),
            project: self.plain_text(label.project_name()),
            title: self.plain_text(label.title.as_deref()),
            earlier_turns,
            outcome: tone.into(),
            headline: self.chinese.add(text),
            flags: (end_state.iter().flat_map(|state| &state.flags))
                .map(|flag| self.flag(flag, &checks, &replaced))
                .collect(),
            stop: end_state.and_then(|state| Stop::of(&state.outcome)),
            failures: failures
                .map(|it| (it.turn, self.check(hash, &it.check, false)))
                .collect(),
        }
    }

    pub fn turn(&mut self, session: usize, summary: &TurnSummary, is_unsigned: bool) -> TurnRow {
        let Headline { tone, mut text } = Headline::of_turn(summary).unwrap_or(Headline {
            tone: Tone::Plain,
            text: phrase("Nothing checked", "未做检查"),
        });
        let in_turn = summary.replaced();
        let replaced = Vec::from_iter(summary.checks.iter().zip(&in_turn).map(
            |(check, is_replaced)| {
                *is_replaced || self.failures.of_check(summary, check) != Later::Stands
            },
        ));
        let settled = settled(self.failures.of_turn(summary));
        let mut flags = Vec::new();
        for flag in &summary.flags {
            flags.push(match settled.clone().filter(|_| *flag == Flag::Failed) {
                None => self.flag(flag, &summary.checks, &replaced),
                Some((name, outcome, news, meaning)) => {
                    text = Phrase::join([news, text], ": ", "：");
                    FlagRow {
                        categories: raised_by(flag, &summary.checks, &in_turn),
                        ..self.mark(name, outcome, meaning)
                    }
                }
            });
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
            checks: (summary.checks.iter().zip(replaced))
                .map(|(check, is_replaced)| {
                    self.check(&summary.session_id_hash, check, is_replaced)
                })
                .collect(),
            flags,
            stop: stop.map(|stop| (stop, self.chinese.add(words::stop(stop)))),
        }
    }

    fn flag(&mut self, flag: &MaybeKnown<Flag>, checks: &[Check], replaced: &[bool]) -> FlagRow {
        let meaning = words::flag_among(flag, checks);
        FlagRow {
            categories: raised_by(flag, checks, replaced),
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

    fn check(&mut self, session: &Digest, check: &Check, is_replaced: bool) -> CheckRow {
        let fits = |line: &str| {
            line.chars().count() <= MAX_TEXT_CHARS && line.lines().count() <= MAX_COMMAND_LINES
        };
        let command = (self.labels.check(session, check)).map(|text| words::command(text, fits));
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
                Status::Failed if is_replaced => Outcome::Fixed,
                _ => Tone::of_check(check, is_replaced).into(),
            },
            result: self.chinese.add(Phrase::join(result, " ", "")),
            runner: (self.chinese).add(Phrase::list([Phrase::name(&check.runner), scope])),
            command: self.plain_text(command.as_deref()),
            stale: check.stale,
            tests_changed: check.tests_changed,
            notes: (self.chinese).add(Phrase::list(words::notes(check, is_replaced))),
        }
    }

    /// The one way in for plain text.
    fn plain_text(&self, text: Option<&str>) -> Option<String> {
        let text = text.filter(|_| self.is_revealed)?.trim();
        Some(safe_lines(text, MAX_TEXT_CHARS))
    }
}

/// What takes the place of a turn's `failed`: a name, its outcome, the words that go before the
/// headline, and its meaning.
fn settled(later: Later) -> Option<(&'static str, Outcome, Phrase, Phrase)> {
    match later {
        Later::Stands => None,
        Later::PassedWithChangedTests => Some((
            "tests-changed",
            Outcome::Doubtful,
            phrase("Passed later", "之后已通过"),
            phrase(
                "tests failed and passed in a later turn, but tests were changed after the failure",
                "测试失败后在之后的轮次通过，但失败之后测试有过改动",
            ),
        )),
        Later::Fixed => Some((
            "fixed",
            Outcome::Fixed,
            phrase("Fixed later", "之后已修复"),
            phrase(
                "a check failed, and a run of it in a later turn succeeded",
                "有检查失败，但在之后的轮次中已通过",
            ),
        )),
    }
}

/// The categories of the checks that `flag` is about.
fn raised_by(
    flag: &MaybeKnown<Flag>,
    checks: &[Check],
    replaced: &[bool],
) -> BTreeSet<MaybeKnown<Category>> {
    let stale = stale_categories(checks);
    let raises = |(check, is_replaced): &(&Check, &bool)| {
        let stands = |status| check.counts_as() == status && !**is_replaced && !check.elsewhere;
        match flag.known() {
            Some(Flag::Failed) => stands(Status::Failed),
            Some(Flag::Inconclusive) => stands(Status::Inconclusive) || stands(Status::NotRun),
            Some(Flag::Unresolved) => stands(Status::Unresolved),
            Some(Flag::Stale) => check.category.known().is_some_and(|it| stale.contains(&it)),
            Some(Flag::TestsChanged) => check.tests_changed,
            Some(Flag::UncheckedEdits | Flag::CutOff | Flag::Incomplete) | None => false,
        }
    };
    let raising = checks.iter().zip(replaced).filter(raises);
    raising.map(|(check, _)| check.category.clone()).collect()
}
