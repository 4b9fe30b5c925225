//! Messages by which a shell, a launcher or a runner says that there was nothing to start.

use std::sync::LazyLock;

use regex::Regex;

use crate::checks::catalog::{self, args};
use crate::checks::{Invocation, pattern};

/// A program, which a group names.
const PROGRAMS: &[&str] = &[
    r"(?:^|: )(\S+): (?:command not found|not found|未找到命令)$",
    r"sh: (?:line \d+: )?(\S+): (?:No such file or directory|Permission denied|cannot execute: .*)$",
    r"command not found: (\S+)$",
    r#"^(?:env|timeout|xargs|g?make(?:\[\d+\])?): (?:failed to run command )?['‘]?([^\s'’]+)['’]?: No such file or directory$"#,
    r"python[\d.]*(?:\.exe)?: No module named '?([\w.]+)'?$",
    r"'(\S+)' is not recognized as ",
    r"Failed to spawn: `(\S+)`",
    r"Could not locate executable `(\S+)`",
    r"^pyenv: (\S+): command not found",
    r"^error: no such (?:sub)?command: `(\S+)`",
    r"^(?:\S+ -m )?(pytest): error: unrecognized arguments: ",
    r"This is not the (tsc) command you are looking for",
    r#"ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\W+Command "(\S+)" not found"#,
];

/// A script, task, package, path or option that a group names, or else what the command was started in.
const OPERANDS: &[&str] = &[
    r#"^(?:npm (?:error|ERR!) |\W*ERR_PNPM_NO_SCRIPT\W+)Missing script: "?([^\s"]+)"?$"#,
    r#"^(?:error Command|error: Script not found|Usage Error: Couldn't find a script named) "(\S+)"(?: not found\.|\.)?$"#,
    r"^g?make: \*\*\* No rule to make target [`']([^\s']+)'\. +Stop\.$",
    r"^error: [Jj]ustfile does not contain recipes? `(\S+)`",
    r#"^task: Task "(\S+)" does not exist"#,
    r"ERROR no task (?:named )?`?([^\s`]+)`? found",
    r#"^ *NX +Cannot find (?:target|configuration for task) "?([^\s"]+)"#,
    r"No package found with name '(\S+)' in workspace",
    r"^Don't know how to build task '(\S+)'",
    r"Could not find task `(\S+)` in project",
    r"^Task '(\S+)' not found in ",
    r"python[\d.]*(?:\.exe)?: can't open file '(.+)': \[Errno 2\]",
    r"^Error: Cannot find module '(/.+)'$",
    r"^Could not find '(.+)'$",
    r"^ERROR: (?:file or directory )?not found: (\S+)",
    r"^error: package ID specification `(\S+)` did not match any packages",
    r"^error: no (?:test|bin|example|bench) target named `(\S+)`",
    r"^stat (\S+): directory not found$",
    r"^FAIL\s+(\./\S+) \[setup failed\]$",
    r"^pattern (\S+): lstat \S+: no such file or directory$",
    r"^\S+: error: unrecognized arguments: (?:\S+=)?(\S+)",
    r"^error: (?:unknown option|unexpected argument|unrecognized subcommand) '(?:\S+=)?(\S+)'",
    r"^Error: `(\S+)` is not expected in this context$",
    r"^npm (?:error|ERR!) (?:enoent (?:Could not read package\.json|This is related to npm)|could not determine executable)",
    r"^\W*ERR_PNPM_(?:NO_IMPORTER_MANIFEST_FOUND|NO_PKG_MANIFEST|VERIFY_DEPS_BEFORE_RUN)",
    r"^g?make: \*\*\* No targets specified and no makefile found",
    r"^error: could not find `Cargo\.toml` in ",
    r"^go: (?:go\.mod file not found|cannot find main module)",
    r"directory prefix \S+ does not contain main module",
    r"^MSBUILD : error MSB100[39]:",
    r"there is no POM in this directory",
    r"^Could not locate Gemfile",
];

static PATTERNS: LazyLock<[Regex; 2]> =
    LazyLock::new(|| [PROGRAMS, OPERANDS].map(|patterns| pattern(&patterns.join("|"))));
/// Most outputs have no such message, which one search of the whole text shows. It may also match
/// across lines.
static ANY: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?m){}", [PROGRAMS, OPERANDS].concat().join("|"))));

/// Such messages come first, if nothing ran.
const MAX_MISSING: usize = 16;

/// What was not there.
#[derive(Clone, Copy, Debug)]
pub enum Missing<'a> {
    Program(&'a str),
    Operand(&'a str),
    Project,
}

pub fn find<'a>(lines: &[&'a str]) -> Vec<Missing<'a>> {
    if !ANY.is_match(&lines.join("\n")) {
        return Vec::new();
    }
    let found = lines.iter().filter_map(|line| in_line(line));
    found.take(MAX_MISSING).collect()
}

fn in_line<'a>(line: &'a str) -> Option<Missing<'a>> {
    let named = |pattern: &Regex| {
        let found = pattern.is_match(line).then(|| pattern.captures(line))??;
        Some(
            found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| name.as_str()),
        )
    };
    let [programs, operands] = &*PATTERNS;
    match (named(programs), named(operands)) {
        (Some(name), _) => name.map(Missing::Program),
        (_, name) => Some(name?.map_or(Missing::Project, Missing::Operand)),
    }
}

impl Missing<'_> {
    /// Whether one of the check's own words is what was missing.
    pub fn is_named_by(self, check: &Invocation) -> bool {
        let (Self::Program(name) | Self::Operand(name)) = self else {
            return false;
        };
        let file = |word: &str| args::program_name(word.trim_end_matches(['/', '.']));
        let mut values = check
            .words
            .iter()
            .map(|word| word.rsplit('=').next().unwrap_or(word));
        values.any(|word| file(word) == file(name))
    }

    /// Whether it stops a check that does not name it. A script that lacks some other program may
    /// well have run its tests.
    pub fn may_stop_any(self, delegates: bool) -> bool {
        match self {
            Self::Program(name) => delegates && catalog::is_tool(&args::program_name(name)),
            Self::Operand(_) => false,
            Self::Project => true,
        }
    }
}
