//! Where a session stands now: its own runs, beside the answer of `tested` for its work tree.
//!
//! Only that answer can say "passed". The session adds what `tested` cannot know once the files have
//! changed: that a failure has never been settled, and that there was a pass before the change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Assessed, Assessment, EndState, Policy, Shortfall, suite};
use crate::checks::{Category, Reason, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::summary::{Check, Flag};

/// A check, and the summary that lists it.
#[derive(Clone, Debug)]
pub struct Cited {
    pub session: Digest,
    pub turn: u64,
    pub check: Check,
}

/// What the runs of all sessions say about a work tree's present files.
pub struct PresentFiles {
    /// The digests of the work tree's path, and of its code, under each hashing.
    pub roots: Vec<Digest>,
    pub code: Vec<Digest>,
    /// These four are the answer of `tested`.
    pub shortfalls: Vec<Shortfall>,
    pub results: Vec<Cited>,
    pub flags: Vec<MaybeKnown<Flag>>,
    pub passed: BTreeMap<Category, Scope>,
    /// The last pass of each command in the work tree, on whatever files.
    pub last_passes: Vec<Cited>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Nothing has settled some failures of the session.
    Failing {
        /// For each category, the turn of the first of those failures.
        since: BTreeMap<MaybeKnown<Category>, u64>,
        has_changed: bool,
    },
    /// The whole suite has passed on the present files.
    Passed,
    /// The whole suite passed in this turn, and the present files are not known.
    PassedInTurn(u64),
    ChangedSincePass,
    NeverTested {
        /// Otherwise only the session's own runs are known.
        knows_files: bool,
    },
    /// Any other reason why the files have not passed.
    Short(Shortfall),
}

pub struct Present {
    pub standing: Standing,
    /// The runs that the standing rests on, the one that matters most first.
    pub runs: Vec<Cited>,
    /// The flags of a pass, or `unchecked-edits` for a session that has run no tests.
    pub flags: Vec<MaybeKnown<Flag>>,
    /// The session has checked or changed something, and no other has run one of `runs` since.
    pub is_own: bool,
}

impl Cited {
    fn of(run: &Assessed) -> Self {
        let turn = run.run.listed_in;
        Self {
            session: turn.session_id_hash,
            turn: turn.number,
            check: run.printed(),
        }
    }

    /// Whether `check` is a report of the same run.
    pub fn is(&self, check: &Check) -> bool {
        let id = |check: &Check| (check.call_seq, check.started_at, check.invocation_hash);
        id(&self.check) == id(check)
    }

    /// Whether this is the same run as `other`, or both are declared commands on the same code.
    fn is_in_suite_with(&self, other: &Self) -> bool {
        let is_declared =
            |run: &Self| run.check.declared.is_some() && run.check.scope == Scope::Full;
        let is_others = |code| other.check.tree_hashes().any(|other| other == code);
        self.is(&other.check)
            || is_declared(self) && is_declared(other) && self.check.tree_hashes().any(is_others)
    }

    /// Whether a check can be among the [`PresentFiles::last_passes`].
    pub fn is_pass(check: &Check) -> bool {
        check.counts_as() == Status::Succeeded
            && !(check.elsewhere || check.scratch || check.has_reason(Reason::Cached))
    }
}

impl PresentFiles {
    /// Whether something outside its own session has answered a failure. This never makes a pass of
    /// the present files: it only ends the news that the session is still failing.
    fn answers(&self, failure: &Assessed) -> bool {
        let failed = failure.check();
        let is_here = (failed.root_hash()).is_none_or(|root| self.roots.contains(&root));
        let is_held_against = self.results.iter().any(|result| result.is(failed));
        let has_passed =
            (failed.category.known()).is_some_and(|it| self.passed.get(&it) == Some(&Scope::Full));
        let takes_it_in = |Cited { session, check, .. }: &Cited| {
            let is_same = check.command_hash.is_some() && check.command_hash == failed.command_hash;
            let mut languages = check.language.iter().zip(&failed.language);
            let is_alone = check.declared.as_ref().is_none_or(|it| it.of == 1);
            let is_wider = check.scope == Scope::Full
                && is_alone
                && languages.all(|(one, other)| one == other);
            *session != failure.run.listed_in.session_id_hash
                && check.started_at >= failure.run.ended_by()
                && check.category == failed.category
                && (is_same || is_wider)
                && (failed.variable_hashes.iter()).all(|it| check.variable_hashes.contains(it))
        };
        is_here && !is_held_against && (has_passed || self.last_passes.iter().any(takes_it_in))
    }

    fn differ_from(&self, run: &Assessed) -> bool {
        let is_here = (run.check().root_hash()).is_some_and(|root| self.roots.contains(&root));
        match is_here && run.run.codes().next().is_some() {
            true => !run.run.codes().any(|code| self.code.contains(&code)),
            false => run.bearing.is_stale(),
        }
    }
}

impl Present {
    /// What the status asks of a work tree's files, which is what `tested` asks by default.
    pub fn policy() -> Policy {
        Policy {
            require: vec![Category::Test],
            is_about_files: true,
            ..Policy::default()
        }
    }

    /// `session` is `None` before its first check or turn, and `files` where no work tree is read.
    pub fn of(session: Option<&EndState>, files: Option<&PresentFiles>) -> Self {
        let nothing = Assessment::default();
        let end = session.map_or(&nothing, |session| &session.assessment);
        if let Some(failing) = Self::of_failures(end, files) {
            return failing;
        }
        let (shortfalls, mut runs, mut flags, passes) = match files {
            Some(files) => (
                files.shortfalls.clone(),
                files.results.clone(),
                files.flags.clone(),
                files.last_passes.clone(),
            ),
            None => {
                let policy = Policy {
                    is_about_files: false,
                    ..Self::policy()
                };
                let results = Vec::from_iter(end.results(|_| false).into_iter().map(Cited::of));
                let mut passes = results.clone();
                passes.retain(|run| Cited::is_pass(&run.check));
                (policy.shortfalls(end), results, policy.flags(end), passes)
            }
        };
        let is_test = |run: &Cited| run.check.category == Category::Test;
        let mut passes = Vec::from_iter(passes.into_iter().filter(is_test));
        passes.sort_by_key(|pass| Reverse(pass.check.started_at));
        runs.reverse();
        runs.sort_by_key(|run| (run.check.status != Status::Failed, !is_test(run)));

        use Shortfall::*;
        let standing = match (shortfalls.into_iter().next(), passes.first()) {
            (None, _) if files.is_some() => Standing::Passed,
            (None | Some(OpenSubagents | CutOff | Stopped(_)), Some(pass)) => {
                Standing::PassedInTurn(pass.turn)
            }
            (
                Some(why @ (NoneRan(_) | Outdated(_) | UncheckedEdits | OtherProse(_))),
                Some(pass),
            ) => {
                let shown = passes.iter().filter(|it| it.is_in_suite_with(pass));
                for mut pass in shown.rev().cloned() {
                    pass.check.stale = !matches!(why, OtherProse(_));
                    runs.retain(|run| !run.is(&pass.check));
                    runs.insert(0, pass);
                }
                match why {
                    OtherProse(_) => Standing::Short(why),
                    _ => Standing::ChangedSincePass,
                }
            }
            (None | Some(NoneRan(_) | Outdated(_) | OtherProse(_)), None) => {
                Standing::NeverTested {
                    knows_files: files.is_some(),
                }
            }
            (Some(why), _) => Standing::Short(why),
        };
        match standing {
            Standing::Passed | Standing::PassedInTurn(_) => {}
            Standing::NeverTested { .. } if end.has(Flag::UncheckedEdits) => {
                flags = vec![Flag::UncheckedEdits.into()];
            }
            _ => flags.clear(),
        }
        let is_own = session.is_some_and(|session| {
            let has_worked = !end.runs.is_empty() || session.edits + session.edited_files > 0;
            let is_later_than = |run: &Cited| session.ended_at >= run.check.started_at;
            has_worked && runs.first().is_none_or(is_later_than)
        });
        Self {
            standing,
            runs,
            flags,
            is_own,
        }
    }

    /// Whether the files have changed since the first of the runs.
    pub fn has_changed(&self) -> bool {
        match self.standing {
            Standing::Failing { has_changed, .. } => has_changed,
            Standing::ChangedSincePass | Standing::Short(Shortfall::OtherProse(_)) => true,
            _ => false,
        }
    }

    /// Whether a pass is that of a whole suite, alone or with the other passes among the runs.
    pub fn is_whole(&self, pass: &Cited) -> bool {
        let checks = self.runs.iter().map(|run| &run.check);
        let is_beside =
            |it: &&Check| it.counts_as() == Status::Succeeded && it.stale == pass.check.stale;
        suite::is_whole(&pass.check, checks.filter(is_beside))
    }

    fn of_failures(end: &Assessment, files: Option<&PresentFiles>) -> Option<Self> {
        let is_open = |run: &&Assessed| !files.is_some_and(|files| files.answers(run));
        let failures = Vec::from_iter(end.raising(Flag::Failed).filter(is_open));
        let last = failures.last()?;
        let (mut since, mut runs) = (BTreeMap::new(), Vec::<Cited>::new());
        for failure in failures.iter().rev() {
            let check = failure.check();
            since.insert(check.category.clone(), failure.run.listed_in.number);
            if !(runs.iter()).any(|later| later.check.rerun_hash == check.rerun_hash) {
                runs.push(Cited::of(failure));
            }
        }
        let others = files.into_iter().flat_map(|files| &files.results);
        let others = others.filter(|other| !failures.iter().any(|run| other.is(run.check())));
        runs.extend(others.cloned());
        let has_changed = files.map_or(last.bearing.is_stale(), |files| files.differ_from(last));
        Some(Self {
            standing: Standing::Failing { since, has_changed },
            runs,
            flags: Vec::new(),
            is_own: true,
        })
    }
}
