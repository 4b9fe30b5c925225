//! Reads `HEAD` and git's objects in the host. The git library maps packs into memory, and a process
//! dies when a mapped file is cut short, so this file reads them. It follows `gitformat-pack`.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::{Kind, compute_hash};
use gix::odb::pack::data::Entry;
use gix::odb::pack::data::entry::Header;
use gix::zlib::Decompress;
use gix::zlib::stream::inflate;

use super::Error;
use super::repository::Repository;
use crate::disk::{self, During};

/// The limit for a commit, a tree, a delta and the list of packed refs.
const MAX_BYTES: u64 = 64 << 20;
/// The limit for `HEAD`, a branch and the list of alternates.
const MAX_POINTER_BYTES: u64 = 64 << 10;
/// The limit for all that one [`Objects`] unpacks, each step of a chain of deltas included. A few
/// bytes of a pack can stand for minutes of copying.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// Git makes no longer chain of deltas.
const MAX_DELTAS: usize = 4095;
const LOOSE_HEADER_BYTES: usize = 32;
const INDEX_HEADER: &[u8] = b"\xfftOc\0\0\0\x02";
const FAN_OUT_BYTES: u64 = 256 * 4;

pub struct Objects {
    /// The repository's own folder of objects, and its alternates.
    folders: Vec<PathBuf>,
    pack_indexes: Vec<PathBuf>,
    unpacked_bytes: Cell<u64>,
}

type Object = (Kind, Vec<u8>);

/// The commit that is checked out. `None` on a branch that has no commit yet.
pub fn head(repository: &Repository) -> Result<Option<ObjectId>, Error> {
    if repository.word("extensions.refStorage").as_deref() == Some("reftable") {
        return Err(Error::Reftable);
    }
    let head = text(&repository.git_dir.join("HEAD"), MAX_POINTER_BYTES)?.unwrap_or_default();
    let id = match head.trim().strip_prefix("ref: ") {
        None => Some(head.clone()),
        Some(name) => match text(&repository.common_dir.join(name), MAX_POINTER_BYTES)? {
            Some(id) => Some(id),
            None => text(&repository.common_dir.join("packed-refs"), MAX_BYTES)?.and_then(|refs| {
                let mut refs = refs.lines().filter_map(|line| line.split_once(' '));
                Some(refs.find(|(_, other)| *other == name)?.0.to_owned())
            }),
        },
    };
    (id.map(|id| id.trim().parse().map_err(Error::git))).transpose()
}

