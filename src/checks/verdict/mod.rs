//! Weighs a command's exit code and output into a verdict on each of its checks.

mod unnamed;

use std::sync::LazyLock;

use regex::Regex;

use super::flow::step::{CheckResult, Facts, PossibleResults, bit, bits};
use super::output::echoes::{self, Seen};
use super::output::evidence::{self, Evidence, OutputEvidence};
use super::output::section::Printed;
use super::output::{Outcome, text};
use super::plan::{Plan, Utility};
use super::{
    Analysis, Basis, Invocation, Judgement, Reason, Shown, Status, Verdict, flow, pattern,
};
use crate::shell::{Ending, Kept, Output};
use unnamed::unread;

/// An error of bash itself, after which a command may have failed without running. In a function
/// it goes by another name.
static BASH_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m-u)^((/[!-~]*/)?(ba|da|z)?sh|environment|main): "));
/// A program did not start, which leaves `$LASTEXITCODE` as it was.
static PWSH_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern("is not recognized as |CommandNotFound|ParserError|ResourceUnavailable")
});
/// PowerShell 7 names the cmdlet that failed, and 5.1 adds a category in any language.
static CMDLET_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern("-(Location|Item|ChildItem|Content|[Ff]ile|Object): |CategoryInfo +: [^N]")
});

/// Bash refused the first line, and so ran nothing.
static BASH_REFUSAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m-u)^(/[!-~]*/)?bash: -c: line 1: (syntax error|unexpected EOF)"));

pub fn judge(analysis: &Analysis, ending: Ending, output: &Output) -> Judgement {
    let everywhere = |verdict, written| Judgement {
        checks: vec![verdict; analysis.checks.len()],
        shown: vec![Shown::default(); analysis.checks.len()],
        writes: vec![written; analysis.writes.len()],
        reported: vec![false; analysis.writes.len()],
        unnamed: Vec::from_iter(
            (written && analysis.plan.has_unread_part).then(|| unread(analysis, verdict)),
        ),
    };
    let mut judgement = match ending {
        Ending::Rejected => everywhere(
            Verdict::known(Status::NotRun, Basis::ToolResult).because(Reason::Rejected),
            false,
        ),
        Ending::Running => everywhere(Verdict::RUNNING, true),
        // A runner that is stopped may report the tests that it broke off as failures.
        Ending::TimedOut => everywhere(Verdict::inconclusive(Reason::Timeout), true),
        Ending::DiskFull => everywhere(Verdict::inconclusive(Reason::DiskFull), true),
        Ending::Signalled => everywhere(Verdict::inconclusive(Reason::Signal), true),
        Ending::Cancelled => everywhere(Verdict::inconclusive(Reason::Cancelled), true),
        Ending::Exited(code) => Case::new(analysis, Some(code), output).judgement(),
        Ending::SandboxDenied | Ending::Unmarked | Ending::Unknown => {
            Case::new(analysis, None, output).judgement()
        }
    };
    if output.kept == Kept::Part {
        // Output that lacks its end can show a failure, but never that there was none.
        let unnamed = judgement
            .unnamed
            .iter_mut()
            .map(|unnamed| &mut unnamed.verdict);
        for verdict in judgement.checks.iter_mut().chain(unnamed) {
            if (verdict.status, verdict.basis) == (Status::Succeeded, Some(Basis::Output)) {
                *verdict = Verdict::inconclusive(Reason::Ambiguous);
            }
        }
    }
    judgement
}

/// One run of a command line that came to its end.
struct Case<'a> {
    analysis: &'a Analysis,
    /// Why the exit code is not a runner's own, if it is that of a killed process.
    stopped: Option<Reason>,
    ran_nothing: bool,
    /// The line failed, and no check has said that it did.
    failed_in_silence: bool,
    evidence: Evidence,
    /// What the exit code proves.
    proved: PossibleResults,
    /// What also follows from the line's echoes, and from knowing that some checks ran.
    given_runs: PossibleResults,
    /// What also follows if checks exited as their summaries suggest. It never proves a success.
    suggested: PossibleResults,
}

impl<'a> Case<'a> {
    fn new(analysis: &'a Analysis, code: Option<i32>, output: &Output) -> Self {
        let plan = &analysis.plan;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|stream| text::strip_escapes(stream));
        let text = [&*stdout, &*stderr].join("\n");
        let stopped = code.and_then(|code| stop_reason(plan, code));
        let printed = Printed {
            stdout: &text::lines(&stdout),
            stderr: &text::lines(&stderr),
            truncated: output.kept != Kept::All,
            broken_off: code.is_none() || stopped.is_some(),
        };

