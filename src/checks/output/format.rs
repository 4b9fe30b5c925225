//! One tool's way of summing up a run, and what that can vouch for.

use std::fmt;

use super::rule::Rule;

/// A program that checks several things has one format for each. Formats are equal by name.
#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub kind: Kind,
    pub streams: Streams,
    pub rules: &'static [Rule],
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// The kind of check that a tool's pass vouches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Test,
    Typecheck,
    Lint,
    /// Also whatever else the build tool was asked to do, short of running tests: cargo's
    /// `Finished` closes `cargo check` and `cargo clippy` too.
    Build,
    /// A script runner. It reports that something it ran failed, and never a pass. Its
    /// rules use `Sign::Fails`, which joins the many lines of one report into one summary.
    Script,
    /// A task runner whose closing line covers every task that it was given, of any kind.
    Tasks,
}

/// The streams whose end must be visible before a tool's pass can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    Stdout,
    Stderr,
    /// The pass goes to stdout and something that overturns it to stderr, so `2>/dev/null` can
    /// hide a failure.
    Both,
}
