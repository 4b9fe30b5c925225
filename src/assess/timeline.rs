//! The runs of one session in the order of their starts, and what its turns did to the code.
//!
//! Only this file knows that a turn may have several summaries, that a job is reported again when it
//! ends, that a subagent's checks are heard of late, and which fields an older release lacks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::standing;
use super::unchecked::UncheckedEdits;
use crate::checks::Status;
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::summary::{Check, Flag, TurnSummary, WorkTree, Writes};

/// A timeline that drops runs keeps this many aliases of code at most.
const MAX_KEPT_ALIASES: usize = 256;

/// One run of a check. A job that two summaries report is one run.
#[derive(Clone, Debug)]
pub struct Run {
    /// The last report of the run.
    pub check: Arc<Check>,
    /// The summary that holds that report.
    pub listed_in: TurnRef,
    /// The report's index among that summary's checks.
    pub(super) index: usize,
    /// The [`TurnRef::position`] of the first summary that listed the run.
    pub(super) first_position: u64,
    /// The code at the end of the turn that lists the run, unless the check was stale by then.
    pub(super) end_code: Option<Digest>,
    /// The code at the end of the turn that lists the run, stale or not.
    pub(super) turn_code: Option<Digest>,
    /// The turn that lists the run also edited files outside every work tree.
    pub(super) has_outside_edits: bool,
    /// How many steps that may write the session had taken before the run, where that is known.
    pub(super) writes_before: Option<Writes>,
    /// For a failure on unknown files: the roots of the work trees that those may be of.
    pub(super) unknown_files_in: Vec<Digest>,
}

/// Names a summary.
#[derive(Clone, Copy, Debug)]
pub struct TurnRef {
    pub session_id_hash: Digest,
    pub number: u64,
    pub ended_at: i64,
    /// The summary's place in the list that it was taken from.
    pub place: usize,
    /// Counts the summaries of the timeline, from 1.
    pub(super) position: u64,
}

/// Equal in each report of one run, also in a subagent's summary and in its parent's: the session
/// that made the call, the seq and time of the call, and the invocation in it.
pub(super) type RunId = (Digest, u64, i64, Digest);

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(super) runs: Vec<Run>,
    /// The runs from this index on were listed while a subagent went on working.
    first_concurrent: usize,
    /// The highest seq of a listed call of the session's own.
    last_call_seq: Option<u64>,
    pub(super) last_turn: Option<LastTurn>,
    pub(super) code: CodeHistory,
    pub(super) unchecked: UncheckedEdits,
    /// The flags of earlier turns that nothing clears.
    pub(super) lasting_flags: Vec<MaybeKnown<Flag>>,
    pub(super) writes: Writes,
    /// A turn may have written in a work tree that could not be read, and no turn has read it since.
    pub(super) has_unread_writes: bool,
    pub(super) edited_files: u64,
}

#[derive(Clone, Debug)]
pub(super) struct LastTurn {
    pub name: TurnRef,
    pub outcome: Identifier,
    pub open_subagents: u64,
    /// The number of the turn from which on every turn has left a subagent at work.
    pub subagents_open_since: Option<u64>,
    pub is_cut_off: bool,
}

/// What the summaries say of the code. A position is a [`TurnRef::position`], or 0 for never.
#[derive(Clone, Debug, Default)]
pub(super) struct CodeHistory {
    pub last_edit: u64,
    /// The position of the last edit, checkout or change by someone else.
    pub last_change: u64,
    pub last_outside_edit: u64,
    pub last_prose_edit: u64,
    /// The root of the session's own work tree.
    pub own_root: Option<Digest>,
    /// The code of the session's own work tree, unless a turn has changed that tree without reading it.
    pub own_code: Option<Digest>,
    /// By a work tree's root.
    pub last_read: HashMap<Digest, TreeReading>,
    /// By the files of a check, the `filesHash` of each turn's end that its writer found to be the same.
    pub same_files: HashMap<Digest, HashSet<Digest>>,
    /// By each code on which a turn ended: the position of the last such turn, and the work tree.
    pub last_ended_on: HashMap<Digest, (u64, Digest)>,
    /// Each code that only the output of checks, or tidying up, sets apart from an earlier code.
    aliases: HashMap<Digest, Digest>,
}

/// A work tree at the end of the last turn that read it.
#[derive(Clone, Debug)]
pub(super) struct TreeReading {
    pub position: u64,
    pub code: Digest,
    /// The work tree's `filesHash` and `sameFiles`.
    pub files: Vec<Digest>,
    checked_out_at: Option<i64>,
}

impl Run {
    pub(super) fn id(&self) -> RunId {
        let check = &self.check;
        let caller = check
            .session_id_hash
            .unwrap_or(self.listed_in.session_id_hash);
        (
            caller,
            check.call_seq,
            check.started_at,
            check.invocation_hash,
        )
    }

    /// The digests of the code that the run was on, and of the code at its turn's end if only the
    /// output of checks came between.
    pub(super) fn codes(&self) -> impl Iterator<Item = Digest> {
        self.check.tree_hashes().chain(self.end_code)
    }

