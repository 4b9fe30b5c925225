//! Checkpoints and keys print back as they were read, are read as `signed_note` and `tlog_tiles` read
//! them, and verify only with the text that was signed.

use std::sync::LazyLock;

use base64::prelude::*;
use dsh_receipts::internal::tlog::{SignedCheckpoint, Verifier, WitnessKey};
use signed_note::{Note, StandardVerifier, VerifierList, key_id};
use tlog_tiles::Checkpoint;

use super::recorded::{self, KEY};

static COSIGNED: LazyLock<SignedCheckpoint> = LazyLock::new(|| recorded::COSIGNED.parse().unwrap());

/// Both cosigned the tree of [`COSIGNED`], at these times.
static WITNESSES: LazyLock<[(WitnessKey, i64); 2]> = LazyLock::new(|| {
    let vector = include_str!("../../../__test__/witness/fixtures/ml-dsa.json");
    let vector: serde_json::Value = serde_json::from_str(vector).unwrap();
    let ml_dsa = vector["key"].as_str().unwrap().parse().unwrap();
    let ed25519 = recorded::WITNESS.parse().unwrap();
    let time = COSIGNED.cosigned_at(&ed25519).unwrap();
    [(ed25519, time), (ml_dsa, 1_767_225_600_000)]
});

pub fn check(bytes: &[u8]) {
    let text = &*String::from_utf8_lossy(bytes);
    check_key(text);
    match text.parse() {
        Ok(note) => check_accepted(&note),
        // We drop blank lines, end the text at an em dash, and bar more control characters from a name.
        Err(_) => assert!(read_by_peer(text).is_none_or(|(_, tree)| {
            let starts_oddly = |line: &str| !line.starts_with(|it: char| it.is_ascii_graphic());
            tree.origin()
                .lines()
                .chain(tree.extension().lines())
                .any(starts_oddly)
                || text.contains(|it: char| it.is_control() && it != '\n')
        })),
    }
}

fn read_by_peer(text: &str) -> Option<(Note, Checkpoint)> {
    let note = Note::from_bytes(text.as_bytes()).ok()?;
    let tree = Checkpoint::from_bytes(note.text()).ok()?;
    // The peer also takes text after an empty line, which the format does not.
    (tree.to_bytes() == note.text()).then_some((note, tree))
}

fn check_accepted(note: &SignedCheckpoint) {
    let printed = note.to_string();
    assert_eq!(printed.parse().as_ref(), Ok(note));

    let (their_note, tree) = read_by_peer(&printed).expect("the peer reads what we print");
    let claim = note.claim();
    assert_eq!(
        (claim.origin.as_str(), claim.size, claim.root),
        (tree.origin(), tree.size(), tree.hash().0)
    );

    static THEIR_KEY: LazyLock<StandardVerifier> =
        LazyLock::new(|| StandardVerifier::new(&KEY.to_string()).unwrap());
    let their_keys = VerifierList::new(vec![Box::new(THEIR_KEY.clone())]);
    let (ours, theirs) = (note.verify(&KEY), their_note.verify(&their_keys));
    // The peer checks only the first signature of a key, and we check each.
    let may_repeat = printed.matches(&format!("— {} ", KEY.name())).count() > 1;
    assert!(ours.is_ok() == theirs.is_ok() || (ours.is_err() && may_repeat));

    for (witness, time) in &*WITNESSES {
        if let Ok(found) = note.cosigned_at(witness) {
            assert_eq!((claim, found), (COSIGNED.claim(), *time));
        }
    }
}

/// Reads the text as a key, with the id that fits it, since no mutation would find that id.
fn check_key(text: &str) {
    let [name, _, key] = text.trim_end().splitn(3, '+').collect::<Vec<_>>()[..] else {
        return assert!(text.parse::<Verifier>().is_err());
    };
    let id = key_id(
        name.trim_start(),
        &BASE64_STANDARD.decode(key).unwrap_or_default(),
    );
    for text in [text, &format!("{name}+{id:08x}+{key}")] {
        if let Ok(key) = text.parse::<Verifier>() {
            assert!(StandardVerifier::new(&key.to_string()).is_ok());
            assert_eq!(key.to_string().parse(), Ok(key));
        }
        if let Ok(key) = text.parse::<WitnessKey>() {
            assert_eq!(key.to_string().parse(), Ok(key));
        }
    }
}
