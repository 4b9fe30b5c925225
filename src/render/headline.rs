//! One line that says where a turn or a session stands, with what matters most first.

use std::collections::BTreeSet;

use serde::Serialize;

use super::phrase::{Phrase, phrase};
use super::words;
use crate::checks::{Category, Reason, Scope, Status};
use crate::identifier::{Identifier, MaybeKnown};
use crate::query::Stop;
use crate::turn::{Check, EndState, Flag, TurnSummary, stale_categories};

#[derive(Clone, Debug, Serialize)]
pub struct Headline {
    pub tone: Tone,
    pub text: Phrase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Bad,
    Doubtful,
    Good,
    /// Neither a result nor a reason to look.
    Plain,
}

impl Tone {
    pub fn of_check(check: &Check, is_replaced: bool) -> Self {
        match check.counts_as() {
            _ if check.elsewhere => Self::Plain,
            Status::Succeeded if !check.stale && !check.tests_changed => Self::Good,
            Status::Succeeded => Self::Doubtful,
            _ if is_replaced => Self::Plain,
            Status::Failed => Self::Bad,
            _ => Self::Doubtful,
        }
    }

    pub fn of_flag(flag: &MaybeKnown<Flag>) -> Self {
        if *flag == Flag::Failed {
            Self::Bad
        } else {
            Self::Doubtful
        }
    }
}

impl Headline {
    /// `None` for a turn that neither checked nor changed anything.
    pub fn of_turn(summary: &TurnSummary) -> Option<Self> {
        let is_changed = summary.changed_files() > 0;
        let has_finding = summary.flags.iter().any(|flag| *flag != Flag::CutOff);
        let work = Work {
            checks: &summary.checks,
            replaced: summary.replaced(),
            flags: &summary.flags,
            outcome: &summary.outcome,
            is_changed,
        };
        (is_changed || has_finding || !summary.checks.is_empty()).then(|| work.headline())
    }

    pub fn of_end_state(state: &EndState) -> Self {
        let work = Work {
            checks: &Vec::from_iter(state.checks.iter().map(|it| it.check.clone())),
            replaced: state.checks.iter().map(|it| it.replaced).collect(),
            flags: &state.flags,
            outcome: &state.outcome,
            is_changed: false,
        };
        work.headline()
    }
}

struct Work<'a> {
    checks: &'a [Check],
    replaced: Vec<bool>,
    flags: &'a [MaybeKnown<Flag>],
    outcome: &'a Identifier,
    is_changed: bool,
}

/// The order in which results matter.
const STATUSES: [Status; 5] = [
    Status::Failed,
    Status::Unresolved,
    Status::Inconclusive,
    Status::Succeeded,
    Status::NotRun,
];

