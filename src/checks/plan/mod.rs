//! Walks a syntax tree once, to find its checks and writes and reduce it to [`Step`]s.

mod builtins;
mod command;
mod compound;
mod directories;
mod echo;
mod outputs;
mod own_cli;
mod redirect;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use super::catalog::{Found, Prints};
use super::flow::step::{Bits, Facts, PossibleResults, ShellOption, Step, bit, bits};
use super::limits::{Budget, MAX_PLAN_DEPTH, MAX_UTILITIES, NODE_BYTES, WORD_BYTES};
use super::output::grep::Pattern;
use super::output::route::{SinkId, Sinks};
use super::syntax::{self, Node};
use super::{
    Analysis, DeclaredCheck, Directory, Invocation, Program, Script, Unanalysed, Write, flow,
};
use crate::action::Action;
use crate::shell::Shell;
use directories::History;
pub use outputs::{CheckOutput, Echo, Printer, WriteOutput};
pub use own_cli::SuiteRun;
use variables::Variables;

/// What judging a command line needs beyond the public part of its analysis.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub line: Step,
    pub max_steps: usize,
    /// The checks, and the programs that may turn out to be checks.
    pub invocations: Vec<Invocation>,
    /// One for each of those.
    pub outputs: Vec<CheckOutput>,
    pub writes: Vec<WriteOutput>,
    /// The programs that run no check and may show any text.
    pub bystanders: Vec<Printer>,
    pub echoes: Vec<Echo>,
    pub patterns: Vec<Pattern>,
    pub utilities: Vec<Utility>,
    /// Checks that can exit 0 on findings.
    pub lenient: Bits,
    /// Declared checks, whose categories pass or fail together.
    pub joint: Bits,
    pub is_pwsh: bool,
    /// The text of its `echo` commands.
    pub echoed: String,
    /// Some of the line was not read, and may do anything.
    pub has_unread_part: bool,
    /// It starts no program, or only those that an option keeps from their work.
    pub is_idle: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// It may run more than once.
    pub repeats: bool,
    /// It runs alongside other commands, so its output can stand anywhere.
    pub concurrent: bool,
    /// It may be stopped, or still be running, when the line ends.
    pub killable: bool,
    /// The command may get SIGINT, upon which many runners sum up the tests so far as if those were all.
    pub interruptible: bool,
}

impl Timing {
    fn is_unordered(self) -> bool {
        self.repeats || self.concurrent && self.killable
    }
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

/// The shell that a command runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Fresh,
    /// An earlier call may have left `set -e` or `pipefail` on.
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
    depth: usize,
}

impl Context {
    /// At the top of a command line.
    fn of(shell: Shell) -> Self {
        Self {
            shell,
            input: Input::Inherited,
            stdout: SinkId::STDOUT,
            stderr: SinkId::STDERR,
            piped: false,
            timing: Timing::default(),
            in_function: false,
            in_loop: false,
            depth: 0,
        }
    }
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

/// A program whose routes are not known until the line has been read to its end.
#[derive(Clone, Copy)]
struct Place {
    context: Context,
    echoes_before: usize,
}

struct Pending {
    found: Found,
    place: Place,
    process: usize,
    is_named: bool,
}

#[derive(Default)]
struct Planner {
    declared: Vec<DeclaredCheck>,
    suite_run: Option<SuiteRun>,
    checks: Vec<Invocation>,
    pending: Vec<Pending>,
    /// How many of the checks are such by their name.
    named: usize,
    scripts: Vec<Script>,
    programs: Vec<Program>,
    echoes: Vec<Echo>,
    /// One for each write.
    reports: Vec<Option<(Prints, Place)>>,
    writes: Vec<Write>,
    utilities: Vec<(Utility, SinkId)>,
    sinks: Sinks,
    /// The files that this line's redirections fill.
    files: HashMap<String, SinkId>,
    bystanders: Vec<Place>,
    echoed: String,
    directory: Directory,
    history: History,
    variables: Variables,
    /// The assignments and wrappers around the command being planned.
    launch: Vec<String>,
    /// The container or host in which that command runs, if not here.
    machine: Option<String>,
    /// Some program does its work.
    is_working: bool,
    /// The command at hand is fed a text that, as Python, only edits files.
    reads_edit_script: bool,
    functions: HashMap<String, Rc<Node>>,
    /// Commands so far that may set PowerShell's `$LASTEXITCODE`.
    natives: usize,
    parsing: Budget,
    planning: Budget,
    fault: Option<Unanalysed>,
    /// All was read, but the exit status cannot be followed through it.
    loses_status: bool,
}

pub fn analyze(
    command: &str,
    shell: Shell,
    lifetime: Lifetime,
    declared: &[DeclaredCheck],
    suite_run: Option<SuiteRun>,
) -> Analysis {
    let mut planner = Planner {
        declared: declared.to_vec(),
        suite_run,
        ..Planner::default()
    };
    let script = planner.script(command, Context::of(shell));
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
        let parsed = syntax::parse(source, context.shell, &self.parsing);
        self.fault = self.fault.or(parsed.fault);
        let step = self.node(&parsed.node, context);
        // The last of the work on variables has not been looked at yet.
        self.spend(0);
        step
    }

    fn give_up(&mut self, fault: Unanalysed) -> Step {
        self.fault.get_or_insert(fault);
        Step::UNKNOWN
    }

