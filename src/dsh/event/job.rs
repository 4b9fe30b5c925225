//! Reports on background jobs: the results of `job_output` and `job_kill`, notices and settlements.

use super::shell::{exit, without_sandbox_notes};
use super::text::{self, Reading, first_line, from_last_line_with, without_spill_notice};
use super::{CallResult, is_true, output, string, terminal};
use crate::canonical::Value;
use crate::observation::{JobReport, Observation};
use crate::shell::{Ending, Kept, Output};

const STATUS: &str = "[status: ";

/// What stands before the status in a notice, and what may follow it.
const FINISHED: &str = ") finished [status: ";
const ADVICE: &str = "]. Read its output with job_output.";
const OUTPUT: &str = "]. Output:\n";
const NO_OUTPUT: &str = "]. No new output.";

pub(super) fn read(outcome: &CallResult<'_>) -> Option<JobReport> {
    if let Some(value) = outcome.value
        && let (Some(job), Some(body)) = (value.get("job"), string(value, "text"))
    {
        let detail = string(job, "detail").unwrap_or_default();
        return Some(with_output(
            &string(job, "status")?,
            &detail,
            &body,
            Kept::All,
        ));
    }
    let text = outcome.text(Reading::StatusAndOutput);
    let (text, kept) = without_spill_notice(&text);
    // The host writes a status for every read, so the last one is its own, whatever follows.
    let (body, rest) = from_last_line_with(text, &[STATUS])?;
    let line = first_line(&rest[STATUS.len()..]);
    let line = line.rsplit_once(']').map_or(line, |(inside, _)| inside);
    Some(from_rendered(
        line,
        body.strip_suffix('\n').unwrap_or(body),
        kept,
    ))
}

/// Reads what the plugin asks of the host when a job has ended: `{job, chunks, lossy}`.
pub fn ended_job(item: Value<'_>) -> Option<Observation<'_>> {
    let (job, mut output) = (item.get("job")?, Output::default());
    let mut has_gap = is_true(item, "lossy");
    for chunk in item.get("chunks")?.items() {
        has_gap |= is_true(chunk, "gapBefore");
        match string(chunk, "channel").as_deref() {
            Some("log") => {}
            Some("stderr") => output.stderr.push_str(&string(chunk, "text")?),
            _ => output.stdout.push_str(&string(chunk, "text")?),
        }
    }
    output.kept = if has_gap { Kept::End } else { Kept::All };
    let detail = string(job, "detail").unwrap_or_default();
    let report = JobReport {
        ending: ending(&string(job, "status")?, &detail, false),
        output: Some(terminal::of_job(&detail, output)),
        is_from_start: true,
    };
    Some(Observation::Jobs(vec![(string(job, "id")?.into(), report)]))
}

/// The host sends no notice for a job that the agent killed, so the request is its ending.
pub(super) fn killed(outcome: &CallResult<'_>) -> Option<JobReport> {
    let text = outcome.text(Reading::Status);
    if text.starts_with("requested cancellation of job ") {
        return Some(without_output("killed"));
    }
    let (_, rest) = text.split_once(" had already finished [status: ")?;
    Some(without_output(first_line(rest).rsplit_once(']')?.0))
}

/// Reads the data of a `job/settled` event.
pub(super) fn settlement(data: Value<'_>) -> Option<JobReport> {
    let detail = string(data, "detail").unwrap_or_default();
    let ending = match string(data, "cause").as_deref() {
        Some("kill" | "teardown") => Some(Ending::Cancelled),
        _ => ending(&string(data, "status")?, &detail, false),
    };
    Some(JobReport {
        ending,
        ..JobReport::default()
    })
}

/// The completion notices in one message or a list of them, each with its job's id.
pub(super) fn notices(messages: Value<'_>) -> Vec<(String, JobReport)> {
    let single = messages.is_object().then_some(messages);
    single
        .into_iter()
        .chain(messages.items())
        .filter_map(from_notice)
        .collect()
}

fn from_notice(message: Value<'_>) -> Option<(String, JobReport)> {
    // Anyone can type these words. Format 4 moved the sender from `plugin` to `kind`.
    let source = message.get("source")?;
    let sender = string(source, "kind").filter(|kind| kind != "plugin");
    sender
        .or_else(|| string(source, "plugin"))
        .filter(|sender| sender == "tool-jobs")?;
    let text = text::blocks(message.get("content")?).next()?.as_str()?;
    let (id, rest) = text.strip_prefix("background job ")?.split_once(' ')?;
    let statuses = rest.split(FINISHED).skip(1);
    let is_whole = |part: &&str| {
        [ADVICE, OUTPUT, NO_OUTPUT]
            .iter()
            .any(|end| part.contains(end))
    };
    // The command is quoted before the status and the output after it. Either may hold another.
    let last = statuses.clone().last()?;
    if statuses.filter(is_whole).count() > 1 && rest.contains(OUTPUT) {
        return None;
    }
    let report = if let Some((head, body)) = rest.split_once(OUTPUT)
        && let Some((_, line)) = head.rsplit_once(FINISHED)
    {
        from_rendered(line, body, Kept::All)
    } else if let Some((line, _)) = last.split_once(NO_OUTPUT) {
        from_rendered(line, "", Kept::All)
    } else {
        without_output(last.split_once(ADVICE)?.0)
    };
    Some((id.to_owned(), report))
}

fn from_rendered(line: &str, body: &str, kept: Kept) -> JobReport {
    let (status, detail) = split_status(line);
    let mut report = with_output(status, detail, body, kept);
    // The rendering doesn't show whether the output ended in a newline. It nearly always does.
    if let Some(output) = &mut report.output {
        let streams = [&mut output.stdout, &mut output.stderr].into_iter();
        let is_open = |stream: &&mut String| !stream.is_empty() && !stream.ends_with('\n');
        streams.filter(is_open).for_each(|stream| stream.push('\n'));
    }
    report
}

fn with_output(status: &str, detail: &str, body: &str, kept: Kept) -> JobReport {
    let (body, is_denied) = without_sandbox_notes(body);
    JobReport {
        ending: ending(status, detail, is_denied),
        output: Some(terminal::of_job(detail, output::from_rendered(body, kept))),
        is_from_start: false,
    }
}

fn without_output(line: &str) -> JobReport {
    let (status, detail) = split_status(line);
    JobReport {
        ending: ending(status, detail, false),
        ..JobReport::default()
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
