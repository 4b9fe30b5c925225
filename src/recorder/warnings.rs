//! Warnings for the user, at most one a minute on each topic.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::ledger::record::GapReason;
use crate::text::Safe;

const QUIET: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Ledger,
    Damage,
    Receipts,
    Anchor,
    Loss(Option<GapReason>),
}

#[derive(Clone)]
pub struct Warnings {
    send: Arc<dyn Fn(&str) + Send + Sync>,
    last_sent: Arc<Mutex<HashMap<Topic, Instant>>>,
}

impl Warnings {
    pub fn new(send: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            send: Arc::new(send),
            last_sent: Arc::default(),
        }
    }

    pub fn about(&self, topic: Topic, message: impl Display) {
        let mut last_sent = (self.last_sent.lock()).unwrap_or_else(PoisonError::into_inner);
        if (last_sent.get(&topic)).is_none_or(|last| last.elapsed() >= QUIET) {
            last_sent.insert(topic, Instant::now());
            drop(last_sent);
            self.once(message);
        }
    }

    /// For what happens once in an instance's life, and so needs no limit.
    pub fn once(&self, message: impl Display) {
        (self.send)(&Safe(message).to_string());
    }
}
