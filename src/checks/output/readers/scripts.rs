//! The lines with which script runners report that something they ran has failed.

use crate::checks::output::Tool::*;
use crate::checks::output::rule::{Rule, Sign};

// `Fails` joins the many lines of one report, or of nested runners, into one summary.
#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Npm, r"npm (error|ERR!) (Lifecycle script `|code ELIFECYCLE|Missing script: |command failed|Test failed)", Sign::Fails),
    Rule::fixed(Pnpm, r"( |\xE2\x80\x89|\[)?(ELIFECYCLE|ERR_PNPM_(RECURSIVE_(RUN_FIRST_FAIL|EXEC_FIRST_FAIL|FAIL)|NO_SCRIPT))\b", Sign::Fails),
    Rule::fixed(Yarn, r"error Command failed with (exit code \d+|signal .+)\.$", Sign::Fails),
    Rule::fixed(BunRun, r#"error: script ".+" (exited with code \d+|was terminated by signal)"#, Sign::Fails),
    Rule::fixed(Make, r"(g|mingw32-)?make(\[\d+\])?: (\*\*\* |Target .+ not remade because of errors\.$)", Sign::Fails),
    Rule::fixed(Just, r"error: [Rr]ecipe `.+` (failed|was terminated) ", Sign::Fails),
    Rule::fixed(Turbo, r" *ERROR +run failed: command +exited \(\d+\)|Failed: +\S+#\S+", Sign::Fails),
];
