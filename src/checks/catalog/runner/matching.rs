//! What a command does, read against a tool's runners.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Lenient, Rewrites, Runner};
use crate::action::Action;
use crate::checks::catalog::args::{self, List};
use crate::checks::catalog::tool::{self, Tool};
use crate::checks::catalog::{Found, Prints, Silence, Work, runs_nothing};
use crate::checks::output::Extent;
use crate::checks::{Category, Scope, Selection};

/// Options that leave a part out in every tool that has them.
const NARROWS: List = List(
    "--exclude --ignore --grep --only --skip --shard --changed --staged --testNamePattern \
    --filter --package --project",
);
/// Options that pick another project or configuration in every tool that has them.
const OTHER_SUITE: List = List("--config --manifest-path");
/// Options that replace the project's config in every tool that has them.
const OVERRIDES: List =
    List("--config --no-config --no-config-lookup --no-eslintrc --no-configuration --isolated");
/// Options that turn more on in every tool that has them.
const WIDENS: List = List(
    "--workspace --all-targets --all-features --features -race --strict \
    --max-warnings --extend-select --runslow",
);
/// Operands that stand for everything.
const EVERYTHING: List = List(". ./ .\\ ./... ... .\\... //... all");

impl Runner {
    fn work(&self, program: &str, arguments: &[String]) -> Option<Work> {
        let start = args::after_subcommand(self.subcommands, arguments, self.valued)?;
        let rest = &arguments[start..];
        // An interpreter's options end where its script's begin.
        let own = if args::is_interpreter(program) {
            args::leading_options(arguments, self.valued)
        } else {
            arguments
        };
        let applies = self.needs.is_empty() || self.needs.any_in(own);
        let (checks, rewrites) = match self.rewrites {
            Rewrites::With(options) => (applies, applies && options.any_in(own)),
            Rewrites::UnlessChecking => (applies, !applies),
            Rewrites::InsteadWith(options) => {
                (applies && !options.any_in(own), options.any_in(own))
            }
        };
        if !checks && !rewrites {
            return None;
        }
        let operands: Vec<&str> = args::operands(rest, self.valued)
            .filter(|word| !self.modes.has(word))
            .collect();
        let is_idle_option =
            |word: &String| word.starts_with(['-', '/']) && self.idle.has_option(word);
        let is_idle = arguments.iter().any(is_idle_option)
            || operands.first().is_some_and(|word| self.idle.has(word));
        if is_idle || (self.needs_operand && operands.is_empty()) || runs_nothing(arguments) {
            return Some(Work::idle());
        }
        Some(Work {
            checks: checks
                .then(|| self.found(program, arguments, start))
                .into_iter()
                .collect(),
            rewrites: rewrites.then(|| operands.iter().map(|path| (*path).to_owned()).collect()),
            prints: Some(self.prints),
            change: if matches!(self.rewrites, Rewrites::With(_)) || List("-r").any_in(own) {
                Action::Edits
            } else {
                Action::Formats
            },
            ..Work::default()
        })
    }

    /// `start` is the position after the subcommand.
    fn found(&self, program: &str, arguments: &[String], start: usize) -> Found {
        let selection = self.selection(program, arguments, start);
        let is_told_to_forgive =
            matches!(self.lenient, Lenient::With(options) if options.any_in(arguments));
        let is_narrowed = [self.filters, NARROWS]
            .iter()
            .any(|options| !options.take(&mut arguments.to_vec()).is_empty());
        Found {
            category: self.category,
            runner: self.name,
            scope: if is_narrowed
                || !selection.targets.is_empty()
                || self.overrides_config(program, arguments)
            {
                Scope::Targeted
            } else {
                Scope::Full
            },
            stands_alone: selection.is_beyond_default(),
            is_one_part: matches!(&selection.targets[..], [only] if (self.one_part)(only))
                || (self.one_part_with)(&selection.narrowed),
            selection,
            prints: self.prints,
            lenient: match self.lenient {
                Lenient::With(options) => options.any_in(arguments),
                Lenient::Unless(options) => !options.any_in(arguments),
            },
            silence: match self.silent_unless {
                Some(options) if !options.any_in(arguments) && !is_told_to_forgive => {
                    Silence::Passes
                }
                _ => Silence::SaysNothing,
            },
            task: None,
        }
    }

    /// Whether an option sets aside the config that says what the whole suite is. A build has many
    /// configs, of which none is a part.
    fn overrides_config(&self, program: &str, arguments: &[String]) -> bool {
        let mut arguments = arguments.to_vec();
        let lists = [self.overrides, self.other_suite, OVERRIDES];
        let mut options = lists.iter().flat_map(|list| list.take(&mut arguments));
        self.category != Category::Build
            && options.any(|option| {
                !(program == "go" && option.starts_with("-C=")) && changes_suite(&option)
            })
    }

