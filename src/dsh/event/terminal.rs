//! The `terminal_*` tools. A command that is typed there has no exit code, and is known to have
//! ended only when the prompt of DSH's own shell is back. Another shell or a REPL has another.

use super::CallResult;
use super::text::{Reading, first_line, from_last_line_with, without_spill_notice};
use crate::observation::{CommandResult, JobReport};
use crate::shell::{Ending, Kept, Output};

const PROMPT: &str = "dsh> ";

/// The id of the terminal that `terminal_open` has opened.
pub(super) fn opened(result: &CallResult<'_>) -> Option<String> {
    let text = result.text(Reading::Status);
    let rest = text.strip_prefix("started terminal session ")?;
    Some(rest.split_once(' ')?.0.to_owned())
}

/// Reads the result of `terminal_send`.
pub(super) fn sent(id: &str, result: &CallResult<'_>, in_background: bool) -> CommandResult {
    let text = result.text(Reading::StatusAndOutput);
    let output = screen(&text, "[wait: ");
    let (ending, job) = match text.strip_prefix("started background job ") {
        Some(job) if in_background => (Ending::Running, Some(first_line(job))),
        _ => (Ending::Unknown, (output.kept == Kept::Part).then_some(id)),
    };
    CommandResult {
        job: job.map(str::to_owned),
        keeps_shell: Some(true),
        ..CommandResult::new(ending, output)
    }
}

/// Reads the result of `terminal_read`, of which only what follows the last command is that one's.
pub(super) fn read(result: &CallResult<'_>) -> JobReport {
    let mut output = screen(&result.text(Reading::StatusAndOutput), "[lines: ");
    if let Some(start) = output.stdout.rfind(PROMPT) {
        output.stdout.drain(..start + PROMPT.len());
    }
    JobReport {
        ending: Some(Ending::Unknown),
        output: Some(output),
        is_from_start: true,
    }
}

/// The output of a job with this `detail`. A job of `terminal_send` also ends when it falls silent.
pub(super) fn of_job(detail: &str, output: Output) -> Output {
    match detail.starts_with("wait: ") {
        true => until_prompt(output.stdout.trim_end_matches('\n'), output.kept),
        false => output,
    }
}

/// The text before the host's closing notes, of which the first begins with `note`.
fn screen(text: &str, note: &str) -> Output {
    let (text, kept) = without_spill_notice(text);
    let (body, notes) = from_last_line_with(text, &[note]).unwrap_or((text, ""));
    let is_cut = notes.contains("[output truncated]");
    let kept = kept.max(if is_cut { Kept::End } else { Kept::All });
    until_prompt(body.strip_suffix('\n').unwrap_or(body), kept)
}

fn until_prompt(text: &str, kept: Kept) -> Output {
    let (stdout, kept) = text
        .strip_suffix(PROMPT)
        .map_or((text, Kept::Part), |text| (text, kept));
    Output {
        stdout: stdout.to_owned(),
        stderr: String::new(),
        kept,
    }
}
