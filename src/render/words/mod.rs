//! The table of words: flags, checks, headlines, gates and holes, English beside Chinese. They are
//! the same in a terminal, in DSH and in the report.

pub mod audit;
mod gates;
mod headlines;
pub mod integrity;
pub mod page;
pub mod record;
mod runs;
pub mod standing;

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub use gates::{
    NOTHING_TO_JUDGE, finding, not_one_session, remedy_for_files, run_command, shortfall,
};
pub use headlines::{Remark, killed_turn, part, remark, result, settled_later};
pub use runs::*;

use super::phrase::{Phrase, phrase};
use crate::action::Action;
use crate::assess::{Assessed, Assessment, Bearing, EndState};
use crate::checks::{Basis, Category, Counts, NPM_SCRIPT_RUNNER, Reason, Status};
use crate::fold::CheckText;
use crate::identifier::{Identifier, MaybeKnown};
use crate::ledger::record::{Gap, GapReason, losses_in_words};
use crate::query::{Hole, short_hash};
use crate::summary::{Flag, Origin, RUNNING, Stop, TurnSummary};
use crate::text::{Safe, counted};

/// How many of a hole's sessions are named.
const MAX_NAMED: usize = 5;

/// What a flag means.
pub fn flag(flag: &MaybeKnown<Flag>) -> Phrase {
    let (en, zh) = match flag.known() {
        None => (
            "a finding of a later version; upgrade dsh-receipts to read it",
            "这是更新版本的发现；请升级 dsh-receipts 后查看",
        ),
        Some(Flag::Failed) => (
            "a check failed, and no later run of it succeeded",
            "有检查失败，之后也没有再通过",
        ),
        Some(Flag::Inconclusive) => (
            "a check never ran, or the trace does not show how it ended",
            "有检查没有运行，或从记录中看不出结果",
        ),
        Some(Flag::Unresolved) => (
            "a check or a subagent had not finished",
            "有检查或子智能体尚未结束",
        ),
        Some(Flag::Stale) => (
            "files changed after the last real success",
            "最后一次真正通过之后，文件又有改动",
        ),
        Some(Flag::UncheckedEdits) => (
            "files were edited, and no check of them ran afterwards",
            "文件被修改，之后没有运行针对它们的检查",
        ),
        Some(Flag::TestsChanged) => (
            "tests passed only after they were changed, or fewer ran than before",
            "测试是在改动之后才通过的，或者运行的测试比之前少",
        ),
        Some(Flag::Flaky) => (
            "a check failed, and passed when it was run again with nothing changed",
            "有检查失败，在没有任何改动的情况下重新运行后通过",
        ),
        Some(Flag::CutOff) => (
            "DSH or the plugin stopped before the turn ended",
            "DSH 或插件在本轮结束前停止了",
        ),
        Some(Flag::Incomplete) => ("part of the record is missing", "部分记录缺失"),
    };
    phrase(en, zh)
}

/// What it means where it was raised, in a turn or an end state.
pub fn flag_among(raised: &MaybeKnown<Flag>, work: &Assessment) -> Phrase {
    let categories = work.stale_categories();
    match *raised != Flag::Stale || categories.is_empty() {
        true => flag(raised),
        false => stale(categories),
    }
}

/// What `stale` means for these categories.
pub fn stale(categories: impl IntoIterator<Item = Category>) -> Phrase {
    let names = categories.into_iter().map(|name| category(&name.into()));
    let Phrase { en, zh } = Phrase::join(names, " and ", "和");
    phrase(
        format!("files changed after the last successful {en} run"),
        format!("{zh}最后一次通过之后，文件又有改动"),
    )
}

pub fn stop(stop: Stop) -> Phrase {
    match stop {
        Stop::Error => phrase(
            "the turn ended in an error, so its work may be unfinished",
            "本轮以错误结束，工作可能没有完成",
        ),
        Stop::MaxTokens => phrase(
            "the model hit its output limit, so the work may be unfinished",
            "模型达到输出上限，工作可能没有完成",
        ),
    }
}

pub fn unsigned() -> Phrase {
    phrase(
        "no checkpoint covers this record yet",
        "这条记录还没有被检查点签名",
    )
}

/// A category as the subject of a sentence.
pub fn subject(category: &MaybeKnown<Category>) -> Phrase {
    match category.known() {
        Some(Category::Test) => phrase("Tests", "测试"),
        Some(Category::Typecheck) => phrase("Type check", "类型检查"),
        Some(Category::Lint) => phrase("Lint", "静态检查"),
        Some(Category::Build) => phrase("Build", "构建"),
        Some(Category::Check) => phrase("Check", "检查"),
        None => Phrase::name(category),
    }
}

/// In English it is the ledger's word.
pub fn category(category: &MaybeKnown<Category>) -> Phrase {
    phrase(category.to_string(), subject(category).zh)
}

