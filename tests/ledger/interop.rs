//! Cloudflare's `signed_note` and `tlog_tiles` check what the CLI prints.

use base64::prelude::*;
use signed_note::{Note, StandardVerifier, VerifierList};
use tlog_tiles::{Checkpoint, Hash, check_record, record_hash};

use crate::lab::*;

fn open_checkpoint(text: &str, key: &str) -> Option<Checkpoint> {
    let verifiers = VerifierList::new(vec![Box::new(StandardVerifier::new(key).unwrap())]);
    let note = Note::from_bytes(text.as_bytes()).unwrap();
    note.verify(&verifiers).ok()?;
    Some(Checkpoint::from_bytes(note.text()).unwrap())
}

#[test]
fn a_checkpoint_is_accepted_under_its_key_alone() {
    let lab = Lab::with_events(6, NO_ROTATION);
    let text = lab.cli(&["checkpoint"]).stdout;
    let checkpoint = open_checkpoint(&text, &lab.key()).unwrap();
    assert_eq!(checkpoint.size(), 7);
    let log_id = lab.assert_intact()["logId"].as_str().unwrap().to_owned();
    assert_eq!(checkpoint.origin(), format!("dsh-receipts/{log_id}"));

    assert!(open_checkpoint(&text.replace("\n7\n", "\n8\n"), &lab.key()).is_none());
    assert!(open_checkpoint(&text, &Lab::with_events(6, NO_ROTATION).key()).is_none());
}

#[test]
fn the_proof_of_every_record_is_accepted_before_and_after_a_prune() {
    let lab = Lab::with_events(18, SMALL_SEGMENTS);
    let key = lab.key();
    let check_all = || {
        for record in lab.records() {
            let index = record["sequence"].as_u64().unwrap();
            let proof = lab.cli(&["prove", "--sequence", &index.to_string()]).stdout;
            let (head, checkpoint) = proof.split_once("\n\n").unwrap();
            let head: Vec<_> = head.lines().collect();
            assert_eq!(head[0], "c2sp.org/tlog-proof@v1");
            assert_eq!(head[2], format!("index {index}"));
            let leaf = BASE64_STANDARD.decode(&head[1]["extra ".len()..]).unwrap();
            assert_eq!(
                serde_json::from_slice::<serde_json::Value>(&leaf).unwrap(),
                record
            );

            let path = head[3..]
                .iter()
                .map(|it| Hash::parse_hash(it).unwrap())
                .collect();
            let tree = open_checkpoint(checkpoint, &key).unwrap();
            let check = |leaf: &[u8]| {
                check_record(&path, tree.size(), *tree.hash(), index, record_hash(leaf))
            };
            check(&leaf).unwrap();
            assert!(check(b"another record").is_err());
        }
    };
    check_all();
    let pruning =
        dsh_receipts::internal::ledger::prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
    assert!(pruning.records > 10);
    check_all();
}
