//! Commits that git would never write, for the reader that runs in the host. `status.rs` has real packs.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use dsh_receipts::internal::workspace::Watch;
use gix::ObjectId;
use gix::hash::Kind::Sha1;
use gix::objs::{Kind, compute_hash};
use gix::odb::pack::data::entry::Header;
use gix::zlib::{Compression, stream::deflate};

use crate::rig::Project;

const DAMAGED: &str = "is damaged";

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut stream = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    stream.write_all(bytes).unwrap();
    stream.flush().unwrap();
    stream.into_inner()
}

/// An entry of a pack, which claims to have `size` bytes.
fn entry(header: Header, size: u64, deflated: &[u8]) -> Vec<u8> {
    let mut entry = Vec::new();
    header.write_to(size, &mut entry).unwrap();
    [&entry, deflated].concat()
}

fn loose_path(project: &Project, id: &str) -> PathBuf {
    let (folder, name) = id.split_at(2);
    project.root.join(".git/objects").join(folder).join(name)
}

fn read(project: &Project, commit: ObjectId) -> Result<(), String> {
    let mut watch = Watch::new(&project.root, project.home().path());
    loop {
        match watch.commit(&project.root, commit) {
            Err(cause) if cause.contains("still being read") => {}
            result => return result.map(drop),
        }
    }
}

/// Reads the last of the entries of a pack, which its index lists as `id`.
fn read_last(project: &Project, id: ObjectId, entries: &[Vec<u8>]) -> Result<(), String> {
    let pack = [&b"PACK\0\0\0\x02\0\0\0\x01"[..], &entries.concat()].concat();
    let offset = (pack.len() - entries.last().unwrap().len()) as u32;
    let mut index = b"\xfftOc\0\0\0\x02".to_vec();
    index.extend((0..=255).flat_map(|byte| u32::from(byte >= id.as_bytes()[0]).to_be_bytes()));
    index.extend([id.as_bytes(), &[0; 4], &offset.to_be_bytes()].concat());
    let path = project.root.join(".git/objects/pack/made.pack");
    fs::write(path.with_extension("idx"), index).unwrap();
    fs::write(path, pack).unwrap();
    read(project, id)
}

#[test]
fn a_pack_with_false_sizes_loops_or_endless_copying_is_refused() {
    let project = Project::new();
    let mut commit = project.sh("git cat-file commit HEAD").into_bytes();
    commit.resize(0x11_0000, b'.');
    let id = compute_hash(Sha1, Kind::Commit, &commit).unwrap();
    let (size, content) = (commit.len() as u64, deflated(&commit));
    let whole = entry(Header::Commit, size, &content);
    // After the two sizes, it copies all of its base.
    let copy = deflated(b"\x80\x80\x44\x80\x80\x44\xc0\x11");
    let on = |base_distance| Header::OfsDelta { base_distance };
    let chain = |length| {
        let mut entries = vec![whole.clone()];
        for _ in 0..length {
            entries.push(entry(on(entries.last().unwrap().len() as u64), 8, &copy));
        }
        entries
    };
    assert_eq!(read_last(&project, id, &chain(50)), Ok(()));

    let on_whole = |delta: &[u8]| {
        let delta = entry(on(whole.len() as u64), delta.len() as u64, &deflated(delta));
        vec![whole.clone(), delta]
    };
    let on_itself = Header::RefDelta { base_id: id };
    let packs = [
        ("too short", vec![entry(Header::Commit, size + 1, &content)]),
        ("too long", vec![entry(Header::Commit, size - 1, &content)]),
        ("huge", vec![entry(Header::Commit, 1 << 60, &content)]),
        ("a loop", vec![entry(on_itself, 8, &copy)]),
        (
            "a loop of large claims",
            vec![entry(on(0), 64 << 20, &copy)],
        ),
        ("a base before the pack", vec![entry(on(1 << 40), 8, &copy)]),
        ("a copy past the end", on_whole(b"\0\0\xc0\x12")),
        ("an insert past the end", on_whole(b"\0\0\x7f")),
        ("a huge result", on_whole(&b"\xc0\x11".repeat(100))),
        ("over 4 GiB of copying", chain(4000)),
    ];
    for (name, entries) in packs {
        let cause = read_last(&project, id, &entries).expect_err(name);
        assert!(cause.contains(DAMAGED), "{name}: {cause}");
    }
}

#[test]
fn an_object_with_the_content_of_another_is_refused() {
    let project = Project::new();
    project.sh("echo bug > src/a.py; git commit -qam second");
    let [earlier, head] = ["HEAD~", "HEAD"].map(|it| project.sh(&format!("git rev-parse {it}")));
    assert_eq!(read(&project, head.parse().unwrap()), Ok(()));
    fs::rename(loose_path(&project, &earlier), loose_path(&project, &head)).unwrap();
    let cause = read(&project, head.parse().unwrap()).unwrap_err();
    assert!(cause.contains(DAMAGED), "{cause}");
}

#[test]
fn many_folders_below_a_huge_name_are_refused() {
    let project = Project::new();
    let commit = project.sh(r#"empty=$(git mktree < /dev/null)
        wide=$(seq -f "040000 tree $empty	%g" 3000 | git mktree)
        top=$(printf '040000 tree %s\t%0100000d\n' $wide 0 | git mktree)
        git commit-tree -m huge $top"#);
    let cause = read(&project, commit.parse().unwrap()).unwrap_err();
    assert!(cause.contains("files and folders"), "{cause}");
}
