//! A turn's calls: which result belongs to which.

use std::collections::HashMap;

use crate::dsh::event::{Call, LoggedResult};
use crate::receipt_v1::{CallStatus, RowCall, Signal, ToolCounts};

struct Slot<T> {
    seq: u64,
    is_nested: bool,
    row_call: RowCall,
    /// Taken by the first result, on whichever feed.
    pending: Option<T>,
    is_logged: bool,
}

/// The calls that share an id, oldest first, and how far each feed has got through them.
#[derive(Default)]
struct Namesakes {
    slots: Vec<usize>,
    observed: usize,
    logged: usize,
}

/// `T` is what the caller needs back when a call's result comes.
pub struct Calls<T> {
    /// In the order of their seqs.
    slots: Vec<Slot<T>>,
    /// Top-level calls, then nested ones.
    by_id: [HashMap<String, Namesakes>; 2],
}

impl<T> Calls<T> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            by_id: Default::default(),
        }
    }

    pub fn begin(&mut self, call: &Call<'_>, seq: u64, row_call: RowCall, pending: T) {
        let namesakes = self.by_id[usize::from(call.is_nested)].entry(call.id.to_string());
        namesakes.or_default().slots.push(self.slots.len());
        self.slots.push(Slot {
            seq,
            is_nested: call.is_nested,
            row_call,
            pending: Some(pending),
            is_logged: false,
        });
    }

    /// The oldest open call with this id, if `fits` agrees. The host delivers results in call order.
    pub fn observed(
        &mut self,
        call: &Call<'_>,
        fits: impl Fn(&T) -> bool,
    ) -> Option<(&mut RowCall, T)> {
        let namesakes = self.by_id[usize::from(call.is_nested)].get_mut(&*call.id)?;
        while self.slots[*namesakes.slots.get(namesakes.observed)?]
            .pending
            .is_none()
        {
            namesakes.observed += 1;
        }
        let slot = &mut self.slots[namesakes.slots[namesakes.observed]];
        Some((
            &mut slot.row_call,
            slot.pending.take_if(|pending| fits(pending))?,
        ))
    }

    /// The call of a logged result, unless the other feed has settled it already.
    pub fn logged(&mut self, result: &LoggedResult<'_>) -> Option<(&mut RowCall, T)> {
        let index = if let Some(seq) = result.call_seq {
            self.slots
                .binary_search_by_key(&seq, |slot| slot.seq)
                .ok()?
        } else {
            let namesakes = self.by_id[usize::from(result.is_nested)].get_mut(&*result.call_id)?;
            while self.slots[*namesakes.slots.get(namesakes.logged)?].is_logged {
                namesakes.logged += 1;
            }
            namesakes.slots[namesakes.logged]
        };
        let slot = &mut self.slots[index];
        slot.is_logged = true;
        Some((&mut slot.row_call, slot.pending.take()?))
    }

    /// After a loss, the next result with an open call's id may be another call's.
    pub fn forget_ids(&mut self) {
        self.by_id = Default::default();
    }

    pub fn take_open(&mut self) -> impl Iterator<Item = T> {
        self.slots.iter_mut().filter_map(|slot| slot.pending.take())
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
