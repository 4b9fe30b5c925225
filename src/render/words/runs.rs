//! What `run` and `tested --run` say beside a command's own output. Only a terminal shows these
//! words, so they are in English alone.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::checks::Category;
use crate::project_file::NAME;
use crate::run::{Task, Trouble};
use crate::text::counted;

/// How many files a message names.
const MAX_NAMED: usize = 10;

pub const NO_PROJECT_FILE: &str = "nothing was run, since no .dsh-receipts.yml says what the checks are. Save this as that file at the root of the repository, correct it, and commit it:";
pub const DECLARES_NO_CHECK: &str = "nothing was run, since .dsh-receipts.yml has no `checks`; add an entry such as { command: make test, categories: [test] }";
pub const OR_NAME_A_COMMAND: &str = "or name the command, as in `dsh-receipts run -- make test`";
pub const COMMIT_FIRST: &str = "--clean runs a commit, and the work tree differs from HEAD; commit the changes, or name a commit";
pub const LEFT_TO_THE_PLUGIN: &str =
    "nothing was recorded as a run of its own, since the plugin records this call";

pub fn commit_lacks_project_file(revision: &str) -> String {
    format!(
        "nothing was run, since a commit goes by its own {NAME} and {revision} has none; commit that file, or use `dsh-receipts run --commit {revision} -- COMMAND`"
    )
}

pub fn category_not_declared(category: Category) -> String {
    format!(
        "{NAME} declares no {category} command; add one to `checks`, with `categories: [{category}]`"
    )
}

/// `cause` says that there is no ledger.
pub fn begin_a_ledger(cause: &str) -> String {
    format!("{cause}; `dsh-receipts tested --run` runs the checks, and begins one")
}

pub fn preparing(command: &str) -> String {
    format!("preparing a fresh checkout: {command}")
}

pub fn running(task: &Task) -> String {
    match &*task.directory {
        "" => format!("running {}", task.text),
        directory => format!("running {} in {directory}", task.text),
    }
}

pub fn not_recorded(cause: &str) -> String {
    format!("nothing was recorded: {cause}")
}

/// The cause, and what to do about it.
pub fn trouble(trouble: &Trouble) -> String {
    let paths = |paths: &[PathBuf]| {
        some_files(&Vec::from_iter(
            paths.iter().map(|it| it.display().to_string()),
        ))
    };
    let install = format!("install it, or have `prepare` in {NAME} do so in a fresh checkout");
    match trouble {
        Trouble::Interrupted => "interrupted, so the command was stopped and has no result".into(),
        Trouble::CannotStart { program, cause } if cause.kind() == ErrorKind::NotFound => {
            format!("the program {program} was not found; {install}")
        }
        Trouble::CannotStart { program, cause } => format!("cannot start {program}: {cause}"),
        Trouble::NoDirectory(directory) => format!("there is no folder {directory} to run in"),
        Trouble::NotFound(command) => {
            format!(
                "`{command}` needs a program that was not found or is not executable; {install}"
            )
        }
        Trouble::DiskFull(command) => {
            format!(
                "`{command}` says that the disk is full, so it has no result; make room, and run it again"
            )
        }
        Trouble::NoTemporaryFolder(cause) => {
            format!(
                "cannot make a folder for a fresh checkout: {cause}; TMPDIR can name another place"
            )
        }
        Trouble::CheckoutFailed(said) => format!("cannot make a fresh checkout: git says: {said}"),
        Trouble::PrepareFailed { command, exit_code } => {
            format!(
                "`prepare` failed with exit code {exit_code}, so no check was run; mend `{command}`"
            )
        }
        Trouble::PrepareChanged(changed) => format!(
            "`prepare` changed {}, so no check was run; commit what it writes, or list that under `ignore` in {NAME}",
            paths(changed)
        ),
        Trouble::Unreadable(cause) => {
            format!("cannot read the files, so the run counts for none: {cause}")
        }
        Trouble::FilesChanged(changed) => format!(
            "{} changed while the command ran, so it is no pass; if the command writes there itself, list that under `ignore` in {NAME}",
            paths(changed)
        ),
        Trouble::FilesUncertain => format!(
            "it is not certain on which files the command ran, since some were written meanwhile or it ran outside the work tree; run it in a fresh checkout with `tested --run HEAD`, or list what it writes under `ignore` in {NAME}"
        ),
        Trouble::NoCheck(command) => format!(
            "`{command}` ran no check, so nothing was recorded; if it does run tests under a name that is not known, say so with `run --as test`"
        ),
    }
}

/// The first few names, and how many more there are.
pub fn some_files(files: &[String]) -> String {
    let mut names = files[..files.len().min(MAX_NAMED)].join(", ");
    if let more @ 1.. = files.len().saturating_sub(MAX_NAMED) {
        names += &format!(" and {}", counted(more as u64, "other file"));
    }
    names
}