/// A status in plain words. A terminal's column has the ledger's word.
pub fn status(status: &MaybeKnown<Status>) -> Phrase {
    match status.known() {
        Some(Status::Succeeded) => phrase("passed", "通过"),
        Some(Status::Failed) => phrase("failed", "失败"),
        Some(Status::Inconclusive) => phrase("result unclear", "结果不明"),
        Some(Status::NotRun) => phrase("did not run", "未运行"),
        Some(Status::Unresolved) => phrase("not finished", "尚未结束"),
        None => Phrase::name(status),
    }
}

/// Stands in for a command that is not known.
pub fn runner(runner: &Identifier) -> Phrase {
    match runner.as_str() {
        NPM_SCRIPT_RUNNER => phrase("a package script", "package.json 中的脚本"),
        "script" => phrase("a script", "脚本"),
        name => Phrase::name(name),
    }
}

/// What there is to say about a check beside its status.
pub fn notes(run: &Assessed) -> Vec<Phrase> {
    let check = run.check();
    let is_success = check.status == Status::Succeeded;
    let basis = match check.basis.as_ref().and_then(MaybeKnown::known) {
        Some(Basis::Output) => Some(("by its output", "依据其输出")),
        Some(Basis::Job) => Some(("background job", "后台任务")),
        Some(Basis::ExitCode | Basis::ToolResult) | None => None,
    };
    // A failure is settled only by a pass, and a doubt by any result.
    let settled = match check.counts_as() {
        Status::Inconclusive => ("settled later", "之后已有结果"),
        _ => ("passed later", "之后已通过"),
    };
    let known = [
        (run.bearing == Bearing::Elsewhere).then_some(("on other code", "针对其他代码")),
        (is_success && run.bearing.is_stale()).then_some(("stale", "已过期")),
        (!is_success && run.settlement.is_some()).then_some(settled),
        run.has_changed_tests
            .then_some(("tests changed", "测试有改动")),
        run.is_flaky.then_some(("flaky", "不稳定")),
        basis,
        (check.reason.as_ref().and_then(MaybeKnown::known))
            .filter(|reason| !(is_success && *reason == Reason::Masked))
            .map(reason),
        (check.origin == Origin::Subagent).then_some(("subagent", "子智能体")),
        (check.origin == Origin::WorkTree).then_some(("run in the work tree", "在工作树中运行")),
        (check.origin == Origin::FreshCheckout)
            .then_some(("run in a fresh checkout", "在全新检出中运行")),
    ];
    let unknown = (check.unknown_words())
        .map(|word| phrase(format!("unknown: {word}"), format!("未知：{word}")));
    (check.counts.into_iter().flat_map(counts))
        .chain(known.into_iter().flatten().map(|(en, zh)| phrase(en, zh)))
        .chain(unknown)
        .collect()
}

/// Those that are not zero.
fn counts(counts: Counts) -> impl Iterator<Item = Phrase> {
    let all = [
        (counts.failed, "failed", "失败"),
        (counts.passed, "passed", "通过"),
        (counts.skipped, "skipped", "跳过"),
    ];
    (all.into_iter().filter(|(count, ..)| *count > 0))
        .map(|(count, en, zh)| phrase(format!("{count} {en}"), format!("{count} 个{zh}")))
}

/// What was done to a file.
pub fn action(action: Action) -> &'static str {
    match action {
        Action::Creates => "created",
        Action::Writes => "wrote",
        Action::Edits | Action::Stashes | Action::Unstashes => "edited",
        Action::Formats => "formatted",
        Action::Deletes => "deleted",
        Action::Runs | Action::Checks => "ran",
        Action::ChecksOut | Action::Unknown => "changed",
    }
}

/// The whole command line if that `fits`, and otherwise the check's own words in it.
pub fn command(text: &CheckText, fits: impl Fn(&str) -> bool) -> String {
    match text.command.trim() {
        line if fits(line) || text.words.is_empty() => line.to_owned(),
        _ => format!("… {}", text.words.join(" ")),
    }
}

pub fn reason(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Masked => (
            "the rest of the line hid its exit code",
            "同一行的其他命令掩盖了它的退出码",
        ),
        Reason::NoTests => ("no tests ran", "没有运行任何测试"),
        Reason::Timeout => ("timed out", "超时"),
        Reason::Signal => ("killed by a signal", "被信号终止"),
        Reason::Cancelled => ("cancelled", "已取消"),
        Reason::Ambiguous => ("its output does not show how it ended", "从输出看不出结果"),
        Reason::Rejected => ("refused", "被拒绝"),
        Reason::Running => ("still running", "仍在运行"),
        Reason::Cached => ("replayed from a cache", "来自缓存"),
        Reason::DiskFull => ("the disk was full", "磁盘已满"),
        Reason::NotFound => ("no such program or script", "没有该程序或脚本"),
    }
}

/// Such as `3 edits`. `zh` follows the number.
pub fn count(count: u64, noun: &str, zh: &str) -> Phrase {
    phrase(counted(count, noun), format!("{count} {zh}"))
}

