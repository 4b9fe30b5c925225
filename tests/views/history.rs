//! A seeded history of many sessions, over many segments and days.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::home::Home;
use crate::reply::*;

pub const DAY_MS: i64 = 86_400_000;

/// It has subagents, sessions that are resumed much later, gaps, turns that never end and turns
/// with two summaries. Each stored log has the time of its last event.
pub fn history(seed: u8, steps: usize, segment_bytes: u64) -> Home {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut home = Home::with_segments_of(segment_bytes);
    let mut roots = vec![0];
    for _ in 0..steps {
        home.host.time += random.random_range(0..2 * DAY_MS);
        let session = match random.random_range(0..6) {
            0 | 1 => home.host.session(json!({})),
            2 => roots[random.random_range(0..roots.len())],
            _ => roots[roots.len() - 1],
        };
        roots.push(session);
        let reply = if random.random() { pass() } else { fail() };
        home.host.on(session).begin();
        match random.random_range(0..12) {
            0 | 1 => {
                home.host.delegate().subagent();
                home.host.bash("pytest", reply);
                home.end().host.on(session);
                home.end()
            }
            2 => home.end().gap(&[session], random.random()),
            3 => {
                home.host.end();
                home.record(None)
            }
            4 => {
                let summary = home.host.bash("pytest", reply).end();
                home.record(summary.clone()).record(summary)
            }
            5 => {
                home.host.edit("a.py");
                home.end()
            }
            _ => {
                home.host.bash("pytest", reply);
                home.end()
            }
        };
    }
    for (index, session) in home.host.sessions.iter().enumerate() {
        if let Some(last) = session.events.last() {
            let time = UNIX_EPOCH + Duration::from_millis(last["time"].as_u64().unwrap());
            let file = File::options().write(true).open(home.stored_log(index));
            file.unwrap().set_modified(time).unwrap();
        }
    }
    home
}

/// The moment this many days before the history's end, as `--since` takes it.
pub fn days_before_the_end(home: &Home, days: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(home.host.time - days * DAY_MS);
    time.unwrap().to_string()
}
