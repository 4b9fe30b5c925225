//! The words of the HTML report: its badges, what it says it leaves out, and its own labels.

use super::count;
use crate::assess::Settlement;
use crate::checks::Scope;
use crate::identifier::MaybeKnown;
use crate::render::phrase::{Phrase, phrase};
use crate::summary::{Flag, Stop};

/// Why a page that should have commands lacks some.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoText {
    NoStoredLog,
    NoSecret,
    Mismatch,
    /// The CLI ran the command, so DSH has no log of it.
    Run,
}

/// What a badge on a card stands for.
#[derive(Clone)]
pub enum Badge {
    Flag(MaybeKnown<Flag>),
    Stop(Stop),
    Fixed,
    Settled,
    Unsigned,
}

impl Badge {
    /// What takes the place of a turn's `failed` once its failures are settled.
    pub fn of_settlement(settlement: Settlement) -> Self {
        match settlement {
            Settlement::TestsChanged => Self::Flag(Flag::TestsChanged.into()),
            Settlement::Flaky => Self::Flag(Flag::Flaky.into()),
            Settlement::Fixed => Self::Fixed,
            Settlement::Passed | Settlement::Superseded => Self::Settled,
        }
    }

    /// The badge's name in the page's address. A flag keeps the ledger's word there.
    pub fn name(&self) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Stop(stop) => stop.to_string(),
            Self::Fixed | Self::Settled | Self::Unsigned => self.label().en.into_owned(),
        }
    }

    pub fn label(&self) -> Phrase {
        let (en, zh) = match self {
            Self::Flag(flag) => match flag.known() {
                None => return Phrase::name(flag),
                Some(Flag::Failed) => ("failed", "失败"),
                Some(Flag::Inconclusive) => ("unclear", "结果不明"),
                Some(Flag::Unresolved) => ("unfinished", "尚未结束"),
                Some(Flag::Stale) => ("stale", "已过期"),
                Some(Flag::UncheckedEdits) => ("unchecked edits", "改动未检查"),
                Some(Flag::TestsChanged) => ("tests changed", "测试有改动"),
                Some(Flag::Flaky) => ("flaky", "不稳定"),
                Some(Flag::CutOff) => ("cut off", "被中断"),
                Some(Flag::Incomplete) => ("incomplete", "记录不完整"),
            },
            Self::Stop(Stop::Error) => ("error", "出错"),
            Self::Stop(Stop::MaxTokens) => ("length limit", "达到长度上限"),
            Self::Fixed => ("fixed", "已修复"),
            Self::Settled => ("settled", "已了结"),
            Self::Unsigned => ("unsigned", "未签名"),
        };
        phrase(en, zh)
    }
}

pub fn scope(scope: &MaybeKnown<Scope>) -> Phrase {
    match scope.known() {
        Some(Scope::Full) => phrase("full", "全部"),
        Some(Scope::Targeted) => phrase("only a part", "仅一部分"),
        None => Phrase::name(scope),
    }
}

/// The headline of a subagent whose parent has taken over its results.
pub fn counted_in_parent() -> Phrase {
    phrase("Counted in its parent session", "已计入父会话")
}

pub fn one_session() -> Phrase {
    phrase(
        "It leaves out all but one session and its subagents.",
        "本页只保留了一个会话及其子智能体。",
    )
}

pub fn one_project() -> Phrase {
    phrase(
        "--project leaves out the sessions of other projects.",
        "--project 略去了其他项目的会话。",
    )
}

pub fn earlier_turns(time: &str, turns: u64, failing: u64) -> Phrase {
    let Phrase { en, zh } = count(turns, "turn", "轮");
    phrase(
        format!(
            "--since leaves out {en} from before {time}, {failing} still failing. \
             How a session ends still comes from all its turns."
        ),
        format!(
            "--since 略去了 {time} 之前的 {zh}，其中 {failing} 轮仍然失败。会话的最终状态仍依据它的全部轮次。"
        ),
    )
}

pub fn no_text(reason: NoText, sessions: u64) -> Phrase {
    let Phrase { en, zh } = count(sessions, "session", "个会话");
    let (why_en, why_zh) = match reason {
        NoText::NoStoredLog => (
            "DSH's stored log is not in this home, and the ledger itself holds no text. If the log is in another home, name that with --dsh-home.",
            "这个主目录里没有 DSH 保存的日志，而账本本身不含明文。如果日志在别的主目录里，请用 --dsh-home 指定。",
        ),
        NoText::NoSecret => (
            "a command is shown only where the ledger vouches for it, and that takes the ledger's secret. Name it with --secret.",
            "只有经账本核对的命令才会显示，而核对需要账本的密钥。请用 --secret 指定。",
        ),
        NoText::Run => (
            "dsh-receipts run records results, and neither the command nor the project's name.",
            "dsh-receipts run 只记录结果，不记录命令和项目名称。",
        ),
        NoText::Mismatch => (
            "DSH's stored log is damaged, or differs from what the ledger recorded. dsh-receipts audit says where.",
            "DSH 保存的日志已损坏，或与账本的记录不符。dsh-receipts audit 会指出位置。",
        ),
    };
    phrase(format!("{en}: {why_en}"), format!("{zh}：{why_zh}"))
}

