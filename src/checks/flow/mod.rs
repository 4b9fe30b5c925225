//! Follows the exit status through a command line.
//!
//! Every path through the line is walked at once. Paths that leave the shell in the same state are
//! merged, and each state remembers what may have become of every check on the way there. The
//! states whose status agrees with the real exit code then say what that code proves.
//!
//! `break` and `continue` are taken to leave one loop. In PowerShell the last statement decides,
//! and a pipeline fails if any stage does. In DSH's persistent PowerShell the exit code counts only
//! for a line with one program.

mod paths;
pub(super) mod step;

use self::paths::{Paths, Seen, ShellState, cases};
use self::step::{Bits, Facts, Leave, PossibleResults, ShellOption, StatusSource, Step, Trap, bit};
use super::plan::Plan;
use super::syntax::Connector;

/// Whether `set -e` acts on a failure here. Bash ignores it in conditions; under `!` that depends
/// on when it was set.
#[derive(Clone, Copy, PartialEq)]
enum Errexit {
    Acts,
    Ignored,
    Either,
}

/// The results that agree with the facts and with the line's status, when that is known. `None` if
/// no path agrees. Past the step limit nothing is ruled out.
pub fn possible_results(
    plan: &Plan,
    facts: &Facts<'_>,
    failing: Option<bool>,
) -> Option<PossibleResults> {
    let mut flow = Flow {
        facts,
        steps_left: plan.max_steps,
    };
    let start = Paths::one(
        ShellState::default(),
        PossibleResults {
            skipped: Bits::MAX,
            unechoed: Bits::MAX,
            ..PossibleResults::default()
        },
    );
    let ends = flow.subshell(&plan.line, start, Errexit::Acts);
    if flow.steps_left == 0 {
        return Some(PossibleResults::ANY);
    }
    let all = Seen {
        checks: facts.known_to_run.count_ones(),
        echoes: facts.echoed.count_ones(),
    };
    let mut results: Option<PossibleResults> = None;
    for (state, found) in ends.0 {
        if failing.is_none_or(|failing| failing == state.failing) && state.seen == all {
            results.get_or_insert_default().merge(found);
        }
    }
    results
}

struct Flow<'a> {
    facts: &'a Facts<'a>,
    steps_left: usize,
}