impl Work<'_> {
    fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag.into())
    }

    fn headline(&self) -> Headline {
        let categories: BTreeSet<_> = self.checks.iter().map(|check| &check.category).collect();
        let mut results = Vec::from_iter(categories.into_iter().filter_map(|it| self.result(it)));
        // Tests that never ran matter more than whatever else passed.
        results.sort_by_key(|check| match check.counts_as() {
            Status::NotRun if check.category == Category::Test => Some(2),
            status => STATUSES.iter().position(|it| *it == status),
        });
        let is_pass = |check: &Check| check.counts_as() == Status::Succeeded;
        let stale = stale_categories(self.checks);
        let is_stale = |check: &Check| {
            check.stale
                || is_pass(check) && check.category.known().is_some_and(|it| stale.contains(&it))
        };
        let is_all_stale = self.has(Flag::Stale) && results.iter().all(|it| is_stale(it));
        let is_changed_since = is_all_stale || self.has(Flag::UncheckedEdits);

        let mut parts = Vec::from_iter(results.iter().map(|check| {
            let is_earlier = self.has(Flag::Stale) && !is_changed_since && is_stale(check);
            result(check, is_earlier)
        }));
        let has_result = !parts.is_empty();
        let is_settled = |(check, is_replaced): (&Check, &bool)| {
            *is_replaced && check.counts_as() == Status::Failed
        };
        let is_fixed =
            !self.has(Flag::Failed) && self.checks.iter().zip(&self.replaced).any(is_settled);
        let is_unchecked = self.is_changed || self.has(Flag::UncheckedEdits);
        let has_open_check = results
            .iter()
            .any(|it| it.counts_as() == Status::Unresolved);
        let stop = Stop::of(self.outcome);
        let notes = [
            (
                !has_result && is_unchecked,
                "Code changed, nothing checked",
                "代码已改动，未做检查",
            ),
            (
                !has_result && !is_unchecked && !self.checks.is_empty(),
                "Checks ran only on other code",
                "检查只在其他代码上运行过",
            ),
            (
                !is_unchecked && self.checks.is_empty() && !self.has(Flag::Incomplete),
                "Nothing checked",
                "未做检查",
            ),
            (
                self.has(Flag::TestsChanged),
                "only after the tests were changed",
                "改动测试之后才通过",
            ),
            (
                has_result && is_changed_since,
                "code changed since",
                "之后代码有改动",
            ),
            (
                is_fixed && !self.has(Flag::TestsChanged),
                "an earlier failure was fixed",
                "先前的失败已修复",
            ),
            (
                self.has(Flag::Unresolved) && !has_open_check,
                "work was still going on",
                "仍有工作未结束",
            ),
            (self.has(Flag::CutOff), "the turn was cut off", "本轮被中断"),
            (
                stop == Some(Stop::Error),
                "the turn ended in an error",
                "本轮以错误结束",
            ),
            (
                stop == Some(Stop::MaxTokens),
                "the reply hit its length limit",
                "回复达到长度上限",
            ),
        ];
        parts.extend(
            notes
                .into_iter()
                .filter(|it| it.0)
                .map(|(_, en, zh)| phrase(en, zh)),
        );
        parts.extend(
            self.flags
                .iter()
                .filter_map(MaybeKnown::unknown)
                .map(Phrase::name),
        );
        if self.has(Flag::Incomplete) {
            let failures = results
                .iter()
                .take_while(|it| it.counts_as() == Status::Failed);
            parts.insert(failures.count(), phrase("Record incomplete", "记录不完整"));
        }
        Headline {
            tone: match () {
                _ if self.has(Flag::Failed) => Tone::Bad,
                _ if !self.flags.is_empty() || stop.is_some() => Tone::Doubtful,
                _ if results.iter().any(|it| is_pass(it)) => Tone::Good,
                _ => Tone::Plain,
            },
            text: Phrase::join(parts, " · ", " · "),
        }
    }

    /// The check that speaks for a category: the last with the status that matters most. Among
    /// passes that is the last of the whole suite on the present code, as far as there is one.
    fn result(&self, category: &MaybeKnown<Category>) -> Option<&Check> {
        STATUSES.into_iter().find_map(|status| {
            let is_pass = status == Status::Succeeded;
            let stands = |(check, is_replaced): &(&Check, &bool)| {
                check.category == *category
                    && check.counts_as() == status
                    && !check.elsewhere
                    && (is_pass || !**is_replaced && (status == Status::Failed || !check.scratch))
            };
            let standing = self.checks.iter().zip(&self.replaced).filter(stands);
            let weight = |check: &&Check| {
                is_pass.then(|| (!check.stale, !check.scratch, check.scope == Scope::Full))
            };
            standing.map(|(check, _)| check).max_by_key(weight)
        })
    }
}

/// Such as `Tests failed (1 of 42)`. `is_earlier` says that the code has changed since.
fn result(check: &Check, is_earlier: bool) -> Phrase {
    let (status, counts) = (check.counts_as(), check.counts.unwrap_or_default());
    let Phrase { en, zh } = match check.scratch {
        true => phrase("Scratch script", "临时脚本"),
        false => words::subject(&check.category),
    };
    let outcome = match status {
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
        (status == Status::Failed && failed > 0).then(|| {
            phrase(
                format!("{failed} of {ran}"),
                format!("{ran} 个中有 {failed} 个"),
            )
        }),
        (is_pass && ran > 0).then(|| Phrase::name(counts.passed)),
        (is_pass && skipped > 0)
            .then(|| phrase(format!("{skipped} skipped"), format!("跳过 {skipped} 个"))),
        (is_pass && check.scope != Scope::Full && !check.scratch)
            .then(|| phrase("only a part", "仅一部分")),
        (is_pass && check.has_reason(Reason::Cached)).then(|| phrase("from a cache", "来自缓存")),
    ];
    phrase(format!("{en}{outcome}"), format!("{zh}{}", outcome.zh))
        .with_aside(Phrase::list(asides.into_iter().flatten()))
}
