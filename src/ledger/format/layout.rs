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

    /// The same names in another folder.
    #[must_use]
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self::new(folder.join(self.active.file_name().unwrap_or_default()))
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
        files.extend(self.cosigned_files()?);
        Ok(files)
    }

    /// The last checkpoint that each witness has cosigned.
    pub(crate) fn cosigned_files(&self) -> disk::Result<Vec<PathBuf>> {
        self.ending_in(|it| it.len() == ".01234567.cosigned".len() && it.ends_with(".cosigned"))
    }

    /// The debris of crashes, and the folders of the chains that repairs replaced.
    pub(crate) fn set_aside(&self) -> disk::Result<Vec<PathBuf>> {
        self.ending_in(|it| {
            (it.starts_with(".debris-") || it.starts_with(".set-aside-")) && !it.ends_with(".tmp")
        })
    }

    /// The entries of the folder that have the active file's name and then such an ending.
    fn ending_in(&self, is_wanted: fn(&str) -> bool) -> disk::Result<Vec<PathBuf>> {
        let names = disk::list(self.folder())?.into_iter();
        let wanted = names.filter(|name| name.strip_prefix(&self.name).is_some_and(is_wanted));
        Ok(Vec::from_iter(
            wanted.map(|it| self.active.with_file_name(it)),
        ))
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
