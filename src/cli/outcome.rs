//! How a command ends.

use std::fmt::Display;

use crate::dsh::home::HomeError;
use crate::query::NotOneSession;
use crate::render::words;
use crate::{disk, ledger};

pub type Outcome = Result<Exit, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Clean,
    Finding,
    /// Bad usage, or something is missing, unreadable or in a newer format.
    CannotTell,
    /// The exit status of a command that `run` ran.
    OfCommand(u8),
}

impl Exit {
    /// What a shell gives a command that Ctrl-C has ended.
    pub const INTERRUPTED: Self = Self::OfCommand(130);

    pub fn status(self) -> u8 {
        match self {
            Self::Clean => 0,
            Self::Finding => 1,
            Self::CannotTell => 2,
            Self::OfCommand(status) => status,
        }
    }
}

/// A command that could not do its work. The message goes to stderr.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    pub fn cannot_tell(message: impl Display) -> Self {
        Self {
            exit: Exit::CannotTell,
            message: message.to_string(),
        }
    }
}

impl From<ledger::Status> for Exit {
    fn from(status: ledger::Status) -> Self {
        use ledger::Status::*;
        match status {
            Intact => Self::Clean,
            TornTail | Damaged | Restarted => Self::Finding,
            Unverifiable => Self::CannotTell,
        }
    }
}

impl From<ledger::Fault> for Failure {
    fn from(fault: ledger::Fault) -> Self {
        Self {
            exit: if fault.cause.is_damage() {
                Exit::Finding
            } else {
                Exit::CannotTell
            },
            message: fault.to_string(),
        }
    }
}

impl From<ledger::Error> for Failure {
    fn from(error: ledger::Error) -> Self {
        ledger::Fault::from(error).into()
    }
}

impl From<disk::Error> for Failure {
    fn from(error: disk::Error) -> Self {
        Self::cannot_tell(error)
    }
}

impl From<HomeError> for Failure {
    fn from(error: HomeError) -> Self {
        Self::cannot_tell(error)
    }
}

impl From<NotOneSession> for Failure {
    fn from(error: NotOneSession) -> Self {
        Self::cannot_tell(words::not_one_session(&error))
    }
}