    /// Counts `bytes` of work, and says whether there was room for them.
    fn spend(&mut self, bytes: usize) -> bool {
        let fault = self
            .planning
            .spend(bytes)
            .and(self.variables.within_budget())
            .err();
        self.fault = self.fault.or(fault);
        fault.is_none()
    }

    /// The context one level down, unless a limit is reached.
    fn descend(&mut self, context: Context) -> Option<Context> {
        if context.depth >= MAX_PLAN_DEPTH {
            self.give_up(Unanalysed::TooDeep);
            // A function that calls itself twice would reach this limit again and again.
            self.spend(usize::MAX);
        }
        // Any node may copy the directory, and read the launch.
        let launch: usize = self.launch.iter().map(|word| WORD_BYTES + word.len()).sum();
        self.spend(NODE_BYTES + self.directory.bytes() + launch)
            .then_some(Context {
                depth: context.depth + 1,
                ..context
            })
    }

    fn lose_status(&mut self) -> Step {
        self.loses_status = true;
        Step::UNKNOWN
    }

    fn order(&self) -> usize {
        self.checks.len() + self.writes.len()
    }

    fn place(&self, context: Context) -> Place {
        Place {
            context,
            echoes_before: self.echoes.len(),
        }
    }

    fn write(
        &mut self,
        change: Action,
        paths: Vec<String>,
        directory: Directory,
        prints: Option<Prints>,
        context: Context,
    ) -> Step {
        if self.machine.is_some() {
            return Step::Write(0);
        }
        self.spend(directory.bytes());
        self.reports
            .push(prints.map(|prints| (prints, self.place(context))));
        self.writes.push(Write {
            change,
            paths,
            source: None,
            directory,
            order: self.order(),
            is_unordered: context.timing.is_unordered(),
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
        plan.has_unread_part = self.fault.is_some();
        plan.is_idle = !self.is_working && self.fault.is_none();
        if !self.checks.is_empty() {
            let facts = Facts {
                lenient: plan.lenient,
                ..Facts::default()
            };
            let results = flow::possible_results(&plan, &facts, Some(false)).unwrap_or_default();
            self.loses_status |= results == PossibleResults::ANY;
            for (index, check) in self.checks.iter_mut().enumerate() {
                check.masked =
                    self.fault.is_some() || self.loses_status || results.failed & bit(index) != 0;
            }
        }
        let named = self
            .checks
            .iter()
            .zip(&self.pending)
            .filter(|(_, pending)| pending.is_named);
        let checks = named.map(|(check, _)| check.clone()).collect();
        plan.invocations = self.checks;
        Analysis {
            checks,
            writes: self.writes,
            scripts: self.scripts,
            programs: self.programs,
            final_directory: self.directory,
            unanalysed: self
                .fault
                .or(self.loses_status.then_some(Unanalysed::TooComplex)),
            plan,
        }
    }

    fn plan(&mut self, line: Step, shell: Shell) -> Plan {
        let route = |sink| self.sinks.route(sink);
        let printer = |place: &Place| Printer {
            stdout: route(place.context.stdout),
            stderr: route(place.context.stderr),
            timing: place.context.timing,
            echoes_before: place.echoes_before,
        };
        let output = |check: &Pending| CheckOutput {
            printer: printer(&check.place),
            category: check.found.category,
            prints: check.found.prints,
            silence: check.found.silence,
            is_one_part: check.found.is_one_part,
            process: check.process,
            is_named: check.is_named,
        };
        let write = |(report, write): (&Option<(Prints, Place)>, &Write)| WriteOutput {
            only_formats: write.change == Action::Formats,
            printer: report.map(|(_, place)| printer(&place)),
            prints: report.map(|(prints, _)| prints).unwrap_or_default(),
        };
        let is_pwsh = |check: &Pending| check.place.context.shell == Shell::Pwsh;
        // `Select-Object -First` stops a program and leaves `$?` true.
        let is_lenient = |check: &Pending| {
            check.found.lenient
                || (is_pwsh(check) && printer(&check.place).stdout.filter.worst.closes)
        };
        let utility = |(utility, stderr): (Utility, SinkId)| Utility {
            is_visible: route(stderr).is_direct(),
            ..utility
        };
        Plan {
            line,
            max_steps: self.planning.flow_steps(),
            outputs: self.pending.iter().map(output).collect(),
            writes: self.reports.iter().zip(&self.writes).map(write).collect(),
            bystanders: self.bystanders.iter().map(printer).collect(),
            // After `exec >file` no echo is known to arrive.
            echoes: std::mem::take(&mut self.echoes)
                .into_iter()
                .filter(|_| route(SinkId::STDOUT).is_direct())
                .collect(),
            lenient: bits(self.pending.iter().map(is_lenient)),
            joint: bits(
                self.pending
                    .iter()
                    .map(|check| check.found.runner == super::catalog::DECLARED),
            ),
            utilities: std::mem::take(&mut self.utilities)
                .into_iter()
                .map(utility)
                .collect(),
            is_pwsh: shell == Shell::Pwsh || self.pending.iter().any(is_pwsh),
            echoed: std::mem::take(&mut self.echoed),
            patterns: self.sinks.patterns.clone(),
            ..Plan::default()
        }
    }
}
