//! Public test vectors for canonical JSON and for Merkle proofs.

use std::fs;
use std::path::Path;

use base64::prelude::*;
use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::tlog::{Hash, check_consistency, check_inclusion, leaf_hash};
use serde_json::Value;

pub fn rfc_8785_pairs(folder: &Path) {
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

pub fn rfc_6962_inclusion_proofs(file: &Path) {
    check_cases(file, |case, path| {
        let (index, size) = (case["leafIdx"].as_u64()?, case["treeSize"].as_u64()?);
        let (leaf, root) = (hash(&case["leafHash"])?, hash(&case["root"])?);
        check_inclusion(leaf, index, size, path, &root).ok()
    });
}

pub fn rfc_6962_consistency_proofs(file: &Path) {
    // Some cases have a few words in place of a root, and only ask whether the two are equal.
    let root = |value: &Value| hash(value).unwrap_or(leaf_hash(value.to_string().as_bytes()));
    check_cases(file, |case, path| {
        let old = (case["size1"].as_u64()?, &root(&case["root1"]));
        check_consistency(old, (case["size2"].as_u64()?, &root(&case["root2"])), path).ok()
    });
}

/// A hash of another length cannot even be passed in.
fn hash(value: &Value) -> Option<Hash> {
    let bytes = BASE64_STANDARD.decode(value.as_str()?).ok()?;
    bytes.try_into().ok()
}

fn check_cases(file: &Path, check: impl Fn(&Value, &[Hash]) -> Option<()>) {
    let text = fs::read_to_string(file).unwrap();
    assert_eq!(text.lines().count(), 98);
    for line in text.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let path = case["proof"].as_array().into_iter().flatten().map(hash);
        let holds = (path.collect::<Option<Vec<_>>>()).and_then(|path| check(&case, &path));
        assert_eq!(holds.is_none(), case["wantErr"], "{line}");
    }
}
