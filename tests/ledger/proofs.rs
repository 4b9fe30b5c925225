//! Inclusion and consistency proofs, in trees small enough to try them all.

use std::collections::HashMap;
use std::ops::Range;

use dsh_receipts::internal::tlog::{
    Frontier, Hash, StoredTree, check_consistency, check_inclusion, leaf_hash, prove_consistency,
    prove_inclusion,
};

/// It stores the roots of subtrees with at least `block` leaves.
struct Tree {
    frontier: Frontier,
    leaves: Vec<Hash>,
    subtrees: HashMap<Range<u64>, Hash>,
    block: u64,
    leaves_read: u64,
}

impl Tree {
    fn new(block: u64) -> Self {
        Self {
            frontier: Frontier::default(),
            leaves: Vec::new(),
            subtrees: HashMap::new(),
            block,
            leaves_read: 0,
        }
    }

    fn grow(&mut self) {
        let leaf = leaf_hash(&self.leaves.len().to_be_bytes());
        self.leaves.push(leaf);
        self.frontier.grow(leaf, |leaves, root| {
            if leaves.end - leaves.start >= self.block {
                self.subtrees.insert(leaves, *root);
            }
        });
    }
}

impl StoredTree for Tree {
    type Error = ();

    fn subtree(&self, leaves: &Range<u64>) -> Option<Hash> {
        self.subtrees.get(leaves).copied()
    }

    fn leaf(&mut self, index: u64) -> Result<Hash, ()> {
        self.leaves_read += 1;
        Ok(self.leaves[index as usize])
    }
}

#[test]
fn every_proof_in_every_small_tree_holds_until_any_part_is_changed() {
    let mut tree = Tree::new(4);
    for size in 1..=33 {
        tree.grow();
        for index in 0..size {
            let (leaf, root) = (tree.leaves[index as usize], tree.frontier.root());
            let path = prove_inclusion(&mut tree, index, size).unwrap();
            check_inclusion(leaf, index, size, &path, &root).unwrap();
            assert!(check_inclusion(leaf, index + 1, size, &path, &root).is_err());
            for element in 0..path.len() {
                let mut changed = path.clone();
                changed[element][0] ^= 1;
                assert!(check_inclusion(leaf, index, size, &changed, &root).is_err());
            }
        }
    }
}

#[test]
fn every_small_tree_is_proved_to_begin_with_each_older_one_and_with_no_other() {
    let (mut tree, mut roots) = (Tree::new(4), Vec::new());
    for size in 1..=33 {
        tree.grow();
        let root = tree.frontier.root();
        roots.push(root);
        for (old, old_root) in (1..).zip(&roots) {
            let (computed, proof) = prove_consistency(&mut tree, old, size).unwrap();
            assert_eq!(computed, *old_root);
            let holds = |old_root, proof: &[Hash]| {
                check_consistency((old, old_root), (size, &root), proof).is_ok()
            };
            assert!(holds(old_root, &proof));
            assert!(!holds(&[7; 32], &proof));
            assert!(!holds(old_root, &[&proof[..], &[root]].concat()));
            for element in 0..proof.len() {
                let mut changed = proof.clone();
                changed[element][0] ^= 1;
                assert!(!holds(old_root, &changed) && !holds(old_root, &proof[..element]));
            }
        }
    }
}

#[test]
fn a_proof_needs_the_leaves_of_two_blocks_at_most() {
    let mut tree = Tree::new(16);
    (0..5007).for_each(|_| tree.grow());
    for index in (0..5007).step_by(37) {
        tree.leaves_read = 0;
        prove_inclusion(&mut tree, index, 5007).unwrap();
        assert!(tree.leaves_read < 32, "{index}: {}", tree.leaves_read);
        tree.leaves_read = 0;
        prove_consistency(&mut tree, index + 1, 5007).unwrap();
        assert!(tree.leaves_read < 32, "{index}: {}", tree.leaves_read);
    }
}
