//! The vocabulary of a turn summary's checks, spelled as the ledger stores it.

use serde::{Deserialize, Serialize};

use super::Invocation;
use crate::identifier::fixed_words;

fixed_words! {
    /// What kind of verification an invocation is.
    pub enum Category {
        Test,
        Typecheck,
        Lint,
        Build,
        Check,
    }

    /// How a check ended.
    pub enum Status {
        Succeeded,
        Failed,
        /// It ended, but the trace cannot tell how.
        Inconclusive,
        /// It was refused, or control flow is known to have skipped it.
        NotRun,
        /// There is no result yet.
        Unresolved,
    }

    /// The evidence behind a status.
    pub enum Basis {
        ExitCode,
        Output,
        Job,
        ToolResult,
    }

    /// Why a status is what it is, where that helps.
    pub enum Reason {
        /// The line hid the exit code.
        Masked,
        /// No test was found, all were skipped, or a task did nothing.
        NoTests,
        Timeout,
        /// The line was killed. A crash is a failure instead.
        Signal,
        Cancelled,
        /// Several steps could have given the exit code, a runner never reached its summary, or exit
        /// code and output disagree.
        Ambiguous,
        /// DSH refused the call.
        Rejected,
        Running,
        /// Go, Turbo, Nx, Gradle or Bazel replayed the whole run.
        Cached,
        /// The program, script, target or path does not exist.
        NotFound,
        /// A command that the CLI ran failed, and said that the disk is full.
        DiskFull,
    }

    /// Whether an invocation covers everything that its runner would, or names a part.
    pub enum Scope {
        Full,
        Targeted,
    }
}

/// The numbers of tests that a run's summaries give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// What a check's output shows beside its result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub counts: Option<Counts>,
    /// The line that gives its result.
    pub line: Option<String>,
    /// The lines that show what failed, unless the check reported only passes.
    pub excerpt: Option<String>,
    /// How long the tool says that it ran.
    pub duration_ms: Option<u64>,
    /// That duration begins before the tool loads the code.
    pub times_start_up: bool,
    pub rewrote_snapshots: bool,
    /// The check's script, its runner's notice or its skips show that it ran only a part.
    pub is_part: bool,
    /// The runner says that a filter left tests out.
    pub is_filtered: bool,
    /// Had the check's script failed after its tests, the task runner would have printed nothing.
    pub may_fail_unannounced: bool,
    /// The names of the formats in which it reported a pass, and a failure.
    pub passed: Vec<&'static str>,
    pub failed: Vec<&'static str>,
    /// The one check that its task runs, where the task runner printed that.
    pub script: Option<Box<Invocation>>,
}

/// What the trace says about one invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    pub status: Status,
    pub basis: Option<Basis>,
    pub reason: Option<Reason>,
}

impl Verdict {
    pub const RUNNING: Self = Self {
        status: Status::Unresolved,
        basis: None,
        reason: Some(Reason::Running),
    };

    /// The run checked nothing.
    pub const NO_TESTS: Self =
        Self::known(Status::Inconclusive, Basis::Output).because(Reason::NoTests);

    pub(super) const fn known(status: Status, basis: Basis) -> Self {
        Self {
            status,
            basis: Some(basis),
            reason: None,
        }
    }

    pub(super) const fn because(self, reason: Reason) -> Self {
        Self {
            reason: Some(reason),
            ..self
        }
    }

    pub const fn inconclusive(reason: Reason) -> Self {
        Self {
            status: Status::Inconclusive,
            basis: None,
            reason: Some(reason),
        }
    }
}
