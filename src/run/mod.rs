//! Runs checks, as a second source of observations beside DSH. Only the CLI uses it.
//!
//! Each command becomes one turn of a session of its own. The work tree is read before and after it
//! (`site`), its output is passed on and kept (`child`), and the fold is told of one call with that
//! result (`session`). So the verdict and the digests come from the code that judges an agent's checks.
//!
//! A fresh checkout (`checkout`) is told to the fold under the path of the user's work tree, so that
//! its runs are reruns of the same commands there.

mod checkout;
mod child;
mod group;
mod output;
mod program;
mod session;
mod site;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

pub use child::stop_on_signals;
pub use output::Stdout;
pub use session::{Ran, Session};
pub use site::Site;

use self::program::Program;
use crate::checks::{Category, SUITE_SHELL, SuiteCommand};
use crate::shell::Shell;
use crate::text::bash_word;
use crate::workspace;

/// One command to run.
#[derive(Clone)]
pub struct Task {
    /// The command as it is shown.
    pub text: String,
    /// The command as the fold is told of it.
    line: String,
    shell: Shell,
    program: Program,
    /// A path from the root.
    pub directory: String,
    /// A declared command gets no input, since in a `pre-push` hook that is the list of refs.
    reads_input: bool,
}

/// Why a command did not run, or why its result says nothing of the files. None is a failed test.
#[derive(Debug)]
pub enum Trouble {
    Interrupted,
    CannotStart {
        program: String,
        cause: io::Error,
    },
    NoDirectory(String),
    /// The shell found no program, or could not execute it.
    NotFound(String),
    DiskFull(String),
    NoTemporaryFolder(io::Error),
    /// With what git said.
    CheckoutFailed(String),
    PrepareFailed {
        command: String,
        exit_code: u8,
    },
    PrepareChanged(Vec<PathBuf>),
    Unreadable(workspace::Error),
    FilesChanged(Vec<PathBuf>),
    /// A pass has no digest of its files, though they end as they began.
    FilesUncertain,
    NoCheck(String),
}

impl Task {
    /// `words` run with no shell. `category` names them as a check.
    pub fn of_words(words: Vec<OsString>, category: Option<Category>, directory: String) -> Self {
        let text =
            Vec::from_iter(words.iter().map(|word| bash_word(&word.to_string_lossy()))).join(" ");
        let naming = category.map(|it| format!("--as {it} ")).unwrap_or_default();
        Self {
            line: format!("dsh-receipts run {naming}-- {text}"),
            text,
            shell: Shell::Bash,
            program: Program::Words(words),
            directory,
            reads_input: true,
        }
    }

    pub fn of_line(line: &str, directory: &str) -> Self {
        Self {
            text: line.to_owned(),
            line: line.to_owned(),
            shell: SUITE_SHELL,
            program: Program::Line(line.to_owned()),
            directory: directory.to_owned(),
            reads_input: false,
        }
    }
}

impl From<&SuiteCommand> for Task {
    fn from(command: &SuiteCommand) -> Self {
        Self::of_line(&command.line, &command.directory)
    }
}
