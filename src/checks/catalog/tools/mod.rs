//! One descriptor for each tool. `docs/architecture.md` shows how to add one.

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
    pub use crate::checks::output::rule::{Place, Rule, Sign, tally};
    pub use crate::checks::output::text::{count_after, count_before};
    pub use crate::checks::output::{Format, Kind, Outcome, Streams};
}

pub const ALL: &[&[super::tool::Tool]] = &[
    bun_and_deno::TOOLS,
    c::TOOLS,
    coverage::TOOLS,
    dart::TOOLS,
    dotnet::TOOLS,
    elixir::TOOLS,
    git::TOOLS,
    go::TOOLS,
    infrastructure::TOOLS,
    javascript_build::TOOLS,
    javascript_frameworks::TOOLS,
    javascript_static::TOOLS,
    javascript_test::TOOLS,
    jvm::TOOLS,
    monorepo::TOOLS,
    node::TOOLS,
    npm::TOOLS,
    other_languages::TOOLS,
    php::TOOLS,
    python_packaging::TOOLS,
    python_static::TOOLS,
    python_tasks::TOOLS,
    python_test::TOOLS,
    ruby::TOOLS,
    rust::TOOLS,
    shell::TOOLS,
    swift::TOOLS,
    system::TOOLS,
    task_runners::TOOLS,
    text::TOOLS,
];
