//! Takes observations from the host's thread and writes both files on a thread of its own.
//!
//! Nothing that the host's thread calls here touches the disk, or waits for a thread that does,
//! except [`Recorder::wait_until_drained`].
//!
//! From an event to a checkpoint:
//!
//! 1. A listener copies the observation into the `queue` and returns.
//! 2. The writer (`worker`) looks at the queue every 20 ms, so a record reaches the operating
//!    system within 100 ms while the disk keeps up.
//! 3. For each batch the writer takes the ledger's lock, checks what other writers have added, and
//!    appends. So any number of processes can share a ledger. A batch whose write or sync fails is
//!    cut off again, and never signed.
//! 4. After a check or a turn ends, the writer syncs the file and replaces the checkpoint
//!    atomically. A summary waits for one more sample, so it may follow records of the next turn.
//! 5. The `anchoring` thread replaces the copy in `anchorDir`, and only with a larger, consistent
//!    checkpoint.
//!
//! At start-up the writer checks only the active file, and a closed one only if an anchor lies in
//! it, so start-up does not grow with history. Earlier sessions are not backfilled. Warnings go to
//! stderr, since DSH's logger prints nothing.
//!
//! | When | What happens |
//! |---|---|
//! | A crash left a torn tail past every checkpoint | The tail moves to a side file, which a `recovery` record names |
//! | A line is bad, the secret is lost, or an anchor disagrees | The first load fails with a `repair` command. A running plugin stops the ledger, goes on with the v1 receipts, and looks for a repair at each turn's end |
//! | A recovery or repair is interrupted | The next start finishes it from the `intent` file |
//! | The lock is busy, or the disk does not answer at start-up | Observations wait in the queue, and the load goes on after 10 s |
//! | The queue is full, or the disk is full or failing | Observations are dropped, and a `gap` follows. Summaries and v1 receipts wait for the disk |
//! | `anchorDir` is offline or hangs | The plugin warns, and waits 1 s at most |
//! | The plugin is disposed of, or the process exits | Open turns become `cut-off`, and the queue drains for at most 3 s. If a turn goes on after a reload, a second summary replaces the first |
//! | SIGKILL or SIGHUP | The queue is lost, and the `open` record has no `close` |

mod anchoring;
pub mod config;
mod digested;
mod item;
mod ledger_sink;
mod losses;
mod observer;
mod queue;
mod recall;
mod receipts_sink;
mod repair_hint;
mod runs;
mod start;
mod texts;
mod waiting;
mod warnings;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, thread};

pub use item::{Delta, Item, SessionHandle};
pub use queue::QUEUE_BYTES;
pub use repair_hint::RepairHint;
pub use start::Setup;
pub use texts::{Text, Texts};

use self::queue::Queue;
use self::warnings::Warnings;
use crate::workspace::Tally;

/// The host allows 5 s for all of its plugins, and we promise to take at most 3.
const DRAIN_PATIENCE: Duration = Duration::from_millis(2800);
/// The shell parsers recurse, up to their limits. Only the pages that are used cost memory.
const STACK_BYTES: usize = 64 << 20;

/// What the two threads share.
#[derive(Default)]
struct Shared {
    queue: Queue,
    tally: Arc<Tally>,
    is_ledger_stopped: AtomicBool,
    /// An error is a line for the user.
    started: OnceLock<Result<(), String>>,
}

pub struct Recorder {
    shared: Arc<Shared>,
    drain_deadline: OnceLock<Instant>,
}

impl Recorder {
    /// Starts the writer thread. Observations are taken at once, while it checks the ledger.
    /// `warn` is called on other threads, with one line for the user each time.
    pub fn start(setup: Setup, warn: impl Fn(&str) + Send + Sync + 'static) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let (theirs, warnings) = (Arc::clone(&shared), Warnings::new(warn));
        (thread::Builder::new().name("dsh-receipts".into()))
            .stack_size(STACK_BYTES)
            .spawn(move || worker::run(setup, &theirs, &warnings))?;
        Ok(Self {
            shared,
            drain_deadline: OnceLock::new(),
        })
    }

    /// How the start-up ended, or `None` while it runs. After an error nothing is recorded.
    pub fn started(&self) -> Option<&Result<(), String>> {
        self.shared.started.get()
    }

    /// Nobody will ask how the start-up ends, so a refusal is to be a warning.
    pub fn stop_awaiting_start(&self) {
        self.shared.started.get_or_init(|| Ok(()));
    }

    /// Introduces a session by its header, an object with at least a string `id`.
    pub fn meet(&self, header: impl Text) -> SessionHandle {
        self.shared.queue.meet(header)
    }

    /// Queues an item with its strings, or counts it as lost if the queue is full.
    #[inline]
    pub fn observe(&self, item: Item, texts: &[impl Text]) {
        self.shared.queue.push(item, texts);
    }

    /// Counts an observation that could not be turned into JSON. A tool result has no `seq`.
    pub fn reject(&self, session: Option<SessionHandle>, seq: Option<u64>) {
        self.shared.queue.reject(session, seq);
    }

    /// Takes nothing more. The writer closes open turns, drains the queue and ends.
    pub fn close(&self) {
        self.close_by();
    }

    /// Closes, and tells whether waiting is over: the writer has ended, or the time for it is up.
    pub fn is_done_draining(&self) -> bool {
        Instant::now() >= self.close_by() || self.unwritten().is_none()
    }

    /// Closes, and blocks until [`is_done_draining`](Self::is_done_draining).
    pub fn wait_until_drained(&self) {
        self.shared.queue.wait_for_writer(self.close_by());
    }

    /// How many observations and summaries the writer still has before it, or `None` once it has ended.
    pub fn unwritten(&self) -> Option<u64> {
        self.shared.queue.unwritten()
    }

    /// It takes no records until it is repaired.
    pub fn is_ledger_stopped(&self) -> bool {
        self.shared.is_ledger_stopped.load(Ordering::Relaxed)
    }

    pub fn samples(&self) -> &Tally {
        &self.shared.tally
    }

    fn close_by(&self) -> Instant {
        *self.drain_deadline.get_or_init(|| {
            self.shared.queue.close();
            Instant::now() + DRAIN_PATIENCE
        })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.close();
    }
}
