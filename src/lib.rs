//! What a DeepSeek Harness agent checked in each turn, and a tamper-evident record of its work.
//!
//! This crate's API is internal, and changes without notice. Programs use the npm package's exports
//! or the command line. `docs/architecture.md` describes the modules.

mod action;
mod assess;
mod attestation;
mod attribution;
mod audit;
mod canonical;
mod checks;
mod cli;
mod clock;
mod digest;
mod disk;
mod dsh;
mod dsse;
mod fold;
mod identifier;
#[doc(hidden)]
pub mod internal;
mod ledger;
#[cfg_attr(
    test,
    allow(dead_code, reason = "in a test binary napi registers no exports")
)]
mod node;
mod observation;
mod path_kind;
mod paths;
mod project_file;
mod query;
mod receipt_v1;
mod recorder;
mod render;
mod run;
mod scan;
mod shell;
mod summary;
mod text;
mod tlog;
mod tree;
mod web;
mod witness;
mod workspace;

pub use cli::run;
