//! Weighs what a check printed, or left unprinted, against how much of that was in view.

mod no_summary;
mod sight;

use std::collections::{BTreeSet, HashSet};

use super::attribution::{Attributed, attribute};
use super::echoes::Seen;
use super::missing::{self, Missing};
use super::route::Sight;
use super::section::{self, Printed, Section};
use super::{Extent, Kind, Outcome, Summary, View, deciding, excerpt, narrowing, script};
use crate::checks::catalog::{GIT_HOOK, Prints, UNKNOWN_PROGRAM};
use crate::checks::plan::{CheckOutput, Plan, Printer};
use crate::checks::{Analysis, Category, Counts, Invocation, Shown, analyze};
use crate::shell::Shell;

/// The lines of make's output that are tried as commands.
const MAX_RECIPE_LINES: usize = 16;
const MAX_RECIPE_BYTES: usize = 512;

/// What the output says about one check.
#[derive(Clone, Debug, Default)]
pub struct OutputEvidence {
    /// A pass stands here only if nothing could have hidden a failure.
    pub outcome: Option<Outcome>,
    /// No other command could have printed its summaries, so it did run.
    pub proves_run: bool,
    /// It holds only if the check is known to have run.
    pub needs_run: bool,
    /// A failure, or a run of no tests, may be this check's, even if it exited 0.
    pub doubt: Option<Outcome>,
    /// Its pass rests on what it did not print.
    pub is_silent: bool,
    /// A failure that no check is known to have printed may be its own.
    pub is_suspect: bool,
    /// A test runner, type checker or linter that it started has failed.
    pub has_failing_runner: bool,
    /// Its last summary is a pass, whatever stands above it.
    pub ends_passing: bool,
    /// Its program, or what that was to start, is not there.
    pub is_missing: bool,
    /// Something that it names is said to be missing, though maybe not for it.
    pub may_be_missing: bool,
    pub is_cached: bool,
    pub shown: Shown,
}

/// What the output says about a whole line.
pub struct Evidence {
    /// For each check of the plan.
    pub checks: Vec<OutputEvidence>,
    /// For a check without a name, as each category that it printed summaries of.
    pub unnamed: Vec<(usize, Category, OutputEvidence)>,
    /// For each write, whether it changed anything, where its program said so.
    pub changed: Vec<Option<bool>>,
    /// Some test runner, type checker or linter reports a failure.
    pub has_failure: bool,
}

pub fn gather(plan: &Plan, printed: &Printed<'_>, echoes: &[Seen]) -> Evidence {
    let sections = section::split(plan, printed, echoes);
    let readings = || sections.iter().map(|section| &section.reading);
    let mut evidence = Evidence {
        checks: vec![OutputEvidence::default(); plan.outputs.len()],
        unnamed: Vec::new(),
        changed: super::changes::changed(plan, printed, readings()),
        has_failure: readings()
            .flat_map(|reading| &reading.summaries)
            .any(is_runner_failure),
    };
    let echoed: HashSet<&str> = plan.echoed.lines().map(str::trim_end).collect();
    for section in sections.iter().filter(|section| !section.checks.is_empty()) {
        let mut attributed = attribute(plan, section);
        let missing = missing::find(&section.lines);
        let delegates = |index: &&usize| {
            let check = &plan.invocations[**index];
            check.is_task && ![GIT_HOOK, UNKNOWN_PROGRAM].contains(&check.runner)
        };
        let has_one_script = section.checks.iter().filter(delegates).count() == 1;
        for index in &section.checks {
            let lines = section.lines_of(*index, plan);
            let line_count = section.line_count - (section.lines.len() - lines.len());
            let (script, mut lines) = script::separate(&lines);
            lines.retain(|line| !echoed.contains(line));
            let script = (script.as_ref()).filter(|_| has_one_script && delegates(&index));
            let output = plan.outputs[*index];
            let step = script.and_then(only_step);
            let runner = step.filter(|_| output.prints == Prints::Delegated);
            if !output.printer.timing.repeats {
                attributed[*index].drop_quoted_failures(runner.unwrap_or(&output));
            }
            let case = |output| Case {
                plan,
                printed,
                section,
                index: *index,
                output,
                attributed: &attributed[*index],
                script,
                lines: &lines,
                line_count,
                missing: &missing,
            };
            evidence.checks[*index] = case(output).weigh();
            if output.is_named {
                continue;
            }
            let own = &attributed[*index].own;
            let has_failed = own.iter().any(is_runner_failure);
            for category in [Category::Typecheck, Category::Lint, Category::Test] {
                let output = CheckOutput { category, ..output };
                let is_of_kind = |summary: &Summary| Some(summary.format.kind) == output.kind();
                // A process that failed has failed in the kinds that say so.
                let is_evident = own.iter().any(|summary| {
                    is_of_kind(summary) && (!has_failed || is_runner_failure(summary))
                });
                if is_evident {
                    evidence
                        .unnamed
                        .push((*index, category, case(output).weigh()));
                }
            }
        }
    }
    evidence
}

