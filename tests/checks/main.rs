//! The shell analysis, through its public functions and the `explain` command.

mod accuracy;
mod bash;
#[cfg(target_os = "linux")]
mod budget;
mod declared;
mod evidence;
mod explain;
mod identity;
#[expect(dead_code, reason = "the test of the tuning set uses the rest")]
mod labelled;
mod limits;
#[cfg(unix)]
mod live;
mod options_native;
mod options_scripting;
mod pwsh;
mod runners;
mod scope;
mod support;
mod syntax;
mod verdicts;
mod writes;
