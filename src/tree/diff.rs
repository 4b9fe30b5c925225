//! What differs between two trees.

use std::ptr;

use super::{File, Folder, Name, Node, Span, TreePath, View, below};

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
    differences_in(View::Code, old, new)
}

pub fn differences_in(view: View, old: &Folder, new: &Folder) -> Vec<Difference> {
    Comparison::of(view, old, new, false).files
}

pub(super) struct Comparison {
    view: View,
    /// A file also counts if only its stamp differs.
    minds_stamps: bool,
    pub files: Vec<Difference>,
    /// The folders whose stamp differs.
    pub folders: Vec<(TreePath, Span)>,
}

impl Comparison {
    pub fn of(view: View, old: &Folder, new: &Folder, minds_stamps: bool) -> Self {
        let mut comparison = Self {
            view,
            minds_stamps,
            files: Vec::new(),
            folders: Vec::new(),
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
            && (ptr::eq(old, new)
                || !self.minds_stamps && old.digest_of(self.view) == new.digest_of(self.view))
        {
            return;
        }
        let mut last_change = moved;
        if let Some(new) = new {
            last_change = later(moved, new.state.stamp.changed);
            if old.is_none_or(|old| old.state.inode != new.state.inode) {
                moved = last_change;
            }
            if old.is_none_or(|old| old.state.stamp != new.state.stamp) {
                self.folders.push((path.clone(), new.state.stamp.changed));
            }
        }
        for (name, old, new) in pairs(self.view, old, new) {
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
    view: View,
    old: Option<&'a Folder>,
    new: Option<&'a Folder>,
) -> impl Iterator<Item = (&'a [u8], Option<&'a Node>, Option<&'a Node>)> {
    let entries = |folder: Option<&'a Folder>| {
        let entries = folder.into_iter().flat_map(move |it| it.entries_in(view));
        entries.peekable()
    };
    let (mut old, mut new) = (entries(old), entries(new));
    std::iter::from_fn(move || {
        let heads = old.peek().copied().into_iter().chain(new.peek().copied());
        let name = heads.map(|(name, _)| name).min()?;
        let has_name = |entry: &&(Name, Node)| entry.0 == *name;
        let node = |entry: Option<&'a (Name, Node)>| entry.map(|(_, node)| node);
        Some((
            &**name,
            node(old.next_if(has_name)),
            node(new.next_if(has_name)),
        ))
    })
}
