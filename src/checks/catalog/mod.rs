//! What programs do, known from their names and arguments alone.

pub mod args;
pub mod filters;
pub mod inline;
pub(crate) mod names;
mod runner;
mod scripts;
mod tasks;
mod tool;
mod tools;
pub mod variables;
pub mod wrappers;
pub mod writers;

use super::output::Format;
use super::{Category, DeclaredCheck, Scope, Selection};
use crate::action::Action;
use args::List;

pub use runner::{includes, runner};
pub use scripts::{GIT_HOOK, UNKNOWN_PROGRAM, only_looks, script};
pub use tool::{formats, option_variables, runner_languages};

/// The runner of a check that the config declares.
pub const DECLARED: &str = "declared";

/// What one process does.
#[derive(Default)]
pub struct Work {
    pub checks: Vec<Found>,
    /// The files that it changes. The list is empty when it does not name them.
    pub rewrites: Option<Vec<String>>,
    /// The one file that it copies or moves.
    pub source: Option<String>,
    /// The directory that an option moves it to.
    pub directory: Option<String>,
    pub change: Action,
    /// What it prints about those changes, if it says anything.
    pub prints: Option<Prints>,
    /// The file that it runs as a script.
    pub script: Option<String>,
    /// What it does if it is no check by its name.
    pub role: Role,
}

#[derive(Default)]
pub enum Role {
    /// It prints no runner's summary.
    #[default]
    Quiet,
    /// An option keeps it from doing its work.
    Idle,
    /// It may print any text, and runs no check.
    ShowsText,
    /// It is a check if it prints a runner's summary.
    MayCheck(Found),
}

impl Work {
    fn idle() -> Self {
        Self::in_role(Role::Idle)
    }

    fn in_role(role: Role) -> Self {
        Self {
            role,
            ..Self::default()
        }
    }

    /// The work of a command that the config declares. `rest` is what follows the declared words.
    pub fn declared(self, declared: &DeclaredCheck, rest: &[String]) -> Self {
        let known = match (self.checks.into_iter().next(), self.role) {
            (_, Role::Idle) => return Self::idle(),
            _ if runs_nothing(rest) => return Self::idle(),
            (Some(found), _) | (None, Role::MayCheck(found)) => found,
            (None, _) => Found::unnamed(DECLARED, Selection::default()),
        };
        let narrowed = identity(rest.iter());
        let found = |&category| Found {
            category,
            runner: DECLARED,
            scope: if narrowed.is_empty() {
                Scope::Full
            } else {
                Scope::Targeted
            },
            stands_alone: false,
            selection: Selection {
                tool: declared.command.clone(),
                narrowed: narrowed.clone(),
                ..Selection::default()
            },
            task: None,
            ..known
        };
        Self {
            checks: declared.categories.iter().map(found).collect(),
            role: Role::Quiet,
            ..self
        }
    }
}

pub struct Found {
    pub category: Category,
    pub runner: &'static str,
    pub scope: Scope,
    /// A task or script under a name of its own, such as `test:e2e`, which no `full` run covers.
    pub stands_alone: bool,
    pub selection: Selection,
    /// It has a single part, whose summary is that of the run.
    pub is_one_part: bool,
    pub prints: Prints,
    /// It can exit 0 on findings.
    pub lenient: bool,
    pub silence: Silence,
    /// The argument that names it, where one process can run several.
    pub task: Option<String>,
}

impl Found {
    /// A command that only a rerun covers, and that may run anything.
    pub fn unnamed(runner: &'static str, selection: Selection) -> Self {
        Self {
            category: Category::Check,
            runner,
            scope: Scope::Targeted,
            stands_alone: true,
            selection,
            is_one_part: false,
            prints: Prints::KeepsGoing,
            lenient: false,
            silence: Silence::SaysNothing,
            task: None,
        }
    }
}

/// What it shows that a check printed no failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    SaysNothing,
    /// It prints nothing but findings, so it passed if it printed nothing.
    Passes,
    /// It closes every failed run with a line of its own, so it passed if its end has none.
    PassesAtTheEnd,
}

