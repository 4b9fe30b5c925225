//! Proofs that a tree begins with an older one: RFC 6962, section 2.1.2.

use std::ops::Range;

use super::tree::{audit_path, node_hash, root_of};
use super::{FormatError, Hash, StoredTree};

/// The largest subtree that ends where the old tree does, and the rest of its last leaf's audit path.
fn path_to_end(old: u64, size: u64) -> (Range<u64>, Vec<Range<u64>>) {
    let (mut last, mut siblings) = (old - 1..old, audit_path(old - 1, size));
    while siblings.first().is_some_and(|leaves| leaves.start < old) {
        last.start = siblings.remove(0).start;
    }
    (last, siblings)
}

/// The root of the first `old` leaves, and the proof that the first `size` begin with them.
/// `old` is from 1 to `size`.
pub fn prove_consistency<T: StoredTree>(
    tree: &mut T,
    old: u64,
    size: u64,
) -> Result<(Hash, Vec<Hash>), T::Error> {
    let (last, siblings) = path_to_end(old, size);
    // Where that subtree is the whole old tree, the verifier has its root.
    let mut proof = Vec::new();
    let mut old_root = root_of(tree, last.clone())?;
    proof.extend((last.start > 0).then_some(old_root));
    for leaves in siblings {
        let is_old = leaves.start < old;
        let root = root_of(tree, leaves)?;
        if is_old {
            old_root = node_hash(&root, &old_root);
        }
        proof.push(root);
    }
    Ok((old_root, proof))
}

/// Each tree is given as its size and its root. There is no proof from the empty tree.
pub fn check_consistency(
    (old, old_root): (u64, &Hash),
    (size, root): (u64, &Hash),
    proof: &[Hash],
) -> Result<(), FormatError> {
    if !(1..=size).contains(&old) {
        return Err(FormatError::NotConsistent);
    }
    let (last, siblings) = path_to_end(old, size);
    let (first, others) = match last.start {
        0 => (old_root, proof),
        _ => proof.split_first().ok_or(FormatError::NotConsistent)?,
    };
    let (mut before, mut after) = (*first, *first);
    for (leaves, other) in siblings.iter().zip(others) {
        if leaves.start < old {
            (before, after) = (node_hash(other, &before), node_hash(other, &after));
        } else {
            after = node_hash(&after, other);
        }
    }
    let holds = siblings.len() == others.len() && before == *old_root && after == *root;
    holds.then_some(()).ok_or(FormatError::NotConsistent)
}
