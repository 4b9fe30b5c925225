//! Passes a command's output on as it comes, and keeps its two ends for the readers.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use crate::shell::Kept;

/// The start of an output has what a task runner says that it runs, and the end has the summaries.
const KEPT_AT_EACH_END: usize = 1 << 20;

/// Where a command's standard output goes.
#[derive(Clone, Copy)]
pub enum Stdout {
    Own,
    /// To standard error, so that standard output holds an answer alone.
    ToStderr,
}

/// One stream of a command, which a thread copies.
pub(super) struct Stream {
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Shared {
    ends: Mutex<Ends>,
    is_writing: AtomicBool,
}

#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    has_gap: bool,
    write_error: Option<io::Error>,
}

impl Stream {
    /// The command goes on when `to` fails, as when its reader has gone, since its result still counts.
    pub fn copy(mut from: impl Read + Send + 'static, mut to: impl Write + Send + 'static) -> Self {
        let shared = Arc::<Shared>::default();
        let theirs = Arc::clone(&shared);
        let thread = thread::spawn(move || {
            let ends = || theirs.ends.lock().unwrap_or_else(PoisonError::into_inner);
            let mut buffer = vec![0; 1 << 16];
            loop {
                let bytes = match from.read(&mut buffer) {
                    Ok(length @ 1..) => &buffer[..length],
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    _ => return,
                };
                ends().push(bytes);
                theirs.is_writing.store(true, Ordering::Relaxed);
                if let Err(error) = to.write_all(bytes).and_then(|()| to.flush()) {
                    ends().write_error.get_or_insert(error);
                }
                theirs.is_writing.store(false, Ordering::Relaxed);
            }
        });
        Self { shared, thread }
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Whether the thread waits for whoever reads our output, such as a pager.
    pub fn is_writing(&self) -> bool {
        self.shared.is_writing.load(Ordering::Relaxed)
    }

    /// The text so far, how much of the stream that is, and why some of it was not passed on.
    pub fn take(self) -> (String, Kept, Option<io::Error>) {
        let ends = std::mem::take(
            &mut *self
                .shared
                .ends
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        );
        let (mut head, mut tail) = (ends.head, Vec::from(ends.tail));
        if ends.has_gap {
            head.truncate(memchr::memrchr(b'\n', &head).map_or(0, |at| at + 1));
            tail.drain(..memchr::memchr(b'\n', &tail).map_or(0, |at| at + 1));
        }
        head.append(&mut tail);
        let kept = if ends.has_gap { Kept::End } else { Kept::All };
        let error = ends
            .write_error
            .filter(|it| it.kind() != ErrorKind::BrokenPipe);
        (String::from_utf8_lossy(&head).into_owned(), kept, error)
    }
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_AT_EACH_END - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(KEPT_AT_EACH_END);
        self.tail.drain(..excess);
        self.has_gap |= excess > 0;
    }
}
