//! Keeps an indexed ledger up to date, for a reader that asks again and again.

use super::{Indexed, MarkKind};
use crate::ledger::Source;
use crate::ledger::format::snapshot::Snapshot;
use crate::ledger::verify::walk::Walk;

impl Indexed<'_> {
    /// Verifies and takes in the lines that the active file has gained, and reads no others. `None`
    /// after any other change, such as a rotation or damage: the ledger must then be opened again.
    pub fn read_on(&mut self) -> Option<()> {
        let Source { layout, trust } = self.source;
        let mut builder = self.active_builder.take()?;
        let snapshot = Snapshot::take_between_batches(layout).ok()?;
        let closed = self.indexes[..self.closed_segments].iter();
        if !(closed.map(|index| &index.shortcut.first)).eq(&snapshot.segments) {
            return None;
        }
        let walk = Walk {
            layout,
            snapshot: &snapshot,
            trust,
        };
        let walked = walk.within_active_file(&self.position, &mut |line| builder.take(line));
        let position = walked.ok()??.position;
        if position.chain.size() > self.position.chain.size()
            || position.checkpoint != self.position.checkpoint
        {
            let mut index = builder.clone().finish();
            for mark in &mut index.marks {
                if let MarkKind::Summary(summary) | MarkKind::Progress(summary) = &mut mark.kind {
                    summary.is_signed |= mark.sequence < position.checkpoint.claim().size;
                }
            }
            *self.indexes.last_mut()? = index;
        }
        self.active = snapshot.active.map(|(file, _)| file);
        (self.position, self.active_builder) = (position, Some(builder));
        Some(())
    }

    /// Closes the files until the next [`read_on`](Self::read_on). On Windows a file that is open
    /// cannot be rotated.
    pub fn close_files(&mut self) {
        self.active = None;
        self.segment.take();
    }
}
