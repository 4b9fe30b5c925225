//! A ledger's turns and holes, read while it is verified, and their text in DSH's own logs.

use std::mem;

use super::pass::Pass;
use super::unrecorded::Comparison;
use super::{
    CallDigests, CodeIndex, Filter, Found, HoleCause, Item, Labels, Selection, Wanted, collect,
    look_up,
};
use crate::checks::DeclaredCheck;
use crate::dsh::home::Home;
use crate::dsh::logs::{self, Progress, Store};
use crate::ledger::{Cause, Follower, Report, Source};
use crate::turn::TurnSummary;

pub struct Recorded<'a> {
    source: &'a Source,
    follower: Follower<'a>,
    home: &'a Home,
    declared: Vec<DeclaredCheck>,
    wanted: Wanted,
    is_gated: bool,
    /// The time of the ledger's first record.
    began_at: Option<i64>,
    /// Only from readings that found no fault.
    items: Vec<Item>,
    /// How many of the items an earlier selection has covered.
    covered: usize,
    calls: CallDigests,
    labels: Labels,
}

pub struct Selected<'a> {
    pub selection: Selection<'a>,
    pub labels: &'a Labels,
    /// The stored logs that could not be read for their text.
    pub faults: Vec<logs::Fault>,
}

impl<'a> Recorded<'a> {
    pub fn new(
        source: &'a Source,
        home: &'a Home,
        declared: Vec<DeclaredCheck>,
        wanted: Wanted,
    ) -> Self {
        Self {
            source,
            follower: Follower::new(source),
            home,
            declared,
            wanted,
            is_gated: false,
            began_at: None,
            items: Vec::new(),
            covered: 0,
            calls: CallDigests::default(),
            labels: Labels::default(),
        }
    }

    /// Has each selection say which of DSH's stored turns the ledger lacks.
    pub fn compare_with_stored_turns(&mut self) {
        self.is_gated = true;
    }

    /// Verifies and takes in what is new in the ledger. After a fault nothing is taken in.
    pub fn read_on(&mut self, on_bytes: impl FnMut(u64)) -> Report {
        let (report, pass) = collect(&mut self.follower, || Pass::new(self.wanted), on_bytes);
        let Some(pass) = pass else { return report };
        if let Some(sequence) = pass.unreadable {
            return Report::of_error(
                Cause::UnknownShape(sequence).in_file(self.source.layout.active()),
            );
        }
        self.began_at = self.began_at.or(pass.began_at);
        self.items.extend(pass.items.into_iter().flatten());
        self.calls.append(pass.calls);
        for (subagent, parent) in pass.parents {
            self.labels.session_mut(subagent).parent = Some(parent);
        }
        report
    }

    /// For one who follows the ledger, and so will see the running turns end.
    pub fn drop_unfinished_turns(&mut self) {
        let is_unfinished = |item: &mut Item| {
            (item.hole()).is_some_and(|hole| hole.cause == HoleCause::UnfinishedTurn)
        };
        self.items
            .extract_if(self.covered.., is_unfinished)
            .for_each(drop);
    }

    /// The size of the ledger's files.
    pub fn bytes(&self) -> u64 {
        self.source.layout.bytes()
    }

    pub fn has_news(&self) -> bool {
        self.covered < self.items.len()
    }

    pub fn by_code(&self) -> CodeIndex<'_> {
        CodeIndex::new(&self.items, &self.labels)
    }

    /// Selects among the items that are new since the last selection.
    pub fn select(&mut self, filter: &Filter, progress: &Progress) -> Selected<'_> {
        let needs_store = self.wanted == Wanted::Text || filter.project.is_some() || self.is_gated;
        let store = if needs_store {
            Store::in_home(self.home.path())
        } else {
            Store::default()
        };
        // Who delegated to whom bears on the gates, so only the ledger may say that.
        for header in store.logs.iter().map(|log| &log.header) {
            let label = self.labels.session_mut(header.id_hash);
            label.id = Some(header.id.clone());
            label.project.clone_from(&header.cwd);
        }
        let start = mem::replace(&mut self.covered, self.items.len());
        let mut selection = filter.select_from(start, &self.items, &self.labels);
        let mut faults = Vec::new();
        if self.wanted == Wanted::Text {
            let summaries = selection.shown_summaries();
            let secret = self.source.trust.secret.as_ref().map(|(secret, _)| secret);
            let found = look_up(
                &store,
                secret,
                &self.calls,
                &self.declared,
                summaries.iter().copied(),
                progress,
            );
            label(&summaries, &found, &mut self.labels);
            faults = found.faults;
        }
        if let (true, Some(began_at)) = (self.is_gated, self.began_at) {
            let comparison =
                Comparison::new(&self.items, began_at, filter, &self.labels, &selection);
            // A ledger that was handed over has nothing to do with this home's sessions.
            if self.source.layout.active() == self.home.ledger()
                || comparison.shares_a_session(&store)
            {
                selection.unrecorded = comparison.with(store, progress);
            }
        }
        Selected {
            selection,
            labels: &self.labels,
            faults,
        }
    }
}

fn label(summaries: &[&TurnSummary], found: &Found, labels: &mut Labels) {
    for summary in summaries {
        let session = &summary.session_id_hash;
        labels.session_mut(*session).title = found.session(session).and_then(|it| it.title.clone());
        for check in &summary.checks {
            if let Some(text) = found.check(session, check) {
                labels.add_check(session, check, text);
            }
        }
    }
}
