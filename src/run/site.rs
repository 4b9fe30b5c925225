//! Where commands run, the user's work tree or a fresh checkout, and which files are there.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::checkout::Checkout;
use super::child::{self, Ended, Wiring};
use super::output::Stdout;
use super::{Task, Trouble};
use crate::clock::now_ms;
use crate::summary::Origin;
use crate::tree::{Difference, Folder, Mode, Sample, View, differences_in};
use crate::workspace::{self, Limits, Reader};

/// What the system calls a disk or a quota that is full, in lower case.
const NO_ROOM: [&str; 3] = [
    "no space left on device",
    "disk quota exceeded",
    "not enough space on the disk",
];

pub struct Site {
    /// The root of the user's work tree, or a folder outside every work tree.
    pub(super) root: PathBuf,
    /// `None` outside every work tree.
    reader: Option<Reader>,
    fresh: Option<Fresh>,
    stdout: Stdout,
}

struct Fresh {
    checkout: Checkout,
    /// The commit's own files, and the first reading of the checkout.
    committed: Arc<Folder>,
    first: Sample,
}

impl Site {
    pub fn work_tree(root: &Path, dsh_home: &Path, stdout: Stdout) -> Self {
        Self {
            root: root.to_owned(),
            reader: workspace::root_of(root)
                .map(|root| Reader::new(root, dsh_home, Limits::default())),
            fresh: None,
            stdout,
        }
    }

    /// A fresh checkout of a commit of the repository at `root`. `files` are the commit's.
    pub fn fresh(
        root: &Path,
        dsh_home: &Path,
        (commit, files): (ObjectId, Arc<Folder>),
        stdout: Stdout,
    ) -> Result<Self, Trouble> {
        let checkout = Checkout::of(root, &commit.to_string())?;
        let mut reader = Reader::new(&checkout.root, dsh_home, Limits::default());
        Ok(Self {
            root: root.to_owned(),
            fresh: Some(Fresh {
                first: reader.sample().map_err(Trouble::Unreadable)?,
                committed: files,
                checkout,
            }),
            reader: Some(reader),
            stdout,
        })
    }

    pub(super) fn is_work_tree(&self) -> bool {
        self.reader.is_some()
    }

    pub(super) fn origin(&self) -> Origin {
        match self.fresh {
            Some(_) => Origin::FreshCheckout,
            None => Origin::WorkTree,
        }
    }

    /// Runs the project file's `prepare`, which must leave the commit's files as they are.
    pub fn prepare(&mut self, command: &str) -> Result<(), Trouble> {
        let task = Task::of_line(command, "");
        let ended = self.run(&task)?;
        if let Some(trouble) = trouble_of(&task, &ended) {
            return Err(trouble);
        } else if ended.exit_code != 0 {
            let (command, exit_code) = (task.text, exit_status(ended.exit_code));
            return Err(Trouble::PrepareFailed { command, exit_code });
        }
        let sample = self.sample().transpose().map_err(Trouble::Unreadable)?;
        match sample
            .zip(self.fresh.as_ref())
            .map(|(now, fresh)| changed(&fresh.committed, &now.code))
        {
            Some(paths) if !paths.is_empty() => Err(Trouble::PrepareChanged(paths)),
            _ => Ok(()),
        }
    }

    pub(super) fn run(&self, task: &Task) -> Result<Ended, Trouble> {
        let root = self
            .fresh
            .as_ref()
            .map_or(&self.root, |it| &it.checkout.root);
        let directory = PathBuf::from_iter(root.iter().chain(Path::new(&task.directory)));
        if !directory.is_dir() {
            return Err(Trouble::NoDirectory(task.directory.clone()));
        }
        let checkout = self.fresh.as_ref().map(|it| &it.checkout);
        let mut command = task.program.command(&directory, checkout);
        command.env("PWD", &directory).current_dir(directory);
        forbid_replays(&mut command);
        let wiring = Wiring {
            reads_input: task.reads_input,
            stdout: Some(self.stdout),
            ends_leftovers: self.fresh.is_some(),
        };
        child::run(command, wiring)
    }

    /// The files as they are now. `None` outside every work tree.
    ///
    /// Nobody else writes in a fresh checkout, so whatever is new there was made from the commit. Its
    /// files are the commit's, with only the changes to those.
    pub(super) fn sample(&mut self) -> Option<Result<Sample, workspace::Error>> {
        let sample = self.reader.as_mut()?.sample();
        let Some(Fresh {
            committed, first, ..
        }) = &self.fresh
        else {
            return Some(sample);
        };
        Some(sample.map(|sample| {
            let is_committed = |it: &Difference| it.old.is_some_and(|old| old.mode != Mode::Commit);
            let changes = differences_in(View::Files, &first.code, &sample.code).into_iter();
            let changes = Vec::from_iter(changes.filter(is_committed).map(|it| (it.path, it.new)));
            Sample {
                code: committed.with(&changes),
                project: Arc::clone(&first.project),
                checked_out_at: None,
                ..sample
            }
        }))
    }
}

/// A result that is replayed from a cache vouches for no files, so the tools that can be told are.
fn forbid_replays(command: &mut Command) {
    // Go keys its test results by GODEBUG, and passes over a setting there that it does not know.
    // `-count=1` in GOFLAGS would hide the flags that the user has stored with `go env -w`.
    let settings = env::var("GODEBUG").into_iter().filter(|it| !it.is_empty());
    let settings = Vec::from_iter(settings.chain([format!("dshreceipts={}", now_ms())]));
    command.env("GODEBUG", settings.join(","));
    command.envs([("TURBO_FORCE", "true"), ("NX_SKIP_NX_CACHE", "true")]);
}

/// The cause of a failure that is the machine's and not the code's.
pub(super) fn trouble_of(task: &Task, ended: &Ended) -> Option<Trouble> {
    let has_no_room = |text: &String| {
        let text = text.to_ascii_lowercase();
        NO_ROOM.iter().any(|words| text.contains(words))
    };
    match ended.exit_code {
        0 => None,
        126 | 127 => Some(Trouble::NotFound(task.text.clone())),
        _ => ([&ended.output.stdout, &ended.output.stderr]
            .into_iter()
            .any(has_no_room))
        .then(|| Trouble::DiskFull(task.text.clone())),
    }
}

/// The exit code as a byte that is 0 only for success. Windows has wider codes.
pub(super) fn exit_status(exit_code: i32) -> u8 {
    u8::try_from(exit_code).unwrap_or(1)
}

/// The paths of the files that differ, of those that a gate goes by.
pub(super) fn changed(old: &Folder, new: &Folder) -> Vec<PathBuf> {
    let differences = differences_in(View::Files, old, new).into_iter();
    differences
        .map(|it| it.path.to_path_lossy().into_owned())
        .collect()
}
