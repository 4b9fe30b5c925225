//! Reads the earlier turns of a resumed session from the ledger, so that its next turn is judged as
//! it would be without the restart. A thread of its own does that, since a long ledger takes time.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::assess::Timeline;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::ledger::{Indexed, Known, MarkKind, Source};

/// How many of a session's last summaries are read.
const MAX_TURNS: usize = 256;
/// How long a turn's end waits for the reading. A turn that goes without lacks only the flags that
/// compare it with earlier turns, and the session's end state still has those.
const PATIENCE: Duration = Duration::from_millis(500);

/// Has the ledger and the secret where the plugin keeps them.
#[derive(Clone)]
pub struct Recall(pub Home);

/// A reading that is under way.
pub struct Recalling(Receiver<Timeline>);

impl Recall {
    pub fn start(&self, session: Digest) -> Recalling {
        let (places, (sender, receiver)) = (self.clone(), mpsc::channel());
        let builder = thread::Builder::new().name("dsh-receipts-recall".into());
        drop(builder.spawn(move || {
            places
                .read(session)
                .map(|timeline| sender.send(timeline).is_ok())
        }));
        Recalling(receiver)
    }

    /// `None` for a ledger that cannot be read, of which the writer tells the user.
    fn read(&self, session: Digest) -> Option<Timeline> {
        let known = Known {
            secret: Some(self.0.secret()),
            ..Known::default()
        };
        let source = Source::open(&self.0.ledger(), known, &self.0).ok()?;
        let (_, ledger) = Indexed::sound(&source, drop).ok()?;
        let mut extents = Vec::new();
        for (file, index) in ledger.indexes().iter().enumerate() {
            extents.extend(index.marks.iter().filter_map(|mark| match &mark.kind {
                MarkKind::Summary(mark) if index.sessions[mark.session].id_hash == session => {
                    Some((file, &mark.extent))
                }
                _ => None,
            }));
        }
        let last = extents[extents.len().saturating_sub(MAX_TURNS)..].iter();
        let summaries = last.map(|(file, extent)| Some(ledger.summary(*file, extent).ok()?.1));
        let summaries = summaries.collect::<Option<Vec<_>>>()?;
        Some(Timeline::of(summaries.iter().enumerate()))
    }
}

impl Recalling {
    pub fn finish(self) -> Option<Timeline> {
        self.0.recv_timeout(PATIENCE).ok()
    }
}
