//! One way in which a tool runs tasks by name, and which checks such a command runs.

use super::args::{self, List};
use super::{Found, PICKS_PACKAGES, Prints, Work, names, runs_nothing, scripts, tool};
use crate::checks::{Category, Scope};

/// Options with which a failed or missing task still gives exit code 0.
const FORGIVES: List = List(
    "--if-present --ignore-errors --fail-never -fn -Dmaven.test.failure.ignore \
     -DtestFailureIgnore --exit-zero",
);
/// Options with which tasks go on after one has failed.
const KEEPS_GOING: List = List("--workspaces -ws --ws --no-bail --continue-on-error --parallel");
const SKIPS_TESTS: List = List("-DskipTests -Dmaven.test.skip");
/// Options with which it, or the runner that it passes them to, checks nothing.
const LISTS: List = List("--list --listTests --collect-only --dry-run --dry --list-tests");

pub struct TaskRunner {
    name: &'static str,
    subcommands: &'static [&'static str],
    naming: Naming,
    category: fn(&str) -> Option<Category>,
    /// What it does when no task is named.
    default: Option<Category>,
    pub(super) prints: Prints,
    needs: List,
    valued: List,
    idle: List,
    directory: List,
    filters: List,
    lenient: List,
    reserved: List,
}

#[derive(Clone, Copy)]
pub enum Naming {
    /// The first operand is the task, and the rest are its arguments.
    First,
    /// Every operand before `--` is a task.
    Each,
    /// The tasks are the value of one of these options.
    ValueOf(List),
    /// Every operand is a phase, and the latest one runs those before it.
    Phases,
}

pub const fn tasks(name: &'static str, naming: Naming) -> TaskRunner {
    TaskRunner {
        name,
        subcommands: &[],
        naming,
        category: names::task_category,
        default: None,
        prints: Prints::Delegated,
        needs: List::EMPTY,
        valued: List::EMPTY,
        idle: List::EMPTY,
        directory: List::EMPTY,
        filters: List::EMPTY,
        lenient: List::EMPTY,
        reserved: List::EMPTY,
    }
}

/// These mean what they do for a runner.
impl TaskRunner {
    pub const fn on(self, subcommands: &'static [&'static str]) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    pub const fn needs(self, words: &'static str) -> Self {
        Self {
            needs: List(words),
            ..self
        }
    }

    pub const fn valued(self, words: &'static str) -> Self {
        Self {
            valued: List(words),
            ..self
        }
    }

    pub const fn idle(self, words: &'static str) -> Self {
        Self {
            idle: List(words),
            ..self
        }
    }

    pub const fn filters(self, words: &'static str) -> Self {
        Self {
            filters: List(words),
            ..self
        }
    }

    pub const fn lenient_with(self, words: &'static str) -> Self {
        Self {
            lenient: List(words),
            ..self
        }
    }

    /// Options that name the directory in which it works.
    pub const fn directory(self, words: &'static str) -> Self {
        Self {
            directory: List(words),
            ..self
        }
    }

    /// Its own subcommands, which are no tasks.
    pub const fn reserved(self, words: &'static str) -> Self {
        Self {
            reserved: List(words),
            ..self
        }
    }

    /// How it names tasks, where that is not the usual way.
    pub const fn names(self, category: fn(&str) -> Option<Category>) -> Self {
        Self { category, ..self }
    }

    pub const fn prints(self, prints: Prints) -> Self {
        Self { prints, ..self }
    }

    pub const fn by_default(self, category: Category) -> Self {
        Self {
            default: Some(category),
            ..self
        }
    }
}

pub fn is_task_runner(program: &str) -> bool {
    !tool::named(program).tasks.is_empty()
}

pub fn work(program: &str, arguments: &[String]) -> Option<Work> {
    tool::named(program).tasks.iter().find_map(|runner| {
        let start = args::after_subcommand(runner.subcommands, arguments, runner.valued)?;
        Some(runner.work(arguments, &arguments[start..]))
    })
}

impl TaskRunner {
    fn work(&self, arguments: &[String], rest: &[String]) -> Work {
        let (tasks, has_arguments) = self.split(rest);
        match (self.naming, tasks.as_slice()) {
            _ if self.is_idle(arguments, &tasks) => return Work::default(),
            // `bun run test.ts`.
            (Naming::First, [file]) if names::is_script_file(file) => {
                return scripts::script(file, &[]);
            }
            _ => {}
        }
        let only_checks = List("--check").any_in(arguments);
        let named = self.checks(&tasks, only_checks, SKIPS_TESTS.any_in(arguments));
        let fixes = !named.is_empty() && List("--fix --write").any_in(arguments);
        let rewrites =
            fixes || (!only_checks && tasks.iter().any(|task| names::task_rewrites(task)));
        Work {
            delegates: named.is_empty()
                && !rewrites
                && !tasks.iter().all(|task| names::is_chore(task)),
            checks: self.found(&named, arguments, has_arguments),
            rewrites: rewrites.then(Vec::new),
            directory: self
                .directory
                .value_in(args::before_separator(arguments))
                .map(str::to_owned),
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

    fn found(
        &self,
        named: &[(Category, Option<&str>)],
        arguments: &[String],
        has_arguments: bool,
    ) -> Vec<Found> {
        let own = args::before_separator(arguments);
        let is_narrowed =
            has_arguments || self.filters.any_in(own) || PICKS_PACKAGES.any_in(arguments);
        let keeps_going = self.prints == Prints::Delegated && KEEPS_GOING.any_in(own);
        let lenient = FORGIVES.any_in(arguments) || self.lenient.any_in(own);
        let found = |&(category, task): &(Category, Option<&str>)| Found {
            category,
            runner: self.name,
            scope: if is_narrowed || !task.is_none_or(names::is_plain) {
                Scope::Targeted
            } else {
                Scope::Full
            },
            stands_alone: !task.is_none_or(names::is_plain),
            prints: if keeps_going {
                Prints::KeepsGoing
            } else {
                self.prints
            },
            lenient,
            task: task.map(str::to_owned),
        };
        named.iter().map(found).collect()
    }
}
