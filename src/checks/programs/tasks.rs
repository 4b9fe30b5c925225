//! Programs that run tasks by name: package managers, make and its kin, Maven and Gradle.

use super::args::{self, List};
use super::{Found, PICKS_PACKAGES, Voice, Work, names, runs_nothing, scripts};
use crate::checks::output::Tool::*;
use crate::checks::{Category, Scope};

struct TaskRunner {
    name: &'static str,
    pattern: &'static str,
    naming: Naming,
    voice: Voice,
    valued: List,
    idle: List,
    directory: List,
    filters: List,
    /// Its own subcommands, which are no tasks.
    reserved: List,
    /// What it does when no task is named.
    default: Option<Category>,
}

#[derive(Clone, Copy)]
enum Naming {
    /// The first operand is the task, and the rest are its arguments.
    First,
    /// Every operand before `--` is a task.
    Each,
    /// The tasks are the value of one of these options.
    Option(List),
    /// Every operand is a phase, and the latest one runs those before it.
    Maven,
}

/// Options with which a failed or missing task still gives exit code 0.
const FORGIVES: List = List(
    "--if-present --ignore-errors --fail-never -fn -Dmaven.test.failure.ignore -DtestFailureIgnore --exit-zero",
);
/// Options with which tasks go on after one has failed.
const PERSEVERES: List =
    List("--workspaces -ws --ws --no-bail --continue-on-error --parallel foreach");
const SKIPS_TESTS: List = List("-DskipTests -Dmaven.test.skip");
/// Options that are passed on to a runner, which then checks nothing.
const LISTS: List = List("--list --listTests --collect-only --dry-run --dry --list-tests");

const fn tasks(name: &'static str, pattern: &'static str, naming: Naming) -> TaskRunner {
    TaskRunner {
        name,
        pattern,
        naming,
        voice: Voice::Delegated,
        valued: List::EMPTY,
        idle: List::EMPTY,
        directory: List::EMPTY,
        filters: List::EMPTY,
        reserved: List::EMPTY,
        default: None,
    }
}

const fn package_script(pattern: &'static str, valued: &'static str) -> TaskRunner {
    TaskRunner {
        directory: List("--prefix -C --dir --cwd"),
        ..tasks("npm-script", pattern, Naming::First).valued(valued)
    }
}

impl TaskRunner {
    const fn valued(self, options: &'static str) -> Self {
        Self {
            valued: List(options),
            ..self
        }
    }

    const fn idle(self, options: &'static str) -> Self {
        Self {
            idle: List(options),
            ..self
        }
    }

    const fn directory(self, options: &'static str) -> Self {
        Self {
            directory: List(options),
            ..self
        }
    }

    const fn filters(self, options: &'static str) -> Self {
        Self {
            filters: List(options),
            ..self
        }
    }

    const fn reserved(self, words: &'static str) -> Self {
        Self {
            reserved: List(words),
            ..self
        }
    }

    const fn voice(self, voice: Voice) -> Self {
        Self { voice, ..self }
    }

    const fn by_default(self, category: Category) -> Self {
        Self {
            default: Some(category),
            ..self
        }
    }
}

const NPM: &str = "-w --workspace -C";
const PNPM: &str = "-F -C --workspace-concurrency";
const PACKAGE_COMMANDS: &str = "add install i ci remove update up upgrade list ls why view info audit outdated link pack publish \
    rebuild init create config store prune dedupe exec dlx x pm workspace workspaces";

use Naming::{Each, First, Maven as Phases};

