//! Words of no tool in particular, which count only where no summary speaks.

use std::sync::LazyLock;

use regex::Regex;

use crate::checks::pattern;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)(?i:\b(errors?|traceback|failed|failure|fatal|panic|panicked|killed|terminated|aborted|segmentation fault|not found)|\w(Error|Exception))([: !\[]|$)",
    )
});
static ZERO_COUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b(0|no) (error|fail)\w*|\b(error|fail)\w*:? +(0|none|no (error|fail)\w*)\b")
});
static NO_TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"No projects (matched the filters|found in)|None of the (selected )?packages has a|No tasks were (executed|run)|No packages matched the filter",
    )
});
static NOTHING_TO_DO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^g?make: (Nothing to be done for |.+ is up to date\.)"));
static TEST_TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im-u)\b[1-9]\d* ((tests?|specs?|examples?|scenarios?) )?\(?(passed|passing|pass|ok|succeeded)\b",
        r#"|\b(passed|passes|pass|numPassedTests|tests)"?[:= ] *"?[1-9]"#,
        r#"|\[100%\]|"Action":"pass"|^1\.\.[1-9]"#,
    ))
});
static TESTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im-u:\b(pass(ed|es|ing)?|ok|succe(ss|ed)\w*|testing|tested|correct(ly)?|verified|expected|all good)\b",
        r"|\b[1-9]\d* (tests?|specs?|examples?|assertions?|checks?|cases?)\b|^[ #=*>-]*(running )?tests?( |:))",
        r"|[✓✔✅√]|通过|成功|测试",
    ))
});
static FAILED_OR_ABSENT_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^ +[0-9]+\) |^ *not ok |^\s*[✗✖✘❌]|(?-u:\bFAIL(ED)?\b)|失败($|[^:：0 ])",
        r"|(?i-u:\b(no|0) tests?\b|^(skipped:|skipping\b|usage:)|(:|\.\.\.) ?failed$",
        r"|\b[1-9]\d* (tests? )?(failed|failing|failures?)\b|\bfail(ed|ures?) ?[:=] *[1-9])",
    ))
});
/// What git says of a commit, whose message may speak of tests.
static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[.+ [0-9a-f]{7,}\] "));

/// Lines that only name something: a commit, a test that passed, or a row of a coverage table.
static NAMES_ONLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(\[.+ [0-9a-f]{7,}\]|[0-9a-f]{7,40}) |^ *([✓✔√]|\(pass\)|--- PASS:|=== RUN) ",
        r"|^test .+ \.\.\. ok$|^ *[^ |]+ +(\| +[0-9.]+ +){2}",
    ))
});

fn is_error(line: &&str) -> bool {
    ERROR.is_match(line)
        && !NAMES_ONLY.is_match(line)
        && ERROR.is_match(&ZERO_COUNT.replace_all(line, ""))
}

pub fn has_error(lines: &[&str]) -> bool {
    lines.iter().any(is_error)
}

/// Whether the lines are all those of `git status --short` or `git diff --stat`.
pub fn lists_changes(lines: &[&str]) -> bool {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^( [MD]|[MADR][ MD]|\?\?) [^ ]+$|^ [^ ]+ +\| +[0-9]+ [+-]+$|^ [0-9]+ files? changed, ",
        )
    });
    lines.iter().all(|line| CHANGE.is_match(line))
}

/// A workspace filter matched nothing, which pnpm, Turbo and Nx count as a success.
pub fn found_no_task(lines: &[&str]) -> bool {
    NO_TASK.is_match(&lines.join("\n"))
}

/// Make took its target for a file that is up to date.
pub fn found_nothing_to_do(lines: &[&str]) -> bool {
    NOTHING_TO_DO.is_match(&lines.join("\n"))
}

/// Whether the lines speak of tests, and of none that failed. Of a runner whose reporter is not
/// read, a closing total is asked.
pub fn shows_tests(lines: &[&str], needs_total: bool) -> bool {
    let is_commit = |line: &&str| line.starts_with('[') && COMMIT.is_match(line);
    let text = Vec::from_iter(lines.iter().copied().filter(|line| !is_commit(line))).join("\n");
    ((!needs_total && TESTING.is_match(&text)) || TEST_TOTAL.is_match(&text))
        && !FAILED_OR_ABSENT_TEST.is_match(&ZERO_COUNT.replace_all(&text, ""))
}
