//! DSH's home folder, and where our files are.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    path: PathBuf,
    ledger: PathBuf,
    secret: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("cannot find the user's home folder; set DSH_HOME")]
    NoUserFolder,
    #[error("cannot resolve DSH_HOME against the working directory: {0}")]
    NoWorkingDirectory(#[from] std::io::Error),
}

impl Home {
    /// Reads a value of `DSH_HOME` as the host does: blank means `~/.dsh`, a leading `~` is the
    /// user's folder, and a relative path starts at the working directory.
    pub fn resolve(setting: Option<&str>) -> Result<Self, HomeError> {
        let setting = setting.filter(|text| !text.trim().is_empty());
        let setting = setting.unwrap_or("~/.dsh");
        let below_user = match setting.strip_prefix('~') {
            Some("") => Some(""),
            other => other.and_then(|rest| rest.strip_prefix(['/', '\\'])),
        };
        let path = match below_user {
            Some(rest) => (std::env::home_dir().ok_or(HomeError::NoUserFolder)?).join(rest),
            None => setting.into(),
        };
        Ok(Self::at(std::path::absolute(path)?))
    }

    /// As [`Self::resolve`], for a program that `dsh plugin exec` may have started. That changes to
    /// the profile's folder and passes a relative `DSH_HOME` on as it is.
    pub fn inherited(setting: Option<&str>) -> Result<Self, HomeError> {
        let home = Self::resolve(setting)?;
        let is_relative = setting.is_some_and(|text| {
            Path::new(text).is_relative() && !text.trim().is_empty() && !text.starts_with('~')
        });
        if !is_relative {
            return Ok(home);
        }
        let folder = std::env::current_dir()?;
        let around = (folder.ancestors().nth(2)).map(|path| Self::at(path.to_owned()));
        let is_its_profile = |it: &Self| {
            folder.parent() == Some(&it.profiles()) && folder.join("package.json").is_file()
        };
        Ok(around.filter(is_its_profile).unwrap_or(home))
    }

    /// The home at a full path, with each file in its default place.
    pub fn at(path: PathBuf) -> Self {
        Self {
            ledger: path.join("evidence-audit").join("evidence-receipts.jsonl"),
            secret: path.join("evidence-keys").join("secret"),
            path,
        }
    }

    /// For a home whose plugin is told to keep the two elsewhere.
    #[must_use]
    pub fn with_files(self, ledger: PathBuf, secret: PathBuf) -> Self {
        Self {
            ledger,
            secret,
            ..self
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn receipts(&self) -> PathBuf {
        self.below(&["verification-receipts", "v1", "receipts.jsonl"])
    }

    pub fn ledger(&self) -> PathBuf {
        self.ledger.clone()
    }

    pub fn secret(&self) -> PathBuf {
        self.secret.clone()
    }

    /// DSH's own session logs.
    pub fn sessions(&self) -> PathBuf {
        self.below(&["sessions"])
    }

    pub fn profiles(&self) -> PathBuf {
        self.below(&["profiles"])
    }

    fn below(&self, names: &[&str]) -> PathBuf {
        self.path.join(names.iter().collect::<PathBuf>())
    }
}
