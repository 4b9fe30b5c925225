//! Tells the user when DSH has stored a turn since the ledger's last, and what to do about it.

use std::panic;
use std::thread::{self, JoinHandle};

use super::Context;
use super::places::Places;
use crate::ledger::Indexed;
use crate::ledger::record::now_ms;
use crate::query::{Filter, Labels, LogFiles, Newer, Outline, Recorded, Search};
use crate::render::text::terminal;
use crate::render::words::record;

/// How many of the latest logs a view reads. Only a home that was just copied has many that are
/// newer than the ledger and hold nothing new.
const MAX_LOGS_FOR_A_VIEW: usize = 8;

/// Lists DSH's logs on a second thread while the ledger is read. `None` for a ledger that was handed
/// over, which has nothing to do with this home's sessions.
pub struct Comparison(Option<JoinHandle<LogFiles>>);

impl Comparison {
    pub fn start(places: &Places) -> Self {
        let (folder, now) = (places.home.sessions(), now_ms());
        let list = || thread::spawn(move || LogFiles::list(&folder, now));
        Self(places.is_homes_ledger().then(list))
    }

    /// For `show` and `log`, after their output.
    pub fn warn(self, recorded: &Recorded<'_>, filter: &Filter, context: &mut Context) {
        let (ledger, labels) = (&recorded.outline, &recorded.labels);
        let found = self.find(&context.places, ledger, filter, labels, MAX_LOGS_FOR_A_VIEW);
        if let Some(Newer::Turn(turn)) = found {
            context.out.flush();
            terminal::warn(record::latest_unrecorded(&turn, record::SEE_STATUS));
        }
    }

    /// For `status`.
    pub fn problem(self, places: &Places, ledger: Option<&Indexed<'_>>) -> Option<String> {
        let (filter, mut labels) = (Filter::default(), Labels::default());
        let ledger = ledger.and_then(|ledger| Outline::of(ledger, &mut labels).ok());
        match self.find(
            places,
            &ledger.unwrap_or_default(),
            &filter,
            &labels,
            usize::MAX,
        )? {
            Newer::Turn(turn) => {
                let cause = record::why_unrecorded(&turn, &places.profiles_without_ledger());
                Some(record::latest_unrecorded(&turn, &cause))
            }
            Newer::Unreadable(fault) => {
                terminal::warn(format!(
                    "cannot tell whether DSH's latest work is recorded: {fault}"
                ));
                None
            }
        }
    }

    fn find(
        self,
        places: &Places,
        ledger: &Outline,
        filter: &Filter,
        labels: &Labels,
        max_logs: usize,
    ) -> Option<Newer> {
        let expected_from = match ledger.began_at {
            Some(_) => i64::MIN,
            None if places.layout().bytes() == 0 => places.installed_at()?,
            None => return None,
        };
        // A stored session does not say which profile ran it, so another ledger may have it.
        let limits = [filter.since, places.other_ledgers_written_at()];
        let search = Search {
            ledger,
            since: limits.into_iter().flatten().fold(expected_from, i64::max),
            admits: &|session| filter.admits(session, labels),
            max_logs,
        };
        let logs = self.0?.join();
        search.among(&logs.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }
}
