//! Proves to someone without the ledger that one record is in it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use super::content::BLOCK_RECORDS;
use super::{Indexed, MarkKind};
use crate::digest::Digest;
use crate::ledger::{Cause, Error};
use crate::tlog::{self, Hash, Proof, StoredTree};

impl Indexed<'_> {
    /// The sequence of the last summary of this turn.
    pub fn find_summary(&self, session_id_hash: Digest, number: u64) -> Option<u64> {
        self.indexes.iter().rev().find_map(|index| {
            let mark = index.marks.iter().rfind(|mark| {
                matches!(mark.kind, MarkKind::Summary { session, turn, .. }
                    if turn == number && index.sessions[session].id_hash == session_id_hash)
            });
            Some(mark?.sequence)
        })
    }

    /// The proof of a record under the latest checkpoint. `None` if there is no such record.
    pub fn prove(&self, sequence: u64) -> Result<Option<Proof>, Error> {
        let (active, tree) = (self.source.layout.active(), self.checkpoint.claim());
        let Some(block) = self.block_of(sequence) else {
            return Ok(None);
        };
        if sequence >= tree.size {
            return Err(Cause::NotSignedYet(sequence).in_file(active));
        }
        let mut hashes = Hashes {
            ledger: self,
            leaves: HashMap::new(),
        };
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
            checkpoint: self.checkpoint.clone(),
        }))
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
    /// By the first sequence of their block.
    leaves: HashMap<u64, Vec<Hash>>,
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
        let ledger = self.ledger;
        let gone = || Cause::ChangedWhileRead.in_file(ledger.source.layout.active());
        let block = ledger.block_of(sequence).ok_or_else(gone)?;
        let leaves = match self.leaves.entry(block.first) {
            Entry::Occupied(read) => read.into_mut(),
            Entry::Vacant(unread) => {
                let mut leaves = Vec::new();
                ledger.read_block(block, |_, leaf| leaves.push(*leaf))?;
                unread.insert(leaves)
            }
        };
        Ok(leaves[(sequence - block.first) as usize])
    }
}
