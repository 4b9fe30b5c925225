//! The parts of a headline.

use super::{flag, subject};
use crate::assess::{Assessed, Settlement};
use crate::checks::{Reason, Status};
use crate::render::phrase::{Phrase, phrase};
use crate::summary::{Check, Flag, Stop};

/// What a headline says beside the results of checks.
#[derive(Clone, Copy)]
pub enum Remark {
    ChangedAndUnchecked,
    OnlyOnOtherCode,
    NothingChecked,
    TestsChanged,
    ChangedSince,
    ProseChangedSince,
    /// A failure of the same turn or session was settled in this way.
    EarlierFailure(Settlement),
    Flaky,
    StillWorking,
    CutOff,
    /// The turn has no end: it still runs, or DSH was killed.
    Running,
    Killed,
    JobLost,
    Unsigned,
    NoTests,
    Stopped(Stop),
    Incomplete,
}

pub fn remark(remark: Remark) -> Phrase {
    let (en, zh) = match remark {
        Remark::ChangedAndUnchecked => ("Code changed, nothing checked", "代码已改动，未做检查"),
        Remark::OnlyOnOtherCode => ("Checks ran only on other code", "检查只在其他代码上运行过"),
        Remark::NothingChecked => ("Nothing checked", "未做检查"),
        Remark::TestsChanged => ("only after the tests were changed", "改动测试之后才通过"),
        Remark::ChangedSince => ("code changed since", "之后代码有改动"),
        Remark::ProseChangedSince => (
            "only prose or settings changed since",
            "之后只改动了文档或设置",
        ),
        Remark::EarlierFailure(Settlement::Fixed) => {
            ("an earlier failure was fixed", "先前的失败已修复")
        }
        Remark::EarlierFailure(_) => ("it had failed on the same code", "同样的代码先前失败过"),
        Remark::Flaky => (
            "flaky: it had failed, and nothing changed",
            "不稳定：先前失败过，之后没有任何改动",
        ),
        Remark::Running => ("the turn has not ended", "本轮没有结束"),
        Remark::Killed => ("DSH stopped during this turn", "DSH 在本轮中途停止"),
        Remark::JobLost => (
            "DSH stopped before the job ended",
            "后台任务结束前 DSH 已停止",
        ),
        Remark::Unsigned => ("not signed yet", "尚未签名"),
        Remark::NoTests => ("code changed, no tests ran", "代码已改动，未运行测试"),
        Remark::StillWorking => ("work was still going on", "仍有工作未结束"),
        Remark::CutOff => ("the turn was cut off", "本轮被中断"),
        Remark::Stopped(Stop::Error) => ("the turn ended in an error", "本轮以错误结束"),
        Remark::Stopped(Stop::MaxTokens) => ("the reply hit its length limit", "回复达到长度上限"),
        Remark::Incomplete => ("Record incomplete", "记录不完整"),
    };
    phrase(en, zh)
}

/// What became of a turn's failure in later turns: the words that go before its headline, and the
/// same as a sentence.
pub fn settled_later(settlement: Settlement) -> (Phrase, Phrase) {
    match settlement {
        Settlement::TestsChanged => (
            phrase("Passed later", "之后已通过"),
            phrase(
                "tests failed and passed in a later turn, but tests were changed after the failure",
                "测试失败后在之后的轮次通过，但失败之后测试有过改动",
            ),
        ),
        Settlement::Flaky => (
            phrase("Passed later", "之后已通过"),
            flag(&Flag::Flaky.into()),
        ),
        Settlement::Passed => (
            phrase("Passed later", "之后已通过"),
            phrase(
                "a check failed, and later passed on the same code",
                "有检查失败，之后在同样的代码上通过",
            ),
        ),
        Settlement::Fixed => (
            phrase("Fixed later", "之后已修复"),
            phrase(
                "a check failed, and a run of it in a later turn succeeded",
                "有检查失败，但在之后的轮次中已通过",
            ),
        ),
        Settlement::Superseded => (
            phrase("Taken back", "已撤回"),
            phrase(
                "a check failed on code that was then taken back to code which has passed",
                "有检查失败，但代码之后已恢复到通过检查的状态",
            ),
        ),
    }
}

/// Such as `Tests failed (1 of 42)`. `is_earlier` says that the code has changed since.
pub fn result(run: &Assessed, is_earlier: bool, is_whole: bool) -> Phrase {
    let check = run.check();
    let (status, counts) = (check.counts_as(), check.counts.unwrap_or_default());
    let Phrase { en, zh } = match check.scratch {
        true => phrase("Scratch script", "临时脚本"),
        false => subject(&check.category),
    };
    let outcome = match status {
        Status::Failed if check.settled && check.stale => phrase(
            " failed on earlier code, passed since",
            "在先前的代码上失败，之后已通过",
        ),
        Status::Failed if check.settled => phrase(" failed, passed since", "失败，之后已通过"),
        _ if check.settled => phrase(": settled by a later run", "已有更晚的结果"),
        Status::Succeeded if is_earlier => phrase(" passed on earlier code", "在先前的代码上通过"),
        Status::Succeeded => phrase(" passed", "通过"),
        Status::Failed => phrase(" failed", "失败"),
        Status::Inconclusive => phrase(": result unclear", "结果不明"),
        Status::NotRun => phrase(" did not run", "未运行"),
        Status::Unresolved => phrase(" not finished", "尚未结束"),
    };
    let (is_pass, failed) = (status == Status::Succeeded, counts.failed);
    let (ran, skipped) = (failed.saturating_add(counts.passed), counts.skipped);
    let asides = [
        (status == Status::Failed && failed > 0 && !check.settled).then(|| {
            phrase(
                format!("{failed} of {ran}"),
                format!("{ran} 个中有 {failed} 个"),
            )
        }),
        (is_pass && ran > 0).then(|| Phrase::name(counts.passed)),
        (is_pass && skipped > 0)
            .then(|| phrase(format!("{skipped} skipped"), format!("跳过 {skipped} 个"))),
        part(check, is_whole),
        (is_pass && check.has_reason(Reason::Cached)).then(|| phrase("from a cache", "来自缓存")),
    ];
    phrase(format!("{en}{outcome}"), format!("{zh}{}", outcome.zh))
        .with_aside(Phrase::list(asides.into_iter().flatten()))
}

/// For a pass that is not one of the whole suite.
pub fn part(check: &Check, is_whole: bool) -> Option<Phrase> {
    (check.counts_as() == Status::Succeeded && !is_whole && !check.scratch)
        .then(|| phrase("only a part", "仅一部分"))
}

pub fn killed_turn() -> Phrase {
    phrase(
        "No check had ended by then, and the turn may have changed files. Run the checks again.",
        "当时还没有检查结束，本轮可能改动过文件。请重新运行检查。",
    )
}