/// Which summaries a check prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prints {
    /// Those in these formats. The first can vouch for it.
    Own(&'static [Format]),
    /// Those of whatever it runs, up to the first failure.
    #[default]
    Delegated,
    /// Those of whatever it runs, and it may go on after a failure without repeating it.
    KeepsGoing,
}

impl Prints {
    /// Whether it prints those of whatever it runs.
    pub fn delegates(self) -> bool {
        !matches!(self, Self::Own(_))
    }

    pub fn may_print(self, format: Format) -> bool {
        match self {
            Self::Own(formats) => formats.contains(&format),
            Self::Delegated | Self::KeepsGoing => true,
        }
    }
}

/// Options with which any program only describes itself.
const DESCRIBES: List = List("--help -h --version -help -version -? /?");
/// Options with which a program keeps running, so that there is no result.
const WATCHES: List = List("--watch --watchAll --watch-all --continuous --looponfail --ui");
/// Options that choose a part of a workspace.
const PICKS_PACKAGES: List =
    List("--filter -F --workspace --scope --package --project --projects --affected --since");
const VERBOSITY: List = List(
    "-v -vv -vvv -q -qq -s --verbose --quiet --silent --nocapture --no-capture --color --colors \
     --no-color --no-colors --no-header --no-progress --nologo -nologo --disable-warnings -ra \
     -rA -rf --tb --reporter --test-reporter --verbosity --pretty --console --loglevel \
     --durations --logger --junitxml --junit-xml",
);
const VALUED_VERBOSITY: List = List(
    "--tb --reporter --test-reporter --verbosity --loglevel --durations --logger --junitxml --junit-xml",
);

fn runs_nothing(arguments: &[String]) -> bool {
    DESCRIBES.any_in(arguments)
        || (WATCHES.any_in(arguments) && WATCHES.value_in(arguments) != Some("false"))
}

/// The work of a program that is neither a runner nor a wrapper. `word` is as it was written.
pub fn other(word: &str, program: &str, arguments: &[String], environment: &[String]) -> Work {
    if let Some(work) = tasks::work(program, arguments, environment) {
        work
    } else if let Some(mut work) = writers::work(program, arguments) {
        // `git rebase --exec` runs checks as it writes.
        if program == "git" {
            work.role = scripts::role(program, arguments);
        }
        work
    } else if scripts::is_local(word) {
        script(word, arguments)
    } else {
        scripts::subcommand(program, arguments)
    }
}

/// Whether a program checks code or runs tasks.
pub fn is_tool(program: &str) -> bool {
    runner::is_known(program) || tasks::is_task_runner(program)
}

/// Whether an assignment builds the code for another system.
pub fn picks_platform(word: &str) -> bool {
    word.contains('=') && List("GOOS GOARCH CARGO_BUILD_TARGET").has_option(word)
}

/// The options with which the wrappers around a check choose a part of the workspace.
pub fn narrowing(launch: &[String]) -> Vec<String> {
    let mut launch = launch.to_vec();
    [
        PICKS_PACKAGES.take(&mut launch),
        List("workspace").take(&mut launch),
    ]
    .concat()
}

/// The words by which reruns of an invocation match.
pub fn identity<'a>(words: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut is_value = false;
    for word in words {
        if !is_value && !VERBOSITY.has(word.split('=').next().unwrap_or(word)) {
            kept.push(word.clone());
        }
        is_value = VALUED_VERBOSITY.has(word);
    }
    kept.pop_if(|last| last == "--");
    kept
}

/// Whether a lowercase name is a PowerShell command that starts no program.
pub fn is_cmdlet(name: &str) -> bool {
    const VERBS: List = List(
        "get set select where out write format measure tee sort test new remove copy move add \
         join split",
    );
    name.split_once('-')
        .is_some_and(|(verb, _)| VERBS.has(verb))
        || List("select where ? sls % foreach-object").has(name)
}
