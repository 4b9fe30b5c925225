//! The host's reader of git packs finds the object at the end of any chain of deltas. From a damaged
//! pack or index it gives that object or an error.

use std::fs;
use std::io::Write;

use dsh_receipts::internal::workspace::{Objects, Repository};
use gix::ObjectId;
use gix::hash::Kind::Sha1;
use gix::objs::{Kind, compute_hash};
use gix::odb::pack::data::entry::Header;
use gix::zlib::{Compression, stream::deflate};
use serde::Deserialize;
use tempfile::TempDir;

/// Each change is a place, counted back from the end, and the byte to put there.
type Damage = Vec<(u16, u8)>;

#[derive(Deserialize)]
struct Input {
    base: Vec<u8>,
    deltas: Vec<Delta>,
    has_long_offsets: bool,
    pack_damage: Damage,
    index_damage: Damage,
}

#[derive(Deserialize)]
struct Delta {
    instructions: Vec<Instruction>,
    names_base_by_id: bool,
    damage: Damage,
}

#[derive(Deserialize)]
enum Instruction {
    Copy { start: u32, length: u32 },
    Insert(Vec<u8>),
}

/// Enough for a copy of 64 KiB, which has an encoding of its own.
const MAX_OBJECT_BYTES: usize = 100_000;

thread_local! {
    /// Each input replaces the one pack of this repository.
    static REPOSITORY: (Repository, TempDir) = {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join(".git/objects/pack")).unwrap();
        fs::write(root.path().join(".git/HEAD"), "").unwrap();
        (Repository::open(root.path()).unwrap(), root)
    };
}

pub fn check(bytes: &[u8]) {
    // Zeros stand for the empty lists and the `false` that a short input lacks.
    let Ok(input) = postcard::from_bytes::<Input>(&[bytes, &[0; 256]].concat()) else {
        return;
    };
    let id_of = |content: &[u8]| compute_hash(Sha1, Kind::Blob, content).unwrap();
    let (mut content, mut pack) = (input.base, b"PACK\0\0\0\x02\0\0\0\x01".to_vec());
    let mut offsets = vec![(id_of(&content), pack.len() as u64)];
    append(&mut pack, Header::Blob, &content);
    for delta in &input.deltas {
        let (&(base_id, base_offset), offset) = (offsets.last().unwrap(), pack.len() as u64);
        let base_distance = offset - base_offset;
        let header = match delta.names_base_by_id {
            true => Header::RefDelta { base_id },
            false => Header::OfsDelta { base_distance },
        };
        let (encoded, result) = encode(&delta.instructions, &content);
        append(&mut pack, header, &damaged(encoded, &delta.damage));
        content = result;
        offsets.push((id_of(&content), offset));
    }
    let index = index_of(offsets, input.has_long_offsets);

    let path = REPOSITORY.with(|(it, _)| it.git_dir.join("objects/pack/only.pack"));
    fs::write(
        path.with_extension("idx"),
        damaged(index, &input.index_damage),
    )
    .unwrap();
    fs::write(path, damaged(pack, &input.pack_damage)).unwrap();
    let mut damage = (input.deltas.iter().flat_map(|delta| &delta.damage))
        .chain(&input.pack_damage)
        .chain(&input.index_damage);
    match REPOSITORY
        .with(|(it, _)| Objects::open(it))
        .unwrap()
        .read(id_of(&content))
    {
        Ok(found) => assert_eq!(found, content),
        Err(error) => assert!(damage.next().is_some(), "{error}"),
    }
}

fn damaged(mut bytes: Vec<u8>, damage: &Damage) -> Vec<u8> {
    for &(place, byte) in damage {
        let last = bytes.len() - 1;
        bytes[last - usize::from(place) % (last + 1)] = byte;
    }
    bytes
}

fn append(pack: &mut Vec<u8>, header: Header, bytes: &[u8]) {
    header.write_to(bytes.len() as u64, pack).unwrap();
    let mut stream = deflate::Write::new(pack, Compression::BEST_SPEED);
    stream.write_all(bytes).unwrap();
    stream.flush().unwrap();
}

/// A delta as `gitformat-pack` describes it, and its result. Each instruction is cut to what fits.
fn encode(instructions: &[Instruction], base: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut body, mut result) = (Vec::new(), Vec::new());
    for instruction in instructions {
        match *instruction {
            Instruction::Insert(ref bytes) => {
                for chunk in bytes.chunks(0x7f) {
                    body.push(chunk.len() as u8);
                    body.extend(chunk);
                    result.extend(chunk);
                }
            }
            Instruction::Copy { .. } if base.is_empty() || result.len() > MAX_OBJECT_BYTES => {}
            Instruction::Copy { start, length } => {
                let start = start as usize % base.len();
                let length = (length as usize).clamp(1, base.len() - start);
                result.extend(&base[start..][..length]);
                let written = if length == 1 << 16 { 0 } else { length };
                let fields = (start as u64 | (written as u64) << 32).to_le_bytes();
                let present = (0..7).filter(|&bit| fields[bit] != 0);
                body.push(present.clone().fold(0x80, |code, bit| code | 1 << bit));
                body.extend(present.map(|bit| fields[bit]));
            }
        }
    }
    let mut delta = Vec::new();
    for mut size in [base.len(), result.len()] {
        while size > 0x7f {
            delta.push(size as u8 | 0x80);
            size >>= 7;
        }
        delta.push(size as u8);
    }
    ([delta, body].concat(), result)
}

/// An index of version 2, without checksums. Of two entries with one id it lists the first.
fn index_of(mut entries: Vec<(ObjectId, u64)>, has_long_offsets: bool) -> Vec<u8> {
    entries.sort();
    entries.dedup_by_key(|(id, _)| *id);
    let up_to = |byte| entries.partition_point(|(id, _)| id.as_bytes()[0] <= byte) as u32;
    let mut index = b"\xfftOc\0\0\0\x02".to_vec();
    index.extend((0..=255).flat_map(|byte| up_to(byte).to_be_bytes()));
    index.extend(entries.iter().flat_map(|(id, _)| id.as_bytes()));
    index.extend(entries.iter().flat_map(|_| [0; 4]));
    let offsets = entries.iter().map(|(_, offset)| *offset);
    if has_long_offsets {
        index.extend(
            (1_u32 << 31..)
                .take(entries.len())
                .flat_map(u32::to_be_bytes),
        );
        index.extend(offsets.flat_map(u64::to_be_bytes));
    } else {
        index.extend(offsets.flat_map(|offset| (offset as u32).to_be_bytes()));
    }
    index
}
