//! Runs commands at a site, and tells the fold of each as one turn with one call.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::child::Ended;
use super::site::{self, Site};
use super::{Task, Trouble};
use crate::checks::{DeclaredCheck, Reason, Status};
use crate::clock::now_ms;
use crate::digest::{Digest, Secret};
use crate::fold::{Fold, SessionRef};
use crate::identifier::Identifier;
use crate::ledger::record::random;
use crate::observation::{
    Arrival, Call, CallEnd, CallKey, CommandRequest, CommandResult, Link, Observation, Outcome,
    Position, Process, Request, SessionStart,
};
use crate::receipt_v1::{CallStatus, RowCall};
use crate::shell::Ending;
use crate::summary::{Origin, TurnSummary};
use crate::tree::{self, Place, Sample, Trees};
use crate::workspace::stamp;

pub struct Session {
    site: Site,
    fold: Fold,
    handle: SessionRef,
    trees: Trees,
    turn: u64,
    seq: u64,
}

/// A command that has ended.
pub struct Ran {
    pub exit_status: u8,
    /// `None` if the command held no check.
    pub summary: Option<TurnSummary>,
    pub trouble: Option<Trouble>,
    /// Why some of the command's output was not passed on.
    pub write_error: Option<io::Error>,
}

impl Session {
    /// Digests are keyed under `secret`, or plain without one.
    pub fn new(site: Site, secret: Option<Secret>, declared: Vec<DeclaredCheck>) -> Self {
        let mut fold = Fold::new(secret)
            .with_declared(declared)
            .with_samples()
            .with_origin(site.origin());
        let start = SessionStart {
            workspace: &site.root.to_string_lossy(),
            ..SessionStart::default()
        };
        Self {
            handle: fold.meet(Digest::sha256(random::<16>()), start),
            fold,
            site,
            trees: Trees::default(),
            turn: 0,
            seq: 0,
        }
    }

    pub fn run(&mut self, task: &Task) -> Result<Ran, Trouble> {
        // The pauses let each file's time show on which side of the command it was changed.
        let pause = |ms: i64| thread::sleep(Duration::from_millis(ms as u64));
        let before = self.site.sample();
        pause(2);
        let began_at = now_ms();
        pause(stamp::clock_lag_ms());
        let mut ended = self.site.run(task)?;
        pause(stamp::clock_lag_ms() + 1);
        let ended_at = now_ms();
        pause(2);
        let after = self.site.sample();

        let (mut trouble, exit_code) = (site::trouble_of(task, &ended), ended.exit_code);
        let mut changed = Vec::new();
        match before.zip(after) {
            Some((Ok(before), Ok(mut after))) => {
                // A failure in a fresh checkout is the commit's, whatever the command did to its files.
                if exit_code != 0 && self.site.origin() == Origin::FreshCheckout {
                    after.code = Arc::clone(&before.code);
                }
                changed = site::changed(&before.code, &after.code);
                self.add_samples([before, after]);
            }
            Some((Err(error), _) | (_, Err(error))) => {
                _ = trouble.get_or_insert(Trouble::Unreadable(error))
            }
            None => {}
        }
        let ending = match trouble {
            Some(Trouble::DiskFull(_)) => Ending::DiskFull,
            _ => Ending::Exited(exit_code),
        };
        let write_error = ended.write_error.take();
        let summary = self.fold_turn(task, [began_at, ended_at], ending, ended);
        let summary = summary.filter(|summary| !summary.checks.is_empty());
        let mut passes = (summary.iter().flat_map(|it| &it.checks))
            .filter(|it| it.status == Status::Succeeded && !it.has_reason(Reason::Cached));
        let lacks_digest = passes.any(|check| check.files_hash.is_none());
        let is_fresh = self.site.origin() == Origin::FreshCheckout;
        let trouble = trouble.or(match summary {
            None => Some(Trouble::NoCheck(task.text.clone())),
            Some(_) if !changed.is_empty() && (lacks_digest || is_fresh) => {
                Some(Trouble::FilesChanged(changed))
            }
            Some(_) => {
                (lacks_digest && self.site.is_work_tree()).then_some(Trouble::FilesUncertain)
            }
        });
        Ok(Ran {
            exit_status: site::exit_status(exit_code),
            summary,
            trouble,
            write_error,
        })
    }

    fn add_samples(&mut self, samples: [Sample; 2]) {
        let timeline = self
            .trees
            .timelines
            .entry(self.site.root.clone())
            .or_default();
        timeline.samples.extend(samples);
    }

    fn fold_turn(
        &mut self,
        task: &Task,
        [began_at, ended_at]: [i64; 2],
        ending: Ending,
        ended: Ended,
    ) -> Option<TurnSummary> {
        self.turn += 1;
        self.observe(began_at, Observation::TurnStarted(self.turn));
        self.fold.note_projects(&self.trees);
        let call = Call {
            key: CallKey::default(),
            tool: String::new(),
            request: Request::Command(CommandRequest {
                shell: task.shell,
                line: task.line.clone(),
                workdir: Some(task.directory.clone()),
                process: Process::Fresh,
            }),
            has_unknown_effects: false,
            row: RowCall {
                status: if ended.exit_code == 0 {
                    CallStatus::Succeeded
                } else {
                    CallStatus::Failed
                },
                ..RowCall::new("")
            },
        };
        let end = CallEnd {
            key: CallKey::default(),
            link: Link::Seq(self.seq),
            read: Box::new(move |_, _| Outcome::Command(CommandResult::new(ending, ended.output))),
        };
        self.observe(began_at, Observation::CallStarted(Some(self.turn), call));
        self.observe(ended_at, Observation::CallEnded(end));
        self.observe(
            ended_at,
            Observation::TurnEnded(self.turn, Identifier::new("completed")),
        );
        let turn = self.fold.take_waiting().pop()?;
        let summary = self.fold.conclude(turn, Some(&self.trees));
        Some(TurnSummary {
            receipt_hash: None,
            ..summary
        })
    }

    /// Also says where each path lies that the fold asks about. It goes by the path alone, since in a
    /// fresh checkout the user's work tree says nothing of what is there.
    fn observe(&mut self, time: i64, observation: Observation<'_>) {
        self.fold.set_time(time);
        let arrival = Arrival::Logged(Position {
            seq: self.seq,
            time,
        });
        self.fold.observe(self.handle, arrival, observation);
        self.seq += 1;
        let root = Some(&self.site.root).filter(|_| self.site.is_work_tree());
        for named in self.fold.take_wanted(time) {
            let path = Path::new(&named);
            let place = Place {
                real: path.to_owned(),
                in_tree: root.and_then(|root| {
                    Some((root.clone(), tree::path_of(path.strip_prefix(root).ok()?)))
                }),
                missing_parts: 0,
            };
            self.trees.places.insert(named, place);
        }
    }
}
