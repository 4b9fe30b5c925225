//! The status of each session that a page shows. While the page waits for a change it is asked twice
//! a second, so a session is read again only when it has a new summary, and a work tree when it is due.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::trees::{Ledger, Tree};
use super::{Answer, Settings};
use crate::assess::{Present, PresentFiles};
use crate::digest::{Digest, Digester};
use crate::dsh::logs::Store;
use crate::ledger::{Error, Source};
use crate::query::{LastPasses, Recorded, SessionRevision, SessionSoFar, declared_command};
use crate::render::status::{Details, Findings, SessionStatus, Viewer};
use crate::workspace::{Pace, Unseen};

/// Reading an open session's work tree takes a twentieth of one core at most.
const OPEN_PACE: Pace = Pace {
    shortest_pause: Duration::from_millis(900),
    pause_per_cost: 20,
};
/// The work trees of the sidebar share another twentieth.
const SIDEBAR_PAUSE: Duration = Duration::from_secs(5);
/// How long one answer waits for its samples.
const PATIENCE: Duration = Duration::from_secs(2);
/// What no page has shown for this long is dropped.
const KEPT: Duration = Duration::from_secs(60);

pub(super) struct Statuses<'a> {
    settings: &'a Settings,
    ledger: Ledger,
    revisions: HashMap<Digest, SessionRevision>,
    sessions: HashMap<Digest, Session>,
    /// By the folder of a session.
    trees: HashMap<PathBuf, Tree>,
}

struct Session {
    revision: Option<SessionRevision>,
    so_far: SessionSoFar,
    folder: Option<PathBuf>,
    /// The work tree for which `folder` was last looked for among the session's checks.
    sought_root: Option<Digest>,
    used_at: Instant,
}

impl<'a> Statuses<'a> {
    pub fn new(settings: &'a Settings, source: &Source) -> Self {
        let secret = source.trust.secret.as_ref().map(|(secret, _)| secret);
        Self {
            settings,
            ledger: Ledger {
                digesters: [Digester::for_trees(secret), Digester::Plain],
                passes: LastPasses::default(),
            },
            revisions: HashMap::new(),
            sessions: HashMap::new(),
            trees: HashMap::new(),
        }
    }

    /// The ledger has a new checkpoint.
    pub fn take_news(&mut self, recorded: &Recorded<'_>) {
        self.revisions = recorded.session_revisions();
        self.trees.values_mut().for_each(|tree| tree.files = None);
    }

    /// The first `open_count` of the sessions are open.
    pub fn of_sessions(
        &mut self,
        ids: &[String],
        open_count: usize,
        recorded: &mut Recorded<'_>,
    ) -> Result<Answer, Error> {
        let sessions = Vec::from_iter(ids.iter().map(|id| Digest::of_session_id(id)));
        self.refresh(&sessions, open_count, recorded)?;
        let mut revision = DefaultHasher::new();
        for session in sessions.iter().take(open_count) {
            let checkpoint = recorded.checkpoint().map(|it| it.claim().root);
            (checkpoint, self.tree_of(session).map(Tree::revision)).hash(&mut revision);
        }
        Ok(Answer::Statuses {
            statuses: sessions.iter().map(|it| self.status(*it)).collect(),
            revision: revision.finish().to_string(),
        })
    }

    pub fn of_session(
        &mut self,
        session: Digest,
        recorded: &mut Recorded<'_>,
    ) -> Result<Option<SessionStatus>, Error> {
        self.refresh(&[session], 1, recorded)?;
        Ok(self.status(session))
    }

    /// Also reads DSH's stored logs, and the commit that is checked out.
    pub fn details(
        &mut self,
        session: Digest,
        recorded: &mut Recorded<'_>,
    ) -> Result<Details, Error> {
        self.refresh(&[session], 1, recorded)?;
        let (present, digesters) = (self.present(&session), &self.ledger.digesters);
        let tree = self
            .tree_of(&session)
            .filter(|_| self.files_of(&session).is_some());
        let head = tree
            .map(|tree| tree.head(recorded, digesters))
            .transpose()?;
        let (head, commit) = head.unwrap_or_default();
        let (mut summaries, mut runs, mut changed) = (Vec::new(), Vec::new(), None);
        for (place, cited) in present.runs.iter().take(Details::MAX_RUNS).enumerate() {
            let Some((summary, run)) = recorded.cited(cited)? else {
                continue;
            };
            if let Some(tree) = tree.filter(|_| place == 0 && present.has_changed()) {
                changed = tree.changed_since((cited, &summary), commit.as_ref(), digesters);
            }
            summaries.extend((!summary.is_run()).then_some(summary));
            let project = tree.and_then(|tree| Some(&tree.seen.as_ref().ok()?.project));
            let command = project.and_then(|it| declared_command(run.check(), it, digesters));
            runs.push((run, command.map(str::to_owned)));
        }
        let unseen = match self.tree_of(&session).map(|tree| &tree.seen) {
            _ if tree.is_some() => None,
            Some(Err(unseen)) => Some(unseen.clone()),
            Some(Ok(_)) | None => Some(Unseen::NotFound),
        };
        let findings = Findings {
            runs,
            changed,
            head,
            unseen,
        };
        let labels = recorded.labels_for(&Vec::from_iter(&summaries))?;
        Ok(Details::new(
            &present,
            findings,
            labels,
            self.viewer(session),
        ))
    }

