//! Works out which check printed which summary, and how far that can be trusted.

use super::route::{Route, Sight};
use super::{Extent, Format, Kind, Outcome, Streams, Summary, View};
use crate::checks::catalog::Prints;
use crate::checks::plan::{CheckOutput, Plan};
use crate::checks::{Category, Invocation};

/// What the output says about one check.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputEvidence {
    /// A pass stands here only if nothing could have hidden a failure.
    pub outcome: Option<Outcome>,
    /// No other command could have printed its summaries, so it did run.
    pub proves_run: bool,
    /// It holds only if the check is known to have run.
    pub needs_run: bool,
    /// A failure, or a run of no tests, may be this check's, even if it exited 0.
    pub doubt: Option<Outcome>,
    /// Its last summary is a pass, whatever stands above it.
    pub ends_passing: bool,
}

/// The text that a command printed, both streams together.
#[derive(Clone, Copy)]
pub struct Printed<'a> {
    pub text: &'a str,
    pub truncated: bool,
    /// The line may have been stopped before its end.
    pub broken_off: bool,
}

/// The summaries that concern one check, each with its position in the output.
#[derive(Default)]
struct Attributed {
    own: Vec<(usize, Summary)>,
    proves_run: bool,
    doubt: Option<Outcome>,
    /// A failure that is not known to be another's.
    is_suspect: bool,
}

struct Attribution<'a> {
    checks: &'a [Invocation],
    plan: &'a Plan,
    /// Some summaries may come from no check at all.
    has_foreign_summaries: bool,
}

pub fn gather(checks: &[Invocation], plan: &Plan, printed: Printed<'_>) -> Vec<OutputEvidence> {
    let summaries = super::read(printed.text);
    let has_foreign_summaries = plan.replays_log || !super::read(&plan.echoed).is_empty();
    let attribution = Attribution {
        checks,
        plan,
        has_foreign_summaries,
    };
    let mut attributed: Vec<Attributed> = checks.iter().map(|_| Attributed::default()).collect();
    for of_format in by_format(&summaries) {
        attribution.attribute(&of_format, &mut attributed);
    }
    let whole_output = WholeOutput {
        printed,
        lines: printed.text.split('\n').count(),
        aftermath: super::aftermath(printed.text),
    };
    let weigh =
        |(index, attributed)| whole_output.weigh(&checks[index], &plan.outputs[index], attributed);
    attributed.into_iter().enumerate().map(weigh).collect()
}

fn by_format(summaries: &[Summary]) -> Vec<Vec<(usize, Summary)>> {
    let mut groups: Vec<Vec<(usize, Summary)>> = Vec::new();
    for (position, summary) in summaries.iter().copied().enumerate() {
        match groups
            .iter_mut()
            .find(|group| group[0].1.format == summary.format)
        {
            Some(group) => group.push((position, summary)),
            None => groups.push(vec![(position, summary)]),
        }
    }
    groups
}

