//! What the plan knows of each program's output.

use super::Timing;
use crate::checks::Category;
use crate::checks::catalog::{Prints, Silence};
use crate::checks::output::route::Route;

/// How the output of a program reaches the host.
#[derive(Clone, Copy, Debug)]
pub struct Printer {
    pub stdout: Route,
    pub stderr: Route,
    pub timing: Timing,
    /// How many of the plan's echoes come before it.
    pub echoes_before: usize,
}

impl Printer {
    pub fn is_visible(&self) -> bool {
        !(self.stdout.is_lost() && self.stderr.is_lost())
    }

    pub fn is_direct(&self) -> bool {
        self.stdout.is_direct() && self.stderr.is_direct()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CheckOutput {
    pub printer: Printer,
    pub category: Category,
    pub prints: Prints,
    pub silence: Silence,
    pub is_one_part: bool,
    /// Equal for the checks of one process.
    pub process: usize,
    /// Its name says that it is a check. Any other is one only if it prints a runner's summary.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct WriteOutput {
    /// `None` for a program that never says whether it changed anything.
    pub printer: Option<Printer>,
    pub only_formats: bool,
    pub prints: Prints,
}

/// The line that an `echo` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Echo {
    pub text: String,
    /// What follows the exit status, if one follows `text`.
    pub after_code: Option<String>,
}
