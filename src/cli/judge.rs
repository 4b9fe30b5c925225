//! What `tested` and `attest` share: their options, and holding a repository against the ledger.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::places::{Pins, Places, full_path};
use super::{Exit, Failure, Outcome, log, values};
use crate::assess::{CodeStatus, Policy};
use crate::checks::Category;
use crate::digest::{Digester, Hashing};
use crate::ledger::record::now_ms;
use crate::query::{Candidate, Recorded, Tested, Wanted};
use crate::render::tested::Answer;
use crate::render::text::terminal;
use crate::tree::Folder;
use crate::workspace::{self, Commit, Commits, Limits, Reader};

/// The plugin records a check within this time of its end.
const RECORDING_MS: u64 = 500;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = full_path())]
    project: PathBuf,
    #[command(flatten)]
    demand: DemandArgs,
    #[command(flatten)]
    pins: Pins,
}

#[derive(clap::Args)]
pub struct DemandArgs {
    /// What must have passed: test, typecheck, lint, build, check
    #[arg(long, value_name = "CATEGORY", default_value = "test", value_delimiter = ',', value_parser = values::one_of::<Category>)]
    require: Vec<Category>,
    /// Accept a run of a part of the suite
    #[arg(long)]
    partial: bool,
    /// Accept only a run of the whole suite, also after --partial. This is the default
    #[arg(long)]
    full: bool,
}

impl From<DemandArgs> for Policy {
    fn from(args: DemandArgs) -> Self {
        Self {
            require: args.require,
            accepts_partial: args.partial && !args.full,
            is_about_files: true,
        }
    }
}

pub struct Judge<'a> {
    pub recorded: Recorded<'a>,
    root: &'a Path,
    dsh_home: &'a Path,
    pub(super) commits: Commits<'a>,
    /// One ledger may have records of both hashings.
    digesters: [Digester; 2],
    /// This one has only plain ones.
    is_plain: bool,
    policy: Policy,
}

impl Judge<'_> {
    /// Reads the repository and the ledger for `work`, which also gets the commits that `revision`
    /// names, tip first.
    pub fn with(
        options: Options,
        revision: Option<&str>,
        places: &Places,
        work: impl FnOnce(&mut Judge<'_>, Vec<Commit>) -> Outcome,
    ) -> Outcome {
        let root = &find_root(&options.project)?;
        let commits = Commits::open(root, places.home.path())
            .map_err(|it| unreadable("the repository", root, it))?;
        let named = |revision| {
            commits
                .named(revision)
                .map_err(|it| unreadable(revision, root, it))
        };
        let named = revision.map(named).transpose()?.unwrap_or_default();

        let source = places.source(options.pins)?;
        let mut recorded = Recorded::new(&source, &places.home, Vec::new(), Wanted::Nothing);
        // A finding here would read as code that failed.
        let read = |recorded: &mut Recorded<'_>| {
            log::read(recorded).map_err(|failure| Failure::cannot_tell(failure.message))
        };
        read(&mut recorded)?;
        // A hook may run just after a check has ended, whose record is then still on its way.
        let age = (recorded.last_record_beside_open_turn()).map(|time| now_ms().abs_diff(time));
        if let Some(wait) = age.and_then(|age| RECORDING_MS.checked_sub(age)) {
            thread::sleep(Duration::from_millis(wait));
            read(&mut recorded)?;
        }
        let secret = recorded.secret();
        let has_keyed = (recorded.codes()).any(|(it, _)| it.hashing() == Hashing::Keyed);
        if secret.is_none() && has_keyed {
            return Err(Failure::cannot_tell(
                "the ledger names code by keyed digests, so its secret is needed; give --secret",
            ));
        }
        let is_plain = !has_keyed && recorded.codes().next().is_some();
        let mut judge = Judge {
            recorded,
            root,
            dsh_home: places.home.path(),
            commits,
            digesters: [Digester::for_trees(secret), Digester::Plain],
            is_plain,
            policy: options.demand.into(),
        };
        work(&mut judge, named)
    }

    pub fn of_work_tree(&mut self) -> Result<Answer, Failure> {
        let files = self.work_tree()?;
        let mut answer = self.answer(None, &files);
        self.name_differences(&mut answer, None, &files);
        Ok(answer)
    }

    pub fn of_commits(&mut self, commits: Vec<Commit>) -> Vec<Answer> {
        let answer = |(place, commit): (usize, Commit)| {
            let code = match self.commits.code(commit.id) {
                Ok(code) => code,
                Err(error) => {
                    let tested = Tested::unreadable(error);
                    return Answer::new(Some(commit), None, tested);
                }
            };
            let id = commit.id;
            let mut answer = self.answer(Some(commit), &code);
            if place == 0 {
                self.name_differences(&mut answer, Some(id), &code);
            }
            answer
        };
        commits.into_iter().enumerate().map(answer).collect()
    }

    /// It says on stderr why nothing may be known of code that is untested.
    pub fn exit(&self, status: CodeStatus) -> Exit {
        if status == CodeStatus::Untested && self.recorded.has_running_turn() {
            terminal::warn(
                "a turn is still running, and a check counts once its call has ended; test in one call, and push in the next",
            );
        } else if status == CodeStatus::Untested && self.recorded.codes().next().is_none() {
            terminal::warn("no turn in the ledger has read a work tree");
        }
        match status {
            CodeStatus::Passed => Exit::Clean,
            CodeStatus::Untested | CodeStatus::Failed => Exit::Finding,
            CodeStatus::CannotTell => Exit::CannotTell,
        }
    }

    pub(super) fn work_tree(&self) -> Result<Arc<Folder>, Failure> {
        let sample = Reader::new(self.root, self.dsh_home, Limits::default()).sample();
        (sample.map(|it| it.code)).map_err(|it| unreadable("the code", self.root, it))
    }

    fn answer(&self, commit: Option<Commit>, files: &Arc<Folder>) -> Answer {
        let digester = &self.digesters[usize::from(self.is_plain)];
        let hashes = (files.hash(digester), files.files_hash(digester));
        let tested = self.tested(files, commit.is_some());
        Answer::new(commit, Some(hashes), tested)
    }

    pub(super) fn tested(&self, files: &Arc<Folder>, is_commit: bool) -> Tested {
        let candidate = Candidate {
            files,
            is_commit,
            digesters: &self.digesters,
        };
        let tested = self.recorded.tested(&candidate, &self.policy);
        tested.unwrap_or_else(Tested::unreadable)
    }
}

fn find_root(project: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: String| Failure::cannot_tell(format!("{}: {why}", project.display()));
    let project = project
        .canonicalize()
        .map_err(|it| refuse(it.to_string()))?;
    let root = workspace::root_of(&project).map(Path::to_owned);
    root.ok_or_else(|| refuse("it is in no git work tree; name one with --project".into()))
}

fn unreadable(what: &str, root: &Path, error: workspace::Error) -> Failure {
    Failure::cannot_tell(format!("cannot read {what} in {}: {error}", root.display()))
}
