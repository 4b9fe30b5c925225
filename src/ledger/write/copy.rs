//! Copies a ledger as it is at one instant, while others append to it, rotate it and prune it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::disk::{self, During};
use crate::ledger::format::snapshot::Snapshot;
use crate::ledger::verify::reader::attempt;
use crate::ledger::verify::walk::{Start, Walk};
use crate::ledger::{Cause, Error, Layout, Line, Report, Source, verify};

/// How many segments are opened before the first of them is copied. An open file outlasts a prune,
/// and a process on macOS may have as few as 256.
const OPEN_SEGMENTS: usize = 64;

/// Copies the ledger into the new `folder`, durably, and returns the report on the copy, which has no
/// fault. Writers wait only while the files are listed. `on_bytes` is told of each byte twice: when it
/// is copied, and when it is verified.
pub fn copy(
    source: &Source,
    folder: &Path,
    mut on_bytes: impl FnMut(u64),
) -> Result<Report, Error> {
    let from = &source.layout;
    let to = from.in_folder(folder);
    disk::create_folder(folder)?;
    // These come first, so that none of them is ahead of the copied records.
    for path in from.cosigned_files()? {
        disk::optional(copy_into(folder, &path))?;
    }
    let (mut report, _) = attempt(source, |original, report| {
        copy_chain(original, &to, &mut on_bytes)?;
        let copied = Walk {
            layout: &to,
            snapshot: &Snapshot::take(&to)?,
            trust: original.trust,
        };
        let mut take = |line: &Line<'_>| {
            report.take(line);
            on_bytes(line.length());
        };
        (copied.from(Start::Beginning, &mut take)?)
            .ok_or_else(|| Cause::NoLedger.in_file(from.active()))
    });
    if let Some(fault) = report.fault.take() {
        // If the ledger itself has the fault, the user needs the place there.
        return Err(verify(source).fault.unwrap_or(fault).into());
    }
    // These come last, since each is written before the record that names it.
    for path in from.set_aside()? {
        copy_into(folder, &path)?;
    }
    disk::sync_folder(folder)?;
    Ok(report)
}

/// Copies the files of a snapshot, in place of those of an earlier attempt.
fn copy_chain(from: &Walk<'_>, to: &Layout, on_bytes: &mut impl FnMut(u64)) -> disk::Result<()> {
    let Walk {
        layout, snapshot, ..
    } = from;
    let cosigned = to.cosigned_files()?;
    for path in to.chain_files()? {
        if !cosigned.contains(&path) {
            disk::remove(&path)?;
        }
    }
    for firsts in snapshot.segments.chunks(OPEN_SEGMENTS) {
        let opened = firsts.iter().map(|&it| disk::open(&layout.segment(it)));
        let files: Vec<File> = opened.collect::<disk::Result<_>>()?;
        for (&first, file) in firsts.iter().zip(&files) {
            disk::replace(&to.segment(first), file)?;
            on_bytes(disk::length(file, &layout.segment(first))?);
        }
    }
    if let Some((file, length)) = &snapshot.active {
        disk::replace(to.active(), file.take(*length))?;
        on_bytes(*length);
    }
    if let Some(checkpoint) = &snapshot.checkpoint {
        disk::replace(&to.checkpoint(), checkpoint.note.to_string().as_bytes())?;
    }
    // A later prune only adds leaves, and a reader takes no more than it needs.
    if let Some(leaves) = disk::optional(disk::open(&layout.leaves()))? {
        disk::replace(&to.leaves(), leaves)?;
    }
    Ok(())
}

/// Copies a file or a whole folder into `folder`, under its own name.
fn copy_into(folder: &Path, path: &Path) -> disk::Result<()> {
    let target = folder.join(path.file_name().unwrap_or_default());
    if !fs::symlink_metadata(path).during("inspect", path)?.is_dir() {
        return disk::replace(&target, disk::open(path)?);
    }
    disk::create_folder(&target)?;
    for name in disk::list(path)? {
        copy_into(&target, &path.join(name))?;
    }
    disk::sync_folder(&target)
}
