//! The leaf hashes of pruned records: 32 bytes each, in order, with nothing between them.

use std::io::{BufReader, Read};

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
