//! Why a gate is not met or code has not passed, and what would settle that. Only a terminal shows
//! these words, so they are in English alone.

use super::flag;
use crate::assess::{Policy, Shortfall};
use crate::checks::Category;
use crate::project_file::NAME;
use crate::query::{Finding, NotOneSession, short_hash};
use crate::summary::{Flag, Stop};
use crate::text::counted;

pub const NOTHING_TO_JUDGE: &str = "no turn matched, so there is nothing to judge";

/// The reason, as `tested --json` has it too.
pub fn shortfall(shortfall: &Shortfall) -> String {
    use Shortfall::*;
    match shortfall {
        Failed {
            category,
            runner,
            is_on_earlier_code: true,
            ..
        } => format!(
            "{category} ({runner}) failed on the way to this code, and was not run again in full"
        ),
        Failed {
            category,
            runner,
            is_in_fresh_checkout: true,
            ..
        } => {
            format!("the last {category} run ({runner}) in a fresh checkout failed")
        }
        Failed {
            category, runner, ..
        } => format!("the last {category} run ({runner}) failed"),
        NoResult(category) => format!("a {category} run has no result"),
        Inconclusive(category) | NothingChecked(category) => {
            format!("the last {category} run is inconclusive")
        }
        OnlyAPart(category) => format!("only a targeted {category} run passed on this code"),
        SomeCommands(category) => {
            format!("only some of the {category} commands in {NAME} passed on this code")
        }
        NoFreshCheckout(category) => {
            format!("no {category} run passed in a fresh checkout of this code")
        }
        BrokenProjectFile(line) => {
            format!("{NAME} was broken at line {line}, so the whole suite is not known")
        }
        Cached(category) => format!("the {category} run was replayed from a cache"),
        Uncertain(category) => {
            format!("a {category} run was made, but it is not certain on which files; run it again")
        }
        OtherProse(category) => format!(
            "a {category} run was on the same code, but prose or settings differ, and a check may read those; run it again"
        ),
        IgnoredSources(category) => format!(
            "the session wrote a source file that git ignores, so the {category} run had it and the commit does not; add or delete that file, and run it again"
        ),
        Outdated(category) => format!("files changed after the last {category} run"),
        NoneRan(category) => format!("no {category} ran on this code"),
        FailedOnUnknownFiles(category) => format!(
            "a {category} run failed in this work tree since the last pass, and its files are not known"
        ),
        UnreadWorkTree => "a turn may have changed a work tree that could not be read".into(),
        UncheckedEdits => flag(&Flag::UncheckedEdits.into()).to_string(),
        OpenSubagents => "a subagent was still at work".into(),
        CutOff => "the last turn was cut off".into(),
        Stopped(Stop::Error) => "the last turn ended in an error".into(),
        Stopped(Stop::MaxTokens) => "the last turn ended at max-tokens".into(),
        Incomplete => flag(&Flag::Incomplete.into()).to_string(),
        UnknownWord(word) => {
            format!("this version of dsh-receipts does not know {word}; upgrade it")
        }
        Unsigned => "no checkpoint covers the last summary yet".into(),
        RecordsLost(session) => {
            format!("records of session {} were lost since", short_hash(session))
        }
        Unreadable(cause) => cause.clone(),
    }
}

