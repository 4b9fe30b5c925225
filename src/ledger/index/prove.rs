//! Proves to someone without the ledger that one record is in it, or that it has only grown.

use std::cmp::Reverse;
use std::ops::Range;

use super::content::BLOCK_RECORDS;
use super::{Indexed, MarkKind, SummaryMark};
use crate::digest::Digest;
use crate::ledger::format::leaves;
use crate::ledger::{Cause, Error};
use crate::tlog::{self, Hash, Proof, StoredTree};

/// How many leaves of pruned records are read at a time. Few of their subtrees are stored.
const PRUNED_BLOCK: u64 = 4096;

impl Indexed<'_> {
    /// The sequence of the last summary of this turn.
    pub fn find_summary(&self, session_id_hash: Digest, number: u64) -> Option<u64> {
        self.indexes.iter().rev().find_map(|index| {
            let mark = index.marks.iter().rfind(|mark| {
                matches!(mark.kind, MarkKind::Summary(SummaryMark { session, turn, .. })
                    if turn == number && index.sessions[session].id_hash == session_id_hash)
            });
            Some(mark?.sequence)
        })
    }

    /// The proof of a record under the latest checkpoint. `None` if there is no such record.
    pub fn prove(&self, sequence: u64) -> Result<Option<Proof>, Error> {
        let (active, tree) = (self.source.layout.active(), self.checkpoint().claim());
        let Some(block) = self.block_of(sequence) else {
            return Ok(None);
        };
        if sequence >= tree.size {
            return Err(Cause::NotSignedYet(sequence).in_file(active));
        }
        let mut hashes = Hashes::of(self);
        let (leaf, mut record) = (hashes.leaf(sequence)?, Vec::new());
        self.read_block(block, |line, own| {
            if *own == leaf {
                record = line.to_vec();
            }
        })?;
        let path = tlog::prove_inclusion(&mut hashes, sequence, tree.size)?;
        tlog::check_inclusion(leaf, sequence, tree.size, &path, &tree.root)
            .map_err(|_| Cause::ChangedWhileRead.in_file(active))?;
        Ok(Some(Proof {
            record,
            index: sequence,
            path,
            checkpoint: self.checkpoint().clone(),
        }))
    }

    /// The proof that the latest checkpoint begins with the first `old` records, which it must cover.
    pub fn prove_consistency(&self, old: u64) -> Result<Vec<Hash>, Error> {
        let tree = self.checkpoint().claim();
        if old == 0 {
            return Ok(Vec::new());
        }
        let (old_root, proof) = tlog::prove_consistency(&mut Hashes::of(self), old, tree.size)?;
        // A wrong proof would be taken for a rewritten ledger.
        tlog::check_consistency((old, &old_root), (tree.size, &tree.root), &proof)
            .map_err(|_| Cause::ChangedWhileRead.in_file(self.source.layout.active()))?;
        Ok(proof)
    }

    /// The oldest file stands for the pruned records too.
    fn file_of(&self, sequence: u64) -> usize {
        let later = (self.indexes).partition_point(|index| index.shortcut.first <= sequence);
        later.saturating_sub(1)
    }

    fn block_of(&self, sequence: u64) -> Option<Block> {
        let file = self.file_of(sequence);
        let sequences = self.indexes.get(file)?.sequences();
        sequences.contains(&sequence).then(|| Block {
            file,
            first: (sequence - sequence % BLOCK_RECORDS).max(sequences.start),
        })
    }

    fn read_block(&self, block: Block, visit: impl FnMut(&[u8], &Hash)) -> Result<(), Error> {
        let index = &self.indexes[block.file];
        let place = block.first / BLOCK_RECORDS - index.shortcut.first / BLOCK_RECORDS;
        self.read(block.file, &index.blocks[place as usize], visit)
    }
}

#[derive(Clone, Copy)]
struct Block {
    file: usize,
    first: u64,
}

/// The stored roots, and below them the leaves of the few blocks that a proof needs.
struct Hashes<'a> {
    ledger: &'a Indexed<'a>,
    /// Those of the block that was read last, and the sequence of the first.
    leaves: (u64, Vec<Hash>),
}

impl<'a> Hashes<'a> {
    fn of(ledger: &'a Indexed<'a>) -> Self {
        let leaves = Default::default();
        Self { ledger, leaves }
    }

    fn block_around(&self, sequence: u64) -> Result<(u64, Vec<Hash>), Error> {
        let (ledger, layout) = (self.ledger, &self.ledger.source.layout);
        if let Some(block) = ledger.block_of(sequence) {
            let mut leaves = Vec::new();
            ledger.read_block(block, |_, leaf| leaves.push(*leaf))?;
            return Ok((block.first, leaves));
        }
        let pruned = ledger.indexes.first().map_or(0, |it| it.shortcut.first);
        if sequence >= pruned {
            return Err(Cause::ChangedWhileRead.in_file(layout.active()));
        }
        let first = sequence - sequence % PRUNED_BLOCK;
        Ok((
            first,
            leaves::read(layout, first..pruned.min(first + PRUNED_BLOCK))?,
        ))
    }
}

impl StoredTree for Hashes<'_> {
    type Error = Error;

    fn subtree(&self, leaves: &Range<u64>) -> Option<Hash> {
        let subtrees = &self.ledger.indexes[self.ledger.file_of(leaves.end - 1)].subtrees;
        let order = |leaves: &Range<u64>| (leaves.end, Reverse(leaves.start));
        let place = subtrees.binary_search_by_key(&order(leaves), |(stored, _)| order(stored));
        Some(subtrees[place.ok()?].1)
    }

    fn leaf(&mut self, sequence: u64) -> Result<Hash, Error> {
        let (first, leaves) = &self.leaves;
        if !(*first..first + leaves.len() as u64).contains(&sequence) {
            self.leaves = self.block_around(sequence)?;
        }
        let (first, leaves) = &self.leaves;
        Ok(leaves[(sequence - first) as usize])
    }
}
