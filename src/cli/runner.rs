//! What `run` and `tested --run` share: running commands in order, recording each, and saying how it went.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;

use super::places::{Pins, Places};
use crate::assess::Assessment;
use crate::digest::{Digest, Hashing, Secret};
use crate::ledger::anchor::{self, Keeper};
use crate::ledger::record::{self, now_ms};
use crate::ledger::{self, Durability, Entry, Record, Source, Trust, Writer};
use crate::project_file::{self, ProjectFile};
use crate::query::{Recorded, Wanted};
use crate::render::text::terminal;
use crate::render::{tested, words};
use crate::run::{self, Ran, Session, Site, Stdout, Task, Trouble};
use crate::summary::TurnSummary;
use crate::tree::{Folder, Node, View};
use crate::workspace;

/// The folders whose packages a suggested project file leaves out.
const NO_PACKAGES: [&str; 8] = [
    "docs", "examples", "example", "fixtures", "testdata", "test", "tests", "vendor",
];

pub struct Runner<'a> {
    places: &'a Places,
    root: &'a Path,
    stdout: Stdout,
    writer: Result<Writer, ledger::Error>,
    /// A command is not named before it runs.
    pub is_quiet: bool,
    /// If an agent typed the command, the plugin takes it for the checks that it runs.
    pub may_be_observed: bool,
    /// All that were made, and those of them that the ledger did not take.
    pub summaries: Vec<TurnSummary>,
    pub unrecorded: Vec<TurnSummary>,
}

/// How a list of commands ended. It stops at the first that fails.
#[derive(Default)]
pub struct Finish {
    /// The exit status of the last command, if that ran.
    pub exit_status: Option<u8>,
    pub trouble: Option<Trouble>,
}

impl<'a> Runner<'a> {
    pub fn new(places: &'a Places, root: &'a Path, stdout: Stdout) -> Self {
        run::stop_on_signals();
        let anchors = (places.anchor_dir())
            .and_then(|folder| anchor::read_all(&folder, &places.layout()).ok());
        Self {
            writer: Writer::new(places.writer_options(), anchors.unwrap_or_default()),
            places,
            root,
            stdout,
            is_quiet: false,
            may_be_observed: false,
            summaries: Vec::new(),
            unrecorded: Vec::new(),
        }
    }

    pub fn in_work_tree(&mut self, tasks: &[Task]) -> Finish {
        let site = Site::work_tree(self.root, self.places.home.path(), self.stdout);
        self.at(Ok(site), tasks)
    }

    pub fn in_fresh_checkout(
        &mut self,
        commit: (ObjectId, Arc<Folder>),
        project: &ProjectFile,
        tasks: &[Task],
    ) -> Finish {
        let site = Site::fresh(self.root, self.places.home.path(), commit, self.stdout).and_then(
            |mut site| {
                if let Some(command) = &project.prepare {
                    terminal::warn(words::preparing(command));
                    site.prepare(command)?;
                }
                Ok(site)
            },
        );
        self.at(site, tasks)
    }

    /// Tells of each trouble on stderr.
    fn at(&mut self, site: Result<Site, Trouble>, tasks: &[Task]) -> Finish {
        let finish = site.and_then(|site| self.run_all(site, tasks));
        finish.unwrap_or_else(|trouble| {
            terminal::warn(words::trouble(&trouble));
            Finish {
                exit_status: None,
                trouble: Some(trouble),
            }
        })
    }

    fn run_all(&mut self, site: Site, tasks: &[Task]) -> Result<Finish, Trouble> {
        let mut session = Session::new(site, self.secret(), self.places.declared().0);
        let mut finish = Finish::default();
        for task in tasks {
            if !self.is_quiet {
                terminal::warn(words::running(task));
            }
            let Ran {
                exit_status,
                summary,
                trouble,
                write_error,
            } = session.run(task)?;
            write_error
                .iter()
                .for_each(|it| terminal::warn(format!("cannot write the output: {it}")));
            summary.into_iter().for_each(|summary| self.record(summary));
            trouble
                .iter()
                .for_each(|trouble| terminal::warn(words::trouble(trouble)));
            finish = Finish {
                exit_status: Some(exit_status),
                trouble: finish.trouble.or(trouble),
            };
            if exit_status != 0 {
                break;
            }
        }
        Ok(finish)
    }

