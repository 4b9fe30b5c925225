//! Walks a syntax tree once, to find its checks and writes and reduce it to [`Step`]s.

mod builtins;
mod command;
mod compound;
mod directories;
mod redirect;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use super::catalog::Prints;
use super::flow::step::{Bits, Facts, PossibleResults, ShellOption, Step, bit, bits};
use super::limits::{MAX_EXPANDED_BYTES, MAX_PLAN_DEPTH, MAX_UTILITIES, max_flow_steps};
use super::output::route::{Route, Sight, SinkId, Sinks};
use super::syntax::{self, Node};
use super::{Analysis, Directory, Invocation, Unanalysed, Write, flow};
use crate::shell::Shell;
use directories::History;
use variables::Variables;

/// What judging a command line needs beyond the public part of its analysis.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub line: Step,
    pub max_steps: usize,
    /// One for each check.
    pub outputs: Vec<CheckOutput>,
    pub utilities: Vec<Utility>,
    /// Checks that can exit 0 on findings.
    pub lenient: Bits,
    pub is_pwsh: bool,
    /// The text of its `echo` commands.
    pub echoed: String,
    /// It prints a log that may come from an earlier run.
    pub replays_log: bool,
    /// It runs a program that is no check, but may start a runner.
    pub may_start_runner: bool,
}

/// How the output of a check reaches the host.
#[derive(Clone, Copy, Debug)]
pub struct CheckOutput {
    pub prints: Prints,
    pub stdout: Route,
    pub stderr: Route,
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// It may run more than once.
    pub repeats: bool,
    /// It runs alongside other commands, so its output can stand anywhere.
    pub concurrent: bool,
    /// It may be stopped, or still be running, when the line ends.
    pub killable: bool,
}

/// A step that prints a message when it fails.
#[derive(Clone, Debug)]
pub struct Utility {
    /// Every such message holds this text.
    pub complaint: String,
    /// No message but its own holds this text.
    pub proof: Option<String>,
    /// Its messages reach the host.
    pub is_visible: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Fresh,
    Persistent,
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Context {
    shell: Shell,
    input: Input,
    stdout: SinkId,
    stderr: SinkId,
    /// It is in a pipeline's stage other than the last.
    piped: bool,
    timing: Timing,
    in_function: bool,
    in_loop: bool,
    /// It runs in a container or on another machine.
    elsewhere: bool,
    depth: usize,
}

/// What a simple command reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    Inherited,
    Pipe {
        sink: SinkId,
        from_check: bool,
    },
    /// A file that this line wrote.
    Written(SinkId),
    /// A heredoc, or a log from before this line.
    Foreign,
}

/// A check whose routes are not known until the line has been read to its end.
struct Pending {
    prints: Prints,
    lenient: bool,
    context: Context,
}

#[derive(Default)]
struct Planner {
    checks: Vec<Invocation>,
    pending: Vec<Pending>,
    writes: Vec<Write>,
    utilities: Vec<(Utility, SinkId)>,
    sinks: Sinks,
    /// The files that this line's redirections fill.
    files: HashMap<String, SinkId>,
    replays: Vec<SinkId>,
    echoed: String,
    may_start_runner: bool,
    directory: Directory,
    history: History,
    variables: Variables,
    /// The assignments and wrappers around the command being planned.
    launch: Vec<String>,
    functions: HashMap<String, Rc<Node>>,
    /// Commands so far that may set PowerShell's `$LASTEXITCODE`.
    natives: usize,
    spent: usize,
    fault: Option<Unanalysed>,
}

/// What a node counts for against [`MAX_EXPANDED_BYTES`], so that calls of empty functions end too.
const NODE_BYTES: usize = 4;

pub fn analyze(command: &str, shell: Shell, lifetime: Lifetime) -> Analysis {
    let context = Context {
        shell,
        input: Input::Inherited,
        stdout: SinkId::STDOUT,
        stderr: SinkId::STDERR,
        piped: false,
        timing: Timing::default(),
        in_function: false,
        in_loop: false,
        elsewhere: false,
        depth: 0,
    };
    let mut planner = Planner::default();
    let script = planner.script(command, context);
    let line = match (shell, lifetime) {
        (Shell::Bash, Lifetime::Fresh) => script,
        (Shell::Bash, Lifetime::Persistent) => Step::Sequence(vec![
            Step::Set(ShellOption::Errexit, None),
            Step::Set(ShellOption::Pipefail, None),
            script,
        ]),
        // The host reports `$LASTEXITCODE`, which may be that of any of the line's programs.
        (Shell::Pwsh, Lifetime::Persistent) if planner.natives > 1 => {
            new_shell(shell, script).then(Step::UNKNOWN)
        }
        (Shell::Pwsh, _) => new_shell(shell, script),
    };
    planner.finish(line, shell)
}

