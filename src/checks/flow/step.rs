//! A command line reduced to its control flow: what the planner builds and the flow analysis walks.

use crate::checks::syntax::Connector;

/// A set of checks, or of writes, by index.
pub type Bits = u128;

/// The set that holds only `index`; empty when the index is past the last bit.
pub fn bit(index: usize) -> Bits {
    u32::try_from(index)
        .ok()
        .and_then(|index| Bits::checked_shl(1, index))
        .unwrap_or(0)
}

/// The set of the indices at which `holds` is true.
pub fn bits(holds: impl IntoIterator<Item = bool>) -> Bits {
    let held = holds.into_iter().enumerate().filter(|(_, holds)| *holds);
    held.fold(0, |set, (index, _)| set | bit(index))
}

pub type VariableId = usize;

#[derive(Clone, Debug)]
pub enum Step {
    /// A process that runs these checks.
    Checks(Bits),
    /// A change to files, which leaves the status alone.
    Write(Bits),
    /// An `echo`, with the status that it prints. Indexes the plan's echoes.
    Echo(usize, StatusSource),
    /// A command whose status is that of the source.
    Status(StatusSource),
    /// A command, such as `cd`, that says so when it fails. Indexes the plan's utilities.
    Utility(usize),
    /// `rc=$?`.
    Save(VariableId, StatusSource),
    /// Any other assignment: to this variable, or to one that is not known.
    Forget(Option<VariableId>),
    /// Turns an option on, off, or either way.
    Set(ShellOption, Option<bool>),
    Trap(Trap),
    Leave(Leave),
    /// A command after whose failure `set -e` ends the shell.
    Command(Box<Step>),
    Sequence(Vec<Step>),
    Chain(Box<Step>, Vec<(Connector, Step)>),
    /// A command that runs if the files of its redirections open, and still sees the `$?` from
    /// before.
    Opening(Vec<Step>, Box<Step>),
    Pipeline(Vec<Step>),
    Not(Box<Step>),
    If(Vec<(Step, Step)>, Box<Step>),
    Loop {
        condition: Box<Step>,
        body: Box<Step>,
        at_least_once: bool,
    },
    Uncertain(Box<Step>),
    /// The body of a called function.
    Call(Box<Step>),
    Subshell(Box<Step>),
    /// `sh -c`: unlike a subshell, it does not know that it is a condition.
    NewShell(Box<Step>),
    Background(Box<Step>),
}

impl Step {
    pub const SUCCESS: Self = Self::Status(StatusSource::Success);
    pub const UNKNOWN: Self = Self::Status(StatusSource::Unknown);
    pub const FAILURE: Self = Self::Status(StatusSource::Failure);

    /// This step if `condition` succeeds, and `otherwise` if not.
    pub fn provided(self, condition: Self, otherwise: Self) -> Self {
        Self::If(vec![(condition, self)], Box::new(otherwise))
    }

    pub fn then(self, next: Self) -> Self {
        Self::Sequence(vec![self, next])
    }
}

impl Default for Step {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusSource {
    Success,
    Failure,
    /// `$?`.
    Last,
    /// `${PIPESTATUS[0]}`.
    FirstStage,
    Variable(VariableId),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum ShellOption {
    Errexit,
    Pipefail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trap {
    /// It keeps the shell's status, unless it fails under `set -e`.
    Cleanup,
    MayExit,
}

/// What `exit`, `return`, `break` and `continue` leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leave {
    Shell,
    Function,
    Loop,
    Iteration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckResult {
    Skipped,
    Passed,
    Failed,
}

/// What may have become of each check and write on some set of paths. A check that ran more than
/// once has failed if any run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PossibleResults {
    pub skipped: Bits,
    pub passed: Bits,
    pub failed: Bits,
    pub written: Bits,
    /// The echoes that may not have run.
    pub unechoed: Bits,
}

impl PossibleResults {
    /// Nothing is ruled out.
    pub const ANY: Self = Self {
        skipped: Bits::MAX,
        passed: Bits::MAX,
        failed: Bits::MAX,
        written: Bits::MAX,
        unechoed: Bits::MAX,
    };

    /// What became of a check, if every path agrees.
    pub fn only(self, index: usize) -> Option<CheckResult> {
        let holds = |set: Bits| set & bit(index) != 0;
        match (holds(self.skipped), holds(self.passed), holds(self.failed)) {
            (true, false, false) => Some(CheckResult::Skipped),
            (false, true, false) => Some(CheckResult::Passed),
            (false, false, true) => Some(CheckResult::Failed),
            _ => None,
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.skipped |= other.skipped;
        self.passed |= other.passed;
        self.failed |= other.failed;
        self.written |= other.written;
        self.unechoed |= other.unechoed;
    }

    pub fn after_pass(self, checks: Bits) -> Self {
        Self {
            skipped: self.skipped & !checks,
            passed: self.passed | (self.skipped & checks),
            ..self
        }
    }

    pub fn after_failure(self, checks: Bits) -> Self {
        Self {
            skipped: self.skipped & !checks,
            passed: self.passed & !checks,
            failed: self.failed | checks,
            ..self
        }
    }
}

/// What is known about one run of a line, apart from its exit code.
#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    /// Checks that can exit 0 on findings.
    pub lenient: Bits,
    /// Checks that pass or fail together with the others of their process.
    pub joint: Bits,
    /// Checks that a closed pipe can break off.
    pub interruptible: Bits,
    /// Checks whose output shows a pass, and a failure.
    pub passed: Bits,
    pub failed: Bits,
    /// Checks that are known to have run, and cannot have run twice.
    pub known_to_run: Bits,
    /// The echoes that ran and those that did not, and those that printed a zero and another status.
    pub echoed: Bits,
    pub unechoed: Bits,
    pub echoed_success: Bits,
    pub echoed_failure: Bits,
    /// Windows PowerShell 5.1 turned redirected stderr into an error, which fails a passing check.
    pub stderr_fails: bool,
    /// Whether each [`Step::Utility`] failed, where that is known.
    pub utility_failed: &'a [Option<bool>],
}
