//! The shell analysis, through its public functions and the `explain` command.

mod accuracy;
mod bash;
mod explain;
mod identity;
mod labelled;
mod limits;
#[cfg(unix)]
mod live;
#[cfg(unix)]
mod property;
mod pwsh;
mod runners;
mod support;
mod verdicts;
mod writes;
