//! Lists that grow in any order and are read back one at a time, in bounded memory.
//!
//! The ledger interleaves its sessions, and stored logs are read one after the other. What does
//! not fit in memory waits in an unnamed temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// How much is held in memory, over all lists.
const BUFFER_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Spool {
    lists: Vec<List>,
    buffered: usize,
    file: Option<std::fs::File>,
}

#[derive(Default)]
struct List {
    /// The offset and length of each part that is in the file.
    spilled: Vec<(u64, usize)>,
    newest: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct ListId(usize);

impl Spool {
    pub fn new_list(&mut self) -> ListId {
        self.lists.push(List::default());
        ListId(self.lists.len() - 1)
    }

    pub fn push(&mut self, list: ListId, item: &impl Serialize) -> io::Result<()> {
        let newest = &mut self.lists[list.0].newest;
        let before = newest.len();
        serde_json::to_writer(&mut *newest, item)?;
        self.buffered += newest.len() - before;
        if self.buffered >= BUFFER_BYTES {
            self.spill()?;
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        for list in self.lists.iter_mut().filter(|list| !list.newest.is_empty()) {
            let part = std::mem::take(&mut list.newest);
            list.spilled
                .push((file.seek(SeekFrom::End(0))?, part.len()));
            file.write_all(&part)?;
        }
        self.buffered = 0;
        Ok(())
    }

    pub fn read<T: DeserializeOwned>(&self, list: ListId) -> Items<'_, T> {
        Items {
            spool: self,
            list: &self.lists[list.0],
            next_part: 0,
            loaded: Vec::new().into_iter(),
        }
    }
}

pub(super) struct Items<'a, T> {
    spool: &'a Spool,
    list: &'a List,
    next_part: usize,
    loaded: std::vec::IntoIter<T>,
}

impl<T: DeserializeOwned> Items<'_, T> {
    pub fn next_item(&mut self) -> io::Result<Option<T>> {
        if self.loaded.len() == 0 && self.next_part <= self.list.spilled.len() {
            let part = match (self.list.spilled.get(self.next_part), &self.spool.file) {
                (Some(&(offset, length)), Some(file)) => {
                    let (mut file, mut part) = (file, vec![0; length]);
                    file.seek(SeekFrom::Start(offset))?;
                    file.read_exact(&mut part)?;
                    part
                }
                _ => self.list.newest.clone(),
            };
            let items = serde_json::Deserializer::from_slice(&part).into_iter();
            self.loaded = items.collect::<Result<Vec<T>, _>>()?.into_iter();
            self.next_part += 1;
        }
        Ok(self.loaded.next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_lists_come_back_whole_and_in_order() {
        let mut spool = Spool::default();
        let lists = [spool.new_list(), spool.new_list()];
        let item = |number: usize| format!("{number:01000}");
        for number in 0..3000 {
            spool.push(lists[number % 2], &item(number)).unwrap();
        }
        assert_eq!(spool.lists[0].spilled.len(), 2);
        for (first, list) in lists.into_iter().enumerate() {
            let mut items = spool.read::<String>(list);
            let read = std::iter::from_fn(|| items.next_item().unwrap());
            assert!(read.eq((first..3000).step_by(2).map(item)));
        }
    }
}
