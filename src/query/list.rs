//! Turns and holes, oldest first. Selecting goes by their heads, so that few are read whole.

use std::collections::{HashMap, HashSet};

use super::{Hole, Labels};
use crate::assess::{self, Timeline};
use crate::digest::Digest;
use crate::ledger::Error;
use crate::summary::{Flag, TurnSummary};

/// One entry of a listing.
#[derive(Clone, Debug)]
pub struct Item {
    pub subject: Subject,
    /// The item's place in the whole list.
    pub place: usize,
    /// It is a summary from a ledger, and no checkpoint covers it.
    pub is_unsigned: bool,
    /// The flags of a turn that later ones have settled. Only a list of flagged turns has them, since
    /// it leaves those later turns out.
    pub settled: Vec<Flag>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Turn(Box<TurnSummary>),
    Hole(Hole),
}

/// As much of an item as a filter needs.
pub(super) enum Head {
    Turn(TurnHead),
    Hole(Box<Hole>),
}

pub(super) struct TurnHead {
    pub session: Digest,
    pub turn: u64,
    pub ended_at: i64,
    pub is_flagged: bool,
    /// The CLI ran the command, so this is no turn in DSH.
    pub is_run: bool,
    /// The turn has not ended, or was killed. It is listed beside its hole, and counts as no turn.
    pub is_running: bool,
}

/// An item is named by its place among the heads.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    pub heads: &'a [Head],
    pub item: &'a dyn Fn(usize) -> Result<Item, Error>,
    /// The sessions whose records name one of these digests of code.
    pub naming: &'a dyn Fn(&[Digest]) -> HashSet<Digest>,
}

impl From<Subject> for Item {
    fn from(subject: Subject) -> Self {
        Self {
            subject,
            place: 0,
            is_unsigned: false,
            settled: Vec::new(),
        }
    }
}

impl Item {
    pub fn summary(&self) -> Option<&TurnSummary> {
        match &self.subject {
            Subject::Turn(summary) => Some(summary),
            Subject::Hole(_) => None,
        }
    }

    pub fn hole(&self) -> Option<&Hole> {
        match &self.subject {
            Subject::Turn(_) => None,
            Subject::Hole(hole) => Some(hole),
        }
    }

    pub(super) fn head(&self) -> Head {
        match &self.subject {
            Subject::Turn(summary) => Head::Turn(TurnHead {
                session: summary.session_id_hash,
                turn: summary.turn,
                ended_at: summary.ended_at,
                is_flagged: !summary.flags.is_empty(),
                is_run: summary.is_run(),
                is_running: summary.is_running(),
            }),
            Subject::Hole(hole) => Head::Hole(hole.clone().into()),
        }
    }
}

impl Head {
    pub fn turn(&self) -> Option<&TurnHead> {
        match self {
            Self::Turn(turn) => Some(turn),
            Self::Hole(_) => None,
        }
    }

    /// Whether it stands for a turn that has begun and has no summary.
    pub fn is_unfinished(&self) -> bool {
        match self {
            Self::Turn(turn) => turn.is_running,
            Self::Hole(hole) => hole.gap.is_none(),
        }
    }

    pub fn ended_turn(&self) -> Option<&TurnHead> {
        self.turn().filter(|turn| !turn.is_running)
    }

    pub fn hole(&self) -> Option<&Hole> {
        match self {
            Self::Turn(_) => None,
            Self::Hole(hole) => Some(hole),
        }
    }

    pub fn time(&self) -> i64 {
        match self {
            Self::Turn(turn) => turn.ended_at,
            Self::Hole(hole) => hole.time,
        }
    }
}

impl List<'_> {
    /// The places of the holes and of the turns of the sessions that `is_wanted`, less the summaries
    /// that another of the same turn replaces.
    pub fn current(&self, mut is_wanted: impl FnMut(&Digest) -> bool) -> Result<Vec<usize>, Error> {
        let mut places = Vec::new();
        let (mut firsts, mut repeated) = (HashMap::new(), Vec::new());
        for (place, head) in self.heads.iter().enumerate() {
            if let Head::Turn(head) = head {
                if !is_wanted(&head.session) {
                    continue;
                }
                let first = *firsts.entry((head.session, head.turn)).or_insert(place);
                if first != place {
                    repeated.extend([first, place]);
                }
            }
            places.push(place);
        }
        repeated.sort_unstable();
        repeated.dedup();
        let items = self.items(&repeated)?;
        let mut standing = assess::standing(items.iter().filter_map(Item::summary)).into_iter();
        repeated.retain(|_| standing.next() == Some(false));
        places.retain(|place| repeated.binary_search(place).is_err());
        Ok(places)
    }

    pub fn items(&self, places: &[usize]) -> Result<Vec<Item>, Error> {
        let item = |&place: &usize| {
            Ok(Item {
                place,
                ..(self.item)(place)?
            })
        };
        places.iter().map(item).collect()
    }
}

/// The timelines of the sessions among `items`, in the order in which the sessions last worked.
pub(super) fn timelines(items: &[Item], labels: &Labels) -> Vec<Timeline> {
    let summaries = items
        .iter()
        .filter_map(|item| Some((item.place, item.summary()?)));
    let mut timelines = assess::timelines(summaries, |session| labels.ancestors(session).collect());
    let with_holes: HashSet<Digest> = (items.iter().filter_map(Item::hole))
        .flat_map(|hole| &hole.sessions)
        .flat_map(|session| labels.family(session))
        .collect();
    for timeline in &mut timelines {
        if timeline
            .session()
            .is_some_and(|session| with_holes.contains(&session))
        {
            timeline.add_hole();
        }
    }
    timelines
}