/// How much a turn did, and any unusual ending that has no line of its own.
pub fn activity(summary: &TurnSummary) -> Phrase {
    let some = |number, noun, state, zh| {
        let Phrase { en, zh } = count(number, noun, zh);
        (number > 0).then(|| phrase(format!("{en} {state}"), zh))
    };
    let parts = [
        Some(count(summary.tools.calls, "tool call", "次工具调用")),
        Some(count(summary.edits, "edit", "次编辑")),
        some(summary.changed_files(), "file", "changed", "个文件有改动"),
        (summary.checks.is_empty()).then(|| phrase("no checks", "没有检查")),
        some(
            summary.omitted_checks,
            "check",
            "not listed",
            "项检查未列出",
        ),
        some(
            summary.open_subagents,
            "subagent",
            "still out",
            "个子智能体尚未返回",
        ),
        ending(&summary.outcome),
    ];
    Phrase::list(parts.into_iter().flatten())
}

/// Names some of the files that changed after a turn's last check, or in a turn that had none.
pub fn changed_paths(summary: &TurnSummary, paths: &[&str]) -> Option<Phrase> {
    let (en, zh) = match summary.checks.is_empty() {
        true => ("changed", "有改动的文件"),
        false => (
            "changed since the last check",
            "最后一次检查之后有改动的文件",
        ),
    };
    let names = Safe(paths.join(", ")).to_string();
    (!paths.is_empty()).then(|| phrase(format!("{en}: {names}"), format!("{zh}：{names}")))
}

/// Nothing for the usual outcome, and for those that a flag or a [`Stop`] tells of.
pub fn ending(outcome: &Identifier) -> Option<Phrase> {
    Some(match outcome.as_str() {
        "completed" | "cut-off" => return None,
        _ if Stop::of(outcome).is_some() => return None,
        RUNNING => remark(Remark::Running),
        "aborted" => phrase("the turn was stopped", "本轮被停止"),
        "interrupted" => remark(Remark::Killed),
        "blocked" => phrase("the turn was blocked", "本轮被阻止"),
        _ => phrase(format!("ended: {outcome}"), format!("结束方式：{outcome}")),
    })
}

/// How much a session did, and any unusual ending that has no line of its own.
pub fn activity_in_all(state: &EndState) -> Phrase {
    let Phrase { en, zh } = count(state.edits, "edit", "次编辑");
    let parts = [
        Some(phrase(format!("{en} in all"), format!("共 {zh}"))),
        (state.assessment.runs.is_empty()).then(|| phrase("no checks", "没有检查")),
        ending(&state.outcome),
    ];
    Phrase::list(parts.into_iter().flatten())
}

pub fn hole(hole: &Hole) -> Phrase {
    let Some(Gap {
        count,
        summaries,
        reason,
        ..
    }) = &hole.gap
    else {
        return phrase(
            "a turn began and has no summary: it still runs, or DSH was killed",
            "有一轮已开始但没有摘要：它仍在运行，或 DSH 被强制终止",
        );
    };
    let cause = match reason {
        MaybeKnown::Known(GapReason::QueueFull) => "磁盘来不及写入".to_owned(),
        MaybeKnown::Known(GapReason::WriteFailed) => "写入失败".to_owned(),
        MaybeKnown::Known(GapReason::LedgerStopped) => "账本已损坏".to_owned(),
        MaybeKnown::Known(GapReason::InvalidObservation) => "宿主给出的值不是 JSON".to_owned(),
        MaybeKnown::Unknown(word) => format!("未知原因 {word}"),
    };
    let turns = summaries.map(|count| format!("和 {count} 份轮次摘要"));
    phrase(
        format!(
            "{} lost {}",
            losses_in_words(*count, *summaries),
            reason.in_words()
        ),
        format!(
            "丢失了 {count} 条观察记录{}：{cause}",
            turns.unwrap_or_default()
        ),
    )
}

/// Nothing for a hole outside every session.
pub fn sessions_of(hole: &Hole) -> Option<Phrase> {
    let named = hole.sessions.iter().take(MAX_NAMED);
    let has_more = hole.is_truncated() || hole.sessions.len() > MAX_NAMED;
    let names = (named.map(|session| Phrase::name(short_hash(session))))
        .chain(has_more.then(|| phrase("others", "其他")));
    let Phrase { en, zh } = Phrase::list(names);
    (!en.is_empty()).then(|| phrase(format!("sessions: {en}"), format!("会话：{zh}")))
}

/// Epoch milliseconds in local time.
pub fn local_time(milliseconds: i64) -> String {
    match Timestamp::from_millisecond(milliseconds) {
        Ok(time) => (time
            .to_zoned_datetime(TimeZone::system())
            .strftime("%Y-%m-%d %H:%M:%S"))
        .to_string(),
        Err(_) => format!("{milliseconds} ms"),
    }
}