impl Attribution<'_> {
    /// Shares out the summaries of one tool.
    fn attribute(&self, summaries: &[(usize, Summary)], attributed: &mut [Attributed]) {
        let format = summaries[0].1.format;
        let visible = self.visible(|_, _| true);
        let possible = self.visible(|_, output| output.prints.may_print(format));
        let typical =
            self.visible(|check, output| is_typical(check.category, output.prints, format));
        let candidates = match (typical.is_empty(), possible.is_empty()) {
            (false, _) => &typical,
            // A launcher such as `pnpm exec` reports the failure of any program.
            (true, true) if format.kind == Kind::Script => &visible,
            (true, _) => &possible,
        };
        let is_certain = !self.plan.may_start_runner && possible.len() <= candidates.len();
        let shares = if self.has_foreign_summaries {
            None
        } else {
            self.shares(candidates, summaries)
        };
        let has_failure = summaries
            .iter()
            .any(|(_, summary)| summary.outcome == Outcome::Failed);
        if let Some(shares) = shares {
            for (&index, share) in candidates.iter().zip(shares) {
                attributed[index].own.extend_from_slice(share);
                attributed[index].proves_run |= is_certain && format.kind != Kind::Script;
            }
            for &index in possible.iter().filter(|index| !candidates.contains(index)) {
                attributed[index].is_suspect |= has_failure;
            }
            return;
        }
        for &index in if possible.is_empty() {
            &visible
        } else {
            &possible
        } {
            attributed[index].is_suspect |= has_failure;
        }
        for &index in &typical {
            let delegates = !matches!(self.plan.outputs[index].prints, Prints::Own(_));
            let kind = kind(self.checks[index].category, self.plan.outputs[index].prints);
            if has_failure && delegates {
                attributed[index].doubt = Some(Outcome::Failed);
            } else if kind == Some(format.kind) && may_lack_tests(summaries, typical.len()) {
                attributed[index].doubt.get_or_insert(Outcome::NoTests);
            }
        }
    }

    fn visible(&self, matches: impl Fn(&Invocation, &CheckOutput) -> bool) -> Vec<usize> {
        let is_chosen = |index: &usize| {
            let output = &self.plan.outputs[*index];
            !(output.stdout.is_lost() && output.stderr.is_lost())
                && matches(&self.checks[*index], output)
        };
        (0..self.checks.len()).filter(is_chosen).collect()
    }

    /// A lone candidate printed everything. Several can be told apart only if each closes with one
    /// summary, all of those are there, and they arrive in order.
    fn shares<'a>(
        &self,
        candidates: &[usize],
        summaries: &'a [(usize, Summary)],
    ) -> Option<Vec<&'a [(usize, Summary)]>> {
        if candidates.len() == 1 {
            return Some(vec![summaries]);
        }
        let first = &self.plan.outputs[*candidates.first()?];
        let is_orderly = |index: &usize| {
            let CheckOutput {
                prints,
                stdout,
                stderr,
                timing,
            } = self.plan.outputs[*index];
            let follows = |route: Route, leader: Route| {
                !route.via_file && route.filter.sight != Sight::Filtered && route.end == leader.end
            };
            matches!(prints, Prints::Own(_))
                && !(timing.repeats || timing.concurrent)
                && follows(stdout, first.stdout)
                && follows(stderr, first.stderr)
        };
        let one_each = summaries.len() == candidates.len()
            && summaries
                .iter()
                .all(|(_, summary)| summary.extent == Extent::Run);
        (one_each && candidates.iter().all(is_orderly)).then(|| summaries.chunks(1).collect())
    }
}

/// Whether one of `runs` runs may have checked nothing.
fn may_lack_tests(summaries: &[(usize, Summary)], runs: usize) -> bool {
    let with = |outcome| {
        summaries
            .iter()
            .map(|(_, summary)| summary)
            .filter(move |summary| summary.outcome == outcome)
    };
    with(Outcome::NoTests).any(|empty| empty.extent == Extent::Run)
        || (with(Outcome::NoTests).next().is_some() && with(Outcome::Passed).count() < runs)
}

/// Whether a check is expected to print this tool's summaries.
fn is_typical(category: Category, prints: Prints, format: Format) -> bool {
    match (prints, category, format.kind) {
        (Prints::Own(formats), ..) => formats.contains(&format),
        (_, _, Kind::Script) => false,
        (_, Category::Check, _) | (_, Category::Build, Kind::Typecheck) => true,
        _ => kind(category, prints) == Some(format.kind),
    }
}

/// The kind of summary that can vouch for a check. A `check` script has many steps, so none can.
fn kind(category: Category, prints: Prints) -> Option<Kind> {
    match (category, prints) {
        (Category::Test, _) => Some(Kind::Test),
        (_, Prints::Own(formats)) => formats.first().map(|format| format.kind),
        (Category::Typecheck, _) => Some(Kind::Typecheck),
        (Category::Lint, _) => Some(Kind::Lint),
        (Category::Build, _) => Some(Kind::Build),
        (Category::Check, _) => None,
    }
}

