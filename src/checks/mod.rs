//! Which checks a shell command runs, and what its result says about each of them.

mod analysis;
mod catalog;
mod declared;
mod directory;
mod flow;
mod language;
mod limits;
pub mod output;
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
pub use plan::Lifetime;
pub use selection::Selection;
pub use suite::{SUITE_SHELL, Suite, SuiteCommand};
pub use vocabulary::{Basis, Category, Counts, Reason, Scope, Shown, Status, Verdict};

/// The runner of the part of a command that could not be read.
pub const UNREAD: &str = "unread";

/// Compiles a pattern of our own.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is valid")
}