    /// `None` for a session of which nothing is known, such as one that has not begun.
    fn status(&self, session: Digest) -> Option<SessionStatus> {
        let is_known = self.revisions.contains_key(&session) || self.files_of(&session).is_some();
        is_known.then(|| SessionStatus::new(&self.present(&session), self.viewer(session)))
    }

    fn viewer(&self, session: Digest) -> Viewer {
        Viewer {
            session,
            host_started_at: self.settings.host_started_at,
        }
    }

    fn present(&self, session: &Digest) -> Present {
        let end = self
            .sessions
            .get(session)
            .and_then(|it| it.so_far.end.as_ref());
        Present::of(end, self.files_of(session))
    }

    fn tree_of(&self, session: &Digest) -> Option<&Tree> {
        self.trees.get(self.sessions.get(session)?.folder.as_ref()?)
    }

    /// `None` also where the session's folder is not in the work tree that it last worked in.
    fn files_of(&self, session: &Digest) -> Option<&PresentFiles> {
        let root = self.sessions.get(session)?.so_far.root;
        let files = self.tree_of(session)?.files.as_ref();
        files.filter(|files| root.is_none_or(|root| files.roots.contains(&root)))
    }

    fn refresh(
        &mut self,
        sessions: &[Digest],
        open_count: usize,
        recorded: &mut Recorded<'_>,
    ) -> Result<(), Error> {
        self.sessions.retain(|_, it| it.used_at.elapsed() < KEPT);
        self.trees.retain(|_, it| it.used_at.elapsed() < KEPT);
        self.read_sessions(sessions, recorded)?;
        if !self.settings.reads_work_trees {
            return Ok(());
        }
        let sidebar_pace = Pace {
            shortest_pause: SIDEBAR_PAUSE,
            pause_per_cost: OPEN_PACE.pause_per_cost * self.trees.len() as u32,
        };
        let (deadline, mut seen) = (Instant::now() + PATIENCE, HashSet::new());
        for (place, session) in sessions.iter().enumerate() {
            let pace = if place < open_count {
                OPEN_PACE
            } else {
                sidebar_pace
            };
            self.look(session, (pace, deadline), &mut seen, recorded)?;
            if self.follow_move(session, recorded)? {
                self.look(session, (pace, deadline), &mut seen, recorded)?;
            }
        }
        Ok(())
    }

    fn read_sessions(&mut self, sessions: &[Digest], recorded: &Recorded<'_>) -> Result<(), Error> {
        let mut without_folder = HashSet::new();
        for &id in sessions {
            let revision = self.revisions.get(&id).copied();
            let is_new = !self.sessions.contains_key(&id);
            let session = self.sessions.entry(id).or_insert_with(|| Session {
                revision: None,
                so_far: SessionSoFar::default(),
                folder: None,
                sought_root: None,
                used_at: Instant::now(),
            });
            session.used_at = Instant::now();
            if session.revision != revision {
                (session.revision, session.so_far) = (revision, recorded.session_so_far(id)?);
            } else if !is_new {
                continue;
            }
            match session.folder.as_ref().map(|it| self.trees.get_mut(it)) {
                Some(tree) => tree.into_iter().for_each(|tree| tree.watch.outdate()),
                None => drop(without_folder.insert(id)),
            }
        }
        if !without_folder.is_empty() && self.settings.reads_work_trees {
            for log in Store::of_sessions(self.settings.home.path(), &without_folder).logs {
                let session = self.sessions.get_mut(&log.header.id_hash);
                if let Some(session) = session.filter(|it| it.folder.is_none()) {
                    session.folder = log.header.cwd.map(PathBuf::from);
                }
            }
        }
        Ok(())
    }

    /// Looks at a session's work tree, unless its folder has been `seen` for another session.
    fn look(
        &mut self,
        session: &Digest,
        timing: (Pace, Instant),
        seen: &mut HashSet<PathBuf>,
        recorded: &Recorded<'_>,
    ) -> Result<(), Error> {
        let folder = self.sessions[session].folder.as_ref();
        let Some(folder) = folder.filter(|&folder| seen.insert(folder.clone())) else {
            return Ok(());
        };
        let new = || Tree::new(folder, self.settings.home.path());
        let tree = self.trees.entry(folder.clone()).or_insert_with(new);
        tree.look(timing, recorded, &mut self.ledger)
    }

    /// DSH's header names the folder in which a session began. If it has since worked in another work
    /// tree, as after `create_worktree`, the folder of a check there takes its place.
    fn follow_move(&mut self, id: &Digest, recorded: &mut Recorded<'_>) -> Result<bool, Error> {
        let is_slow = (self.tree_of(id)).is_some_and(|tree| matches!(tree.seen, Err(Unseen::Slow)));
        let is_settled = is_slow || self.files_of(id).is_some();
        let session = self.sessions.get_mut(id).expect("it has been read");
        let (root, summary) = (session.so_far.root, session.so_far.last_checked.as_ref());
        let Some(summary) = summary.filter(|_| !is_settled && session.sought_root != root) else {
            return Ok(false);
        };
        let labels = recorded.labels_for(&[summary])?;
        let mut checks = summary.checks.iter().filter(|it| it.root_hash() == root);
        let folder = checks.find_map(|check| labels.check(id, check)?.directory.as_ref());
        // DSH may not have stored a turn that is still running.
        session.sought_root = root.filter(|_| folder.is_some() || !summary.is_running());
        session.folder = folder.map(PathBuf::from).or(session.folder.take());
        Ok(folder.is_some())
    }
}
