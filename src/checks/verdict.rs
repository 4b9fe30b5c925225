//! Weighs a command's exit code and output into a verdict on each of its checks.

use std::sync::LazyLock;

use regex::Regex;

use super::flow::step::{CheckResult, Facts, PossibleResults, bit, bits};
use super::output::Outcome;
use super::output::evidence::{self, OutputEvidence, Printed};
use super::plan::{Plan, Utility};
use super::{Analysis, Basis, Invocation, Judgement, Reason, Status, Verdict, flow};
use crate::shell::{Ending, Kept, Output};

/// An error of bash itself, after which a command may have failed without running. In a function
/// it goes by another name.
static BASH_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^((/[!-~]*/)?(ba|da|z)?sh|environment|main): ").expect("a valid pattern")
});
/// A program did not start, which leaves `$LASTEXITCODE` as it was.
static PWSH_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("is not recognized as |CommandNotFound|ParserError|ResourceUnavailable")
        .expect("a valid pattern")
});
/// PowerShell 7 names the cmdlet that failed, and 5.1 adds a category in any language.
static CMDLET_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("-(Location|Item|ChildItem|Content|[Ff]ile|Object): |CategoryInfo +: [^N]")
        .expect("a valid pattern")
});

pub fn judge(analysis: &Analysis, ending: Ending, output: &Output) -> Judgement {
    let everywhere = |verdict, written| Judgement {
        checks: vec![verdict; analysis.checks.len()],
        writes: vec![written; analysis.writes.len()],
    };
    let mut judgement = match ending {
        Ending::Rejected => everywhere(
            Verdict::known(Status::NotRun, Basis::ToolResult).because(Reason::Rejected),
            false,
        ),
        Ending::Running => everywhere(Verdict::RUNNING, true),
        // A runner that is stopped may report the tests that it broke off as failures.
        Ending::TimedOut => everywhere(Verdict::inconclusive(Reason::Timeout), true),
        Ending::Signalled => everywhere(Verdict::inconclusive(Reason::Signal), true),
        Ending::Cancelled => everywhere(Verdict::inconclusive(Reason::Cancelled), true),
        Ending::Exited(code) => Case::new(analysis, Some(code), output).judgement(),
        Ending::SandboxDenied | Ending::Unmarked | Ending::Unknown => {
            Case::new(analysis, None, output).judgement()
        }
    };
    if output.kept == Kept::Part {
        // Output that lacks its end can show a failure, but never that there was none.
        for verdict in &mut judgement.checks {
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
    evidence: Vec<OutputEvidence>,
    /// What the exit code proves.
    proved: PossibleResults,
    /// What also follows from knowing that some checks ran.
    given_runs: PossibleResults,
    /// What also follows if checks exited as their summaries suggest. It never proves a success.
    suggested: PossibleResults,
}

impl<'a> Case<'a> {
    fn new(analysis: &'a Analysis, code: Option<i32>, output: &Output) -> Self {
        let plan = &analysis.plan;
        let text = [output.stdout.as_str(), &output.stderr].join("\n");
        let stopped = code.and_then(|code| stop_reason(plan, code));
        let printed = Printed {
            text: &text,
            truncated: output.kept != Kept::All,
            broken_off: code.is_none() || stopped.is_some(),
        };
        let evidence = if analysis.checks.is_empty() {
            Vec::new()
        } else {
            evidence::gather(&analysis.checks, plan, printed)
        };
        let pwsh_complained = plan.is_pwsh && PWSH_ERROR.is_match(&text);
        let bash_complained = BASH_ERROR.is_match(&text);
        let failing = match code {
            _ if stopped.is_some() || pwsh_complained => None,
            Some(0) => Some(false),
            // Not executable, and not found.
            Some(126 | 127) | None => None,
            Some(_) => (!bash_complained).then_some(true),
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
        let closes = plan
            .outputs
            .iter()
            .map(|output| output.stdout.filter.closes || output.stderr.filter.closes);
        let facts = Facts {
            lenient: plan.lenient,
            interruptible: bits(closes),
            stderr_fails: plan.is_pwsh && text.contains("NativeCommandError"),
            utility_failed: &utility_failed,
            ..Facts::default()
        };
        let mut case = Self {
            analysis,
            stopped,
            evidence,
            proved: PossibleResults::ANY,
            given_runs: PossibleResults::ANY,
            suggested: PossibleResults::ANY,
        };
        if analysis.unanalysed.is_none() {
            case.follow(facts, failing);
        }
        case
    }

    /// Where the facts fit no path, something happened that the plan lacks, and they prove nothing.
    fn follow(&mut self, mut facts: Facts<'_>, failing: Option<bool>) {
        let results =
            |facts: &Facts<'_>| flow::possible_results(&self.analysis.plan, facts, failing);
        let Some(proved) = results(&facts) else {
            return;
        };
        (self.proved, self.given_runs, self.suggested) = (proved, proved, proved);
        if (0..self.evidence.len()).all(|index| proved.only(index).is_some()) {
            return;
        }
        let showing = |outcome| {
            bits(
                self.evidence
                    .iter()
                    .map(|shown| shown.proves_run && shown.outcome == Some(outcome)),
            )
        };
        facts.known_to_run = bits(self.evidence.iter().map(|shown| shown.proves_run));
        self.given_runs = results(&facts).unwrap_or(proved);
        (facts.passed, facts.failed) = (showing(Outcome::Passed), showing(Outcome::Failed));
        self.suggested = results(&facts).unwrap_or(self.given_runs);
    }

    fn judgement(&self) -> Judgement {
        let checks = self.analysis.checks.iter().enumerate();
        let may_have_happened = |index| bit(index) == 0 || self.proved.written & bit(index) != 0;
        Judgement {
            checks: checks
                .map(|(index, check)| self.verdict(index, check))
                .collect(),
            writes: (0..self.analysis.writes.len())
                .map(may_have_happened)
                .collect(),
        }
    }

    fn verdict(&self, index: usize, check: &Invocation) -> Verdict {
        let shown = self.evidence[index];
        let surely_ran = self.given_runs.skipped & bit(index) == 0;
        let outcome = shown.outcome.filter(|_| surely_ran || !shown.needs_run);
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
        let no_tests = Verdict::known(Status::Inconclusive, Basis::Output).because(Reason::NoTests);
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
            (_, Some(Outcome::NoTests)) => no_tests,
            (Some(CheckResult::Failed), _) => by_flow(Status::Failed),
            (Some(CheckResult::Passed), Some(Outcome::Failed)) if shown.ends_passing => ambiguous,
            (_, Some(Outcome::Failed)) => by_output(Status::Failed),
            (Some(CheckResult::Passed), _) => match shown.doubt {
                Some(Outcome::NoTests) => no_tests,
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
                Some(CheckResult::Failed) => by_output(Status::Failed),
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
        124 if plan.outputs.iter().any(|output| output.timing.killable) => Some(Reason::Timeout),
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