/// A PowerShell pipeline fails if any stage does, as under `pipefail`.
fn new_shell(shell: Shell, script: Step) -> Step {
    let pipefail = Step::Set(ShellOption::Pipefail, Some(shell == Shell::Pwsh));
    let start = [
        Step::Set(ShellOption::Errexit, Some(false)),
        pipefail,
        Step::Forget(None),
        Step::SUCCESS,
    ];
    Step::NewShell(Box::new(Step::Sequence(start.into()).then(script)))
}

impl Planner {
    fn script(&mut self, source: &str, context: Context) -> Step {
        if !self.spend(source.len()) {
            return Step::UNKNOWN;
        }
        let parsed = syntax::parse(source, context.shell);
        self.fault = self.fault.or(parsed.fault);
        self.node(&parsed.node, context)
    }

    fn give_up(&mut self, fault: Unanalysed) -> Step {
        self.fault.get_or_insert(fault);
        Step::UNKNOWN
    }

    /// Counts `bytes` of work, and says whether there was room for them.
    fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_EXPANDED_BYTES {
            self.give_up(if bytes > MAX_EXPANDED_BYTES {
                Unanalysed::TooLong
            } else {
                Unanalysed::TooComplex
            });
        }
        self.spent <= MAX_EXPANDED_BYTES
    }

    /// The context one level down, unless a limit is reached.
    fn descend(&mut self, context: Context) -> Option<Context> {
        if context.depth >= MAX_PLAN_DEPTH {
            self.give_up(Unanalysed::TooDeep);
            // A function that calls itself twice would reach this limit again and again.
            self.spent = usize::MAX;
        }
        self.spend(NODE_BYTES).then_some(Context {
            depth: context.depth + 1,
            ..context
        })
    }

    fn order(&self) -> usize {
        self.checks.len() + self.writes.len()
    }

    fn write(&mut self, paths: Vec<String>, directory: Directory, context: Context) -> Step {
        if context.elsewhere {
            return Step::Write(0);
        }
        self.spend(directory.bytes());
        self.writes.push(Write {
            paths,
            directory,
            order: self.order(),
        });
        Step::Write(bit(self.writes.len() - 1))
    }

    fn utility(&mut self, complaint: String, proof: Option<String>, context: Context) -> Step {
        if self.utilities.len() == MAX_UTILITIES {
            return Step::UNKNOWN;
        }
        let proof = proof.filter(|_| !context.timing.repeats && context.shell == Shell::Bash);
        self.utilities.push((
            Utility {
                complaint,
                proof,
                is_visible: false,
            },
            context.stderr,
        ));
        Step::Utility(self.utilities.len() - 1)
    }

    fn finish(mut self, line: Step, shell: Shell) -> Analysis {
        let mut plan = Plan::default();
        if self.order() > 0 {
            plan = self.plan(line, shell);
        }
        if !self.checks.is_empty() {
            let facts = Facts {
                lenient: plan.lenient,
                ..Facts::default()
            };
            let results = flow::possible_results(&plan, &facts, Some(false)).unwrap_or_default();
            if results == PossibleResults::ANY {
                self.give_up(Unanalysed::TooComplex);
            }
            for (index, check) in self.checks.iter_mut().enumerate() {
                check.masked = self.fault.is_some() || results.failed & bit(index) != 0;
            }
        }
        Analysis {
            checks: self.checks,
            writes: self.writes,
            final_directory: self.directory,
            unanalysed: self.fault,
            plan,
        }
    }

    fn plan(&mut self, line: Step, shell: Shell) -> Plan {
        let route = |sink| self.sinks.route(sink);
        let output = |check: &Pending| CheckOutput {
            prints: check.prints,
            stdout: route(check.context.stdout),
            stderr: route(check.context.stderr),
            timing: check.context.timing,
        };
        // `Select-Object -First` stops a program and leaves `$?` true.
        let is_lenient = |check: &Pending| {
            check.lenient
                || (check.context.shell == Shell::Pwsh && route(check.context.stdout).filter.closes)
        };
        let utility = |(utility, stderr): (Utility, SinkId)| {
            let route = route(stderr);
            Utility {
                is_visible: route.filter.sight == Sight::Whole && !route.via_file,
                ..utility
            }
        };
        Plan {
            line,
            max_steps: max_flow_steps(self.spent),
            outputs: self.pending.iter().map(output).collect(),
            lenient: bits(self.pending.iter().map(is_lenient)),
            utilities: std::mem::take(&mut self.utilities)
                .into_iter()
                .map(utility)
                .collect(),
            is_pwsh: shell == Shell::Pwsh
                || self
                    .pending
                    .iter()
                    .any(|check| check.context.shell == Shell::Pwsh),
            echoed: std::mem::take(&mut self.echoed),
            replays_log: self.replays.iter().any(|sink| !route(*sink).is_lost()),
            may_start_runner: self.may_start_runner,
        }
    }
}
