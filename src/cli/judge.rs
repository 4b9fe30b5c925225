//! What `tested` and `attest` share: their options, and holding a repository against the ledger.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::lacking::AfterRuns;
use super::listing::PartArgs;
use super::places::{Pins, Places, full_path};
use super::{Exit, Failure, log, values};
use crate::assess::{CodeStatus, Policy};
use crate::checks::Category;
use crate::digest::{Digester, Hashing};
use crate::ledger::record::now_ms;
use crate::ledger::{Source, Trust};
use crate::project_file::ProjectFile;
use crate::query::{Candidate, Recorded, Tested, Wanted, declared_command};
use crate::render::tested::Answer;
use crate::render::text::terminal;
use crate::render::words;
use crate::tree::{Folder, Sample, View};
use crate::workspace::{self, Commit, Commits, Limits, Reader};

/// The plugin records a check within this time of its end.
const RECORDING_MS: u64 = 500;

#[derive(clap::Args, Clone)]
pub struct Options {
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = full_path())]
    project: PathBuf,
    #[command(flatten)]
    demand: DemandArgs,
    #[command(flatten)]
    pins: Pins,
}

#[derive(clap::Args, Clone)]
pub struct DemandArgs {
    /// What must have passed: test, typecheck, lint, build, check
    #[arg(long, value_name = "CATEGORY", default_value = "test", value_delimiter = ',', value_parser = values::one_of::<Category>)]
    require: Vec<Category>,
    #[command(flatten)]
    part: PartArgs,
    /// Accept only runs in a fresh checkout
    #[arg(long)]
    clean: bool,
}

impl From<DemandArgs> for Policy {
    fn from(args: DemandArgs) -> Self {
        Self {
            require: args.require,
            accepts_partial: args.part.is_accepted(),
            needs_fresh_checkout: args.clean,
            is_about_files: true,
        }
    }
}

pub struct Judge<'a> {
    pub recorded: Recorded<'a>,
    pub root: &'a Path,
    dsh_home: &'a Path,
    pub(super) commits: Commits<'a>,
    /// One ledger may have records of both hashings.
    digesters: [Digester; 2],
    /// This one has only plain ones.
    is_plain: bool,
    pub policy: Policy,
    runs: Option<&'a AfterRuns>,
}

