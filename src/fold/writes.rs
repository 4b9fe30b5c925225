//! When a turn may have written, which tells whether only checks and reads came between two checks.

use std::collections::BTreeSet;

use super::findings::Findings;
use crate::action::Action;
use crate::attribution::{Moment, Step};
use crate::path_kind::Target;
use crate::summary::Writes;

/// The moments of the steps that [`Writes`] counts, in order.
pub struct WriteMoments {
    edits: Vec<Moment>,
    pub other_changes: Vec<Moment>,
    pub other_writes: Vec<Moment>,
}

impl WriteMoments {
    /// The steps of `findings` are only its changes of code by now, so [`other_writes`] came before.
    pub fn of(findings: &Findings, mut other_writes: Vec<Moment>) -> Self {
        // A program that turned out to be a check is no step between two checks.
        let unnamed = (findings.attempts.iter()).filter(|attempt| !attempt.run.is_named);
        let mut checks = BTreeSet::from_iter(unnamed.map(|attempt| attempt.source.began));
        other_writes.retain(|began| !checks.remove(began));
        let moments = |is_edit: bool| {
            let steps = (findings.steps.iter()).filter(|step| step.is_edit() == is_edit);
            Vec::from_iter(BTreeSet::from_iter(steps.map(|step| step.began)))
        };
        Self {
            edits: moments(true),
            other_changes: moments(false),
            other_writes,
        }
    }

    /// How many came before a check.
    pub fn before(&self, began: Moment) -> Writes {
        Writes {
            edits: self.edits.partition_point(|edit| *edit < began) as u64,
            other_changes: self.other_changes.partition_point(|change| *change < began) as u64,
            other_writes: self.other_writes.partition_point(|write| *write <= began) as u64,
        }
    }
}

/// The moment of each step that may have written and is no change of the code. A program has the
/// moment of the check that follows it in its line. Logs and temporary files bear on no check.
pub fn other_writes(findings: &Findings) -> Vec<Moment> {
    let may_write = |step: &&Step| match step.action {
        Action::Runs | Action::Unknown => !step.target.is_code(),
        _ => matches!(step.target, Target::Prose | Target::MaybeCode),
    };
    let steps = findings.steps.iter().filter(may_write);
    steps.map(|step| step.began).collect()
}
