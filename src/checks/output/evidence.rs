//! Works out which check printed which summary, and how far that can be trusted.

use super::route::{Route, Sight};
use super::{Extent, Kind, Outcome, Streams, Summary, Tool, View};
use crate::checks::catalog::Voice;
use crate::checks::plan::{Plan, Speaker};
use crate::checks::{Category, Invocation};

/// What the output says about one check.
#[derive(Clone, Copy, Debug, Default)]
pub struct Testimony {
    /// A pass stands here only if nothing could have hidden a failure.
    pub outcome: Option<Outcome>,
    /// No other command could have printed its summaries, so it did run.
    pub is_witness: bool,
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
struct Heard {
    own: Vec<(usize, Summary)>,
    is_witness: bool,
    doubt: Option<Outcome>,
    /// A failure that is not known to be another's.
    is_suspect: bool,
}

struct Hearing<'a> {
    checks: &'a [Invocation],
    plan: &'a Plan,
    /// Some summaries may come from no check at all.
    has_hearsay: bool,
}

pub fn hear(checks: &[Invocation], plan: &Plan, printed: Printed<'_>) -> Vec<Testimony> {
    let summaries = super::read(printed.text);
    let has_hearsay = plan.replays_log || !super::read(&plan.echoed).is_empty();
    let hearing = Hearing {
        checks,
        plan,
        has_hearsay,
    };
    let mut heard: Vec<Heard> = checks.iter().map(|_| Heard::default()).collect();
    for said in by_tool(&summaries) {
        hearing.attribute(&said, &mut heard);
    }
    let circumstances = Circumstances {
        printed,
        lines: printed.text.split('\n').count(),
        aftermath: super::aftermath(printed.text),
    };
    let testify =
        |(index, heard)| circumstances.testify(&checks[index], &plan.speakers[index], heard);
    heard.into_iter().enumerate().map(testify).collect()
}

fn by_tool(summaries: &[Summary]) -> Vec<Vec<(usize, Summary)>> {
    let mut groups: Vec<Vec<(usize, Summary)>> = Vec::new();
    for (position, summary) in summaries.iter().copied().enumerate() {
        match groups
            .iter_mut()
            .find(|group| group[0].1.tool == summary.tool)
        {
            Some(group) => group.push((position, summary)),
            None => groups.push(vec![(position, summary)]),
        }
    }
    groups
}

impl Hearing<'_> {
    /// Shares out the summaries of one tool.
    fn attribute(&self, said: &[(usize, Summary)], heard: &mut [Heard]) {
        let tool = said[0].1.tool;
        let audible = self.audible(|_, _| true);
        let possible = self.audible(|_, speaker| speaker.voice.may_print(tool));
        let typical =
            self.audible(|check, speaker| is_typical(check.category, speaker.voice, tool));
        let candidates = match (typical.is_empty(), possible.is_empty()) {
            (false, _) => &typical,
            // A launcher such as `pnpm exec` reports the failure of any program.
            (true, true) if tool.kind() == Kind::Script => &audible,
            (true, _) => &possible,
        };
        let is_certain = !self.plan.has_bystander && possible.len() <= candidates.len();
        let shares = if self.has_hearsay {
            None
        } else {
            self.shares(candidates, said)
        };
        let has_failure = said
            .iter()
            .any(|(_, summary)| summary.outcome == Outcome::Failed);
        if let Some(shares) = shares {
            for (&index, share) in candidates.iter().zip(shares) {
                heard[index].own.extend_from_slice(share);
                heard[index].is_witness |= is_certain && tool.kind() != Kind::Script;
            }
            for &index in possible.iter().filter(|index| !candidates.contains(index)) {
                heard[index].is_suspect |= has_failure;
            }
            return;
        }
        for &index in if possible.is_empty() {
            &audible
        } else {
            &possible
        } {
            heard[index].is_suspect |= has_failure;
        }
        for &index in &typical {
            let delegates = !matches!(self.plan.speakers[index].voice, Voice::Own(_));
            let kind = kind(self.checks[index].category, self.plan.speakers[index].voice);
            if has_failure && delegates {
                heard[index].doubt = Some(Outcome::Failed);
            } else if kind == Some(tool.kind()) && may_lack_tests(said, typical.len()) {
                heard[index].doubt.get_or_insert(Outcome::NoTests);
            }
        }
    }

    fn audible(&self, matches: impl Fn(&Invocation, &Speaker) -> bool) -> Vec<usize> {
        let is_chosen = |index: &usize| {
            let speaker = &self.plan.speakers[*index];
            !(speaker.stdout.is_lost() && speaker.stderr.is_lost())
                && matches(&self.checks[*index], speaker)
        };
        (0..self.checks.len()).filter(is_chosen).collect()
    }

    /// A lone candidate printed everything. Several can be told apart only if each closes with one
    /// summary, all of those are there, and they arrive in order.
    fn shares<'a>(
        &self,
        candidates: &[usize],
        said: &'a [(usize, Summary)],
    ) -> Option<Vec<&'a [(usize, Summary)]>> {
        if candidates.len() == 1 {
            return Some(vec![said]);
        }
        let first = &self.plan.speakers[*candidates.first()?];
        let is_orderly = |index: &usize| {
            let Speaker {
                voice,
                stdout,
                stderr,
                timing,
            } = self.plan.speakers[*index];
            let follows = |route: Route, leader: Route| {
                !route.via_file && route.filter.sight != Sight::Filtered && route.end == leader.end
            };
            matches!(voice, Voice::Own(_))
                && !(timing.repeats || timing.concurrent)
                && follows(stdout, first.stdout)
                && follows(stderr, first.stderr)
        };
        let one_each = said.len() == candidates.len()
            && said
                .iter()
                .all(|(_, summary)| summary.extent == Extent::Run);
        (one_each && candidates.iter().all(is_orderly)).then(|| said.chunks(1).collect())
    }
}

