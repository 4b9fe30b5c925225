//! Which events of a family's logs must have come before which, whatever their times say.
//!
//! A call and what it caused are paired by ids and texts. Where several pairs fit, the two that are
//! nearest in time are taken: they lie moments apart, so a step of the clock seldom parts them.

use std::collections::{HashMap, HashSet};

use super::outline::{ClockStep, ErrandCall, Outline};
use crate::digest::Digest;
use crate::dsh::event::{Errand, Header, Reply};

/// A plugin can start a subagent too, so one that only a call's kind ties to it must be this near.
const NEAR_MS: u64 = 60_000;

/// The event at `seq` in the log of a member of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Point {
    pub member: usize,
    pub seq: u64,
}

pub(super) struct Link {
    pub earlier: Point,
    pub later: Point,
    /// Only the times of the two logs suggest it.
    pub is_from_clock: bool,
}

/// `headers` and `outlines` have one item for each member.
pub(super) fn links(headers: &[&Header], outlines: &[Outline]) -> Vec<Link> {
    let mut linker = Linker {
        headers,
        outlines,
        by_id: headers.iter().map(|it| it.id_hash).zip(0..).collect(),
        paired: HashSet::new(),
        links: Vec::new(),
    };
    linker.link_subagents();
    for member in 0..headers.len() {
        linker.link_messages(member);
        linker.link_settlements(member);
    }
    let causes = linker.links.len();
    linker.link_steps();
    for link in &mut linker.links[causes..] {
        link.is_from_clock = true;
    }
    linker.links
}

/// The ways to tell that a call started a subagent, surest first.
#[derive(Clone, Copy)]
enum Evidence {
    Id,
    Prompt,
    Kind,
}

struct Linker<'a> {
    headers: &'a [&'a Header],
    outlines: &'a [Outline],
    by_id: HashMap<Digest, usize>,
    /// The calls whose one effect has been found.
    paired: HashSet<Point>,
    links: Vec<Link>,
}

impl<'a> Linker<'a> {
    /// A subagent begins after the call that started it, and ends before a result that waited.
    fn link_subagents(&mut self) {
        let mut children: Vec<usize> = (1..self.headers.len()).collect();
        children.sort_by_key(|&child| self.headers[child].created_at);
        for evidence in [Evidence::Id, Evidence::Prompt, Evidence::Kind] {
            children.retain(|&child| self.link_subagent(child, evidence).is_none());
        }
    }

    fn link_subagent(&mut self, child: usize, evidence: Evidence) -> Option<()> {
        let (header, outline) = (self.headers[child], &self.outlines[child]);
        let parent = *self.by_id.get(&header.parent_id_hash?)?;
        let prompt = outline
            .deliveries
            .first()
            .map_or(&[][..], |(_, it)| &it.texts);
        let created = header.created_at.unwrap_or(0);
        let fits = |call: &ErrandCall| match (evidence, call.errand, call.result) {
            (_, Errand::Message(_), _) => false,
            (_, _, Some((_, Reply::Started(Some(id))))) => id == header.id_hash,
            (_, Errand::Member(id), _) => id == header.id_hash,
            (Evidence::Id, ..) => false,
            (Evidence::Prompt, Errand::Subagent(Some(text)), _) => prompt.contains(&text),
            (Evidence::Prompt, ..) => false,
            (Evidence::Kind, Errand::Subagent(Some(_)), _) if !prompt.is_empty() => false,
            (Evidence::Kind, ..) => !outline.is_continuable && call.distance(created) < NEAR_MS,
        };
        let call = self.pair(parent, created, fits)?;
        self.link((parent, call.place.seq), (child, 0));
        if let (Some((result, Reply::Done)), Some(end)) = (call.result, outline.turn_ends.last())
            && !outline.is_continuable
        {
            self.link((child, end.seq), (parent, result.seq));
        }
        Some(())
    }

    /// A message arrives after the call that sent it.
    fn link_messages(&mut self, receiver: usize) {
        for (place, delivery) in &self.outlines[receiver].deliveries {
            let fits = |call: &ErrandCall| matches!(call.errand, Errand::Message(text) if delivery.texts.contains(&text));
            if !delivery.is_settlement
                && let Some(&sender) = delivery.sender.and_then(|id| self.by_id.get(&id))
                && let Some(call) = self.pair(sender, place.time, fits)
            {
                self.link((sender, call.place.seq), (receiver, place.seq));
            }
        }
    }

    /// The notice that a subagent has finished follows the end of one of its turns.
    fn link_settlements(&mut self, receiver: usize) {
        let mut taken: HashMap<usize, usize> = HashMap::new();
        let deliveries = self.outlines[receiver].deliveries.iter().rev();
        for (place, delivery) in deliveries.filter(|(_, it)| it.is_settlement) {
            let Some(&sender) = delivery.sender.and_then(|id| self.by_id.get(&id)) else {
                continue;
            };
            let ends = &self.outlines[sender].turn_ends;
            let earlier = (0..taken.get(&sender).copied().unwrap_or(ends.len())).rev();
            if let Some(index) = earlier.min_by_key(|&it| ends[it].time.abs_diff(place.time)) {
                taken.insert(sender, index);
                self.link((sender, ends[index].seq), (receiver, place.seq));
            }
        }
    }

    /// All logs share one clock. Of those that show one step back, all that came before it precedes
    /// all that came after.
    fn link_steps(&mut self) {
        let members = self.outlines.iter().enumerate();
        let steps: Vec<(usize, ClockStep)> = members
            .flat_map(|(member, outline)| outline.steps.iter().map(move |step| (member, *step)))
            .collect();
        for (one, step) in &steps {
            for (other, same) in steps.iter().filter(|(other, _)| other != one) {
                if step.after.time < same.before.time && same.after.time < step.before.time {
                    self.link((*one, step.before.seq), (*other, same.after.seq));
                }
            }
        }
    }

    /// The member's call that fits and was open at `time`, or nearest to it.
    fn pair(
        &mut self,
        member: usize,
        time: i64,
        fits: impl Fn(&ErrandCall) -> bool,
    ) -> Option<&'a ErrandCall> {
        let point = |call: &ErrandCall| Point {
            member,
            seq: call.place.seq,
        };
        let distance = |call: &&ErrandCall| {
            let has_failed = matches!(call.result, Some((_, Reply::Failed)));
            (
                call.distance(time),
                has_failed,
                time.abs_diff(call.place.time),
            )
        };
        let calls = self.outlines[member].calls.iter();
        let call = (calls.filter(|call| fits(call) && !self.paired.contains(&point(call))))
            .min_by_key(distance)?;
        if call.errand != Errand::Workflow {
            self.paired.insert(point(call));
        }
        Some(call)
    }

    fn link(&mut self, earlier: (usize, u64), later: (usize, u64)) {
        let [earlier, later] = [earlier, later].map(|(member, seq)| Point { member, seq });
        self.links.push(Link {
            earlier,
            later,
            is_from_clock: false,
        });
    }
}
