//! `run`: runs a command or the declared checks, and records the result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::judge::{find_root, unreadable};
use super::places::full_path;
use super::runner::{self, Finish, Runner};
use super::{Context, Exit, Failure, Outcome, values};
use crate::checks::Category;
use crate::project_file::ProjectFile;
use crate::render::words;
use crate::run::{Stdout, Task, Trouble};
use crate::tree;
use crate::workspace::{self, Commits, Limits, Reader};

#[derive(clap::Args)]
pub struct Args {
    /// A program and its arguments, after -- [default: the checks in .dsh-receipts.yml]
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
    /// What the command checks, if it is not known by name: test, typecheck, lint, build, check
    #[arg(long = "as", value_name = "CATEGORY", requires = "command", value_parser = values::one_of::<Category>)]
    category: Option<Category>,
    /// Run in a fresh checkout of this commit, after its `prepare`
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// The folder to run in [default: .]
    #[arg(long, value_name = "DIR", value_parser = full_path())]
    project: Option<PathBuf>,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let named = args
        .project
        .clone()
        .map_or_else(|| values::absolute("."), Ok);
    let named = named.map_err(Failure::cannot_tell)?;
    let folder = dunce::canonicalize(&named)
        .map_err(|it| Failure::cannot_tell(format!("{}: {it}", named.display())))?;
    let root = match find_root(&folder) {
        Err(_) if !args.command.is_empty() && args.commit.is_none() => folder.clone(),
        root => root?,
    };
    let directory = tree::path_of(
        folder
            .strip_prefix(&root)
            .expect("a root lies above its folders"),
    );
    let directory = String::from_utf8_lossy(&directory).into_owned();
    let given =
        (!args.command.is_empty()).then(|| Task::of_words(args.command, args.category, directory));
    let tasks_of = |project: &ProjectFile| match &given {
        Some(task) => vec![task.clone()],
        None => project.suite.commands.iter().map(Task::from).collect(),
    };

    let (places, home) = (&context.places, context.places.home.path());
    let stdout = if context.json {
        Stdout::ToStderr
    } else {
        Stdout::Own
    };
    let mut runner = Runner::new(places, &root, stdout);
    runner.is_quiet = given.is_some();
    let finish = match &args.commit {
        None => {
            let project = workspace::project_file_in(&root, None);
            if given.is_none() {
                refuse_without_checks(&project, &root, home)?;
            }
            runner.may_be_observed = args.project.is_none() && places.is_homes_ledger();
            runner.in_work_tree(&tasks_of(&project))
        }
        Some(revision) => {
            let cannot_read = |error| unreadable(revision, &root, error);
            let mut commits = Commits::open(&root, home).map_err(cannot_read)?;
            let commit = commits.single(revision).map_err(cannot_read)?;
            let (files, project) = commits.code_and_project(commit.id).map_err(cannot_read)?;
            if let Some(error) = &project.error {
                return Err(Failure::cannot_tell(format!("in {revision}: {error}")));
            } else if given.is_none() && project.suite.commands.is_empty() {
                runner::suggest(Some(revision), &project, &files, &root);
                return Ok(Exit::CannotTell);
            }
            runner.in_fresh_checkout((commit.id, files), &project, &tasks_of(&project))
        }
    };
    if context.json {
        for summary in &runner.summaries {
            let mut line = serde_json::json!(summary);
            line["kind"] = "turn-summary".into();
            context.out.json(&line);
        }
    }
    Ok(exit_of(&finish))
}

fn refuse_without_checks(
    project: &ProjectFile,
    root: &Path,
    dsh_home: &Path,
) -> Result<(), Failure> {
    if let Some(error) = &project.error {
        return Err(Failure::cannot_tell(error));
    } else if !project.suite.commands.is_empty() {
        return Ok(());
    }
    let sample = Reader::new(root, dsh_home, Limits::default()).sample();
    let files = sample.map_err(|it| unreadable("the code", root, it))?.code;
    runner::suggest(None, project, &files, root);
    Err(Failure::cannot_tell(words::OR_NAME_A_COMMAND))
}

/// The command's own exit status, or where it did not run the one that a shell would give.
fn exit_of(finish: &Finish) -> Exit {
    match (&finish.trouble, finish.exit_status) {
        (Some(Trouble::Interrupted), _) => Exit::INTERRUPTED,
        (_, Some(status)) => Exit::OfCommand(status),
        (Some(Trouble::CannotStart { cause, .. }), _)
            if cause.kind() == std::io::ErrorKind::NotFound =>
        {
            Exit::OfCommand(127)
        }
        (Some(Trouble::CannotStart { .. }), _) => Exit::OfCommand(126),
        _ => Exit::CannotTell,
    }
}
