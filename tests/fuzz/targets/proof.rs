//! A proof prints back as it was read, and no changed proof verifies. In a tree of any size,
//! `tlog_tiles` accepts the proofs that we make, and judges changed ones as we do.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::LazyLock;

use dsh_receipts::internal::tlog::{
    Hash, Proof, StoredTree, check_consistency, check_inclusion, leaf_hash, prove_consistency,
    prove_inclusion,
};
use tlog_tiles::{Hash as TheirHash, check_record, check_tree, node_hash};

use super::recorded::{self, KEY};

static GENUINE: LazyLock<Proof> = LazyLock::new(|| recorded::PROOF.parse().unwrap());

pub fn check(bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(text) => check_text(text),
        Err(_) => {
            let mut numbers = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
            check_trees(std::array::from_fn(|_| numbers.next().unwrap_or_default()));
        }
    }
}

fn check_text(text: &str) {
    let Ok(proof) = text.parse::<Proof>() else {
        return;
    };
    assert_eq!(proof.to_string().parse().as_ref(), Ok(&proof));
    let (tree, leaf) = (proof.checkpoint.claim(), leaf_hash(&proof.record));
    is_included(leaf, proof.index, (tree.size, tree.root), &proof.path);
    if proof.verify(&KEY).is_ok() {
        assert_eq!(tree, GENUINE.checkpoint.claim());
        // Other signatures may come and go.
        let checkpoint = GENUINE.checkpoint.clone();
        assert_eq!(
            Proof {
                checkpoint,
                ..proof
            },
            *GENUINE
        );
    }
}

/// A tree too large to build. Only the subtrees that hold the leaf `index` have hashes that are computed.
struct SparseTree {
    index: u64,
}

impl SparseTree {
    /// RFC 6962, section 2.1.
    fn root(&self, leaves: Range<u64>) -> Hash {
        self.subtree(&leaves).unwrap_or_else(|| {
            let middle = leaves.start + (1 << (leaves.end - leaves.start - 1).ilog2());
            let (left, right) = (
                self.root(leaves.start..middle),
                self.root(middle..leaves.end),
            );
            node_hash(TheirHash(left), TheirHash(right)).0
        })
    }
}

impl StoredTree for SparseTree {
    type Error = Infallible;

    fn subtree(&self, leaves: &Range<u64>) -> Option<Hash> {
        let is_made_up = !leaves.contains(&self.index) || leaves.end - leaves.start == 1;
        is_made_up.then(|| leaf_hash(format!("{leaves:?}").as_bytes()))
    }

    fn leaf(&mut self, _index: u64) -> Result<Hash, Infallible> {
        unreachable!("each leaf is a stored subtree")
    }
}

fn check_trees([index, size, other_index, other_size, kept]: [u64; 5]) {
    if index >= size {
        return;
    }
    let mut tree = SparseTree { index };
    let (leaf, root) = (tree.root(index..index + 1), tree.root(0..size));
    let Ok(inclusion) = prove_inclusion(&mut tree, index, size);
    let Ok((old_root, consistency)) = prove_consistency(&mut tree, index + 1, size);
    assert_eq!(old_root, tree.root(0..index + 1));
    assert!(is_included(leaf, index, (size, root), &inclusion));
    assert!(is_consistent(
        (index + 1, old_root),
        (size, root),
        &consistency
    ));

    let cut = |path: &[Hash]| Vec::from_iter(path.iter().copied().take(kept as usize));
    for (index, size) in [(index, size), (other_index, size), (index, other_size)] {
        is_included(leaf, index, (size, root), &cut(&inclusion));
        is_consistent(
            (index.wrapping_add(1), old_root),
            (size, root),
            &cut(&consistency),
        );
    }
}

/// Our verdict, which has to be that of `tlog_tiles`.
fn is_included(leaf: Hash, index: u64, (size, root): (u64, Hash), path: &[Hash]) -> bool {
    let ours = check_inclusion(leaf, index, size, path, &root).is_ok();
    let path = path.iter().copied().map(TheirHash).collect();
    let theirs = check_record(&path, size, TheirHash(root), index, TheirHash(leaf));
    assert_eq!(ours, theirs.is_ok());
    ours
}

/// Our verdict, which has to be that of `tlog_tiles`.
fn is_consistent((old, old_root): (u64, Hash), (size, root): (u64, Hash), path: &[Hash]) -> bool {
    let ours = check_consistency((old, &old_root), (size, &root), path).is_ok();
    let path = path.iter().copied().map(TheirHash).collect();
    let theirs = check_tree(&path, size, TheirHash(root), old, TheirHash(old_root));
    assert_eq!(ours, theirs.is_ok());
    ours
}
