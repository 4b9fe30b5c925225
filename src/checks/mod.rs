//! Which checks a shell command runs, and what its result says about each of them.

mod analysis;
mod directory;
mod flow;
mod judge;
pub mod lexical;
mod limits;
pub mod output;
mod plan;
mod programs;
mod route;
mod step;
mod syntax;
mod testimony;
mod verdict;

pub use analysis::{
    Analysis, Ending, Explained, Invocation, Judgement, Output, Unanalysed, Write, analyze,
    analyze_persistent, explain,
};
pub use directory::Directory;
pub use verdict::{Basis, Category, Reason, Scope, Shell, Status, UnknownName, Verdict};
