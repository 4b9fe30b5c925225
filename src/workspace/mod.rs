//! Reads the files of git work trees and commits. Nothing here starts a program or writes a file.

mod commit;
mod content;
mod index;
mod jobs;
mod listing;
mod names;
mod objects;
mod place;
mod reader;
mod repository;
mod rules;
mod sampler;
mod spelling;
pub mod stamp;
mod walk;
mod watch;

use std::error::Error as StdError;
use std::iter;
use std::path::Path;

pub use commit::{Commit, Commits};
pub use jobs::Ticket;
pub use names::names_of;
pub use objects::Objects;
pub use place::root_of;
pub use reader::{Limits, Reader, project_file_in};
pub use repository::Repository;
pub use sampler::{Sampler, Tally};
pub use watch::{Pace, Seen, Unseen, Watch};

use crate::disk;
use crate::path_kind::FileKind;

/// The name of a submodule that is not checked out says nothing of what it holds.
fn kind_of_submodule(lies_in_cache: bool) -> FileKind {
    match lies_in_cache {
        true => FileKind::Litter,
        false => FileKind::Code,
    }
}

/// Why a work tree or a commit cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it has more than {0} files and folders")]
    TooManyFiles(usize),
    #[error("it has more than {0} bytes that git has not read")]
    TooManyBytes(u64),
    #[error("its folders are nested more than {0} deep")]
    TooDeep(usize),
    #[error("it takes in all of {0}, and such a work tree is never read")]
    Home(&'static str),
    #[error(
        "the repository keeps its refs in a reftable, which cannot be read; name commits by their ids, as `git rev-parse HEAD` prints them"
    )]
    Reftable,
    #[error("{0}")]
    Git(String),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

impl Error {
    /// With the causes of an error of the git library.
    fn git(error: impl StdError) -> Self {
        let causes = iter::successors(Some(&error as &dyn StdError), |&it| it.source());
        Self::Git(Vec::from_iter(causes.map(ToString::to_string)).join(": "))
    }

    fn in_file(path: &Path, error: impl StdError) -> Self {
        Self::Git(format!("{}: {}", path.display(), Self::git(error)))
    }
}