    fn selection(&self, program: &str, arguments: &[String], start: usize) -> Selection {
        let (before, rest) = arguments.split_at(start);
        let (mut before, mut rest) = (before.to_vec(), rest.to_vec());
        // The last word of `before` is the subcommand, and so no option's value.
        let subcommand = before.pop().unwrap_or_default();
        let mut take = |lists: &[List]| -> Vec<String> {
            lists
                .iter()
                .flat_map(|list| [list.take(&mut before), list.take(&mut rest)].concat())
                .collect()
        };
        let suite = take(&[self.other_suite, OTHER_SUITE]);
        let suite = suite.iter().filter_map(|option| project(option)).collect();
        let narrowed = take(&[self.filters, NARROWS]);
        let is_widening = |word: &String| self.widens.has_option(word) || WIDENS.has_option(word);
        let with_value = |(index, word): (usize, &String)| match arguments.get(index + 1) {
            Some(value) if args::takes_value(word, self.valued) => format!("{word}={value}"),
            _ => word.clone(),
        };
        let widening = arguments
            .iter()
            .enumerate()
            .filter(|(_, word)| is_widening(word));
        let mut widened: Vec<String> = widening.map(with_value).collect();
        // An option that overrides the config may turn on tests that the config leaves out.
        let overrides = self.overrides.take(&mut arguments.to_vec()).into_iter();
        widened.extend(overrides.filter(|option| changes_suite(option)));
        let mut targets: Vec<String> = args::operands(&rest, self.valued)
            .filter(|word| !self.modes.has(word))
            .map(str::to_owned)
            .collect();
        widened.extend(
            targets
                .iter()
                .filter(|target| target.starts_with("../"))
                .cloned(),
        );
        if self.by_package {
            targets = packages(targets);
        }
        if targets.iter().any(|word| EVERYTHING.has(word)) {
            targets.clear();
        }
        // Where a runner's name is that of one tool this equals it, as stored `suiteHash` values need.
        let tool = match self.prints {
            // Several programs may start one test runner.
            Prints::Own([format, ..])
                if self.category == Category::Test && format.name == self.name =>
            {
                self.name.to_owned()
            }
            _ if subcommand.is_empty() => program.to_owned(),
            _ => format!("{program}-{subcommand}"),
        };
        Selection {
            tool,
            suite,
            widened,
            narrowed,
            targets,
        }
    }
}

fn changes_suite(overriding: &str) -> bool {
    (overriding.split_once('=')).is_none_or(|(_, value)| !keeps_suite(value))
}

/// Whether the value of an override is the config that a bare run reads too, or a setting of output.
fn keeps_suite(value: &str) -> bool {
    const USUAL_CONFIGS: List =
        List("pyproject.toml pytest.ini setup.cfg tox.ini phpunit.xml phpunit.xml.dist");
    const OUTPUT_SETTINGS: List = List("log_ console_ junit_ cache_dir");
    let name = value.trim_start_matches("./");
    let is_usual = match Vec::from_iter(name.split('.'))[..] {
        [_, "config", _] | ["", _] | ["", _, _] => !name.contains(['/', '\\']),
        _ => USUAL_CONFIGS.has(name),
    };
    is_usual
        || (!name.contains('=') && project(name).is_none())
        || OUTPUT_SETTINGS
            .entries()
            .any(|start| name.starts_with(start))
}

/// What an option picks, however it is spelled. `None` for what a bare run would pick.
fn project(option: &str) -> Option<String> {
    let path = option.split_once('=').map_or(option, |(_, value)| value);
    let folder = path
        .trim_end_matches("tsconfig.json")
        .trim_end_matches("Cargo.toml");
    let folder = folder.trim_start_matches("./").trim_end_matches('/');
    (!matches!(folder, "" | ".")).then(|| folder.to_owned())
}

/// `a/...` is the folder with all below it, and `a` only a part of that.
fn packages(mut operands: Vec<String>) -> Vec<String> {
    if operands.is_empty() {
        operands.push(".".into());
    }
    let target = |word: String| match word.strip_suffix("...") {
        _ if EVERYTHING.has(&word) && !word.trim_end_matches(['/', '\\']).eq(".") => word,
        Some(folder) => folder.to_owned(),
        None => format!("{word}/<package>"),
    };
    operands.into_iter().map(target).collect()
}

/// Whether a pass of `runner` also does some of the work of `other`, and if so whether all of it.
pub fn includes(runner: &str, other: &str) -> Option<Extent> {
    static PAIRS: LazyLock<HashMap<(&str, &str), Extent>> = LazyLock::new(|| {
        let mut pairs = HashMap::new();
        for entry in tool::runners() {
            for (others, extent) in [
                (entry.includes, Extent::Run),
                (entry.includes_part, Extent::Part),
            ] {
                pairs.extend(others.iter().map(|other| ((entry.name, *other), extent)));
            }
        }
        pairs
    });
    PAIRS.get(&(runner, other)).copied()
}

/// What the long options and the variables that a task passes on mean to the runners of its category.
#[derive(Default)]
pub struct PassedOn {
    pub is_idle: bool,
    pub is_lenient: bool,
    pub narrows: bool,
}

pub fn passed_on(category: Category, options: &[String], environment: &[String]) -> PassedOn {
    let long: Vec<String> = options
        .iter()
        .filter(|word| word.starts_with("--"))
        .cloned()
        .collect();
    if long.is_empty() && environment.is_empty() {
        return PassedOn::default();
    }
    let given = |tool: &'static Tool| (tool.checks, tool.read(&long, environment));
    let given: Vec<_> = tool::all()
        .map(given)
        .filter(|(_, options)| !options.is_empty())
        .collect();
    let any = |list: fn(&Runner) -> List| {
        given.iter().any(|(runners, options)| {
            runners
                .iter()
                .any(|runner| runner.category == category && list(runner).any_in(options))
        })
    };
    PassedOn {
        is_idle: any(|runner| runner.idle),
        is_lenient: any(|runner| match runner.lenient {
            Lenient::With(options) => options,
            Lenient::Unless(_) => List::EMPTY,
        }),
        narrows: any(|runner| runner.filters) || NARROWS.any_in(&long),
    }
}

pub fn is_known(program: &str) -> bool {
    !tool::named(program).checks.is_empty()
}

/// The work of the first entry that fits.
pub fn runner(program: &str, arguments: &[String], environment: &[String]) -> Option<Work> {
    let tool = tool::named(program);
    if tool.checks.is_empty() {
        return None;
    }
    let arguments = tool.read(arguments, environment);
    tool.checks
        .iter()
        .find_map(|runner| runner.work(program, &arguments))
}
