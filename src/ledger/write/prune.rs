//! Deletes the oldest segments, and leaves signed word of it.

use crate::disk;
use crate::ledger::format::leaves;
use crate::ledger::record::{FileDigest, Pruned};
use crate::ledger::{
    Cause, Error, Line, Record, Source, Trust, Writer, WriterOptions, index, read, secret,
};
use crate::tlog::Hash;

#[derive(Debug, Default)]
pub struct Pruning {
    pub records: u64,
    pub files: Vec<FileDigest>,
}

/// The longest run of oldest segments whose records are all older than a given time.
#[derive(Default)]
struct OldPrefix {
    /// The first sequence of each such segment, and then that of the segment after them.
    bounds: Vec<u64>,
    leaves: Vec<Hash>,
    is_complete: bool,
}

impl OldPrefix {
    fn take(&mut self, line: &Line<'_>, before_ms: i64) {
        if self.is_complete {
            return;
        }
        if line.kind() == "segment" {
            self.bounds.push(line.sequence);
        }
        self.leaves.push(*line.leaf);
        self.is_complete = line.collected_at >= before_ms;
    }
}

/// Deletes the closed segments that hold only records from before `before_ms`. The whole ledger is
/// verified first, since the `pruned` record vouches for what it replaces. `on_bytes` is told of the
/// progress.
pub fn prune(
    options: WriterOptions,
    before_ms: i64,
    mut on_bytes: impl FnMut(u64),
) -> Result<Pruning, Error> {
    let (layout, path) = (options.layout.clone(), &options.secret_path);
    if layout.chain_files()?.is_empty() {
        return Err(Cause::NoLedger.in_file(layout.active()));
    }
    let secret = secret::read(path)?.ok_or_else(|| Cause::LostSecret.in_file(path))?;
    let source = Source {
        layout: layout.clone(),
        trust: Trust::of_writer(&secret, path, Vec::new()),
    };
    let take = |old: &mut OldPrefix, line: &Line<'_>| {
        old.take(line, before_ms);
        on_bytes(line.length());
    };
    let (report, old) = read(&source, OldPrefix::default, take);
    if let Some(fault) = report.fault {
        return Err(fault.into());
    }
    let Some((&end, doomed @ [start, ..])) = old.bounds.split_last() else {
        return Ok(Pruning::default());
    };
    let paths: Vec<_> = doomed.iter().map(|&first| layout.segment(first)).collect();
    let files: Vec<_> =
        (paths.iter().map(|path| FileDigest::of(path))).collect::<Result<_, _>>()?;

    Writer::with_secret(options, secret).locked(|writer, position| {
        let is_same_chain = report.log_id.as_ref() == Some(&position.chain.identity.log_id);
        if !is_same_chain || !layout.segments()?.starts_with(doomed) {
            return Err(Cause::PrunedMeanwhile.in_file(layout.active()));
        }
        leaves::store(&layout, *start, &old.leaves[..(end - start) as usize])?;
        let pruned = Pruned {
            before_sequence: end,
            files: files.clone(),
        };
        writer.note(position, &Record::Pruned(pruned))?;
        for path in &paths {
            // Whenever the power fails, the checkpoint is there and what is left has no hole.
            disk::sync_folder(layout.folder())?;
            disk::remove(path)?;
        }
        Ok(())
    })?;
    index::remove_unused(&layout);
    Ok(Pruning {
        records: end - start,
        files,
    })
}
