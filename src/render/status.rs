//! A session's status in DSH's web UI, and what it opens to. `lib/web/` only lays them out.

use gix::ObjectId;
use serde::Serialize;

use super::headline::{Headline, Tone};
use super::phrase::Phrase;
use super::receipt::{Link, Receipt, Row};
use super::tested::flag_of_code;
use super::words::{self, standing as say};
use crate::assess::{Assessed, CodeStatus, Present, Shortfall, Standing};
use crate::checks::Status;
use crate::digest::Digest;
use crate::query::Labels;
use crate::text::Safe;
use crate::workspace::Unseen;

const MAX_NAMED_FILES: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionStatus {
    #[serde(flatten)]
    headline: Headline,
    /// Sessions in one work tree share its status. The sidebar colours only those that brought it about.
    is_own: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    rows: Vec<Row>,
    /// What to ask of the agent, unless nothing is left to do.
    request: Option<Phrase>,
    request_label: Phrase,
    report_label: Phrase,
}

/// The session whose status is shown.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub session: Digest,
    /// A job from before this time ended with an earlier run of DSH.
    pub host_started_at: i64,
}

/// What was looked up for the details.
pub struct Findings {
    pub runs: Vec<FoundRun>,
    pub changed: Option<Changed>,
    pub head: Option<Head>,
    pub unseen: Option<Unseen>,
}

/// One of the runs of the [`Present`], as its summary has it.
pub struct FoundRun {
    pub run: Assessed,
    pub declared_command: Option<String>,
    pub is_whole: bool,
    /// The run's turn is the open session's own, or one that it has copied as a fork.
    pub is_in_chat: bool,
}

/// The paths of the files that have changed since a run.
pub enum Changed {
    Differing(Vec<String>),
    /// Known only by their times, so a file that was deleted is missing.
    Written(Vec<String>),
}

pub enum Head {
    Read(ObjectId, CodeStatus),
    Unreadable(String),
}

impl SessionStatus {
    pub fn new(present: &Present, viewer: Viewer) -> Self {
        let mut open = (present.runs.iter()).filter(|run| run.check.status == Status::Unresolved);
        let is_lost = open.all(|run| {
            run.session == viewer.session && run.check.started_at < viewer.host_started_at
        });
        let tone = match &present.standing {
            Standing::Failing { .. } | Standing::Short(Shortfall::Failed { .. }) => Tone::Bad,
            _ if !present.flags.is_empty() => Tone::Doubtful,
            Standing::Passed => Tone::Good,
            Standing::PassedInTurn(_)
            | Standing::NeverTested { .. }
            | Standing::Short(
                Shortfall::OnlyAPart(_) | Shortfall::SomeCommands(_) | Shortfall::OtherProse(_),
            ) => Tone::Plain,
            Standing::ChangedSincePass | Standing::Short(_) => Tone::Doubtful,
        };
        let parts = [say::standing(&present.standing, is_lost)].into_iter();
        let parts = parts.chain(present.flags.iter().map(say::flag));
        Self {
            headline: Headline {
                tone,
                text: Phrase::join(parts, " · ", " · "),
            },
            is_own: present.is_own,
        }
    }

    /// The last line of a chat that has no place for the status. It takes the status on where that is
    /// worse news than its own.
    pub fn carried_by(self, line: Option<Receipt>, details: Option<Details>) -> Option<Receipt> {
        let own_tone = line.as_ref().map_or(Tone::Plain, |line| line.headline.tone);
        let is_worse = match self.headline.tone {
            Tone::Bad => own_tone != Tone::Bad,
            Tone::Doubtful => matches!(own_tone, Tone::Good | Tone::Plain),
            Tone::Good | Tone::Plain => false,
        };
        if !is_worse {
            return line;
        }
        let (own_text, own_rows) = line.map(|it| (it.headline.text, it.rows)).unzip();
        let text = own_text.into_iter().chain([self.headline.text]);
        let own_rows = own_rows.flatten().into_iter().flatten();
        Some(Receipt {
            headline: Headline {
                tone: self.headline.tone,
                text: Phrase::join(text, " · ", " · "),
            },
            rows: details.map(|details| own_rows.chain(details.rows).collect()),
        })
    }
}

impl Details {
    pub const MAX_RUNS: usize = 8;

    pub fn new(present: &Present, findings: Findings, labels: &Labels) -> Self {
        let mut rows = Vec::from_iter(findings.runs.iter().map(|it| run_row(it, labels)));
        let changed = findings.changed.and_then(changed_row);
        rows.splice(rows.len().min(1)..rows.len().min(1), changed);
        let flags = (present.flags.iter()).map(|flag| flag_of_code(flag).capitalized());
        rows.extend(flags.map(|text| Row::new(Tone::Doubtful, text)));
        if let Standing::Short(why) = &present.standing {
            rows.extend(say::reason(why).map(|text| Row::new(Tone::Plain, text)));
        }
        rows.extend(findings.unseen.map(|unseen| Row {
            output: match &unseen {
                Unseen::Unreadable(cause) => Some(Safe(cause).to_string()),
                _ => None,
            },
            ..Row::new(Tone::Plain, say::unseen(&unseen))
        }));
        rows.extend(findings.head.map(head_row));
        Self {
            rows,
            request: say::request(&present.standing, &present.flags),
            request_label: say::request_label(),
            report_label: say::report_label(),
        }
    }
}

fn run_row(found: &FoundRun, labels: &Labels) -> Row {
    let (run, turn) = (&found.run, found.run.run.listed_in);
    let session = labels.session(&turn.session_id_hash);
    let link = match &session.id {
        _ if found.is_in_chat => Some(Link {
            text: say::turn_link(turn.number),
            turn: Some(turn.number),
            session_id: None,
        }),
        Some(id) if session.parent.is_none() => Some(Link {
            text: say::session_link(),
            turn: None,
            session_id: Some(id.clone()),
        }),
        _ => None,
    };
    let declared = found.declared_command.as_deref();
    let mut row = Row::of_run(run, found.is_whole, labels, declared);
    let place =
        (!found.is_in_chat).then(|| say::elsewhere(&words::local_time(run.check().started_at)));
    row.text = Phrase::join([row.text].into_iter().chain(place), " · ", " · ");
    Row { link, ..row }
}

fn changed_row(changed: Changed) -> Option<Row> {
    let (Changed::Differing(paths) | Changed::Written(paths)) = &changed;
    let text = say::changed(paths.len() as u64, matches!(changed, Changed::Differing(_)));
    let names = paths
        .iter()
        .take(MAX_NAMED_FILES)
        .map(|it| Safe(it).to_string());
    let names = names.chain((paths.len() > MAX_NAMED_FILES).then(|| "…".to_owned()));
    (!paths.is_empty()).then(|| Row {
        output: Some(Vec::from_iter(names).join("\n")),
        ..Row::new(Tone::Plain, text)
    })
}

fn head_row(head: Head) -> Row {
    match head {
        Head::Read(id, status) => {
            let tone = match status {
                CodeStatus::Passed => Tone::Good,
                CodeStatus::Failed => Tone::Bad,
                CodeStatus::Untested | CodeStatus::CannotTell => Tone::Plain,
            };
            let name = format!("HEAD {}", id.to_hex_with_len(7));
            Row::new(tone, say::commit(&name, status))
        }
        Head::Unreadable(cause) => Row {
            output: Some(Safe(cause).to_string()),
            ..Row::new(Tone::Plain, say::commit("HEAD", CodeStatus::CannotTell))
        },
    }
}
