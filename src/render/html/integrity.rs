//! What the page says about the ledger behind it.

use serde::Serialize;

use super::chinese::{Chinese, Text};
use crate::ledger::{Fault, KeySource, Report, Status};
use crate::render::phrase::{Phrase, phrase};
use crate::render::words::count;
use crate::text::Safe;

#[derive(Debug, Serialize)]
pub struct Integrity {
    status: Status,
    headline: Text,
    /// Labels and values.
    facts: Vec<[Text; 2]>,
    /// What to do about a fault: commands, and what each is for.
    steps: Vec<(&'static str, Text)>,
}

impl Integrity {
    /// Paths are plain text too, so a fault's cause is given only where that `is_revealed`.
    pub fn new(report: &Report, is_revealed: bool, chinese: &mut Chinese) -> Self {
        let (facts, steps) = match &report.fault {
            Some(fault) => (Vec::from_iter(place(fault, is_revealed)), steps()),
            None => (facts(report), Vec::new()),
        };
        Self {
            status: report.status,
            headline: chinese.add(headline(report.status)),
            facts: (facts.into_iter())
                .map(|fact| fact.map(|it| chinese.add(it)))
                .collect(),
            steps: (steps.into_iter())
                .map(|(command, purpose)| (command, chinese.add(purpose)))
                .collect(),
        }
    }
}

fn headline(status: Status) -> Phrase {
    match status {
        Status::Intact => phrase(
            "The ledger agrees with its signed checkpoint.",
            "账本与其签名检查点一致。",
        ),
        Status::TornTail => phrase(
            "The ledger is sound, but for a last line that a crash cut short.",
            "账本完好，只有最后一行因崩溃而不完整。",
        ),
        Status::Restarted => phrase(
            "A repair set an earlier chain aside. Its turns are not shown.",
            "先前的记录链已在修复时移走，其中的轮次不在本页。",
        ),
        Status::Damaged => phrase(
            "The ledger was changed, so none of its turns are shown.",
            "账本被改动过，因此不显示任何轮次。",
        ),
        Status::Unverifiable => phrase(
            "The ledger could not be checked, so no turn is shown.",
            "账本无法校验，因此不显示任何轮次。",
        ),
    }
}

fn place(fault: &Fault, is_revealed: bool) -> Option<[Phrase; 2]> {
    let at_line = |line| phrase(format!("at line {line}"), format!("第 {line} 行"));
    let place = match is_revealed {
        true => Phrase::name(Safe(fault)),
        false => at_line(fault.line?),
    };
    Some([phrase("Fault", "问题"), place])
}

fn steps() -> Vec<(&'static str, Phrase)> {
    vec![
        (
            "dsh-receipts verify",
            phrase(
                "names the file, the line and the cause. Find out who or what changed it.",
                "给出文件、行号和原因。请先查明是谁或哪个程序改动了它。",
            ),
        ),
        (
            "dsh-receipts scan",
            phrase(
                "shows the turns meanwhile, from DSH's own logs, which are not signed.",
                "在此期间可从 DSH 自己的日志查看各轮，但这些日志没有签名。",
            ),
        ),
        (
            "dsh-receipts repair",
            phrase(
                "then sets the damaged files aside and starts a new chain. It deletes nothing.",
                "查明之后，用它移走损坏的文件并开始新的记录链。它不会删除任何内容。",
            ),
        ),
    ]
}

fn facts(report: &Report) -> Vec<[Phrase; 2]> {
    let (records, unsigned) = (report.records, report.unsigned);
    let records = phrase(
        format!("{records}, of which {unsigned} unsigned"),
        format!("{records} 条，其中 {unsigned} 条未签名"),
    );
    let mut facts = vec![[phrase("Records", "记录"), records]];
    if report.pruned > 0 {
        let Phrase { en, zh } = count(report.pruned, "record", "条记录");
        let pruned = phrase(format!("the first {en}"), format!("最早的 {zh}"));
        facts.push([phrase("Pruned", "已清理"), pruned]);
    }
    if let crashes @ 1.. = report.recoveries.len() as u64 {
        facts.push([
            phrase("Recovered", "崩溃后恢复"),
            count(crashes, "time", "次"),
        ]);
    }
    if let Some(trusted) = &report.trusted_key {
        let source = match trusted.source {
            KeySource::Given => phrase("the key given with --key", "--key 指定的公钥"),
            KeySource::Secret => phrase(
                "the key from the secret on the same machine",
                "由同一台机器上的密钥导出的公钥",
            ),
            KeySource::Ledger => phrase(
                "only the key that the ledger itself names",
                "只有账本自己声明的公钥",
            ),
        };
        facts.push([phrase("Trusted", "信任依据"), source]);
        facts.push([phrase("Key", "公钥"), Phrase::name(&trusted.key)]);
    }
    facts
}
