//! Reads the code of git work trees and commits. Nothing here starts a program or writes a file.

mod commit;
mod listing;
mod place;
mod repository;
mod rules;
mod sampler;
pub mod stamp;
mod walk;

use std::error::Error as StdError;
use std::iter;

pub use commit::{Commit, Commits};
pub use place::root_of;
pub use sampler::{Sampler, Tally, Ticket};
pub use walk::{Limits, Reader};

use crate::disk;

/// Why a work tree or a commit cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it has more than {0} files and folders")]
    TooManyFiles(usize),
    #[error("its files have more than {0} bytes")]
    TooManyBytes(u64),
    #[error("its folders are nested more than {0} deep")]
    TooDeep(usize),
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
}
