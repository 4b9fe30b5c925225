//! The index of a closed segment as a file: a tag under the ledger's secret, and then its content.
//!
//! Nothing here fails. A file that is missing, torn, stale or forged has the wrong tag, and its
//! segment is read instead. So it is written with no lock, temporary name or sync.

use std::path::PathBuf;
use std::{fs, io::Write as _};

use super::content::Index;
use crate::digest::Secret;
use crate::disk;
use crate::ledger::Layout;
use crate::ledger::record::now_ms;
use crate::workspace::stamp::{self, Links};

const FORMAT: u32 = 3;
/// An index is smaller than its segment, but for this much.
const SLACK_BYTES: u64 = 64 << 10;

pub(super) struct IndexFile<'a> {
    path: PathBuf,
    secret: &'a Secret,
    /// What the tag covers beside the content.
    context: String,
    /// A change to the segment from now on would show in its stamp.
    is_settled: bool,
    pub segment_bytes: u64,
}

impl<'a> IndexFile<'a> {
    /// Stamps the segment, so it must come before the segment is read. The index of the oldest
    /// segment stands for the leaves of the pruned records too.
    pub fn of(layout: &Layout, first: u64, is_oldest: bool, secret: &'a Secret) -> Option<Self> {
        let now = now_ms();
        let segment = stamp::inspect(&layout.segment(first), Links::Followed).ok()?;
        let mut stamps = vec![segment.stamp()];
        if is_oldest && first > 0 {
            stamps.push(
                stamp::inspect(&layout.leaves(), Links::Followed)
                    .ok()?
                    .stamp(),
            );
        }
        // Another version may know other flags, and so judge a summary otherwise.
        let mut context = format!("{FORMAT} {} {first}", env!("CARGO_PKG_VERSION"));
        for stamp in &stamps {
            context += &format!(" {} {}", stamp.changed.from, stamp.fingerprint);
        }
        Some(Self {
            path: layout.index(first),
            secret,
            context,
            is_settled: !stamps.iter().any(|it| stamp::is_recent(*it, now)),
            segment_bytes: segment.metadata.len(),
        })
    }

    pub fn read(&self) -> Option<Index> {
        let bytes = disk::read_small(&self.path, self.segment_bytes + SLACK_BYTES).ok()?;
        let (tag, content) = bytes.split_first_chunk()?;
        (*tag == self.secret.index_tag(&self.context, content))
            .then(|| postcard::from_bytes(content).ok())?
    }

    pub fn write(&self, index: &Index) {
        if !self.is_settled || index.unsigned > 0 {
            return;
        }
        let content = postcard::to_allocvec(index).expect("an index has lists of known length");
        let tag = self.secret.index_tag(&self.context, &content);
        // The old file may belong to another user, or be a link to some other file.
        let _ = fs::remove_file(&self.path);
        if let Ok(mut file) = disk::open_output(&self.path, true) {
            let _ = file.write_all(&[&tag[..], &content].concat());
        }
    }
}

/// Deletes the indexes of segments that are gone.
pub(crate) fn remove_unused(layout: &Layout) {
    for first in layout.indexes().unwrap_or_default() {
        if disk::exists(&layout.segment(first)).is_ok_and(|exists| !exists) {
            let _ = fs::remove_file(layout.index(first));
        }
    }
}
