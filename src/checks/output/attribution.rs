//! Works out which check printed which summary.

use super::route::{Route, Sight};
use super::section::Section;
use super::{Extent, Format, Kind, Outcome, Summary, hints};
use crate::checks::Category;
use crate::checks::catalog::{GIT_HOOK, Prints, UNKNOWN_PROGRAM};
use crate::checks::plan::{CheckOutput, Plan, Printer};

/// The summaries that concern one check.
#[derive(Default)]
pub struct Attributed {
    /// In order of appearance.
    pub own: Vec<Summary>,
    /// Those that it, or another check, may have printed.
    pub shared: Vec<Summary>,
    /// Several runs printed too few summaries.
    pub lacks_a_summary: bool,
    pub proves_run: bool,
    pub doubt: Option<Outcome>,
    /// A failure may be its own, or a pass another program's.
    pub is_suspect: bool,
}

impl Attributed {
    /// A runner closes its run with one count of tests. If that is a pass, a failing count above it
    /// is what a test printed, as in the tests of a reporter. Only the exit code can confirm that.
    pub fn drop_quoted_failures(&mut self, runner: &CheckOutput) {
        let (Prints::Own(formats), Some(&last)) = (runner.prints, self.own.last()) else {
            return;
        };
        let is_count = |it: &Summary| it.extent != Extent::Part && it.details.counts.is_some();
        let closes_passing = last.outcome == Outcome::Passed && formats.contains(&last.format);
        if closes_passing && is_count(&last) && !runner.printer.timing.repeats {
            // Some runners drive two frameworks, each with a count of its own.
            let is_quoted = |it: &mut Summary| {
                it.outcome == Outcome::Failed
                    && is_count(it)
                    && (it.format == last.format || !formats.contains(&it.format))
            };
            self.is_suspect |= self.own.extract_if(.., is_quoted).count() > 0;
        }
    }
}

struct Attribution<'a> {
    plan: &'a Plan,
    section: &'a Section<'a>,
    named: Vec<usize>,
    /// The programs that are checks only if they print a summary.
    unnamed: Vec<usize>,
}

/// One for each check of the plan. Those outside the section get nothing.
pub fn attribute(plan: &Plan, section: &Section<'_>) -> Vec<Attributed> {
    let (named, unnamed) = section
        .checks
        .iter()
        .partition(|index| plan.outputs[**index].is_named);
    let attribution = Attribution {
        plan,
        section,
        named,
        unnamed,
    };
    let summaries = &section.reading.summaries;
    let mut attributed: Vec<Attributed> =
        plan.outputs.iter().map(|_| Attributed::default()).collect();
    let mut owners = vec![Vec::new(); summaries.len()];
    let mut formats = Vec::new();
    for summary in summaries {
        if !formats.contains(&summary.format) {
            formats.push(summary.format);
            let places = Vec::from_iter(
                (0..summaries.len()).filter(|place| summaries[*place].format == summary.format),
            );
            attribution.share_out(&places, &mut owners, &mut attributed);
        }
    }
    for (summary, owners) in summaries.iter().zip(owners) {
        owners
            .into_iter()
            .for_each(|owner| attributed[owner].own.push(*summary));
    }
    for (output, attributed) in plan.outputs.iter().zip(&mut attributed) {
        let mut parts =
            (attributed.own.iter_mut()).filter(|it| Some(it.format.kind) == output.kind());
        if let (true, Some(only), None) = (output.is_one_part, parts.next(), parts.next()) {
            only.extent = Extent::Run;
        }
    }
    attributed
}

