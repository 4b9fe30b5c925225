//! Names the files that set untested code apart from code that has passed.

use std::sync::Arc;

use gix::ObjectId;

use super::judge::Judge;
use crate::assess::{CodeStatus, Shortfall};
use crate::render::tested::Answer;
use crate::tree::{Difference, Folder, Sample, View, differences_in};

/// How far back a commit that has passed is looked for.
const MAX_ANCESTORS: usize = 100;
/// How many changed files of prose are tried one by one.
const MAX_TRIED: usize = 8;

impl Judge<'_> {
    /// `commit` is `None` for the work tree.
    pub(super) fn name_differences(
        &mut self,
        answer: &mut Answer,
        commit: Option<ObjectId>,
        files: &Arc<Folder>,
    ) {
        if answer.tested.status != CodeStatus::Untested {
            return;
        }
        if commit.is_some()
            && let Ok(Sample { code: tree, .. }) = self.work_tree()
            && self.has_passed(&tree, false)
        {
            let differences = differences_in(View::Files, files, &tree);
            return answer.set_differences(&differences);
        }
        let head = || Some(self.commits.named("HEAD").ok()?.first()?.id);
        let line = (commit.or_else(head)).map(|tip| self.commits.line_of(tip, MAX_ANCESTORS));
        let ancestors = line
            .into_iter()
            .flatten()
            .skip(usize::from(commit.is_some()));
        let is_about_prose = |it: &Shortfall| matches!(it, Shortfall::OtherProse(_));
        let mut is_about_prose = answer.tested.shortfalls.iter().any(is_about_prose);
        for id in ancestors {
            let Ok(ancestor) = self.commits.code(id) else {
                return;
            };
            let differences = || differences_in(View::Files, &ancestor, files);
            if self.has_passed(&ancestor, true) {
                return answer.set_passed_ancestor(id, &differences());
            } else if std::mem::take(&mut is_about_prose)
                && let Some(prose) = self.prose_since_pass(files, differences(), commit.is_some())
            {
                return answer.set_changed_since_pass(&prose);
            }
        }
    }

    /// The pass may have been on files that were never committed. If taking back one change to prose
    /// since the last commit, or all of them, gives files that have passed, those are what differs.
    fn prose_since_pass(
        &self,
        files: &Arc<Folder>,
        mut changes: Vec<Difference>,
        is_commit: bool,
    ) -> Option<Vec<Difference>> {
        changes.retain(|it| it.new.or(it.old).is_some_and(|file| !file.kind.is_code()));
        let mut tries = changes.chunks(1).take(MAX_TRIED).chain([&changes[..]]);
        let gives_a_pass = |changes: &&[Difference]| {
            let taken_back = Vec::from_iter(changes.iter().map(|it| (it.path.clone(), it.old)));
            self.has_passed(&files.with(&taken_back), is_commit)
        };
        tries.find(gives_a_pass).map(<[_]>::to_vec)
    }

    fn has_passed(&self, files: &Arc<Folder>, is_commit: bool) -> bool {
        self.tested(files, is_commit).status == CodeStatus::Passed
    }
}
