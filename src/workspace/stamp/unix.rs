//! What `stat` says of a file.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{Inspected, Links};

pub fn inspect(path: &Path, links: Links) -> io::Result<Inspected> {
    let metadata = match links {
        Links::Followed => path.metadata()?,
        Links::Kept => path.symlink_metadata()?,
    };
    let nanoseconds = |seconds: i64, rest| seconds.wrapping_mul(1_000_000_000).wrapping_add(rest);
    Ok(Inspected {
        changed_ns: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        modified_ns: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        inode: metadata.ino(),
        last_change: 0,
        metadata,
    })
}
