//! Reading work trees: real git, real bash and the real clock, with the host's events played by us.
#![cfg(unix)]

mod code;
mod property;
mod rig;
mod sampler;
mod tested;
mod turns;
