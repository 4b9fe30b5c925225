//! A verified ledger's turns and holes, and their text in DSH's own logs.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::list::{Head, List, TurnHead};
use super::unrecorded::Comparison;
use super::{
    CallDigests, Candidate, Filter, Hole, Item, Labels, Outline, Selection, Subject, Tested,
    look_up,
};
use crate::assess::Policy;
use crate::checks::DeclaredCheck;
use crate::digest::{Digest, Digester, Secret};
use crate::dsh::home::Home;
use crate::dsh::logs::{self, Progress, Store};
use crate::ledger::{Cause, Error, Indexed, Layout, MarkKind, Report, Source};
use crate::summary::{Check, TurnSummary};
use crate::tlog::{Hash, SignedCheckpoint, Signer};
use crate::workspace;

/// One entry of a listing that passes the ledger's own lines on.
pub enum Listed<'a> {
    Summary { line: &'a str, is_signed: bool },
    Hole(&'a Hole),
}

/// What a command needs beside the summaries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Nothing,
    /// Projects, titles and commands.
    Text,
    /// The same text as [`Self::Text`], and the names of changed files, for which work trees are read.
    TextAndPaths,
}

pub struct Recorded<'a> {
    source: &'a Source,
    pub(super) home: &'a Home,
    declared: Vec<DeclaredCheck>,
    wanted: Wanted,
    last_collected_at: Option<i64>,
    /// Only from a reading that found no fault.
    ledger: Option<Indexed<'a>>,
    pub outline: Outline,
    pub labels: Labels,
    /// Summaries that the ledger did not take, and that `tested` counts all the same.
    pub unrecorded_runs: Vec<TurnSummary>,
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
            home,
            declared,
            wanted,
            last_collected_at: None,
            ledger: None,
            outline: Outline::default(),
            labels: Labels::default(),
            unrecorded_runs: Vec::new(),
        }
    }

    /// Verifies the ledger as it is now, and takes it in. After a fault nothing is taken in.
    pub fn read(&mut self, on_bytes: impl FnMut(u64)) -> Report {
        let (report, ledger) = Indexed::open(self.source, on_bytes);
        let Some(ledger) = ledger else { return report };
        self.outline = match Outline::of(&ledger, &mut self.labels) {
            Ok(outline) => outline,
            Err(sequence) => {
                let cause = Cause::UnknownShape(sequence);
                return Report::of_error(cause.in_file(self.source.layout.active()));
            }
        };
        (self.ledger, self.last_collected_at) = (Some(ledger), report.last_collected_at);
        report
    }

    /// Takes in what the ledger has gained, for one who asks again and again. `None` if it takes a
    /// [`read`](Self::read). The start of a turn shows only with the next summary or checkpoint.
    pub fn read_on(&mut self) -> Option<()> {
        let ledger = self.ledger.as_mut()?;
        let state = |ledger: &Indexed<'_>| {
            let marks = ledger.indexes().last().into_iter().flat_map(|it| &it.marks);
            let last = marks
                .rev()
                .find(|it| !matches!(it.kind, MarkKind::TurnStart { .. }));
            (ledger.checkpoint().clone(), last.map(|mark| mark.sequence))
        };
        let earlier = state(ledger);
        ledger.read_on()?;
        if state(ledger) != earlier {
            self.outline = Outline::of(ledger, &mut self.labels).ok()?;
        }
        Some(())
    }

    /// Differs between two readings if the turns, the holes or what is signed of them do.
    pub fn revision(&self) -> (Option<Hash>, u64) {
        let signed = self.checkpoint().map(|it| it.claim().root);
        (signed, self.outline.end())
    }

    /// Nothing can be selected until the next reading.
    pub fn close_files(&mut self) {
        self.ledger.iter_mut().for_each(Indexed::close_files);
    }

    pub fn checkpoint(&self) -> Option<&SignedCheckpoint> {
        self.ledger.as_ref().map(Indexed::checkpoint)
    }

    pub fn layout(&self) -> &Layout {
        &self.source.layout
    }

    pub fn secret(&self) -> Option<&'a Secret> {
        self.source.trust.secret.as_ref().map(|(secret, _)| secret)
    }

    /// They may repeat.
    pub fn sessions(&self) -> impl Iterator<Item = Digest> {
        self.ledger.iter().flat_map(Indexed::sessions)
    }

    /// The digests of all the code that the ledger names, each with a session that names it.
    pub fn codes(&self) -> impl Iterator<Item = (&Digest, &Digest)> {
        let indexes = self.ledger.iter().flat_map(Indexed::indexes);
        (indexes.flat_map(|index| &index.sessions))
            .flat_map(|session| session.codes.iter().map(|code| (code, &session.id_hash)))
    }

    fn sessions_naming(&self, hashes: &[Digest]) -> HashSet<Digest> {
        let naming = self.codes().filter(|(code, _)| hashes.contains(code));
        naming.map(|(_, session)| *session).collect()
    }

    /// The last turn has begun and has no summary yet.
    pub fn has_running_turn(&self) -> bool {
        self.outline.heads.last().is_some_and(Head::is_unfinished)
    }

    /// Whether the session's last turn has begun and has no summary yet.
    pub fn is_in_turn(&self, session: &Digest) -> bool {
        let is_its = |head: &&Head| match head {
            Head::Turn(turn) => turn.session == *session,
            Head::Hole(hole) => hole.sessions.contains(session),
        };
        let heads = self.outline.heads.iter().rev().filter(is_its);
        // The summary of the turn before may have been written after this one began.
        heads.take(2).any(Head::is_unfinished)
    }

    /// The time of the ledger's last record, if some turn has begun and has no summary.
    pub fn last_record_beside_open_turn(&self) -> Option<i64> {
        let is_open = self.outline.heads.iter().rev().any(Head::is_unfinished);
        self.last_collected_at.filter(|_| is_open)
    }

    /// The latest checkpoint and the key that signed it, if its secret is at hand.
    pub fn signer(&self) -> Option<(&SignedCheckpoint, Signer)> {
        let ledger = self.ledger.as_ref()?;
        Some((ledger.checkpoint(), ledger.signer()?))
    }

    pub fn tested(&self, candidate: &Candidate<'_>, policy: &Policy) -> Result<Tested, Error> {
        let hashes = [candidate.tree_hashes(), candidate.files_hashes()].concat();
        let naming = self.sessions_naming(&hashes);
        let items = self.with_list(|list| {
            let mut items = list.items(&list.current(|session| naming.contains(session))?)?;
            // A later turn of any other session may have failed in the same work tree, on unknown files.
            let checks = || (items.iter().filter_map(Item::summary)).flat_map(|it| &it.checks);
            let since = checks().map(|check| check.started_at).min();
            let roots = HashSet::<_>::from_iter(checks().filter_map(Check::root_hash));
            let failing = &self.sessions_naming(&Vec::from_iter(roots)) - &naming;
            let is_later =
                |turn: &TurnHead| Some(turn.ended_at) >= since && failing.contains(&turn.session);
            let later =
                (0..list.heads.len()).filter(|&it| list.heads[it].turn().is_some_and(is_later));
            items.extend(list.items(&Vec::from_iter(later))?);
            items.sort_by_key(|item| item.place);
            let runs = self.unrecorded_runs.iter().zip(list.heads.len()..);
            items.extend(runs.map(|(summary, place)| Item {
                place,
                ..Subject::Turn(Box::new(summary.clone())).into()
            }));
            Ok::<_, Error>(items)
        })?;
        let line_at = |place| {
            (place < self.outline.heads.len())
                .then(|| self.line(place))
                .transpose()
        };
        Tested::of(&items, &self.labels, candidate, policy, line_at)
    }

    /// Also returns the faults of the stored logs that were read for their text. For a gate, the
    /// selection says which of DSH's stored turns the ledger lacks.
    pub fn select(
        &mut self,
        filter: &Filter,
        progress: &Progress,
    ) -> Result<(Selection, Vec<logs::Fault>), Error> {
        let whole_store = (filter.project.is_some() || filter.is_gated).then(|| self.whole_store());
        let filter = &(whole_store.as_ref()).map_or_else(|| filter.clone(), |it| filter.among(it));
        let mut selection = self.with_list(|list| filter.select_in(list, &self.labels))?;
        let (shown, mut faults) = (selection.shown_summaries(), Vec::new());
        if self.wanted != Wanted::Nothing {
            faults = self.find_text(&shown, whole_store.as_ref(), progress)?;
        }
        if self.wanted == Wanted::TextAndPaths {
            self.find_paths(&shown);
        }
        if let Some(store) = whole_store.filter(|_| filter.is_gated) {
            let comparison = Comparison::new(&self.outline, filter, &self.labels, &selection);
            // A ledger that was handed over has nothing to do with this home's sessions.
            if self.layout().active() == self.home.ledger() || comparison.shares_a_session(&store) {
                selection.unrecorded = comparison.with(store, progress);
            }
        }
        Ok((selection, faults))
    }

    /// The ledger's own lines of the turns that [`select`](Self::select) would show. It holds one
    /// summary at a time, and parses none.
    pub fn list_lines(
        &mut self,
        filter: &Filter,
        mut take: impl FnMut(Listed<'_>),
    ) -> Result<(), Error> {
        let filter = self.among_projects(filter);
        for place in self.with_list(|list| filter.places(list, &self.labels))? {
            match &self.outline.heads[place] {
                Head::Hole(hole) => take(Listed::Hole(hole)),
                Head::Turn(turn) if turn.is_running || filter.only_flagged && !turn.is_flagged => {}
                Head::Turn(_) => take(Listed::Summary {
                    line: &self.line(place)?,
                    is_signed: self.outline.stored(place).is_signed,
                }),
            }
        }
        Ok(())
    }

    /// All that `filter` selects, with no text.
    pub fn select_all(&mut self, filter: &Filter) -> Result<Selection, Error> {
        let filter = self.among_projects(filter);
        self.with_list(|list| filter.select_in(list, &self.labels))
    }

    fn among_projects(&mut self, filter: &Filter) -> Filter {
        match filter.project {
            Some(_) => filter.among(&self.whole_store()),
            None => filter.clone(),
        }
    }

    pub(super) fn with_list<T>(&self, work: impl FnOnce(List<'_>) -> T) -> T {
        work(List {
            heads: &self.outline.heads,
            item: &|place| self.item(place),
            naming: &|hashes| self.sessions_naming(hashes),
        })
    }

    fn indexed(&self) -> &Indexed<'a> {
        self.ledger.as_ref().expect("heads come with their ledger")
    }

    fn item(&self, place: usize) -> Result<Item, Error> {
        if let Some(hole) = self.outline.heads[place].hole() {
            return Ok(Subject::Hole(hole.clone()).into());
        }
        let stored = self.outline.stored(place);
        let summary = self.indexed().summary(stored.file, &stored.extent)?;
        Ok(Item {
            is_unsigned: !stored.is_signed,
            ..Subject::Turn(summary.into()).into()
        })
    }

    fn line(&self, place: usize) -> Result<String, Error> {
        let stored = self.outline.stored(place);
        self.indexed().line(stored.file, &stored.extent)
    }

    fn whole_store(&mut self) -> Store {
        let store = Store::in_home(self.home.path());
        self.name_sessions(&store);
        store
    }

    /// Who delegated to whom bears on the gates, so only the ledger may say that.
    fn name_sessions(&mut self, store: &Store) {
        for header in store.logs.iter().map(|log| &log.header) {
            let label = self.labels.session_mut(header.id_hash);
            label.id = Some(header.id.clone());
            label.project.clone_from(&header.cwd);
        }
    }

    pub(super) fn find_text(
        &mut self,
        summaries: &[&TurnSummary],
        whole_store: Option<&Store>,
        progress: &Progress,
    ) -> Result<Vec<logs::Fault>, Error> {
        let Some(ledger) = &self.ledger else {
            return Ok(Vec::new());
        };
        let subagents = summaries
            .iter()
            .flat_map(|it| &it.checks)
            .filter_map(|it| it.session_id_hash);
        let sessions = (summaries.iter().map(|it| it.session_id_hash))
            .chain(subagents)
            .collect();
        let calls = CallDigests::of(ledger, &sessions)?;
        let store = match whole_store {
            Some(store) => store,
            None => &Store::of_sessions(self.home.path(), &sessions),
        };
        self.name_sessions(store);
        let (secret, declared, labels) = (self.secret(), &self.declared, &mut self.labels);
        let faults = look_up(store, secret, &calls, declared, summaries, labels, progress);
        Ok(faults)
    }

    /// Names the `changedPaths` of each session's own work tree, among the files that it has now.
    pub(super) fn find_paths(&mut self, summaries: &[&TurnSummary]) {
        let mut wanted = HashMap::<_, HashSet<_>>::new();
        for summary in summaries {
            let project = self
                .labels
                .session(&summary.session_id_hash)
                .project
                .clone();
            if let Some((project, tree)) = project.zip(summary.work_trees.first()) {
                wanted
                    .entry(project)
                    .or_default()
                    .extend(&tree.changed_paths);
            }
        }
        for (project, wanted) in wanted.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            let digesters = vec![Digester::for_trees(self.secret()), Digester::Plain];
            let names =
                workspace::names_of(Path::new(&project), self.home.path(), digesters, wanted);
            self.labels.add_paths(names);
        }
    }
}