/// The tool of a script that runs nothing else.
fn only_step(script: &Analysis) -> Option<&CheckOutput> {
    match &script.plan.outputs[..] {
        [only] if script.programs.is_empty() && !only.prints.delegates() => Some(only),
        _ => None,
    }
}

fn is_failure(summary: &Summary) -> bool {
    summary.outcome == Outcome::Failed
}

/// Many commands compile on their way, or run tasks, and are no checks for that.
fn is_runner_failure(summary: &Summary) -> bool {
    is_failure(summary)
        && matches!(
            summary.format.kind,
            Kind::Test | Kind::Typecheck | Kind::Lint
        )
}

/// One check in its section of the output.
struct Case<'a> {
    plan: &'a Plan,
    printed: &'a Printed<'a>,
    section: &'a Section<'a>,
    index: usize,
    output: CheckOutput,
    attributed: &'a Attributed,
    /// What its task runner said that it runs.
    script: Option<&'a Analysis>,
    /// The section without echoes, its neighbours' summaries and what task runners say of themselves.
    lines: &'a [&'a str],
    /// The most lines that it can have printed.
    line_count: usize,
    missing: &'a [Missing<'a>],
}

impl Case<'_> {
    fn weigh(&self) -> OutputEvidence {
        let Attributed {
            own, is_suspect, ..
        } = self.attributed;
        let Printer {
            stdout,
            stderr,
            timing,
            ..
        } = self.output.printer;
        let kind =
            (self.output.kind().or_else(|| self.kind_of_only_step())).unwrap_or(Kind::Script);
        let sight = own
            .iter()
            .map(|summary| self.sight_of(summary.format.streams))
            .max();
        let sight = sight.unwrap_or(self.passage().sight);
        let view = if sight == Sight::Whole {
            View::Whole
        } else {
            View::Tail
        };
        let stated = match super::overall(own, kind, view) {
            None | Some(Outcome::Passed)
                if self.output.is_named
                    && self.output.category != Category::Build
                    && self.script.is_some_and(|script| script.plan.is_idle) =>
            {
                Some(Outcome::NoTests)
            }
            Some(Outcome::Passed) if *is_suspect || !self.shows_the_end(sight, kind) => None,
            // pnpm reports the exit code with which a runner says that it found no tests.
            Some(Outcome::Failed) if self.found_no_tests() => Some(Outcome::NoTests),
            None if self.ran_nothing() => Some(Outcome::NoTests),
            outcome => outcome,
        };
        let doubt = self.attributed.doubt.or_else(|| self.lacks_a_result());
        let passes_in_silence = stated.is_none() && doubt.is_none() && self.passes_in_silence();
        let via_file = stdout.via_file || stderr.via_file;
        let proves_run = self.attributed.proves_run && !via_file;
        let outcome = stated.or(passes_in_silence.then_some(Outcome::Passed));
        OutputEvidence {
            outcome,
            proves_run: proves_run && !timing.repeats,
            needs_run: via_file || (!proves_run && outcome == Some(Outcome::Passed)),
            doubt,
            is_silent: passes_in_silence,
            is_suspect: *is_suspect,
            has_failing_runner: own.iter().any(is_runner_failure),
            ends_passing: own
                .last()
                .is_some_and(|last| last.outcome == Outcome::Passed),
            is_missing: self.is_missing(),
            may_be_missing: self
                .missing
                .iter()
                .any(|missing| missing.is_named_by(&self.plan.invocations[self.index])),
            is_cached: self.is_cached(kind, view),
            shown: self.shown(kind, view),
        }
    }

    /// A `check` script that runs a single tool has that tool's result.
    fn kind_of_only_step(&self) -> Option<Kind> {
        only_step(self.script.filter(|_| self.output.is_named)?)?.kind()
    }

    fn delegates(&self) -> bool {
        self.output.prints.delegates()
    }

    fn has_pass(&self) -> bool {
        let Attributed { own, shared, .. } = self.attributed;
        own.iter().chain(shared).any(|summary| {
            summary.outcome == Outcome::Passed
                && (summary.format.kind == Kind::Tasks
                    || self
                        .output
                        .kind()
                        .is_none_or(|kind| kind == summary.format.kind))
        })
    }

    /// The one check of its category that its script runs, with what is known of that check's output.
    fn runner(&self) -> Option<(&Invocation, &CheckOutput)> {
        let plan = &self.script?.plan;
        let mut checks = plan
            .invocations
            .iter()
            .zip(&plan.outputs)
            .filter(|(_, output)| {
                output.category == self.output.category || output.category == Category::Check
            });
        checks
            .next()
            .filter(|(_, output)| output.is_named && checks.next().is_none())
    }

    /// The one command in its output that starts a runner whose summary is there. Make prints those.
    fn recipe(&self) -> Option<Invocation> {
        let is_command = |line: &&&str| {
            line.len() < MAX_RECIPE_BYTES
                && line.starts_with(|first: char| first.is_ascii_lowercase() || first == '.')
        };
        let lines = self.lines.iter().filter(is_command).take(MAX_RECIPE_LINES);
        let is_heard = |check: &Invocation| {
            self.attributed
                .own
                .iter()
                .any(|summary| check.format == Some(summary.format.name))
        };
        let mut checks = lines
            .flat_map(|line| analyze(line, Shell::Bash).checks)
            .filter(|check| check.category == self.output.category && is_heard(check));
        checks.next().filter(|_| checks.next().is_none())
    }

    fn is_cached(&self, kind: Kind, view: View) -> bool {
        let Attributed { own, shared, .. } = self.attributed;
        let passes = |kind| {
            Vec::from_iter(own.iter().chain(shared).filter(|summary| {
                summary.format.kind == kind && summary.outcome == Outcome::Passed
            }))
        };
        let is_replay = |passes: Vec<&Summary>| {
            !passes.is_empty()
                && passes.iter().all(|summary| {
                    summary.details.is_cached
                        && (view == View::Whole || summary.extent == Extent::Run)
                })
        };
        is_replay(passes(Kind::Tasks)) || is_replay(passes(kind))
    }

    fn shown(&self, kind: Kind, view: View) -> Shown {
        let of_kind = || {
            self.attributed
                .own
                .iter()
                .filter(|summary| summary.format.kind == kind)
        };
        let is_all = (view == View::Whole && self.patterns() == 0)
            || (!self.delegates() || of_kind().count() == 1)
                && of_kind().all(|summary| summary.extent == Extent::Run);
        let add = |sum: Counts, more: Counts| Counts {
            passed: sum.passed.saturating_add(more.passed),
            failed: sum.failed.saturating_add(more.failed),
            skipped: sum.skipped.saturating_add(more.skipped),
        };
        let counts = of_kind()
            .filter_map(|summary| summary.details.counts)
            .reduce(add);
        let formats = |outcome| {
            let is_chosen = |summary: &&Summary| {
                summary.outcome == outcome && summary.format.kind != Kind::Script
            };
            BTreeSet::from_iter(
                self.attributed
                    .own
                    .iter()
                    .filter(is_chosen)
                    .map(|summary| summary.format.name),
            )
        };
        let is_make = self.plan.invocations[self.index].runner == "make";
        let script = match self.runner() {
            Some((check, _)) => Some(check.clone()),
            None => is_make.then(|| self.recipe()).flatten(),
        };
        let printed = self
            .script
            .map_or(script.as_slice(), |script| &script.checks);
        let summaries = [&self.attributed.own[..], &self.attributed.shared].concat();
        let duration = super::duration::reported(self.section, &self.attributed.own);
        let is_test = self.output.category == Category::Test;
        let is_filtered = is_test && summaries.iter().any(|it| it.details.is_filtered);
        Shown {
            is_part: is_filtered
                || narrowing::narrows(printed, self.output.category)
                || (is_test && narrowing::skips_most(&summaries, is_all)),
            is_filtered,
            may_fail_unannounced: self.may_fail_unannounced(),
            line: deciding::line(self.section, &self.attributed.own, kind),
            excerpt: (formats(Outcome::Passed).is_empty() || !formats(Outcome::Failed).is_empty())
                .then(|| excerpt::of(self.lines))
                .flatten(),
            counts: counts
                .filter(|_| is_all && kind == Kind::Test && !self.output.printer.timing.repeats),
            duration_ms: duration.map(|it| it.0),
            times_start_up: duration.is_some_and(|it| it.1),
            rewrote_snapshots: kind == Kind::Test && self.section.reading.rewrote_snapshots,
            passed: formats(Outcome::Passed).into_iter().collect(),
            failed: formats(Outcome::Failed).into_iter().collect(),
            script: script.map(Box::new),
        }
    }
}
