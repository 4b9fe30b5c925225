//! Simple commands: through functions and wrappers to the program that does the work.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::builtins::shell_options;
use super::variables::frozen;
use super::{Context, Input, Pending, Planner, new_shell};
use crate::checks::catalog::wrappers::{self, Effect, Inner, Unwrapped};
use crate::checks::catalog::{self, Prints, Role, Work, args, filters, writers};
use crate::checks::flow::step::{Leave, StatusSource, Step, bit};
use crate::checks::limits::{MAX_CHECKS, MAX_UNNAMED};
use crate::checks::syntax::{Node, Word};
use crate::checks::{DeclaredCheck, Invocation, Program, Scope, Script, Unanalysed};
use crate::shell::Shell;

impl Planner {
    pub(super) fn simple(
        &mut self,
        assignments: &[(String, Word)],
        words: &[Word],
        context: Context,
    ) -> Step {
        let mut steps = Vec::from_iter(self.echo(words, context));
        let echoes = steps.len();
        let words = self.expand_all(words, context, &mut steps);
        if words.is_empty() {
            return Step::Sequence(steps).then(self.assignments(assignments, context));
        }
        let launch_before = self.launch.len();
        for (name, value) in assignments {
            let value = self.expand(value, context, &mut steps);
            self.launch.push(format!("{name}={value}"));
        }
        // Whether `$?` is now that of a substitution depends on where in the command it stands.
        if steps.len() > echoes {
            steps.push(Step::UNKNOWN);
        }
        steps.push(self.command(&words, context));
        self.launch.truncate(launch_before);
        Step::Sequence(steps)
    }

    /// The status is that of the last substitution, if there is one.
    fn assignments(&mut self, assignments: &[(String, Word)], context: Context) -> Step {
        let mut steps = Vec::new();
        for (name, value) in assignments {
            let value = self.expand(value, context, &mut steps);
            steps.push(self.assign(name, value, context));
        }
        if steps.len() == assignments.len() {
            steps.push(Step::SUCCESS);
        }
        Step::Sequence(steps)
    }

    fn command(&mut self, words: &[String], context: Context) -> Step {
        let (name, arguments) = (&words[0], &words[1..]);
        let name = if context.shell == Shell::Pwsh {
            name.to_ascii_lowercase()
        } else {
            name.clone()
        };
        if let Some(body) = self.functions.get(&name).map(Rc::clone) {
            return self.call(&body, arguments, context);
        }
        match (name.as_str(), arguments.first()) {
            ("exec", None) => {
                self.sinks.divert_host();
                Step::SUCCESS
            }
            ("exec", Some(_)) => self
                .program(arguments, context)
                .then(Step::Leave(Leave::Shell)),
            ("builtin" | "command", Some(inner)) if !inner.starts_with('-') => self
                .builtin(inner, &arguments[1..], context)
                .unwrap_or_else(|| self.program(arguments, context)),
            _ => self
                .builtin(&name, arguments, context)
                .unwrap_or_else(|| self.external(&name, words, context)),
        }
    }

    fn external(&mut self, name: &str, words: &[String], context: Context) -> Step {
        let checks_before = self.named;
        let step = self.program(words, context);
        if catalog::is_cmdlet(name) {
            return step;
        }
        self.natives += 1;
        // Any other name may be an alias of a cmdlet, which leaves the exit code as it was.
        let source = if self.named > checks_before {
            StatusSource::Last
        } else {
            StatusSource::Unknown
        };
        self.leaving_exit_code(step, source, context)
    }

    fn call(&mut self, body: &Node, arguments: &[String], context: Context) -> Step {
        let arguments = arguments.iter().map(|word| frozen(word)).collect();
        let outer = std::mem::replace(&mut self.variables.positional, arguments);
        let mark = self.variables.mark();
        let step = self.node(
            body,
            Context {
                in_function: true,
                in_loop: false,
                ..context
            },
        );
        // Any of them may have been local.
        let locals = self
            .variables
            .names_since(mark)
            .into_iter()
            .map(|id| Step::Forget(Some(id)));
        let forget = Step::Sequence(locals.collect());
        self.variables.blur(mark);
        self.variables.positional = outer;
        Step::Call(Box::new(step)).then(forget)
    }

    pub(super) fn program(&mut self, words: &[String], context: Context) -> Step {
        let Some(context) = self.descend(context) else {
            return Step::UNKNOWN;
        };
        let (name, arguments) = (args::program_name(&words[0]), &words[1..]);
        if name == super::own_cli::PROGRAM {
            return self.own_cli(words, context);
        }
        let launch_before = self.launch.len();
        self.launch.extend(self.exported_options());
        let work = match catalog::runner(&name, arguments, &self.launch) {
            Some(work) => Ok(work),
            None => match wrappers::unwrap(&name, arguments)
                .filter(|_| self.declared_in(words).is_none())
            {
                Some(unwrapped) => Err(unwrapped),
                None => Ok(catalog::other(&words[0], &name, arguments, &self.launch)),
            },
        };
        let step = match work {
            Ok(work) => self.perform(&name, words, work, context),
            Err(unwrapped) => self.wrapped(&words[0], &unwrapped, context),
        };
        self.launch.truncate(launch_before);
        step
    }

