//! The line under a turn in DSH's web UI, and what it opens to. `lib/web/client.js` only lays it out.

use serde::Serialize;

use super::headline::{Headline, Tone};
use super::phrase::{Phrase, phrase};
use super::words::{self, Remark};
use crate::assess::{Assessed, Hindsight};
use crate::checks::Status;
use crate::identifier::Identifier;
use crate::query::{AssessedTurn, Labels};
use crate::summary::{Stop, TurnSummary};
use crate::text::{Safe, safe_lines};

/// A longer command line is cut down to the check's own words, and those to this.
const MAX_COMMAND_CHARS: usize = 400;
const MAX_OUTPUT_CHARS: usize = 4000;

#[derive(Serialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub(super) headline: Headline,
    /// Only for a line that was opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rows: Option<Vec<Row>>,
}

#[derive(Serialize)]
pub(super) struct Row {
    pub tone: Tone,
    pub text: Phrase,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

/// A way to a turn of the open session, or to another session.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Link {
    pub text: Phrase,
    pub turn: Option<u64>,
    pub session_id: Option<String>,
}

/// Why there is no result to show. `lib/web/refusal.js` has the words for a load that fails before
/// the addon can be asked.
#[derive(Clone, Copy)]
pub enum Notice {
    CannotStart,
    NeedsRepair,
    Stopped,
    /// The plugin's writer has not met the damage, and goes on.
    Damaged,
    Unreadable,
    NotRecorded,
}

/// What the user can do about a [`Notice`].
pub enum Remedy {
    /// Remove the cause that is shown.
    Correct,
    /// Run this `repair` command.
    Repair(String),
    /// Run this `status` command.
    Status(String),
}

impl Row {
    pub fn new(tone: Tone, text: Phrase) -> Self {
        Self {
            tone,
            text,
            command: None,
            output: None,
            link: None,
        }
    }

    /// `declared` is the check's command in the project file, which serves where DSH's log has none.
    pub fn of_run(run: &Assessed, is_whole: bool, labels: &Labels, declared: Option<&str>) -> Self {
        let check = run.check();
        let (subject, status) = (
            words::subject(&check.category),
            words::status(&check.status),
        );
        let result = phrase(
            format!("{subject}: {status}"),
            format!("{}：{}", subject.zh, status.zh),
        );
        let text = labels.run(run);
        let fits = |line: &str| line.chars().count() <= MAX_COMMAND_CHARS;
        let command = (text.map(|text| words::command(text, fits))).or(declared.map(str::to_owned));
        let runner = command.is_none().then(|| words::runner(&check.runner));
        let part = words::part(check, is_whole);
        let tone = match Tone::of_run(run) {
            Tone::Good if part.is_some() => Tone::Plain,
            tone => tone,
        };
        let notes = (runner.into_iter().chain(part)).chain(words::notes(run));
        let is_explained = run.is(Status::Failed) || run.is(Status::Inconclusive);
        let output = text.and_then(|text| {
            (text.excerpt.as_deref().filter(|_| is_explained)).or(text.output_of(check))
        });
        Self {
            tone,
            text: result.with_aside(Phrase::list(notes)),
            command: command.map(|line| safe_lines(&line, MAX_COMMAND_CHARS)),
            output: output.map(|text| safe_lines(&text.replace('\t', "    "), MAX_OUTPUT_CHARS)),
            link: None,
        }
    }
}

