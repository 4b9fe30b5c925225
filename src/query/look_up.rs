//! The titles, commands and edits behind summaries of the ledger, from DSH's stored logs.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Labels;
use crate::checks::DeclaredCheck;
use crate::digest::{Digest, Digester, Hashing, Label, Secret};
use crate::dsh::event::{Event, holds_text};
use crate::dsh::logs::{Fault, Problem, Progress, Store, StoredLog};
use crate::fold::{CheckText, Ended};
use crate::ledger::record::event_type_in;
use crate::ledger::{Error, Indexed, Record};
use crate::observation::{Position, Request};
use crate::scan::{Scanned, replay};
use crate::summary::{Check, TurnSummary};

/// The ledger's digests of tool calls and their results. A check's `invocationHash` covers only its
/// own words, so it takes these to vouch for the commands around them, for output and for paths.
#[derive(Debug, Default)]
pub struct CallDigests(HashMap<(Digest, Position), Digest>);

impl CallDigests {
    pub fn of(ledger: &Indexed<'_>, sessions: &HashSet<Digest>) -> Result<Self, Error> {
        let mut digests = HashMap::new();
        let has_text = |line: &str| event_type_in(line).is_some_and(holds_text);
        ledger.records_of(sessions, has_text, |line| {
            if let Some(Record::SessionEvent(call)) = line.record() {
                let place = Position {
                    seq: call.event_seq,
                    time: call.event_time,
                };
                digests.insert((call.session_id_hash, place), call.event_data_hash);
            }
        })?;
        Ok(Self(digests))
    }
}

/// What is looked for in the log of one session.
#[derive(Default)]
struct Wanted<'a> {
    /// By the position of their call.
    checks: HashMap<Position, Vec<&'a Check>>,
    /// The numbers of the turns whose edits are wanted.
    turns: HashSet<u64>,
}

/// Gives `labels` the text of `summaries`, as far as the ledger vouches for it, and returns the first
/// damage in each log. It reads the logs of the sessions that they name, subagents included, each once.
///
/// A check's `command` is the whole line where the call's digest matches. Where the ledger has no digest
/// of the call, it is only the check's own words. `words` is empty where those do not match, as when
/// another version of the shell analysis wrote the summary. A turn's output and edits are given only if
/// all its calls and results match. Keyed digests match nothing without the `secret`.
pub fn look_up(
    store: &Store,
    secret: Option<&Secret>,
    calls: &CallDigests,
    declared: &[DeclaredCheck],
    summaries: &[&TurnSummary],
    labels: &mut Labels,
    progress: &Progress,
) -> Vec<Fault> {
    let mut wanted = HashMap::<Digest, Wanted<'_>>::new();
    for summary in summaries {
        let own = summary.session_id_hash;
        wanted.entry(own).or_default().turns.insert(summary.turn);
        for check in &summary.checks {
            let caller = wanted.entry(check.session_id_hash.unwrap_or(own));
            let call = caller.or_default().checks.entry(place_of(check));
            call.or_default().push(check);
        }
    }
    let is_needed = |log: &&StoredLog| wanted.contains_key(&log.header.id_hash);
    // A migration renumbers events, so an older generation may be the one that was recorded.
    let mut logs: Vec<&StoredLog> = store.logs.iter().filter(is_needed).collect();
    logs.sort_by_key(|log| log.format);
    logs.iter().for_each(|log| progress.expect(log));
    let mut faults = Vec::new();
    for log in logs {
        let session = log.header.id_hash;
        let reading = RefCell::new(Reading {
            session,
            keyed: Digester::for_session(secret, Some(&session)),
            calls,
            wanted: &wanted[&session],
            labels,
            altered: Vec::new(),
        });
        let mut inspect = |event: &Event<'_>| reading.borrow_mut().take_event(event);
        let visit = |scanned| match scanned {
            Scanned::Turn(turn) => reading.borrow_mut().take_turn(turn.ended),
            // An absent event is for `audit` to report.
            Scanned::Fault(fault) if matches!(fault.problem, Problem::OutOfSequence { .. }) => {}
            Scanned::Fault(fault) => faults.push(fault),
        };
        let title = replay(log, declared, progress, &mut inspect, visit);
        labels.session_mut(session).title = title;
    }
    faults
}

/// One pass over one log.
struct Reading<'a> {
    session: Digest,
    keyed: Digester,
    calls: &'a CallDigests,
    wanted: &'a Wanted<'a>,
    labels: &'a mut Labels,
    /// The seqs of the events whose text is not what the ledger recorded, until their turn is taken.
    altered: Vec<u64>,
}

impl Reading<'_> {
    fn take_event(&mut self, event: &Event<'_>) {
        if !holds_text(&event.kind) {
            return;
        }
        // The hashing mode can change between two runs of DSH, so each digest says which it used.
        let matches = |recorded: &Digest| {
            let digester = match recorded.hashing() {
                Hashing::Keyed => &self.keyed,
                Hashing::Plain => &Digester::Plain,
            };
            digester.digest(Label::EventData, event.data) == *recorded
        };
        if !(self.calls.0.get(&(self.session, event.position()))).is_some_and(matches) {
            self.altered.push(event.seq);
        } else if let Some(checks) = self.wanted.checks.get(&event.position())
            && let Some(command) = command_line(event)
        {
            let line = CheckText {
                command,
                ..CheckText::default()
            };
            (checks.iter()).for_each(|it| self.labels.add_check(&self.session, it, line.clone()));
        }
    }

    fn take_turn(&mut self, turn: Ended) {
        let (end, summary) = (turn.summary.turn_end_seq, turn.summary);
        let is_altered = (self.altered.iter()).any(|seq| end.is_none_or(|end| *seq <= end));
        self.altered.retain(|seq| Some(*seq) > end);
        if !is_altered && self.wanted.turns.contains(&summary.turn) {
            self.labels.set_edits(&summary, turn.edits);
        }
        for (place, mut text) in summary.checks.iter().map(place_of).zip(turn.checks) {
            text.output.take_if(|_| is_altered);
            text.excerpt.take_if(|_| is_altered);
            let has_call = self.calls.0.contains_key(&(self.session, place));
            for check in self.wanted.checks.get(&place).into_iter().flatten() {
                let matches = |digester| text.invocation_hash(digester) == check.invocation_hash;
                let command = match has_call {
                    true => (self.labels.check(&self.session, check)).map(|it| it.command.clone()),
                    false => Some(text.words.join(" ").into()),
                };
                if let Some(command) = command
                    && [&self.keyed, &Digester::Plain].into_iter().any(matches)
                {
                    let found = CheckText {
                        command,
                        ..text.clone()
                    };
                    self.labels.add_check(&self.session, check, found);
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

fn command_line(event: &Event<'_>) -> Option<Arc<str>> {
    match event.tool_call()?.read().request {
        Request::Command(request) => Some(request.line.into()),
        _ => None,
    }
}