#[rustfmt::skip]
const TASK_RUNNERS: &[TaskRunner] = &[
    package_script("npm run|run-script", NPM).filters("-w"),
    package_script("npm test|t", NPM).filters("-w").by_default(Category::Test),
    package_script("pnpm|yarn|bun run", PNPM),
    package_script("yarn workspaces foreach run", "--from --include -j").voice(Voice::Persevering),
    package_script("yarn workspaces run", ""),
    package_script("yarn workspace * run", "").filters("workspace"),
    package_script("yarn workspace *", "").filters("workspace"),
    package_script("pnpm t", PNPM).by_default(Category::Test),
    package_script("pnpm|yarn|bun|nr", PNPM).reserved(PACKAGE_COMMANDS),
    package_script("deno task", ""),
    tasks("npm-script", "node", Naming::Option(List("--run"))),
    tasks("npm-script", "run-s|run-p|npm-run-all", Each).voice(Voice::Persevering),
    tasks("turbo", "turbo", Each).valued("-F").idle("--graph").reserved("watch prune ls gen"),
    tasks("lerna", "lerna run", First),
    tasks("nx", "nx run-many|affected", Naming::Option(List("-t --target --targets"))).filters("-p affected"),
    tasks("nx", "nx run", First),
    tasks("nx", "nx", First).reserved("show graph generate g"),
    tasks("make", "make|gmake|mingw32-make|nmake", Each).valued("-C -f -I -o -W").directory("-C --directory").idle("-n -q -p -t -v --just-print --recon --question --touch").filters("-f").by_default(Category::Build),
    tasks("ninja", "ninja", Each).valued("-C -f -k").directory("-C").idle("-n -t").by_default(Category::Build),
    tasks("cmake", "cmake", Naming::Option(List("--target -t"))).by_default(Category::Build),
    tasks("scons", "scons", Each).idle("-n -c").by_default(Category::Build),
    tasks("just", "just", Each).valued("-f -d --justfile --working-directory").idle("-n -l -s --show --summary --dump --evaluate --fmt"),
    tasks("task", "task|go-task", Each).valued("-d -t").directory("-d --dir").idle("-n -l -a --list-all --summary --status -w"),
    tasks("mise", "mise run|r", First).valued("-C").directory("-C --cd").idle("-n"),
    tasks("mise", "mise", First).reserved("use install exec x tasks watch trust"),
    tasks("rake", "rake", Each).idle("-n -T -D -P --tasks"),
    tasks("rails", "rails", First).reserved("generate g runner new"),
    tasks("composer", "composer run|run-script", First),
    tasks("composer", "composer", First).valued("-d").reserved("require install update check-platform-reqs"),
    tasks("tox", "tox", Naming::Option(List("-e"))).idle("-l -a --listenvs --notest --showconfig list config devenv").voice(Voice::Persevering).by_default(Category::Test),
    tasks("nox", "nox", Naming::Option(List("-s -e --session --sessions"))).idle("-l --install-only").voice(Voice::Persevering).by_default(Category::Test),
    tasks("task-runner", "hatch|pdm|pixi|pipenv|rye|devbox|poetry|moon|melos|vp run", First).valued("-e"),
    tasks("task-runner", "cargo xtask|make", First),
    tasks("task-runner", "poe|invoke|inv|mage|gulp|grunt|rush|lein|mix|ant|mill|fastlane|earthly|doit|spin", First),
    tasks("sbt", "sbt|sbtn", Each),
    tasks("maven", "mvn|mvnw|mvnd", Phases).valued("-pl -f -P -T -s -rf").filters("-pl -f -rf -Dtest -Dit.test -Dgroups").voice(Voice::Own(&[Maven, MavenTest])),
    tasks("gradle", "gradle|gradlew", Each).valued("-x -p --tests --exclude-task --console --warning-mode --max-workers").directory("-p --project-dir").idle("-m -t --status --stop").filters("--tests -x --exclude-task").reserved("help tasks dependencies dependencyInsight").voice(Voice::Own(&[Gradle, GradleTest])),
];

pub fn is_task_runner(program: &str) -> bool {
    TASK_RUNNERS
        .iter()
        .any(|runner| args::starts_pattern(runner.pattern, program))
}

pub fn work(program: &str, arguments: &[String]) -> Option<Work> {
    TASK_RUNNERS.iter().find_map(|runner| {
        let start = args::match_pattern(runner.pattern, program, arguments, runner.valued)?;
        Some(runner.work(arguments, &arguments[start..]))
    })
}

impl TaskRunner {
    fn work(&self, arguments: &[String], rest: &[String]) -> Work {
        let own = args::before_separator(arguments);
        let is_configuring = self.name == "cmake" && !List("--build").any_in(own);
        let (tasks, passed_on) = self.split(rest);
        let is_reserved = tasks.first().is_some_and(|task| self.reserved.has(task));
        if is_configuring
            || is_reserved
            || runs_nothing(arguments)
            || LISTS.any_in(arguments)
            || self.idle.any_in(own)
        {
            return Work::default();
        }
        if let (First, [file], "npm-script") = (self.naming, tasks.as_slice(), self.name)
            && names::is_script_file(file)
        {
            return scripts::script(file, &[]);
        }
        let is_narrowed = passed_on || self.filters.any_in(own) || PICKS_PACKAGES.any_in(arguments);
        let found = |(category, task): (Category, Option<&str>)| Found {
            category,
            runner: self.name,
            scope: if is_narrowed || !task.is_none_or(names::is_plain) {
                Scope::Targeted
            } else {
                Scope::Full
            },
            stands_alone: !task.is_none_or(names::is_plain),
            voice: if self.voice == Voice::Delegated && PERSEVERES.any_in(own) {
                Voice::Persevering
            } else {
                self.voice
            },
            lenient: FORGIVES.any_in(arguments)
                || (self.name == "make" && List("-i -ik -ki").any_in(own)),
            task: task.filter(|_| tasks.len() > 1).map(str::to_owned),
        };
        let checks: Vec<Found> = self.checks(&tasks, own).into_iter().map(found).collect();
        let fixes = !checks.is_empty() && List("--fix --write").any_in(arguments);
        let only_checks = List("--check").any_in(arguments);
        let rewrites =
            fixes || (!only_checks && tasks.iter().any(|task| names::task_rewrites(task)));
        Work {
            delegates: checks.is_empty()
                && !rewrites
                && !tasks.iter().all(|task| names::is_chore(task)),
            checks,
            rewrites: rewrites.then(Vec::new),
            directory: self.directory.value_in(own).map(str::to_owned),
        }
    }

