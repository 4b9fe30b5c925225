//! Inline Python with which an agent edits files, often in the same line as its checks.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::args::List;
use crate::checks::pattern;

/// Modules that print nothing by themselves.
const TEXT_MODULES: List = List("re os sys io json glob shutil pathlib textwrap");

static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?s)"""(\\.|[^\\])*?"""|'''(\\.|[^\\])*?'''"#,
        r#"|"(\\.|[^\\"\n])*"|'(\\.|[^\\'\n])*'|#[^\n]*"#,
    ))
});
static MAY_BE_SUMMARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)[0-9{]|pass|fail|succe|error"));
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\bfrom +([\w.]+) +import\b|\bimport +([\w., ]*)"));
static SHOWS_OR_RUNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)\b(print|stdout|stderr|system|popen|spawn\w*|exec\w*|eval|__import__|os\.write)\b|\$",
    )
});

/// Whether the code starts no program, and prints nothing but fixed words that are no summary.
pub fn only_edits(code: &str) -> bool {
    let code = STRING_OR_COMMENT.replace_all(code, |found: &Captures<'_>| {
        if MAY_BE_SUMMARY.is_match(&found[0]) {
            "text"
        } else {
            "''"
        }
    });
    let is_of_text_modules = |import: Captures<'_>| {
        let names = import.get(1).or(import.get(2)).map_or("", |it| it.as_str());
        (names.split(',')).all(|name| TEXT_MODULES.has(name.trim()))
    };
    IMPORT.captures_iter(&code).all(is_of_text_modules)
        && !SHOWS_OR_RUNS.is_match(&code.replace("print('')", ""))
}
