//! The checks that no name gives away.

use super::Case;
use crate::checks::catalog::UNKNOWN_PROGRAM;
use crate::checks::output::evidence::OutputEvidence;
use crate::checks::{
    Analysis, Category, Directory, Invocation, Reason, Scope, Selection, Shown, Status, UNREAD,
    Unnamed, Verdict,
};

/// Stands for whatever the part of a line that was not read may have checked.
pub(super) fn unread(analysis: &Analysis, verdict: Verdict) -> Unnamed {
    let check = Invocation {
        category: Category::Check,
        runner: UNREAD,
        masked: true,
        scope: Scope::Targeted,
        stands_alone: true,
        is_task: true,
        is_remote: false,
        format: None,
        selection: Selection::default(),
        directory: Directory::Unknown,
        words: Vec::new(),
        arguments: Vec::new(),
        variables: Vec::new(),
        order: analysis.plan.invocations.len() + analysis.writes.len(),
    };
    Unnamed {
        check,
        verdict,
        shown: Shown::default(),
        is_evident: true,
    }
}

impl Case<'_> {
    /// The commands that turned out to be checks. A failure that is nobody's must not vanish, so
    /// unless the line `is_flagged` anyway, each command that may have printed it is in doubt.
    pub(super) fn unnamed(&self, is_flagged: bool) -> Vec<Unnamed> {
        let plan = &self.analysis.plan;
        let mut found = Vec::new();
        for index in (0..plan.outputs.len()).filter(|index| !plan.outputs[*index].is_named) {
            let mut add = |category, verdict, evidence: &OutputEvidence, is_evident| {
                let check = Invocation {
                    category,
                    ..plan.invocations[index].clone()
                };
                found.push(Unnamed {
                    check,
                    verdict,
                    shown: evidence.shown.clone(),
                    is_evident,
                });
            };
            let evident =
                Vec::from_iter(self.evidence.unnamed.iter().filter(|(of, ..)| *of == index));
            for (_, category, evidence) in &evident {
                let mut verdict = self.verdict(index, evidence);
                if verdict.status == Status::Failed && !evidence.has_failing_runner {
                    // It failed in some step, of which only the passing ones printed a summary.
                    verdict = Verdict::inconclusive(Reason::Ambiguous);
                }
                // An unknown program may only have shown an old pass.
                let may_show = plan.invocations[index].runner == UNKNOWN_PROGRAM;
                if !may_show || matches!(verdict.status, Status::Succeeded | Status::Failed) {
                    add(
                        *category,
                        verdict,
                        evidence,
                        !may_show || verdict.status == Status::Failed,
                    );
                }
            }
            let evidence = &self.evidence.checks[index];
            let verdict = self.verdict(index, evidence);
            if !evident.is_empty() || verdict.status == Status::NotRun {
                continue;
            } else if evidence.is_suspect && !is_flagged && self.evidence.has_failure {
                add(
                    Category::Check,
                    Verdict::inconclusive(Reason::Ambiguous),
                    evidence,
                    true,
                );
            } else if verdict.status == Status::Succeeded {
                add(Category::Check, verdict, evidence, false);
            }
        }
        found
    }
}
