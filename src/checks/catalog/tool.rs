//! A tool's descriptor, and how the one for a program is found.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use super::args::List;
use super::runner::Runner;
use super::tasks::TaskRunner;
use super::wrappers::Wrapper;
use super::{Prints, args, tools};
use crate::checks::Language;
use crate::checks::output::Format;

/// All that is known of a program. A command is tried as a check, then as a wrapper, then as tasks,
/// and the first entry that fits wins: one that `needs` an option stands above its general form.
pub struct Tool {
    names: &'static [&'static str],
    pub checks: &'static [Runner],
    pub wraps: &'static [Wrapper],
    pub tasks: &'static [TaskRunner],
    also_prints: &'static [Format],
    pub chores: List,
    clusters: Option<&'static str>,
    option_variables: &'static [&'static str],
}

/// The programs with these names, which all behave alike.
pub const fn tool(names: &'static [&'static str]) -> Tool {
    Tool {
        names,
        checks: &[],
        wraps: &[],
        tasks: &[],
        also_prints: &[],
        chores: List::EMPTY,
        clusters: None,
        option_variables: &[],
    }
}

impl Tool {
    /// The ways in which it checks code itself.
    pub const fn checks(self, checks: &'static [Runner]) -> Self {
        Self { checks, ..self }
    }

    /// The ways in which it runs another command.
    pub const fn wraps(self, wraps: &'static [Wrapper]) -> Self {
        Self { wraps, ..self }
    }

    /// The ways in which it runs tasks by name.
    pub const fn tasks(self, tasks: &'static [TaskRunner]) -> Self {
        Self { tasks, ..self }
    }

    /// Summaries that belong to none of its entries, such as the report that a script failed.
    pub const fn also_prints(self, also_prints: &'static [Format]) -> Self {
        Self {
            also_prints,
            ..self
        }
    }

    /// The tool's subcommands that start no check. Any other may be an alias or a plugin that does.
    pub const fn chores(self, subcommands: &'static str) -> Self {
        Self {
            chores: List(subcommands),
            ..self
        }
    }

    /// Whether the tool checks code only through subcommands, of which no entry knows this one.
    pub(super) fn lacks_subcommand(&self, word: &str) -> bool {
        let lacks = |runner: &Runner| {
            let mut known = runner.subcommands.iter();
            known.len() > 0 && !known.any(|words| words.split(' ').next() == Some(word))
        };
        !self.checks.is_empty() && self.checks.iter().all(lacks) && !self.chores.has(word)
    }

    /// Its short options cluster, as in `-sn`. These letters take a value.
    pub const fn clusters(self, valued: &'static str) -> Self {
        Self {
            clusters: Some(valued),
            ..self
        }
    }

    /// Environment variables whose words it reads as further options.
    pub const fn options_from(self, option_variables: &'static [&'static str]) -> Self {
        Self {
            option_variables,
            ..self
        }
    }

    /// The arguments as the tool reads them, given the `NAME=value` words of its environment.
    pub(super) fn read(&self, arguments: &[String], environment: &[String]) -> Vec<String> {
        let own = args::before_separator(arguments);
        let added = added_options(self.option_variables.iter().copied(), environment);
        let all = [own, &added, &arguments[own.len()..]].concat();
        match self.clusters {
            Some(valued) => args::split_clusters(&all, valued),
            None => all,
        }
    }

    fn formats(&self) -> impl Iterator<Item = &'static Format> {
        let of_checks = self.checks.iter().map(|entry| entry.prints);
        let of_tasks = self.tasks.iter().map(|entry| entry.prints);
        let own = |prints| match prints {
            Prints::Own(formats) => formats,
            Prints::Delegated | Prints::KeepsGoing => &[],
        };
        of_checks
            .chain(of_tasks)
            .flat_map(own)
            .chain(self.also_prints)
    }
}

pub(super) fn all() -> impl Iterator<Item = &'static Tool> {
    tools::ALL.iter().flat_map(|(_, tools)| *tools)
}

/// The name of each runner, with the language among whose tools it stands.
pub fn runner_languages() -> impl Iterator<Item = (&'static str, Option<Language>)> {
    tools::ALL.iter().flat_map(|(language, tools)| {
        let runners = tools.iter().flat_map(|tool| tool.checks);
        runners.map(|runner| (runner.name, *language))
    })
}

/// The descriptor of a program. That of an unknown one has no entries.
pub fn named(program: &str) -> &'static Tool {
    static BY_NAME: LazyLock<HashMap<&str, &Tool>> = LazyLock::new(|| {
        let by_name = |tool: &'static Tool| tool.names.iter().map(move |&name| (name, tool));
        all().flat_map(by_name).collect()
    });
    BY_NAME
        .get(program)
        .copied()
        .unwrap_or(&const { tool(&[]) })
}

/// Every way in which some tool checks code.
pub(super) fn runners() -> impl Iterator<Item = &'static Runner> {
    all().flat_map(|tool| tool.checks)
}

/// The variables from which some tool takes options.
pub fn option_variables() -> impl Iterator<Item = &'static str> {
    static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        all()
            .flat_map(|tool| tool.option_variables)
            .copied()
            .collect()
    });
    NAMES.iter().copied()
}

/// The words that these variables hold.
pub(super) fn added_options(
    names: impl Iterator<Item = &'static str>,
    environment: &[String],
) -> Vec<String> {
    let mut options = Vec::new();
    for name in names {
        let value = environment
            .iter()
            .rev()
            .find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        for (index, word) in value.unwrap_or_default().split_whitespace().enumerate() {
            // Make takes its first cluster without the dash.
            let is_bare = index == 0
                && name.ends_with("FLAGS")
                && word.bytes().all(|byte| byte.is_ascii_alphabetic());
            options.push(format!("{}{word}", if is_bare { "-" } else { "" }));
        }
    }
    options
}

/// Each format that some tool prints, once.
pub fn formats() -> impl Iterator<Item = &'static Format> {
    let mut seen = HashSet::new();
    all()
        .flat_map(Tool::formats)
        .filter(move |format| seen.insert(format.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_program_has_two_descriptors() {
        let mut seen = HashSet::new();
        let repeated: Vec<_> = all()
            .flat_map(|tool| tool.names)
            .filter(|name| !seen.insert(*name))
            .collect();
        assert!(repeated.is_empty(), "{repeated:?}");
    }

    #[test]
    fn no_two_formats_share_a_name() {
        let patterns =
            |format: &Format| Vec::from_iter(format.rules.iter().map(|rule| rule.patterns));
        for format in all().flat_map(Tool::formats) {
            let first = formats().find(|first| *first == format).unwrap();
            assert_eq!(patterns(first), patterns(format), "{format:?}");
        }
    }
}
