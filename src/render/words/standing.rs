//! Where a session stands now, why, and what to ask of the agent.

use super::{Remark, remark, shortfall, subject};
use crate::assess::{CodeStatus, Shortfall, Standing};
use crate::identifier::MaybeKnown;
use crate::render::phrase::{Phrase, phrase};
use crate::summary::Flag;
use crate::text::{Safe, counted};
use crate::workspace::Unseen;

/// `is_lost` says that each run without a result ended with an earlier run of DSH.
pub fn standing(standing: &Standing, is_lost: bool) -> Phrase {
    match standing {
        Standing::Failing { since, has_changed } => {
            let parts = since.iter().map(|(category, turn)| {
                let Phrase { en, zh } = subject(category);
                phrase(
                    format!("{en} still failing since turn {turn}"),
                    format!("{zh}自第 {turn} 轮起仍然失败"),
                )
            });
            let changed = has_changed.then(|| phrase("files changed since", "之后文件有改动"));
            Phrase::join(parts.chain(changed), " · ", " · ")
        }
        Standing::Passed => phrase("Passed on these files", "当前文件已通过测试"),
        Standing::PassedInTurn(turn) => phrase(
            format!("Tests passed in turn {turn} · later changes are not seen"),
            format!("测试在第 {turn} 轮通过 · 看不到之后的改动"),
        ),
        Standing::ChangedSincePass => phrase("Files changed since the pass", "通过之后文件有改动"),
        Standing::NeverTested { knows_files: false } => {
            phrase("No tests have run in this session", "本会话未运行过测试")
        }
        Standing::NeverTested { .. } => {
            phrase("No tests have run on these files", "当前文件未运行过测试")
        }
        Standing::Short(why) => short(why, is_lost),
    }
}

fn short(why: &Shortfall, is_lost: bool) -> Phrase {
    let (en, zh) = match why {
        Shortfall::Failed {
            category,
            is_on_earlier_code,
            ..
        } => {
            let Phrase { en, zh } = subject(category);
            return match is_on_earlier_code {
                true => phrase(
                    format!("{en} failed on earlier files, with no pass since"),
                    format!("{zh}在先前的文件上失败，之后没有再通过"),
                ),
                false => phrase(
                    format!("{en} failed on these files"),
                    format!("{zh}在当前文件上失败"),
                ),
            };
        }
        Shortfall::OnlyAPart(_) | Shortfall::SomeCommands(_) => {
            ("Only a part has run", "只运行了一部分测试")
        }
        Shortfall::OtherProse(_) => (
            "Prose or settings changed since the pass",
            "通过之后文档或设置有改动",
        ),
        Shortfall::NoResult(_) if is_lost => (
            "DSH stopped before the tests finished",
            "测试还没结束，DSH 就停止了",
        ),
        Shortfall::NoResult(_) => ("Tests have not finished", "测试尚未结束"),
        Shortfall::Inconclusive(_) | Shortfall::NothingChecked(_) => {
            ("Tests ran, result unclear", "测试已运行，结果不明")
        }
        Shortfall::Cached(_) => ("The pass came from a cache", "通过的结果来自缓存"),
        _ => (
            "Cannot tell whether these files pass",
            "无法判断当前文件是否通过",
        ),
    };
    phrase(en, zh)
}

/// The reason for a shortfall, where the status and its runs do not give it.
pub fn reason(why: &Shortfall) -> Option<Phrase> {
    use Shortfall::*;
    let zh = match why {
        Failed { .. }
        | OnlyAPart(_)
        | NoResult(_)
        | Inconclusive(_)
        | NothingChecked(_)
        | Cached(_)
        | OtherProse(_) => {
            return None;
        }
        SomeCommands(_) => "项目文件声明的命令只有一部分已通过".into(),
        BrokenProjectFile(line) => format!("运行时项目文件的第 {line} 行有误").into(),
        Unreadable(cause) => format!("读取失败：{}", Safe(cause)).into(),
        Uncertain(_) => "运行过测试，但不能确定是在哪些文件上；请重新运行".into(),
        FailedOnUnknownFiles(_) => {
            "上次通过之后，这个工作树里有测试失败，且不知道是在哪些文件上".into()
        }
        UnreadWorkTree => "某一轮可能改动了一个读不了的工作树".into(),
        Incomplete | RecordsLost(_) => "部分记录缺失".into(),
        Unsigned => super::unsigned().zh,
        UnknownWord(word) => format!("这个版本的 dsh-receipts 不认识 {word}；请升级").into(),
        other => shortfall(other).into(),
    };
    Some(phrase(Safe(shortfall(why)).to_string(), zh).capitalized())
}

