//! One descriptor for each tool. `docs/development.md` shows how to add one.
//!
//! These tools were not run, and are read as their source or published output shows: Cypress,
//! Angular, `next lint`, Lerna, Bazel, sbt, Swift, xcodebuild, SwiftLint, Dart, Flutter, Pest,
//! PHPStan, PHP-CS-Fixer, Credo, gotestsum, cargo-deny, Docker, Helm, Forge, the newer loggers of
//! `dotnet test`, most translations and some older wordings.

mod bun_and_deno;
mod c;
mod counts;
mod coverage;
mod dart;
mod dotnet;
mod elixir;
mod git;
mod go;
mod infrastructure;
mod javascript_build;
mod javascript_frameworks;
mod javascript_static;
mod javascript_test;
mod jvm;
mod monorepo;
mod msbuild;
mod node;
mod npm;
mod other_languages;
mod php;
mod python_packaging;
mod python_static;
mod python_tasks;
mod python_test;
mod ruby;
mod rust;
mod shell;
mod swift;
mod system;
mod task_runners;
mod text;
mod vstest;

pub use git::GIT;

use crate::checks::Language::{self, *};

/// What descriptors are written with.
mod prelude {
    pub use super::counts::{counted, counted_of, numbers};
    pub use crate::checks::Category::{self, *};
    pub use crate::checks::Counts;
    pub use crate::checks::catalog::Prints;
    pub use crate::checks::catalog::args::List;
    pub(crate) use crate::checks::catalog::names;
    pub use crate::checks::catalog::runner::{Runner, check};
    pub use crate::checks::catalog::tasks::{Naming, TaskRunner, tasks};
    pub use crate::checks::catalog::tool::{Tool, tool};
    pub use crate::checks::catalog::wrappers::{Effect::*, Wrapper, wrapper};
    pub use crate::checks::output::rule::{Place, Rule, SUMMARY_LINES, Sign, tally};
    pub use crate::checks::output::text::{count_after, count_before};
    pub use crate::checks::output::{Format, Kind, Outcome, Streams};
}

/// Each list of tools, with the language that they check if that is one.
pub const ALL: &[(Option<Language>, &[super::tool::Tool])] = &[
    (Some(JavaScript), bun_and_deno::TOOLS),
    (Some(C), c::TOOLS),
    (None, coverage::TOOLS),
    (Some(Dart), dart::TOOLS),
    (Some(Dotnet), dotnet::TOOLS),
    (Some(Elixir), elixir::TOOLS),
    (None, git::TOOLS),
    (Some(Go), go::TOOLS),
    (None, infrastructure::TOOLS),
    (Some(JavaScript), javascript_build::TOOLS),
    (Some(JavaScript), javascript_frameworks::TOOLS),
    (Some(JavaScript), javascript_static::TOOLS),
    (Some(JavaScript), javascript_test::TOOLS),
    (Some(Jvm), jvm::TOOLS),
    (None, monorepo::TOOLS),
    (Some(JavaScript), node::TOOLS),
    (None, npm::TOOLS),
    (None, other_languages::TOOLS),
    (Some(Php), php::TOOLS),
    (Some(Python), python_packaging::TOOLS),
    (Some(Python), python_static::TOOLS),
    (None, python_tasks::TOOLS),
    (Some(Python), python_test::TOOLS),
    (Some(Ruby), ruby::TOOLS),
    (Some(Rust), rust::TOOLS),
    (Some(Shell), shell::TOOLS),
    (Some(Swift), swift::TOOLS),
    (None, system::TOOLS),
    (None, task_runners::TOOLS),
    (None, text::TOOLS),
];
