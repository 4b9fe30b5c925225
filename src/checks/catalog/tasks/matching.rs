//! Which checks a task runner's command runs.

use super::{Naming, TaskRunner};
use crate::action::Action;
use crate::checks::catalog::args::{self, List};
use crate::checks::catalog::{
    Found, PICKS_PACKAGES, Prints, Role, Silence, Work, identity, names, runner, runs_nothing,
    scripts, tool,
};
use crate::checks::limits::MAX_CHECKS;
use crate::checks::{Category, Scope, Selection};

/// Options with which a failed or missing task still gives exit code 0.
const FORGIVES: List = List(
    "--if-present --ignore-errors --fail-never -fn -Dmaven.test.failure.ignore \
     -DtestFailureIgnore --exit-zero",
);
/// Options with which tasks go on after one has failed.
const KEEPS_GOING: List = List("--workspaces -ws --ws --no-bail --continue-on-error --parallel");
const SKIPS_TESTS: List = List("-DskipTests -Dmaven.test.skip");
/// Options that take in other packages, or another file of tasks.
const WIDENS: List = List("-r --recursive --workspaces -ws --ws -f --file --justfile --taskfile");
/// Options with which it only lists what it would run.
const LISTS: List = List("--list --dry-run --dry");

pub fn is_task_runner(program: &str) -> bool {
    !tool::named(program).tasks.is_empty()
}

pub fn work(program: &str, arguments: &[String], environment: &[String]) -> Option<Work> {
    let tool = tool::named(program);
    if tool.tasks.is_empty() {
        return None;
    }
    let arguments = tool.read(arguments, environment);

    tool.tasks.iter().find_map(|runner| {
        let start = args::after_subcommand(runner.subcommands, &arguments, runner.valued)?;
        Some(runner.work(&arguments, start, environment))
    })
}

impl TaskRunner {
    fn work(&self, arguments: &[String], start: usize, environment: &[String]) -> Work {
        let rest = &arguments[start..];
        let (mut tasks, has_arguments) = self.split(rest);
        match (self.naming, tasks.as_slice()) {
            _ if self.is_idle(arguments, &tasks) => return Work::idle(),
            // `bun run test.ts`.
            (Naming::First, [file]) if names::is_script_file(file) => {
                return scripts::script(file, &[]);
            }
            _ => {}
        }
        let excluded = self.excludes.take(&mut arguments.to_vec());
        let named_count = tasks.len();
        tasks.retain(|task| {
            !excluded.iter().any(|option| {
                option
                    .split_once('=')
                    .is_some_and(|(_, name)| name == *task)
            })
        });
        if tasks.is_empty() && named_count > 0 {
            return Work::idle();
        }
        let only_checks = List("--check").any_in(arguments);
        let named = self.checks(&tasks, only_checks, SKIPS_TESTS.any_in(arguments));
        let fixes = !named.is_empty() && List("--fix --write").any_in(arguments);
        let rewrites =
            fixes || (!only_checks && tasks.iter().any(|task| names::task_rewrites(task)));
        let call = Call {
            arguments,
            rest,
            environment,
            tasks: &tasks,
            has_arguments,
        };
        let only_formats = !fixes && tasks.iter().all(|task| names::task_formats(task));
        let may_check =
            named.is_empty() && !rewrites && !tasks.iter().all(|task| names::is_chore(task));
        let unnamed = may_check
            .then(|| self.found(&call, Category::Check, Some(&tasks.join(" "))))
            .flatten();
        Work {
            role: unnamed.map_or(Role::Quiet, Role::MayCheck),
            checks: named
                .iter()
                .filter_map(|&(category, task)| self.found(&call, category, task))
                .take(MAX_CHECKS + 1)
                .collect(),
            rewrites: rewrites.then(Vec::new),
            prints: Some(Prints::Delegated),
            change: if only_formats {
                Action::Formats
            } else {
                Action::Edits
            },
            directory: self
                .directory
                .value_in(args::before_separator(arguments))
                .map(str::to_owned),
            ..Work::default()
        }
    }

    fn is_idle(&self, arguments: &[String], tasks: &[&str]) -> bool {
        let own = args::before_separator(arguments);
        !(self.needs.is_empty() || self.needs.any_in(own))
            || tasks.first().is_some_and(|task| self.reserved.has(task))
            || self.idle.any_in(own)
            || LISTS.any_in(arguments)
            || runs_nothing(arguments)
    }

