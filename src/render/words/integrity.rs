//! What the HTML report says of its ledger: the status, the kind of damage, and the next steps.

use super::count;
use crate::ledger::{Cause, KeySource, Report, Status};
use crate::render::phrase::{Phrase, phrase};

/// Something to do about a ledger that is not intact.
#[derive(Clone, Copy)]
pub enum Step {
    FindFault,
    Scan,
    Repair,
    RestartDsh,
    FindLostTurns,
    VerifyAgain,
    AcceptChain,
}

/// A word for a badge, and a sentence.
pub fn status(status: Status) -> (Phrase, Phrase) {
    match status {
        Status::Intact => (
            phrase("intact", "完好"),
            phrase(
                "The ledger agrees with its signed checkpoint.",
                "账本与其签名检查点一致。",
            ),
        ),
        Status::TornTail => (
            phrase("torn tail", "末行不完整"),
            phrase(
                "The ledger is sound, but for a last line that a crash cut short.",
                "账本完好，只有最后一行因崩溃而不完整。",
            ),
        ),
        Status::Restarted => (
            phrase("restarted", "已重新开始"),
            phrase(
                "A repair set an earlier chain aside. Its turns are not shown.",
                "先前的记录链已在修复时移走，其中的轮次不在本页。",
            ),
        ),
        Status::Damaged => (
            phrase("damaged", "已损坏"),
            phrase(
                "The ledger was changed, so none of its turns are shown.",
                "账本被改动过，因此不显示任何轮次。",
            ),
        ),
        Status::Unverifiable => (
            phrase("unverifiable", "无法校验"),
            phrase(
                "The ledger could not be checked, so no turn is shown.",
                "账本无法校验，因此不显示任何轮次。",
            ),
        ),
    }
}

/// The kind of damage. It names no path, so any page may have it; `verify` gives the exact cause.
fn damage(cause: &Cause) -> Phrase {
    use Cause::*;
    let (en, zh) = match cause {
        CutShort { found, size, .. } => {
            return phrase(
                format!(
                    "the ledger was cut or rolled back: it has {found} of the {size} records that a checkpoint covers"
                ),
                format!("账本被截断或回滚：检查点覆盖 {size} 条记录，账本里只有 {found} 条"),
            );
        }
        LineTooLong | NotUtf8 | NotJson(_) | NotCanonical | BadField(_) | WrongHash => {
            ("a record was changed", "有记录被改动")
        }
        WrongSequence { .. } | BrokenLink | WrongSegment | MisplacedSegment => (
            "records were removed, added, moved or replaced",
            "有记录被删除、添加、移动或替换",
        ),
        NoSegmentRecord
        | NoActiveFile
        | MissingRecords { .. }
        | MissingPrefix(_)
        | WrongLeaves
        | Vanished { .. } => ("a part of the ledger is missing", "账本有一部分缺失"),
        Rewritten { .. } => (
            "the records are not those that a checkpoint covers",
            "这些记录与检查点覆盖的记录不符",
        ),
        NoCheckpoint => ("the checkpoint is missing", "检查点缺失"),
        BadCheckpoint(_) | CheckpointTooLong | CheckpointNotUtf8 | BadAnchor(_)
        | BadCosigned(_) => (
            "a checkpoint is unreadable or wrongly signed",
            "有检查点无法读取，或签名不对",
        ),
        OtherChain(_) => (
            "a checkpoint or file belongs to another chain",
            "有检查点或文件属于另一条记录链",
        ),
        OtherKey(_) => (
            "the ledger is not signed by the key given with --key",
            "账本的签名与 --key 指定的公钥不符",
        ),
        OtherSecret(_) => (
            "the ledger was signed anew, or its secret was replaced",
            "账本被重新签名，或它的密钥被替换",
        ),
        _ => ("a file of the ledger is unsound", "账本的某个文件有问题"),
    };
    phrase(en, zh)
}

/// Labels and values: what was verified, or the fault. The name of its file is plain text.
pub fn facts(report: &Report, faulty_file: Option<String>) -> Vec<[Phrase; 2]> {
    if let Some(fault) = &report.fault {
        let facts = [
            Some([phrase("Fault", "问题"), damage(&fault.cause)]),
            faulty_file.map(|file| [phrase("File", "文件"), Phrase::name(file)]),
            (fault.line).map(|line| [phrase("Line", "行号"), Phrase::name(line)]),
        ];
        return facts.into_iter().flatten().collect();
    }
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

/// The sentence above a step's command.
pub fn step(step: Step) -> Phrase {
    let (en, zh) = match step {
        Step::FindFault => (
            "See the file, the line and the exact cause, and find out who or what changed it.",
            "查看文件、行号和确切原因，并查明是谁或哪个程序改动了它。",
        ),
        Step::Scan => (
            "Read the turns that this page lacks in DSH's own logs, which are not signed.",
            "从 DSH 自己的日志查看本页缺少的轮次。这些日志没有签名。",
        ),
        Step::Repair => (
            "Once you know the cause, set the files aside and start a new chain. Nothing is deleted.",
            "查明原因之后，移走这些文件并开始新的记录链。不会删除任何内容。",
        ),
        Step::RestartDsh => (
            "Start DSH again. The plugin then moves the incomplete line to a side file.",
            "重新启动 DSH。插件会把不完整的那一行移到旁边的文件里。",
        ),
        Step::VerifyAgain => (
            "See that the ledger is intact again.",
            "确认账本已恢复完好。",
        ),
        Step::FindLostTurns => (
            "See whether DSH stored anything that the ledger lost in the crash.",
            "查看 DSH 保存的内容里，有没有账本在崩溃时丢失的。",
        ),
        Step::AcceptChain => (
            "Find out who ran the repair, and why. If that is in order, accept the new chain by its key, and give the same --key to later reports.",
            "查明是谁、为什么做了修复。如果没有问题，就用新记录链的公钥来认可它，以后生成报告时也加上同样的 --key。",
        ),
    };
    phrase(en, zh)
}
