//! The status of each session that a page shows. While the page waits for a change it is asked twice
//! a second, so a session is read again only when it has a new summary, and a work tree when it is due.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::trees::{Ledger, Tree};
use super::{Answer, Settings};
use crate::assess::{Cited, Present, PresentFiles};
use crate::digest::{Digest, Digester};
use crate::dsh::logs::{Store, StoredLog};
use crate::ledger::{Error, Source};
use crate::query::{
    Inheritance, LastPasses, Recorded, SessionRevision, SessionSoFar, declared_command,
};
use crate::render::status::{Details, Findings, FoundRun, SessionStatus, Viewer};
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
    /// `None` until DSH's header of the session has been found.
    inheritances: Option<Vec<Inheritance>>,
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

    /// The ledger has a new revision.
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
            (
                recorded.revision(),
                self.tree_of(session).map(Tree::revision),
            )
                .hash(&mut revision);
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
        let Session { so_far, folder, .. } = &self.sessions[&session];
        let folder = (folder.as_ref()).filter(|_| self.files_of(&session).is_some());
        let (head, commit) = match folder.and_then(|folder| self.trees.get_mut(folder)) {
            Some(tree) => tree.head(recorded, digesters)?,
            None => (None, None),
        };
        let tree = folder.and_then(|folder| self.trees.get(folder));
        let (mut summaries, mut runs, mut changed) = (Vec::new(), Vec::new(), None);
        for (place, cited) in present.runs.iter().take(Details::MAX_RUNS).enumerate() {
            let source = so_far.copied_from(cited.turn);
            let is_in_chat = cited.session == session || Some(cited.session) == source;
            let cited = &Cited {
                session: source.filter(|_| is_in_chat).unwrap_or(cited.session),
                ..cited.clone()
            };
            let Some((summary, run)) = recorded.cited(cited)? else {
                continue;
            };
            if let Some(tree) = tree.filter(|_| place == 0 && present.has_changed()) {
                changed = tree.changed_since((cited, &summary), commit.as_ref(), digesters);
            }
            summaries.extend((!summary.is_run()).then_some(summary));
            let project = tree.and_then(|tree| Some(&tree.seen.as_ref().ok()?.project));
            let command = project.and_then(|it| declared_command(run.check(), it, digesters));
            runs.push(FoundRun {
                declared_command: command.map(str::to_owned),
                is_whole: present.is_whole(cited),
                is_in_chat,
                run,
            });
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
        Ok(Details::new(&present, findings, labels))
    }

    /// `None` for a session of which nothing is known, such as one that has not begun.
    fn status(&self, session: Digest) -> Option<SessionStatus> {
        let has_turns = self.sessions.get(&session)?.so_far.end.is_some();
        let viewer = Viewer {
            session,
            host_started_at: self.settings.host_started_at,
        };
        (has_turns || self.files_of(&session).is_some())
            .then(|| SessionStatus::new(&self.present(&session), viewer))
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
        let mut changed = HashSet::new();
        for &id in sessions {
            let revision = self.revisions.get(&id).copied();
            if (self.sessions.get(&id)).is_none_or(|session| session.revision != revision) {
                changed.insert(id);
            }
            let session = self.sessions.entry(id).or_insert_with(|| Session {
                revision,
                so_far: SessionSoFar::default(),
                inheritances: None,
                folder: None,
                sought_root: None,
                used_at: Instant::now(),
            });
            (session.revision, session.used_at) = (revision, Instant::now());
        }
        self.read_headers(changed.clone());
        for id in changed {
            let session = self.sessions.get_mut(&id).expect("it has been added");
            let inheritances = session.inheritances.as_deref().unwrap_or_default();
            session.so_far = recorded.session_so_far(id, inheritances)?;
            if let Some(tree) = (session.folder.as_ref()).and_then(|it| self.trees.get_mut(it)) {
                tree.watch.outdate();
            }
        }
        Ok(())
    }

    fn read_headers(&mut self, mut sessions: HashSet<Digest>) {
        sessions.retain(|id| self.sessions[id].inheritances.is_none());
        if sessions.is_empty() {
            return;
        }
        let store = Store::of_sessions(self.settings.home.path(), &sessions);
        for log in store.current() {
            let id = &log.header.id_hash;
            if let Some(session) = self.sessions.get_mut(id).filter(|_| sessions.contains(id)) {
                session.inheritances = Some(self.settings.inheritances_of(log));
                let first_folder = log.header.cwd.as_ref().map(PathBuf::from);
                session.folder = session.folder.take().or(first_folder);
            }
        }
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
        let session_id = &summary.session_id_hash;
        let folder = checks.find_map(|check| labels.check(session_id, check)?.directory.as_ref());
        // DSH may not have stored a turn that is still running.
        session.sought_root = root.filter(|_| folder.is_some() || !summary.is_running());
        session.folder = folder.map(PathBuf::from).or(session.folder.take());
        Ok(folder.is_some())
    }
}

impl Settings {
    fn inheritances_of(&self, log: &StoredLog) -> Vec<Inheritance> {
        let mut known = (self.inheritances.lock()).unwrap_or_else(PoisonError::into_inner);
        let find = || Inheritance::all_of(log, self.home.path());
        known.entry(log.header.id_hash).or_insert_with(find).clone()
    }
}
