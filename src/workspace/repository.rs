//! Where a work tree's git folder is, and its config, read as data.
//!
//! The git library's own way to open a repository maps `packed-refs` and the packs' index into memory,
//! and a process dies when a mapped file is cut short. It also obeys `GIT_INDEX_FILE`, which a hook
//! sets for one repository and not for its submodules. A sample needs neither refs nor objects.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gix::config::file::{Metadata, includes, init};
use gix::config::path::interpolate;
use gix::config::{File, Source};
use gix::discover::path::{from_gitdir_file, from_plain_file};
use gix::hash::Kind;

use super::Error;
use super::stamp::{self, Links};
use crate::disk::{self, During};

const MAX_CONFIG_BYTES: u64 = 16 << 20;

pub struct Repository {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// The git folder that linked work trees have in common.
    pub common_dir: PathBuf,
    pub hash: Kind,
    config: File,
}

impl Repository {
    /// The repository whose `.git` is in `root`.
    pub fn open(root: &Path) -> Result<Self, Error> {
        let mut git_dir = root.join(".git");
        if git_dir.is_file() {
            git_dir = from_gitdir_file(&git_dir).map_err(Error::git)?;
        }
        let (head, pointer) = (git_dir.join("HEAD"), git_dir.join("commondir"));
        head.symlink_metadata().during("inspect", &head)?;
        let common_dir = match pointer.is_file().then(|| from_plain_file(&pointer)) {
            Some(Some(path)) => git_dir.join(path.during("read", &pointer)?),
            _ => git_dir.clone(),
        };
        let mut repository = Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
            hash: Kind::Sha1,
            config: File::default(),
        };
        repository.read_config()?;
        if let Some(format) = repository.word("extensions.objectFormat") {
            let unknown = |_| Error::Git(format!("its object format, {format}, is not known"));
            repository.hash = format.parse().map_err(unknown)?;
        }
        Ok(repository)
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// When git last moved the work tree to another commit, in epoch milliseconds. A switch of branches
    /// writes `HEAD`, and a pull, merge, rebase or reset `ORIG_HEAD`. A commit on a branch writes neither.
    pub fn checked_out_at(&self) -> Option<i64> {
        let changed = |name| {
            let file = stamp::inspect(&self.git_dir.join(name), Links::Kept).ok()?;
            Some(file.stamp().changed.from)
        };
        changed("HEAD").max(changed("ORIG_HEAD"))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.config.boolean(key).ok().flatten()
    }

    /// In lower case.
    pub fn word(&self, key: &str) -> Option<String> {
        Some(self.config.string(key)?.to_string().to_lowercase())
    }

    /// The file that `key` names, or else the one called `name` in git's folder of the user's settings.
    pub fn users_file(&self, key: &str, name: &str) -> Option<PathBuf> {
        let path = match self.config.path(key) {
            Some(path) => {
                let home = gix::path::env::home_dir();
                path.interpolate(expansions(home.as_deref())).ok()?
            }
            None => gix::path::env::xdg_config(name, &mut variable)?,
        };
        Some(self.root.join(path))
    }

    fn read_config(&mut self) -> Result<(), Error> {
        #[cfg(windows)]
        self.add_config_of_git_for_windows()?;
        let system = cfg!(unix).then_some(Source::System);
        for source in system.into_iter().chain([Source::Git, Source::User]) {
            let path = source.storage_location(&mut variable);
            // `GIT_CONFIG_GLOBAL` is often `/dev/null`.
            if let Some(path) = path.filter(|path| path.is_file()) {
                self.add_config(&path, source)?;
            }
        }
        self.add_config(&self.common_dir.join("config"), Source::Local)?;
        if self.flag("extensions.worktreeConfig") == Some(true) {
            self.add_config(&self.git_dir.join("config.worktree"), Source::Worktree)?;
        }
        let overrides = File::from_environment_overrides().map_err(Error::git)?;
        self.config.append(overrides).map_err(Error::git)?;
        Ok(())
    }

    /// The system's config lies where git is installed, for which the library would run programs.
    /// Where that folder is not found, the installer's defaults stand in.
    #[cfg(windows)]
    fn add_config_of_git_for_windows(&mut self) -> Result<(), Error> {
        const DEFAULTS: &str = "[core]\nautocrlf = true\n[filter \"lfs\"]\nprocess = git-lfs\n";
        static INSTALLED: std::sync::LazyLock<Option<PathBuf>> = std::sync::LazyLock::new(|| {
            // `git.exe` is in `cmd`, `bin` or `mingw64/bin`.
            let git = which::which_global("git").ok()?;
            let folders = git.ancestors().skip(2).take(2);
            (folders.map(|it| it.join("etc").join("gitconfig"))).find(|it| it.is_file())
        });
        let is_off = variable("GIT_CONFIG_NOSYSTEM").map(gix::config::Boolean::try_from);
        match (variable("GIT_CONFIG_SYSTEM").map(PathBuf::from)).or_else(|| INSTALLED.clone()) {
            _ if is_off.is_some_and(|it| it.is_ok_and(|it| it.0)) => Ok(()),
            Some(path) if path.is_file() => self.add_config(&path, Source::System),
            Some(_) => Ok(()),
            None => {
                let defaults = File::try_from(DEFAULTS).map_err(Error::git)?;
                self.config.append(defaults).map(drop).map_err(Error::git)
            }
        }
    }

    fn add_config(&mut self, path: &Path, source: Source) -> Result<(), Error> {
        let Some(mut bytes) = disk::optional(disk::read_small(path, MAX_CONFIG_BYTES))? else {
            return Ok(());
        };
        let home = gix::path::env::home_dir();
        let conditions = includes::conditional::Context {
            git_dir: Some(&self.git_dir),
            branch_name: None,
        };
        let options = init::Options {
            includes: includes::Options::follow(expansions(home.as_deref()), conditions),
            lossy: true,
            ..Default::default()
        };
        let file = File::from_bytes_owned(&mut bytes, Metadata::from(source).at(path), options);
        let file = file.map_err(|error| Error::in_file(path, error))?;
        self.config.append(file).map_err(Error::git)?;
        Ok(())
    }
}

/// To git an empty `XDG_CONFIG_HOME` is one that is not set.
fn variable(name: &str) -> Option<OsString> {
    gix::path::env::var(name).filter(|value| name != "XDG_CONFIG_HOME" || !value.is_empty())
}

fn expansions(home_dir: Option<&Path>) -> interpolate::Context<'_> {
    interpolate::Context {
        home_dir,
        ..Default::default()
    }
}
