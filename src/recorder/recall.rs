//! Reads the earlier turns of a resumed or long idle session from the ledger, so that its next turn is
//! judged as if they were still in memory. A thread of its own does that, since a long ledger takes time.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::assess::Timeline;
use crate::digest::Digest;
use crate::dsh::home::Home;
use crate::ledger::{Indexed, Source};

/// How many of a session's last summaries are read.
const MAX_TURNS: usize = 256;
/// How long a turn's end waits for the reading. A turn that goes without lacks only the flags that
/// compare it with earlier turns, and the session's end state still has those.
const PATIENCE: Duration = Duration::from_millis(500);

/// A reading of one session's earlier turns that is under way.
pub struct Recall(Receiver<Timeline>);

impl Recall {
    /// `home` names the plugin's ledger and secret.
    pub fn start(home: &Home, session: Digest, open_turn: u64) -> Self {
        let (home, (sender, receiver)) = (home.clone(), mpsc::channel());
        let builder = thread::Builder::new().name("dsh-receipts-recall".into());
        drop(builder.spawn(move || sender.send(read(&home, session, open_turn)?).ok()));
        Self(receiver)
    }

    pub fn finish(self) -> Option<Timeline> {
        self.0.recv_timeout(PATIENCE).ok()
    }
}

/// `None` for a ledger that cannot be read, of which the writer tells the user.
fn read(home: &Home, session: Digest, open_turn: u64) -> Option<Timeline> {
    let source = Source::of_plugin(home).ok()?;
    let (_, ledger) = Indexed::sound(&source, drop).ok()?;
    let mut turns = ledger.turns();
    turns.retain(|it| it.session == session && (!it.is_running || it.mark.turn < open_turn));
    let last = turns[turns.len().saturating_sub(MAX_TURNS)..].iter();
    let summaries = last.map(|turn| ledger.summary(turn.file, &turn.mark.extent).ok());
    let summaries = summaries.collect::<Option<Vec<_>>>()?;
    Some(Timeline::of(summaries.iter().enumerate()))
}
