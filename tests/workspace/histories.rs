//! Seeded histories of two sessions in one repository, with jobs, subagents, reverts and restarts.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::rig::{Agent, Project};

/// Few contents, so that the code often comes back to an earlier state.
const EDITS: [&str; 6] = [
    "echo bug > src/a.py",
    "echo other bug > src/a.py",
    "echo one > src/a.py",
    "echo fixed > src/a.py",
    "generate 'echo fixed > src/a.py'",
    "git checkout -q src/a.py",
];
const CHECKS: [&str; 7] = [
    "pytest",
    "pytest",
    "pytest 2>&1 | tail -3",
    "pytest tests/test_a.py",
    "SHOP_DB=1 pytest",
    "pytest > /dev/null | true",
    "ruff check",
];
/// It fails on a bug, and whenever a service outside the repository is down.
const PYTEST: &str = r#"#!/usr/bin/env bash
if grep -qs bug src/a.py || [ -e ../down ]; then echo "=== 1 failed, 1 passed in 0.01s ==="; exit 1; fi
echo "=== 2 passed in 0.01s ==="
"#;

/// Plays a history and commits its last files, on which both sessions end. Its steps are told too.
pub fn play(project: &Project, seed: u8, steps: usize) -> (Agent<'_>, Vec<String>) {
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[seed; 16]);
    project.tool("pytest", PYTEST);
    let mut agent = Agent::new(project);
    agent.session(".", None).switch(0);
    let (mut current, mut subagents, mut told) = (0, 0, Vec::new());
    let (mut job, mut subagent) = (None, None);
    for step in 0..steps {
        let edit = EDITS[random.random_range(0..EDITS.len())];
        let check = CHECKS[random.random_range(0..CHECKS.len())];
        let mut tell = |what: &str| told.push(format!("session {current}: {what}"));
        match random.random_range(0..20) {
            0..=4 => {
                tell(edit);
                agent.bash(edit);
            }
            5..=10 => {
                tell(check);
                agent.bash(check);
            }
            11 => {
                tell(&format!("{check}, while the service is down"));
                agent.person(": > ../down").bash(check).person("rm ../down");
            }
            12 | 13 => {
                tell("next turn");
                agent.end().begin();
            }
            14 => {
                current = 1 - current;
                agent.switch(current);
            }
            15 | 16 => match job.take() {
                None => {
                    tell(&format!("job: {check}"));
                    let id = format!("bash-{step}");
                    job = Some((current, agent.start_job(&id, check), id));
                }
                Some((owner, report, id)) => {
                    tell("the job is read");
                    agent.switch(owner).read_job(&id, &report).switch(current);
                }
            },
            17 | 18 => match subagent.take() {
                None => {
                    tell(&format!("subagent: {edit}, {check}"));
                    agent.session(".", Some(current)).bash(edit).bash(check);
                    (subagent, subagents) = (Some(2 + subagents), subagents + 1);
                    agent.switch(current);
                }
                Some(index) => {
                    tell("the subagent ends");
                    agent.switch(index).end().switch(current);
                }
            },
            _ => {
                tell("restart");
                if let Some(index) = subagent.take() {
                    agent.switch(index).end();
                }
                job = None;
                agent.switch(0).end().switch(1).end().restart();
                agent.switch(0).begin().switch(1).begin().switch(current);
            }
        }
    }
    if let Some((owner, report, id)) = job {
        agent.switch(owner).read_job(&id, &report);
    }
    if let Some(index) = subagent {
        agent.switch(index).end();
    }
    agent.switch(0).end().switch(1).end().close();
    project.sh("git commit -qam last --allow-empty");
    (agent, told)
}
