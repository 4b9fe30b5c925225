//! The files of a work tree are those of the commit which git would make of it.

use std::path::Path;
use std::sync::Arc;

use dsh_receipts::internal::digest::{Digester, Secret};
use dsh_receipts::internal::workspace::{Commits, Folder, Limits, Reader, View, differences_in};

use crate::rig::Project;

/// DSH's home is `state` in the work tree, if there is such a folder.
pub fn reader(root: &Path) -> Reader {
    Reader::new(root, &root.join("state"), Limits::default())
}

pub fn read(root: &Path) -> Arc<Folder> {
    reader(root).sample().unwrap().code
}

pub fn head(root: &Path) -> Arc<Folder> {
    let dsh_home = root.join("state");
    let mut commits = Commits::open(root, &dsh_home).unwrap();
    let id = commits.named("HEAD").unwrap()[0].id;
    commits.code(id).unwrap()
}

fn differing(old: &Folder, new: &Folder) -> String {
    differing_in(View::Code, old, new)
}

pub fn differing_in(view: View, old: &Folder, new: &Folder) -> String {
    let paths = differences_in(view, old, new).into_iter();
    Vec::from_iter(paths.map(|it| String::from_utf8_lossy(&it.path).into_owned())).join(" ")
}

const LFS: &str = "git lfs install --local; git lfs track '*.bin'; seq 999 > a.bin; git add -A; git commit -qm lfs";
const LIBRARY: &str = "git init -q ../lib; echo x > ../lib/x.c; git -C ../lib add -A; \
                       git -C ../lib commit -qm x; git submodule add -q ../lib lib; git commit -qm lib";

