//! The projects, titles and commands behind summaries of the ledger.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::calls::CallDigests;
use crate::checks::DeclaredCheck;
use crate::digest::{Digest, Digester, Hashing, Label, Secret};
use crate::dsh::event::{Event, holds_text};
use crate::dsh::logs::{Fault, Problem, Progress, Store, StoredLog};
use crate::fold::{CheckText, EditText};
use crate::observation::{Position, Request};
use crate::scan::{Scanned, ScannedTurn, SessionText, replay};
use crate::summary::{Check, TurnSummary};

/// What the stored logs hold for some summaries.
#[derive(Debug, Default)]
pub struct Found {
    sessions: HashMap<Digest, FoundSession>,
    /// The first damage in each log that was needed.
    pub faults: Vec<Fault>,
}

#[derive(Debug, Default)]
struct FoundSession {
    text: Option<SessionText>,
    /// The calls that made the wanted checks.
    calls: HashMap<Position, FoundCall>,
    /// The edits of the wanted turns, by the turn's number.
    edits: HashMap<u64, Vec<EditText>>,
    /// The seqs of the events whose text is not what the ledger recorded, until their turn is taken.
    altered: Vec<u64>,
}

#[derive(Debug, Default)]
struct FoundCall {
    /// The ledger's digest of the whole call.
    recorded: Option<Digest>,
    /// The command line, if the stored call has that digest.
    line: Option<Arc<str>>,
    /// Each `invocationHash` of the ledger, and the stored invocation that has it.
    invocations: HashMap<Digest, Option<CheckText>>,
}

/// Reads the logs of the sessions that `summaries` name, subagents included, each once.
///
/// Keyed digests match nothing without the `secret`, so that only projects and titles are found.
pub fn look_up<'a>(
    store: &Store,
    secret: Option<&Secret>,
    calls: &CallDigests,
    declared: &[DeclaredCheck],
    summaries: impl IntoIterator<Item = &'a TurnSummary>,
    progress: &Progress,
) -> Found {
    let mut found = Found::default();
    for summary in summaries {
        found.want(summary, calls);
    }
    let is_needed = |log: &&StoredLog| found.sessions.contains_key(&log.header.id_hash);
    // A migration renumbers events, so an older generation may be the one that was recorded.
    let mut logs: Vec<&StoredLog> = store.logs.iter().filter(is_needed).collect();
    logs.sort_by_key(|log| log.format);
    logs.iter().for_each(|log| progress.expect(log));
    for log in logs {
        let session = found.sessions.entry(log.header.id_hash).or_default();
        let keyed = Digester::for_session(secret, Some(&log.header.id_hash));
        found
            .faults
            .extend(session.read(log, &keyed, calls, declared, progress));
    }
    found
}

impl Found {
    /// `None` for a session that has no stored log.
    pub fn session(&self, session_id_hash: &Digest) -> Option<&SessionText> {
        self.sessions.get(session_id_hash)?.text.as_ref()
    }

    /// The text of a check in a summary of this session, as far as the ledger vouches for it.
    ///
    /// `command` is the whole line where the call's digest matches. Where the ledger has no digest
    /// of the call, it is only the check's own words. `words` is empty where those do not match,
    /// as when another version of the shell analysis wrote the summary. `output` is there only if
    /// every call and result of its turn matches.
    pub fn check(&self, session_id_hash: &Digest, check: &Check) -> Option<CheckText> {
        let session = check.session_id_hash.as_ref().unwrap_or(session_id_hash);
        let call = self.sessions.get(session)?.calls.get(&place_of(check))?;
        let invocation = call.invocations.get(&check.invocation_hash)?.clone();
        let command = match call.recorded {
            Some(_) => call.line.clone()?,
            None => invocation.as_ref()?.words.join(" ").into(),
        };
        Some(CheckText {
            command,
            ..invocation.unwrap_or_default()
        })
    }