    /// The tasks, and whether they are given files or filters of their own.
    fn split<'a>(&self, rest: &'a [String]) -> (Vec<&'a str>, bool) {
        let own = args::before_separator(rest);
        // A number or a substitution is the value of an option such as `-j`.
        let is_task = |word: &&str| {
            !args::is_assignment(word) && word.parse::<u32>().is_err() && !word.starts_with("$(")
        };
        let is_filter = |word: &String| {
            !word.starts_with('-') || word.contains('=') || List("-t -k -g").has(word)
        };
        let passed_on = rest[own.len()..].iter().any(is_filter)
            || own.iter().any(|word| args::is_assignment(word));
        let mut operands = args::operands(own, self.valued).filter(is_task);
        match self.naming {
            // `npm test file` names no script.
            Naming::First if self.default.is_some() => {
                (Vec::new(), passed_on || own.iter().any(is_filter))
            }
            Naming::First => {
                let task = operands.next();
                let mut after = own
                    .iter()
                    .skip_while(|word| Some(word.as_str()) != task)
                    .skip(1);
                (
                    task.into_iter().collect(),
                    passed_on || after.any(is_filter),
                )
            }
            Naming::Each | Naming::Phases => {
                let tasks: Vec<&str> = operands.collect();
                // What follows a recipe may be its arguments.
                let has_arguments = tasks
                    .iter()
                    .any(|task| self.category(task).is_none() && !names::is_chore(task));
                (tasks, passed_on || has_arguments)
            }
            Naming::ValueOf(options) => {
                let tasks = options
                    .value_in(own)
                    .into_iter()
                    .flat_map(|list| list.split(','));
                (tasks.collect(), passed_on)
            }
        }
    }

    /// Each check, with the task that names it.
    fn checks<'a>(
        &self,
        tasks: &[&'a str],
        only_checks: bool,
        skips_tests: bool,
    ) -> Vec<(Category, Option<&'a str>)> {
        const LIFECYCLE: [Category; 4] = [
            Category::Build,
            Category::Lint,
            Category::Test,
            Category::Check,
        ];
        let category = |task| match self.category(task) {
            None if only_checks && names::task_rewrites(task) => Some(Category::Lint),
            Some(Category::Test | Category::Check) if skips_tests => Some(Category::Build),
            named => named,
        };
        let named = tasks
            .iter()
            .filter_map(|task| Some((category(task)?, Some(*task))));
        match self.naming {
            _ if tasks.is_empty() => self
                .default
                .map(|category| (category, None))
                .into_iter()
                .collect(),
            Naming::Phases => {
                let latest = named.max_by_key(|(category, _)| {
                    LIFECYCLE.iter().position(|phase| phase == category)
                });
                latest.into_iter().collect()
            }
            _ => named.collect(),
        }
    }

    fn category(&self, task: &str) -> Option<Category> {
        // In `sbt "testOnly a.B"` only the first word is a name, and `~test` watches.
        let name = task.split(' ').next().unwrap_or(task);
        (self.category)(name).filter(|_| !names::is_script_file(name) && !name.starts_with('~'))
    }

    /// `None` if it passes on an option with which its runner checks nothing.
    fn found(&self, call: &Call<'_>, category: Category, task: Option<&str>) -> Option<Found> {
        let own = args::before_separator(call.arguments);
        let passes_all = matches!(self.naming, Naming::First);
        let passed = if passes_all {
            call.rest
        } else {
            &call.arguments[own.len()..]
        };
        let passed_on = runner::passed_on(category, passed, call.environment);
        let is_narrowed = call.has_arguments
            || passed_on.narrows
            || self.filters.any_in(own)
            || PICKS_PACKAGES.any_in(call.arguments);
        let is_plain = task.is_none_or(names::is_plain);
        let tool = match task {
            Some(task)
                if task != category.to_string() && !matches!(self.naming, Naming::Phases) =>
            {
                format!("{} {task}", self.name)
            }
            _ => self.name.to_owned(),
        };
        let keeps_going = self.prints == Prints::Delegated && KEEPS_GOING.any_in(own);
        let lenient =
            FORGIVES.any_in(call.arguments) || self.lenient.any_in(own) || passed_on.is_lenient;
        let mut selection = if is_narrowed {
            self.selection(tool, call)
        } else {
            Selection {
                tool,
                ..Selection::default()
            }
        };
        let valued = |option: &String| option.starts_with("-f") || option.contains("file");
        selection.widened = WIDENS.take(&mut own.to_vec());
        for option in selection
            .widened
            .iter_mut()
            .filter(|option| !valued(option))
        {
            *option = "--recursive".to_owned();
        }
        (!passed_on.is_idle).then(|| Found {
            category,
            runner: self.name,
            scope: if is_narrowed || !is_plain {
                Scope::Targeted
            } else {
                Scope::Full
            },
            stands_alone: !is_plain || selection.is_beyond_default(),
            is_one_part: false,
            selection,
            prints: if keeps_going {
                Prints::KeepsGoing
            } else {
                self.prints
            },
            lenient,
            silence: match self.announces_unless {
                Some(options) if !(options.any_in(own) || lenient || keeps_going) => {
                    Silence::PassesAtTheEnd
                }
                _ => Silence::SaysNothing,
            },
            task: task.map(str::to_owned),
        })
    }

    /// Any option may narrow a task. What is left are its targets.
    fn selection(&self, tool: String, call: &Call<'_>) -> Selection {
        let inherited = tool::added_options(tool::option_variables(), call.environment);
        let mut words = identity(call.arguments.iter().chain(&inherited));
        let mut narrowed = [
            PICKS_PACKAGES.take(&mut words),
            self.filters.take(&mut words),
        ]
        .concat();
        let is_subcommand =
            |word: &String| self.subcommands.iter().any(|name| List(name).has(word));
        words.retain(|word| {
            word != "--" && !is_subcommand(word) && !call.tasks.contains(&word.as_str())
        });
        let mut targets = Vec::new();
        for word in words {
            match narrowed.last_mut() {
                _ if word.starts_with('-') || args::is_assignment(&word) => narrowed.push(word),
                Some(option) if !option.contains('=') => *option = format!("{option}={word}"),
                _ => targets.push(word),
            }
        }
        Selection {
            tool,
            narrowed,
            targets,
            ..Selection::default()
        }
    }
}

/// One command of a task runner.
struct Call<'a> {
    arguments: &'a [String],
    /// The arguments after the subcommand.
    rest: &'a [String],
    /// The `NAME=value` words that it hands to the runners that it starts.
    environment: &'a [String],
    tasks: &'a [&'a str],
    /// The tasks are given files or filters of their own.
    has_arguments: bool,
}
