//! Whose event is played next: of those whose causes have been played, the one with the least time.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::causes::{Link, Point};

pub(super) struct Schedule {
    members: Vec<Member>,
    /// Within one millisecond a subagent goes first, since its parent waits for it.
    due: BinaryHeap<(Reverse<i64>, usize)>,
    /// Members that wait, each behind the event that it waits for.
    blocked: BTreeSet<(Point, usize)>,
}

struct Member {
    /// The seq and time of the member's next event. The seq is 0 before its log is opened, and the
    /// greatest after the log's end.
    seq: u64,
    time: i64,
    /// The links that lead into its log, the next one last.
    links: Vec<Link>,
}

impl Schedule {
    /// `starts` has the time at which each member was created.
    pub fn new(starts: impl Iterator<Item = i64>, mut links: Vec<Link>) -> Self {
        let member = |time| Member {
            seq: 0,
            time,
            links: Vec::new(),
        };
        let mut members: Vec<Member> = starts.map(member).collect();
        links.sort_by_key(|link| Reverse(link.later));
        for link in links {
            members[link.later.member].links.push(link);
        }
        Self {
            due: members.iter().map(|it| Reverse(it.time)).zip(0..).collect(),
            members,
            blocked: BTreeSet::new(),
        }
    }

    /// The member to play. Its following event must then be given to [`Self::advance`].
    pub fn next(&mut self) -> Option<usize> {
        loop {
            let index = match self.due.pop() {
                Some((_, index)) => index,
                None => self.break_circle()?,
            };
            match self.awaited(index) {
                Some(cause) => self.blocked.insert((cause, index)),
                None => return Some(index),
            };
        }
    }

    /// `upcoming` is the seq and time of the member's next event, if it has one.
    pub fn advance(&mut self, member: usize, upcoming: Option<(u64, i64)>) {
        let (seq, time) = upcoming.unwrap_or((u64::MAX, 0));
        (self.members[member].seq, self.members[member].time) = (seq, time);
        let played = (Point { member, seq: 0 }, 0)..(Point { member, seq }, 0);
        let freed = self.blocked.extract_if(played, |_| true).map(|(_, it)| it);
        for index in freed.chain(upcoming.map(|_| member)) {
            self.due.push((Reverse(self.members[index].time), index));
        }
    }

    /// A cause of the member's next event that has not been played.
    fn awaited(&mut self, index: usize) -> Option<Point> {
        loop {
            let member = &self.members[index];
            let link = member
                .links
                .last()
                .filter(|it| it.later.seq <= member.seq)?;
            if self.members[link.earlier.member].seq <= link.earlier.seq {
                return Some(link.earlier);
            }
            self.members[index].links.pop();
        }
    }

    /// A damaged log or a wrong pairing can leave all members waiting. Then the weakest link goes.
    fn break_circle(&mut self) -> Option<usize> {
        let first = *self.blocked.iter().min_by_key(|(_, index)| {
            let member = &self.members[*index];
            let is_from_clock = member.links.last().is_some_and(|link| link.is_from_clock);
            (!is_from_clock, member.time)
        })?;
        self.blocked.remove(&first);
        self.members[first.1].links.pop();
        Some(first.1)
    }
}