    /// The tasks, and whether they are given files or filters of their own.
    fn split<'a>(&self, rest: &'a [String]) -> (Vec<&'a str>, bool) {
        let own = args::before_separator(rest);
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
            First if self.default.is_some() => (Vec::new(), passed_on || own.iter().any(is_filter)),
            First => {
                let task = operands.next();
                let after = own
                    .iter()
                    .skip_while(|word| Some(word.as_str()) != task)
                    .skip(1);
                (
                    task.into_iter().collect(),
                    passed_on || after.into_iter().any(is_filter),
                )
            }
            Each | Phases => {
                let tasks: Vec<&str> = operands
                    .filter(|word| *word != "run" || self.name != "turbo")
                    .collect();
                // What follows a recipe may be its arguments.
                let has_arguments = tasks
                    .iter()
                    .any(|task| names::task_category(task).is_none() && !names::is_chore(task));
                (tasks, passed_on || has_arguments)
            }
            Naming::Option(options) => (
                options
                    .value_in(own)
                    .map(|list| list.split(',').collect())
                    .unwrap_or_default(),
                passed_on,
            ),
        }
    }

    fn checks<'a>(
        &self,
        tasks: &[&'a str],
        options: &[String],
    ) -> Vec<(Category, Option<&'a str>)> {
        if tasks.is_empty() {
            return self
                .default
                .map(|category| (category, None))
                .into_iter()
                .collect();
        }
        let named = tasks
            .iter()
            .filter_map(|task| Some((self.category(task, options)?, Some(*task))));
        match self.naming {
            Phases => {
                let rank = |category| {
                    [
                        Category::Build,
                        Category::Lint,
                        Category::Test,
                        Category::Check,
                    ]
                    .iter()
                    .position(|it| *it == category)
                };
                named
                    .max_by_key(|(category, _)| rank(*category))
                    .into_iter()
                    .collect()
            }
            _ => named.collect(),
        }
    }

    fn category(&self, task: &str, options: &[String]) -> Option<Category> {
        // In `sbt "testOnly a.B"` and `just test src/a.py` only the first word is a name.
        let task = task.split(' ').next().unwrap_or(task);
        let named = match self.name {
            "maven" | "gradle" => build_tool_category(task),
            _ if names::is_script_file(task) || task.starts_with('~') => None,
            _ if names::task_rewrites(task) && List("--check").any_in(options) => {
                Some(Category::Lint)
            }
            _ => names::task_category(task),
        };
        match (named, self.name) {
            (Some(Category::Test | Category::Check), "maven") if SKIPS_TESTS.any_in(options) => {
                Some(Category::Build)
            }
            (None, "make" | "ninja") if task == "all" => self.default,
            (None, "cmake" | "ninja") if !names::is_chore(task) => self.default,
            (Some(Category::Test), "cmake" | "ninja") if task != "test" => self.default,
            (None, "tox") if task.starts_with("py") => self.default,
            _ => named,
        }
    }
}

/// A Maven goal or a Gradle task, whose module's name says nothing of what it does.
fn build_tool_category(task: &str) -> Option<Category> {
    let (scope, name) = task.rsplit_once(':').unwrap_or(("", task));
    match name {
        "package" | "install" | "jar" | "war" | "classes" | "testClasses" | "test-compile"
        | "shadowJar" | "bootJar" => Some(Category::Build),
        "check" if List("spotless checkstyle pmd spotbugs ktlint fmt").has(scope) => {
            Some(Category::Lint)
        }
        "buildEnvironment" | "build-classpath" => None,
        _ => names::task_category(name),
    }
}
