//! What a command printed besides summaries that casts doubt on a pass.

use std::sync::LazyLock;

use regex::Regex;

use super::{rule, text};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)(?i:\b(errors?|traceback|failed|failure|fatal|panic|panicked|killed|terminated|aborted|segmentation fault|not found)|\w(Error|Exception))([: !\[]|$)",
    )
});
static ZERO_COUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\b(0|no) (error|fail)\w*|\b(error|fail)\w*:? +0\b"));
static NO_TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"No projects (matched the filters|found in)|None of the (selected )?packages has a|No tasks were (executed|run)|No packages matched the filter",
    )
});
static NOTHING_TO_DO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^g?make: (Nothing to be done for |.+ is up to date\.)"));

#[derive(Clone, Copy, Debug)]
pub struct Aftermath {
    /// Words of an error follow the last summary, as when a script goes on to fail in a program
    /// whose output cannot be read.
    pub has_error: bool,
    /// A workspace filter matched nothing, which pnpm, Turbo and Nx count as a success.
    pub found_no_task: bool,
    /// Make took its target for a file that is up to date.
    pub found_nothing_to_do: bool,
}

pub fn aftermath(output: &str) -> Aftermath {
    let plain = text::strip_escapes(output);
    let lines = text::lines(&plain);
    let mut trailing = lines.iter().rev().take_while(|line| !rule::is_sign(line));
    Aftermath {
        has_error: trailing
            .any(|line| ERROR.is_match(line) && ERROR.is_match(&ZERO_COUNT.replace_all(line, ""))),
        found_no_task: NO_TASK.is_match(&plain),
        found_nothing_to_do: NOTHING_TO_DO.is_match(&plain),
    }
}
