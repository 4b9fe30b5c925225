//! Decides what DSH's web UI is told: a line for each turn, or one notice of why there are none.

use serde::{Deserialize, Serialize};

use crate::checks::DeclaredCheck;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::ledger::record::now_ms;
use crate::ledger::{Cause, Fault, Source};
use crate::query::{AssessedTurn, Recorded, SUMMARY_PATIENCE_MS, ShownTurn, Wanted};
use crate::recorder::{Recorder, RepairHint, Setup};
use crate::render::receipt::{Notice, Receipt, Remedy};

/// Far more than a page holds.
const MAX_TURNS: usize = 100_000;

/// Where one plugin's receipts come from.
#[derive(Clone)]
pub struct Origin {
    /// With the ledger and the secret where the plugin keeps them.
    home: Home,
    declared: Vec<DeclaredCheck>,
    /// The ledger should have each turn that ends after this.
    started_at: i64,
    hint: RepairHint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Request {
    session_id: String,
    turns: Vec<ShownTurn>,
    /// The lines were opened, so their commands and output are wanted.
    #[serde(default)]
    is_open: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BadRequest {
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("more than {MAX_TURNS} turns")]
    TooManyTurns,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    #[serde(rename_all = "camelCase")]
    Lines {
        /// One for each turn that was asked about.
        receipts: Vec<Option<Receipt>>,
        /// A turn is still on its way into the ledger, so it is worth asking again.
        is_pending: bool,
    },
    /// The page shows it once, in place of all lines.
    Notice { notice: Receipt },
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
    request: Request,
    writer: Writer,
}

impl Origin {
    /// `None` if the line or the ledger is switched off.
    pub fn of(setup: &Setup) -> Option<Self> {
        let config = &setup.config;
        let evidence = config.evidence.as_ref().filter(|_| config.shows_in_web)?;
        Some(Self {
            home: config.home.clone(),
            declared: config.checks.clone(),
            started_at: now_ms(),
            hint: RepairHint::new(setup, evidence),
        })
    }

    /// `request` is JSON. No file is touched.
    pub fn question(&self, request: &str, recorder: &Recorder) -> Result<Question, BadRequest> {
        let request: Request = serde_json::from_str(request)?;
        if request.turns.len() > MAX_TURNS {
            return Err(BadRequest::TooManyTurns);
        }
        let writer = match recorder.started() {
            Some(Err(refusal)) => Writer::Refused(refusal.clone()),
            _ if recorder.is_ledger_stopped() => Writer::Stopped,
            _ => Writer::Running,
        };
        Ok(Question {
            origin: self.clone(),
            request,
            writer,
        })
    }

    fn notice_of_refusal(&self, refusal: &str) -> Receipt {
        match RepairHint::fault_in(refusal) {
            Some(fault) => Receipt::of_notice(Notice::NeedsRepair, Some(fault), self.repair()),
            None => Receipt::of_notice(Notice::CannotStart, Some(refusal), Remedy::Correct),
        }
    }

    fn notice(&self, notice: Notice, fault: Option<&Fault>) -> Receipt {
        let remedy = match fault {
            Some(fault) if fault.cause.needs_repair() => self.repair(),
            _ => Remedy::Status(self.hint.status_command(self.home.path())),
        };
        Receipt::of_notice(notice, fault.map(Fault::to_string).as_deref(), remedy)
    }

    fn repair(&self) -> Remedy {
        Remedy::Repair(self.hint.repair_command(None))
    }
}

impl Question {
    /// Reads the ledger, and for opened lines DSH's stored log.
    pub fn answer(&self) -> Answer {
        if let Writer::Refused(refusal) = &self.writer {
            let notice = self.origin.notice_of_refusal(refusal);
            return Answer::Notice { notice };
        }
        let is_stopped = matches!(self.writer, Writer::Stopped);
        let fault = match self.lines() {
            Ok(lines) if !is_stopped => return lines,
            other => other.err(),
        };
        let notice = match fault.as_ref().map(|fault| &fault.cause) {
            Some(cause) if is_stopped && cause.needs_repair() => Notice::NeedsRepair,
            Some(Cause::NoSecret) => Notice::Stopped,
            _ if is_stopped => Notice::Stopped,
            Some(cause) if cause.is_damage() => Notice::Damaged,
            _ => Notice::Unreadable,
        };
        let notice = self.origin.notice(notice, fault.as_ref());
        Answer::Notice { notice }
    }

    fn lines(&self) -> Result<Answer, Fault> {
        let (origin, request) = (&self.origin, &self.request);
        let home = &origin.home;
        let source = Source::of_plugin(home)?;
        let mut recorded = Recorded::new(&source, home, origin.declared.clone(), Wanted::Nothing);
        recorded.read(|_| {}).fault.map_or(Ok(()), Err)?;
        let items =
            recorded.receipts(Digest::of_session_id(&request.session_id), &request.turns)?;
        let summaries = Vec::from_iter(items.iter().flatten().map(|turn| &turn.summary));
        let labels = request
            .is_open
            .then(|| recorded.labels_for(&summaries))
            .transpose()?;

        let (now, mut is_pending) = (now_ms(), false);
        let receipt = |(turn, item): (&ShownTurn, &Option<AssessedTurn>)| {
            let is_expected = turn.ended_at >= origin.started_at && !turn.is_interrupted;
            let is_signed = item.as_ref().is_some_and(|item| !item.is_unsigned);
            let is_recent = now.saturating_sub(turn.ended_at) < SUMMARY_PATIENCE_MS;
            if is_expected && !is_signed && is_recent {
                is_pending = true;
                return None;
            }
            match item {
                Some(item) => Receipt::of_turn(item, labels),
                None => is_expected.then(|| origin.notice(Notice::NotRecorded, None)),
            }
        };
        let receipts = request.turns.iter().zip(&items).map(receipt).collect();
        Ok(Answer::Lines {
            receipts,
            is_pending,
        })
    }
}
