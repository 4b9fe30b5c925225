//! Comparison of a ledger with DSH's stored session logs. `docs/audit.md` explains the verdicts.
//!
//! [`RecordedEvents`] sorts the ledger's records by session. [`audit`] then reads each stored log once,
//! recomputing its digests in step with those records.

mod compare;
mod cursor;
mod recorded;
mod report;
mod seqs;
mod spool;
mod tail;

use std::collections::{BTreeMap, HashSet};
use std::io;

pub use recorded::RecordedEvents;
pub use report::{
    Absent, Audit, AuditStatus, Cause, Counts, Finding, FindingKind, KeyProblem, SessionAudit,
    UnobservedReason, Unrecorded,
};

use crate::digest::{Digest, Secret, SessionKey};
use crate::dsh::logs::{Progress, Store, StoredLog};
use compare::Pairing;

/// What keyed digests are recomputed with.
pub enum Keys {
    /// The secret that gives the ledger's public key, so that a mismatch is never the key's fault.
    Secret(Secret),
    /// Keys that were handed over. Nothing but a matching digest says whose they are.
    Sessions(Vec<SessionKey>),
    Unavailable(KeyProblem),
}

/// What the audit answers for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AuditScope {
    /// Every session of the ledger: the store is where all of them should be.
    Ledger,
    /// Every log of the store, which someone picked out to have it checked.
    Logs,
}

/// Compares each log of `store` with the ledger.
///
/// It fails only when its temporary file does.
pub fn audit(
    mut recorded: RecordedEvents,
    store: Store,
    keys: &Keys,
    scope: AuditScope,
    progress: &Progress,
) -> io::Result<Audit> {
    recorded.check()?;
    let (mut pairings, mut unrecorded) = (Vec::new(), Vec::new());
    for log in &store.logs {
        match pair(&recorded, log) {
            Some(pairing) => {
                progress.expect(log);
                pairings.push(pairing);
            }
            None => unrecorded.push(Unrecorded {
                session_id: log.header.id.clone(),
                file: log.path.display().to_string(),
                format: log.format,
            }),
        }
    }
    let sessions = (pairings.iter())
        .map(|pairing| audit_log(pairing, keys, progress))
        .collect::<io::Result<Vec<_>>>()?;
    let absent = match scope {
        AuditScope::Ledger => absent(&recorded, &store),
        AuditScope::Logs => Vec::new(),
    };
    let compared: HashSet<Digest> = sessions.iter().map(|one| one.session_id_hash).collect();
    let is_incomplete = match scope {
        AuditScope::Ledger => absent.iter().any(|session| session.maybe_unreadable),
        AuditScope::Logs => sessions.is_empty() || !store.unreadable.is_empty(),
    };
    let statuses = sessions.iter().map(|session| session.status);
    let statuses = statuses.chain(is_incomplete.then_some(AuditStatus::CannotTell));
    Ok(Audit {
        status: statuses.max().unwrap_or(AuditStatus::Consistent),
        sessions,
        absent,
        unrecorded,
        unreadable: store.unreadable,
        tool_results_outside_comparison: (compared.iter())
            .map(|hash| recorded.sessions[hash].tool_results)
            .sum(),
    })
}

/// A migration renumbers and rewrites events, so records only fit the generation they were made of.
fn pair<'a>(recorded: &'a RecordedEvents, log: &'a StoredLog) -> Option<Pairing<'a>> {
    let session = recorded.sessions.get(&log.header.id_hash)?;
    let mut stretches: Vec<_> = (session.stretches.iter())
        .filter(|stretch| stretch.format().is_none_or(|format| format == log.format))
        .collect();
    stretches.sort_by_key(|stretch| stretch.seqs.first);
    (!stretches.is_empty()).then_some(Pairing {
        recorded,
        session,
        stretches,
        log,
    })
}

fn audit_log(pairing: &Pairing<'_>, keys: &Keys, progress: &Progress) -> io::Result<SessionAudit> {
    let problem = match keys {
        Keys::Secret(secret) => {
            let key = secret.session_key(Some(&pairing.log.header.id_hash));
            return Ok(pairing.report(pairing.compare(Some(&key), progress)?, None));
        }
        Keys::Sessions(keys) => {
            for key in keys {
                let compared = pairing.compare(Some(key), progress)?;
                if !compared.doubts_the_key() {
                    return Ok(pairing.report(compared, None));
                }
                progress.expect(pairing.log);
            }
            KeyProblem::SessionKeyDoesNotFit
        }
        Keys::Unavailable(problem) => *problem,
    };
    Ok(pairing.report(pairing.compare(None, progress)?, Some(problem)))
}

fn absent(recorded: &RecordedEvents, store: &Store) -> Vec<Absent> {
    let stored: HashSet<_> = (store.logs.iter())
        .flat_map(|log| [Some(log.format), None].map(|format| (log.header.id_hash, format)))
        .collect();
    let mut events = BTreeMap::new();
    for (&hash, session) in &recorded.sessions {
        for stretch in &session.stretches {
            if !stored.contains(&(hash, stretch.format())) {
                *events.entry((hash, stretch.format())).or_default() += stretch.events;
            }
        }
    }
    (events.into_iter())
        .map(|((session_id_hash, format), events)| Absent {
            session_id_hash,
            format,
            events,
            maybe_unreadable: store.may_hide(&session_id_hash),
        })
        .collect()
}
