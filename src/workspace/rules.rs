//! What git makes of the files of one repository: which it lists, and how it would store them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::attrs::search::MetadataCollection;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::filter::plumbing::{self as filter, Pipeline, eol::AutoCrlf};
use gix::glob::pattern::Case;
use gix::index::{self, State};
use gix::objs::Kind;
use gix::{ObjectId, attrs, ignore};

use super::Error;
use crate::disk;

const MAX_RULES_BYTES: u64 = 16 << 20;
/// A larger file is hashed as it is, since converting it would need all of it in memory.
const MAX_CONVERTED_BYTES: u64 = 64 << 20;

/// Paths are relative to the repository's own root.
pub struct Rules {
    repository: gix::Repository,
    pub index: Arc<State>,
    ignored: ignore::Search,
    attributes: attrs::Search,
    collection: MetadataCollection,
    /// It has no drivers, so it converts line endings and encodings and starts no filter.
    pipeline: Pipeline,
    case: Case,
    pub trusts_executable_bit: bool,
    pub has_symlinks: bool,
}

/// How many lists of each kind were in force.
pub struct Depth(usize, usize);

impl Rules {
    pub fn new(repository: gix::Repository, index: Arc<State>) -> Result<Self, Error> {
        let config = repository.config_snapshot();
        // Git for Windows turns this on in the system's config, which is not read there.
        let converts = (config.string("core.autocrlf")).map_or(cfg!(windows), |value| {
            value.eq_ignore_ascii_case(b"input") || config.boolean("core.autocrlf") == Some(true)
        });
        let mut options = filter::pipeline::Options {
            crlf_roundtrip_check: filter::pipeline::CrlfRoundTripCheck::Skip,
            ..Default::default()
        };
        if converts {
            options.eol_config.auto_crlf = AutoCrlf::Input;
        }
        let users = |key: &str, name: &str| {
            let named = config.trusted_path(key).ok().flatten();
            named.or_else(|| gix::path::env::xdg_config(name, &mut gix::path::env::var))
        };
        let (excludes, attributes) = (
            users("core.excludesFile", "ignore"),
            users("core.attributesFile", "attributes"),
        );
        let mut collection = MetadataCollection::default();
        let built_in =
            attrs::Search::new_globals(None::<PathBuf>, &mut Vec::new(), &mut collection);
        let mut rules = Self {
            index,
            ignored: ignore::Search::default(),
            attributes: built_in.map_err(Error::git)?,
            collection,
            pipeline: Pipeline::new(Default::default(), repository.object_hash(), options),
            case: match config.boolean("core.ignoreCase") {
                Some(true) => Case::Fold,
                _ => Case::Sensitive,
            },
            trusts_executable_bit: cfg!(unix) && config.boolean("core.fileMode") != Some(false),
            has_symlinks: config.boolean("core.symlinks") != Some(false),
            repository: repository.clone(),
        };
        let info = repository.common_dir().join("info");
        for file in excludes.into_iter().chain([info.join("exclude")]) {
            rules.add_ignored(&file, None);
        }
        for file in attributes.into_iter().chain([info.join("attributes")]) {
            rules.add_attributes(&file, None);
        }
        Ok(rules)
    }

    pub fn depth(&self) -> Depth {
        Depth(
            self.ignored.patterns.len(),
            self.attributes.num_pattern_lists(),
        )
    }

    /// Drops the rules that were added since.
    pub fn return_to(&mut self, Depth(ignored, attributes): Depth) {
        self.ignored.patterns.truncate(ignored);
        while self.attributes.num_pattern_lists() > attributes {
            self.attributes.pop_pattern_list();
        }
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

    pub fn id_of(&self, content: &[u8]) -> io::Result<ObjectId> {
        let hash = self.repository.object_hash();
        gix::objs::compute_hash(hash, Kind::Blob, content).map_err(io::Error::other)
    }

    /// The id under which git would store the `length` bytes of `file`, but for filters.
    pub fn id_of_file(
        &mut self,
        mut file: impl Read,
        length: u64,
        path: &[u8],
        tracked: Option<&index::Entry>,
    ) -> io::Result<ObjectId> {
        let hash = self.repository.object_hash();
        let stream = |reader: &mut dyn Read, length| {
            let (progress, stop) = (&mut gix::progress::Discard, &Default::default());
            gix::objs::compute_stream_hash(hash, Kind::Blob, reader, length, progress, stop)
                .map_err(io::Error::other)
        };
        if length > MAX_CONVERTED_BYTES {
            return stream(&mut file, length);
        }
        let converted = self.pipeline.convert_to_git(
            file.take(length),
            &path.to_path_lossy(),
            &mut |path, outcome| {
                outcome.initialize(&self.collection);
                (self.attributes).pattern_matching_relative_path(path, self.case, None, outcome);
            },
            // Git leaves the line endings of a file that it has stored with CRLF.
            &mut |buffer| {
                let blob = tracked.and_then(|entry| self.repository.find_blob(entry.id).ok());
                Ok(blob.map(|mut blob| *buffer = blob.take_data()))
            },
        );
        match converted.map_err(io::Error::other)? {
            ToGitOutcome::Buffer(mut bytes) => {
                let length = bytes.len() as u64;
                stream(&mut bytes, length)
            }
            mut unchanged => stream(&mut unchanged, length),
        }
    }
}
