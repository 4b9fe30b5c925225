//! Everything that a new version of DSH can change: its events, its stored logs and its home.

pub mod event;
pub mod home;
pub mod logs;
pub mod patch;
pub mod profile;
