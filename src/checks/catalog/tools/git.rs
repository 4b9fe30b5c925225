//! Git, which checks nothing itself.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[tool(&["git"]).also_prints(&[GIT]).chores(
    "add am apply archive blame branch check-attr check-ignore checkout cherry cherry-pick clean \
     clone config count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref \
     format-patch fsck gc hash-object help init lfs log ls-files ls-remote ls-tree merge \
     merge-base merge-tree mv name-rev pull range-diff rebase reflog remote reset restore \
     rev-list rev-parse revert rm shortlog show-ref sparse-checkout stash status switch \
     symbolic-ref tag update-index update-ref version worktree write-tree",
)];

/// Whether `pull`, `merge`, `rebase` or `checkout` changed the files.
pub const GIT: Format = Format {
    name: "git",
    kind: Kind::Script,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[
            r"Already up.to.date\.$",
            r"Already on '",
            r"Current branch \S+ is up to date\.$",
        ],
        Sign::Changes(false),
    )],
};
