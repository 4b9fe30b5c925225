//! The result of a shell tool, from its structured value or else from the markers in its text.
//!
//! A command can print any marker itself. The host's own come last and have no newline after them,
//! so only one at the very end is believed. A plugin may add a note after it, though: where other
//! text follows the last marker, the ending is in doubt.

use std::borrow::Cow;

use super::text::{
    Reading, first_line, from_last_line_with, last_line, long_marker, marker, without_spill_notice,
};
use super::{CallResult, is_true, output, string};
use crate::canonical::Value;
use crate::observation::CommandResult;
use crate::receipt_v1::{CallStatus, RowCall};
use crate::shell::{Ending, Kept, Output};

/// A spilled result keeps half of this from its end, which is room for every marker.
const MIN_PREVIEW_BYTES: usize = 1024;

const PROMOTED: &str = "[still running after ";

/// How each line begins that tells of an ending.
const ENDINGS: [&str; 9] = [
    "[exit code: ",
    "[killed by signal: ",
    "[timed out after ",
    "[stopped: ",
    PROMOTED,
    "[Command finished with exit code ",
    "[shell exited",
    "[shell killed by signal: ",
    "Your command timed out after ",
];

/// Reads a result that is no tool error, and completes the call's part of the v1 row.
pub(super) fn read(
    outcome: &CallResult<'_>,
    row: &mut RowCall,
    is_persistent: bool,
    reading: Reading,
) -> CommandResult {
    let of_value = |value| match reading.decode(value) {
        Some(text) => Some(from_text(&text, row.in_background, true)),
        None => from_value(value, reading),
    };
    let of_first_block = || {
        let first = outcome.first_of_several_blocks(reading)?;
        let result = from_text(&first, row.in_background, is_persistent);
        (!is_unmarked(&result) || finished(&first, Kept::All).is_some()).then_some(result)
    };
    let result = match outcome.value.and_then(of_value).or_else(of_first_block) {
        Some(result) => result,
        None => {
            let text = outcome.text(reading);
            let mut result = from_text(&text, row.in_background, is_persistent);
            if is_unmarked(&result) && has_note_after_marker(&text) {
                // The marker may have been the last word, so a runner's summary proves no success.
                (result.ending, result.output.kept) = (Ending::Unknown, Kept::Part);
                return result;
            }
            result
        }
    };
    if result.job.is_some() {
        row.in_background = true;
    } else if !is_unmarked(&result) {
        row.status = CallStatus::Failed;
    }
    result
}

/// Whether the command ended with no word of a failure.
fn is_unmarked(result: &CommandResult) -> bool {
    matches!(result.ending, Ending::Exited(0) | Ending::Unmarked)
}

fn ended(ending: Ending, output: Output, keeps_shell: bool) -> CommandResult {
    CommandResult {
        keeps_shell: Some(keeps_shell),
        ..CommandResult::new(ending, output)
    }
}

/// A command that was started in the background, or moved there when its time ran out.
fn in_job(id: &str, output: Output) -> CommandResult {
    CommandResult {
        job: Some(id.to_owned()),
        ..CommandResult::new(Ending::Running, output)
    }
}

fn has_note_after_marker(text: &str) -> bool {
    let (text, _) = without_spill_notice(text);
    from_last_line_with(text, &ENDINGS).is_some_and(|(_, rest)| {
        let after = rest.split_once([']', '\n']).map_or("", |(_, after)| after);
        !after.trim().is_empty()
    })
}

fn from_value(value: Value<'_>, reading: Reading) -> Option<CommandResult> {
    let decode = |text: Option<Value<'_>>| match reading {
        Reading::Status => String::new(),
        Reading::StatusAndOutput => text
            .and_then(Value::as_str)
            .map(Cow::into_owned)
            .unwrap_or_default(),
    };
    if let Some("background" | "promoted") = string(value, "kind").as_deref() {
        let output = output::from_rendered(&decode(value.get("output")), Kept::All);
        return Some(in_job(&string(value, "jobId")?, output));
    }
    let has = |key| value.get(key).is_some_and(|member| !member.is_null());
    let is_denied = value
        .get("sandbox")
        .is_some_and(|sandbox| is_true(sandbox, "denied"));
    let code = value.get("exitCode")?.as_i64();
    let ending = if is_true(value, "timedOut") {
        Ending::TimedOut
    } else if is_true(value, "aborted") || has("stopped") {
        Ending::Cancelled
    } else if has("signal") {
        Ending::Signalled
    } else {
        exit(code, is_denied)
    };
    let streams = [value.get("stdout"), value.get("stderr")];
    let is_cut = streams
        .iter()
        .flatten()
        .any(|stream| is_true(*stream, "truncated"));
    let [stdout, stderr] =
        streams.map(|stream| decode(stream.and_then(|stream| stream.get("text"))));
    let kept = if is_cut { Kept::End } else { Kept::All };
    let output = Output {
        stdout,
        stderr,
        kept,
    };
    Some(ended(ending, output, false))
}