/// Each row is a change, and the files of the code that it changes. Git then commits it.
macro_rules! changes {
    ($($(#[$attribute:meta])* $name:ident: $setup:expr, $change:expr => $files:expr;)*) => {$(
        $(#[$attribute])*
        #[test]
        fn $name() {
            let project = Project::new();
            project.sh($setup);
            let mut reader = reader(&project.root);
            let before = reader.sample().unwrap().code;
            project.sh($change);
            let after = reader.sample().unwrap().code;
            assert_eq!(differing(&before, &after), $files);
            project.sh("git submodule -q foreach 'git add -A; git commit -qm x || :'");
            project.sh("git add -A; git commit -qm next --allow-empty");
            assert_eq!(differing(&head(&project.root), &after), "");
            assert_eq!(head(&project.root).digest(), after.digest());
            for committed in [reader.sample().unwrap().code, read(&project.root)] {
                assert_eq!(committed.digest(), after.digest());
                assert_eq!(differing_in(View::Files, &head(&project.root), &committed), "");
            }
        }
    )*};
}

changes! {
    one_byte: ":", "echo onf > src/a.py" => "src/a.py";
    an_untracked_file: ":", "mkdir -p a/b; : > a/b/c.rs" => "a/b/c.rs";
    a_rename: ":", "mv src/a.py src/c.py" => "src/a.py src/c.py";
    a_file_becomes_a_folder: ":", "rm src/a.py; mkdir src/a.py; : > src/a.py/x" => "src/a.py src/a.py/x";
    touching_and_empty_folders: ":", "touch src/a.py; mkdir -p empty/too" => "";
    prose_and_caches: ":", "echo x >> README.md; mkdir __pycache__; : > __pycache__/a.pyc" => "";
    a_file_that_dsh_is_writing: ":", "for it in .a.py.19074.aceed1a7-a337-4561-b258-de9215dca39f .mine; do mkdir $it.tmpdir; : > $it.tmpdir/a.py.tmp; done"
        => ".mine.tmpdir/a.py.tmp";
    ignored_files: "echo '*.gen' > src/.gitignore; echo '!keep.gen' >> src/.gitignore; echo mine > .git/info/exclude",
        "mkdir out; touch out/a src/a.gen src/keep.gen a.gen mine" => "a.gen src/keep.gen";
    rules_with_a_bom_and_crlf: r"printf '\xef\xbb\xbf*.gen\r\n\r\ntmp/ \r\n' > .gitignore", "mkdir tmp; touch a.gen tmp/a b.c" => "b.c";
    an_excludes_file: "echo '*.swp' > ../ignore; git config core.excludesFile $PWD/../ignore", ": > a.swp" => "";
    an_ignored_file_that_is_tracked: "mkdir out; : > out/a; git add -f out/a", "echo 1 | tee out/a out/b" => "out/a";
    the_executable_bit: ":", "chmod +x src/a.py" => "src/a.py";
    an_untrusted_executable_bit: "git config core.fileMode false; git update-index --chmod=+x src/b.py", "chmod +x src/a.py; : > n; chmod +x n" => "n";
    autocrlf: "git config core.autocrlf true", r"printf 'one\r\n' > src/a.py; printf 'x\r\n' > n.c; printf '\0\r\n' > bin" => "bin n.c";
    line_endings_without_it: ":", r"printf 'one\r\n' > src/a.py" => "src/a.py";
    a_file_stored_with_crlf: r"printf 'a\r\n' > w.c; git add w.c; git commit -qm w; git config core.autocrlf input", r"printf 'b\r\n' > w.c" => "w.c";
    attributes: r"printf '*.py text\nb.py -text\n' > src/.gitattributes", r"printf 'one\r\n' > src/a.py; printf 'two\r\n' > src/b.py" => "src/b.py";
    symlinks_are_not_followed: "mkdir ../far; : > ../far/a; ln -s ../far far; ln -s nowhere broken", "echo 1 > ../far/a; ln -sfn elsewhere broken" => "broken";
    a_fifo: ":", "mkfifo pipe" => "";
    odd_names: ":", r#": > $'a\nb'; : > src.c; : > src-b"# => "a\nb src-b src.c";
    #[cfg_attr(target_os = "macos", ignore = "APFS takes only UTF-8")]
    a_name_that_is_not_unicode: ":", r": > $'\xff.c'" => "\u{fffd}.c";
    a_linked_work_tree_inside: "echo .wt > .git/info/exclude; git worktree add -q .wt/fix", "echo 1 > .wt/fix/src/a.py" => "";
    a_submodules_own_change: LIBRARY, "echo y > lib/x.c" => "lib/x.c";
    a_submodule_that_is_not_checked_out: LIBRARY, "git submodule -q deinit -f lib" => "lib lib/x.c";
    a_split_index: "git update-index --split-index; mkdir out; : > out/a; git add -f out/a", "echo 1 > out/a" => "out/a";
    many_files: "git config feature.manyFiles true; git update-index --force-write-index", "echo 1 > src/a.py" => "src/a.py";
    index_version_4: "git update-index --index-version 4", "echo 1 > src/a.py" => "src/a.py";
    a_split_index_with_changes: "git config splitIndex.maxPercentChange 100; mkdir out; touch out/{a,b,c}; git add -f out; git update-index --split-index",
        "echo 1 | tee out/a out/d; git add -f out/a out/d; git rm -q --cached out/b" => "out/a out/b out/d";
    a_file_in_lfs: LFS, "seq 998 > a.bin; seq 5 > b.bin; : > empty.bin" => "a.bin b.bin empty.bin";
    a_touched_file_in_lfs: LFS, "touch a.bin" => "";
    a_pointer_that_lfs_has_not_fetched: LFS, "git show HEAD:a.bin > a.bin" => "";
    an_encoding: "echo '*.ps1 working-tree-encoding=UTF-16' > .gitattributes", "echo é | iconv -f UTF-8 -t UTF-16 > a.ps1" => "a.ps1";
    only_the_owners_executable_bit_counts: ":", "chmod 0654 src/a.py; chmod 0744 src/b.py" => "src/b.py";
    attributes_that_come_later: r"printf 'x\r\n' > n.c; sleep 0.1", "echo '*.c text' > .gitattributes" => ".gitattributes";
    info_attributes_rank_highest: "echo '*.py text' > src/.gitattributes; echo 'a.py -text' > .git/info/attributes",
        r"printf 'one\r\n' > src/a.py; printf 'two\r\n' > src/b.py" => "src/a.py";
    a_relative_excludes_file: "echo '*.swp' > .git/mine; git config core.excludesFile .git/mine", ": > src/a.swp" => "";
    an_included_config: r#"printf '[core]\nfileMode = false\n' > ../more; git config --unset core.fileMode; git config "includeIf.gitdir:app/.path" ../../more"#,
        "chmod +x src/a.py" => "";
    a_file_that_git_only_intends_to_add: ":", "echo 1 > n.c; sleep 0.02; git add -N n.c" => "n.c";
    dsh_home: "mkdir state", "echo 1 > state/ledger.jsonl" => "";
    no_commit_yet: "rm -rf .git; git init -q", "echo 1 > src/a.py" => "src/a.py";
    sha_256: "rm -rf .git; git init -q --object-format=sha256", "echo 1 > src/a.py" => "src/a.py";
}

#[test]
fn a_nested_repository_counts_and_a_linked_work_tree_does_not() {
    let project = Project::new();
    let before = read(&project.root);
    project.sh("git worktree add -q fix; git init -q inner; touch inner/{a.c,b.o}");
    project.sh("echo '*.o' > inner/.gitignore");
    assert_eq!(differing(&before, &read(&project.root)), "inner/a.c");
    assert_eq!(read(&project.root.join("fix")).digest(), before.digest());
}

#[test]
fn rules_that_are_a_fifo_or_a_device_are_not_opened() {
    let project = Project::new();
    let before = read(&project.root);
    project.sh("git config core.excludesFile /dev/zero; mkfifo src/.gitignore src/.gitattributes");
    project.sh(r"mkfifo ../pipe; printf '[include]\npath = ../../pipe\n' >> .git/config");
    assert_eq!(read(&project.root).digest(), before.digest());
}

#[test]
fn a_change_that_keeps_size_and_mtime_is_seen_whatever_git_is_told() {
    for setting in [
        "git config core.trustCtime false; git config core.checkStat minimal",
        "git update-index --assume-unchanged src/a.py",
        "git update-index --skip-worktree src/a.py",
    ] {
        let project = Project::new();
        let mut reader = reader(&project.root);
        let mut sample = || reader.sample().unwrap().code;
        project.sh(&format!("sleep 0.1; {setting}"));
        let before = sample();
        assert!(Arc::ptr_eq(&before, &sample()));
        project.sh("cp -p src/a.py ../old; echo uno > src/a.py; touch -r ../old src/a.py");
        project.sh("sleep 0.02; touch src/b.py; git add src/b.py");
        assert_eq!(differing(&before, &sample()), "src/a.py");
        assert_eq!(differing(&before, &read(&project.root)), "src/a.py");
    }
}

/// Makes git write its index anew, later than any file's last change.
const REFRESH: &str = "sleep 0.02; git update-index -q --really-refresh --force-write-index";

#[test]
fn only_files_that_git_has_not_read_are_read() {
    let project = Project::new();
    let bytes_read = || {
        let mut reader = reader(&project.root);
        reader.sample().unwrap();
        reader.bytes_read
    };
    project.sh(REFRESH);
    assert_eq!(bytes_read(), 0);
    project.sh("echo 12345 > src/a.py; echo 1 > new.c");
    assert_eq!(bytes_read(), 8);
    // An index that is no younger than a file says nothing of it.
    project.sh("git add -A; touch -d '1 hour ago' .git/index");
    assert_eq!(
        bytes_read().to_string(),
        project.sh("git ls-files | xargs cat | wc -c")
    );
}

#[test]
fn a_clean_checkout_is_its_commit_however_git_stores_its_files() {
    for setup in [
        LFS,
        r"printf 'a\r\n' > w.c; git add w.c; echo '*.c text' > .gitattributes; git add .gitattributes",
        "echo '*.ps1 working-tree-encoding=UTF-16LE-BOM' > .gitattributes; echo é | iconv -f UTF-8 -t UTF-16 > a.ps1; git add -A",
        "git config filter.up.clean 'tr a-z A-Z'; echo '*.c filter=up' > .gitattributes; echo a > a.c; git add -A",
    ] {
        let project = Project::new();
        project.sh(setup);
        project.sh("sleep 0.02; git commit -qm next --allow-empty");
        let (commit, files) = (head(&project.root), read(&project.root));
        assert_eq!(differing_in(View::Files, &commit, &files), "", "{setup}");
    }
}

#[test]
fn a_large_file_that_git_has_not_read_is_known_by_its_stamp() {
    let project = Project::new();
    project.sh(&format!(
        "truncate -s 65M tracked.bin; git add -A; {REFRESH}"
    ));
    let mut reader = reader(&project.root);
    let mut before = reader.sample().unwrap().code;
    for _ in 0..3 {
        project.sh("truncate -s +9M tracked.bin new.bin; sleep 0.07");
        let after = reader.sample().unwrap().code;
        assert_eq!(differing(&before, &after), "new.bin tracked.bin");
        before = after;
    }
    assert_eq!(reader.bytes_read, 0);
    project.sh("git rm -qf tracked.bin; git add new.bin; git commit -qm data");
    let after = reader.sample().unwrap().code;
    assert_eq!(differing(&before, &after), "tracked.bin");
    assert_eq!(after.digest(), head(&project.root).digest());
}

#[test]
fn the_files_are_all_that_is_tracked_and_untracked_code() {
    let project = Project::new();
    project.sh("mkdir __pycache__; : > __pycache__/a.pyc; git add -A");
    let before = read(&project.root);
    project.sh("echo 1 | tee README.md .gitignore __pycache__/{a,b}.pyc NOTES.md run.log new.c");
    let after = read(&project.root);
    assert_eq!(differing(&before, &after), "new.c");
    assert_eq!(
        differing_in(View::Files, &before, &after),
        ".gitignore README.md __pycache__/a.pyc new.c"
    );
}

/// Stored ledgers hold these digests, so no change to the code may change them.
#[test]
fn the_test_vector_of_the_docs() {
    let project = Project::empty();
    project.sh("git init -q; mkdir src __pycache__; ln -s src/run link");
    project.sh("echo one | tee README.md src/run src.py __pycache__/a.pyc; chmod +x src/run");
    project.sh("git add -A; git commit -qm first");
    let digester = Digester::for_trees(Some(&Secret(std::array::from_fn(|it| it as u8))));
    let docs = include_str!("../../docs/formats.md");
    for files in [head(&project.root), read(&project.root)] {
        let (tree, all) = (files.hash(&digester), files.files_hash(&digester));
        assert!(
            docs.contains(&format!("| `treeHash` | `{tree}` |")),
            "{tree}"
        );
        assert!(
            docs.contains(&format!("| `filesHash` | `{all}` |")),
            "{all}"
        );
    }
}

#[test]
fn past_a_limit_it_is_refused() {
    let project = Project::new();
    let refusal = |limits| {
        let mut reader = Reader::new(&project.root, project.home().path(), limits);
        reader.sample().unwrap_err().to_string()
    };
    let usual = Limits::default();
    assert_eq!(
        refusal(Limits { files: 4, ..usual }),
        "it has more than 4 files and folders"
    );
    assert_eq!(
        refusal(Limits { depth: 0, ..usual }),
        "its folders are nested more than 0 deep"
    );
    project.sh("truncate -s 8M part-{1..4100}");
    assert_eq!(
        refusal(usual),
        "it has more than 34359738368 bytes that git has not read"
    );
}
