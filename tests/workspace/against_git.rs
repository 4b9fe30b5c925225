//! In generated repositories, a work tree that `git status` calls clean has the `filesHash` of its
//! commit, and one with a changed byte never has.
//!
//! `SEEDS=200 cargo test --test workspace against_git` runs it at length.

use std::fs;
use std::path::Path;

use dsh_receipts::internal::workspace::View;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::code::{differing_in, head, read, reader};
use crate::property::setting;
use crate::rig::Project;

const FOLDERS: [&str; 6] = ["", "src/", "src/deep/", "docs/", "__pycache__/", ".vscode/"];
const EXTENSIONS: [&str; 6] = ["c", "md", "txt", "log", "bin", "json"];
const CONTENTS: [&str; 6] = [
    "1\nb\n",
    "1\r\nb\r\n",
    "1\r\nb\nc\r",
    "1\0\r\n",
    "1 $Id$ é\n",
    "1",
];
const MODES: [&str; 5] = ["644", "755", "654", "744", "600"];
const ATTRIBUTES: [&str; 10] = [
    "text",
    "text=auto",
    "-text",
    "binary",
    "text eol=crlf",
    "text=auto eol=crlf",
    "ident",
    "filter=lfs -text",
    "filter=rot13",
    "working-tree-encoding=ISO-8859-1",
];
const SETTINGS: [&str; 8] = [
    "core.autocrlf true",
    "core.autocrlf input",
    "core.eol crlf",
    "core.fileMode false",
    "core.symlinks false",
    "core.splitIndex true",
    "core.trustCtime false",
    "index.version 4",
];
const FILTERS: &str = "git lfs install --skip-repo; git config --global core.safecrlf false
    for way in clean smudge; do git config --global filter.rot13.$way 'tr a-z n-za-m'; done";

fn pick<'a>(random: &mut TestRng, among: &[&'a str]) -> &'a str {
    among[random.random_range(0..among.len())]
}

/// Commits some files and rules in `folder`, in two rounds, so that some files are older than the
/// rules for them. Returns the paths of the plain files.
fn generate(project: &Project, folder: &Path, random: &mut TestRng) -> Vec<String> {
    let mut paths = Vec::new();
    let enter = format!("mkdir -p '{0}'; cd '{0}'", folder.display());
    project.sh(&format!(
        "{enter}; git init -q; mkdir -p {}",
        FOLDERS.join(" ")
    ));
    for round in 0..2 {
        let mut script = format!("{enter}; git config {}", pick(random, &SETTINGS));
        for number in 0..random.random_range(4..12) {
            let (place, extension) = (pick(random, &FOLDERS), pick(random, &EXTENSIONS));
            let path = format!("{place}{round}-{number}.{extension}");
            fs::write(folder.join(&path), pick(random, &CONTENTS)).unwrap();
            script += &format!("; chmod {} {path}", pick(random, &MODES));
            paths.push(path);
        }
        for _ in 0..random.random_range(0..4) {
            let file = pick(
                random,
                &[
                    ".gitattributes",
                    "src/.gitattributes",
                    ".git/info/attributes",
                ],
            );
            let (extension, attribute) = (pick(random, &EXTENSIONS), pick(random, &ATTRIBUTES));
            script += &format!("; echo '*.{extension} {attribute}' >> {file}");
        }
        project.sh(&format!(
            "{script}; ln -s nowhere link-{round}; git add -A; git commit -qm {round}"
        ));
    }
    paths
}

/// False if git does not call the work tree clean.
fn compare(project: &Project, root: &Path, paths: &[String], random: &mut TestRng) -> bool {
    // Git writes its index anew if it had to read a file, and this one is then younger than all files.
    let status = "git submodule -q foreach 'git status -s'; git status -s";
    if !(project.sh(&format!("cd '{}'; sleep 0.02; {status}", root.display()))).is_empty() {
        return false;
    }
    let (commit, mut reader) = (head(root), reader(root));
    let clean = reader.sample().unwrap().code;
    assert_eq!(differing_in(View::Files, &commit, &clean), "");
    assert_eq!(clean.digest_of(View::Files), commit.digest_of(View::Files));
    assert_eq!(clean.digest(), commit.digest());

    let path = &paths[random.random_range(0..paths.len())];
    let file = root.join(path);
    let (mut bytes, modified) = (
        fs::read(&file).unwrap(),
        file.metadata().unwrap().modified(),
    );
    bytes[0] = b'2';
    fs::write(&file, bytes).unwrap();
    let opened = fs::File::open(&file).unwrap();
    opened.set_modified(modified.unwrap()).unwrap();
    for changed in [reader.sample().unwrap().code, read(root)] {
        assert_eq!(differing_in(View::Files, &commit, &changed), *path);
        assert_ne!(
            changed.digest_of(View::Files),
            commit.digest_of(View::Files)
        );
    }
    true
}

#[test]
fn a_clean_work_tree_is_its_commit_and_one_changed_byte_is_not() {
    let (seeds, mut compared) = (setting("SEEDS", 6), 0);
    for seed in 1..=seeds {
        println!("seed {seed}");
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[seed as u8; 32]);
        let project = Project::empty();
        project.sh(FILTERS);
        let mut paths = generate(&project, &project.root, random);
        if seed % 2 == 0 {
            let inner = generate(&project, &project.root.with_file_name("lib"), random);
            paths.extend(inner.iter().map(|path| format!("lib/{path}")));
            project.sh("git submodule add -q ../lib lib; git commit -qm lib");
        }
        let setting = pick(random, &SETTINGS).replace(' ', "=");
        project.sh(&format!("git clone -q --recursive -c {setting} . ../clone"));
        for root in [project.root.with_file_name("clone"), project.root.clone()] {
            compared += usize::from(compare(&project, &root, &paths, random));
        }
    }
    println!("{compared} of {} work trees were clean", 2 * seeds);
    assert!(
        compared >= seeds / 2,
        "only {compared} work trees were clean"
    );
}
