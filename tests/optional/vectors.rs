//! Public test vectors for canonical JSON and for inclusion proofs.

use std::fs;
use std::path::Path;

use base64::prelude::*;
use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::tlog::{Hash, check_inclusion};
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
    let text = fs::read_to_string(file).unwrap();
    let cases: Vec<_> = text.lines().collect();
    assert_eq!(cases.len(), 98);
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        assert_eq!(check(&case).is_none(), case["wantErr"], "{line}");
    }
}
