//! What programs do, known from their names and arguments alone.

pub mod args;
pub mod filters;
pub(crate) mod names;
mod runner;
mod scripts;
mod tasks;
mod tool;
mod tools;
pub mod wrappers;
pub mod writers;

use super::output::Format;
use super::{Category, Scope};
use args::List;

pub use runner::runner;
pub use scripts::script;
pub use tool::formats;

/// What one process does.
#[derive(Default)]
pub struct Work {
    pub checks: Vec<Found>,
    /// The files that it changes. The list is empty when it does not name them.
    pub rewrites: Option<Vec<String>>,
    /// The directory that an option moves it to.
    pub directory: Option<String>,
    /// It is no check by its name, yet may start a runner.
    pub delegates: bool,
}

pub struct Found {
    pub category: Category,
    pub runner: &'static str,
    pub scope: Scope,
    /// A task or script under a name of its own, such as `test:e2e`, which no `full` run covers.
    pub stands_alone: bool,
    pub prints: Prints,
    /// It can exit 0 on findings.
    pub lenient: bool,
    /// The argument that names it, where one process can run several.
    pub task: Option<String>,
}

/// Which summaries a check prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prints {
    /// Those in these formats. The first can vouch for it.
    Own(&'static [Format]),
    /// Those of whatever it runs, up to the first failure.
    Delegated,
    /// Those of whatever it runs, and it may go on after a failure without repeating it.
    KeepsGoing,
}

impl Prints {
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
     --durations NO_COLOR FORCE_COLOR",
);
const VALUED_VERBOSITY: List =
    List("--tb --reporter --test-reporter --verbosity --loglevel --durations");

fn runs_nothing(arguments: &[String]) -> bool {
    DESCRIBES.any_in(arguments)
        || (WATCHES.any_in(arguments) && WATCHES.value_in(arguments) != Some("false"))
}

/// The work of a program that is neither a runner nor a wrapper. `word` is as it was written.
pub fn other(word: &str, program: &str, arguments: &[String]) -> Work {
    if let Some(work) = tasks::work(program, arguments) {
        work
    } else if let Some(paths) = writers::rewrites(program, arguments) {
        let directory = (program == "git")
            .then(|| List("-C").value_in(arguments))
            .flatten();
        Work {
            rewrites: Some(paths),
            directory: directory.map(str::to_owned),
            ..Work::default()
        }
    } else if scripts::is_local(word) {
        script(word, arguments)
    } else {
        scripts::subcommand(program, arguments)
    }
}

/// Whether the wrappers around a check choose a part of the workspace.
pub fn narrows(launch: &[String]) -> bool {
    PICKS_PACKAGES.any_in(launch) || List("workspace").any_in(launch)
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
