//! Which edited files of a turn's work trees a check has followed.

use std::sync::Arc;

use super::{CheckInCall, Followed, Located, TreeState, WorkTrees, root_hash};
use crate::assess::{can_follow, follows_edits};
use crate::checks::Language;
use crate::digest::Digest;
use crate::path_kind::PathKind;
use crate::summary::{Check, WorkTree};
use crate::tree::{self, File, Folder};

/// One check of a turn.
pub struct TurnCheck<'a> {
    pub in_call: CheckInCall<'a>,
    pub located: Option<&'a Located>,
    pub check: &'a Check,
}

/// A file that the turn edited, and that no check of its language has followed.
pub struct UncheckedFile {
    pub root_hash: Digest,
    /// The session's name for the file.
    pub name: String,
    /// `None` for a data file, and for a file that is gone, since any check follows those.
    pub language: Option<Language>,
}

/// How a check takes in a work tree.
enum Reach<'a> {
    /// The check ran in the work tree, or on the same code, or in a work tree that has it in this folder.
    Sampled(&'a Located, Vec<u8>),
    /// The check ran in a folder above the work tree, and ended at this time.
    FromAbove(i64),
}

impl WorkTrees<'_> {
    /// Marks each of the [`Self::records`] whose last edit a check has followed, and returns the
    /// edited files that none has.
    pub fn follow_edits(
        &mut self,
        checks: &[TurnCheck<'_>],
        records: &mut [WorkTree],
    ) -> Vec<UncheckedFile> {
        let mut unchecked = Vec::new();
        for (index, record) in records.iter_mut().enumerate() {
            let state = &self.states[index];
            let reach = |check| Some((self.reach(check, index)?, check.check));
            let reaching = Vec::from_iter(checks.iter().filter_map(reach));
            let has_seen_all = |(reach, check): &(Reach<'_>, &Check)| match reach {
                Reach::Sampled(..) => follows_edits(check),
                Reach::FromAbove(_) => {
                    (state.edited.iter()).all(|path| has_seen(reach, check, state, path))
                }
            };
            let is_checked_now = reaching.iter().any(has_seen_all);
            let is_back = self.states[index].is_at_checked_code(checks, is_checked_now);
            let state = &self.states[index];
            record.checked = is_checked_now || is_back;
            for path in state.edited.iter().filter(|_| is_checked_now || !is_back) {
                let name = self.name(state.sampled.root, path);
                let language =
                    (PathKind::of(&name).language()).filter(|_| state.end.file(path).is_some());
                let follows = |(reach, check): &(Reach<'_>, &Check)| {
                    can_follow(check, language.map(Into::into).as_ref())
                        && has_seen(reach, check, state, path)
                };
                if !reaching.iter().any(follows) {
                    unchecked.push(UncheckedFile {
                        root_hash: root_hash(state.sampled.root, &self.digester),
                        name,
                        language,
                    });
                }
            }
        }
        unchecked
    }

    fn reach<'c>(&self, check: &TurnCheck<'c>, index: usize) -> Option<Reach<'c>> {
        let state = &self.states[index];
        let sampled = check.located.and_then(|located| {
            let outer = (self.states.iter()).find(|outer| outer.sampled.root == located.root)?;
            if outer.end.digest() == state.end.digest() {
                return Some(Reach::Sampled(located, Vec::new()));
            }
            let folder = tree::path_of(state.sampled.root.strip_prefix(&located.root).ok()?);
            (outer.end.folder(&folder).is_some()).then_some(Reach::Sampled(located, folder))
        });
        // A linked work tree below the check's folder is another copy of the code, which no tool runs.
        sampled.or_else(|| {
            let directory = self
                .trees
                .places
                .get(check.in_call.invocation.directory.known()?)?;
            let is_above = state.sampled.root.parent()?.starts_with(&directory.real);
            let ended = check.in_call.call.ended.get()?;
            (is_above && !self.is_linked(index)).then_some(Reach::FromAbove(ended.ms))
        })
    }
}

/// Whether a check ran on the file as the turn left it.
fn has_seen(reach: &Reach<'_>, check: &Check, state: &TreeState<'_>, path: &[u8]) -> bool {
    let last = state.end.file(path);
    match reach {
        Reach::Sampled(located, folder) => {
            let seen = |code: &Folder| code.folder(folder).and_then(|code| code.file(path));
            let is_same = |code: Arc<Folder>| File::same(seen(&code), last);
            follows_edits(check) || !located.is_mixed && located.code.upgrade().is_some_and(is_same)
        }
        Reach::FromAbove(ended) => {
            follows_edits(check) && last.is_none_or(|file| file.stamp.changed.from <= *ended)
        }
    }
}

impl TreeState<'_> {
    /// Remembers the code of the work tree's last check, and says whether the turn ends on that code.
    fn is_at_checked_code(&mut self, checks: &[TurnCheck<'_>], is_checked_now: bool) -> bool {
        let (Followed { root, checked, .. }, end) = (&mut self.followed, self.end.digest());
        let certain =
            (checks.iter()).filter(|it| it.check.tree_hash.is_some() && !it.check.elsewhere);
        let mut here = certain.filter_map(|check| check.located.filter(|it| it.root == *root));
        if is_checked_now {
            *checked = Some(end);
        } else if let Some(last) = here.next_back() {
            *checked = last.code.upgrade().map(|code| code.digest());
        }
        *checked == Some(end)
    }
}
