//! A fresh checkout of one commit in a temporary folder, which goes when it is dropped.
//!
//! It is a clone that borrows the user's objects, and no linked work tree: a test that runs git in
//! one of those would change the user's refs, and a kill would leave it listed in their repository.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use super::Trouble;
use super::child::{self, Wiring};
use crate::workspace;

/// What a hook is given about the user's repository, of those that `git rev-parse --local-env-vars` lists.
const REPOSITORY_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE \
    GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_GRAFT_FILE \
    GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE GIT_PREFIX";

pub(super) struct Checkout {
    folder: TempDir,
    pub root: PathBuf,
    /// The root of the user's work tree.
    source: PathBuf,
}

impl Checkout {
    pub fn of(source: &Path, commit: &str) -> Result<Self, Trouble> {
        let folder = TempDir::with_prefix("dsh-receipts-").map_err(Trouble::NoTemporaryFolder)?;
        let parent = dunce::canonicalize(folder.path()).map_err(Trouble::NoTemporaryFolder)?;
        let checkout = Self {
            // Tools take the name of a project from its folder.
            root: parent.join(source.file_name().unwrap_or("checkout".as_ref())),
            source: source.to_owned(),
            folder,
        };
        clone(source, commit, &checkout.root)?;
        Ok(checkout)
    }

    /// The same path in this checkout, for a word that is a path in the user's work tree, however it
    /// is spelled. An active `.venv` there would test that work tree's code.
    pub fn moved(&self, word: &OsStr) -> OsString {
        let path = Path::new(word);
        if path.is_relative() || path.starts_with(self.folder.path()) {
            return word.to_owned();
        }
        let is_source = |it: &&Path| dunce::canonicalize(it).is_ok_and(|it| it == self.source);
        let source = path.ancestors().find(is_source);
        match source.and_then(|source| path.strip_prefix(source).ok()) {
            Some(inside) => PathBuf::from_iter(self.root.iter().chain(inside)).into(),
            None => word.to_owned(),
        }
    }

    /// A list such as PATH with each path [moved](Self::moved), or `None` if none has to be.
    pub fn moved_list(&self, list: &OsStr) -> Option<OsString> {
        let paths = Vec::from_iter(env::split_paths(list).map(PathBuf::into_os_string));
        let moved = Vec::from_iter(paths.iter().map(|path| self.moved(path)));
        (moved != paths).then(|| env::join_paths(moved).ok())?
    }

    /// Keeps a command from reaching the user's work tree through its variables.
    pub fn move_variables(&self, command: &mut Command) {
        command.envs(env::vars_os().filter_map(|(name, it)| Some((name, self.moved_list(&it)?))));
        forget_repository(command);
    }
}

impl Drop for Checkout {
    /// Go's module cache, for one, makes its folders read-only.
    fn drop(&mut self) {
        if fs::remove_dir_all(self.folder.path()).is_ok() {
            return;
        }
        for entry in walkdir::WalkDir::new(self.folder.path())
            .into_iter()
            .flatten()
        {
            if let Some(metadata) = fs::symlink_metadata(entry.path())
                .ok()
                .filter(|it| !it.is_symlink())
            {
                let mut permissions = metadata.permissions();
                #[expect(clippy::permissions_set_readonly_false, reason = "it is deleted next")]
                permissions.set_readonly(false);
                let _ = fs::set_permissions(entry.path(), permissions);
            }
        }
    }
}

fn forget_repository(command: &mut Command) {
    for name in REPOSITORY_VARIABLES.split_whitespace() {
        command.env_remove(name);
    }
}

/// Each submodule that the user has checked out is cloned from there too, so no network is needed.
fn clone(source: &Path, commit: &str, target: &Path) -> Result<(), Trouble> {
    let mut cloning = git(
        source,
        &[
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--origin=origin",
        ],
    );
    cloning.args(["--config", "remote.origin.pushurl=/dev/null"]);
    // Files that are stored through a filter, such as those of Git LFS, need the repository's own settings.
    let settings = output_of(git(source, &["config", "--list", "--null"]))?;
    for setting in settings.split('\0').filter(|it| it.starts_with("filter.")) {
        cloning.args(["--config", &setting.replacen('\n', "=", 1)]);
    }
    cloning.arg("--").args([source, target]);
    output_of(cloning)?;
    output_of(git(target, &["checkout", "--quiet", "--detach", commit]))?;
    if target.join(".gitmodules").is_file() {
        let modules = output_of(git(
            target,
            &["config", "--file", ".gitmodules", "--list", "--null"],
        ))?;
        let paths = (modules.split('\0').filter_map(|it| it.split_once('\n')))
            .filter_map(|(key, path)| key.ends_with(".path").then_some(path));
        for path in paths {
            let entry = output_of(git(target, &["ls-tree", "-z", commit, "--", path]))?;
            let id = entry
                .strip_prefix("160000 commit ")
                .and_then(|it| it.split_once('\t'));
            let own = source.join(path);
            if let Some((id, _)) = id.filter(|_| workspace::root_of(&own) == Some(&own)) {
                clone(&own, id, &target.join(path))?;
            }
        }
    }
    Ok(())
}

fn git(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(directory)
        .args(["-c", "core.hooksPath=/dev/null"])
        .args(arguments);
    forget_repository(&mut command);
    command
}

fn output_of(git: Command) -> Result<String, Trouble> {
    let wiring = Wiring {
        reads_input: false,
        stdout: None,
        ends_leftovers: false,
    };
    let ended = child::run(git, wiring)?;
    match ended.exit_code {
        0 => Ok(ended.output.stdout),
        _ => Err(Trouble::CheckoutFailed(
            Vec::from_iter(ended.output.stderr.lines().take(3)).join("; "),
        )),
    }
}