    /// The variables with options for some tool that the line has set, and no prefix sets again.
    fn exported_options(&self) -> Vec<String> {
        let is_new = |name: &&str| {
            !self
                .launch
                .iter()
                .any(|word| word.split('=').next() == Some(name))
        };
        let assignment = |name| Some(format!("{name}={}", self.variables.get(name)?));
        catalog::option_variables()
            .filter(is_new)
            .filter_map(assignment)
            .collect()
    }

    /// The longest declared command that `words` begin with, and the words after it.
    fn declared_in<'a>(&self, words: &'a [String]) -> Option<(&DeclaredCheck, &'a [String])> {
        let matching = self
            .declared
            .iter()
            .filter_map(|check| Some((check, check.rest_of(words)?)));
        matching.min_by_key(|(_, rest)| rest.len())
    }

    pub(super) fn perform(
        &mut self,
        name: &str,
        words: &[String],
        work: Work,
        context: Context,
    ) -> Step {
        let mut work = match self.declared_in(words) {
            Some((declared, rest)) => work.declared(declared, rest),
            None => work,
        };
        if let Some(path) = work
            .script
            .take()
            .filter(|path| self.spend(path.len() + self.directory.bytes()))
        {
            self.scripts.push(Script {
                path,
                directory: self.directory.clone(),
                order: self.order(),
            });
        }
        if self.reads_edit_script && name == "python" && words[1..].iter().all(|word| word == "-") {
            work.role = Role::Quiet;
        }
        self.is_working |= !matches!(work.role, Role::Idle);
        let is_known = !work.checks.is_empty() || work.rewrites.is_some();
        if !(is_known || matches!(work.role, Role::Idle) || catalog::only_looks(name, &words[1..]))
            && self.spend(self.directory.bytes())
        {
            self.programs.push(Program {
                directory: self.directory.clone(),
                order: self.order(),
                is_unordered: context.timing.is_unordered(),
            });
        }
        let has_room = || {
            filters::reading(name, &words[1..]).is_none()
                && self.checks.len() - self.named < MAX_UNNAMED
                && self.checks.len() < MAX_CHECKS
        };
        match std::mem::take(&mut work.role) {
            _ if !work.checks.is_empty() => self.run(words, work, true, context),
            Role::MayCheck(found) if has_room() => {
                self.expose_files(&words[1..], context);
                work.checks.push(found);
                self.run(words, work, false, context)
            }
            role => self.ordinary(name, &words[1..], Work { role, ..work }, context),
        }
    }

    /// A program that runs no check.
    fn ordinary(
        &mut self,
        name: &str,
        arguments: &[String],
        mut work: Work,
        context: Context,
    ) -> Step {
        let reading = filters::reading(name, arguments);
        if reading.is_none() && matches!(work.role, Role::ShowsText | Role::MayCheck(_)) {
            self.bystanders.push(self.place(context));
        }
        if matches!(
            context.input,
            Input::Pipe {
                from_check: true,
                ..
            }
        ) && reading.is_some()
        {
            // `tee` saves a log.
            work.rewrites = None;
        }
        let write = self.rewrite(&mut work, context);
        match &reading {
            Some(reading) => self.read_through(reading, context),
            None if name == "rm" => {}
            None => self.expose_files(arguments, context),
        }
        let reads_pipe =
            reading.is_some_and(|reading| reading.files.is_empty() && reading.never_fails);
        let status = if reads_pipe {
            Step::SUCCESS
        } else if writers::complains(name, arguments) && (!context.piped || name == "tee") {
            let last = arguments.last().filter(|_| name == "sed");
            self.utility(
                format!("{name}:"),
                last.map(|file| format!("sed: can't read {file}:")),
                context,
            )
        } else {
            Step::UNKNOWN
        };
        write.then(status)
    }

    fn rewrite(&mut self, work: &mut Work, context: Context) -> Step {
        let Some(mut paths) = work.rewrites.take() else {
            return Step::Write(0);
        };
        // `find -name` says what stands for `{}`.
        if let ([path], Some(name)) = (&mut paths[..], args::List("-name").value_in(&self.launch))
            && path == "{}"
            && !args::List("-o -or -not !").any_in(&self.launch)
        {
            name.clone_into(path);
        }
        let directory = self.resolve(work.directory.as_deref().unwrap_or_default());
        let count = self.writes.len();
        let step = self.write(work.change, paths, directory, work.prints, context);
        if let Some(write) = self.writes.get_mut(count) {
            write.source = work.source.take();
        }
        step
    }

    /// One process that runs checks. A fixer's changes come first, since it checks their result.
    fn run(&mut self, words: &[String], mut work: Work, is_named: bool, context: Context) -> Step {
        if self.checks.len() + work.checks.len() > MAX_CHECKS {
            return self.give_up(Unanalysed::TooComplex);
        }
        let write = self.rewrite(&mut work, context);
        let directory = self.resolve(work.directory.as_deref().unwrap_or_default());
        let narrowed = catalog::narrowing(&self.launch);
        let tasks: HashSet<String> = work
            .checks
            .iter()
            .filter_map(|found| found.task.clone())
            .collect();
        let assignments = self.variables.exported().chain(self.launch.iter().cloned());
        let variables =
            BTreeSet::from_iter(assignments.filter(|word| catalog::variables::may_select(word)));
        let (process, mut set) = (self.checks.len(), 0);
        for mut found in work.checks {
            // A hook does the same whatever the commit's message is.
            let own = words.iter().take(if found.runner == catalog::GIT_HOOK {
                2
            } else {
                words.len()
            });
            let own =
                own.filter(|word| found.task.as_ref() == Some(word) || !tasks.contains(*word));
            let arguments = catalog::identity(own.clone().skip(1));
            let words = catalog::identity(self.launch.iter().chain(own));
            if !self.spend(
                words
                    .iter()
                    .chain(&arguments)
                    .chain(&variables)
                    .map(String::len)
                    .sum(),
            ) {
                break;
            }
            set |= bit(self.checks.len());
            let mut selection = std::mem::take(&mut found.selection);
            selection.narrowed.extend_from_slice(&narrowed);
            selection.suite.extend(
                self.launch
                    .iter()
                    .filter(|word| catalog::picks_platform(word))
                    .cloned(),
            );
            selection.widened.extend(self.machine.clone());
            self.checks.push(Invocation {
                category: found.category,
                runner: found.runner,
                masked: true,
                scope: if narrowed.is_empty() {
                    found.scope
                } else {
                    Scope::Targeted
                },
                stands_alone: found.stands_alone || selection.is_beyond_default(),
                is_task: found.prints.delegates(),
                is_remote: self.machine.is_some(),
                format: match found.prints {
                    Prints::Own(formats) => formats.first().map(|format| format.name),
                    _ => None,
                },
                selection,
                directory: directory.clone(),
                words,
                arguments,
                variables: variables.iter().cloned().collect(),
                order: self.order(),
            });
            self.named += usize::from(is_named);
            self.pending.push(Pending {
                found,
                place: self.place(context),
                process,
                is_named,
            });
        }
        write.then(if set == 0 {
            Step::UNKNOWN
        } else {
            Step::Checks(set)
        })
    }

    fn wrapped(&mut self, program: &str, wrapper: &Unwrapped<'_>, mut context: Context) -> Step {
        let launch_before = self.launch.len();
        if !matches!(wrapper.effect, Effect::Transparent | Effect::TimeLimit) {
            self.launch.push(program.to_owned());
            self.launch.extend_from_slice(wrapper.options);
        }
        let machine_before = self.machine.clone();
        match wrapper.effect {
            Effect::TimeLimit => {
                let signals = args::List("-s --signal").take(&mut wrapper.options.to_vec());
                let is_interrupt = |option: &String| {
                    let attached = option.trim_start_matches("-s");
                    let signal = option.split_once('=').map_or(attached, |(_, value)| value);
                    args::List("INT SIGINT 2").has(&signal.to_ascii_uppercase())
                };
                context.timing.killable = true;
                context.timing.interruptible |= signals.iter().any(is_interrupt);
            }
            Effect::Elsewhere => {
                self.machine = Some(wrapper.options.last().cloned().unwrap_or_default())
            }
            Effect::Each | Effect::Swallows => context = context.repeated().forked(),
            Effect::Detaches => context = context.detached(),
            Effect::Transparent | Effect::Launches => {}
        }
        let step = self.isolated(|planner| {
            planner.directory = planner.resolve(wrapper.directory.unwrap_or_default());
            planner.inner(wrapper, context)
        });
        self.launch.truncate(launch_before);
        self.machine = machine_before;
        match wrapper.effect {
            Effect::Transparent | Effect::TimeLimit | Effect::Launches => step,
            Effect::Elsewhere => step.provided(Step::UNKNOWN, Step::FAILURE),
            Effect::Each => step.provided(Step::UNKNOWN, Step::UNKNOWN),
            Effect::Swallows => Step::Uncertain(Box::new(step)),
            Effect::Detaches => Step::Background(Box::new(step)).then(Step::UNKNOWN),
        }
    }

    fn inner(&mut self, wrapper: &Unwrapped<'_>, context: Context) -> Step {
        let (words, work) = match &wrapper.inner {
            Inner::Command(words) => return self.program(words, context),
            Inner::Code(shell, code) => {
                let context = Context {
                    shell: *shell,
                    in_function: false,
                    ..context.forked()
                };
                let options = if wrapper.takes_shell_options {
                    wrapper.options
                } else {
                    &[]
                };
                return new_shell(
                    *shell,
                    shell_options(options).then(self.script(code, context)),
                );
            }
            Inner::ScriptFile(words) if wrappers::is_tool(words) => {
                return self.program(words, context);
            }
            Inner::ScriptFile(words) => (words, catalog::script(&words[0], &words[1..])),
            Inner::Module(words) => (
                words,
                catalog::script(&format!("{}.py", words[0].replace('.', "/")), &words[1..]),
            ),
        };
        self.perform("", words, work, context)
    }
}
