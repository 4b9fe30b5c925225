//! Reads the earlier turns of a resumed session from the ledger, so that its next turn is judged as
//! it would be without the restart. A thread of its own does that, since a long ledger takes time.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::assess::Timeline;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::ledger::{Indexed, Known, MarkKind, Source, SummaryMark};

/// How many of a session's last summaries are read.
const MAX_TURNS: usize = 256;
/// How long a turn's end waits for the reading. A turn that goes without lacks only the flags that
/// compare it with earlier turns, and the session's end state still has those.
const PATIENCE: Duration = Duration::from_millis(500);

/// Reads a session's earlier turns. The home names the plugin's ledger and secret.
#[derive(Clone)]
pub struct Recall(pub Home);

/// A reading of one session's earlier turns that is under way.
pub struct Recalling(Receiver<Timeline>);

impl Recall {
    pub fn start(&self, session: Digest, open_turn: u64) -> Recalling {
        let (places, (sender, receiver)) = (self.clone(), mpsc::channel());
        let builder = thread::Builder::new().name("dsh-receipts-recall".into());
        drop(builder.spawn(move || {
            places
                .read(session, open_turn)
                .map(|timeline| sender.send(timeline).is_ok())
        }));
        Recalling(receiver)
    }

    /// `None` for a ledger that cannot be read, of which the writer tells the user.
    fn read(&self, session: Digest, open_turn: u64) -> Option<Timeline> {
        let known = Known {
            secret: Some(self.0.secret()),
            ..Known::default()
        };
        let source = Source::open(&self.0.ledger(), known, &self.0).ok()?;
        let (_, ledger) = Indexed::sound(&source, drop).ok()?;
        let mut extents = Vec::new();
        // By writer, the last progress that no summary has replaced, which is all that a kill leaves.
        let mut killed = HashMap::new();
        for (file, index) in ledger.indexes().iter().enumerate() {
            let is_own = |mark: &SummaryMark| index.sessions[mark.session].id_hash == session;
            let writer = |mark: &SummaryMark| &index.writers[mark.writer].instance;
            for mark in &index.marks {
                let sequence = mark.sequence;
                match &mark.kind {
                    MarkKind::Summary(mark) if is_own(mark) => {
                        killed.remove(writer(mark));
                        extents.push((sequence, file, &mark.extent));
                    }
                    MarkKind::Progress(mark) if is_own(mark) && mark.turn < open_turn => {
                        killed.insert(writer(mark), (sequence, file, &mark.extent));
                    }
                    _ => {}
                }
            }
        }
        extents.extend(killed.into_values());
        extents.sort_by_key(|(sequence, ..)| *sequence);
        let last = extents[extents.len().saturating_sub(MAX_TURNS)..].iter();
        let summaries = last.map(|(_, file, extent)| Some(ledger.summary(*file, extent).ok()?.1));
        let summaries = summaries.collect::<Option<Vec<_>>>()?;
        Some(Timeline::of(summaries.iter().enumerate()))
    }
}

impl Recalling {
    pub fn finish(self) -> Option<Timeline> {
        self.0.recv_timeout(PATIENCE).ok()
    }
}
