//! The code of a work tree is that of the commit which git would make of it.

use std::path::Path;
use std::sync::Arc;

use dsh_receipts::internal::workspace::{Commits, Folder, Limits, Reader, differences};

use crate::rig::Project;

fn read(root: &Path) -> Arc<Folder> {
    let mut reader = Reader::new(root.to_owned(), Limits::default());
    reader.sample(&Default::default()).unwrap().code
}

fn head(root: &Path) -> Arc<Folder> {
    let mut commits = Commits::open(root).unwrap();
    let id = commits.named("HEAD").unwrap()[0].id;
    commits.code(id).unwrap()
}

fn differing(old: &Folder, new: &Folder) -> String {
    let paths = differences(old, new).into_iter();
    Vec::from_iter(paths.map(|it| String::from_utf8_lossy(&it.path).into_owned())).join(" ")
}

const LIBRARY: &str = "git init -q ../lib; echo x > ../lib/x.c; git -C ../lib add -A; \
                       git -C ../lib commit -qm x; git submodule add -q ../lib lib; git commit -qm lib";

/// Each row is a change, and the files of the code that it changes. Git then commits it.
macro_rules! changes {
    ($($name:ident: $setup:expr, $change:expr => $files:expr;)*) => {$(
        #[test]
        fn $name() {
            let project = Project::new();
            project.sh($setup);
            let before = read(&project.root);
            project.sh($change);
            let after = read(&project.root);
            assert_eq!(differing(&before, &after), $files);
            project.sh("git submodule -q foreach 'git add -A; git commit -qm x || :'");
            project.sh("git add -A; git commit -qm next --allow-empty");
            assert_eq!(differing(&head(&project.root), &after), "");
            assert_eq!(head(&project.root).digest(), after.digest());
            assert_eq!(read(&project.root).digest(), after.digest());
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
    odd_names: ":", r#": > $'\xff.c'; : > $'a\nb'; : > src.c; : > src-b"# => "a\nb src-b src.c \u{fffd}.c";
    a_linked_work_tree_inside: "echo .wt > .git/info/exclude; git worktree add -q .wt/fix", "echo 1 > .wt/fix/src/a.py" => "";
    a_submodules_own_change: LIBRARY, "echo y > lib/x.c" => "lib/x.c";
    a_submodule_that_is_not_checked_out: LIBRARY, "git submodule -q deinit -f lib" => "lib lib/x.c";
    a_split_index: "git update-index --split-index; mkdir out; : > out/a; git add -f out/a", "echo 1 > out/a" => "out/a";
    index_version_4: "git update-index --index-version 4", "echo 1 > src/a.py" => "src/a.py";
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
fn a_change_that_keeps_size_and_mtime_is_seen() {
    let project = Project::new();
    let mut reader = Reader::new(project.root.clone(), Limits::default());
    let mut sample = || reader.sample(&Default::default()).unwrap().code;
    project.sh("sleep 0.1");
    let before = sample();
    assert!(Arc::ptr_eq(&before, &sample()));
    project.sh("cp -p src/a.py ../old; echo uno > src/a.py; touch -r ../old src/a.py");
    assert_eq!(differing(&before, &sample()), "src/a.py");
}

#[test]
fn past_a_limit_it_is_refused() {
    let project = Project::new();
    let refusal = |limits| {
        let sample = Reader::new(project.root.clone(), limits).sample(&Default::default());
        sample.unwrap_err().to_string()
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
    project.sh("truncate -s 33G huge");
    assert_eq!(refusal(usual), "its files have more than 34359738368 bytes");
}
