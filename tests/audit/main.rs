//! Reading DSH's stored logs, and the commands that do: `audit` and `scan`.

mod comparison;
mod home;
mod look_up;
#[cfg(target_os = "linux")]
mod memory;
mod scan;
mod session;
mod store;