/// Whether one of `runs` runs may have checked nothing.
fn may_lack_tests(said: &[(usize, Summary)], runs: usize) -> bool {
    let with = |outcome| {
        said.iter()
            .map(|(_, summary)| summary)
            .filter(move |summary| summary.outcome == outcome)
    };
    with(Outcome::NoTests).any(|empty| empty.extent == Extent::Run)
        || (with(Outcome::NoTests).next().is_some() && with(Outcome::Passed).count() < runs)
}

/// Whether a check is expected to print this tool's summaries.
fn is_typical(category: Category, voice: Voice, tool: Tool) -> bool {
    match (voice, category, tool.kind()) {
        (Voice::Own(tools), ..) => tools.contains(&tool),
        (_, _, Kind::Script) => false,
        (_, Category::Check, _) | (_, Category::Build, Kind::Typecheck) => true,
        _ => kind(category, voice) == Some(tool.kind()),
    }
}

/// The kind of summary that can vouch for a check. A `check` script has many steps, so none can.
fn kind(category: Category, voice: Voice) -> Option<Kind> {
    match (category, voice) {
        (Category::Test, _) => Some(Kind::Test),
        (_, Voice::Own(tools)) => tools.first().map(|tool| tool.kind()),
        (Category::Typecheck, _) => Some(Kind::Typecheck),
        (Category::Lint, _) => Some(Kind::Lint),
        (Category::Build, _) => Some(Kind::Build),
        (Category::Check, _) => None,
    }
}

struct Circumstances<'a> {
    printed: Printed<'a>,
    lines: usize,
    aftermath: super::Aftermath,
}

impl Circumstances<'_> {
    fn testify(&self, check: &Invocation, speaker: &Speaker, mut heard: Heard) -> Testimony {
        heard.own.sort_by_key(|(position, _)| *position);
        let own: Vec<Summary> = heard.own.into_iter().map(|(_, summary)| summary).collect();
        let kind = kind(check.category, speaker.voice).unwrap_or(Kind::Script);
        let sight = self.sight(speaker, &own);
        let view = if sight == Sight::Whole {
            View::Whole
        } else {
            View::Tail
        };
        let outcome = match super::overall(&own, kind, view) {
            Some(Outcome::Passed)
                if heard.is_suspect || !self.shows_the_end(speaker, sight, &own, kind) =>
            {
                None
            }
            None if self.ran_nothing(check, speaker, &own) => Some(Outcome::NoTests),
            outcome => outcome,
        };
        let via_file = speaker.stdout.via_file || speaker.stderr.via_file;
        let is_witness = heard.is_witness && !via_file;
        Testimony {
            outcome,
            is_witness: is_witness && !speaker.timing.repeats,
            needs_run: via_file || (!is_witness && outcome == Some(Outcome::Passed)),
            doubt: heard.doubt,
            ends_passing: own
                .last()
                .is_some_and(|last| last.outcome == Outcome::Passed),
        }
    }

    /// How much was seen of the streams on which a failure would show.
    fn sight(&self, speaker: &Speaker, own: &[Summary]) -> Sight {
        let of = |route: Route| match route.filter.sight {
            Sight::Whole | Sight::Tail if self.printed.truncated => Sight::Tail,
            Sight::Tail if self.lines < route.filter.lines => Sight::Whole,
            sight => sight,
        };
        let both = of(speaker.stdout).max(of(speaker.stderr));
        let needed = |summary: &Summary| match (speaker.voice, summary.tool.streams()) {
            (Voice::Own(_), Streams::Stdout) => of(speaker.stdout),
            (Voice::Own(_), Streams::Stderr) => of(speaker.stderr),
            _ => both,
        };
        own.iter().map(needed).max().unwrap_or(both)
    }

    /// Whether a passing summary is the last word on the check.
    fn shows_the_end(&self, speaker: &Speaker, sight: Sight, own: &[Summary], kind: Kind) -> bool {
        let closes_itself = matches!(speaker.voice, Voice::Own(_))
            && own
                .iter()
                .all(|summary| summary.tool.kind() != kind || summary.extent == Extent::Run);
        let may_be_cut_short = speaker.timing.killable || self.printed.broken_off;
        let worst = if speaker.voice == Voice::Persevering {
            Sight::Whole
        } else {
            Sight::Tail
        };
        // A closed pipe on one stream stops a run whose other stream is in full view.
        let may_be_stopped = speaker.stdout.filter.closes || speaker.stderr.filter.closes;
        sight <= worst
            && !speaker.timing.repeats
            && !self.aftermath.has_error
            && (closes_itself || !(may_be_cut_short || may_be_stopped))
    }

    /// A task runner found nothing to do. For a build that means it is up to date.
    fn ran_nothing(&self, check: &Invocation, speaker: &Speaker, own: &[Summary]) -> bool {
        let has_pass = own.iter().any(|summary| summary.outcome == Outcome::Passed);
        let is_idle = self.aftermath.found_no_task
            || (self.aftermath.found_nothing_to_do && check.category != Category::Build);
        is_idle && !has_pass && !matches!(speaker.voice, Voice::Own(_))
    }
}
