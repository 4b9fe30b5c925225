//! Cloudflare's `signed_note` and `tlog_tiles` check what the CLI prints.

use base64::prelude::*;
use dsh_receipts::internal::ledger::record::now_ms;
use dsh_receipts::internal::ledger::{Durability, Indexed, Source, prune};
use dsh_receipts::internal::tlog::{Frontier, leaf_hash};
use signed_note::{Note, StandardVerifier, VerifierList};
use tlog_tiles::{Checkpoint, Hash, check_record, check_tree, record_hash};

use crate::indexes::settle;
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
    let pruning = prune(lab.options(NO_ROTATION), i64::MAX, |_| {}).unwrap();
    assert!(pruning.records > 10);
    check_all();
}

#[test]
fn consistency_with_any_older_size_is_accepted_across_prunes() {
    const SEGMENT_BYTES: u64 = 400_000;
    let lab = Lab::with_events(4500, SEGMENT_BYTES);
    let (mut tree, mut roots) = (Frontier::default(), Vec::new());
    let mut before = 0;
    for round in 0..3 {
        let pruned = prune(lab.options(NO_ROTATION), before, |_| {}).unwrap();
        assert_eq!(pruned.records > 0, round > 0);
        before = if round == 0 { now_ms() + 1 } else { i64::MAX };
        settle();
        (lab.writer(SEGMENT_BYTES)
            .append(&events(30_000..31_000), Durability::Signed))
        .unwrap();
        let firsts = lab.layout.segments().unwrap();
        let files = lab.segment_paths().into_iter().chain([lab.active().into()]);
        for line in files
            .flat_map(|it| lines(&it))
            .skip((tree.size() - firsts[0]) as usize)
        {
            tree.push(leaf_hash(line.as_bytes()));
            roots.push(Hash(tree.root()));
        }

        let source = Source::open(lab.active(), Default::default(), &lab.home).unwrap();
        let (_, ledger) = Indexed::sound(&source, |_| {}).unwrap();
        let size = tree.size();
        let edges = (firsts.into_iter().chain([0, 256, 1000, 4096, size]))
            .flat_map(|it| it.max(1) - 1..it + 2);
        for old in edges.filter(|it| (1..=size).contains(it)) {
            let proof = ledger
                .prove_consistency(old)
                .unwrap()
                .into_iter()
                .map(Hash)
                .collect();
            check_tree(
                &proof,
                size,
                Hash(tree.root()),
                old,
                roots[old as usize - 1],
            )
            .unwrap();
        }
    }
}
