//! The bounded queue between the host's thread and the writer's. The writer holds its lock no
//! longer than it takes to move a few words.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::item::{Item, SessionHandle, Stub};
use super::losses::Losses;
use super::texts::{Text, Texts};
use crate::ledger::record::{GapReason, now_ms};

/// The most that waits, the block that is being written included.
pub const QUEUE_BYTES: usize = 64 << 20;
/// The part of that which only turn boundaries may use.
const RESERVE_BYTES: usize = 1 << 20;
/// The writer takes this much at a time.
const BLOCK_BYTES: usize = 512 << 10;
/// So many written blocks are kept for the host to fill again, since fresh pages are slow to touch.
const MAX_SPARE_BLOCKS: usize = 4;
/// How often the writer looks by itself while the host is active. Waking it would cost the host a
/// system call for each token.
const LOOK_INTERVAL: Duration = Duration::from_millis(20);
/// The same while a sample of a work tree depends on it.
pub const URGENT_INTERVAL: Duration = Duration::from_millis(3);
/// After this much silence the writer sleeps until it is woken.
const DOZE_AFTER: Duration = Duration::from_secs(2);
/// What one session's entry in a tally of losses may take.
const LOSS_BYTES: usize = 1024;

pub enum Message {
    /// The header of the next session.
    Meet(Range<usize>),
    Observed {
        item: Item,
        texts: Range<usize>,
        collected_at: i64,
    },
    Lost(Losses<SessionHandle>),
}

#[derive(Default)]
pub struct Block {
    pub messages: Vec<Message>,
    pub texts: Texts,
    charge: Charge,
}

#[derive(Clone, Copy, Default)]
struct Charge {
    bytes: usize,
    reserved_bytes: usize,
    observations: u64,
}

impl Charge {
    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.reserved_bytes += other.reserved_bytes;
        self.observations += other.observations;
    }

    fn subtract(&mut self, other: Self) {
        self.bytes -= other.bytes;
        self.reserved_bytes -= other.reserved_bytes;
        self.observations -= other.observations;
    }
}

pub enum Taken {
    Block(Block),
    TimedOut,
    /// The queue is closed and empty.
    End,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<QueueState>,
    wake_writer: Condvar,
    writer_ended: Condvar,
}

#[derive(Default)]
struct QueueState {
    blocks: VecDeque<Block>,
    spare_blocks: Vec<Block>,
    /// Of `blocks`, `in_hand` and those taken ahead.
    charge: Charge,
    /// The block that the writer took last.
    in_hand: Charge,
    /// Everything in here came after everything in `blocks`.
    losses: Losses<SessionHandle>,
    sessions: SessionHandle,
    waiting_turns: u64,
    is_writer_asleep: bool,
    closed_at: Option<Instant>,
    has_writer_ended: bool,
}

impl QueueState {
    fn is_idle(&self) -> bool {
        self.blocks.is_empty() && self.losses.is_empty()
    }

    fn has_full_block(&self) -> bool {
        (self.blocks.front()).is_some_and(|block| block.charge.bytes >= BLOCK_BYTES)
    }

    /// What an item would be charged, or `None` if there is no room for it.
    #[inline]
    fn room_for(&self, item: &Item, bytes: usize) -> Option<Charge> {
        let mut charge = Charge {
            observations: item.stub().count,
            ..Charge::default()
        };
        let is_nearly_empty = self.charge.bytes < BLOCK_BYTES;
        if self.charge.bytes + bytes <= QUEUE_BYTES - RESERVE_BYTES || is_nearly_empty {
            charge.bytes = bytes;
        } else if item.is_boundary() && self.charge.reserved_bytes + bytes <= RESERVE_BYTES {
            charge.reserved_bytes = bytes;
        } else {
            return None;
        }
        Some(charge)
    }

    #[inline]
    fn append(&mut self, charge: Charge, message: impl FnOnce(&mut Texts) -> Message) {
        if (self.blocks.back()).is_none_or(|block| block.charge.bytes >= BLOCK_BYTES) {
            let block = self.spare_blocks.pop().unwrap_or_default();
            self.blocks.push_back(block);
        }
        if let Some(block) = self.blocks.back_mut() {
            block.messages.push(message(&mut block.texts));
            block.charge.add(charge);
            self.charge.add(charge);
        }
    }

    /// Puts the tally in its place among the messages, so that the fold knows which turn it hit.
    #[inline]
    fn append_losses(&mut self) {
        if self.losses.is_empty() {
            return;
        }
        let losses = mem::take(&mut self.losses);
        let bytes = LOSS_BYTES * (1 + losses.sessions().count());
        let is_full = self.charge.bytes + bytes > QUEUE_BYTES - RESERVE_BYTES;
        let charge = Charge {
            bytes: if is_full { 0 } else { bytes },
            reserved_bytes: if is_full { bytes } else { 0 },
            observations: losses.count(),
        };
        self.append(charge, |_| Message::Lost(losses));
    }
}

impl Queue {
    /// A header is never dropped: it is small, and a `gap` needs it to name the session.
    pub fn meet(&self, header: impl Text) -> SessionHandle {
        let (header, mut handle) = ([header], SessionHandle::MAX);
        self.change(|state| {
            handle = state.sessions;
            state.sessions += 1;
            let charge = Charge {
                bytes: size_of::<Message>() + Texts::bytes_for(&header),
                ..Charge::default()
            };
            state.append(charge, |all| Message::Meet(all.add(&header)));
        });
        handle
    }