    /// The time by which the run had ended. Earlier releases noted only the end of its turn.
    pub(super) fn ended_by(&self) -> i64 {
        self.check.finished_at.unwrap_or(self.listed_in.ended_at)
    }

    /// The runs that a summary lists. `own_code` stands in for a check outside every work tree.
    pub(super) fn all_in(
        summary: &TurnSummary,
        listed_in: TurnRef,
        own_code: Option<Digest>,
    ) -> impl Iterator<Item = Self> {
        (summary.checks.iter().enumerate()).map(move |(index, check)| {
            let mut trees = summary.work_trees.iter();
            let tree = trees.find(|tree| Some(tree.root_hash) == check.root_hash());
            let turn_code = tree.map(|tree| tree.tree_hash).or(own_code);
            Self {
                check: Arc::new(check.clone()),
                listed_in,
                index,
                first_position: listed_in.position,
                end_code: turn_code.filter(|_| !check.stale),
                turn_code,
                has_outside_edits: summary.outside_edits > 0,
                writes_before: check.writes_before,
                unknown_files_in: summary.roots_of_unknown_files(check),
            }
        })
    }
}

impl TurnRef {
    pub(super) fn of(summary: &TurnSummary, place: usize, position: u64) -> Self {
        Self {
            session_id_hash: summary.session_id_hash,
            number: summary.turn,
            ended_at: summary.ended_at,
            place,
            position,
        }
    }
}

impl Timeline {
    /// From the summaries of one session in the order in which they were written, each with its
    /// place in the caller's list.
    pub fn of<'a>(summaries: impl IntoIterator<Item = (usize, &'a TurnSummary)>) -> Self {
        let mut summaries = Vec::from_iter(summaries);
        let mut counts = standing(summaries.iter().map(|(_, summary)| *summary)).into_iter();
        summaries.retain(|_| counts.next() == Some(true));
        summaries.sort_by_key(|(_, summary)| summary.turn);
        let mut timeline = Self::default();
        for (place, summary) in summaries {
            timeline.push(summary, place);
        }
        timeline
    }

    /// `None` until the timeline has a turn.
    pub fn session(&self) -> Option<Digest> {
        Some(self.last_turn.as_ref()?.name.session_id_hash)
    }

    /// The code of each work tree of the session, as its last turn there left it.
    pub fn last_codes(&self) -> Vec<Digest> {
        self.code
            .last_read
            .values()
            .map(|reading| reading.code)
            .collect()
    }

    /// The digests of all the files of those work trees.
    pub(super) fn last_files(&self) -> Vec<Digest> {
        let readings = self.code.last_read.values();
        readings
            .flat_map(|reading| &reading.files)
            .copied()
            .collect()
    }

    /// Records that the ledger has a hole where a turn of the session may be.
    pub fn add_hole(&mut self) {
        self.lasting_flags.push(Flag::Incomplete.into());
    }

    /// The last report of a run that was unfinished in an earlier summary.
    pub(super) fn last_report(&self, unfinished: &Run) -> Option<&Run> {
        self.runs.iter().rfind(|run| run.id() == unfinished.id())
    }

    /// Takes in the session's next summary, and returns its position.
    pub(super) fn push(&mut self, summary: &TurnSummary, place: usize) -> u64 {
        let position = self.last_turn.as_ref().map_or(0, |last| last.name.position) + 1;
        let name = TurnRef::of(summary, place, position);
        let checkouts = (summary.work_trees.iter()).filter(|tree| self.code.follows_checkout(tree));
        self.writes.other_changes = self
            .writes
            .other_changes
            .saturating_add(checkouts.count() as u64);
        self.code.push(summary, position);
        let runs = Run::all_in(summary, name, self.code.own_code).map(|run| Run {
            writes_before: run.writes_before.map(|in_turn| self.writes.plus(in_turn)),
            ..run
        });
        let runs = Vec::from_iter(runs);
        let last_call_seq = self.last_call_seq;
        (self.unchecked).push(summary, |check| !may_be_known(check, last_call_seq));
        self.place(runs, summary);

        self.writes = self.writes.plus(summary.writes());
        self.has_unread_writes = !summary.unread_work_trees.is_empty()
            && (self.has_unread_writes || summary.writes() != Writes::default());
        let edited_files = summary.work_trees.iter().map(|tree| tree.edited_files);
        self.edited_files = edited_files.fold(self.edited_files, u64::saturating_add);
        let is_incomplete = summary.has(Flag::Incomplete) || summary.omitted_checks > 0;
        // Nothing says what would clear a flag of a later version, so such a flag lasts.
        let unknown = summary.flags.iter().filter(|flag| flag.known().is_none());
        let lasting = (unknown.cloned()).chain(is_incomplete.then_some(Flag::Incomplete.into()));
        self.lasting_flags.extend(lasting);
        self.lasting_flags.sort();
        self.lasting_flags.dedup();
        let open_since = self
            .last_turn
            .as_ref()
            .and_then(|last| last.subagents_open_since);
        self.last_turn = Some(LastTurn {
            subagents_open_since: (summary.open_subagents > 0)
                .then(|| open_since.unwrap_or(summary.turn)),
            name,
            outcome: summary.outcome.clone(),
            open_subagents: summary.open_subagents,
            is_cut_off: summary.has(Flag::CutOff),
        });
        position
    }

    /// Puts the runs of a summary in their places among those of earlier summaries.
    fn place(&mut self, runs: Vec<Run>, summary: &TurnSummary) {
        let (earlier_count, last_call_seq) = (self.runs.len(), self.last_call_seq);
        let mut added = 0;
        let mut may_be_older = true;
        for run in runs {
            let check = Arc::clone(&run.check);
            let is_own = check.session_id_hash.is_none();
            // One command line may hold the same invocation twice, so each report is replaced once.
            let is_earlier_report = |earlier: &&mut Run| {
                earlier.listed_in.position < run.listed_in.position && earlier.id() == run.id()
            };
            if may_be_known(&check, last_call_seq)
                && let Some(earlier) = self.runs.iter_mut().find(is_earlier_report)
            {
                *earlier = Run {
                    first_position: earlier.first_position,
                    writes_before: earlier.writes_before,
                    ..run
                };
                continue;
            }
            may_be_older &= !is_own;
            // The first release did not write `overtaken_by`. There, only an edit before a subagent's
            // pass and none after it shows that it followed the failures that were listed meanwhile.
            let is_fix = summary.edits > 0 && !check.stale;
            let index = match check.overtaken_by {
                Some(count) => earlier_count.saturating_sub(count) + added,
                None if may_be_older && check.counts_as() == Status::Succeeded && !is_fix => {
                    self.first_concurrent + added
                }
                None => self.runs.len(),
            };
            self.runs.insert(index, run);
            added += 1;
            self.last_call_seq = self.last_call_seq.max(is_own.then_some(check.call_seq));
        }
        if summary.open_subagents == 0 {
            self.first_concurrent = self.runs.len();
        }
    }

    /// Keeps the runs for which `is_kept` gives true.
    pub(super) fn keep_runs(&mut self, mut is_kept: impl Iterator<Item = bool>) {
        self.runs.retain(|_| is_kept.next() == Some(true));
        self.runs.shrink_to_fit();
        self.first_concurrent = self.runs.len();
        self.code.same_files = HashMap::new();
        self.code.last_ended_on = HashMap::new();
        if self.code.aliases.len() > MAX_KEPT_ALIASES {
            self.code.aliases.clear();
        }
    }
}

