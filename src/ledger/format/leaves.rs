//! The leaf hashes of pruned records: 32 bytes each, in order, with nothing between them.

use std::io::{BufReader, Read};
use std::ops::Range;

use crate::disk::{self, During};
use crate::ledger::{Cause, Error, Layout};
use crate::tlog::Hash;

const LEAF_BYTES: u64 = size_of::<Hash>() as u64;

/// Hands over the first `count` leaves. An interrupted prune may have left more.
pub(crate) fn for_each(
    layout: &Layout,
    count: u64,
    mut take: impl FnMut(Hash) -> Result<(), Error>,
) -> Result<(), Error> {
    if count == 0 {
        return Ok(());
    }
    let path = layout.leaves();
    let missing = || Cause::WrongLeaves.in_file(&path);
    let file = disk::optional(disk::open(&path))?.ok_or_else(missing)?;
    if disk::length(&file, &path)? / LEAF_BYTES < count {
        return Err(missing());
    }
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut leaf = Hash::default();
    (0..count).try_for_each(|_| {
        reader.read_exact(&mut leaf).during("read", &path)?;
        take(leaf)
    })
}

/// Those of these sequences, which must all have been pruned.
pub(crate) fn read(layout: &Layout, sequences: Range<u64>) -> Result<Vec<Hash>, Error> {
    let (path, count) = (layout.leaves(), sequences.end - sequences.start);
    let (offset, length) = (sequences.start * LEAF_BYTES, count * LEAF_BYTES);
    let bytes = disk::read_at(&disk::open(&path)?, &path, offset, length)?;
    if bytes.len() as u64 != length {
        return Err(Cause::WrongLeaves.in_file(&path));
    }
    Ok(bytes.as_chunks().0.to_vec())
}

/// Stores the leaves from sequence `first` on, durably.
pub(crate) fn store(layout: &Layout, first: u64, leaves: &[Hash]) -> disk::Result<()> {
    let path = layout.leaves();
    let file = disk::open_output(&path, true)?;
    disk::truncate(&file, &path, first * LEAF_BYTES)?;
    disk::append(
        &file,
        &path,
        first * LEAF_BYTES,
        leaves.as_flattened(),
        true,
    )?;
    disk::sync_folder(layout.folder())
}
