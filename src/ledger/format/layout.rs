//! The names of a ledger's files.

use std::path::{Path, PathBuf};

use crate::digest::Digest;
use crate::disk;
use crate::ledger::record::LogId;
use crate::tlog::WitnessKey;

/// All of a ledger's files stand beside its active file and are named after it.
#[derive(Clone, Debug)]
pub struct Layout {
    active: PathBuf,
    name: String,
}

impl Layout {
    pub fn new(active: impl Into<PathBuf>) -> Self {
        let active = active.into();
        let name = active.file_name().unwrap_or_default().to_string_lossy();
        Self {
            name: name.into_owned(),
            active,
        }
    }

    pub fn active(&self) -> &Path {
        &self.active
    }

    pub fn folder(&self) -> &Path {
        disk::folder_of(&self.active)
    }

    pub fn checkpoint(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".checkpoint")
    }

    pub fn lock(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".lock")
    }

    /// The leaf hashes of pruned records.
    pub fn leaves(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".leaves")
    }

    pub(crate) fn intent(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".intent")
    }

    pub(crate) fn anchor_lock(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".anchor-lock")
    }

    pub(crate) fn witness_lock(&self) -> PathBuf {
        disk::with_suffix(&self.active, ".witness-lock")
    }

    /// The last checkpoint that this witness has cosigned.
    pub fn cosigned(&self, witness: &WitnessKey) -> PathBuf {
        disk::with_suffix(
            &self.active,
            &format!(".{}.cosigned", hex::encode(witness.id())),
        )
    }

    fn stem(&self) -> &str {
        self.name.strip_suffix(".jsonl").unwrap_or(&self.name)
    }

    pub fn segment(&self, first_sequence: u64) -> PathBuf {
        let name = format!("{}.{first_sequence:012}.jsonl", self.stem());
        self.active.with_file_name(name)
    }

    pub fn index(&self, first_sequence: u64) -> PathBuf {
        self.segment(first_sequence).with_extension("index")
    }

    /// The first sequence of each closed segment, in order.
    pub fn segments(&self) -> disk::Result<Vec<u64>> {
        self.numbered(".jsonl")
    }

    /// The same for each segment that has an index file, or had one.
    pub fn indexes(&self) -> disk::Result<Vec<u64>> {
        self.numbered(".index")
    }

    fn numbered(&self, ending: &str) -> disk::Result<Vec<u64>> {
        let number = |name: &str| {
            let rest = name.strip_prefix(self.stem())?.strip_prefix('.')?;
            let digits = rest.strip_suffix(ending)?;
            (digits.parse().ok()).filter(|first: &u64| format!("{first:012}") == digits)
        };
        let names = disk::list(self.folder())?;
        let mut firsts: Vec<u64> = names.iter().filter_map(|name| number(name)).collect();
        firsts.sort_unstable();
        Ok(firsts)
    }

    /// Every file of the chain that exists: segments, active file, checkpoints and leaves.
    pub fn chain_files(&self) -> disk::Result<Vec<PathBuf>> {
        let segments = self.segments()?.into_iter();
        let mut files: Vec<_> = segments.map(|first| self.segment(first)).collect();
        for path in [self.active.clone(), self.checkpoint(), self.leaves()] {
            if disk::exists(&path)? {
                files.push(path);
            }
        }
        let is_cosigned = |name: &String| {
            let rest = name.strip_prefix(&self.name);
            rest.is_some_and(|it| {
                it.len() == ".01234567.cosigned".len() && it.ends_with(".cosigned")
            })
        };
        let names = disk::list(self.folder())?.into_iter().filter(is_cosigned);
        files.extend(names.map(|name| self.active.with_file_name(name)));
        Ok(files)
    }

    /// The size of [`chain_files`](Self::chain_files), as far as they can be seen.
    pub fn bytes(&self) -> u64 {
        let files = self.chain_files().into_iter().flatten();
        files
            .filter_map(|file| Some(file.metadata().ok()?.len()))
            .sum()
    }

    pub(crate) fn debris_name(&self, sequence: u64, content: &Digest) -> String {
        let tag = hex::encode(&content.bytes()[..4]);
        format!("{}.debris-{sequence:012}-{tag}", self.name)
    }

    pub(crate) fn repair_folder_name(&self, now: jiff::Timestamp, successor: &LogId) -> String {
        let (date, tag) = (now.strftime("%Y-%m-%d"), &successor.as_str()[..8]);
        format!("{}.set-aside-{date}-{tag}", self.name)
    }

    pub(crate) fn anchor_name(&self, log_id: &LogId) -> String {
        format!("{}.{}.checkpoint", self.name, log_id.as_str())
    }

    /// The chain of an anchor file, if it is one of this ledger's.
    pub(crate) fn anchor_log_id(&self, file_name: &str) -> Option<LogId> {
        let rest = file_name.strip_prefix(&self.name)?.strip_prefix('.')?;
        LogId::new(rest.strip_suffix(".checkpoint")?)
    }
}
