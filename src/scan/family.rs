//! A session together with its subagents and theirs. A user's fork begins a family of its own.

use std::collections::{HashMap, HashSet};

use crate::digest::Digest;
use crate::dsh::logs::StoredLog;

/// Parents stand before their children, and the first member is the root.
pub(super) type Family<'a> = Vec<&'a StoredLog>;

/// Puts each log in exactly one family, and keeps the order of the roots.
pub(super) fn families<'a>(logs: &[&'a StoredLog]) -> Vec<Family<'a>> {
    let parents = parents(logs);
    let mut children = vec![Vec::new(); logs.len()];
    for (child, parent) in parents.iter().enumerate() {
        if let &Some(parent) = parent {
            children[parent].push(child);
        }
    }
    // What the roots leave over is a second log with one id, or a circle of forged headers.
    let roots = (0..logs.len()).filter(|&index| parents[index].is_none());
    let mut is_placed = vec![false; logs.len()];
    let mut families = Vec::new();
    for root in roots.chain(0..logs.len()) {
        let (mut family, mut ids) = (Family::new(), HashSet::new());
        let mut waiting = vec![root];
        while let Some(index) = waiting.pop() {
            if !is_placed[index] && ids.insert(logs[index].header.id_hash) {
                is_placed[index] = true;
                family.push(logs[index]);
                waiting.extend(&children[index]);
            }
        }
        if !family.is_empty() {
            families.push(family);
        }
    }
    families
}

/// A folder may hold copies of a session, and then a subagent belongs to the nearest.
fn parents(logs: &[&StoredLog]) -> Vec<Option<usize>> {
    let mut by_id: HashMap<Digest, Vec<usize>> = HashMap::new();
    for (index, log) in logs.iter().enumerate() {
        by_id.entry(log.header.id_hash).or_default().push(index);
    }
    let parent = |child: &&StoredLog| {
        let header = &child.header;
        let candidates = by_id.get(&header.parent_id_hash.filter(|_| header.is_subagent)?)?;
        let others = (candidates.iter().copied()).filter(|&index| logs[index].path != child.path);
        others.max_by_key(|&index| shared_folders(logs[index], child))
    };
    logs.iter().map(parent).collect()
}

fn shared_folders(one: &StoredLog, other: &StoredLog) -> usize {
    let pairs = one.path.components().zip(other.path.components());
    pairs.take_while(|(left, right)| left == right).count()
}
