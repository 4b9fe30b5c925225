//! News of background jobs: the results of `job_output` and `job_kill`, and completion notices.

use super::shell::{exit, without_sandbox_notes};
use super::text::{self, Reading, long_marker, spill_preview};
use super::{CallResult, output, string};
use crate::canonical::Value;
use crate::shell::{Ending, Kept, Output};

const STATUS: &str = "[status: ";

/// What the session was told about one job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobReport {
    /// `None` while it runs.
    pub ending: Option<Ending>,
    /// What it printed since the last read. Only `job_output` reads.
    pub output: Option<Output>,
}

impl JobReport {
    pub fn from_read(outcome: &CallResult<'_>) -> Option<Self> {
        if let Some(value) = outcome.value
            && let (Some(job), Some(body)) = (value.get("job"), string(value, "text"))
        {
            let detail = string(job, "detail").unwrap_or_default();
            return Some(Self::with_output(
                &string(job, "status")?,
                &detail,
                &body,
                Kept::All,
            ));
        }
        let text = outcome.text(Reading::StatusAndOutput);
        let (text, kept) =
            spill_preview(&text).map_or((&*text, Kept::All), |rest| (rest, Kept::Part));
        let (body, line) = long_marker(text, STATUS)?;
        let (status, detail) = split_status(line);
        let mut report = Self::with_output(status, detail, body, kept);
        // The rendering doesn't show whether the output ended in a newline. It nearly always does.
        if let Some(output) = &mut report.output {
            let streams = [&mut output.stdout, &mut output.stderr].into_iter();
            let is_open = |stream: &&mut String| !stream.is_empty() && !stream.ends_with('\n');
            streams.filter(is_open).for_each(|stream| stream.push('\n'));
        }
        Some(report)
    }

    /// The host sends no notice for a job that the agent killed, so the request is its ending.
    pub fn from_kill(outcome: &CallResult<'_>) -> Option<Self> {
        let text = outcome.text(Reading::Status);
        if text.starts_with("requested cancellation of job ") {
            return Some(Self::without_output("killed"));
        }
        let (_, line) = text.split_once(" had already finished [status: ")?;
        line.strip_suffix(']').map(Self::without_output)
    }

    /// The completion notices in one message or a list of them, each with its job's id.
    pub fn notices(messages: Value<'_>) -> impl Iterator<Item = (String, Self)> {
        let single = messages.is_object().then_some(messages);
        single
            .into_iter()
            .chain(messages.items())
            .filter_map(Self::from_notice)
    }

    fn from_notice(message: Value<'_>) -> Option<(String, Self)> {
        // Anyone can type these words. Format 4 moved the sender from `plugin` to `kind`.
        let source = message.get("source")?;
        let sender = string(source, "kind").filter(|kind| kind != "plugin");
        sender
            .or_else(|| string(source, "plugin"))
            .filter(|sender| sender == "tool-jobs")?;
        let text = text::blocks(message.get("content")?).next()?.as_str()?;
        let (id, rest) = text.strip_prefix("background job ")?.split_once(' ')?;
        // The command is quoted first and may hold a status of its own making.
        let rest = rest.strip_suffix("]. Read its output with job_output.")?;
        let (_, line) = rest.rsplit_once(") finished [status: ")?;
        Some((id.to_owned(), Self::without_output(line)))
    }

    fn with_output(status: &str, detail: &str, body: &str, kept: Kept) -> Self {
        let (body, is_denied) = without_sandbox_notes(body);
        Self {
            ending: ending(status, detail, is_denied),
            output: Some(output::from_rendered(body, kept)),
        }
    }

    fn without_output(line: &str) -> Self {
        let (status, detail) = split_status(line);
        Self {
            ending: ending(status, detail, false),
            output: None,
        }
    }
}

fn split_status(line: &str) -> (&str, &str) {
    line.split_once(", ").unwrap_or((line, ""))
}

/// `completed` says only that the process exited. Newer hosts add sandbox notes after a semicolon.
fn ending(status: &str, detail: &str, is_denied: bool) -> Option<Ending> {
    let (cause, notes) = detail.split_once("; ").unwrap_or((detail, ""));
    Some(match status {
        "running" | "stopping" => return None,
        "completed" => {
            let code = cause
                .strip_prefix("exit code: ")
                .and_then(|code| code.parse().ok());
            exit(code, is_denied || notes.starts_with("[sandbox: "))
        }
        "killed" if cause.starts_with("signal: ") => Ending::Signalled,
        "killed" => Ending::Cancelled,
        _ => Ending::Unknown,
    })
}
