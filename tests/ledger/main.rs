//! The ledger and the recorder, judged by the shipped CLI.

mod commands;
#[cfg(target_os = "linux")]
mod faults;
mod feed;
mod inclusion;
mod indexes;
mod interop;
mod lab;
mod portability;
mod recording;
mod recovery;
mod sharing;
mod started;
mod tampering;
