//! Sets of paths through a command line, merged by the state in which they leave the shell.

use std::collections::BTreeMap;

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

#[derive(Clone, Default, PartialEq)]
pub struct Paths(pub BTreeMap<ShellState, PossibleResults>);

impl Paths {
    pub fn one(state: ShellState, results: PossibleResults) -> Self {
        Self(BTreeMap::from([(state, results)]))
    }

    pub fn add(&mut self, state: ShellState, results: PossibleResults) {
        self.0.entry(state).or_default().merge(results);
    }

    pub fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(state, results)| self.add(state, results));
    }

    /// Removes and returns the paths whose state matches.
    pub fn take(&mut self, matches: impl Fn(&ShellState) -> bool) -> Self {
        let (taken, kept) = std::mem::take(&mut self.0)
            .into_iter()
            .partition(|(state, _)| matches(state));
        self.0 = kept;
        Self(taken)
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
