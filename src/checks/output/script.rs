//! The commands that npm, pnpm, Yarn, Bun and mise print before they run a script.

use std::sync::LazyLock;

use regex::Regex;

use crate::checks::limits::MAX_SCRIPT_BYTES;
use crate::checks::{self, Analysis, pattern};
use crate::shell::Shell;

/// How the lines of `PACKAGE` and `NOTICE` begin.
const OPENINGS: [&str; 3] = ["> ", "npm ", "yarn "];
static PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(> |npm notice run )(\S+@\S* [^\s]+( .*)?|[\w:-]+)$"));
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\[\S+\] )?\$ "));
static NOTICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(npm (notice|warn)\b|yarn run v\d)"));

/// Whether a task runner opens a script's output with this line.
pub fn is_heading(line: &str) -> bool {
    (line.starts_with(['[', '$']) && COMMAND.is_match(line))
        || (line.contains('@') && PACKAGE.is_match(line))
}

/// What the scripts run, if that is in view, and the lines that their runner did not print itself.
pub fn separate<'a>(lines: &[&'a str]) -> (Option<Analysis>, Vec<&'a str>) {
    let (mut commands, mut rest) = (Vec::new(), Vec::new());
    let mut lines = lines.iter().copied().peekable();
    while let Some(line) = lines.next() {
        // Nearly every line ends here, which spares it the patterns.
        if !(rest.is_empty() || OPENINGS.iter().any(|it| line.starts_with(it))) {
            rest.push(line);
        } else if let Some(package) = PACKAGE.captures(line)
            && let Some(command) = lines.next_if(|next| next.starts_with(&package[1]))
        {
            commands.push(&command[package[1].len()..]);
        } else if rest.is_empty()
            && let Some(prompt) = COMMAND.find(line)
        {
            commands.push(&line[prompt.end()..]);
        } else if !NOTICE.is_match(line) {
            rest.push(line);
        }
    }
    let script = commands.join(" && ");
    let is_readable = (1..=MAX_SCRIPT_BYTES).contains(&script.len());
    (
        is_readable.then(|| checks::analyze(&script, Shell::Bash)),
        rest,
    )
}
