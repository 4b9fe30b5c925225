//! `tested --run`: runs the declared checks that a commit, or the work tree, has no pass of.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::judge::Judge;
use super::places::Places;
use super::runner::{self, Runner};
use super::{Exit, Failure};
use crate::assess::CodeStatus;
use crate::digest::Secret;
use crate::project_file::ProjectFile;
use crate::query::Tested;
use crate::render::tested::{Answer, short_id};
use crate::render::text::terminal;
use crate::render::words;
use crate::run::{Stdout, Task, Trouble};
use crate::summary::TurnSummary;
use crate::tree::{Folder, View};
use crate::workspace::Commit;

/// The commands to run, for the oldest commit first.
pub struct Lacking {
    root: PathBuf,
    all: Vec<Job>,
}

struct Job {
    /// `None` for the work tree.
    commit: Option<Commit>,
    files: Arc<Folder>,
    project: Arc<ProjectFile>,
    tasks: Vec<Task>,
}

/// What the runs leave for the answer, beside what they recorded.
#[derive(Default)]
pub struct AfterRuns {
    pub unrecorded: Vec<TurnSummary>,
    /// The secret under which those were made. A full disk may not have taken it either.
    pub secret: Option<Secret>,
    /// By the digest of the files that were to be tested.
    troubles: HashMap<[u8; 32], Trouble>,
}

impl Lacking {
    /// `commits` come tip first, and with none the work tree is meant. `None` if nothing is to be run.
    pub fn find(judge: &mut Judge<'_>, commits: &[Commit]) -> Result<Option<Self>, Failure> {
        let mut targets = Vec::new();
        if commits.is_empty() {
            let sample = judge.work_tree()?;
            targets.push((None, sample.code, sample.project));
        }
        // A commit that cannot be read says so in its answer.
        for commit in commits.iter().rev() {
            let read = judge.commits.code_and_project(commit.id).ok();
            targets.extend(read.map(|(files, project)| (Some(commit.clone()), files, project)));
        }
        let (count, mut seen, mut all) = (targets.len(), HashSet::new(), Vec::new());
        for (place, (mut commit, files, project)) in targets.into_iter().enumerate() {
            let is_tip = place + 1 == count;
            let is_new = seen.insert(files.digest_of(View::Files));
            if project.error.is_some() || !(is_new || is_tip) {
                continue;
            }
            let tested = judge.tested(&files, commit.is_some());
            let tasks = tasks_for(&tested, &project);
            if tested.status == CodeStatus::Passed || !is_new && !tasks.is_empty() {
                continue;
            }
            let undeclared = tested
                .unmet
                .keys()
                .find(|it| project.suite.of(**it).next().is_none());
            match undeclared.filter(|_| is_tip) {
                Some(category) if project.digest.is_some() => {
                    terminal::warn(words::category_not_declared(*category))
                }
                Some(_) => runner::suggest(
                    commit.as_ref().map(|it| short_id(it.id)).as_deref(),
                    &project,
                    &files,
                    judge.root,
                ),
                None => {}
            }
            if !tasks.is_empty() && commit.is_none() && judge.policy.needs_fresh_checkout {
                commit = Some(
                    judge
                        .head_with(&files)
                        .ok_or_else(|| Failure::cannot_tell(words::COMMIT_FIRST))?,
                );
            }
            all.extend((!tasks.is_empty()).then_some(Job {
                commit,
                files,
                project,
                tasks,
            }));
        }
        let root = judge.root.to_owned();
        Ok((!all.is_empty()).then_some(Self { root, all }))
    }

    /// The output of the commands goes to stderr.
    pub fn run(self, places: &Places) -> Result<AfterRuns, Exit> {
        let mut runner = Runner::new(places, &self.root, Stdout::ToStderr);
        let (count, mut troubles) = (self.all.len(), HashMap::new());
        for (
            place,
            Job {
                commit,
                files,
                project,
                tasks,
            },
        ) in self.all.into_iter().enumerate()
        {
            let digest = files.digest_of(View::Files);
            let finish = match commit {
                Some(commit) => {
                    terminal::warn(format!(
                        "[{}/{count}] {} {}",
                        place + 1,
                        short_id(commit.id),
                        commit.subject
                    ));
                    runner.in_fresh_checkout((commit.id, files), &project, &tasks)
                }
                None => runner.in_work_tree(&tasks),
            };
            match finish.trouble {
                Some(Trouble::Interrupted) => return Err(Exit::INTERRUPTED),
                Some(trouble) => _ = troubles.insert(digest, trouble),
                None => {}
            }
        }
        Ok(AfterRuns {
            secret: runner.secret(),
            unrecorded: runner.unrecorded,
            troubles,
        })
    }
}

/// The declared commands of the unmet categories that have not passed, in the order of the file.
fn tasks_for(tested: &Tested, project: &ProjectFile) -> Vec<Task> {
    let of_category = |(category, passed): (_, &'_ Vec<usize>)| {
        let commands = Vec::from_iter(project.suite.of(category).enumerate());
        // Where each has passed and something else stands in the way, only a new run of all can help.
        let has_all = passed.len() >= commands.len();
        let lacking = commands
            .into_iter()
            .filter(|(place, _)| has_all || !passed.contains(place));
        Vec::from_iter(lacking.map(|(_, command)| command))
    };
    let lacking = Vec::from_iter(
        tested
            .unmet
            .iter()
            .flat_map(|(category, passed)| of_category((*category, passed))),
    );
    let commands = project.suite.commands.iter();
    let commands = commands.filter(|command| lacking.iter().any(|it| std::ptr::eq(*it, *command)));
    commands.map(Task::from).collect()
}

impl AfterRuns {
    /// Gives the answer the cause for which the checks of these files were not run to a result.
    pub fn explain(&self, files: &Folder, answer: &mut Answer) {
        let trouble = self.troubles.get(&files.digest_of(View::Files));
        if let Some(trouble) = trouble.filter(|_| {
            matches!(
                answer.tested.status,
                CodeStatus::Untested | CodeStatus::CannotTell
            )
        }) {
            let has_run = matches!(
                trouble,
                Trouble::FilesChanged(_) | Trouble::FilesUncertain | Trouble::NoCheck(_)
            );
            answer.set_trouble(words::trouble(trouble), has_run);
        }
    }
}
