//! Reading work trees: real git, real bash and the real clock, with the host's events played by us.
#![cfg(unix)]

mod against_git;
mod agreement;
mod attest;
mod code;
mod fresh_checkouts;
mod histories;
mod objects;
mod packages;
mod project_file;
mod property;
mod relations;
mod rig;
mod running;
mod sampler;
#[path = "../ledger/started.rs"]
mod started;
mod status;
mod surroundings;
mod tested;
mod turns;
mod very_files;
mod writers;
