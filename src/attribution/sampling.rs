//! What a fold holds when work trees are read: which samples it wants, and the turns that wait for one.

use std::collections::VecDeque;
use std::mem;

use super::activity::CallLog;
use super::outputs::Outputs;
use super::work_trees::Samples;
use crate::digest::Digester;
use crate::fold::SessionRef;
use crate::fold::close::ClosedTurn;
use crate::fold::session::Options;
use crate::receipt_v1::Receipt;
use crate::tree::Trees;

#[derive(Default)]
pub struct Sampling {
    pub log: CallLog,
    outputs: Outputs,
    /// In the order in which they ended, which is that of their summaries.
    waiting: VecDeque<(SessionRef, ClosedTurn)>,
    news: News,
}

/// What has come up since it was last asked for.
#[derive(Default)]
pub struct News {
    /// The paths whose work trees are to be sampled now.
    pub paths: Vec<String>,
    /// When each turn ended that has begun to wait.
    pub ended_at: Vec<i64>,
    /// Their v1 rows, which wait for nothing.
    pub receipts: Vec<Receipt>,
}

impl Sampling {
    pub fn take_news(&mut self, now_ms: i64) -> News {
        self.news.paths.extend(self.log.take_wanted(now_ms));
        mem::take(&mut self.news)
    }

    /// A check runs, so the sooner its end is heard of the better.
    pub fn has_running_check(&self) -> bool {
        self.log.has_running_check()
    }

    /// More paths will be wanted, even if no event comes.
    pub fn has_samples_to_come(&self) -> bool {
        self.log.has_samples_to_come()
    }

    pub fn wait(&mut self, session: SessionRef, turn: ClosedTurn) {
        self.news.paths.extend_from_slice(&turn.extent.paths);
        self.news.ended_at.push(turn.extent.ended.ms);
        self.news.receipts.extend(turn.receipt.clone());
        self.waiting.push_back((session, turn));
    }

    pub fn mark_incomplete(&mut self, session: SessionRef) {
        for (_, turn) in self.waiting.iter_mut().filter(|(it, _)| *it == session) {
            turn.findings.is_incomplete = true;
        }
    }

    pub fn next<'a>(
        &'a mut self,
        trees: &'a Trees,
        options: &Options,
    ) -> Option<(SessionRef, ClosedTurn, Samples<'a>)> {
        let (session, turn) = self.waiting.pop_front()?;
        let samples = Samples {
            trees,
            log: &self.log,
            outputs: &mut self.outputs,
            digester: Digester::for_trees(options.secret.as_ref()),
        };
        Some((session, turn, samples))
    }
}
