//! What the status of a session needs from the ledger. `assess/present.rs` has the rules.

use std::collections::HashMap;

use super::list::Head;
use super::{Candidate, Inheritance, Item, Recorded, Tested};
use crate::assess::{
    Assessed, Assessment, Bearing, Cited, EndState, Present, PresentFiles, Timeline,
};
use crate::digest::Digest;
use crate::ledger::Error;
use crate::project_file::ProjectFile;
use crate::summary::TurnSummary;

/// How far back the passes in a work tree are looked for.
const MAX_TURNS_OF_PASSES: usize = 5000;

/// Changes whenever a session gains a summary: the number of them, and the time of the last.
pub type SessionRevision = (usize, i64);

/// A session after all of its turns, the one that is running included.
#[derive(Default)]
pub struct SessionSoFar {
    pub end: Option<EndState>,
    /// The work tree that the session last worked in.
    pub root: Option<Digest>,
    /// The last summary with a check in that work tree.
    pub last_checked: Option<TurnSummary>,
    /// For each turn that a fork has copied, the session that ran it. `end` has it as the fork's own.
    inherited: HashMap<u64, Digest>,
}

/// The last pass of each command in each work tree. It reads each summary once.
#[derive(Default)]
pub struct LastPasses {
    /// The sequence of the first record that has not been read.
    next: u64,
    by_root: HashMap<Digest, HashMap<Digest, Cited>>,
}

impl SessionSoFar {
    /// The session that ran a turn, if this session is a fork that has copied the turn.
    pub fn copied_from(&self, turn: u64) -> Option<Digest> {
        self.inherited.get(&turn).copied()
    }
}

impl Recorded<'_> {
    pub fn session_revisions(&self) -> HashMap<Digest, SessionRevision> {
        let mut revisions = HashMap::<_, SessionRevision>::new();
        for turn in self.outline.heads.iter().filter_map(Head::turn) {
            let revision = revisions.entry(turn.session).or_default();
            *revision = (revision.0 + 1, turn.ended_at);
        }
        revisions
    }

    pub fn session_so_far(
        &self,
        session: Digest,
        inheritances: &[Inheritance],
    ) -> Result<SessionSoFar, Error> {
        let (mut copied, mut inherited) = (Vec::new(), HashMap::new());
        for inheritance in inheritances.iter().rev() {
            let items = self.items_of(inheritance.session)?;
            let turns = items.iter().filter_map(Item::summary);
            for turn in turns.filter(|turn| inheritance.includes(turn)) {
                inherited.insert(turn.turn, inheritance.session);
                copied.push(TurnSummary {
                    session_id_hash: session,
                    ..turn.clone()
                });
            }
        }
        let items = self.items_of(session)?;
        let summaries = || copied.iter().chain(items.iter().filter_map(Item::summary));
        let mut timeline = Timeline::of(summaries().enumerate());
        if self.holes_of(session).any(|head| !head.is_unfinished()) {
            timeline.add_hole();
        }
        let root = (summaries().rev()).find_map(|it| Some(it.work_trees.first()?.root_hash));
        let has_check = |it: &&TurnSummary| it.checks.iter().any(|it| it.root_hash() == root);
        let mut so_far = SessionSoFar {
            end: EndState::of_timeline(&timeline, &[]),
            root,
            last_checked: None,
            inherited,
        };
        so_far.last_checked = summaries().rfind(has_check).map(|turn| TurnSummary {
            session_id_hash: so_far.copied_from(turn.turn).unwrap_or(session),
            ..turn.clone()
        });
        Ok(so_far)
    }

    /// `roots` are the digests of the path of the candidate's work tree.
    pub fn present_files(
        &self,
        candidate: &Candidate<'_>,
        project: &ProjectFile,
        roots: Vec<Digest>,
        passes: &mut LastPasses,
    ) -> Result<PresentFiles, Error> {
        self.read_passes(passes)?;
        let tested = match &project.error {
            Some(error) => Tested::unreadable(error),
            None => self.tested(candidate, &Present::policy())?,
        };
        let results = tested.checks.into_iter().map(|it| Cited {
            session: it.recorded_in.session_id_hash,
            turn: it.recorded_in.turn,
            check: it.check,
        });
        let in_tree = roots.iter().filter_map(|root| passes.by_root.get(root));
        Ok(PresentFiles {
            last_passes: in_tree.flat_map(HashMap::values).cloned().collect(),
            roots,
            code: candidate.tree_hashes(),
            shortfalls: tested.shortfalls,
            results: results.collect(),
            flags: tested.flags,
            passed: tested.passed,
        })
    }

    /// A run that a status names, and the summary that lists it now. The summary of a turn that was
    /// running may have been replaced since.
    pub fn cited(&self, cited: &Cited) -> Result<Option<(TurnSummary, Assessed)>, Error> {
        let summaries = self.summaries_of_turn(cited.session, cited.turn)?;
        Ok(summaries.into_iter().rev().find_map(|summary| {
            let mut runs = Assessment::of_turn(&summary).runs.into_iter();
            let run = Assessed {
                bearing: Bearing::as_recorded(&cited.check),
                settlement: None,
                ..runs.rfind(|run| cited.is(run.check()))?
            };
            Some((summary, run))
        }))
    }

    pub(super) fn summaries_of_turn(
        &self,
        session: Digest,
        turn: u64,
    ) -> Result<Vec<TurnSummary>, Error> {
        let is_its =
            |head: &Head| (head.turn()).is_some_and(|it| (it.session, it.turn) == (session, turn));
        let heads = &self.outline.heads;
        let places = Vec::from_iter((0..heads.len()).filter(|&place| is_its(&heads[place])));
        let items = self.with_list(|list| list.items(&places))?;
        Ok(items.iter().filter_map(Item::summary).cloned().collect())
    }

    /// The turns of one session that count, and the holes of all.
    pub(super) fn items_of(&self, session: Digest) -> Result<Vec<Item>, Error> {
        self.with_list(|list| list.items(&list.current(|other| *other == session)?))
    }

    fn holes_of(&self, session: Digest) -> impl Iterator<Item = &Head> {
        let is_its =
            move |head: &&Head| head.hole().is_some_and(|it| it.sessions.contains(&session));
        self.outline.heads.iter().filter(is_its)
    }

    fn read_passes(&self, passes: &mut LastPasses) -> Result<(), Error> {
        let count = self.outline.heads.len();
        let first = self.outline.place_of(passes.next);
        for place in first.max(count.saturating_sub(MAX_TURNS_OF_PASSES))..count {
            let item = self.with_list(|list| (list.item)(place))?;
            let Some(summary) = item.summary() else {
                continue;
            };
            for check in summary.checks.iter().filter(|it| Cited::is_pass(it)) {
                let Some(tree) = &check.work_tree else {
                    continue;
                };
                let pass = Cited {
                    session: summary.session_id_hash,
                    turn: summary.turn,
                    check: check.clone(),
                };
                (passes.by_root.entry(tree.root_hash).or_default()).insert(tree.rerun_hash, pass);
            }
        }
        passes.next = self.outline.end();
        Ok(())
    }
}
