//! The ledger and the recorder, judged by the shipped CLI.

mod backups;
mod commands;
#[cfg(target_os = "linux")]
mod faults;
mod feed;
mod indexes;
mod interop;
mod lab;
mod notes;
mod portability;
mod proofs;
mod recording;
mod recovery;
mod sharing;
mod started;
mod tampering;