struct WholeOutput<'a> {
    printed: Printed<'a>,
    lines: usize,
    aftermath: super::Aftermath,
}

impl WholeOutput<'_> {
    fn weigh(
        &self,
        check: &Invocation,
        output: &CheckOutput,
        mut attributed: Attributed,
    ) -> OutputEvidence {
        attributed.own.sort_by_key(|(position, _)| *position);
        let own: Vec<Summary> = attributed
            .own
            .into_iter()
            .map(|(_, summary)| summary)
            .collect();
        let kind = kind(check.category, output.prints).unwrap_or(Kind::Script);
        let sight = self.sight(output, &own);
        let view = if sight == Sight::Whole {
            View::Whole
        } else {
            View::Tail
        };
        let outcome = match super::overall(&own, kind, view) {
            Some(Outcome::Passed)
                if attributed.is_suspect || !self.shows_the_end(output, sight, &own, kind) =>
            {
                None
            }
            None if self.ran_nothing(check, output, &own) => Some(Outcome::NoTests),
            outcome => outcome,
        };
        let via_file = output.stdout.via_file || output.stderr.via_file;
        let proves_run = attributed.proves_run && !via_file;
        OutputEvidence {
            outcome,
            proves_run: proves_run && !output.timing.repeats,
            needs_run: via_file || (!proves_run && outcome == Some(Outcome::Passed)),
            doubt: attributed.doubt,
            ends_passing: own
                .last()
                .is_some_and(|last| last.outcome == Outcome::Passed),
        }
    }

    /// How much was seen of the streams on which a failure would show.
    fn sight(&self, output: &CheckOutput, own: &[Summary]) -> Sight {
        let of = |route: Route| match route.filter.sight {
            Sight::Whole | Sight::Tail if self.printed.truncated => Sight::Tail,
            Sight::Tail if self.lines < route.filter.lines => Sight::Whole,
            sight => sight,
        };
        let both = of(output.stdout).max(of(output.stderr));
        let needed = |summary: &Summary| match (output.prints, summary.format.streams) {
            (Prints::Own(_), Streams::Stdout) => of(output.stdout),
            (Prints::Own(_), Streams::Stderr) => of(output.stderr),
            _ => both,
        };
        own.iter().map(needed).max().unwrap_or(both)
    }

    /// Whether a passing summary is the last word on the check.
    fn shows_the_end(
        &self,
        output: &CheckOutput,
        sight: Sight,
        own: &[Summary],
        kind: Kind,
    ) -> bool {
        let closes_itself = matches!(output.prints, Prints::Own(_))
            && own
                .iter()
                .all(|summary| summary.format.kind != kind || summary.extent == Extent::Run);
        let may_be_cut_short = output.timing.killable || self.printed.broken_off;
        let worst = if output.prints == Prints::KeepsGoing {
            Sight::Whole
        } else {
            Sight::Tail
        };
        // A closed pipe on one stream stops a run whose other stream is in full view.
        let may_be_stopped = output.stdout.filter.closes || output.stderr.filter.closes;
        sight <= worst
            && !output.timing.repeats
            && !self.aftermath.has_error
            && (closes_itself || !(may_be_cut_short || may_be_stopped))
    }

    /// A task runner found nothing to do. For a build that means it is up to date.
    fn ran_nothing(&self, check: &Invocation, output: &CheckOutput, own: &[Summary]) -> bool {
        let has_pass = own.iter().any(|summary| summary.outcome == Outcome::Passed);
        let is_idle = self.aftermath.found_no_task
            || (self.aftermath.found_nothing_to_do && check.category != Category::Build);
        is_idle && !has_pass && !matches!(output.prints, Prints::Own(_))
    }
}
