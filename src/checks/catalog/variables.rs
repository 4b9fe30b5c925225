//! What the variables that are set on a command mean for its result.

use super::args::List;

/// These only shape what a run prints.
const SHAPE_OUTPUT: List = List(
    "RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_TEST_NOCAPTURE GOTRACEBACK NO_COLOR FORCE_COLOR CLICOLOR \
     CLICOLOR_FORCE PY_COLORS CARGO_TERM_COLOR CARGO_TERM_VERBOSE CARGO_TERM_QUIET TERM COLUMNS LINES \
     PAGER GIT_PAGER DEBUG VERBOSE V NODE_DEBUG NODE_NO_WARNINGS DEBUG_PRINT_LIMIT PYTHONUNBUFFERED \
     PYTHONIOENCODING PYTHONFAULTHANDLER PYTHONDONTWRITEBYTECODE DOTNET_NOLOGO",
);
const LOG_LEVEL_ENDS: List = List("_LOG LOG_LEVEL LOGLEVEL");
/// These say where the interpreter and its caches are, and select no test.
const LOCATE_TOOLS: List = List(
    "PATH HOME TMPDIR JAVA_HOME GOROOT GOPATH VIRTUAL_ENV PYENV_VERSION RUSTUP_TOOLCHAIN \
     CARGO_HOME CARGO_TARGET_DIR",
);

/// The name in a word of the form `NAME=value`.
fn assigned_name(word: &str) -> Option<String> {
    let (name, _) = word.split_once('=')?;
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_');
    is_name.then(|| name.to_ascii_uppercase())
}

/// Whether a word sets a variable that changes nothing but the output.
pub fn shapes_output(word: &str) -> bool {
    assigned_name(word).is_some_and(|name| {
        SHAPE_OUTPUT.has(&name) || LOG_LEVEL_ENDS.entries().any(|end| name.ends_with(end))
    })
}

/// Whether a word sets a variable that may change which tests run, or what they do.
pub fn may_select(word: &str) -> bool {
    let selects = |name: String| !LOCATE_TOOLS.has(&name) && !name.contains("CACHE");
    assigned_name(word).is_some_and(selects) && !shapes_output(word)
}