/// A flag as a part of the status.
pub fn flag(flag: &MaybeKnown<Flag>) -> Phrase {
    match flag.known() {
        Some(Flag::TestsChanged) => remark(Remark::TestsChanged),
        Some(Flag::Flaky) => phrase("flaky", "不稳定"),
        Some(Flag::Stale) => phrase("the build is older", "构建已过期"),
        Some(Flag::UncheckedEdits) => phrase("code was edited", "代码已改动"),
        _ => phrase("another check has no result", "另有检查没有结果"),
    }
}

/// Stands above the names of files. Without `is_exact` they are known only by their times.
pub fn changed(count: u64, is_exact: bool) -> Phrase {
    let (en, zh) = match is_exact {
        true => ("changed", "有改动"),
        false => ("written", "被写入过"),
    };
    phrase(
        format!("{} {en} since that run", counted(count, "file")),
        format!("那次运行之后有 {count} 个文件{zh}"),
    )
}

pub fn unseen(unseen: &Unseen) -> Phrase {
    let (en, zh) = match unseen {
        Unseen::NoWorkTree => (
            "The folder is in no git work tree",
            "这个目录不在 git 工作树里",
        ),
        Unseen::NotFound => (
            "The session's work tree is not read",
            "没有读取这个会话的工作树",
        ),
        Unseen::Slow => ("The work tree is still being read", "工作树还在读取中"),
        Unseen::Unreadable(_) => ("The work tree cannot be read", "读不了工作树"),
    };
    phrase(
        format!("{en}, so only the agent's own changes are seen"),
        format!("{zh}，所以只能看到智能体自己的改动"),
    )
}

pub fn commit(name: &str, status: CodeStatus) -> Phrase {
    let (en, zh) = match status {
        CodeStatus::Passed => ("has passed", "已通过"),
        CodeStatus::Failed => ("has failed", "未通过，有检查失败"),
        CodeStatus::Untested => ("has no pass of the whole suite", "还没有通过完整的测试"),
        CodeStatus::CannotTell => ("may or may not have passed", "无法判断是否通过"),
    };
    phrase(
        format!("The last commit, {name}, {en}"),
        format!("最近的提交 {name} {zh}"),
    )
}

/// For a run of another session, or of `run`.
pub fn elsewhere(time: &str) -> Phrase {
    phrase(
        format!("outside this session, at {time}"),
        format!("在本会话之外，{time}"),
    )
}

pub fn turn_link(turn: u64) -> Phrase {
    phrase(format!("Go to turn {turn}"), format!("跳到第 {turn} 轮"))
}

pub fn session_link() -> Phrase {
    phrase("Open that session", "打开那个会话")
}

pub fn request_label() -> Phrase {
    phrase("Draft a request", "起草请求")
}

pub fn report_label() -> Phrase {
    phrase("Save report, with commands", "保存报告（含命令）")
}

/// The words for the composer. They hold no text from a command, an output or a file.
pub fn request(standing: &Standing, flags: &[MaybeKnown<Flag>]) -> Option<Phrase> {
    let (en, zh) = match standing {
        Standing::Failing { .. } | Standing::Short(Shortfall::Failed { .. }) => (
            "A check is still failing. Fix the cause without weakening any test. Then run the failed command and the whole test suite again, without a pipe.",
            "仍有检查失败。请修复原因，不要放宽任何测试。然后重新运行失败的命令和完整的测试，不要使用管道。",
        ),
        _ if flags.contains(&Flag::TestsChanged.into()) => (
            "The tests passed only after they were changed. Show me those changes, and say why each is right.",
            "测试是在改动之后才通过的。请列出这些改动，并逐一说明理由。",
        ),
        _ if flags.contains(&Flag::Flaky.into()) => (
            "A check failed, and then passed with nothing changed. Find out why it is flaky.",
            "有检查先失败，之后在没有任何改动的情况下通过。请查明它不稳定的原因。",
        ),
        Standing::Passed if flags.is_empty() => return None,
        Standing::Passed => (
            "Run the build and all checks again, without a pipe, and tell me the results.",
            "请重新运行构建和所有检查，不要使用管道，并告诉我结果。",
        ),
        Standing::Short(Shortfall::Cached(_)) => (
            "Run the whole test suite with its cache turned off, without a pipe, and tell me the result.",
            "请关闭缓存运行完整的测试，不要使用管道，并告诉我结果。",
        ),
        _ => (
            "Run the whole test suite with one command, without a pipe or a filter, and tell me the result.",
            "请用一条命令运行完整的测试，不要使用管道或筛选，并告诉我结果。",
        ),
    };
    Some(phrase(en, zh))
}
