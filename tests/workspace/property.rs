//! No check has a `filesHash` or a `treeHash` that it did not run on, however closely edits and checks follow each other.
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

/// The last is prose, and tracked.
const NAMES: [&str; 7] = [
    "a.c",
    "b.c",
    "d/a.c",
    "d/b.c",
    "e/a.c",
    "e/b.c",
    "README.md",
];

/// It leaves a copy of the files that it saw, and then runs `$DURING`, which stands for a person. In
/// place of its duration it prints the time of its start, or with `$LATE` the time after that.
const STUB: &str = r#"#!/usr/bin/env bash
began=$EPOCHREALTIME; cp -r . "../seen/$N"; eval "$DURING"
[ -f ../instant ] || sleep 0.02
[ -z "$UNTIMED" ] || exit 0
echo "=== 1 passed in @$began@s ==="
"#;

const THINKING: Duration = Duration::from_millis(20);

type Files = BTreeMap<String, String>;

/// The `treeHash` and the `filesHash`, by the definitions in `docs/formats.md`, with git for the ids.
fn hashes(project: &Project, folder: &str) -> [String; 2] {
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
    let code = files.iter().filter(|(path, _)| !path.ends_with(".md"));
    [code.cloned().collect(), files].map(|files: Vec<_>| {
        let json = format!("\"{}\"", hex::encode(digest(&files)));
        format!("sha256:{}", hex::encode(Sha256::digest(json)))
    })
}

/// Runs a line, and has the stub's duration reach to the call's end. How long this machine takes to
/// end a shell would otherwise decide what the duration can show.
fn run(agent: &mut Agent<'_>, line: &str) {
    agent.call("bash", json!({ "command": line, "description": "Run" }));
    let output = agent.project.run(line, &agent.project.root);
    let mut text = String::from_utf8(output.stdout).unwrap();
    if let [before, began, after] = text.split('@').collect::<Vec<_>>()[..] {
        let seconds = now_ms() as f64 / 1000.0 - began.parse::<f64>().unwrap();
        text = format!("{before}{:.3}{after}", seconds.max(0.0));
    }
    agent.result(&text);
}

/// What a line does beside its check.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Plain,
    WritesFirst,
    ChangesFilesUnderIt,
}

/// Returns, for plain checks and for those that follow a writer in their line, how many have a
/// `filesHash` and how many there were.
fn play(seed: u8, steps: usize, pause: Duration) -> [(usize, usize); 2] {
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[seed; 16]);
    let project = Project::empty();
    project.sh("git init -q --separate-git-dir=../git; mkdir d e ../seen; echo 0 | tee a.c d/a.c");
    project.sh("echo 0 > README.md; git add README.md");
    project.tool("pytest", STUB);
    // Where steps are close, half of the seeds have a check that takes next to no time.
    if pause < THINKING && seed % 2 == 1 {
        project.sh(": > ../instant");
    }
    let mut agent = Agent::load(&project, json!({ "evidence": { "hashing": "plain" } }));
    agent.is_hasty = pause < THINKING;
    agent.session(".", None);
    let read = |name: &&str| {
        Some((
            name.to_string(),
            fs::read_to_string(project.root.join(name)).ok()?,
        ))
    };
    let (mut history, mut lines) = (Vec::<Files>::new(), Vec::new());
    let mut story = Vec::new();
    for step in 0..steps {
        thread::sleep(pause);
        history.push(NAMES.iter().filter_map(read).collect());
        let [one, other] = [(); 2].map(|()| NAMES[random.random_range(0..NAMES.len())]);
        let old = history[random.random_range(0..history.len())]
            .get(one)
            .cloned();
        let path = |name: &str| project.root.join(name);
        let number = lines.len();
        let check =
            |before: &str, during: &str| format!("{before}N={number} DURING='{during}' pytest");
        let kind = random.random_range(0..20);
        story.push(format!(
            "{} ms: kind {kind} on {one}, {other}",
            now_ms() % 100_000
        ));
        let line = match kind {
            0 | 1 => {
                agent.write(one, &step.to_string());
                // The sample after an edit waits a quarter of a second, and no model is quicker.
                thread::sleep(Duration::from_millis(if pause < THINKING {
                    0
                } else {
                    260
                }));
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
            13..=15 => check(
                &format!("generate 'echo {step} > {one}; mv {one} {other}' ; "),
                "",
            ),
            16 => check(
                &format!("generate 'echo {step} > {one}' && "),
                &format!("sleep 0.02; echo {step} >> {other}"),
            ),
            // The person saves under a runner that prints no duration.
            17 if pause >= THINKING && one != other => check(
                &format!("generate 'echo {step} > {one}' && UNTIMED=1 "),
                &format!("sleep 0.3; echo {step} >> {other}"),
            ),
            _ => check("", ""),
        };
        if line.contains("pytest") {
            lines.push(match kind {
                9 | 13..=15 => (step, Line::WritesFirst),
                10..=12 | 16 => (step, Line::ChangesFilesUnderIt),
                _ if line.contains("UNTIMED") => (step, Line::ChangesFilesUnderIt),
                _ => (step, Line::Plain),
            });
        }
        run(&mut agent, &line);
    }
    thread::sleep(pause);
    let summaries = agent.end().close();
    let checks = Vec::from_iter(
        summaries
            .iter()
            .flat_map(|it| it["checks"].as_array().unwrap()),
    );
    assert_eq!(checks.len(), lines.len());
    for (number, (check, (step, _))) in checks.iter().zip(&lines).enumerate() {
        if check["treeHash"].is_null() && check["filesHash"].is_null() {
            continue;
        }
        let around = &story[step.saturating_sub(4)..steps.min(step + 5)];
        let seen = hashes(&project, &format!("../seen/{number}"));
        for (field, seen) in ["treeHash", "filesHash"].into_iter().zip(seen) {
            if let Some(hash) = check[field].as_str() {
                assert_eq!(
                    hash, seen,
                    "{field}, seed {seed}, step {step} among {around:#?}"
                );
            }
        }
    }
    for (check, (step, line)) in checks.iter().zip(&lines) {
        if pause >= THINKING && *line != Line::ChangesFilesUnderIt && check["filesHash"].is_null() {
            println!(
                "no filesHash at step {step}, the last of {:#?}",
                &story[step.saturating_sub(3)..=*step]
            );
        }
    }
    let shares = [Line::Plain, Line::WritesFirst].map(|wanted| {
        let own = checks
            .iter()
            .zip(&lines)
            .filter(|(_, (_, line))| *line == wanted);
        let with_hash = own
            .clone()
            .filter(|(check, _)| check["filesHash"].is_string());
        (with_hash.count(), own.count())
    });
    println!(
        "seed {seed}, {pause:?} apart: {} checks; with a filesHash are {:?} of the plain ones, and {:?} of those after a writer",
        checks.len(),
        shares[0],
        shares[1]
    );
    shares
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

/// Each step waits for the samples, as it does while a model thinks.
#[test]
fn with_time_for_each_sample_nearly_all_writers_get_their_files() {
    let [plain, (with_hash, all)] = play(7, setting("STEPS", 120), THINKING);
    assert!(plain.0 > 0 && all >= 10, "too few checks were compared");
    assert!(100 * with_hash >= 95 * all, "{with_hash} of {all}");
}
