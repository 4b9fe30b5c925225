//! What a session has done to files, and which of that changes the code.

use super::findings::{Attempt, Moment};
use super::roles::{self, Role};

/// The most files that are remembered of one session.
pub const MAX_FILES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Creates,
    /// It writes the whole file, which may be new.
    Writes,
    Edits,
    /// A formatter ran, and did not say whether it changed anything.
    Formats,
    Deletes,
    /// It runs the file as a script.
    Runs,
    /// It changes the code, and is not known to be an edit: a checkout, or a line that was not read.
    Other,
}

/// What one command or tool call did.
#[derive(Clone, Debug)]
pub struct FileEvent {
    pub began: Moment,
    pub action: Action,
    /// They begin at the workspace if they lie there.
    pub paths: Vec<String>,
    /// Only where text is kept: each path that was named, in full.
    pub names: Vec<String>,
}

impl FileEvent {
    pub fn is_edit(&self) -> bool {
        !matches!(self.action, Action::Runs | Action::Other)
    }
}

struct File {
    path: Box<str>,
    first_change: Moment,
    first_action: Action,
    was_run: bool,
}

/// The files that the session wrote whole, and the tests that it changed, oldest first.
#[derive(Default)]
pub struct Files(Vec<File>);

impl Files {
    /// Learns from a turn's events, in order, and takes out those that leave the code as it was: the
    /// runs of scripts, and all that was done to a scratch file which is gone. The checks that ran
    /// such a file are marked, and its path is returned.
    pub fn sift(&mut self, events: &mut Vec<FileEvent>, attempts: &mut [Attempt]) -> Vec<Box<str>> {
        // Each scratch file that is gone, with the moment at which it went.
        let mut gone: Vec<(Box<str>, Moment)> = Vec::new();
        for FileEvent {
            began,
            action,
            paths,
            ..
        } in events.iter_mut()
        {
            match action {
                Action::Deletes => paths.retain(|path| {
                    let scratch = self.scratch_at(path);
                    gone.retain(|(path, _)| !scratch.contains(path));
                    let is_code = scratch.is_empty();
                    gone.extend(scratch.into_iter().map(|path| (path, *began)));
                    is_code
                }),
                _ => paths
                    .iter()
                    .for_each(|path| self.learn(path, *action, *began)),
            }
        }
        self.0.shrink_to_fit();
        events.retain_mut(
            |FileEvent {
                 began,
                 action,
                 paths,
                 ..
             }| {
                if *action != Action::Deletes {
                    paths.retain(|path| {
                        !gone
                            .iter()
                            .any(|(gone, at)| **gone == **path && *began < *at)
                    });
                }
                if *action == Action::Runs && paths.is_empty() {
                    let first = attempts.partition_point(|attempt| attempt.source.began < *began);
                    let runs = attempts[first..]
                        .iter_mut()
                        .take_while(|attempt| attempt.source.began == *began);
                    runs.for_each(|attempt| attempt.is_scratch = true);
                }
                *action != Action::Runs && !paths.is_empty()
            },
        );
        gone.into_iter().map(|(path, _)| path).collect()
    }

    fn learn(&mut self, path: &str, action: Action, began: Moment) {
        if let Some(file) = self.0.iter_mut().find(|file| *file.path == *path) {
            file.was_run |= action == Action::Runs;
        } else if matches!(action, Action::Creates | Action::Writes)
            || (action == Action::Edits && roles::role(path) == Role::Test)
        {
            if self.0.len() == MAX_FILES {
                self.0.remove(0);
            }
            self.0.push(File {
                path: path.into(),
                first_change: began,
                first_action: action,
                was_run: false,
            });
        }
    }

    /// The scratch files that go with `target`. A folder or a pattern must be named as scratch itself.
    fn scratch_at(&self, target: &str) -> Vec<Box<str>> {
        let stem = target.split('*').next().unwrap_or(target);
        let is_named = roles::is_named_as_scratch(stem);
        let is_scratch = |file: &&File| match file.path.strip_prefix(stem) {
            _ if file.first_action == Action::Edits => false,
            Some("") if stem == target => is_named || file.was_run,
            Some(rest) => is_named && (stem != target || rest.starts_with('/')),
            None => false,
        };
        self.0
            .iter()
            .filter(is_scratch)
            .map(|file| file.path.clone())
            .collect()
    }

    /// Whether the session had a hand in this file before `moment`, or made it.
    pub fn is_own(&self, path: &str, moment: Moment) -> bool {
        let is_own =
            |file: &File| file.first_change < moment || file.first_action == Action::Creates;
        self.0
            .iter()
            .any(|file| *file.path == *path && is_own(file))
    }
}
