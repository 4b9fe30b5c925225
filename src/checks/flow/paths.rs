//! Sets of paths through a command line, merged by the state in which they leave the shell.

use super::step::{Leave, PossibleResults, StatusSource, Trap, VariableId};

/// The state of the shell on one path.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShellState {
    pub failing: bool,
    pub errexit: bool,
    pub pipefail: bool,
    /// The variable that last saved a status, and whether that was a failure.
    pub saved: Option<(VariableId, bool)>,
    /// Whether the first stage failed, directly after a pipeline.
    pub first_stage: Option<bool>,
    pub trap: Option<Trap>,
    pub seen: Seen,
    pub leaving: Option<Leave>,
}

/// How many of the checks and echoes that are known to have run a path has passed through.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seen {
    pub checks: u32,
    pub echoes: u32,
}

impl ShellState {
    pub fn with_status(self, failing: bool) -> Self {
        Self {
            failing,
            first_stage: None,
            ..self
        }
    }

    pub fn leave(self, leave: Leave) -> Self {
        Self {
            leaving: Some(leave),
            ..self
        }
    }

    /// Whether the status in `source` is a failure, if that is known.
    pub fn read(self, source: StatusSource) -> Option<bool> {
        match source {
            StatusSource::Success => Some(false),
            StatusSource::Failure => Some(true),
            StatusSource::Last => Some(self.failing),
            StatusSource::FirstStage => self.first_stage,
            StatusSource::Variable(id) => self
                .saved
                .filter(|saved| saved.0 == id)
                .map(|saved| saved.1),
            StatusSource::Unknown => None,
        }
    }
}

/// A known value, or both.
pub fn cases(known: Option<bool>) -> impl Iterator<Item = bool> {
    [false, true]
        .into_iter()
        .filter(move |case| known.is_none_or(|known| known == *case))
}

/// In the order of their states. There are seldom more than two, for which a map costs far more.
#[derive(Clone, Default, PartialEq)]
pub struct Paths(pub Vec<(ShellState, PossibleResults)>);

impl Paths {
    pub fn one(state: ShellState, results: PossibleResults) -> Self {
        Self(vec![(state, results)])
    }

    pub fn add(&mut self, state: ShellState, results: PossibleResults) {
        match self.0.binary_search_by_key(&state, |path| path.0) {
            Ok(at) => self.0[at].1.merge(results),
            Err(at) => self.0.insert(at, (state, results)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else {
            (other.0.into_iter()).for_each(|(state, results)| self.add(state, results));
        }
    }

    /// Removes and returns the paths whose state matches.
    pub fn take(&mut self, matches: impl Fn(&ShellState) -> bool) -> Self {
        let kept = self.0.extract_if(.., |path| !matches(&path.0)).collect();
        std::mem::replace(self, Self(kept))
    }

    pub fn branch(self, mut each: impl FnMut(ShellState, PossibleResults, &mut Self)) -> Self {
        let mut next = Self::default();
        self.0
            .into_iter()
            .for_each(|(state, results)| each(state, results, &mut next));
        next
    }

    pub fn map(self, change: impl Fn(ShellState) -> ShellState) -> Self {
        self.branch(|state, results, next| next.add(change(state), results))
    }
}
