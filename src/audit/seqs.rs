//! Sets of event seqs, kept as ranges: a session that matches takes one range however long it is.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Consecutive seqs, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    #[serde(rename = "firstSeq")]
    pub first: u64,
    #[serde(rename = "lastSeq")]
    pub last: u64,
}

impl Span {
    pub fn new(first: u64, last: u64) -> Self {
        Self { first, last }
    }

    pub fn of(seq: u64) -> Self {
        Self::new(seq, seq)
    }

    pub fn onward(first: u64) -> Self {
        Self::new(first, u64::MAX)
    }

    pub fn count(self) -> u64 {
        (self.last.checked_sub(self.first)).map_or(0, |steps| steps.saturating_add(1))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count() {
            1 => write!(formatter, "seq {}", self.first),
            _ => write!(formatter, "seq {}-{}", self.first, self.last),
        }
    }
}

/// Ascending spans that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SeqSet(Vec<Span>);

impl SeqSet {
    /// Every seq below `end`.
    pub fn below(end: u64) -> Self {
        Self(Vec::from_iter(
            end.checked_sub(1).map(|last| Span::new(0, last)),
        ))
    }

    pub fn insert(&mut self, mut span: Span) {
        if span.count() == 0 {
            return;
        }
        let from = (self.0).partition_point(|other| other.last.saturating_add(1) < span.first);
        let to = (self.0).partition_point(|other| other.first <= span.last.saturating_add(1));
        if from < to {
            span.first = span.first.min(self.0[from].first);
            span.last = span.last.max(self.0[to - 1].last);
        }
        self.0.splice(from..to, [span]);
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|&span| self.insert(span));
    }

    /// Removes the seqs that are also in `other`, and returns them.
    pub fn take(&mut self, other: &Self) -> Self {
        let (mut kept, mut taken) = (Self::default(), Self::default());
        for &span in &self.0 {
            let mut next = Some(span.first);
            for cut in other.overlapping(span) {
                if let Some((first, last)) = next.zip(cut.first.checked_sub(1)) {
                    kept.insert(Span::new(first, last));
                }
                let common = Span::new(cut.first.max(span.first), cut.last.min(span.last));
                taken.insert(common);
                next = cut.last.checked_add(1);
            }
            if let Some(first) = next {
                kept.insert(Span::new(first, span.last));
            }
        }
        *self = kept;
        taken
    }

    pub fn overlaps(&self, span: Span) -> bool {
        span.count() > 0 && self.overlapping(span).next().is_some()
    }

    fn overlapping(&self, span: Span) -> impl Iterator<Item = &Span> {
        let from = self.0.partition_point(|other| other.last < span.first);
        (self.0[from..].iter()).take_while(move |other| other.first <= span.last)
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// One more than the largest seq.
    pub fn end(&self) -> u64 {
        self.0.last().map_or(0, |span| span.last.saturating_add(1))
    }

    pub fn count(&self) -> u64 {
        (self.0.iter()).fold(0, |sum: u64, span| sum.saturating_add(span.count()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn both(spans: Vec<(u64, u64)>) -> (SeqSet, BTreeSet<u64>) {
        let (mut set, mut model) = (SeqSet::default(), BTreeSet::new());
        for (first, last) in spans {
            set.insert(Span::new(first, last));
            model.extend(first..=last);
        }
        (set, model)
    }

    fn from_model<'a>(seqs: impl Iterator<Item = &'a u64>) -> SeqSet {
        both(seqs.map(|&seq| (seq, seq)).collect()).0
    }

    fn spans() -> impl Strategy<Value = Vec<(u64, u64)>> {
        let span = (0..40u64, 0..8u64).prop_map(|(first, length)| (first, first + length));
        prop::collection::vec(span, 0..6)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn behaves_like_a_set_of_numbers(left in spans(), right in spans()) {
            let ((mut set, model), (other, other_model)) = (both(left), both(right));
            prop_assert_eq!(set.count(), model.len() as u64);
            prop_assert_eq!(set.take(&other), from_model(model.intersection(&other_model)));
            prop_assert_eq!(set, from_model(model.difference(&other_model)));
        }
    }
}