impl Flow<'_> {
    fn run(&mut self, step: &Step, mut paths: Paths, errexit: Errexit) -> Paths {
        if self.steps_left == 0 {
            return paths;
        }
        self.steps_left = self.steps_left.saturating_sub(paths.0.len().max(1));
        let live = paths.take(|state| state.leaving.is_none());
        if self.steps_left > 0 && !live.0.is_empty() {
            paths.merge(self.run_live(step, live, errexit));
        }
        paths
    }

    fn run_live(&mut self, step: &Step, paths: Paths, errexit: Errexit) -> Paths {
        match step {
            Step::Sequence(steps) => steps
                .iter()
                .fold(paths, |paths, step| self.run(step, paths, errexit)),
            Step::Command(inner) => {
                let ended = self.run(inner, paths, errexit);
                exit_on_error(ended, errexit)
            }
            Step::Chain(first, rest) => self.chain(first, rest, paths, errexit),
            Step::Opening(files, inner) => self.opening(files, inner, paths, errexit),
            Step::Not(inner) => self.negation(inner, paths, errexit),
            Step::If(branches, otherwise) => self.conditional(branches, otherwise, paths, errexit),
            Step::Loop {
                condition,
                body,
                at_least_once,
            } => self.repeat(condition, body, *at_least_once, paths, errexit),
            Step::Uncertain(inner) => self.uncertain(inner, paths, errexit),
            Step::Call(body) => self.run(body, paths, errexit).map(|state| ShellState {
                leaving: state.leaving.filter(|leave| *leave != Leave::Function),
                first_stage: None,
                ..state
            }),
            Step::Subshell(inner) => self.subshell(inner, paths, errexit),
            Step::NewShell(inner) => self.subshell(inner, paths, Errexit::Acts),
            Step::Background(inner) => self.background(inner, paths),
            Step::Pipeline(stages) => paths.branch(|state, results, next| {
                next.merge(self.pipeline(stages, state, results, errexit))
            }),
            leaf => paths.branch(|state, results, next| self.leaf(leaf, state, results, next)),
        }
    }

    fn chain(
        &mut self,
        first: &Step,
        rest: &[(Connector, Step)],
        mut paths: Paths,
        errexit: Errexit,
    ) -> Paths {
        paths = self.run(first, paths, Errexit::Ignored);
        for (index, (connector, step)) in rest.iter().enumerate() {
            let going = paths.take(|state| state.failing == (*connector == Connector::Or));
            paths.merge(self.run(
                step,
                going,
                if index + 1 == rest.len() {
                    errexit
                } else {
                    Errexit::Ignored
                },
            ));
        }
        paths
    }

    fn opening(&mut self, files: &[Step], inner: &Step, paths: Paths, errexit: Errexit) -> Paths {
        let mut done = Paths::default();
        for file in files {
            let mut tried = self.run(file, paths.clone(), errexit);
            done.merge(exit_on_error(tried.take(|state| state.failing), errexit));
            if tried.0.is_empty() {
                return done;
            }
        }
        done.merge(self.run(inner, paths, errexit));
        done
    }

    fn negation(&mut self, inner: &Step, paths: Paths, errexit: Errexit) -> Paths {
        let errexit = if errexit == Errexit::Ignored {
            errexit
        } else {
            Errexit::Either
        };
        let ended = self.run(inner, paths, errexit);
        ended.branch(|state, results, next| {
            // Bash may also invert the status of a `break` or `return` on its way out.
            let inverted = state.leaving.is_none().then_some(true);
            cases(inverted).for_each(|inverted| {
                next.add(state.with_status(state.failing != inverted), results)
            });
        })
    }

    fn conditional(
        &mut self,
        branches: &[(Step, Step)],
        otherwise: &Step,
        mut paths: Paths,
        errexit: Errexit,
    ) -> Paths {
        let mut done = Paths::default();
        for (condition, body) in branches {
            paths = self.run(condition, paths, Errexit::Ignored);
            let holding = paths.take(|state| !state.failing);
            done.merge(self.run(body, holding, errexit));
        }
        done.merge(self.run(otherwise, paths, errexit));
        done
    }

    fn background(&mut self, inner: &Step, paths: Paths) -> Paths {
        // The line may end at any point of the job, so its checks stay undecided.
        let job = self.subshell(inner, paths.clone(), Errexit::Either);
        let (mut reached, mut seen) = (PossibleResults::default(), Seen::default());
        for (state, results) in job.0 {
            reached.merge(results);
            seen = seen.max(state.seen);
        }
        paths.branch(|state, mut results, next| {
            results.merge(reached);
            next.add(
                ShellState {
                    seen,
                    ..state.with_status(false)
                },
                results,
            );
        })
    }

    fn leaf(&self, step: &Step, state: ShellState, results: PossibleResults, next: &mut Paths) {
        match *step {
            Step::Checks(checks) => self.checks(checks, state, results, next),
            Step::Write(bit) => next.add(
                state,
                PossibleResults {
                    written: results.written | bit,
                    ..results
                },
            ),
            Step::Echo(index, source) => self.echo(bit(index), source, state, results, next),
            Step::Status(source) => cases(state.read(source))
                .for_each(|failing| next.add(state.with_status(failing), results)),
            Step::Utility(id) => cases(self.facts.utility_failed.get(id).copied().flatten())
                .for_each(|failing| next.add(state.with_status(failing), results)),
            Step::Save(id, source) => next.add(
                ShellState {
                    saved: state.read(source).map(|failing| (id, failing)),
                    ..state
                },
                results,
            ),
            Step::Forget(id) => next.add(
                ShellState {
                    saved: state
                        .saved
                        .filter(|saved| id.is_some_and(|id| saved.0 != id)),
                    ..state
                },
                results,
            ),
            Step::Set(ShellOption::Errexit, on) => {
                cases(on).for_each(|errexit| next.add(ShellState { errexit, ..state }, results))
            }
            Step::Set(ShellOption::Pipefail, on) => {
                cases(on).for_each(|pipefail| next.add(ShellState { pipefail, ..state }, results))
            }
            Step::Trap(trap) => next.add(
                ShellState {
                    trap: state.trap.max(Some(trap)),
                    ..state
                },
                results,
            ),
            Step::Leave(leave) => next.add(state.leave(leave), results),
            _ => unreachable!("compound steps are handled by run_live"),
        }
    }

    fn echo(
        &self,
        echo: Bits,
        source: StatusSource,
        mut state: ShellState,
        mut results: PossibleResults,
        next: &mut Paths,
    ) {
        let facts = self.facts;
        let contradicted = match state.read(source) {
            Some(true) => facts.echoed_success,
            Some(false) => facts.echoed_failure,
            None => 0,
        };
        if (facts.unechoed | contradicted) & echo == 0 {
            state.seen.echoes += (facts.echoed & echo).count_ones();
            results.unechoed &= !echo;
            next.add(state, results);
        }
    }

    /// One process that runs the given checks: `make lint test` has two.
    fn checks(
        &self,
        checks: Bits,
        mut state: ShellState,
        results: PossibleResults,
        next: &mut Paths,
    ) {
        let facts = self.facts;
        let any = |set: Bits| set & checks != 0;
        let earlier = bit(checks.trailing_zeros() as usize).wrapping_sub(1);
        if state.seen.checks < (facts.known_to_run & earlier).count_ones() {
            return;
        }
        state.seen.checks += (facts.known_to_run & checks).count_ones();
        if !any(facts.failed) {
            next.add(state.with_status(false), results.after_pass(checks));
            if facts.stderr_fails {
                next.add(state.with_status(true), results.after_pass(checks));
            }
        }
        if facts.passed & checks != checks {
            let mut after = results.after_failure(checks);
            if (checks.count_ones() > 1 && !any(facts.joint)) || any(facts.interruptible) {
                after.merge(results);
                after.merge(results.after_pass(checks));
            }
            next.add(state.with_status(true), after);
            if any(facts.lenient) {
                next.add(state.with_status(false), after);
            }
        }
    }

    /// Runs `step` in a copy of the shell, of which only the status comes back.
    fn subshell(&mut self, step: &Step, paths: Paths, errexit: Errexit) -> Paths {
        paths.branch(|outer, results, next| {
            for (inner, results) in self
                .run(
                    step,
                    Paths::one(
                        ShellState {
                            trap: None,
                            ..outer
                        },
                        results,
                    ),
                    errexit,
                )
                .0
            {
                let status = match inner.trap {
                    Some(Trap::MayExit) => None,
                    Some(Trap::Cleanup) if inner.errexit && !inner.failing => None,
                    _ => Some(inner.failing),
                };
                cases(status).for_each(|failing| {
                    next.add(
                        ShellState {
                            seen: inner.seen,
                            ..outer.with_status(failing)
                        },
                        results,
                    )
                });
            }
        })
    }

    fn pipeline(
        &mut self,
        stages: &[Step],
        outer: ShellState,
        results: PossibleResults,
        errexit: Errexit,
    ) -> Paths {
        let mut paths = Paths::one(outer.with_status(false), results);
        for stage in stages {
            paths = paths.branch(|so_far, results, next| {
                let start = Paths::one(
                    ShellState {
                        seen: so_far.seen,
                        ..outer
                    },
                    results,
                );
                for (ended, results) in self.subshell(stage, start, errexit).0 {
                    let failing = ended.failing || (outer.pipefail && so_far.failing);
                    next.add(
                        ShellState {
                            failing,
                            first_stage: so_far.first_stage.or(Some(ended.failing)),
                            ..ended
                        },
                        results,
                    );
                }
            });
        }
        paths
    }

    fn repeat(
        &mut self,
        condition: &Step,
        body: &Step,
        at_least_once: bool,
        paths: Paths,
        errexit: Errexit,
    ) -> Paths {
        let mut done = Paths::default();
        let mut entering = paths.map(|state| state.with_status(false));
        let mut first = true;
        loop {
            // A loop's status is that of its last body, not of the condition that ends it.
            let mut ended = entering.clone().branch(|before, results, next| {
                let mut tested = self.run(condition, Paths::one(before, results), Errexit::Ignored);
                let over = tested.take(|state| state.failing && state.leaving.is_none());
                if !(first && at_least_once) {
                    done.merge(over.map(|state| state.with_status(before.failing)));
                }
                next.merge(tested);
            });
            ended = self.run(body, ended, errexit);
            let again = ended.take(|state| matches!(state.leaving, None | Some(Leave::Iteration)));
            done.merge(ended.map(|state| ShellState {
                leaving: state.leaving.filter(|leave| *leave != Leave::Loop),
                ..state
            }));
            let mut grown = if first {
                Paths::default()
            } else {
                entering.clone()
            };
            grown.merge(again.map(|state| ShellState {
                leaving: None,
                ..state
            }));
            if !first && grown == entering {
                return done;
            }
            (entering, first) = (grown, false);
        }
    }

    /// Runs `step` any number of times. An exit from it may be caught.
    fn uncertain(&mut self, step: &Step, mut paths: Paths, errexit: Errexit) -> Paths {
        loop {
            let before = paths.clone();
            paths.merge(self.run(step, before.clone(), errexit));
            paths = paths.branch(|state, results, next| {
                next.add(state, results);
                cases(None).for_each(|failing| {
                    next.add(
                        ShellState {
                            leaving: None,
                            ..state.with_status(failing)
                        },
                        results,
                    )
                });
            });
            if paths == before {
                return paths;
            }
        }
    }
}

fn exit_on_error(paths: Paths, errexit: Errexit) -> Paths {
    paths.branch(|state, results, next| {
        let triggered = state.failing && state.errexit && state.leaving.is_none();
        if triggered && errexit != Errexit::Ignored {
            next.add(state.leave(Leave::Shell), results);
        }
        if !triggered || errexit != Errexit::Acts {
            next.add(state, results);
        }
    })
}