/// Whether a check may have begun before the turn that lists it: a subagent's, or a job's.
fn may_be_known(check: &Check, last_call_seq: Option<u64>) -> bool {
    check.session_id_hash.is_some() || Some(check.call_seq) <= last_call_seq
}

impl CodeHistory {
    fn push(&mut self, summary: &TurnSummary, position: u64) {
        let trees = &summary.work_trees;
        if summary.edits > 0 || trees.iter().any(|tree| tree.edited_files > 0) {
            (self.last_edit, self.last_change) = (position, position);
        } else if summary.other_changes > 0 || summary.changed_files() > 0 {
            self.last_change = position;
        }
        if summary.outside_edits > 0 {
            self.last_outside_edit = position;
        }
        if summary.prose_edits > 0 {
            self.last_prose_edit = position;
        }
        if summary.tree_hash.is_some() {
            self.own_root = trees.first().map(|tree| tree.root_hash);
        }
        let is_unchanged = summary.edits == 0 && summary.other_changes == 0;
        self.own_code = summary.tree_hash.or(self.own_code.filter(|_| is_unchanged));
        for tree in trees {
            if let Some(start) = tree.start_tree_hash.filter(|_| tree.changed_files == 0) {
                let first = self.first_form(start);
                self.aliases.entry(tree.tree_hash).or_insert(first);
            }
            for same in &tree.same_files {
                self.same_files
                    .entry(*same)
                    .or_default()
                    .extend(tree.files_hash);
            }
            let reading = TreeReading {
                position,
                code: tree.tree_hash,
                checked_out_at: tree.checked_out_at,
                files: (tree.files_hash.iter().chain(&tree.same_files).copied()).collect(),
            };
            self.last_read.insert(tree.root_hash, reading);
            (self.last_ended_on).insert(tree.tree_hash, (position, tree.root_hash));
        }
    }

    /// Whether someone has checked out other code in a work tree since the last turn that read it.
    fn follows_checkout(&self, tree: &WorkTree) -> bool {
        self.last_read.get(&tree.root_hash).is_some_and(|last| {
            let start = tree.start_tree_hash.unwrap_or(tree.tree_hash);
            tree.checked_out_at != last.checked_out_at && !self.are_same(start, last.code)
        })
    }

    /// Whether two digests name the same code, but for the output of checks and tidying up.
    pub fn are_same(&self, one: Digest, other: Digest) -> bool {
        self.first_form(one) == self.first_form(other)
    }

    fn first_form(&self, code: Digest) -> Digest {
        self.aliases.get(&code).copied().unwrap_or(code)
    }
}
