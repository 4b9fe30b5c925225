//! Joins the signs on separate lines into one summary for each run or part.

use std::collections::HashMap;

use super::rule::Sign;
use super::{Extent, Format, Outcome, Summary};

pub fn summaries(signs: Vec<(Format, Sign)>) -> Vec<Summary> {
    let mut found = Vec::new();
    let mut runs: HashMap<&str, Run> = HashMap::new();
    for (format, sign) in signs {
        runs.entry(format.name)
            .or_default()
            .take(format, sign, &mut found);
    }
    found
        .into_iter()
        .flatten()
        .filter(|summary| runs[summary.format.name].lets_stand(summary.outcome))
        .collect()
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
    unfinished: bool,
}

impl Run {
    fn take(&mut self, format: Format, sign: Sign, found: &mut Vec<Option<Summary>>) {
        let last = self.last.and_then(|index| found[index].as_mut());
        let (outcome, extent) = match (sign, last) {
            (Sign::Ends(outcome, extent), _) => (self.close(outcome, found), extent),
            (Sign::Fails, _) if self.failure.is_some() => return,
            (Sign::Fails, _) => {
                self.failure = Some(found.len());
                (Outcome::Failed, Extent::Part)
            }
            (Sign::Overturns, Some(last)) => {
                last.outcome = Outcome::Failed;
                return;
            }
            (Sign::Overturns, None) => (Outcome::Failed, Extent::Run),
            (Sign::Empty, last) => {
                // The notice is on stderr, so it may belong to the run on either side of it.
                if let Some(last) = last.filter(|last| last.outcome == Outcome::Passed) {
                    last.outcome = Outcome::NoTests;
                }
                self.empty = true;
                return;
            }
            (Sign::Doubts, _) => {
                self.doubtful = true;
                return;
            }
            (Sign::Begins, _) => {
                self.unfinished = true;
                return;
            }
        };
        self.last = Some(found.len());
        found.push(Some(Summary {
            format,
            outcome,
            extent,
        }));
    }

    /// The outcome of a run that states `outcome`, given the signs that came before.
    fn close(&mut self, outcome: Outcome, found: &mut [Option<Summary>]) -> Outcome {
        self.unfinished = false;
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
        outcome == Outcome::Failed || !(self.doubtful || self.unfinished)
    }
}
