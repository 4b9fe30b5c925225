//! Follows `cd`, `pushd` and `popd`.

use super::{Context, Planner};
use crate::checks::Directory;
use crate::checks::catalog::args::is_dynamic;
use crate::checks::flow::step::Step;

/// Where `cd -` and `popd` lead.
#[derive(Default)]
pub struct History {
    previous: Option<Directory>,
    pushed: Vec<Directory>,
}

impl Planner {
    pub(super) fn change_directory(
        &mut self,
        name: &str,
        arguments: &[String],
        context: Context,
    ) -> Step {
        let target = arguments
            .iter()
            .find(|word| *word == "-" || !word.starts_with('-'));
        let destination = match target.map(String::as_str) {
            _ if name.starts_with("pop") => self.history.pushed.pop(),
            Some("-") => self.history.previous.take(),
            Some(path) => Some(self.resolve(path)),
            None if name.starts_with("push") => None,
            None => Some(self.resolve("~")),
        };
        let left = std::mem::replace(
            &mut self.directory,
            destination.unwrap_or(Directory::Unknown),
        );
        if name.starts_with("push") && self.spend(left.bytes()) {
            self.history.pushed.push(left.clone());
        }
        self.history.previous = Some(left);
        self.utility(
            format!("{name}:"),
            target.map(|path| format!(": {name}: {path}:")),
            context,
        )
    }

    /// The directory that an expanded word names.
    pub(super) fn resolve(&self, path: &str) -> Directory {
        match path.strip_prefix("$HOME/") {
            Some(rest) if !is_dynamic(rest) => self.directory.join(&format!("~/{rest}")),
            _ if is_dynamic(path) => Directory::Unknown,
            _ => self.directory.join(path),
        }
    }
}
