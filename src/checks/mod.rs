//! Which checks a shell command runs, and what its result says about each of them.
//!
//! Say that the agent runs `npx tsc && pytest -q 2>&1 | tail -5`. The line exits 0, and its output
//! ends in `1 failed, 2 passed`. `analysis` runs these stages:
//!
//! 1. `syntax` parses bash or PowerShell into one tree.
//! 2. `plan` follows directories, variables and redirections, and notes that pytest's output passes
//!    through `tail -5`.
//! 3. `catalog` says that `npx` is a wrapper, `tsc` a `typecheck` and `pytest` a `test`.
//! 4. `flow` lists every path through the line that fits exit 0. tsc passed on all of them, but
//!    pytest may have failed.
//! 5. `output` finds the summaries, who printed each, and whether a cut could hide a failure.
//! 6. `verdict` weighs both: tsc `succeeded` by the exit code, and pytest `failed` by its output.

mod analysis;
mod catalog;
mod declared;
mod directory;
mod flow;
mod language;
mod limits;
pub mod output;
mod package_scripts;
mod plan;
mod selection;
mod suite;
mod syntax;
mod verdict;
mod vocabulary;

pub use analysis::{
    Analysis, Invocation, Judgement, Program, Script, Unanalysed, Unnamed, Write, analyze,
    analyze_with, explain,
};
pub use catalog::variables::shapes_output;
pub use catalog::{DECLARED, args::List, includes, names::is_script_file};
pub use declared::DeclaredCheck;
pub use directory::Directory;
pub use language::Language;
pub use limits::Budget;
pub use output::narrowing::narrows;
pub use package_scripts::{NPM_SCRIPT_RUNNER, PackageScripts, may_fail_after_its_tests};
pub use plan::Lifetime;
pub use selection::Selection;
pub use suite::{SUITE_SHELL, Suite, SuiteCommand};
pub use syntax::parse;
pub use vocabulary::{Basis, Category, Counts, Reason, Scope, Shown, Status, Verdict};

/// The runner of the part of a command that could not be read.
pub const UNREAD: &str = "unread";

/// Compiles a pattern of our own.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is valid")
}