    pub fn secret(&self) -> Option<Secret> {
        let writer = self.writer.as_ref().ok()?;
        (self.places.hashing() == Hashing::Keyed).then(|| writer.secret().clone())
    }

    fn record(&mut self, summary: TurnSummary) {
        self.summaries.push(summary.clone());
        if self.may_be_observed && self.is_observed() {
            // No counts are printed here, which the plugin would read as a second summary.
            return terminal::warn(words::LEFT_TO_THE_PLUGIN);
        }
        for run in &Assessment::of_turn(&summary).runs {
            terminal::warn(tested::of_run(run));
        }
        if let Err(cause) = self.append(&summary) {
            terminal::warn(words::not_recorded(&cause));
            self.unrecorded.push(summary);
        }
    }

    /// Whether we run in the shell of a DSH session whose turn the plugin is recording.
    fn is_observed(&self) -> bool {
        let is_in_turn = |id: String| {
            let source = self.places.source(Pins::default()).ok()?;
            let mut recorded =
                Recorded::new(&source, &self.places.home, Vec::new(), Wanted::Nothing);
            recorded.read(|_| {});
            Some(recorded.is_in_turn(&Digest::of_session_id(&id)))
        };
        env::var("DSH_SESSION_ID").ok().and_then(is_in_turn) == Some(true)
    }

    fn append(&mut self, summary: &TurnSummary) -> Result<(), String> {
        let writer = self.writer.as_mut().map_err(|error| error.to_string())?;
        let entry = Entry {
            collected_at: now_ms(),
            session: Some(Arc::new(record::Session {
                session_id_hash: summary.session_id_hash,
                format_version: None,
                parent_session_id_hash: None,
                subagent: false,
            })),
            record: Record::TurnSummary(Box::new(summary.clone())),
        };
        (writer.append(&[entry], Durability::Signed))
            .map_err(|failure| failure.error.to_string())?;
        if let Some((folder, note)) = self.places.anchor_dir().zip(writer.checkpoint()) {
            let source = Source {
                layout: self.places.layout(),
                trust: Trust::default(),
            };
            if let Err(error) = Keeper::new(folder, source).update(note.clone()) {
                terminal::warn(format!(
                    "the checkpoint is not copied to anchorDir: {error}"
                ));
            }
        }
        Ok(())
    }
}

/// Says on stderr that `project` declares nothing to run, and prints a file to begin with if there is
/// none. `revision` is `None` for the work tree.
pub fn suggest(revision: Option<&str>, project: &ProjectFile, files: &Folder, root: &Path) {
    if project.digest.is_some() {
        return terminal::warn(words::DECLARES_NO_CHECK);
    } else if let Some(revision) =
        revision.filter(|_| workspace::project_file_in(root, None).digest.is_some())
    {
        return terminal::warn(words::commit_lacks_project_file(revision));
    }
    let inner = |(path, folder): &(String, &Folder)| {
        let folders = folder
            .entries_in(View::Code)
            .filter_map(|(name, node)| match node {
                Node::Folder(_) => String::from_utf8(name.to_vec()).ok(),
                Node::File(_) => None,
            });
        let plain = folders.filter(|name| {
            !(name.starts_with('.')
                || name.contains(char::is_control)
                || NO_PACKAGES.contains(&&**name))
        });
        let paths = plain.map(|name| format!("{path}/{name}").trim_start_matches('/').to_owned());
        Vec::from_iter(
            paths.filter_map(|path| files.folder(path.as_bytes()).map(|folder| (path, folder))),
        )
    };
    let top = (String::new(), files);
    let first = inner(&top);
    let second = Vec::from_iter(first.iter().flat_map(inner));
    let folders = Vec::from_iter(
        [top]
            .into_iter()
            .chain(first)
            .chain(second)
            .map(|(path, _)| path),
    );
    let text = project_file::suggest(&folders, |path| {
        files.file_in(View::Files, path.as_bytes()).is_some()
    });
    terminal::warn(words::NO_PROJECT_FILE);
    // Nobody is left to tell if this fails.
    let _ = writeln!(io::stderr(), "\n{text}");
}
