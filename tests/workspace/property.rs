//! No check has a `treeHash` that it did not run on, however closely edits and checks follow each other.
//!
//! `STEPS=5000 SEEDS=4 cargo test --test workspace property -- --nocapture` runs it at length.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{env, fs, thread};

use dsh_receipts::internal::ledger::record::now_ms;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::rig::{Agent, Project};

const NAMES: [&str; 6] = ["a.c", "b.c", "d/a.c", "d/b.c", "e/a.c", "e/b.c"];

/// It leaves a copy of the code that it saw, and then runs `$DURING`.
const STUB: &str = r#"#!/bin/bash
cp -r . "../seen/$N"; eval "$DURING"; [ -f ../instant ] || sleep 0.02
echo "=== 1 passed in 0.01s ==="
"#;

type Files = BTreeMap<String, String>;

/// By the definition in `docs/formats.md`, with git for the ids of files.
fn tree_hash(project: &Project, folder: &str) -> String {
    fn digest(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
        let first = |path: &str| path.split('/').next().unwrap().to_owned();
        let mut hasher = Sha256::new();
        for group in files.chunk_by(|one, other| first(one.0) == first(other.0)) {
            let below = group
                .iter()
                .filter_map(|(path, id)| Some((path.split_once('/')?.1, id.clone())));
            let (mode, id) = match Vec::from_iter(below) {
                below if below.is_empty() => ("100644", group[0].1.clone()),
                below => ("40000", digest(&below)),
            };
            hasher.update(format!("{mode} {}\0", first(group[0].0)));
            hasher.update([&[id.len() as u8], &id[..]].concat());
        }
        hasher.finalize().to_vec()
    }
    let listing = project.sh(&format!(
        r"cd {folder}; f=$(find . -type f ! -name .git | cut -c3- | LC_ALL=C sort)
          [ ${{#f}} = 0 ] || paste <(printf '%s\n' $f) <(git --git-dir=../../git hash-object $f)"
    ));
    let files = listing.lines().filter_map(|line| line.split_once('\t'));
    let files = Vec::from_iter(files.map(|(path, id)| (path, hex::decode(id).unwrap())));
    let json = format!("\"{}\"", hex::encode(digest(&files)));
    format!("sha256:{}", hex::encode(Sha256::digest(json)))
}

/// Returns how many checks there were that nothing disturbed, and how many of them have a hash.
fn play(seed: u8, steps: usize, pause: Duration) -> (usize, usize) {
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[seed; 16]);
    let project = Project::empty();
    project.sh("git init -q --separate-git-dir=../git; mkdir d e ../seen; echo 0 | tee a.c d/a.c");
    project.tool("pytest", STUB);
    // Where steps are close, half of the seeds have a check that takes next to no time.
    if pause.as_millis() < 200 && seed % 2 == 1 {
        project.sh(": > ../instant");
    }
    let mut agent = Agent::load(&project, json!({ "evidence": { "hashing": "plain" } }));
    agent.is_hasty = true;
    agent.session(".", None);
    let read = |name: &&str| {
        Some((
            name.to_string(),
            fs::read_to_string(project.root.join(name)).ok()?,
        ))
    };
    let (mut history, mut is_disturbed) = (Vec::<Files>::new(), Vec::new());
    let mut story = Vec::new();
    for step in 0..steps {
        thread::sleep(pause);
        history.push(NAMES.iter().filter_map(read).collect());
        let [one, other] = [(); 2].map(|()| NAMES[random.random_range(0..NAMES.len())]);
        let old = history[random.random_range(0..history.len())]
            .get(one)
            .cloned();
        let path = |name: &str| project.root.join(name);
        let number = is_disturbed.len();
        let check =
            |before: &str, during: &str| format!("{before}N={number} DURING='{during}' pytest");
        let kind = random.random_range(0..16);
        story.push(format!(
            "{} ms: kind {kind} on {one}, {other}",
            now_ms() % 100_000
        ));
        let line = match kind {
            0 | 1 => {
                agent.write(one, &step.to_string());
                continue;
            }
            // These are a person's, and have no call.
            2..=5 => {
                drop(match (kind, old) {
                    (2, _) => fs::write(path(one), step.to_string()),
                    (3, _) => fs::rename(path(one), path(other)),
                    (4, Some(old)) => fs::write(path(one), old),
                    _ => fs::remove_file(path(one)),
                });
                continue;
            }
            6 => format!("rm -f {one}"),
            7 => format!("generate 'mv {one} {other}; mv d t; mv e d; mv t e'"),
            8 => {
                agent.end().begin();
                continue;
            }
            9 => check(&format!("touch {one}; sed -i s/^/x/ {one} && "), ""),
            10 => check("", "") + &format!("; echo {step} > {one}"),
            // No host starts a shell within one step of the clock.
            11 => check(
                "",
                &format!("sleep 0.01; [ ! -f {one} ] || echo {step} >> {one}"),
            ),
            12 => {
                check(&format!("generate 'echo {step} > {one}'; "), "") + &format!("; rm {other}")
            }
            _ => check("", ""),
        };
        if line.contains("pytest") {
            is_disturbed.push((step, line.contains("echo")));
        }
        agent.bash(&line);
    }
    thread::sleep(pause);
    let summaries = agent.end().close();
    let checks = Vec::from_iter(
        summaries
            .iter()
            .flat_map(|it| it["checks"].as_array().unwrap()),
    );
    assert_eq!(checks.len(), is_disturbed.len());
    let (mut undisturbed, mut with_hash) = (0, 0);
    for (number, (check, (step, is_disturbed))) in checks.iter().zip(is_disturbed).enumerate() {
        let around = &story[step.saturating_sub(4)..steps.min(step + 5)];
        if let Some(hash) = check["treeHash"].as_str() {
            let seen = tree_hash(&project, &format!("../seen/{number}"));
            assert_eq!(hash, seen, "seed {seed}, step {step} among {around:#?}");
        }
        undisturbed += usize::from(!is_disturbed);
        with_hash += usize::from(!is_disturbed && check["treeHash"].is_string());
    }
    println!(
        "seed {seed}, {pause:?} apart: {} checks; {with_hash} of the {undisturbed} that nothing changed under have a hash",
        checks.len()
    );
    (undisturbed, with_hash)
}

pub fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn with_no_pause() {
    for seed in 1..=setting("SEEDS", 2) as u8 {
        play(seed, setting("STEPS", 250), Duration::ZERO);
    }
}

#[test]
fn with_pauses_as_short_as_the_clocks_step() {
    for pause in [3, 12] {
        play(
            pause as u8,
            setting("STEPS", 100),
            Duration::from_millis(pause),
        );
    }
}

#[test]
fn with_steps_200_ms_apart() {
    let (_, with_hash) = play(7, setting("STEPS", 125) / 5, Duration::from_millis(200));
    assert!(with_hash > 0, "no check had a hash, so none was compared");
}
