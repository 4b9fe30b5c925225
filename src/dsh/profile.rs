//! DSH's profiles, and the rows that their patch files give a plugin. Nothing here runs or writes.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::home::Home;
use super::patch::{self, Row};
use crate::disk;

const PATCH_FILE: &str = "cordis.patch.yml";
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub struct Profile {
    pub name: String,
    pub folder: PathBuf,
}

impl Profile {
    /// By name. A home without a readable `profiles` folder has none.
    pub fn all_in(home: &Home) -> Vec<Self> {
        let mut names = disk::list(&home.profiles()).unwrap_or_default();
        names.sort();
        let profiles = names.into_iter().map(|name| Self {
            folder: home.profiles().join(&name),
            name,
        });
        profiles
            .filter(|it| it.folder.join("package.json").is_file())
            .collect()
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
            || dunce::canonicalize(&self.folder).is_ok_and(|folder| path.starts_with(folder))
    }

    /// When pnpm made the folder of the package `plugin`, or the link to it, in epoch milliseconds.
    pub fn added_at(&self, plugin: &str) -> Option<i64> {
        let entry = self.folder.join("node_modules").join(plugin);
        let time = entry.symlink_metadata().ok()?.modified().ok()?;
        Some(jiff::Timestamp::try_from(time).ok()?.as_millisecond())
    }

    /// The rows of the package `plugin`, after the patches of the bundles, the profile and the
    /// home, in that order. An error names the file.
    pub fn rows_of(&self, plugin: &str, home: &Home) -> Result<Vec<Row>, String> {
        let mut files = self.bundle_patches()?;
        files.extend([self.folder.join(PATCH_FILE), home.path().join(PATCH_FILE)]);
        let mut layers = Vec::new();
        for file in files {
            layers.extend(read(&file)?.map(|text| (text, file)));
        }
        let mut rows = Vec::new();
        // What is wrong with a profile that lacks the plugin is none of our business.
        for (text, file) in layers.iter().skip_while(|(text, _)| !text.contains(plugin)) {
            patch::apply(text, file, &mut rows).map_err(|error| in_file(file, error))?;
        }
        rows.retain(|row| row.name == plugin);
        Ok(rows)
    }

    /// DSH's own bundles are not in the profile's folder, and name no plugin from outside.
    fn bundle_patches(&self) -> Result<Vec<PathBuf>, String> {
        let mut files = Vec::new();
        for bundle in strings(&manifest(&self.folder)?["dsh"]["profile"]["bundles"]) {
            let folder = self.folder.join("node_modules").join(bundle);
            let manifest = manifest(&folder)?;
            let patches = strings(&manifest["dsh"]["bundle"]["patch"]);
            files.extend(patches.map(|patch| folder.join(patch)));
        }
        Ok(files)
    }
}

/// Whether `folder` is that of a profile, in whichever home.
pub fn is_profile(folder: &Path) -> bool {
    manifest(folder).is_ok_and(|it| it["dsh"]["profile"].is_object())
}

/// Of a list of strings, or of one.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

/// Null where there is no package.
fn manifest(folder: &Path) -> Result<Value, String> {
    let file = folder.join("package.json");
    let Some(text) = read(&file)? else {
        return Ok(Value::Null);
    };
    serde_json::from_str(&text).map_err(|error| in_file(&file, error))
}

fn read(file: &Path) -> Result<Option<String>, String> {
    let bytes = disk::optional(disk::read_small(file, MAX_FILE_BYTES));
    let bytes = bytes.map_err(|error| error.to_string())?;
    let text = |bytes: Vec<u8>| {
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .to_owned()
    };
    Ok(bytes.map(text))
}

fn in_file(file: &Path, error: impl Display) -> String {
    format!("{}: {error}", file.display())
}