        let pwsh_complained = plan.is_pwsh && PWSH_ERROR.is_match(&text);
        let bash_complained = BASH_ERROR.is_match(&text);
        let is_failure = |code| match code {
            _ if stop_reason(plan, code).is_some() || pwsh_complained => None,
            0 => Some(false),
            // Not executable, and not found.
            126 | 127 => None,
            _ => (!bash_complained).then_some(true),
        };
        let cmdlet_complained = plan.is_pwsh && CMDLET_ERROR.is_match(&text);
        let sees_all_errors = !(printed.truncated
            || printed.broken_off
            || bash_complained
            || pwsh_complained
            || cmdlet_complained);
        let utility_failed: Vec<_> = plan
            .utilities
            .iter()
            .map(|utility| utility_failed(utility, plan, &text, sees_all_errors))
            .collect();
        let lines = printed.stdout.len() + printed.stderr.len();
        let closes = plan.outputs.iter().map(|output| {
            let routes = [output.printer.stdout, output.printer.stderr];
            routes.iter().any(|route| {
                route
                    .filter
                    .giving(if printed.truncated { usize::MAX } else { lines })
                    .closes
            })
        });
        let mut facts = Facts {
            lenient: plan.lenient,
            joint: plan.joint,
            interruptible: bits(closes),
            stderr_fails: plan.is_pwsh && text.contains("NativeCommandError"),
            utility_failed: &utility_failed,
            ..Facts::default()
        };

