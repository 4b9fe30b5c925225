//! Tells the user when DSH has stored a turn since the ledger's last, and what to do about it.

use std::panic;
use std::thread::{self, JoinHandle};

use super::Context;
use super::places::Places;
use crate::ledger::Indexed;
use crate::ledger::record::now_ms;
use crate::query::{Filter, Labels, LogFiles, Newer, Outline, Recorded, Search, UnrecordedTurn};
use crate::render::text::terminal;
use crate::render::words;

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
            let missing = words::unrecorded(&turn);
            terminal::warn(format!(
                "the latest work is not recorded: {missing}. `scan` shows it, and `status` says what to do"
            ));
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
            Newer::Turn(turn) => Some(explain(&turn, places)),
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

fn explain(turn: &UnrecordedTurn, places: &Places) -> String {
    let lacking = places.profiles_without_ledger();
    let advice = if turn.has_hole {
        "DSH was killed, or the plugin could not write: see DSH's stderr".to_owned()
    } else if lacking.is_empty() {
        "The plugin did not load, or could not write. DSH's stderr says why, and so does its web chat"
            .to_owned()
    } else {
        format!(
            "The plugin is missing or switched off in: {}. Add or enable it there; if another \
             profile ran the turn, DSH's stderr says why it did not load",
            lacking.join(", ")
        )
    };
    let missing = words::unrecorded(turn);
    format!(
        "the latest work is not recorded: {missing}. {advice}. The next recorded turn clears this"
    )
}
