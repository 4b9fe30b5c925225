//! Inclusion proofs, in trees small enough to try them all.

use dsh_receipts::internal::tlog::{Frontier, Hash, InclusionProver, check_inclusion, leaf_hash};

#[test]
fn every_proof_in_every_small_tree_holds_until_any_part_is_changed() {
    let leaves: Vec<Hash> = (0..33u8).map(|byte| leaf_hash(&[byte])).collect();
    let mut tree = Frontier::default();
    for (size, leaf) in (1..).zip(&leaves) {
        tree.push(*leaf);
        for (index, leaf) in (0..size).zip(&leaves) {
            let mut prover = InclusionProver::new(index, size);
            (0..)
                .zip(&leaves)
                .for_each(|(at, leaf)| prover.push(at, *leaf));
            let (path, root) = (prover.finish(), tree.root());
            check_inclusion(*leaf, index, size, &path, &root).unwrap();
            assert!(check_inclusion(*leaf, index + 1, size, &path, &root).is_err());
            for element in 0..path.len() {
                let mut changed = path.clone();
                changed[element][0] ^= 1;
                assert!(check_inclusion(*leaf, index, size, &changed, &root).is_err());
            }
        }
    }
}
