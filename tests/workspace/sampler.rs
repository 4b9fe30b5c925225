//! The sampler's memory is bounded.

use std::sync::Arc;

use dsh_receipts::internal::workspace::Sampler;

use crate::rig::Project;
use crate::started::until;

#[test]
fn the_work_trees_that_were_read_longest_ago_are_forgotten() {
    let project = Project::empty();
    project.sh("for n in $(seq 40); do git init -q --template= $n; done");
    let sampler = Sampler::start(project.home().path(), Arc::default(), |line| {
        panic!("{line}")
    });
    let root = |number: u32| project.root.join(number.to_string());
    for number in 1..=40 {
        let ticket = sampler.ask([root(number).to_str().unwrap().to_owned()]);
        until("the sample", || sampler.has_answered(&ticket));
    }
    sampler.with_trees(|trees| {
        assert!(
            (1..=40)
                .filter(|it| trees.timelines.contains_key(&root(*it)))
                .eq(9..=40)
        );
    });
}

#[test]
fn one_more_file_in_a_large_folder_adds_little_to_the_samples() {
    let project = Project::new();
    project.sh("mkdir many; cd many; seq 5000 | xargs touch; sleep 0.1");
    let mut reader = crate::code::reader(&project.root);
    assert!(reader.sample().unwrap().new_entries > 5000);
    project.sh(": > many/2500a");
    let added = reader.sample().unwrap().new_entries;
    assert!(added < 200, "{added}");
}
