//! The work trees of the sessions that a page shows, and what the ledger says about their files.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use crate::assess::Present;
use crate::assess::{Cited, PresentFiles};
use crate::digest::Digester;
use crate::ledger::Error;
use crate::query::{Candidate, LastPasses, Recorded};
use crate::render::status::{Changed, Head};
use crate::summary::TurnSummary;
use crate::tree::{Folder, TreePath, View, differences_in, path_hash, root_hash};
use crate::workspace::{Pace, Seen, Unseen, Watch};

pub(super) struct Tree {
    pub watch: Watch,
    pub seen: Result<Seen, Unseen>,
    /// The answer for the files in `seen`, until those or the ledger change.
    pub files: Option<PresentFiles>,
    /// The last files that were seen to have a result. They serve to name what has changed since.
    last_checked: Option<Arc<Folder>>,
    pub used_at: Instant,
}

/// What all work trees are held against.
pub(super) struct Ledger {
    /// The keyed one and the plain one.
    pub digesters: [Digester; 2],
    pub passes: LastPasses,
}

impl Tree {
    pub fn new(folder: &Path, dsh_home: &Path) -> Self {
        Self {
            watch: Watch::new(folder, dsh_home),
            seen: Err(Unseen::Slow),
            files: None,
            last_checked: None,
            used_at: Instant::now(),
        }
    }

    /// Differs between two looks if a file, the project file or the commit does.
    pub fn revision(&self) -> Option<impl PartialEq + std::hash::Hash + use<>> {
        let seen = self.seen.as_ref().ok()?;
        let digests = [View::Code, View::Files].map(|view| seen.files.digest_of(view));
        Some((
            seen.root.clone(),
            digests,
            seen.project.digest,
            seen.head.clone(),
        ))
    }

    pub fn look(
        &mut self,
        (pace, deadline): (Pace, Instant),
        recorded: &Recorded<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Error> {
        let earlier = self.revision();
        (self.seen, self.used_at) = (self.watch.look(pace, deadline), Instant::now());
        if self.revision() != earlier {
            self.files = None;
        }
        if let (Ok(seen), None) = (&self.seen, &self.files) {
            let Ledger { digesters, passes } = ledger;
            let candidate = Candidate {
                files: &seen.files,
                is_commit: false,
                digesters,
            };
            let roots = digesters.iter().map(|it| root_hash(&seen.root, it));
            let files =
                recorded.present_files(&candidate, &seen.project, roots.collect(), passes)?;
            if !files.results.is_empty() {
                self.last_checked = Some(Arc::clone(&seen.files));
            }
            self.files = Some(files);
        }
        Ok(())
    }

    /// What `tested HEAD` answers, and the commit's files. `None` where there is no commit to ask about.
    pub fn head(
        &mut self,
        recorded: &Recorded<'_>,
        digesters: &[Digester; 2],
    ) -> Result<(Option<Head>, Option<Arc<Folder>>), Error> {
        let Ok(seen) = &self.seen else {
            return Ok((None, None));
        };
        let Some(id) = seen.head.clone().transpose() else {
            return Ok((None, None));
        };
        let (id, files) = match id.and_then(|id| Ok((id, self.watch.commit(&seen.root, id)?))) {
            Ok(commit) => commit,
            Err(cause) => return Ok((Some(Head::Unreadable(cause)), None)),
        };
        let candidate = Candidate {
            files: &files,
            is_commit: true,
            digesters,
        };
        let status = recorded.tested(&candidate, &Present::policy())?.status;
        Ok((Some(Head::Read(id, status)), Some(files)))
    }

    /// The files that differ from those of a run, which `summary` lists. The ledger has only a digest
    /// of the run's files. Unless the commit or an earlier look had them, the times of writing tell.
    pub fn changed_since(
        &self,
        (run, summary): (&Cited, &TurnSummary),
        commit: Option<&Arc<Folder>>,
        digesters: &[Digester; 2],
    ) -> Option<Changed> {
        let now = &self.seen.as_ref().ok()?.files;
        let names = |paths: Vec<TreePath>| {
            Vec::from_iter(
                paths
                    .iter()
                    .map(|it| String::from_utf8_lossy(it).into_owned()),
            )
        };
        let is_of_run = |files: &&Arc<Folder>| {
            let hashes = digesters.each_ref().map(|it| files.files_hash(it));
            run.check.files_hashes().any(|hash| hashes.contains(&hash))
        };
        if let Some(then) = self.last_checked.iter().chain(commit).find(is_of_run) {
            let differences = differences_in(View::Files, then, now).into_iter();
            return Some(Changed::Differing(names(
                differences.map(|it| it.path).collect(),
            )));
        }
        let ended_at = run.check.finished_at?;
        let recorded = Vec::from_iter(summary.work_trees.iter().flat_map(|it| &it.changed_paths));
        let is_recorded = |path: &[u8]| {
            !recorded.is_empty()
                && digesters
                    .iter()
                    .any(|it| recorded.contains(&&path_hash(path, it)))
        };
        let files = now.files_where(|_, _| true, usize::MAX).into_iter();
        let written = files.filter(|(path, file)| {
            file.is_in(View::Files) && (file.stamp.changed.to >= ended_at || is_recorded(path))
        });
        Some(Changed::Written(names(
            written.map(|(path, _)| path).collect(),
        )))
    }
}
