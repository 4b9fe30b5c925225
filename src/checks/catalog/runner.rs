//! One way in which a tool checks code, and how a command is matched against it.

use super::args::{self, List};
use super::{Found, PICKS_PACKAGES, Prints, Work, runs_nothing, tool};
use crate::checks::output::Format;
use crate::checks::{Category, Scope};

/// Options that leave a part out in every tool that has them.
const NARROWS: List =
    List("--exclude --ignore --grep --only --skip --shard --changed --staged --testNamePattern");
/// Operands that stand for everything.
const EVERYTHING: List = List(". ./ .\\ ./... ... .\\... //... all");

pub struct Runner {
    name: &'static str,
    category: Category,
    subcommands: &'static [&'static str],
    pub(super) prints: Prints,
    /// The entry applies only with one of these options.
    needs: List,
    /// Without an operand it only describes itself.
    needs_operand: bool,
    idle: List,
    valued: List,
    filters: List,
    lenient: Lenient,
    rewrites: Rewrites,
    /// Words after the subcommand that pick a mode and name no file.
    modes: List,
}

#[derive(Clone, Copy)]
enum Lenient {
    With(List),
    Unless(List),
}

#[derive(Clone, Copy)]
enum Rewrites {
    With(List),
    /// A formatter, which changes files unless it is told to check them.
    UnlessChecking,
    /// A formatter that changes files with these options, and then checks nothing.
    InsteadWith(List),
}

/// `name` is what the ledger calls the runner.
pub const fn check(name: &'static str, category: Category) -> Runner {
    Runner {
        name,
        category,
        subcommands: &[],
        prints: Prints::Own(&[]),
        needs: List::EMPTY,
        needs_operand: false,
        idle: List::EMPTY,
        valued: List::EMPTY,
        filters: List::EMPTY,
        lenient: Lenient::With(List::EMPTY),
        rewrites: Rewrites::With(List("--fix")),
        modes: List::EMPTY,
    }
}

impl Runner {
    /// The entry applies only after one of these subcommands.
    pub const fn on(self, subcommands: &'static [&'static str]) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    /// The summaries that it prints. The first format's pass vouches for it.
    pub const fn prints(self, formats: &'static [Format]) -> Self {
        Self {
            prints: Prints::Own(formats),
            ..self
        }
    }

    /// It starts other runners, and prints whatever they do.
    pub const fn delegates(self, prints: Prints) -> Self {
        Self { prints, ..self }
    }

    pub const fn needs(self, options: &'static str) -> Self {
        Self {
            needs: List(options),
            ..self
        }
    }

    pub const fn needs_operand(self) -> Self {
        Self {
            needs_operand: true,
            ..self
        }
    }

    /// Options, or a first operand, with which it checks nothing.
    pub const fn idle(self, words: &'static str) -> Self {
        Self {
            idle: List(words),
            ..self
        }
    }

    /// Options whose value is the next argument.
    pub const fn valued(self, options: &'static str) -> Self {
        Self {
            valued: List(options),
            ..self
        }
    }

    /// Options that pick a part of what it would check.
    pub const fn filters(self, options: &'static str) -> Self {
        Self {
            filters: List(options),
            ..self
        }
    }

    /// It exits 0 on findings.
    pub const fn always_lenient(self) -> Self {
        self.lenient_unless("")
    }

    /// Options with which it exits 0 on findings.
    pub const fn lenient_with(self, options: &'static str) -> Self {
        Self {
            lenient: Lenient::With(List(options)),
            ..self
        }
    }

    /// It exits 0 on findings unless it has one of these options.
    pub const fn lenient_unless(self, options: &'static str) -> Self {
        Self {
            lenient: Lenient::Unless(List(options)),
            ..self
        }
    }

    /// Options with which it also changes files. `--fix` is assumed.
    pub const fn rewrites_with(self, options: &'static str) -> Self {
        Self {
            rewrites: Rewrites::With(List(options)),
            ..self
        }
    }

    /// Options with which it changes files and checks nothing.
    pub const fn only_rewrites_with(self, options: &'static str) -> Self {
        Self {
            rewrites: Rewrites::InsteadWith(List(options)),
            ..self
        }
    }

    /// It is a check with one of these options, and otherwise changes files.
    pub const fn formats_unless(self, options: &'static str) -> Self {
        Self {
            rewrites: Rewrites::UnlessChecking,
            ..self.needs(options)
        }
    }

    pub const fn modes(self, words: &'static str) -> Self {
        Self {
            modes: List(words),
            ..self
        }
    }

    fn work(&self, program: &str, arguments: &[String]) -> Option<Work> {
        let rest = &arguments[args::after_subcommand(self.subcommands, arguments, self.valued)?..];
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
            return Some(Work::default());
        }
        Some(Work {
            checks: checks
                .then(|| self.found(arguments, &operands))
                .into_iter()
                .collect(),
            rewrites: rewrites.then(|| operands.iter().map(|path| (*path).to_owned()).collect()),
            ..Work::default()
        })
    }

    fn found(&self, arguments: &[String], operands: &[&str]) -> Found {
        let is_targeted = operands.iter().any(|word| !EVERYTHING.has(word))
            || [self.filters, NARROWS, PICKS_PACKAGES]
                .iter()
                .any(|options| options.any_begins(arguments));
        Found {
            category: self.category,
            runner: self.name,
            scope: if is_targeted {
                Scope::Targeted
            } else {
                Scope::Full
            },
            stands_alone: false,
            prints: self.prints,
            lenient: match self.lenient {
                Lenient::With(options) => options.any_in(arguments),
                Lenient::Unless(options) => !options.any_in(arguments),
            },
            task: None,
        }
    }
}

pub fn is_known(program: &str) -> bool {
    !tool::named(program).checks.is_empty()
}

/// The work of the first entry that fits.
pub fn runner(program: &str, arguments: &[String]) -> Option<Work> {
    tool::named(program)
        .checks
        .iter()
        .find_map(|runner| runner.work(program, arguments))
}
