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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShellResult {
    Ended {
        ending: Ending,
        output: Output,
        /// Whether a persistent shell lives on, in the directory where the command left it.
        keeps_shell: bool,
        /// Text follows the last marker, which may be the host's or the command's own.
        is_in_doubt: bool,
    },
    /// It was started in the background, or moved there when its time ran out.
    Job { id: String, output: Output },
}

impl ShellResult {
    /// Reads a result that is no tool error.
    pub fn read(
        outcome: &CallResult<'_>,
        in_background: bool,
        is_persistent: bool,
        reading: Reading,
    ) -> Self {
        if let Some(value) = outcome.value {
            if let Some(text) = reading.decode(value) {
                return from_text(&text, in_background, true);
            }
            if let Some(result) = from_value(value, reading) {
                return result;
            }
        }
        if let Some(first) = outcome.first_of_several_blocks(reading) {
            let result = from_text(&first, in_background, is_persistent);
            if !result.is_unmarked() || finished(&first, Kept::All).is_some() {
                return result;
            }
        }
        let text = outcome.text(reading);
        let mut result = from_text(&text, in_background, is_persistent);
        if result.is_unmarked()
            && let Self::Ended {
                ending,
                output,
                is_in_doubt,
                ..
            } = &mut result
            && has_note_after_marker(&text)
        {
            (*ending, *is_in_doubt) = (Ending::Unknown, true);
            // The marker may have been the last word, so a runner's summary proves no success.
            output.kept = Kept::Part;
        }
        result
    }

    /// Whether it ended with no word of a failure.
    fn is_unmarked(&self) -> bool {
        matches!(
            self,
            Self::Ended {
                ending: Ending::Exited(0) | Ending::Unmarked,
                ..
            }
        )
    }
}

fn has_note_after_marker(text: &str) -> bool {
    let (text, _) = without_spill_notice(text);
    from_last_line_with(text, &ENDINGS).is_some_and(|(_, rest)| {
        let after = rest.split_once([']', '\n']).map_or("", |(_, after)| after);
        !after.trim().is_empty()
    })
}

fn from_value(value: Value<'_>, reading: Reading) -> Option<ShellResult> {
    let decode = |text: Option<Value<'_>>| match reading {
        Reading::Status => String::new(),
        Reading::StatusAndOutput => text
            .and_then(Value::as_str)
            .map(Cow::into_owned)
            .unwrap_or_default(),
    };
    if let Some("background" | "promoted") = string(value, "kind").as_deref() {
        return Some(ShellResult::Job {
            id: string(value, "jobId")?.into_owned(),
            output: output::from_rendered(&decode(value.get("output")), Kept::All),
        });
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
    Some(ShellResult::Ended {
        ending,
        output: Output {
            stdout,
            stderr,
            kept,
        },
        keeps_shell: false,
        is_in_doubt: false,
    })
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

fn from_text(text: &str, in_background: bool, is_persistent: bool) -> ShellResult {
    if let Some(id) = text
        .strip_prefix("started background job ")
        .filter(|_| in_background)
    {
        return ShellResult::Job {
            id: first_line(id).to_owned(),
            output: Output::default(),
        };
    }
    let (text, kept) = without_spill_notice(text);
    if kept == Kept::Part && text.len() < MIN_PREVIEW_BYTES {
        return ShellResult::Ended {
            ending: Ending::Unknown,
            output: output::from_rendered(text, kept),
            keeps_shell: is_persistent,
            is_in_doubt: false,
        };
    }
    (promoted(text, kept)
        .or_else(|| shell_reset(text))
        .or_else(|| finished(text, kept)))
    .unwrap_or_else(|| marked(text, kept, is_persistent))
}

/// Some hosts end at the marker and some add advice. To believe a false one claims no result.
fn promoted(text: &str, kept: Kept) -> Option<ShellResult> {
    let (body, rest) = from_last_line_with(text, &ENDINGS)?;
    let (line, _) = rest.strip_prefix(PROMOTED)?.split_once(']')?;
    let (_, id) = line.split_once("; moved to background job ")?;
    Some(ShellResult::Job {
        id: id.to_owned(),
        output: output::from_rendered(body, kept),
    })
}

/// A persistent shell that timed out or died.
fn shell_reset(text: &str) -> Option<ShellResult> {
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
    Some(ShellResult::Ended {
        ending,
        output: terminal_output(body, Kept::All),
        keeps_shell: false,
        is_in_doubt: false,
    })
}

/// A newer persistent shell, which marks exit 0 too.
fn finished(text: &str, kept: Kept) -> Option<ShellResult> {
    let (body, line) = last_line(text);
    let code = marker(line, "[Command finished with exit code ")?;
    Some(ShellResult::Ended {
        ending: exit(code.parse().ok(), false),
        output: terminal_output(body, kept),
        keeps_shell: true,
        is_in_doubt: false,
    })
}

/// The one-shot shell and the older persistent one, which say nothing about exit 0.
fn marked(text: &str, kept: Kept, is_persistent: bool) -> ShellResult {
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
    ShellResult::Ended {
        ending,
        output: read(body, kept),
        keeps_shell: is_persistent,
        is_in_doubt: false,
    }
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
