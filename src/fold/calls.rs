//! A turn's calls: which result belongs to which.

use std::collections::HashMap;

use super::open_turn::OpenCall;
use crate::observation::{CallKey, Link};
use crate::receipt_v1::{CallStatus, RowCall, Signal, ToolCounts};

struct Slot {
    seq: u64,
    is_nested: bool,
    row_call: RowCall,
    /// Taken by the first report of the call's end.
    open: Option<Box<OpenCall>>,
    is_logged: bool,
}

/// The slots of the calls that share a key, oldest first.
#[derive(Default)]
struct SameKey {
    slots: Vec<usize>,
    /// How many of the slots are known not to be open, and how many to be logged.
    closed: usize,
    logged: usize,
}

#[derive(Default)]
pub struct Calls {
    /// In the order of their seqs.
    slots: Vec<Slot>,
    by_key: HashMap<CallKey, SameKey>,
}

impl Calls {
    pub fn begin(&mut self, open: OpenCall) {
        let same_key = self.by_key.entry(open.call.key.clone()).or_default();
        same_key.slots.push(self.slots.len());
        self.slots.push(Slot {
            seq: open.site.seq,
            is_nested: open.call.key.is_nested,
            row_call: open.call.row,
            open: Some(Box::new(open)),
            is_logged: false,
        });
    }

    /// The call that has ended, with its part of the v1 row, unless its end was reported before.
    pub fn end(&mut self, key: &CallKey, link: &Link) -> Option<(&mut RowCall, OpenCall)> {
        let index = match (link, self.by_key.get_mut(key)) {
            (Link::Seq(seq), _) => (self.slots.binary_search_by_key(seq, |slot| slot.seq)).ok()?,
            (Link::NextLogged, Some(SameKey { slots, logged, .. })) => {
                while self.slots[*slots.get(*logged)?].is_logged {
                    *logged += 1;
                }
                slots[*logged]
            }
            (Link::NextOpen(_), Some(SameKey { slots, closed, .. })) => {
                while self.slots[*slots.get(*closed)?].open.is_none() {
                    *closed += 1;
                }
                slots[*closed]
            }
            (_, None) => return None,
        };
        let slot = &mut self.slots[index];
        match link {
            Link::NextOpen(tool) if slot.open.as_ref()?.call.tool != *tool => return None,
            Link::NextOpen(_) => {}
            Link::Seq(_) | Link::NextLogged => slot.is_logged = true,
        }
        Some((&mut slot.row_call, *slot.open.take()?))
    }

    /// After a loss, the next result with an open call's key may be another call's.
    pub fn forget_keys(&mut self) {
        self.by_key.clear();
    }

    pub fn take_open(&mut self) -> Vec<OpenCall> {
        let slots = self.slots.iter_mut();
        slots.filter_map(|slot| Some(*slot.open.take()?)).collect()
    }

    pub fn counts(&self) -> ToolCounts {
        let mut counts = ToolCounts::default();
        for slot in &self.slots {
            counts.calls += 1;
            counts.nested += u64::from(slot.is_nested);
            counts.top_level += u64::from(!slot.is_nested);
            match slot.row_call.status {
                CallStatus::Succeeded => counts.succeeded += 1,
                CallStatus::Failed => counts.failed += 1,
                CallStatus::Unresolved => counts.unresolved += 1,
            }
        }
        counts
    }

    /// Top-level calls first, then nested ones.
    pub fn signals(&self) -> Vec<Signal> {
        let at_depth = |is_nested| {
            self.slots
                .iter()
                .filter(move |slot| slot.is_nested == is_nested)
        };
        at_depth(false)
            .chain(at_depth(true))
            .filter_map(|slot| slot.row_call.signal())
            .collect()
    }
}
