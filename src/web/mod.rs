//! Decides what DSH's web UI is told: a line for each turn, the status of each session, or one notice
//! of why there are none. `lib/web/server.js` passes the requests on.
//!
//! One request asks for all the sessions in view, and is held until a status changes. So an idle
//! page sends nothing, and a hidden page holds no request. Past three visible pages the others ask
//! every 2 s, since a browser has only six connections to DSH.
//!
//! The plugin has no slash command, because DSH sends one with an argument to the model.

mod lines;
mod notices;
mod statuses;
mod trees;
mod worker;

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::checks::DeclaredCheck;
use crate::clock::now_ms;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::query::{Inheritance, ShownTurn};
use crate::recorder::{Recorder, RepairHint, Setup};
use crate::render::receipt::Receipt;
use crate::render::status::{Details, SessionStatus};
use worker::Worker;

/// The most turns or sessions in one request. `lib/web/client.js` keeps to it.
const MAX_ITEMS: usize = 1000;
const MAX_REQUEST_BYTES: usize = 1 << 20;

/// When the plugin was first loaded in this process.
static FIRST_LOAD: AtomicI64 = AtomicI64::new(0);

/// Where one plugin's answers come from.
#[derive(Clone)]
pub struct Origin {
    settings: Arc<Settings>,
    worker: Worker,
}

struct Settings {
    /// With the ledger and the secret where the plugin keeps them.
    home: Home,
    declared: Vec<DeclaredCheck>,
    reads_work_trees: bool,
    /// The ledger should have each turn that ends after this.
    started_at: i64,
    /// A job from before this time ended with an earlier run of DSH.
    host_started_at: i64,
    hint: RepairHint,
    /// What each fork has copied. That never changes and is slow to find, so it outlasts the thread.
    inheritances: Mutex<HashMap<Digest, Vec<Inheritance>>>,
}

#[derive(Deserialize)]
#[serde(
    tag = "ask",
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    expecting = "an object"
)]
enum Request {
    Lines(LinesRequest),
    Statuses {
        /// The sessions that are open come first. Their work trees are read more often.
        session_ids: Vec<String>,
        open_count: usize,
    },
    /// What a status opens to.
    Details {
        session_id: String,
    },
    Report {
        session_id: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LinesRequest {
    session_id: String,
    turns: Vec<ShownTurn>,
    /// The lines were opened, so their commands and output are wanted.
    #[serde(default)]
    is_open: bool,
    /// On a host with no place for the status: the turn whose line carries it.
    status_turn: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unanswered {
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("a request may name {MAX_ITEMS} turns or sessions, and have {MAX_REQUEST_BYTES} bytes")]
    TooLarge,
    #[error("the reader has stopped")]
    Stopped,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Answer {
    Lines {
        /// One for each turn that was asked about.
        receipts: Vec<Option<Receipt>>,
        /// A turn is still on its way into the ledger, so it is worth asking again.
        is_pending: bool,
    },
    Statuses {
        /// One for each session that was asked about.
        statuses: Vec<Option<SessionStatus>>,
        /// Changes when the details of an open session may have.
        revision: String,
    },
    Details(Details),
    Report {
        file_name: String,
        html: String,
    },
    /// The page shows it in place of any result.
    Notice {
        notice: Receipt,
    },
}

/// What the plugin's writer was doing when the page asked.
enum Writer {
    Running,
    Stopped,
    /// The writer refused the load, with this line for the user.
    Refused(String),
}

/// A request, with all that is needed to answer it on another thread.
pub struct Question {
    origin: Origin,
    request: Arc<Request>,
    writer: Writer,
}

impl Origin {
    /// `None` if the line or the ledger is switched off.
    pub fn of(setup: &Setup) -> Option<Self> {
        let (config, started_at) = (&setup.config, now_ms());
        let host_started_at = match setup.is_reload {
            true => FIRST_LOAD.load(Ordering::Relaxed),
            false => started_at,
        };
        FIRST_LOAD.store(host_started_at, Ordering::Relaxed);
        let evidence = config.evidence.as_ref().filter(|_| config.shows_in_web)?;
        let settings = Settings {
            home: config.home.clone(),
            declared: config.checks.clone(),
            reads_work_trees: config.reads_work_trees,
            started_at,
            host_started_at,
            hint: RepairHint::new(setup, evidence),
            inheritances: Mutex::default(),
        };
        Some(Self {
            settings: Arc::new(settings),
            worker: Worker::default(),
        })
    }

    /// `request` is JSON. No file is touched.
    pub fn question(&self, request: &str, recorder: &Recorder) -> Result<Question, Unanswered> {
        if request.len() > MAX_REQUEST_BYTES {
            return Err(Unanswered::TooLarge);
        }
        let request = serde_json::from_str(request)?;
        let items = match &request {
            Request::Lines(lines) => lines.turns.len(),
            Request::Statuses { session_ids, .. } => session_ids.len(),
            Request::Details { .. } | Request::Report { .. } => 1,
        };
        if items > MAX_ITEMS {
            return Err(Unanswered::TooLarge);
        }
        let writer = match recorder.started() {
            Some(Err(refusal)) => Writer::Refused(refusal.clone()),
            _ if recorder.is_ledger_stopped() => Writer::Stopped,
            _ => Writer::Running,
        };
        Ok(Question {
            origin: self.clone(),
            request: Arc::new(request),
            writer,
        })
    }
}

impl Question {
    /// Waits for the thread that reads the ledger.
    pub fn answer(&self) -> Result<Answer, Unanswered> {
        let Origin { settings, worker } = &self.origin;
        if let Writer::Refused(refusal) = &self.writer {
            let notice = settings.notice_of_refusal(refusal);
            return Ok(Answer::Notice { notice });
        }
        let is_stopped = matches!(self.writer, Writer::Stopped);
        let reply = worker.ask(settings, &self.request);
        let fault = match reply.ok_or(Unanswered::Stopped)? {
            Ok(answer) if !is_stopped => return Ok(answer),
            other => other.err(),
        };
        let notice = settings.notice_of_fault(fault.as_deref(), is_stopped);
        Ok(Answer::Notice { notice })
    }
}
