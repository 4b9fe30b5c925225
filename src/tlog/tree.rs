//! The Merkle tree of RFC 6962, section 2.1, computed from a stream of leaves.

use std::ops::Range;

use base64::prelude::*;
use sha2::{Digest as _, Sha256};

use super::FormatError;

pub type Hash = [u8; 32];

pub(super) fn decode_hash(base64: &str) -> Option<Hash> {
    BASE64_STANDARD.decode(base64).ok()?.try_into().ok()
}

pub fn leaf_hash(leaf: &[u8]) -> Hash {
    let hasher = Sha256::new().chain_update([0]).chain_update(leaf);
    hasher.finalize().into()
}

fn node_hash(left: &Hash, right: &Hash) -> Hash {
    let hasher = Sha256::new().chain_update([1]).chain_update(left);
    hasher.chain_update(right).finalize().into()
}

/// The roots of a tree's perfect subtrees, largest first: all that is needed to grow it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontier {
    size: u64,
    subtrees: Vec<Hash>,
}

impl Frontier {
    /// `None` unless there is one subtree for each set bit of `size`.
    pub fn resume(size: u64, subtrees: Vec<Hash>) -> Option<Self> {
        (subtrees.len() == size.count_ones() as usize).then_some(Self { size, subtrees })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn subtrees(&self) -> &[Hash] {
        &self.subtrees
    }

    pub fn push(&mut self, leaf: Hash) {
        // Like a carry in binary addition: each trailing one of the size is a subtree to merge with.
        let kept = self.subtrees.len() - self.size.trailing_ones() as usize;
        let merged = fold_right(&self.subtrees[kept..], leaf);
        self.subtrees.truncate(kept);
        self.subtrees.push(merged);
        self.size += 1;
    }

    pub fn root(&self) -> Hash {
        match self.subtrees.split_last() {
            Some((last, before)) => fold_right(before, *last),
            None => Sha256::digest([]).into(),
        }
    }
}

fn fold_right(lefts: &[Hash], right: Hash) -> Hash {
    (lefts.iter()).rfold(right, |right, left| node_hash(left, &right))
}

/// The leaves under each hash of an audit path, from the leaf's sibling upwards (section 2.1.1).
fn audit_path(index: u64, size: u64) -> Vec<Range<u64>> {
    let mut path = Vec::new();
    let mut tree = 0..size;
    while tree.end - tree.start > 1 {
        let middle = tree.start + (1 << (tree.end - tree.start - 1).ilog2());
        if index < middle {
            path.push(middle..tree.end);
            tree.end = middle;
        } else {
            path.push(tree.start..middle);
            tree.start = middle;
        }
    }
    path.reverse();
    path
}

/// Builds the inclusion proof of one leaf from all of a tree's leaves, without keeping them.
pub struct InclusionProver {
    path: Vec<(Range<u64>, Frontier)>,
}

impl InclusionProver {
    pub fn new(index: u64, size: u64) -> Self {
        let ranges = audit_path(index, size).into_iter();
        Self {
            path: ranges.map(|range| (range, Frontier::default())).collect(),
        }
    }

    /// Leaves must come in order. Those past the tree's size are ignored.
    pub fn push(&mut self, index: u64, leaf: Hash) {
        let mut path = self.path.iter_mut().rev();
        if let Some((_, subtree)) = path.find(|(range, _)| range.contains(&index)) {
            subtree.push(leaf);
        }
    }

    pub fn finish(self) -> Vec<Hash> {
        self.path.iter().map(|(_, tree)| tree.root()).collect()
    }
}

pub fn check_inclusion(
    leaf: Hash,
    index: u64,
    size: u64,
    proof: &[Hash],
    root: &Hash,
) -> Result<(), FormatError> {
    let path = audit_path(index, size);
    let computed = path.iter().zip(proof).fold(leaf, |hash, (range, other)| {
        if range.start > index {
            node_hash(&hash, other)
        } else {
            node_hash(other, &hash)
        }
    });
    let included = index < size && path.len() == proof.len() && computed == *root;
    included.then_some(()).ok_or(FormatError::NotIncluded)
}
