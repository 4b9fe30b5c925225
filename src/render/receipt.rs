//! The line under a turn in DSH's web UI, and what it opens to. `lib/web/client.js` only lays it out.

use serde::Serialize;

use super::headline::{Headline, Tone};
use super::phrase::{Phrase, phrase};
use super::words;
use crate::query::{Item, Labels, Stop};
use crate::text::safe_lines;
use crate::turn::{Check, TurnSummary};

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

/// Why there is no result to show.
#[derive(Clone, Copy)]
pub enum Notice {
    Damaged,
    Stopped,
    Unreadable,
    NotRecorded,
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

    fn of_check(summary: &TurnSummary, check: &Check, is_replaced: bool, labels: &Labels) -> Self {
        let (subject, status) = (
            words::subject(&check.category),
            words::status(&check.status),
        );
        let result = phrase(
            format!("{subject}: {status}"),
            format!("{}：{}", subject.zh, status.zh),
        );
        let text = labels.check(&summary.session_id_hash, check);
        let runner = text.is_none().then(|| Phrase::name(&check.runner));
        let notes = runner.into_iter().chain(words::notes(check, is_replaced));
        let plain = |text: &str| safe_lines(text, MAX_COMMAND_CHARS);
        let fits = |line: &str| line.chars().count() <= MAX_COMMAND_CHARS;
        Self {
            tone: Tone::of_check(check, is_replaced),
            text: result.with_aside(Phrase::list(notes)),
            command: text.map(|text| plain(&words::command(text, fits))),
            output: text.and_then(|text| text.output_of(check)).map(plain),
        }
    }
}

impl Receipt {
    /// `None` for a turn that neither checked nor changed anything. It has rows if there are `labels`.
    pub fn of_turn(item: &Item, labels: Option<&Labels>) -> Option<Self> {
        let summary = item.summary()?;
        let mut headline = Headline::of_turn(summary)?;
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
            let checks = (summary.checks.iter().zip(summary.replaced()))
                .map(|(check, is_replaced)| Row::of_check(summary, check, is_replaced, labels));
            let flags = (summary.flags.iter()).map(|flag| {
                Row::new(
                    Tone::of_flag(flag),
                    words::flag_among(flag, &summary.checks).capitalized(),
                )
            });
            let stop = Stop::of(&summary.outcome)
                .map(|it| Row::new(Tone::Doubtful, words::stop(it).capitalized()));
            let activity = Row::new(Tone::Plain, words::activity(summary));
            checks.chain(flags).chain(stop).chain([activity]).collect()
        });
        Some(Self { headline, rows })
    }

    pub fn of_notice(notice: Notice) -> Self {
        let text = match notice {
            Notice::Damaged => phrase(
                "No result: the ledger is damaged",
                "无法给出结果：账本已损坏",
            ),
            Notice::Stopped => phrase(
                "No result: the ledger is stopped",
                "无法给出结果：账本已停止记录",
            ),
            Notice::Unreadable => phrase(
                "No result: the ledger cannot be read",
                "无法给出结果：读不了账本",
            ),
            Notice::NotRecorded => phrase(
                "No result: this turn is not in the ledger",
                "无法给出结果：账本里没有这一轮",
            ),
        };
        let advice = phrase(
            "The ledger is dsh-receipts' record of what was checked. This says what is wrong with it:",
            "账本是 dsh-receipts 对检查情况的记录。下面的命令会说明问题所在：",
        );
        Self {
            headline: Headline {
                tone: Tone::Doubtful,
                text,
            },
            rows: Some(vec![Row {
                command: Some("dsh plugin --profile web exec dsh-receipts status".into()),
                ..Row::new(Tone::Plain, advice)
            }]),
        }
    }
}
