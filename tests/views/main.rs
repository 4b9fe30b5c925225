//! `log` and `report`, run as the built program on ledgers that the real writer wrote.

#[expect(dead_code, reason = "the fold's own tests use the rest")]
#[path = "../turn/host.rs"]
mod host;
#[expect(dead_code, reason = "the fold's own tests use the rest")]
#[path = "../turn/reply.rs"]
mod reply;

mod blocks;
mod filters;
mod follow;
mod gates;
mod history;
mod home;
mod indexes;
mod newer_turn;
mod report;
mod settings;
mod show;
mod skipping;
mod trust;
mod unknown_words;
mod unrecorded;
