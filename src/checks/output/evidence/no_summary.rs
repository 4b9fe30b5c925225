//! What it means that a check printed no result: a pass in silence, a run that did not finish, or
//! nothing to run.

use super::{Case, is_failure};
use crate::checks::Category;
use crate::checks::catalog::{DECLARED, Prints, Silence};
use crate::checks::flow::step::bit;
use crate::checks::output::attribution::Attributed;
use crate::checks::output::missing::Missing;
use crate::checks::output::route::Sight;
use crate::checks::output::{Extent, Format, Kind, Outcome, Summary, hints};
use crate::checks::plan::{CheckOutput, Printer};

/// pnpm follows its report of a failure with a line or two.
const CLOSING_LINES: usize = 3;
/// The silent tools whose every failure prints a finding, an error or the tool's name. Others, such
/// as `go vet`, may complain in any words.
const MARKS_EVERY_FAILURE: [&str; 2] = ["tsc", "eslint"];

impl Case<'_> {
    pub(super) fn found_no_tests(&self) -> bool {
        let own = &self.attributed.own;
        let mut of_runners = own
            .iter()
            .filter(|summary| summary.format.kind != Kind::Script)
            .peekable();
        of_runners.peek().is_some()
            && of_runners
                .all(|summary| (summary.outcome, summary.extent) == (Outcome::NoTests, Extent::Run))
    }

    /// A task runner found nothing to do. For a build that means it is up to date.
    pub(super) fn ran_nothing(&self) -> bool {
        let lines = &self.section.lines;
        self.delegates()
            && !self.has_pass()
            && (hints::found_no_task(lines)
                || (self.output.category != Category::Build && hints::found_nothing_to_do(lines)))
    }

    /// Why exit code 0 would not be enough.
    pub(super) fn lacks_a_result(&self) -> Option<Outcome> {
        let reading = &self.section.reading;
        let is_own = |format: &Format| self.output.prints.may_print(*format);
        if self.has_pass() {
            return None;
        }
        // Make says so when it ignores an error.
        if reading
            .doubted
            .iter()
            .any(|format| format.kind == Kind::Script && is_own(format))
        {
            return Some(Outcome::Failed);
        }
        let runner = self
            .runner()
            .map_or(self.output.prints, |(_, runner)| runner.prints);
        let sums_up = match runner {
            Prints::Own(formats) => formats.iter().find(|format| format.kind == Kind::Test),
            _ => None,
        };
        let printer = &self.output.printer;
        let is_in_view = match sums_up {
            Some(format) => self.sight_of(format.streams) <= Sight::Tail,
            None => self.passage().sight == Sight::Whole,
        } && self.patterns() == 0
            && !self.printed.truncated;
        let is_unfinished = reading.unfinished.iter().any(is_own);
        // The line may print a log only after a failure, so some of it must be there.
        let is_shown = !(printer.stdout.via_file || printer.stderr.via_file)
            || is_unfinished
            || self.script.is_some();
        // Gradle's `check` and Maven's `verify` run the tests.
        let tests = self.output.category == Category::Test
            || (self.output.category == Category::Check && sums_up.is_some());
        if !(tests && is_in_view && is_shown) {
            None
        } else if is_unfinished {
            Some(Outcome::Failed)
        } else if self.shows_testing(sums_up.is_some()) || (sums_up.is_none() && self.is_declared())
        {
            None
        } else {
            Some(if sums_up.is_some() {
                Outcome::Failed
            } else {
                Outcome::NoTests
            })
        }
    }

    /// The config says that it tests.
    fn is_declared(&self) -> bool {
        self.plan.invocations[self.index].runner == DECLARED
    }

    /// For a run without a summary of its own.
    fn shows_testing(&self, needs_total: bool) -> bool {
        !self.attributed.lacks_a_summary && hints::shows_tests(self.lines, needs_total)
    }

    pub(super) fn passes_in_silence(&self) -> bool {
        let Printer {
            stdout,
            stderr,
            timing,
            ..
        } = self.output.printer;
        let Attributed {
            own, is_suspect, ..
        } = self.attributed;
        let sight = self.passage().sight;
        let kept_lines = stdout.filter.lines.min(stderr.filter.lines);
        if sight > Sight::Tail
            || self.patterns() != 0
            || self.may_be_cut_short()
            || stdout.via_file
            || stderr.via_file
            || *is_suspect
        {
            return false;
        }
        let runs_only_silent_tools = self.script.is_some_and(|script| {
            let is_silent = |output: &CheckOutput| {
                output.silence == Silence::Passes && output.printer.is_direct()
            };
            script.unanalysed.is_none()
                && !script.checks.is_empty()
                && script.plan.bystanders.is_empty()
                && script.plan.outputs.iter().all(is_silent)
        });
        // `tail` can leave only the blank line that ends a report.
        let is_all = sight == Sight::Whole
            || (runs_only_silent_tools && self.output.prints == Prints::Delegated)
            || (kept_lines > 0
                && !self.printed.truncated
                && self.section.line_count == self.section.lines.len());
        let is_silent = (self.output.silence == Silence::Passes || runs_only_silent_tools)
            && is_all
            && own.is_empty()
            && !self
                .section
                .reading
                .summaries
                .iter()
                .any(|summary| self.is_unclaimed_failure(summary))
            && (self.lines.is_empty() || (sight == Sight::Whole && self.hears_only_neighbours()));
        let announces_nothing = self.output.silence == Silence::PassesAtTheEnd
            && (sight == Sight::Whole || kept_lines >= CLOSING_LINES)
            && !timing.repeats
            && (self.script.is_some() || !self.lines.is_empty())
            && !self.section.reading.summaries.iter().any(is_failure)
            && !hints::has_error(self.lines)
            && self.missing.is_empty()
            && (self.output.category != Category::Test
                || self.has_pass()
                || self.shows_testing(true));
        is_silent || announces_nothing
    }

    /// Whether the lines beside a silent tool are those of git, or of a test runner as in `tsc; jest`.
    fn hears_only_neighbours(&self) -> bool {
        let name = self.plan.invocations[self.index].runner;
        let names_tool = |line: &&str| {
            (line.split(|it: char| !it.is_alphanumeric()))
                .any(|word| word.eq_ignore_ascii_case(name))
        };
        let is_passed_test =
            |it: &Summary| (it.format.kind, it.outcome) == (Kind::Test, Outcome::Passed);
        let shows_no_failure = || {
            MARKS_EVERY_FAILURE.contains(&name)
                && self.section.checks.len() > 1
                && self.section.reading.summaries.iter().any(is_passed_test)
                && self.missing.is_empty()
                && !hints::has_error(self.lines)
                && !self.lines.iter().any(names_tool)
        };
        self.plan.lenient & bit(self.index) == 0
            && (hints::lists_changes(self.lines) || shows_no_failure())
    }

    /// A neighbour's failure is of no concern to a silent tool, unless that can print the same.
    fn is_unclaimed_failure(&self, summary: &Summary) -> bool {
        is_failure(summary) && self.output.prints.may_print(summary.format)
    }

    /// No runner printed anything, and the message fits no other check.
    pub(super) fn is_missing(&self) -> bool {
        let Attributed { own, shared, .. } = self.attributed;
        let is_its_own = |missing: &Missing| {
            let checks = self.plan.invocations.iter().enumerate();
            let naming = Vec::from_iter(
                checks
                    .filter(|(_, check)| missing.is_named_by(check))
                    .map(|(index, _)| index),
            );
            match naming[..] {
                [] => self.section.checks.len() == 1 && missing.may_stop_any(self.delegates()),
                [only] => only == self.index,
                _ => false,
            }
        };
        let has_run = |summary: &Summary| {
            !matches!(summary.format.kind, Kind::Script | Kind::Tasks)
                && summary.outcome != Outcome::NoTests
        };
        !self.section.shows_text
            && !own.iter().chain(shared).any(has_run)
            && self.missing.iter().any(is_its_own)
    }
}
