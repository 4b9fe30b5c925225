//! Public test vectors, which are read from `../shared/vectors` where that exists.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::*;
use dsh_receipts::canonical::canonicalize;
use dsh_receipts::tlog::{Frontier, Hash, InclusionProver, check_inclusion, leaf_hash};
use serde_json::Value;

fn vectors(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/vectors")
        .join(name);
    if !path.exists() {
        // Past the harness, which would hide what a passing test prints.
        let notice = format!("skipped: ../shared/vectors/{name} is absent\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    path.exists().then_some(path)
}

#[test]
fn rfc_8785_pairs() {
    let Some(folder) = vectors("rfc8785") else {
        return;
    };
    let names: Vec<_> = fs::read_dir(folder.join("input")).unwrap().collect();
    assert!(names.len() >= 6);
    for name in names.into_iter().map(|entry| entry.unwrap().file_name()) {
        let read = |side| fs::read_to_string(folder.join(side).join(&name)).unwrap();
        assert_eq!(
            canonicalize(&read("input")).unwrap(),
            read("output"),
            "{name:?}"
        );
    }
}

#[test]
fn rfc_6962_inclusion_proofs() {
    let Some(file) = vectors("rfc6962-inclusion.jsonl") else {
        return;
    };
    let hash = |value: &Value| -> Option<Hash> {
        BASE64_STANDARD
            .decode(value.as_str()?)
            .ok()?
            .try_into()
            .ok()
    };
    // A hash of another length cannot even be passed in.
    let check = |case: &Value| {
        let path = case["proof"].as_array().into_iter().flatten().map(hash);
        let (index, size) = (case["leafIdx"].as_u64()?, case["treeSize"].as_u64()?);
        let path: Vec<_> = path.collect::<Option<_>>()?;
        check_inclusion(
            hash(&case["leafHash"])?,
            index,
            size,
            &path,
            &hash(&case["root"])?,
        )
        .ok()
    };
    let cases = crate::lab::lines(&file);
    assert_eq!(cases.len(), 98);
    for line in cases {
        let case: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(check(&case).is_none(), case["wantErr"], "{line}");
    }
}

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
