//! The line under a turn in DSH's web UI, and what it opens to. `lib/web/client.js` only lays it out.

use serde::Serialize;

use super::headline::{Headline, Tone};
use super::phrase::{Phrase, phrase};
use super::words;
use crate::assess::{Assessed, Hindsight};
use crate::query::{AssessedTurn, Labels};
use crate::summary::Stop;
use crate::text::{Safe, safe_lines};

/// A longer command line is cut down to the check's own words, and those to this.
const MAX_COMMAND_CHARS: usize = 400;

#[derive(Serialize)]
pub struct Receipt {
    #[serde(flatten)]
    headline: Headline,
    /// Only for a line that was opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<Row>>,
}

#[derive(Serialize)]
struct Row {
    tone: Tone,
    text: Phrase,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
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
    fn new(tone: Tone, text: Phrase) -> Self {
        Self {
            tone,
            text,
            command: None,
            output: None,
        }
    }

    fn of_run(run: &Assessed, labels: &Labels) -> Self {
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
        let runner = text.is_none().then(|| Phrase::name(&check.runner));
        let notes = runner.into_iter().chain(words::notes(run));
        let plain = |text: &str| safe_lines(text, MAX_COMMAND_CHARS);
        let fits = |line: &str| line.chars().count() <= MAX_COMMAND_CHARS;
        Self {
            tone: Tone::of_run(run),
            text: result.with_aside(Phrase::list(notes)),
            command: text.map(|text| plain(&words::command(text, fits))),
            output: text.and_then(|text| text.output_of(check)).map(plain),
        }
    }
}

impl Receipt {
    /// `None` for a turn that neither checked nor changed anything. It has rows if there are `labels`.
    pub fn of_turn(item: &AssessedTurn, labels: Option<&Labels>) -> Option<Self> {
        let (summary, turn) = (&item.summary, &item.assessment);
        let mut headline = Headline::of_turn(summary, turn, &Hindsight::default())?;
        let unsigned = item
            .is_unsigned
            .then(|| phrase("not signed yet", "尚未签名"));
        if let Some(unsigned) = unsigned {
            headline.text = Phrase::join([headline.text, unsigned], " · ", " · ");
            headline.tone = if headline.tone == Tone::Bad {
                Tone::Bad
            } else {
                Tone::Doubtful
            };
        }
        let rows = labels.map(|labels| {
            let checks = turn.runs.iter().map(|run| Row::of_run(run, labels));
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
