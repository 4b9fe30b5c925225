//! How much of a check's output was in view, and whether that is enough for its pass.
//!
//! A passing summary counts only if all of this holds:
//!
//! - The end of the output reached DSH. `tail`, `tee` and a log that the line reads back keep the
//!   end. So do a `head` that cut nothing, and a `grep` that would let every failure through.
//! - The summary can be told from those of other checks, by its format or its order.
//! - No command beside the check shows text, as `cat notes.md` does, or runs a script.
//! - No error message follows the summary, and the check is not in a loop.
//! - Under `timeout` or `&`, the summary closes the run. Those of `go test` and of most `cargo
//!   test` runs do not.
//! - For a shell script, tox or `npm test --workspaces`, which go on after a failure, nothing was
//!   cut.
//!
//! Some tools print a failure above a summary that does not repeat it, so after a cut their pass
//! needs more in view:
//!
//! | Tool | A cut could hide | Needed in view |
//! |---|---|---|
//! | pytest, Jest, Bun, Playwright | A missed coverage threshold, an interrupt or a list of failures | About two lines above the summary |
//! | `node:test` | A file with no test, which counts as a pass | A passing test's own line, or a count of suites |
//! | `dotnet build` | A build that fails with 0 errors | The verdict, or a count of warnings |
//! | A .NET solution, ExUnit, Maven or Gradle modules, TAP with suites, Prettier, `ruff format`, golangci-lint, webpack, AVA, Bats | An earlier failure | The start |

use super::Case;
use crate::checks::Category;
use crate::checks::catalog::{Prints, Silence};
use crate::checks::output::route::{Passage, Route, Sight};
use crate::checks::output::{
    Extent, Kind, Outcome, Streams, Summary, View, hints, overall, read_lines,
};
use crate::checks::package_scripts::may_fail_after_its_tests;

impl Case<'_> {
    fn passage_of(&self, route: Route) -> Passage {
        let mut passage = route.filter.giving(self.line_count);
        if self.printed.truncated {
            passage = route.filter.worst;
            passage.sight = passage.sight.max(Sight::Tail);
        }
        passage
    }

    /// What became of both streams.
    pub(super) fn passage(&self) -> Passage {
        let printer = &self.output.printer;
        self.passage_of(printer.stdout)
            .and(self.passage_of(printer.stderr))
    }

    /// How much was seen of the streams on which a tool's failure would show.
    pub(super) fn sight_of(&self, streams: Streams) -> Sight {
        match streams {
            Streams::Stdout if !self.delegates() => {
                self.passage_of(self.output.printer.stdout).sight
            }
            Streams::Stderr if !self.delegates() => {
                self.passage_of(self.output.printer.stderr).sight
            }
            _ => self.passage().sight,
        }
    }

    pub(super) fn patterns(&self) -> u64 {
        self.output.printer.stdout.filter.patterns | self.output.printer.stderr.filter.patterns
    }

    /// Whether something may have stopped it before its end.
    pub(super) fn may_be_cut_short(&self) -> bool {
        self.output.printer.timing.killable || self.printed.broken_off || self.passage().closes
    }

    /// Whether a passing summary is the last word on the check.
    pub(super) fn shows_the_end(&self, sight: Sight, kind: Kind) -> bool {
        let own = &self.attributed.own;
        let mut vouching = own
            .iter()
            .filter(|summary| [kind, Kind::Tasks].contains(&summary.format.kind));
        let closes_itself = !self.delegates()
            && !self.output.printer.timing.interruptible
            && vouching
                .clone()
                .all(|summary| summary.extent == Extent::Run);
        let worst = if self.output.prints == Prints::KeepsGoing && !self.sums_up_tasks() {
            Sight::Whole
        } else {
            Sight::Tail
        };
        sight <= worst
            && !self.output.printer.timing.repeats
            && (sight == Sight::Whole || self.passes_within_its_tail(kind))
            && !hints::has_error(self.section.trailing())
            && !(self.may_fail_unannounced() && self.script.is_some_and(may_fail_after_its_tests))
            && (closes_itself || !self.may_be_cut_short())
            && (self.patterns() == 0
                || vouching.all(|summary| self.counts_through_grep(summary, sight)))
    }

    /// Whether the check runs tests through a task runner that, like npm, is silent when its script fails.
    pub(super) fn may_fail_unannounced(&self) -> bool {
        self.output.category == Category::Test
            && self.output.silence != Silence::PassesAtTheEnd
            && !self.sums_up_tasks()
    }

    fn sums_up_tasks(&self) -> bool {
        (self.attributed.own.last()).is_some_and(|last| last.format.kind == Kind::Tasks)
    }

    /// A pass may need the lines above its summary, and those beyond its `tail` are a neighbour's.
    fn passes_within_its_tail(&self, kind: Kind) -> bool {
        let is_own = |format| {
            self.attributed
                .own
                .iter()
                .any(|summary| summary.format == format)
        };
        let last = self
            .section
            .reading
            .lines
            .iter()
            .rfind(|(_, format)| is_own(*format));
        let kept = self.output.printer.stdout.filter.lines;
        let Some(lines) = last
            .map(|(line, _)| &self.section.lines[..=*line])
            .filter(|lines| kept > 0 && lines.len() > kept)
        else {
            return true;
        };
        let reading = read_lines(&self.section.lines[lines.len() - kept..]);
        let own = Vec::from_iter(
            reading
                .summaries
                .into_iter()
                .filter(|summary| is_own(summary.format)),
        );
        self.output.is_one_part || overall(&own, kind, View::Tail) == Some(Outcome::Passed)
    }

    /// Whether a failure would have got through the filter as this pass did.
    fn counts_through_grep(&self, summary: &Summary, sight: Sight) -> bool {
        let gets_through = |sample: &&str| {
            let patterns = self.plan.patterns.iter().enumerate();
            let used = patterns.filter(|(index, _)| self.patterns() >> index & 1 == 1);
            !used
                .fold(sample.lines().collect(), |lines, (_, pattern)| {
                    pattern.keep(lines)
                })
                .is_empty()
        };
        match summary.details.failure_samples {
            _ if summary.outcome == Outcome::NoTests => true,
            Some(samples) if !self.delegates() => {
                samples.is_empty() || (sight == Sight::Whole && samples.iter().all(gets_through))
            }
            _ => false,
        }
    }
}
