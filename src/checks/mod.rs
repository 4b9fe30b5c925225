//! Which checks a shell command runs, and what its result says about each of them.

mod analysis;
mod catalog;
mod directory;
mod flow;
mod limits;
pub mod output;
mod plan;
mod syntax;
mod verdict;
mod vocabulary;

pub use analysis::{
    Analysis, Invocation, Judgement, Unanalysed, Write, analyze, analyze_persistent, explain,
};
pub use directory::Directory;
pub use vocabulary::{Basis, Category, Reason, Scope, Status, Verdict};
