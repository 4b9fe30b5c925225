//! What differs between two trees.

use std::ptr;

use super::{Entry, File, Folder, Node, Span, TreePath, below};

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: TreePath,
    pub old: Option<File>,
    pub new: Option<File>,
    /// For a file that is gone, this is the last change of its folder, so it may have gone earlier.
    pub at: Span,
}

/// The files that are not the same code in both.
pub fn differences(old: &Folder, new: &Folder) -> Vec<Difference> {
    Comparison::of(old, new, false).files
}

#[derive(Default)]
pub(super) struct Comparison {
    /// A file also counts if only its stamp differs.
    minds_stamps: bool,
    pub files: Vec<Difference>,
    /// The folders whose stamp differs.
    pub folders: Vec<(TreePath, Span)>,
}

impl Comparison {
    pub fn of(old: &Folder, new: &Folder, minds_stamps: bool) -> Self {
        let mut comparison = Self {
            minds_stamps,
            ..Self::default()
        };
        comparison.compare(Some(old), Some(new), &mut Vec::new(), Span::default());
        comparison
    }

    /// `moved` is when a folder above came to its place or left it, which leaves no mark on its files.
    fn compare(
        &mut self,
        old: Option<&Folder>,
        new: Option<&Folder>,
        path: &mut TreePath,
        mut moved: Span,
    ) {
        if let Some((old, new)) = old.zip(new)
            && (ptr::eq(old, new) || !self.minds_stamps && old.digest == new.digest)
        {
            return;
        }
        let mut last_change = moved;
        if let Some(new) = new {
            last_change = later(moved, new.stamp.changed);
            if old.is_none_or(|old| old.inode != new.inode) {
                moved = last_change;
            }
            if old.is_none_or(|old| old.stamp != new.stamp) {
                self.folders.push((path.clone(), new.stamp.changed));
            }
        }
        for (name, old, new) in pairs(old, new) {
            let ((old_file, old), (new_file, new)) = (split(old), split(new));
            let stamp = |file: Option<File>| file.map(|file| file.stamp);
            if !File::same(old_file, new_file)
                || self.minds_stamps && stamp(old_file) != stamp(new_file)
            {
                self.files.push(Difference {
                    path: below(path, name, |path| path.clone()),
                    old: old_file,
                    new: new_file,
                    at: new_file.map_or(last_change, |file| later(moved, file.stamp.changed)),
                });
            }
            if old.or(new).is_some() {
                let moved = if new.is_some() { moved } else { last_change };
                below(path, name, |path| self.compare(old, new, path, moved));
            }
        }
    }
}

fn later(one: Span, other: Span) -> Span {
    if one.to > other.to { one } else { other }
}

fn split(node: Option<&Node>) -> (Option<File>, Option<&Folder>) {
    match node {
        Some(Node::File(file)) => (Some(*file), None),
        Some(Node::Folder(folder)) => (None, Some(folder)),
        None => (None, None),
    }
}

/// Each name of either folder, with what it names in both.
fn pairs<'a>(
    old: Option<&'a Folder>,
    new: Option<&'a Folder>,
) -> impl Iterator<Item = (&'a [u8], Option<&'a Node>, Option<&'a Node>)> {
    let entries = |folder: Option<&'a Folder>| folder.map_or(&[][..], Folder::entries).iter();
    let (mut old, mut new) = (entries(old).peekable(), entries(new).peekable());
    std::iter::from_fn(move || {
        let heads = old.peek().copied().into_iter().chain(new.peek().copied());
        let name = heads.map(|entry| &*entry.name).min()?;
        let has_name = |entry: &&Entry| *entry.name == *name;
        let node = |entry: Option<&'a Entry>| entry.map(|entry| &entry.node);
        Some((
            name,
            node(old.next_if(has_name)),
            node(new.next_if(has_name)),
        ))
    })
}
