//! When a file last changed, as closely as its file system tells.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::Metadata;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

pub use system::inspect;

use crate::tree::{Span, Stamp};

/// FAT keeps times in steps of two seconds, and other old file systems in steps of one.
const WHOLE_SECONDS_MS: i64 = 2000;
/// Added to that and to the clock's lag, to be safe on a machine that stalls.
const RECENT_MS: i64 = 50;

/// How far the clock that stamps files may lag behind the one that programs read.
static CLOCK_LAG_MS: LazyLock<i64> = LazyLock::new(|| 2 * clock_step_ms() + 1);

pub fn clock_lag_ms() -> i64 {
    *CLOCK_LAG_MS
}

#[cfg(target_os = "linux")]
fn clock_step_ms() -> i64 {
    let step = rustix::time::clock_getres(rustix::time::ClockId::RealtimeCoarse);
    (step.tv_nsec as u64).div_ceil(1_000_000) as i64
}

#[cfg(not(target_os = "linux"))]
fn clock_step_ms() -> i64 {
    if cfg!(windows) { 16 } else { 1 }
}

/// Whether the next change may leave this stamp as it is, for something that was read at `time`.
pub fn is_recent(stamp: Stamp, time: i64) -> bool {
    stamp.changed.to + RECENT_MS >= time
}

/// Whether a symbolic link stands for its target.
#[derive(Clone, Copy)]
pub enum Links {
    Followed,
    Kept,
}

/// What the file system says of one file or folder.
pub struct Inspected {
    pub metadata: Metadata,
    /// The ctime, and on Windows the change time.
    pub changed_ns: i64,
    pub modified_ns: i64,
    pub inode: u64,
    /// The file system's own number for the last change, or 0 where it has none.
    last_change: u64,
}

impl Inspected {
    pub fn stamp(&self) -> Stamp {
        let from = self.changed_ns.div_euclid(1_000_000);
        let step = if self.changed_ns % 1_000_000_000 == 0 {
            WHOLE_SECONDS_MS
        } else {
            0
        };
        let mix = |hash: u64, part: u64| {
            (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (changed, modified) = (self.changed_ns as u64, self.modified_ns as u64);
        let parts = [changed, modified, self.metadata.len(), self.inode];
        let born = (self.metadata.created().ok()).and_then(|it| it.duration_since(UNIX_EPOCH).ok());
        Stamp {
            changed: Span {
                from,
                to: from + step + *CLOCK_LAG_MS,
            },
            born: born.map_or(0, |since| since.as_millis() as i64),
            fingerprint: parts.into_iter().fold(self.last_change, mix),
        }
    }
}