/// What would settle a shortfall, unless its reason says so.
pub fn remedy(shortfall: &Shortfall) -> Option<String> {
    use Shortfall::*;
    Some(match shortfall {
        Failed { is_in_fresh_checkout: true, .. } => {
            "commit a fix, since only a pass in a fresh checkout settles this; a file that git ignores may be what is missing".into()
        }
        SomeCommands(_) | NoFreshCheckout(_) => format!("run each command in {NAME}, as `dsh-receipts run` does"),
        BrokenProjectFile(_) => "mend that line, and run the checks again".into(),
        Failed { .. } => {
            "fix the cause, and run the failed command again with the same variables".into()
        }
        NoResult(_) => "wait for that run, or run it again".into(),
        Inconclusive(_) => {
            "run it again with no pipe or filter, so that its exit code shows".into()
        }
        NothingChecked(_) => {
            "that run found nothing to check, or skipped it all; give it a test or file that its runner counts, and run it again".into()
        }
        OnlyAPart(category) => {
            format!("run the whole {category} suite, which {NAME} can declare, or accept a part with --partial")
        }
        Cached(_) => "run it again with its cache turned off, as with -count=1 for go test, or through `dsh-receipts run`".into(),
        Outdated(category) | NoneRan(category) | FailedOnUnknownFiles(category) => {
            format!("have the agent run the whole {category} suite on this code")
        }
        UnreadWorkTree => {
            "the plugin's warning names the cause; a later turn that reads it settles this".into()
        }
        UncheckedEdits => "run a check that reads the edited files' language".into(),
        OpenSubagents | CutOff | Stopped(_) => "let the session finish one more turn".into(),
        Incomplete | RecordsLost(_) => "run the checks again in a new session".into(),
        Unsigned => "ask again in a moment".into(),
        Uncertain(_) | OtherProse(_) | IgnoredSources(_) | UnknownWord(_) | Unreadable(_) => {
            return None;
        }
    })
}

/// The command that runs the declared checks which a commit, or else the work tree, lacks.
pub fn run_command(policy: &Policy, commit: Option<String>) -> String {
    let names = Vec::from_iter(policy.require.iter().map(Category::to_string));
    let words = [
        Some("dsh-receipts tested --run".to_owned()),
        policy.needs_fresh_checkout.then(|| "--clean".to_owned()),
        (policy.require != [Category::Test]).then(|| format!("--require {}", names.join(","))),
        commit,
    ];
    Vec::from_iter(words.into_iter().flatten()).join(" ")
}

/// The same as [`remedy`] for a set of files, for which `run` can make up a missing pass.
pub fn remedy_for_files(shortfall: &Shortfall, run: &str) -> Option<String> {
    use Shortfall::*;
    Some(match shortfall {
        Cached(_) => format!(
            "`{run}`, or run it again with its cache turned off, as with -count=1 for go test"
        ),
        OnlyAPart(_) => format!("`{run}`, or accept a part with --partial"),
        Failed {
            is_on_earlier_code: true,
            ..
        } => format!("`{run}`, or run the failed command again with the same variables"),
        NoResult(_)
        | Inconclusive(_)
        | SomeCommands(_)
        | NoFreshCheckout(_)
        | Uncertain(_)
        | OtherProse(_)
        | IgnoredSources(_)
        | Outdated(_)
        | NoneRan(_)
        | FailedOnUnknownFiles(_)
        | RecordsLost(_) => format!("`{run}`"),
        _ => return remedy(shortfall),
    })
}

pub fn finding(finding: &Finding) -> String {
    match finding {
        Finding::FlaggedTurns(flag, count) => format!("{} flagged {flag}", counted(*count, "turn")),
        Finding::FlaggedSessions(flag, count) => {
            format!("{} flagged {flag}", counted(*count, "session"))
        }
        Finding::Unmet(session, why) => {
            let next = remedy(why)
                .map(|next| format!("; {next}"))
                .unwrap_or_default();
            format!("session {}: {}{next}", short_hash(session), shortfall(why))
        }
        Finding::Holes(count) => format!("the record has {}", counted(*count, "hole")),
        Finding::UnknownWord(word) => shortfall(&Shortfall::UnknownWord(word.clone())),
    }
}

pub fn not_one_session(cause: &NotOneSession) -> String {
    match cause {
        NotOneSession::Unknown => {
            "the ledger has no record of that session; give its id, or the 8 digits that `log` shows".into()
        }
        NotOneSession::Several(sessions) => {
            let sessions = Vec::from_iter(sessions.iter().map(ToString::to_string));
            format!("those digits match several sessions; name one of {}", sessions.join(", "))
        }
    }
}
