//! A ledger's turns and gaps, read while it is verified.

use std::collections::HashMap;

use super::terminal;
use crate::digest::Digest;
use crate::ledger::{Cause, Follower, Line, Record, Report, Source};
use crate::view::{Item, Labels, Subject};

/// The bar reads the clock at each step, which would cost more than checking a record.
const PROGRESS_STEP_BYTES: u64 = 1 << 20;

/// What one reading found.
#[derive(Default)]
struct Recorded {
    items: Vec<Item>,
    /// The session that delegated to each subagent.
    parents: HashMap<Digest, Digest>,
    /// The first summary or gap in a shape that this version does not know.
    unreadable: Option<u64>,
}

pub struct Reader<'a> {
    source: &'a Source,
    follower: Follower<'a>,
    keeps_records: bool,
    is_first_reading: bool,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, keeps_records: bool) -> Self {
        Self {
            source,
            follower: Follower::new(source),
            keeps_records,
            is_first_reading: true,
        }
    }

    /// The items that are new since the last reading. If the report has a fault there are none.
    pub fn read_on(&mut self, labels: &mut Labels) -> (Report, Vec<Item>) {
        let bar = (std::mem::take(&mut self.is_first_reading))
            .then(|| terminal::progress("verifying", self.source.layout.bytes()));
        let mut unshown = 0;
        let (mut report, recorded) = self.follower.read_on(Recorded::default, |recorded, line| {
            recorded.take(line, self.keeps_records);
            unshown += line.length() as u64;
            if let Some(bar) = bar.as_ref().filter(|_| unshown >= PROGRESS_STEP_BYTES) {
                bar.inc(std::mem::take(&mut unshown));
            }
        });
        if let (None, Some(sequence)) = (&report.fault, recorded.unreadable) {
            let cause = format!("record {sequence} has a shape that this version does not know");
            report = Report::of_error(Cause::Unreadable(cause).in_file(self.source.layout.active()));
        }
        if report.fault.is_some() {
            return (report, Vec::new());
        }
        for (subagent, parent) in recorded.parents {
            labels.session_mut(subagent).parent = Some(parent);
        }
        (report, recorded.items)
    }
}

impl Recorded {
    fn take(&mut self, line: &Line<'_>, keeps_record: bool) {
        if !matches!(line.kind(), "turn-summary" | "gap" | "session") {
            return;
        }
        let subject = match line.record() {
            Some(Record::TurnSummary(summary)) => Subject::Turn(summary),
            Some(Record::Gap(gap)) => Subject::Gap {
                collected_at: line.collected_at,
                gap,
            },
            Some(Record::Session(session)) => {
                let parent = session.parent_session_id_hash.filter(|_| session.subagent);
                (self.parents).extend(parent.map(|parent| (session.session_id_hash, parent)));
                return;
            }
            _ => {
                self.unreadable.get_or_insert(line.sequence);
                return;
            }
        };
        self.items.push(Item {
            subject,
            is_unsigned: !line.signed,
            record: keeps_record.then(|| line.text().to_owned()),
        });
    }
}
