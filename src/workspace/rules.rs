//! The ignore rules and the attributes that are in force at one point of a walk through a repository.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use gix::attrs::search::{MetadataCollection, Outcome};
use gix::glob::pattern::Case;
use gix::{attrs, ignore};

use super::Error;
use super::repository::Repository;
use crate::disk;

const MAX_RULES_BYTES: u64 = 16 << 20;

/// Paths are relative to the repository's own root.
pub struct Rules {
    ignored: ignore::Search,
    attributes: attrs::Search,
    /// The attributes of `info/attributes`, which git ranks above all others.
    overrides: attrs::Search,
    collection: MetadataCollection,
    case: Case,
    /// A hash of the attributes in force.
    pub fingerprint: u64,
}

/// What was in force before a folder added its own rules.
pub struct Mark {
    ignored: usize,
    attributes: usize,
    fingerprint: u64,
}

impl Rules {
    pub fn new(repository: &Repository) -> Result<Self, Error> {
        let mut collection = MetadataCollection::default();
        let built_in =
            attrs::Search::new_globals(None::<PathBuf>, &mut Vec::new(), &mut collection);
        let mut rules = Self {
            ignored: ignore::Search::default(),
            attributes: attrs::Search::default(),
            overrides: attrs::Search::default(),
            collection,
            case: match repository.flag("core.ignoreCase") {
                Some(true) => Case::Fold,
                _ => Case::Sensitive,
            },
            fingerprint: 0,
        };
        let info = repository.common_dir.join("info");
        let users = repository.users_file("core.excludesFile", "ignore");
        for file in users.into_iter().chain([info.join("exclude")]) {
            rules.add_ignored(&file, None);
        }
        rules.add_attributes(&info.join("attributes"), None);
        rules.overrides = std::mem::replace(&mut rules.attributes, built_in.map_err(Error::git)?);
        if let Some(file) = repository.users_file("core.attributesFile", "attributes") {
            rules.add_attributes(&file, None);
        }
        Ok(rules)
    }

    pub fn mark(&self) -> Mark {
        Mark {
            ignored: self.ignored.patterns.len(),
            attributes: self.attributes.num_pattern_lists(),
            fingerprint: self.fingerprint,
        }
    }

    /// Drops the rules that were added since.
    pub fn return_to(&mut self, mark: Mark) {
        self.ignored.patterns.truncate(mark.ignored);
        while self.attributes.num_pattern_lists() > mark.attributes {
            self.attributes.pop_pattern_list();
        }
        self.fingerprint = mark.fingerprint;
    }

    /// With `root`, the rules hold for the folder of `file` alone. Like git, this passes over a file
    /// that cannot be read.
    pub fn add_ignored(&mut self, file: &Path, root: Option<&Path>) {
        if let Ok(bytes) = disk::read_small(file, MAX_RULES_BYTES) {
            drop((self.ignored).add_patterns_buffer(&bytes, file, root, Default::default()));
        }
    }

    pub fn add_attributes(&mut self, file: &Path, root: Option<&Path>) {
        if let Ok(bytes) = disk::read_small(file, MAX_RULES_BYTES) {
            let mut hasher = DefaultHasher::new();
            (self.fingerprint, file, &bytes).hash(&mut hasher);
            self.fingerprint = hasher.finish();
            let (source, collection) = (file.to_owned(), &mut self.collection);
            let allows_macros = root.is_none() || root == file.parent();
            drop((self.attributes).add_patterns_buffer(
                &bytes,
                source,
                root,
                collection,
                allows_macros,
            ));
        }
    }

    pub fn is_ignored(&self, path: &[u8], is_folder: bool) -> bool {
        let found =
            (self.ignored).pattern_matching_relative_path(path.into(), Some(is_folder), self.case);
        found.is_some_and(|found| !found.pattern.is_negative())
    }

    /// Fills in the attributes that `outcome` has selected.
    pub fn find_attributes(&self, path: &[u8], outcome: &mut Outcome) {
        outcome.initialize(&self.collection);
        for rules in [&self.overrides, &self.attributes] {
            if !outcome.is_done() {
                rules.pattern_matching_relative_path(path.into(), self.case, None, outcome);
            }
        }
    }

    pub fn has_filter(&self, path: &[u8], name: &str) -> bool {
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.collection, ["filter"]);
        self.find_attributes(path, &mut outcome);
        let mut filters = outcome.iter_selected();
        filters.any(|it| it.assignment.state.as_bstr().is_some_and(|it| it == name))
    }
}
