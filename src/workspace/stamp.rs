//! When a file last changed, as closely as its file system tells.

use std::fs::Metadata;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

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

/// With the inode, or 0 where there is none.
pub fn of(metadata: &Metadata) -> (Stamp, u64) {
    let (changed_ns, modified_ns, inode) = times(metadata);
    let from = changed_ns.div_euclid(1_000_000);
    let step = if changed_ns % 1_000_000_000 == 0 {
        WHOLE_SECONDS_MS
    } else {
        0
    };
    let mix =
        |hash: u64, part: u64| (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let parts = [changed_ns as u64, modified_ns as u64, metadata.len(), inode];
    let born = (metadata.created().ok()).and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    let stamp = Stamp {
        changed: Span {
            from,
            to: from + step + *CLOCK_LAG_MS,
        },
        born: born.map_or(0, |since| since.as_millis() as i64),
        fingerprint: parts.into_iter().fold(0, mix),
    };
    (stamp, inode)
}

/// The ctime and the mtime in nanoseconds, and the inode.
#[cfg(unix)]
pub(super) fn times(metadata: &Metadata) -> (i64, i64, u64) {
    use std::os::unix::fs::MetadataExt;
    let nanoseconds = |seconds: i64, rest| seconds.wrapping_mul(1_000_000_000).wrapping_add(rest);
    (
        nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        metadata.ino(),
    )
}

/// Rust does not give the change time of Windows, so the later of two other times stands in.
#[cfg(windows)]
pub(super) fn times(metadata: &Metadata) -> (i64, i64, u64) {
    use std::os::windows::fs::MetadataExt;
    const EPOCH: u64 = 116_444_736_000_000_000;
    let nanoseconds = |time: u64| time.saturating_sub(EPOCH).wrapping_mul(100) as i64;
    let written = nanoseconds(metadata.last_write_time());
    (
        written.max(nanoseconds(metadata.creation_time())),
        written,
        0,
    )
}