/// The texts of `html/assets/page.html`, and those that its scripts pass to `say`. A number in braces
/// stands for a value.
pub const LABELS: &[(&str, &str)] = &[
    // The frame
    ("dsh-receipts report", "dsh-receipts 报告"),
    ("What the agent checked", "智能体做了哪些检查"),
    ("Theme", "主题"),
    ("System", "跟随系统"),
    ("Light", "浅色"),
    ("Dark", "深色"),
    ("made {0}", "生成于 {0}"),
    (
        "with titles and commands in plain text",
        "含明文的标题和命令",
    ),
    ("without titles or commands", "不含标题和命令"),
    (
        "This is an execution trace. No flags does not mean that the work is right. The page itself is not signed. To check the ledger, run",
        "这只是执行轨迹，没有标记不代表工作正确。本页没有签名，校验账本请运行",
    ),
    // Above the turns
    ("Integrity", "完整性"),
    ("What to do", "接下来怎么做"),
    ("Whole turns may be missing.", "可能有整轮记录缺失。"),
    (
        "This page shows only a part of the ledger.",
        "本页只显示了账本的一部分。",
    ),
    ("Some text could not be found.", "有些明文没有找到。"),
    ("There is no turn to show.", "没有可显示的轮次。"),
    (
        "The link leads to a turn that this page does not have: {0}.",
        "链接指向的轮次不在本页：{0}。",
    ),
    (
        "It may be newer than the page, or left out of it. A new report with no filter has every turn of the ledger.",
        "它可能比本页更新，或被本页略去了。不加筛选条件重新生成的报告，包含账本里的所有轮次。",
    ),
    // The filters
    ("Search", "搜索"),
    ("Flag", "标记"),
    ("Check", "检查"),
    ("Project", "项目"),
    ("Day", "日期"),
    ("All", "全部"),
    ("Any flag", "任一标记"),
    ("Clear", "清除"),
    // The chart
    ("Turns by day", "每天各轮的结果"),
    ("Still failing", "仍然失败"),
    ("Other flags", "其他标记"),
    ("Fixed later", "之后已修复"),
    ("Passed", "通过"),
    ("Partly checked", "只检查了一部分"),
    ("Nothing checked", "未做检查"),
    ("As a table", "以表格显示"),
    ("at most {0} a day", "每天最多 {0}"),
    ("{0} without a turn", "{0}没有任何轮次"),
    (
        "A hatched gap is drawn shorter than it was.",
        "带斜线的空档画得比实际短。",
    ),
    (
        "Turns by outcome from {0} to {1}. The table below has the figures.",
        "{0} 至 {1} 各轮的结果。具体数字见下表。",
    ),
    // The lists
    ("How each session ends", "各会话的最终状态"),
    ("Turns, flagged first", "各轮（有标记的在前）"),
    ("Skip to turns", "跳到轮次"),
    ("{0}, {1} flagged", "共 {0}，有标记的：{1}"),
    (
        "{0} of {1}, {2} flagged",
        "共 {1}，筛出的：{0}，其中有标记的：{2}",
    ),
    ("Show more ({0} left)", "显示更多（还有 {0}）"),
    ("Earlier turns", "更早的轮次"),
    ("Session {0}", "会话 {0}"),
    ("Run from the command line {0}", "从命令行运行 {0}"),
    ("Subagent {0}", "子智能体 {0}"),
    ("subagent of {0}", "{0} 的子智能体"),
    ("turn {0}", "第 {0} 轮"),
    ("{0} left out", "略去 {0} 轮"),
    ("ends", "最终"),
    (
        "The filters leave this session out. It is here for the turn that was linked.",
        "这个会话不符合筛选条件，显示它是为了链接指向的那一轮。",
    ),
    (
        "✎ edits · ✓ passed · ! passed after tests changed · ✕ failed · ↻ failed, passed later · ? result unclear · – did not run · … not finished",
        "✎ 编辑 · ✓ 通过 · ! 改动测试后通过 · ✕ 失败 · ↻ 失败，之后已通过 · ? 结果不明 · – 未运行 · … 尚未结束",
    ),
    // Counts and punctuation
    ("{0} turn", "{0} 轮"),
    ("{0} turns", "{0} 轮"),
    ("{0} session", "{0} 个会话"),
    ("{0} sessions", "{0} 个会话"),
    ("{0} check", "{0} 项检查"),
    ("{0} checks", "{0} 项检查"),
    ("{0} edit", "{0} 次编辑"),
    ("{0} edits", "{0} 次编辑"),
    ("{0} hole", "{0} 处缺失"),
    ("{0} holes", "{0} 处缺失"),
    ("{0} days", "{0} 天"),
    ("{0}: {1}", "{0}：{1}"),
    (" ({0})", "（{0}）"),
    (", ", "，"),
];
