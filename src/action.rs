//! What a tool call, or one part of a command line, does to a file.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    Creates,
    /// Writes the whole file, which may be new.
    Writes,
    #[default]
    Edits,
    /// Changes only the file's layout, if anything.
    Formats,
    Deletes,
    /// Git brings in committed work, which is no edit of the agent's.
    ChecksOut,
    /// `git stash`, and the `pop` or `apply` that takes it back.
    Stashes,
    Unstashes,
    /// Runs a script or a program, which may change files that it does not name.
    Runs,
    Checks,
    /// A command line that could not be read, or a tool that may change any file.
    Unknown,
}

impl Action {
    /// Whether the action puts new content into the file that it names.
    pub fn writes(self) -> bool {
        use Action::*;
        matches!(self, Creates | Writes | Edits | Formats)
    }

    /// Whether the action changes the files that it names, and no others.
    pub fn names_files(self) -> bool {
        !matches!(self, Self::Runs | Self::Checks | Self::Unknown)
    }

    /// Whether the change is the agent's own work, which a check should follow.
    pub fn is_edit(self) -> bool {
        self.names_files() && self != Self::ChecksOut
    }
}
