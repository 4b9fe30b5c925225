//! A session's background jobs, and commands in terminals, that hold checks. They outlive
//! the turn that started them.

use super::command::Command;
use super::findings::Attempt;
use crate::checks::{Basis, Category, Reason, Status, Verdict};
use crate::observation::{JobReport, Process};
use crate::shell::{Ending, Kept, Output};

/// The most jobs that are followed in one session. DSH runs at most 10 at a time by default.
pub const MAX_JOBS: usize = 64;

/// As much of each stream as the host keeps of a foreground command.
const OUTPUT_BYTES: usize = 64_000;

struct Job {
    id: String,
    command: Command,
    output: Output,
    ending: Option<Ending>,
    /// The job's output has been read to the end, so there is nothing more to learn.
    is_drained: bool,
    /// The job's verdicts are new, and belong in the next summary.
    is_unreported: bool,
}

#[derive(Default)]
pub struct Jobs {
    /// Oldest first.
    jobs: Vec<Job>,
    /// The new verdicts of jobs that are no longer followed.
    unreported: Vec<Attempt>,
    /// A job's check has got a result that no record has yet.
    pub has_new_result: bool,
}

impl Jobs {
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty() && self.unreported.is_empty()
    }

    pub fn follows(&self, id: &str) -> bool {
        self.jobs.iter().any(|job| job.has_id(id))
    }

    pub fn start(&mut self, id: String, command: Command, output: &Output) {
        // A restarted host counts from 1 again, and the old job stays unresolved. Text that is typed
        // into a terminal and holds no command is only input to the job that runs there.
        let is_input = !command.needs_output() && matches!(command.process, Process::Terminal(_));
        self.drop_where(|job| job.id == id && !is_input);
        if !command.needs_output() {
            return;
        }
        if self.jobs.len() == MAX_JOBS {
            let oldest = self
                .jobs
                .iter()
                .find(|job| job.ending.is_some() || job.command.attempts.is_empty())
                .unwrap_or(&self.jobs[0]);
            let oldest = oldest.id.clone();
            self.drop_where(|job| job.id == oldest);
        }
        let mut job = Job {
            id,
            command,
            output: Output::default(),
            ending: None,
            is_drained: false,
            is_unreported: true,
        };
        job.output.append(output, OUTPUT_BYTES);
        self.jobs.push(job);
    }

    pub fn update(&mut self, id: &str, report: &JobReport) {
        let Some(job) = self.jobs.iter_mut().rfind(|job| job.has_id(id)) else {
            return;
        };
        if let Some(output) = &report.output {
            if report.is_from_start {
                job.output.stdout.clear();
                job.output.stderr.clear();
            }
            job.output.append(output, OUTPUT_BYTES);
            // A terminal can be read again, until its prompt is back.
            let is_typed = matches!(job.command.process, Process::Terminal(_));
            job.is_drained = report.ending.is_some() && !(is_typed && output.kept == Kept::Part);
        }
        // A job that was told to stop stays stopped, whatever code it then exits with.
        if job.ending != Some(Ending::Cancelled) {
            job.ending = report.ending.or(job.ending);
        }
        self.has_new_result |= job.judge();
        self.drop_where(|job| job.is_drained);
    }

    /// Some reads may have been missed, and each read consumes what it shows.
    pub fn lose_output(&mut self) {
        self.jobs
            .iter_mut()
            .for_each(|job| job.output.kept = Kept::Part);
    }

    /// The host's process is gone, and its jobs with it.
    pub fn abandon(&mut self) {
        self.drop_where(|_| true);
    }

    /// The verdicts for a turn that ends. An ended job is kept only if its output could still help.
    pub fn take_unreported(&mut self) -> Vec<Attempt> {
        let is_unclear = |attempt: &Attempt| attempt.verdict.status == Status::Inconclusive;
        self.drop_where(|job| match job.ending {
            Some(Ending::Exited(_) | Ending::Unknown) => {
                !job.command.attempts.iter().any(is_unclear)
            }
            ending => ending.is_some(),
        });
        self.jobs.shrink_to_fit();
        for job in &mut self.jobs {
            if std::mem::take(&mut job.is_unreported) {
                self.unreported.extend_from_slice(&job.command.attempts);
            }
        }
        self.has_new_result = false;
        std::mem::take(&mut self.unreported)
    }

    /// The verdicts that no summary has had yet.
    pub fn unreported(&self) -> impl Iterator<Item = &Attempt> {
        let jobs = self.jobs.iter().filter(|job| job.is_unreported);
        (self.unreported.iter()).chain(jobs.flat_map(|job| &job.command.attempts))
    }

    fn drop_where(&mut self, is_done: impl Fn(&Job) -> bool) {
        let dropped = self.jobs.extract_if(.., |job| is_done(job));
        self.unreported.extend(
            dropped
                .filter(|job| job.is_unreported)
                .flat_map(|job| job.command.attempts),
        );
    }
}

impl Job {
    /// A command that was typed into a terminal also goes by the terminal's id.
    fn has_id(&self, id: &str) -> bool {
        self.id == id || matches!(&self.command.process, Process::Terminal(own) if own == id)
    }

    /// Says whether that changed the verdict on a check.
    fn judge(&mut self) -> bool {
        let Some(ending) = self.ending else {
            return false;
        };
        self.command.running = None;
        let verdicts =
            |command: &Command| Vec::from_iter(command.attempts.iter().map(|it| it.verdict));
        let before = verdicts(&self.command);
        let kept = self.output.kept;
        if !self.is_drained {
            self.output.kept = Kept::Part;
        }
        self.command.judge(ending, &self.output);
        self.output.kept = kept;
        for attempt in &mut self.command.attempts {
            // A runner exits 0 also when it has skipped every test, which only its output shows.
            let is_unread = !self.is_drained && attempt.run.shown.passed.is_empty();
            let is_test = attempt.run.check.category == Category::Test;
            if is_unread && is_test && attempt.verdict.status == Status::Succeeded {
                attempt.verdict = Verdict::inconclusive(Reason::Ambiguous);
            } else if attempt.verdict.basis == Some(Basis::ExitCode) {
                attempt.verdict.basis = Some(Basis::Job);
            }
        }
        let has_changed = verdicts(&self.command) != before;
        self.is_unreported |= has_changed;
        has_changed && self.command.has_evident_check()
    }
}
