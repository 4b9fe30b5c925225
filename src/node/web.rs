//! Answers the web UI's requests for receipts, away from the host's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::{Env, Result, Task};
use serde::{Deserialize, Serialize};

use super::js_error;
use crate::checks::DeclaredCheck;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::ledger::record::now_ms;
use crate::ledger::{Cause, Fault, Known, Source};
use crate::query::{Item, Recorded, ShownTurn, Wanted};
use crate::recorder::config::Config;
use crate::render::receipt::{Notice, Receipt};

/// Far more than a page holds.
const MAX_TURNS: usize = 100_000;
/// How long a turn that has ended may take to reach the ledger. Its last sample can take seconds.
const PATIENCE_MS: i64 = 10_000;

/// Where one plugin's receipts come from.
#[derive(Clone)]
pub struct Origin {
    /// With the ledger and the secret where the plugin keeps them.
    home: Home,
    declared: Vec<DeclaredCheck>,
    /// The ledger should have each turn that ends after this.
    started_at: i64,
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    /// One for each turn that was asked about.
    receipts: Vec<Option<Receipt>>,
    /// A turn is still on its way into the ledger, so it is worth asking again.
    is_pending: bool,
}

pub struct Question {
    origin: Origin,
    request: Request,
    is_stopped: bool,
}

impl Origin {
    /// `None` if the line is switched off, or there is no ledger.
    pub fn of(config: &Config, home: &Home) -> Option<Self> {
        let evidence = config.evidence.as_ref().filter(|_| config.shows_in_web)?;
        Some(Self {
            home: (home.clone()).with_files(evidence.ledger.clone(), evidence.secret.clone()),
            declared: config.checks.clone(),
            started_at: now_ms(),
        })
    }

    pub fn question(&self, request: &str, is_stopped: bool) -> Result<Question> {
        let request: Request = serde_json::from_str(request).map_err(js_error)?;
        if request.turns.len() > MAX_TURNS {
            return Err(js_error(format!("more than {MAX_TURNS} turns")));
        }
        Ok(Question {
            origin: self.clone(),
            request,
            is_stopped,
        })
    }
}

impl Question {
    fn answer(&self) -> Answer {
        let notice = match self.read() {
            Err(fault) if fault.cause.is_damage() => Notice::Damaged,
            Err(fault) if matches!(fault.cause, Cause::NoSecret) => Notice::Stopped,
            _ if self.is_stopped => Notice::Stopped,
            Err(_) => Notice::Unreadable,
            Ok(answer) => return answer,
        };
        // Once is enough, under the latest turn.
        let turns = &self.request.turns;
        let last = (0..turns.len()).max_by_key(|&at| turns[at].turn);
        let receipts =
            (0..turns.len()).map(|at| (Some(at) == last).then(|| Receipt::of_notice(notice)));
        Answer {
            receipts: receipts.collect(),
            is_pending: false,
        }
    }

    fn read(&self) -> std::result::Result<Answer, Fault> {
        let (
            Origin {
                home,
                declared,
                started_at,
            },
            request,
        ) = (&self.origin, &self.request);
        let known = Known {
            secret: Some(home.secret()),
            ..Known::default()
        };
        let source = Source::open(&home.ledger(), known, home)?;
        let mut recorded = Recorded::new(&source, home, declared.clone(), Wanted::Nothing);
        recorded.read(|_| {}).fault.map_or(Ok(()), Err)?;
        let items =
            recorded.receipts(Digest::of_session_id(&request.session_id), &request.turns)?;
        let summaries = Vec::from_iter(items.iter().flatten().filter_map(Item::summary));
        let labels = request
            .is_open
            .then(|| recorded.labels_for(&summaries))
            .transpose()?;

        let (now, mut is_pending) = (now_ms(), false);
        let receipt = |(turn, item): (&ShownTurn, &Option<Item>)| {
            let is_expected = turn.ended_at >= *started_at && !turn.is_interrupted;
            let is_signed = item.as_ref().is_some_and(|item| !item.is_unsigned);
            if is_expected && !is_signed && now.saturating_sub(turn.ended_at) < PATIENCE_MS {
                is_pending = true;
                return None;
            }
            match item {
                Some(item) => Receipt::of_turn(item, labels),
                None => is_expected.then(|| Receipt::of_notice(Notice::NotRecorded)),
            }
        };
        let receipts = request.turns.iter().zip(&items).map(receipt).collect();
        Ok(Answer {
            receipts,
            is_pending,
        })
    }
}

impl Task for Question {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer()));
        serde_json::to_string(&answer.map_err(|_| js_error("the reader panicked"))?)
            .map_err(js_error)
    }

    fn resolve(&mut self, _: Env, output: String) -> Result<String> {
        Ok(output)
    }
}
