//! One way in which a tool checks code.

mod matching;

use super::Prints;
use super::args::List;
use crate::checks::Category;
use crate::checks::output::Format;
pub use matching::{includes, runner};
pub(super) use matching::{is_known, passed_on};

pub struct Runner {
    pub(super) name: &'static str,
    category: Category,
    pub(super) subcommands: &'static [&'static str],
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
    other_suite: List,
    overrides: List,
    widens: List,
    by_package: bool,
    one_part: fn(&str) -> bool,
    one_part_with: fn(&[String]) -> bool,
    includes: &'static [&'static str],
    includes_part: &'static [&'static str],
    /// Silence is a pass, but for with these options.
    silent_unless: Option<List>,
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
        other_suite: List::EMPTY,
        overrides: List::EMPTY,
        widens: List::EMPTY,
        by_package: false,
        one_part: |_| false,
        one_part_with: |_| false,
        includes: &[],
        includes_part: &[],
        silent_unless: None,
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

    /// Options that pick another project or configuration, which a bare run does not cover.
    pub const fn other_suite(self, options: &'static str) -> Self {
        Self {
            other_suite: List(options),
            ..self
        }
    }

    /// Options that change a setting of the project's config, and so maybe which tests run.
    pub const fn overrides(self, options: &'static str) -> Self {
        Self {
            overrides: List(options),
            ..self
        }
    }

    /// Options that turn on what a bare run leaves out.
    pub const fn widens(self, options: &'static str) -> Self {
        Self {
            widens: List(options),
            ..self
        }
    }

    /// An operand is one package unless it ends in `...`, and none is the package at hand.
    pub const fn by_package(self) -> Self {
        Self {
            by_package: true,
            ..self
        }
    }

    /// The operands that pick a single one of its parts, whose summary is then that of the run.
    pub const fn one_part(self, one_part: fn(&str) -> bool) -> Self {
        Self { one_part, ..self }
    }

    /// The filters, each with its value, that pick a single one of the runner's parts.
    pub const fn one_part_with(self, one_part_with: fn(&[String]) -> bool) -> Self {
        Self {
            one_part_with,
            ..self
        }
    }

    /// The runners whose work it also does, as it compiles the same code.
    pub const fn includes(self, includes: &'static [&'static str]) -> Self {
        Self { includes, ..self }
    }

    /// The runners whose work it does only for the code that it needs.
    pub const fn includes_part_of(self, includes_part: &'static [&'static str]) -> Self {
        Self {
            includes_part,
            ..self
        }
    }

    /// It prints nothing but findings, so silence is a pass.
    pub const fn silent(self) -> Self {
        self.silent_unless("")
    }

    /// Silence is a pass, but for with options that send the findings elsewhere.
    pub const fn silent_unless(self, options: &'static str) -> Self {
        Self {
            silent_unless: Some(List(options)),
            ..self
        }
    }
}
