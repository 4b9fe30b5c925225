//! Git, which checks nothing itself.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[tool(&["git"]).also_prints(&[GIT])];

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