    #[inline]
    pub fn push(&self, item: Item, texts: &[impl Text]) {
        let (collected_at, bytes) = (now_ms(), size_of::<Message>() + Texts::bytes_for(texts));
        self.change(|state| match state.room_for(&item, bytes) {
            Some(charge) => {
                state.append_losses();
                state.append(charge, |all| Message::Observed {
                    item,
                    texts: all.add(texts),
                    collected_at,
                });
            }
            None => state.losses.add_item(GapReason::QueueFull, item.stub()),
        });
    }

    pub fn reject(&self, session: Option<SessionHandle>, seq: Option<u64>) {
        let stub = Stub {
            session,
            seq,
            count: 1,
        };
        self.change(|state| state.losses.add_item(GapReason::InvalidObservation, stub));
    }

    pub fn close(&self) {
        self.lock().closed_at.get_or_insert_with(Instant::now);
        self.wake_writer.notify_one();
    }

    pub fn closed_at(&self) -> Option<Instant> {
        self.lock().closed_at
    }

    /// Whether [`take`](Self::take) would return at once.
    pub fn has_backlog(&self) -> bool {
        let state = self.lock();
        state.has_full_block() || state.closed_at.is_some()
    }

    /// The oldest block. The one that was taken before no longer counts against the bound.
    /// `waiting_turns` is how many summaries the writer holds back.
    pub fn take(&self, deadline: Option<Instant>, is_urgent: bool, waiting_turns: usize) -> Taken {
        let mut state = self.lock();
        state.waiting_turns = waiting_turns as u64;
        let finished = mem::take(&mut state.in_hand);
        state.charge.subtract(finished);
        let doze_at = Instant::now() + DOZE_AFTER;
        let interval = if is_urgent {
            URGENT_INTERVAL
        } else {
            LOOK_INTERVAL
        };
        loop {
            state = wait(&self.wake_writer, state, interval, |state| {
                !state.has_full_block() && state.closed_at.is_none()
            });
            let now = Instant::now();
            if !state.is_idle() {
                break;
            } else if state.closed_at.is_some() {
                return Taken::End;
            } else if deadline.is_some_and(|deadline| now >= deadline) {
                return Taken::TimedOut;
            } else if deadline.is_none() && now >= doze_at {
                state.is_writer_asleep = true;
                state = wait(&self.wake_writer, state, Duration::MAX, |state| {
                    state.is_writer_asleep && state.closed_at.is_none()
                });
            }
        }
        if state.blocks.len() <= 1 {
            state.append_losses();
        }
        let block = state.blocks.pop_front().unwrap_or_default();
        state.in_hand = block.charge;
        Taken::Block(block)
    }

    /// Whether the queue is closed with more than a block in it.
    pub fn has_closed_on_backlog(&self) -> bool {
        let state = self.lock();
        state.closed_at.is_some() && state.blocks.len() > 1
    }

    /// The oldest block, which counts as unwritten until it has been in hand.
    pub fn take_ahead(&self) -> Option<Block> {
        self.lock().blocks.pop_front()
    }

    /// The writer has finished a block, and goes on with one that was taken ahead.
    pub fn take_in_hand(&self, block: &Block) {
        let mut state = self.lock();
        let finished = mem::replace(&mut state.in_hand, block.charge);
        state.charge.subtract(finished);
    }

    /// Takes back a block whose messages were drained, unless a large value has stretched it.
    pub fn give_back(&self, mut block: Block) {
        if mem::take(&mut block.charge).bytes > 2 * BLOCK_BYTES {
            return;
        }
        block.texts.clear();
        let mut state = self.lock();
        if state.spare_blocks.len() < MAX_SPARE_BLOCKS {
            state.spare_blocks.push(block);
        }
    }

    /// The writer's last call. What it has left behind is freed.
    pub fn end(&self) {
        let mut state = self.lock();
        state.closed_at.get_or_insert_with(Instant::now);
        state.has_writer_ended = true;
        let left = (
            mem::take(&mut state.blocks),
            mem::take(&mut state.spare_blocks),
        );
        drop(state);
        self.writer_ended.notify_all();
        drop(left);
    }

    pub fn wait_for_writer(&self, deadline: Instant) {
        let is_running = |state: &mut QueueState| !state.has_writer_ended;
        let (state, patience) = (self.lock(), until(deadline));
        drop(wait(&self.writer_ended, state, patience, is_running));
    }

    pub fn unwritten(&self) -> Option<u64> {
        let state = self.lock();
        (!state.has_writer_ended)
            .then(|| state.charge.observations + state.losses.count() + state.waiting_turns)
    }

    /// Runs `change` unless the queue is closed. The writer is woken only if it may be waiting for
    /// just this, since waking it is a system call.
    #[inline]
    fn change(&self, change: impl FnOnce(&mut QueueState)) {
        let mut state = self.lock();
        if state.closed_at.is_some() {
            return;
        }
        let had_full_block = state.has_full_block();
        change(&mut state);
        let was_asleep = mem::take(&mut state.is_writer_asleep);
        let is_news = was_asleep || had_full_block != state.has_full_block();
        drop(state);
        if is_news {
            self.wake_writer.notify_one();
        }
    }

    #[inline]
    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

fn wait<'a>(
    signal: &Condvar,
    state: MutexGuard<'a, QueueState>,
    patience: Duration,
    condition: impl FnMut(&mut QueueState) -> bool,
) -> MutexGuard<'a, QueueState> {
    let waited = signal.wait_timeout_while(state, patience, condition);
    waited.unwrap_or_else(PoisonError::into_inner).0
}
