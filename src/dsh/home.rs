//! DSH's home folder, and where our files go in it by default.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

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
            Some(rest) => (dirs::home_dir().ok_or(HomeError::NoUserFolder)?).join(rest),
            None => setting.into(),
        };
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn receipts(&self) -> PathBuf {
        self.below(&["verification-receipts", "v1", "receipts.jsonl"])
    }

    pub fn ledger(&self) -> PathBuf {
        self.below(&["evidence-audit", "evidence-receipts.jsonl"])
    }

    pub fn secret(&self) -> PathBuf {
        self.below(&["evidence-keys", "secret"])
    }

    /// DSH's own session logs.
    pub fn sessions(&self) -> PathBuf {
        self.below(&["sessions"])
    }

    fn below(&self, names: &[&str]) -> PathBuf {
        self.0.join(names.iter().collect::<PathBuf>())
    }
}
