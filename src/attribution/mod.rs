//! Which files a check ran on, from samples of its work tree and the times of calls.

pub mod activity;
mod outputs;
mod ran_on;
mod reach;
pub mod sampling;
pub mod work_trees;

pub use sampling::Sampling;
