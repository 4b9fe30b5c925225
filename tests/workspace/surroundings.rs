//! What lies around a work tree: variables, the user's home, DSH's home, and how refs are stored.

use serde_json::json;

use crate::rig::{Agent, CLI, Project, flags};

/// The exit status of `line`, in which `$CLI` is the program, and all that it printed.
fn run(project: &Project, line: &str) -> (i32, String) {
    let output = project.run(&format!("CLI='{CLI}'; {line} 2>&1"), &project.root);
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), text)
}

fn passed(setup: &str) -> Project {
    let project = Project::new();
    project.sh(setup);
    Agent::new(&project).bash("pytest").finish();
    project
}

#[test]
fn an_empty_xdg_config_home_is_one_that_is_not_set() {
    let project = passed("mkdir -p ~/.config/git; echo '*.gen' > ~/.config/git/ignore");
    project.sh(": > a.gen");
    assert_eq!(run(&project, "XDG_CONFIG_HOME= $CLI tested").0, 0);
    assert_eq!(run(&project, "XDG_CONFIG_HOME=$PWD $CLI tested").0, 1);
}

#[test]
fn a_hooks_index_is_not_taken_for_that_of_a_submodule() {
    let project = passed(
        "git init -q ../lib; cd ../lib; echo '*.c' > .gitignore; : > x.c; git add -f .; git commit -qm x
         cd ../app; git submodule add -q ../lib lib; git commit -qm lib",
    );
    let hook = ".git/hooks/pre-commit";
    project.sh(&format!(
        r"printf '#!/bin/sh\n{CLI} tested\n' > {hook}; chmod +x {hook}"
    ));
    let commit = "git commit -qam next --allow-empty";
    assert_eq!(run(&project, commit).0, 0);
    assert_eq!(run(&project, &format!("echo 1 > src/a.py; {commit}")).0, 1);
}

#[test]
fn with_a_reftable_a_commit_is_named_by_its_id() {
    let project =
        passed("rm -rf .git; git init -q --ref-format=reftable; git add -A; git commit -qm first");
    assert_eq!(run(&project, "$CLI tested").0, 0);
    assert_eq!(run(&project, "$CLI tested $(git rev-parse HEAD)").0, 0);
    let (code, text) = run(&project, "$CLI tested HEAD");
    assert_eq!(code, 2);
    assert!(
        text.contains("reftable") && text.contains("git rev-parse HEAD"),
        "{text}"
    );
}

#[test]
fn a_work_tree_that_takes_in_the_users_home_is_refused() {
    let project = passed("mkdir me");
    for command in ["tested", "tested HEAD", "attest"] {
        for home in ["$PWD", "$PWD/me"] {
            let (code, text) = run(&project, &format!("HOME={home} $CLI {command}"));
            assert_eq!(code, 2);
            assert!(
                text.contains("takes in all of the user's home folder"),
                "{text}"
            );
        }
    }
}

#[test]
fn dsh_home_inside_the_work_tree_is_no_part_of_it() {
    let project = Project::new();
    project.sh("mkdir state; ln -s app/state ../dsh");
    let mut agent = Agent::load(&project, json!({}));
    agent
        .session(".", None)
        .write("src/a.py", "fixed")
        .bash("pytest");
    assert_eq!(flags(&agent.end().begin().bash("git add -A").finish()), "");
    project.sh("git commit -qm next; git ls-files --error-unmatch state");
    assert_eq!(project.cli("tested HEAD").0, 0);
    assert_eq!(project.cli("tested").0, 0);
}
