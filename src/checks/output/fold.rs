//! Joins the signs on separate lines into one summary for each run or part.

use std::collections::BTreeMap;

use super::rule::Sign;
use super::{Details, Extent, Format, Outcome, Reading, Summary};

pub fn read(signs: Vec<(usize, Format, Sign)>) -> Reading {
    let mut reading = Reading::default();
    let mut found = Vec::new();
    let mut runs: BTreeMap<&str, (Format, Run)> = BTreeMap::new();
    for (line, format, sign) in signs {
        reading.lines.push((line, format));
        let (_, run) = runs.entry(format.name).or_insert((format, Run::default()));
        match sign {
            Sign::Ends(outcome, extent, details) => {
                let outcome = run.close(outcome, &mut found);
                run.add(
                    Summary {
                        format,
                        outcome,
                        extent,
                        details,
                        line,
                    },
                    &mut found,
                );
            }
            Sign::Fails if run.failure.is_some() => {}
            Sign::Fails => {
                run.failure = Some(found.len());
                run.add(failure(format, Extent::Part, line), &mut found);
            }
            Sign::Overturns => match run.latest(&mut found) {
                Some(last) if last.outcome == Outcome::Failed => {}
                Some(last) => (last.outcome, last.line) = (Outcome::Failed, line),
                None => run.add(failure(format, Extent::Run, line), &mut found),
            },
            Sign::Empty => {
                // The notice is on stderr, so it may belong to the run on either side of it.
                if let Some(last) = run
                    .latest(&mut found)
                    .filter(|last| last.outcome == Outcome::Passed)
                {
                    (last.outcome, last.line) = (Outcome::NoTests, line);
                }
                run.empty = true;
            }
            Sign::Doubts => run.doubtful = true,
            Sign::Begins => run.unfinished += 1,
            Sign::Snapshots => reading.rewrote_snapshots = true,
            Sign::Changes(changed) => reading.changes.push((format, changed)),
        }
    }
    for (format, run) in runs.values() {
        reading
            .unfinished
            .extend((run.unfinished > 0).then_some(*format));
        reading.doubted.extend(run.doubtful.then_some(*format));
    }
    let stands = |summary: &Summary| runs[summary.format.name].1.lets_stand(summary.outcome);
    reading.summaries = found.into_iter().flatten().filter(stands).collect();
    reading
}

fn failure(format: Format, extent: Extent, line: usize) -> Summary {
    Summary {
        format,
        outcome: Outcome::Failed,
        extent,
        details: Details::NONE,
        line,
    }
}

/// What is known of one tool's latest run.
#[derive(Default)]
struct Run {
    /// Where its latest summary stands.
    last: Option<usize>,
    /// Where the failure stands that its next summary will take over.
    failure: Option<usize>,
    empty: bool,
    doubtful: bool,
    /// How many runs or parts have begun and not ended.
    unfinished: usize,
}

impl Run {
    fn add(&mut self, summary: Summary, found: &mut Vec<Option<Summary>>) {
        self.last = Some(found.len());
        found.push(Some(summary));
    }

    fn latest<'a>(&self, found: &'a mut [Option<Summary>]) -> Option<&'a mut Summary> {
        found[self.last?].as_mut()
    }

    /// The outcome of a run that states `outcome`, given the signs that came before.
    fn close(&mut self, outcome: Outcome, found: &mut [Option<Summary>]) -> Outcome {
        self.unfinished = self.unfinished.saturating_sub(1);
        let empty = std::mem::take(&mut self.empty);
        if let Some(index) = self.failure.take() {
            found[index] = None;
            Outcome::Failed
        } else if empty && outcome == Outcome::Passed {
            Outcome::NoTests
        } else {
            outcome
        }
    }

    fn lets_stand(&self, outcome: Outcome) -> bool {
        outcome == Outcome::Failed || !(self.doubtful || self.unfinished > 0)
    }
}