pub(super) fn exit(code: Option<i64>, is_denied: bool) -> Ending {
    // Windows reports its 32-bit status without a sign.
    let narrow = |code: i64| {
        i32::try_from(code)
            .or(u32::try_from(code).map(u32::cast_signed))
            .ok()
    };
    match code.and_then(narrow) {
        None => Ending::Unknown,
        Some(code) if code != 0 && is_denied => Ending::SandboxDenied,
        Some(code) => Ending::Exited(code),
    }
}

fn from_text(text: &str, in_background: bool, is_persistent: bool) -> CommandResult {
    if let Some(id) = text
        .strip_prefix("started background job ")
        .filter(|_| in_background)
    {
        return in_job(first_line(id), Output::default());
    }
    let (text, kept) = without_spill_notice(text);
    if kept == Kept::Part && text.len() < MIN_PREVIEW_BYTES {
        return ended(
            Ending::Unknown,
            output::from_rendered(text, kept),
            is_persistent,
        );
    }
    (promoted(text, kept)
        .or_else(|| shell_reset(text))
        .or_else(|| finished(text, kept)))
    .unwrap_or_else(|| marked(text, kept, is_persistent))
}

/// Some hosts end at the marker and some add advice. To believe a false one claims no result.
fn promoted(text: &str, kept: Kept) -> Option<CommandResult> {
    let (body, rest) = from_last_line_with(text, &ENDINGS)?;
    let (line, _) = rest.strip_prefix(PROMOTED)?.split_once(']')?;
    let (_, id) = line.split_once("; moved to background job ")?;
    Some(in_job(id, output::from_rendered(body, kept)))
}

/// A persistent shell that timed out or died.
fn shell_reset(text: &str) -> Option<CommandResult> {
    let (rest, sentence) = last_line(text);
    if !(sentence.starts_with("The persistent ") && sentence.contains(" shell was reset;")) {
        return None;
    }
    let (body, line) = last_line(rest);
    let (ending, body) = if text.starts_with("Your command timed out after ") {
        (Ending::TimedOut, rest)
    } else if let Some(code) = marker(line, "[shell exited: code ") {
        (exit(code.parse().ok(), false), body)
    } else if marker(line, "[shell killed by signal: ").is_some() {
        (Ending::Signalled, body)
    } else {
        (Ending::Unknown, body)
    };
    Some(ended(ending, terminal_output(body, Kept::All), false))
}

/// A newer persistent shell, which marks exit 0 too.
fn finished(text: &str, kept: Kept) -> Option<CommandResult> {
    let (body, line) = last_line(text);
    let code = marker(line, "[Command finished with exit code ")?;
    Some(ended(
        exit(code.parse().ok(), false),
        terminal_output(body, kept),
        true,
    ))
}

/// The one-shot shell and the older persistent one, which say nothing about exit 0.
fn marked(text: &str, kept: Kept, is_persistent: bool) -> CommandResult {
    let mut body = text;
    let mut take = |opening: &str| {
        let (rest, line) = last_line(body);
        marker(line, opening).inspect(|_| body = rest)
    };
    let code = take("[exit code: ");
    let is_signalled = code.is_none() && take("[killed by signal: ").is_some();
    let stopped = long_marker(body, "[stopped: ").inspect(|(rest, _)| body = rest);
    let (rest, line) = last_line(body);
    let is_timed_out = marker(line, "[timed out after ").is_some();
    let (body, is_denied) = without_sandbox_notes(if is_timed_out { rest } else { body });
    let ending = match code {
        _ if is_timed_out => Ending::TimedOut,
        _ if stopped.is_some() => Ending::Cancelled,
        _ if is_signalled => Ending::Signalled,
        // The host never writes this marker for 0, so the command did.
        None | Some("0") if is_persistent => Ending::Unmarked,
        None => Ending::Exited(0),
        Some(code) => exit(code.parse().ok(), is_denied),
    };
    let read = if is_persistent {
        terminal_output
    } else {
        output::from_rendered
    };
    ended(ending, read(body, kept), is_persistent)
}

/// The text before the sandbox's closing notes, and whether there were any.
pub(super) fn without_sandbox_notes(text: &str) -> (&str, bool) {
    let mut body = text;
    while let (rest, line) = last_line(body)
        && marker(line, "[sandbox: ").is_some()
    {
        body = rest;
    }
    (body, body.len() < text.len())
}

/// A persistent shell clips long output at the end, so any clipping may have taken the summary.
fn terminal_output(body: &str, kept: Kept) -> Output {
    let is_clipped = body.contains("<response clipped>");
    Output {
        stdout: body.to_owned(),
        stderr: String::new(),
        kept: if is_clipped { Kept::Part } else { kept },
    }
}
