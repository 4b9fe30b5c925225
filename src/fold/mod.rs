//! Folds [`Observation`](crate::observation::Observation)s into one summary and one v1 receipt for
//! each turn. It knows no event or tool of DSH, does no I/O and reads no clock, so live sessions,
//! stored logs and any other source share it. `docs/rules.md` has the rules.
//!
//! A source meets a session, and then tells the [`Fold`] what happens in it:
//!
//! 1. `TurnStarted` opens a turn (`sessions`).
//! 2. `CallStarted` with the command `sed -i s/1/2/ a.py && pytest` is analysed (`command`), and
//!    waits for its result (`calls`).
//! 3. `CallEnded` with exit code 1 adds a step that edits `a.py`, and a failed check after it, to
//!    the turn's `findings` (`open_turn`). A command that goes on in the background waits in `jobs`.
//! 4. `TurnEnded` adds what jobs and subagents have reported, and sums the turn up (`close`).
//!
//! The test below plays this example.

mod calls;
mod close;
mod command;
mod coverage;
mod detail;
mod files;
mod findings;
mod history;
mod jobs;
mod open_results;
mod open_turn;
mod progress;
mod session;
mod sessions;
mod taken_back;
mod unchecked_edits;
mod unchecked_trees;
mod writes;

pub use close::{ClosedTurn, Ended};
pub use detail::{CheckText, EditText};
pub use jobs::MAX_JOBS;
pub use sessions::{Fold, MAX_ANCESTORS, SessionRef};

#[cfg(test)]
mod tests {
    use super::Fold;
    use crate::checks::Status;
    use crate::digest::Digest;
    use crate::identifier::Identifier;
    use crate::observation::*;
    use crate::receipt_v1::RowCall;
    use crate::shell::{Ending, Output, Shell};

    #[test]
    fn observations_alone_make_a_summary() {
        let call = Call {
            key: CallKey::default(),
            tool: String::new(),
            request: Request::Command(CommandRequest {
                shell: Shell::Bash,
                line: "sed -i s/1/2/ a.py && pytest".into(),
                workdir: None,
                process: Process::Fresh,
            }),
            has_unknown_effects: false,
            row: RowCall::new(""),
        };
        let result = CommandResult::new(Ending::Exited(1), Output::default());
        let end = CallEnd {
            key: CallKey::default(),
            link: Link::Seq(1),
            read: Box::new(|_, _| Outcome::Command(result)),
        };
        let mut fold = Fold::new(None);
        let session = fold.meet(Digest::of_session_id("s"), SessionStart::default());
        let observations = [
            Observation::TurnStarted(1),
            Observation::CallStarted(Some(1), call),
            Observation::CallEnded(end),
            Observation::TurnEnded(1, Identifier::new("completed")),
        ];
        let ended = (0..).zip(observations).find_map(|(seq, observation)| {
            fold.observe(
                session,
                Arrival::Logged(Position { seq, time: 0 }),
                observation,
            )
        });
        let summary = ended.unwrap().summary;
        assert!(summary.edits == 1 && summary.checks[0].status == Status::Failed);
    }
}