        // Where the facts fit no path, something happened that the plan lacks, and they prove nothing.
        let failing = code.and_then(is_failure);
        let follow = |facts: &Facts<'_>| {
            (analysis.unanalysed.is_none())
                .then(|| flow::possible_results(plan, facts, failing))
                .flatten()
        };
        let proved = follow(&facts);
        let echoes = match proved {
            Some(proved) if !printed.truncated && !printed.broken_off => {
                echoes::find(plan, printed.stdout, !proved.unechoed)
            }
            _ => Vec::new(),
        };
        let proved = proved.unwrap_or(PossibleResults::ANY);
        let evidence = evidence::gather(plan, &printed, &echoes);
        let explains = |shown: &OutputEvidence| {
            shown.is_missing || matches!(shown.outcome, Some(Outcome::Failed | Outcome::NoTests))
        };
        let mut case = Self {
            analysis,
            stopped,
            ran_nothing: code == Some(2) && BASH_REFUSAL.is_match(&text),
            failed_in_silence: code != Some(0) && !evidence.checks.iter().any(explains),
            evidence,
            proved,
            given_runs: proved,
            suggested: proved,
        };
        let evidence = &case.evidence.checks;
        if proved == PossibleResults::ANY
            || (0..evidence.len()).all(|index| proved.only(index).is_some())
        {
            return case;
        }
        let echoing = |failing| {
            bits(echoes.iter().map(|seen| matches!(seen, Seen::At { code: Some(code), .. } if is_failure(*code) == Some(failing))))
        };
        facts.echoed = bits(echoes.iter().map(|seen| matches!(seen, Seen::At { .. })));
        facts.unechoed = bits(echoes.iter().map(|seen| *seen == Seen::Absent));
        (facts.echoed_success, facts.echoed_failure) = (echoing(false), echoing(true));
        facts.known_to_run = bits(evidence.iter().map(|shown| shown.proves_run));
        case.given_runs = follow(&facts).unwrap_or(proved);
        let showing = |outcome| {
            bits(
                evidence
                    .iter()
                    .map(|shown| shown.proves_run && shown.outcome == Some(outcome)),
            )
        };
        facts.passed = showing(Outcome::Passed);
        facts.failed =
            showing(Outcome::Failed) | bits(evidence.iter().map(|shown| shown.is_missing));
        case.suggested = follow(&facts).unwrap_or(case.given_runs);
        case
    }

    fn judgement(&self) -> Judgement {
        let plan = &self.analysis.plan;
        let named = || (0..plan.outputs.len()).filter(|index| plan.outputs[*index].is_named);
        let checks: Vec<Verdict> = named()
            .map(|index| self.verdict(index, &self.evidence.checks[index]))
            .collect();
        let may_have_happened = |index| {
            (bit(index) == 0 || self.given_runs.written & bit(index) != 0)
                && self.evidence.changed[index] != Some(false)
        };
        let has = |status| checks.iter().any(|verdict| verdict.status == status);
        let mut unnamed = self.unnamed(has(Status::Failed) || has(Status::Inconclusive));
        if plan.has_unread_part && !self.ran_nothing {
            let verdict = if self.evidence.has_failure && !has(Status::Failed) {
                Verdict::known(Status::Failed, Basis::Output)
            } else {
                Verdict::inconclusive(Reason::Ambiguous)
            };
            unnamed.push(unread(self.analysis, verdict));
        }
        Judgement {
            shown: named()
                .map(|index| self.evidence.checks[index].shown.clone())
                .collect(),
            writes: (0..self.analysis.writes.len())
                .map(may_have_happened)
                .collect(),
            reported: self
                .evidence
                .changed
                .iter()
                .map(|changed| *changed == Some(true))
                .collect(),
            checks,
            unnamed,
        }
    }

    fn verdict(&self, index: usize, shown: &OutputEvidence) -> Verdict {
        let verdict = self.status(index, shown);
        if verdict.status == Status::Succeeded && shown.is_cached {
            verdict.because(Reason::Cached)
        } else {
            verdict
        }
    }

    fn status(&self, index: usize, shown: &OutputEvidence) -> Verdict {
        let check = &self.analysis.plan.invocations[index];
        let surely_ran = self.given_runs.skipped & bit(index) == 0;
        let may_be_the_cause = shown.is_silent && self.failed_in_silence && !check.masked;
        let outcome = shown
            .outcome
            .filter(|_| (surely_ran || !shown.needs_run) && !may_be_the_cause);
        let by_output = |status| {
            let verdict = Verdict::known(status, Basis::Output);
            if check.masked {
                verdict.because(Reason::Masked)
            } else {
                verdict
            }
        };
        let by_flow = |status| match self.proved.only(index) {
            Some(_) => Verdict::known(status, Basis::ExitCode),
            None => by_output(status),
        };
        let ambiguous = Verdict::inconclusive(Reason::Ambiguous);
        if let (Some(reason), false) = (self.stopped, check.masked) {
            return Verdict::inconclusive(reason);
        }
        match (self.given_runs.only(index), outcome) {
            (Some(CheckResult::Skipped), _) if shown.proves_run => ambiguous,
            (Some(CheckResult::Skipped), _) => Verdict {
                reason: None,
                ..by_flow(Status::NotRun)
            },
            (Some(CheckResult::Passed), _) if shown.is_missing => ambiguous,
            _ if shown.is_missing => {
                Verdict::known(Status::NotRun, Basis::Output).because(Reason::NotFound)
            }
            (_, Some(Outcome::NoTests)) => Verdict::NO_TESTS,
            (Some(CheckResult::Failed), None) if shown.may_be_missing => ambiguous,
            (Some(CheckResult::Failed), _) => by_flow(Status::Failed),
            (Some(CheckResult::Passed), Some(Outcome::Failed)) if shown.ends_passing => ambiguous,
            (_, Some(Outcome::Failed)) => by_output(Status::Failed),
            (Some(CheckResult::Passed), _) => match shown.doubt {
                Some(Outcome::NoTests) => Verdict::NO_TESTS,
                Some(_) => ambiguous,
                None => by_flow(Status::Succeeded),
            },
            (None, Some(Outcome::Passed))
                if self.analysis.unanalysed.is_none()
                    && self.given_runs.passed & bit(index) != 0 =>
            {
                by_output(Status::Succeeded)
            }
            (None, _) => match self.suggested.only(index) {
                Some(CheckResult::Failed) if !shown.may_be_missing => by_output(Status::Failed),
                Some(CheckResult::Skipped) => Verdict::known(Status::NotRun, Basis::Output),
                _ => Verdict::inconclusive(self.doubt(check)),
            },
        }
    }

    fn doubt(&self, check: &Invocation) -> Reason {
        let is_masked = check.masked && self.analysis.unanalysed.is_none();
        self.stopped.unwrap_or(if is_masked {
            Reason::Masked
        } else {
            Reason::Ambiguous
        })
    }
}

/// The exit codes of `timeout`, and of a process ended by SIGHUP, SIGINT, SIGKILL, SIGPIPE or
/// SIGTERM. A crash is a failure.
fn stop_reason(plan: &Plan, code: i32) -> Option<Reason> {
    match code {
        124 if plan
            .outputs
            .iter()
            .any(|output| output.printer.timing.killable) =>
        {
            Some(Reason::Timeout)
        }
        129 | 130 | 137 | 141 | 143 => Some(Reason::Signal),
        _ => None,
    }
}

fn utility_failed(
    utility: &Utility,
    plan: &Plan,
    text: &str,
    sees_all_errors: bool,
) -> Option<bool> {
    let is_unique = || {
        plan.utilities
            .iter()
            .filter(|other| other.proof == utility.proof)
            .count()
            == 1
    };
    if !text.contains(&utility.complaint) {
        (sees_all_errors && utility.is_visible).then_some(false)
    } else {
        utility
            .proof
            .as_ref()
            .filter(|proof| text.contains(*proof) && is_unique())
            .map(|_| true)
    }
}
