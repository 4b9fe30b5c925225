//! What a verification found.

use std::collections::BTreeSet;

use serde::Serialize;

use super::trust::{Trust, TrustedKey};
use super::walker::Walked;
use crate::identifier::MaybeKnown;
use crate::ledger::record::{FileDigest, GapReason, LogId};
use crate::ledger::{Error, Fault, Line, Record, Witnessed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Intact,
    /// Sound, but for what a crash left after the last record.
    TornTail,
    Damaged,
    /// Sound, but begun by a repair: an earlier chain was set aside.
    Restarted,
    #[default]
    Unverifiable,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub status: Status,
    /// How many records were read and found sound, up to the fault if there is one.
    pub records: u64,
    /// Set exactly when the status is `damaged` or `unverifiable`. Nothing read is then vouched for.
    pub fault: Option<Fault>,
    pub log_id: Option<LogId>,
    pub trusted_key: Option<TrustedKey>,
    /// How many records the ledger's own checkpoint covers, pruned ones included.
    pub checkpoint_size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub witnessed: Vec<Witnessed>,
    /// How many of the last records no checkpoint covers.
    pub unsigned: u64,
    /// How many of the first records were pruned.
    pub pruned: u64,
    pub segments: u64,
    pub torn_tail: bool,
    pub restarted_from: Option<Vec<LogId>>,
    pub gaps: Vec<GapNote>,
    pub recoveries: Vec<RecoveryNote>,
    /// Writers with an `open` record and no `close`: they crashed, or are still running.
    pub unclosed_instances: BTreeSet<String>,
    pub last_collected_at: Option<i64>,
}

#[derive(Debug, Serialize)]
pub struct GapNote {
    pub sequence: u64,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summaries: Option<u64>,
    pub reason: MaybeKnown<GapReason>,
}

#[derive(Debug, Serialize)]
pub struct RecoveryNote {
    pub sequence: u64,
    pub files: Vec<FileDigest>,
}

impl Report {
    pub fn of_error(error: Error) -> Self {
        Self::default().with_fault(error)
    }

    /// For a file that has no checkpoint by design.
    pub fn of_unsigned_file(records: u64, torn_tail: bool, result: Result<(), Error>) -> Self {
        let report = Self {
            status: if torn_tail {
                Status::TornTail
            } else {
                Status::Intact
            },
            records,
            unsigned: records,
            torn_tail,
            ..Self::default()
        };
        match result {
            Ok(()) => report,
            Err(error) => report.with_fault(error),
        }
    }

    pub(crate) fn take(&mut self, line: &Line<'_>) {
        if self.records == 0 {
            self.pruned = line.sequence;
        }
        self.records += 1;
        self.unsigned += u64::from(!line.signed);
        self.last_collected_at = Some(line.collected_at);
        let sequence = line.sequence;
        match line.kind() {
            "segment" => self.segments += 1,
            "open" => drop(self.unclosed_instances.insert(line.instance().to_owned())),
            "close" => drop(self.unclosed_instances.remove(line.instance())),
            "gap" | "recovery" => match line.record() {
                Some(Record::Gap(gap)) => self.gaps.push(GapNote {
                    sequence,
                    count: gap.count,
                    summaries: gap.summaries,
                    reason: gap.reason,
                }),
                Some(Record::Recovery(recovery)) => self.recoveries.push(RecoveryNote {
                    sequence,
                    files: recovery.files,
                }),
                _ => {}
            },
            _ => {}
        }
    }

    pub(crate) fn with_fault(self, error: Error) -> Self {
        let fault = Fault::from(error);
        Self {
            status: if fault.cause.is_damage() {
                Status::Damaged
            } else {
                Status::Unverifiable
            },
            fault: Some(fault),
            ..self
        }
    }

    pub(crate) fn with_end(self, walked: &Walked, trust: &Trust) -> Self {
        let Walked { position, debris } = walked;
        let identity = &position.chain.identity;
        let status = if identity.restarted_from.is_some() && !trust.names(identity) {
            Status::Restarted
        } else if debris.is_some() {
            Status::TornTail
        } else {
            Status::Intact
        };
        Self {
            status,
            log_id: Some(identity.log_id.clone()),
            trusted_key: Some(TrustedKey {
                key: identity.key.clone(),
                source: position.key_source,
            }),
            checkpoint_size: Some(position.checkpoint.claim().size),
            witnessed: trust.witnessed(&identity.log_id),
            torn_tail: debris.is_some(),
            restarted_from: identity.restarted_from.clone(),
            ..self
        }
    }
}