    /// Empty unless the ledger vouches for every call and result of the turn.
    pub fn edits(&self, summary: &TurnSummary) -> &[EditText] {
        let session = self.sessions.get(&summary.session_id_hash);
        (session.and_then(|it| it.edits.get(&summary.turn))).map_or(&[], Vec::as_slice)
    }

    fn want(&mut self, summary: &TurnSummary, calls: &CallDigests) {
        let session = self.sessions.entry(summary.session_id_hash).or_default();
        session.edits.entry(summary.turn).or_default();
        for check in &summary.checks {
            let hash = check.session_id_hash.unwrap_or(summary.session_id_hash);
            let session = self.sessions.entry(hash).or_default();
            let call = session.calls.entry(place_of(check)).or_default();
            call.recorded = calls.get(&hash, place_of(check));
            call.invocations.insert(check.invocation_hash, None);
        }
    }
}

impl FoundSession {
    /// Returns the first damage, and reads on past it.
    fn read(
        &mut self,
        log: &StoredLog,
        keyed: &Digester,
        digests: &CallDigests,
        declared: &[DeclaredCheck],
        progress: &Progress,
    ) -> Option<Fault> {
        self.altered.clear();
        let (session, mut damage) = (RefCell::new(self), None);
        let mut inspect = |event: &Event<'_>| {
            if holds_text(&event.kind) {
                (session.borrow_mut()).take_text(event, digests, &log.header.id_hash, keyed);
            }
        };
        let text = replay(
            log,
            declared,
            progress,
            &mut inspect,
            |scanned| match scanned {
                Scanned::Turn(turn) => session.borrow_mut().take_turn(*turn, keyed),
                Scanned::Fault(fault) => damage = Some(fault),
            },
        );
        session.into_inner().text = Some(text);
        // An absent event is for `audit` to report.
        damage.filter(|fault| !matches!(fault.problem, Problem::OutOfSequence { .. }))
    }

    fn take_text(
        &mut self,
        event: &Event<'_>,
        digests: &CallDigests,
        session: &Digest,
        keyed: &Digester,
    ) {
        let place = event.position();
        let is_recorded = digests.get(session, place).is_some_and(|recorded| {
            digester_of(recorded, keyed).digest(Label::EventData, event.data) == recorded
        });
        self.altered.extend((!is_recorded).then_some(event.seq));
        if let Some(call) = self.calls.get_mut(&place).filter(|_| is_recorded) {
            call.line = command_line(event);
        }
    }

    fn take_turn(&mut self, turn: ScannedTurn, keyed: &Digester) {
        let (end, summary) = (turn.summary.turn_end_seq, turn.summary);
        let is_altered = (self.altered.iter()).any(|seq| end.is_none_or(|end| *seq <= end));
        self.altered.retain(|seq| Some(*seq) > end);
        if let Some(edits) = self.edits.get_mut(&summary.turn).filter(|_| !is_altered) {
            *edits = turn.edits;
        }
        for (check, mut text) in summary.checks.iter().zip(turn.checks) {
            text.output.take_if(|_| is_altered);
            let Some(call) = self.calls.get_mut(&place_of(check)) else {
                continue;
            };
            for digester in [keyed, &Digester::Plain] {
                if let Some(wanted) = call.invocations.get_mut(&text.invocation_hash(digester)) {
                    *wanted = Some(text.clone());
                }
            }
        }
    }
}

fn place_of(check: &Check) -> Position {
    Position {
        seq: check.call_seq,
        time: check.started_at,
    }
}

/// The hashing mode can change between two runs of DSH, so each digest says which it used.
fn digester_of(recorded: Digest, keyed: &Digester) -> &Digester {
    match recorded.hashing() {
        Hashing::Keyed => keyed,
        Hashing::Plain => &Digester::Plain,
    }
}

fn command_line(event: &Event<'_>) -> Option<Arc<str>> {
    match event.tool_call()?.read().request {
        Request::Command(request) => Some(request.line.into()),
        _ => None,
    }
}