impl Attribution<'_> {
    /// Finds the owners of one tool's summaries, which stand at `places`.
    fn share_out(
        &self,
        places: &[usize],
        owners: &mut [Vec<usize>],
        attributed: &mut [Attributed],
    ) {
        let summaries = Vec::from_iter(
            places
                .iter()
                .map(|place| self.section.reading.summaries[*place]),
        );
        let format = summaries[0].format;
        let outputs = &self.plan.outputs;
        let named = |holds: &dyn Fn(&CheckOutput) -> bool| {
            Vec::from_iter(
                self.named
                    .iter()
                    .copied()
                    .filter(|index| holds(&outputs[*index])),
            )
        };
        let possible = [
            named(&|output| output.prints.may_print(format)),
            self.unnamed.clone(),
        ]
        .concat();
        let typical = named(&|output| is_typical(output, format));
        let candidates = if !typical.is_empty() {
            &typical
        } else if possible.is_empty() && format.kind == Kind::Script {
            // A launcher such as `pnpm exec` reports the failure of any program.
            &self.named
        } else if self.unnamed.is_empty() || format.kind == Kind::Script {
            &possible
        } else {
            &self.unnamed
        };
        let has_rivals = !typical.is_empty() && !self.unnamed.is_empty();
        let has_failure = summaries
            .iter()
            .any(|summary| summary.outcome == Outcome::Failed);
        let is_mixed = has_rivals && self.has_pass_and_failure(format.kind);
        let shares = (!self.section.shows_text && !is_mixed)
            .then(|| self.shares(candidates, &summaries))
            .flatten();
        if let Some(shares) = shares {
            for (place, share) in places.iter().zip(shares) {
                owners[*place] = share.to_vec();
            }
            for &index in candidates {
                attributed[index].proves_run |= possible.len() <= candidates.len()
                    && !has_rivals
                    && format.kind != Kind::Script;
                attributed[index].is_suspect |= has_rivals && self.may_lend_a_pass(&outputs[index]);
            }
            for &index in possible
                .iter()
                .filter(|index| outputs[**index].is_named && !candidates.contains(index))
            {
                attributed[index].is_suspect |= has_failure;
            }
            return;
        }
        for &index in if possible.is_empty() {
            &self.named
        } else {
            &possible
        } {
            attributed[index].is_suspect |= has_failure;
        }
        // Each run of such a tool closes with one summary, so with too few, one run has none.
        let lacks_one = summaries
            .iter()
            .all(|summary| summary.extent == Extent::Run)
            && summaries.len()
                < named(
                    &|output| matches!(output.prints, Prints::Own([own, ..]) if *own == format),
                )
                .len();
        for &index in candidates {
            let output = &outputs[index];
            attributed[index].lacks_a_summary |= lacks_one;
            if !lacks_one {
                attributed[index].shared.extend(&summaries);
            }
            if has_failure && output.prints.delegates() && typical.contains(&index) {
                attributed[index].doubt = Some(Outcome::Failed);
            } else if output.kind() == Some(format.kind)
                && may_lack_tests(&summaries, typical.len())
            {
                attributed[index].doubt.get_or_insert(Outcome::NoTests);
            }
        }
    }

    /// Two runs ended differently, so more than one program has printed summaries.
    fn has_pass_and_failure(&self, kind: Kind) -> bool {
        let mut of_kind = self
            .section
            .reading
            .summaries
            .iter()
            .filter(|summary| summary.format.kind == kind);
        of_kind
            .clone()
            .any(|summary| summary.outcome == Outcome::Failed)
            && of_kind
                .any(|summary| summary.outcome == Outcome::Passed && summary.extent != Extent::Part)
    }

    /// Few hooks and installed programs print a runner's summary, so they count as rivals only where
    /// something went wrong. A task's summary may have any format, and so has more of them.
    fn may_lend_a_pass(&self, to: &CheckOutput) -> bool {
        let is_rival = |index: &usize| match self.plan.invocations[*index].runner {
            GIT_HOOK => false,
            UNKNOWN_PROGRAM => to.prints.delegates(),
            _ => true,
        };
        self.unnamed.iter().any(is_rival) || hints::has_error(&self.section.lines)
    }

    /// The owners of each summary. A lone candidate printed everything, and a task runner's pass
    /// speaks for all its tasks. Others can be told apart only if each closes with one summary, all
    /// of those are there, and they arrive in order.
    fn shares<'a>(
        &self,
        candidates: &'a [usize],
        summaries: &[Summary],
    ) -> Option<Vec<&'a [usize]>> {
        let outputs = &self.plan.outputs;
        let first = &outputs[*candidates.first()?];
        let passes_all_tasks = candidates
            .iter()
            .all(|index| outputs[*index].process == first.process)
            && summaries.iter().all(|summary| {
                summary.format.kind == Kind::Tasks && summary.outcome == Outcome::Passed
            });
        if candidates.len() == 1 || passes_all_tasks {
            return Some(vec![candidates; summaries.len()]);
        }
        let is_orderly = |index: &usize| {
            let Printer {
                stdout,
                stderr,
                timing,
                ..
            } = outputs[*index].printer;
            let follows = |route: Route, leader: Route| {
                let sight = route.filter.giving(self.section.line_count).sight;
                !route.via_file
                    && sight != Sight::Filtered
                    && route.filter.patterns == 0
                    && route.end == leader.end
            };
            !(outputs[*index].prints.delegates() || timing.repeats || timing.concurrent)
                && follows(stdout, first.printer.stdout)
                && follows(stderr, first.printer.stderr)
        };
        let one_each = summaries.len() == candidates.len()
            && summaries
                .iter()
                .all(|summary| summary.extent == Extent::Run);
        (one_each && candidates.iter().all(is_orderly)).then(|| candidates.chunks(1).collect())
    }
}

/// Whether one of `runs` runs may have checked nothing.
fn may_lack_tests(summaries: &[Summary], runs: usize) -> bool {
    let with = |outcome| {
        summaries
            .iter()
            .filter(move |summary| summary.outcome == outcome)
    };
    with(Outcome::NoTests).any(|empty| empty.extent == Extent::Run)
        || (with(Outcome::NoTests).next().is_some() && with(Outcome::Passed).count() < runs)
}

/// Whether a check is expected to print this tool's summaries.
fn is_typical(output: &CheckOutput, format: Format) -> bool {
    match (output.prints, output.category, format.kind) {
        (Prints::Own(formats), ..) => formats.contains(&format),
        (_, _, Kind::Script) => false,
        (_, _, Kind::Tasks) | (_, Category::Check, _) | (_, Category::Build, Kind::Typecheck) => {
            true
        }
        _ => output.kind() == Some(format.kind),
    }
}

impl CheckOutput {
    /// The kind of summary that can vouch for it. A `check` script has many steps, so none can.
    pub fn kind(&self) -> Option<Kind> {
        match (self.category, self.prints) {
            (Category::Test, _) => Some(Kind::Test),
            (_, Prints::Own(formats)) => formats.first().map(|format| format.kind),
            (Category::Typecheck, _) => Some(Kind::Typecheck),
            (Category::Lint, _) => Some(Kind::Lint),
            (Category::Build, _) => Some(Kind::Build),
            (Category::Check, _) => None,
        }
    }
}
