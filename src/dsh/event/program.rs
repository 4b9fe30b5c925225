//! The programs of Code Mode. One that starts a process itself is like `node -e`: a command with no
//! telling name, which is a check if it prints the summary of a runner that failed.

use std::sync::LazyLock;

use regex::Regex;

use super::text::{Reading, first_line, without_spill_notice};
use super::{CallResult, string};
use crate::canonical::Value;
use crate::digest::Digest;
use crate::observation::{CommandRequest, CommandResult, Process};
use crate::shell::{Ending, Output, Shell};

/// Without one of these a program has only its nested calls, which are read like any others.
static LOADS_MODULES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\b((import|require|getBuiltinModule) *\(|subprocess|os\.(system|popen))";
    Regex::new(pattern).expect("the pattern is valid")
});
/// Where a line of output begins inside a value that is printed as JSON or by `console.log`.
static QUOTED_LINE_START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(\\r)?\\n(['"`] \+\n *['"`])?|\bstd(out|err)"?: ?['"`]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The command line stands for the program: a digest of its code, and its description as a comment.
pub(super) fn request(arguments: Value<'_>) -> Option<CommandRequest> {
    let code = string(arguments, "code").filter(|code| LOADS_MODULES.is_match(code))?;
    let digest = Digest::sha256(&*code).to_string();
    let description = string(arguments, "description").unwrap_or_default();
    Some(CommandRequest {
        shell: Shell::Bash,
        line: format!(
            "run_code {} # {}",
            &digest[digest.len() - 12..],
            first_line(&description)
        ),
        workdir: None,
        process: Process::Program,
    })
}

/// A program that throws is a tool error, whose text has its output too.
pub(super) fn result(result: &CallResult<'_>) -> CommandResult {
    let text = result.text(Reading::StatusAndOutput);
    let (text, kept) = without_spill_notice(&text);
    let output = Output {
        stdout: QUOTED_LINE_START.replace_all(text, "\n").into_owned() + "\n",
        stderr: String::new(),
        kept,
    };
    CommandResult::new(Ending::Unknown, output)
}
