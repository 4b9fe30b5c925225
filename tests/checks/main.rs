//! The shell analysis, through its public functions and the `explain` command.

mod accuracy;
mod bash;
mod explain;
mod identity;
#[expect(dead_code, reason = "the test of the tuning set uses the rest")]
mod labelled;
mod limits;
#[cfg(unix)]
mod live;
mod pwsh;
mod runners;
mod support;
mod verdicts;
mod writes;