impl Judge<'_> {
    /// Reads the repository and the ledger for `work`, which also gets the commits that `revision`
    /// names, tip first. With `runs`, checks may be run, so a ledger is not needed.
    pub fn with<T>(
        options: Options,
        revision: Option<&str>,
        places: &Places,
        runs: Option<&AfterRuns>,
        work: impl FnOnce(&mut Judge<'_>, Vec<Commit>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let root = &find_root(&options.project)?;
        let commits = Commits::open(root, places.home.path())
            .map_err(|it| unreadable("the repository", root, it))?;
        let named = |revision| {
            commits
                .named(revision)
                .map_err(|it| unreadable(revision, root, it))
        };
        let named = revision.map(named).transpose()?.unwrap_or_default();

        let (layout, pins) = (places.layout(), options.pins);
        let has_no_ledger = pins.checkpoints.is_empty()
            && pins.anchor_dir.is_none()
            && !(layout.active().exists() || layout.checkpoint().exists());
        let source = match runs {
            Some(_) if has_no_ledger => Source {
                layout,
                trust: Trust::default(),
            },
            _ => places.source(pins)?,
        };
        let mut recorded = Recorded::new(&source, &places.home, Vec::new(), Wanted::Nothing);
        // A finding here would read as code that failed.
        let read = |recorded: &mut Recorded<'_>| match has_no_ledger {
            true if runs.is_some() => Ok(()),
            true => log::read(recorded)
                .map_err(|it| Failure::cannot_tell(words::begin_a_ledger(&it.message))),
            false => log::read(recorded).map_err(|it| Failure::cannot_tell(it.message)),
        };
        recorded.unrecorded_runs = runs.map(|it| it.unrecorded.clone()).unwrap_or_default();
        read(&mut recorded)?;
        // A hook may run just after a check has ended, whose record is then still on its way.
        let age = (recorded.last_record_beside_open_turn()).map(|time| now_ms().abs_diff(time));
        if let Some(wait) = age.and_then(|age| RECORDING_MS.checked_sub(age)) {
            thread::sleep(Duration::from_millis(wait));
            read(&mut recorded)?;
        }
        let secret = (recorded.secret()).or(runs.and_then(|it| it.secret.as_ref()));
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
            runs,
        };
        work(&mut judge, named)
    }

    pub fn of_work_tree(&mut self) -> Result<Answer, Failure> {
        let Sample { code, project, .. } = self.work_tree()?;
        Ok(self.answer(None, &code, &project, true))
    }

    pub fn of_commits(&mut self, commits: Vec<Commit>) -> Vec<Answer> {
        let answer = |(place, commit): (usize, Commit)| match self
            .commits
            .code_and_project(commit.id)
        {
            Ok((files, project)) => self.answer(Some(commit), &files, &project, place == 0),
            Err(error) => Answer::new(Some(commit), None, Tested::unreadable(error), &self.policy),
        };
        commits.into_iter().enumerate().map(answer).collect()
    }

    /// The commit `HEAD`, if it has these very files.
    pub fn head_with(&mut self, files: &Folder) -> Option<Commit> {
        let head = self.commits.single("HEAD").ok()?;
        let own = self.commits.code(head.id).ok()?;
        (own.digest_of(View::Files) == files.digest_of(View::Files)).then_some(head)
    }

    /// It says on stderr why nothing may be known of code that is untested.
    pub fn exit(&self, status: CodeStatus) -> Exit {
        let is_unexplained = status == CodeStatus::Untested && self.runs.is_none();
        if is_unexplained && self.recorded.has_running_turn() {
            terminal::warn(
                "a turn is still running, and a check counts once its call has ended; test in one call, and push in the next",
            );
        } else if is_unexplained && self.recorded.codes().next().is_none() {
            terminal::warn("no turn in the ledger has read a work tree");
        }
        match status {
            CodeStatus::Passed => Exit::Clean,
            CodeStatus::Untested | CodeStatus::Failed => Exit::Finding,
            CodeStatus::CannotTell => Exit::CannotTell,
        }
    }

    pub(super) fn work_tree(&self) -> Result<Sample, Failure> {
        let sample = Reader::new(self.root, self.dsh_home, Limits::default()).sample();
        sample.map_err(|it| unreadable("the code", self.root, it))
    }

    /// Only the answer for the tip names the files that differ from a pass.
    fn answer(
        &mut self,
        commit: Option<Commit>,
        files: &Arc<Folder>,
        project: &ProjectFile,
        is_tip: bool,
    ) -> Answer {
        let digester = &self.digesters[usize::from(self.is_plain)];
        let hashes = (files.hash(digester), files.files_hash(digester));
        let tested = match &project.error {
            Some(error) => Tested::unreadable(error),
            None => self.tested(files, commit.is_some()),
        };
        let id = commit.as_ref().map(|it| it.id);
        let mut answer = Answer::new(commit, Some(hashes), tested, &self.policy);
        for check in answer.tested.unnamed_checks() {
            let command = declared_command(&check.check, project, &self.digesters);
            (answer.commands).extend(command.map(|it| (check.check.invocation_hash, it.into())));
        }
        if is_tip {
            self.name_differences(&mut answer, id, files);
        }
        self.runs
            .iter()
            .for_each(|runs| runs.explain(files, &mut answer));
        answer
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

pub fn find_root(project: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: String| Failure::cannot_tell(format!("{}: {why}", project.display()));
    let project = dunce::canonicalize(project).map_err(|it| refuse(it.to_string()))?;
    let root = workspace::root_of(&project).map(Path::to_owned);
    root.ok_or_else(|| refuse("it is in no git work tree; name one with --project".into()))
}

pub fn unreadable(what: &str, root: &Path, error: workspace::Error) -> Failure {
    Failure::cannot_tell(format!("cannot read {what} in {}: {error}", root.display()))
}