impl Receipt {
    /// `None` for a turn that neither checked nor changed anything. It has rows if there are `labels`.
    pub fn of_turn(item: &AssessedTurn, labels: Option<&Labels>) -> Option<Self> {
        let ended = item.was_killed.then(|| TurnSummary {
            outcome: Identifier::new("cut-off"),
            ..item.summary.clone()
        });
        let (summary, turn) = (ended.as_ref().unwrap_or(&item.summary), &item.assessment);
        let Some(mut headline) = Headline::of_turn(summary, turn, &Hindsight::default()) else {
            return item.was_killed.then(Self::of_killed_turn);
        };
        let doubts = [
            item.was_killed.then_some(Remark::Killed),
            (item.has_lost_job && !item.was_killed).then_some(Remark::JobLost),
            item.is_unsigned.then_some(Remark::Unsigned),
        ];
        for doubt in doubts.into_iter().flatten().map(words::remark) {
            headline.text = Phrase::join([headline.text, doubt], " · ", " · ");
            if headline.tone != Tone::Bad {
                headline.tone = Tone::Doubtful;
            }
        }
        let rows = labels.map(|labels| {
            let checks = turn
                .runs
                .iter()
                .map(|run| Row::of_run(run, turn.is_whole(run), labels, None));
            let flags = (turn.flags.iter()).map(|flag| {
                Row::new(
                    Tone::of_flag(flag),
                    words::flag_among(flag, turn).capitalized(),
                )
            });
            let stop = Stop::of(&summary.outcome)
                .map(|it| Row::new(Tone::Doubtful, words::stop(it).capitalized()));
            let activity = Row::new(Tone::Plain, words::activity(summary));
            let changed = words::changed_paths(summary, &labels.changed_paths(summary))
                .map(|text| Row::new(Tone::Plain, text.capitalized()));
            checks
                .chain(flags)
                .chain(changed)
                .chain(stop)
                .chain([activity])
                .collect()
        });
        Some(Self { headline, rows })
    }

    /// For a turn during which DSH was killed before any check had ended.
    pub fn of_killed_turn() -> Self {
        Self {
            headline: Headline {
                tone: Tone::Doubtful,
                text: words::remark(Remark::Killed),
            },
            rows: Some(vec![Row::new(Tone::Plain, words::killed_turn())]),
        }
    }

    /// `cause` is the fault in the program's own words, which are English.
    pub fn of_notice(notice: Notice, cause: Option<&str>, remedy: Remedy) -> Self {
        let (en, zh) = match notice {
            Notice::CannotStart => (
                "Nothing is being recorded: dsh-receipts cannot open its files",
                "当前未在记录：dsh-receipts 打不开它的文件",
            ),
            Notice::NeedsRepair => (
                "Nothing is being recorded: the ledger needs a repair",
                "当前未在记录：账本需要修复",
            ),
            Notice::Stopped => (
                "Nothing is being recorded: the ledger is stopped",
                "当前未在记录：账本已停止记录",
            ),
            Notice::Damaged => (
                "No result: the ledger is damaged",
                "无法给出结果：账本已损坏",
            ),
            Notice::Unreadable => (
                "No result: the ledger cannot be read",
                "无法给出结果：读不了账本",
            ),
            Notice::NotRecorded => (
                "No result: this turn is not in the ledger",
                "无法给出结果：账本里没有这一轮",
            ),
        };
        let (advice, command) = match remedy {
            Remedy::Correct => (
                phrase("Correct this, then restart DSH.", "请先改正，再重启 DSH。"),
                None,
            ),
            Remedy::Repair(command) => (
                phrase(
                    "Find out why. Then run this, which sets the files aside and starts a new ledger, and restart DSH:",
                    "请先查明原因，再运行下面的命令并重启 DSH。它会把这些文件另存起来，并新建一个账本：",
                ),
                Some(command),
            ),
            Remedy::Status(command) => (
                phrase(
                    "This says what is wrong, and what to do:",
                    "下面的命令会说明问题所在和解决办法：",
                ),
                Some(command),
            ),
        };
        let about = phrase(
            "The ledger is dsh-receipts' record of what was checked.",
            "账本是 dsh-receipts 对检查情况的记录。",
        );
        let rows = vec![
            Row {
                output: cause.map(|cause| Safe(cause).to_string()),
                ..Row::new(Tone::Plain, about)
            },
            Row {
                command,
                ..Row::new(Tone::Plain, advice)
            },
        ];
        Self {
            headline: Headline {
                tone: Tone::Doubtful,
                text: phrase(en, zh),
            },
            rows: Some(rows),
        }
    }
}
