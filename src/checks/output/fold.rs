//! Joins the signs on separate lines into one summary for each run or part.

use std::collections::HashMap;

use super::rule::Sign;
use super::{Extent, Outcome, Summary, Tool};

/// What is known of one tool's latest run.
#[derive(Default)]
struct Run {
    /// Where its latest summary stands.
    last: Option<usize>,
    /// Where the failure stands that its next summary will take over.
    failure: Option<usize>,
    empty: bool,
    unfinished: bool,
}

pub fn summaries(signs: Vec<(Tool, Sign)>) -> Vec<Summary> {
    let mut found: Vec<Option<Summary>> = Vec::new();
    let mut runs: HashMap<Tool, Run> = HashMap::new();
    for (tool, sign) in signs {
        runs.entry(tool).or_default().take(tool, sign, &mut found);
    }
    found
        .into_iter()
        .flatten()
        .filter(|summary| summary.outcome == Outcome::Failed || !runs[&summary.tool].unfinished)
        .collect()
}

impl Run {
    fn take(&mut self, tool: Tool, sign: Sign, found: &mut Vec<Option<Summary>>) {
        let last = self.last.and_then(|index| found[index].as_mut());
        let (outcome, extent) = match (sign, last) {
            (Sign::Ends(mut outcome, extent), _) => {
                if std::mem::take(&mut self.empty) && outcome == Outcome::Passed {
                    outcome = Outcome::NoTests;
                }
                if let Some(index) = self.failure.take() {
                    found[index] = None;
                    outcome = Outcome::Failed;
                }
                self.unfinished = false;
                (outcome, extent)
            }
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
            (Sign::Begins, _) => {
                self.unfinished = true;
                return;
            }
        };
        self.last = Some(found.len());
        found.push(Some(Summary {
            tool,
            outcome,
            extent,
        }));
    }
}