fn text(path: &Path, limit: u64) -> disk::Result<Option<String>> {
    let bytes = disk::optional(disk::read_small(path, limit))?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

impl Objects {
    pub fn open(repository: &Repository) -> Result<Self, Error> {
        let own = repository.common_dir.join("objects");
        let alternates = text(&own.join("info/alternates"), MAX_POINTER_BYTES)?.unwrap_or_default();
        let mut folders = Vec::from_iter(alternates.lines().map(|line| own.join(line)));
        folders.insert(0, own);
        let mut pack_indexes = Vec::new();
        for folder in folders.iter().map(|folder| folder.join("pack")) {
            let names = disk::optional(disk::list(&folder))?.into_iter().flatten();
            let indexes = names.filter(|name| name.ends_with(".idx"));
            pack_indexes.extend(indexes.map(|name| folder.join(name)));
        }
        Ok(Self {
            folders,
            pack_indexes,
            unpacked_bytes: Cell::new(0),
        })
    }

    /// The content of an object.
    pub fn read(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        // Git knows this object without storing it.
        if id.is_empty_tree() {
            return Ok(Vec::new());
        }
        let (kind, bytes) = self.find(id)?;
        match compute_hash(id.kind(), kind, &bytes).is_ok_and(|hash| hash == id) {
            true => Ok(bytes),
            false => Err(Error::Git(format!("the object {id} is damaged"))),
        }
    }

    fn find(&self, id: ObjectId) -> Result<Object, Error> {
        let hex = id.to_string();
        for folder in &self.folders {
            let path = folder.join(&hex[..2]).join(&hex[2..]);
            if let Some(file) = disk::optional(disk::open(&path))? {
                return Ok(self.loose(file).during("read", &path)?);
            }
        }
        for index in &self.pack_indexes {
            if let Some(offset) = offset_in(index, id)? {
                return self.packed(index, offset, id.as_bytes().len());
            }
        }
        Err(Error::Git(format!("the object {id} is missing")))
    }

    fn loose(&self, file: File) -> io::Result<Object> {
        let (mut input, mut header) = (BufReader::new(file), [0; LOOSE_HEADER_BYTES]);
        inflate::read(&mut input, &mut Decompress::new(), &mut header)?;
        let (kind, size, start) =
            gix::objs::decode::loose_header(&header).map_err(|_| damaged())?;
        input.rewind()?;
        let mut bytes = self.inflated(&mut input, size.saturating_add(start as u64))?;
        Ok((kind, bytes.split_off(start)))
    }

    fn packed(&self, index: &Path, mut offset: u64, id_bytes: usize) -> Result<Object, Error> {
        let path = index.with_extension("pack");
        let mut pack = BufReader::new(disk::open(&path)?);
        let (mut deltas, mut delta_bytes) = (Vec::<Vec<u8>>::new(), 0);
        while deltas.len() <= MAX_DELTAS && delta_bytes <= MAX_BYTES {
            let mut read = || {
                pack.seek(SeekFrom::Start(offset))?;
                let entry = Entry::from_read(&mut pack, offset, id_bytes)?;
                let bytes = self.inflated(&mut pack, entry.decompressed_size)?;
                io::Result::Ok((entry.header, bytes))
            };
            let (header, bytes) = read().during("read", &path)?;
            let base = match header {
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance),
                Header::RefDelta { base_id } => offset_in(index, base_id)?,
                _ => {
                    let content = deltas.iter().try_rfold(bytes, |base, delta| {
                        apply(delta, &base).filter(|result| self.may_unpack(result.len() as u64))
                    });
                    let object = header.as_kind().zip(content);
                    return Ok(object.ok_or_else(damaged).during("read", &path)?);
                }
            };
            delta_bytes += bytes.len() as u64;
            offset = base.ok_or_else(damaged).during("read", &path)?;
            deltas.push(bytes);
        }
        Ok(Err(damaged()).during("read", &path)?)
    }

    /// The next `size` bytes of a zlib stream.
    fn inflated(&self, input: &mut impl BufRead, size: u64) -> io::Result<Vec<u8>> {
        if !self.may_unpack(size) {
            return Err(damaged());
        }
        let mut bytes = vec![0; size as usize];
        match inflate::read(input, &mut Decompress::new(), &mut bytes)? == bytes.len() {
            true => Ok(bytes),
            false => Err(damaged()),
        }
    }

    /// Counts `size` bytes of one object or delta against the limits.
    fn may_unpack(&self, size: u64) -> bool {
        let total = self.unpacked_bytes.get().saturating_add(size);
        self.unpacked_bytes.set(total);
        size <= MAX_BYTES && total <= MAX_UNPACKED_BYTES
    }
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged, or holds an object that is too large")
}

/// Where an object begins in the pack that has this index.
fn offset_in(index: &Path, id: ObjectId) -> disk::Result<Option<u64>> {
    let file = disk::open(index)?;
    let read = |offset, length| disk::read_at(&file, index, offset, length);
    let number = |offset, length| {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        read(offset, length).map(|bytes| bytes.iter().fold(0, append))
    };
    let fan_out = INDEX_HEADER.len() as u64;
    if read(0, fan_out)? != INDEX_HEADER {
        return Err(damaged()).during("read", index);
    }
    let (ids, id_bytes) = (fan_out + FAN_OUT_BYTES, id.as_bytes().len() as u64);
    let count = number(ids - 4, 4)?;
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        match read(ids + middle * id_bytes, id_bytes)?[..].cmp(id.as_bytes()) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => {
                // The ids are followed by checksums, offsets, and the offsets that need 8 bytes.
                let offsets = ids + count * (id_bytes + 4);
                let offset = number(offsets + middle * 4, 4)?;
                return match offset.checked_sub(1 << 31) {
                    Some(place) => number(offsets + count * 4 + place * 8, 8).map(Some),
                    None => Ok(Some(offset)),
                };
            }
        }
    }
    Ok(None)
}

/// A delta has the sizes of its base and its result, and then instructions to copy and to insert.
fn apply(mut delta: &[u8], base: &[u8]) -> Option<Vec<u8>> {
    for _size in 0..2 {
        delta = &delta[delta.iter().position(|byte| byte & 0x80 == 0)? + 1..];
    }
    let mut result = Vec::new();
    while let Some(&code) = delta.split_off_first() {
        if code & 0x80 == 0 {
            result.extend_from_slice(delta.split_off(..usize::from(code))?);
            continue;
        }
        // Each bit says whether a byte of the offset, or of the length, follows.
        let mut number = |first_bit: u8, bits: u8| {
            let mut present = (0..bits).filter(|bit| code >> (first_bit + bit) & 1 == 1);
            present.try_fold(0, |number, bit| {
                Some(number | usize::from(*delta.split_off_first()?) << (8 * bit))
            })
        };
        let (start, length) = (number(0, 4)?, number(4, 3)?);
        let length = if length == 0 { 1 << 16 } else { length };
        result.extend_from_slice(base.get(start..)?.get(..length)?);
        if result.len() as u64 > MAX_BYTES {
            return None;
        }
    }
    Some(result)
}
