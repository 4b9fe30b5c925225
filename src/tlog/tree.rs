//! The Merkle tree of RFC 6962, section 2.1, computed from a stream of leaves.

use std::ops::Range;

use base64::prelude::*;
use serde::{Deserialize, Serialize};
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

pub(super) fn node_hash(left: &Hash, right: &Hash) -> Hash {
    let hasher = Sha256::new().chain_update([1]).chain_update(left);
    hasher.chain_update(right).finalize().into()
}

/// The roots of a tree's perfect subtrees, largest first: all that is needed to grow it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Each subtree with the leaves that it covers.
    pub fn placed_subtrees(&self) -> impl Iterator<Item = (Range<u64>, Hash)> {
        let mut end = 0;
        self.subtrees.iter().map(move |root| {
            let start = end;
            end += 1 << (self.size - start).ilog2();
            (start..end, *root)
        })
    }

    pub fn push(&mut self, leaf: Hash) {
        self.grow(leaf, |_, _| {});
    }

    /// Adds a leaf, and tells `completed` of each subtree above it that is now perfect.
    #[inline]
    pub fn grow(&mut self, leaf: Hash, mut completed: impl FnMut(Range<u64>, &Hash)) {
        // Like a carry in binary addition: each trailing one of the size is a subtree to merge with.
        let kept = self.subtrees.len() - self.size.trailing_ones() as usize;
        self.size += 1;
        let mut root = leaf;
        for (height, left) in (1..).zip(self.subtrees.drain(kept..).rev()) {
            root = node_hash(&left, &root);
            completed(self.size - (1 << height)..self.size, &root);
        }
        self.subtrees.push(root);
    }

    pub fn root(&self) -> Hash {
        match self.subtrees.split_last() {
            Some((last, before)) => {
                (before.iter()).rfold(*last, |right, left| node_hash(left, &right))
            }
            None => Sha256::digest([]).into(),
        }
    }
}

/// Where a tree of several leaves splits: after the largest power of two that leaves some over.
fn middle(tree: &Range<u64>) -> u64 {
    tree.start + (1 << (tree.end - tree.start - 1).ilog2())
}

/// The leaves under each hash of an audit path, from the leaf's sibling upwards (section 2.1.1).
pub(super) fn audit_path(index: u64, size: u64) -> Vec<Range<u64>> {
    let mut path = Vec::new();
    let mut tree = 0..size;
    while tree.end - tree.start > 1 {
        let middle = middle(&tree);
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

/// A tree's leaves, and the roots of some of its subtrees, which spare a proof their leaves.
pub trait StoredTree {
    type Error;

    fn subtree(&self, leaves: &Range<u64>) -> Option<Hash>;

    fn leaf(&mut self, index: u64) -> Result<Hash, Self::Error>;
}

pub(super) fn root_of<T: StoredTree>(tree: &mut T, leaves: Range<u64>) -> Result<Hash, T::Error> {
    if let Some(root) = tree.subtree(&leaves) {
        return Ok(root);
    } else if leaves.end - leaves.start == 1 {
        return tree.leaf(leaves.start);
    }
    let middle = middle(&leaves);
    let left = root_of(tree, leaves.start..middle)?;
    Ok(node_hash(&left, &root_of(tree, middle..leaves.end)?))
}

/// The audit path of one leaf among the first `size`.
pub fn prove_inclusion<T: StoredTree>(
    tree: &mut T,
    index: u64,
    size: u64,
) -> Result<Vec<Hash>, T::Error> {
    let path = audit_path(index, size).into_iter();
    path.map(|leaves| root_of(tree, leaves)).collect()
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
