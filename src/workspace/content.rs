//! The mode and the id under which git would store a file. No filter program is ever started.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::Path;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::eol::{self, AutoCrlf};
use gix::filter::plumbing::{Pipeline, pipeline};
use gix::hash::Kind;
use gix::index::{Entry, entry};

use super::repository::Repository;
use super::rules::Rules;
use crate::digest::Digest;
use crate::tree::{Mode, Stamp};

/// A larger untracked file is known by its stamp.
const MAX_UNTRACKED_BYTES: u64 = 8 << 20;
/// A larger tracked file is read only if it may be what the index has, and is never converted, since
/// that would need all of it in memory.
const MAX_TRACKED_BYTES: u64 = 64 << 20;
const LFS_HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
/// The specification of Git LFS keeps a pointer below this.
const MAX_POINTER_BYTES: u64 = 1024;

/// A file that is to be read.
pub struct Found<'a> {
    pub file: &'a Path,
    pub metadata: &'a Metadata,
    /// The file's path in its own repository.
    pub path: &'a [u8],
    pub tracked: Option<&'a Entry>,
}

impl Found<'_> {
    /// Reading a database or a download in every sample would hold up all else.
    pub fn is_too_large(&self) -> bool {
        let length = self.metadata.len();
        match self.tracked {
            None => length > MAX_UNTRACKED_BYTES,
            Some(entry) => length > MAX_TRACKED_BYTES && entry.stat.size != length as u32,
        }
    }
}

/// How one repository stores files.
pub struct Storing {
    hash: Kind,
    /// The pipeline has no drivers, so it converts line endings and encodings and starts no filter.
    pipeline: Pipeline,
    has_lfs: bool,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    /// A hash of the settings that bear on files' ids.
    pub fingerprint: u64,
}

impl Storing {
    pub fn new(repository: &Repository) -> Self {
        let auto_crlf = match repository.word("core.autocrlf").as_deref() {
            Some("input") => AutoCrlf::Input,
            _ if repository.flag("core.autocrlf") == Some(true) => AutoCrlf::Enabled,
            _ => AutoCrlf::Disabled,
        };
        let lfs_programs = ["filter.lfs.process", "filter.lfs.clean"];
        let has_lfs = lfs_programs.iter().any(|it| repository.word(it).is_some());
        let eol = match repository.word("core.eol").as_deref() {
            Some("crlf") => Some(eol::Mode::CrLf),
            Some("lf") => Some(eol::Mode::Lf),
            _ => None,
        };
        let options = pipeline::Options {
            crlf_roundtrip_check: pipeline::CrlfRoundTripCheck::Skip,
            eol_config: eol::Configuration { auto_crlf, eol },
            ..Default::default()
        };
        Self {
            hash: repository.hash,
            pipeline: Pipeline::new(Default::default(), repository.hash, options),
            has_lfs,
            trusts_executable_bit: cfg!(unix) && repository.flag("core.fileMode") != Some(false),
            has_symlinks: repository.flag("core.symlinks") != Some(false),
            fingerprint: auto_crlf as u64 * 2 + u64::from(has_lfs),
        }
    }

    /// `None` for a FIFO, a socket or a device.
    pub fn mode(&self, found: &Found<'_>) -> Option<Mode> {
        let is_tracked_as = |mode| found.tracked.is_some_and(|entry| entry.mode == mode);
        let is_executable = match self.trusts_executable_bit {
            true => may_its_owner_execute(found.metadata),
            false => is_tracked_as(entry::Mode::FILE_EXECUTABLE),
        };
        Some(match () {
            _ if found.metadata.is_symlink() => Mode::Symlink,
            _ if !found.metadata.is_file() => return None,
            _ if !self.has_symlinks && is_tracked_as(entry::Mode::SYMLINK) => Mode::Symlink,
            _ if is_executable => Mode::Executable,
            _ => Mode::Plain,
        })
    }

    /// The id of a file that is not read. It changes with the stamp, and matches no commit.
    pub fn id_of_unread(&self, stamp: Stamp) -> io::Result<ObjectId> {
        id_of(
            self.hash,
            format!("unread {}", stamp.fingerprint).as_bytes(),
        )
    }

    pub fn read(&mut self, found: &Found<'_>, rules: &Rules) -> io::Result<ObjectId> {
        if found.metadata.is_symlink() {
            let target = fs::read_link(found.file)?;
            return id_of(self.hash, target.as_os_str().as_encoded_bytes());
        }
        let mut options = fs::File::options();
        // Something else may have taken the file's place since it was inspected.
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt;
            let flags = rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK;
            options.custom_flags(flags.bits().cast_signed());
        }
        let opened = options.read(true).open(found.file)?;
        let id = self.id_of_content((&opened).take(found.metadata.len()), found, rules);
        // ext4 empties a file before it sets its ctime. This waits for the lock that is held meanwhile.
        #[cfg(target_os = "linux")]
        let _ = rustix::fs::seek(&opened, rustix::fs::SeekFrom::Data(0));
        id
    }

    fn id_of_content(
        &mut self,
        mut content: impl Read,
        found: &Found<'_>,
        rules: &Rules,
    ) -> io::Result<ObjectId> {
        let (hash, length) = (self.hash, found.metadata.len());
        let is_in_lfs = self.has_lfs && rules.has_filter(found.path, "lfs");
        if length > MAX_TRACKED_BYTES {
            return match is_in_lfs {
                true => id_of_pointer(hash, content),
                false => id_of_stream(hash, &mut content, length),
            };
        }
        let mut bytes = Vec::with_capacity(length as usize);
        content.read_to_end(&mut bytes)?;
        let is_pointer = length < MAX_POINTER_BYTES && bytes.starts_with(LFS_HEADER.as_bytes());
        let (converted, keeps_crlf) = match is_in_lfs && length > 0 && !is_pointer {
            true => (id_of_pointer(hash, &bytes[..])?, false),
            false => match self.convert(&bytes, found, rules)? {
                Some(converted) => converted,
                None => return id_of(hash, &bytes),
            },
        };
        let Some(stored) = found.tracked.map(|it| it.id).filter(|id| *id != converted) else {
            return Ok(converted);
        };
        // A file that is older than the rule which converts it is stored as it is.
        let verbatim = id_of(hash, &bytes)?;
        Ok(match verbatim == stored || keeps_crlf {
            true => verbatim,
            false => converted,
        })
    }

    /// The id after git's own conversions, if they change anything, and whether git will likely leave
    /// the file as it is all the same.
    ///
    /// Under `text=auto` or `core.autocrlf`, git keeps CRLF in a file that it has stored with CRLF. The
    /// stored file is not read. But if a checkout would not have added CRLF, it is likely to have it.
    fn convert(
        &mut self,
        bytes: &[u8],
        found: &Found<'_>,
        rules: &Rules,
    ) -> io::Result<Option<(ObjectId, bool)>> {
        let attributes = &mut |_: &_, outcome: &mut _| rules.find_attributes(found.path, outcome);
        let mut depends_on_stored = false;
        let stored = &mut |_: &mut _| {
            depends_on_stored = true;
            Ok(None)
        };
        let path = found.path.to_path_lossy();
        let outcome = (self.pipeline).convert_to_git(bytes, &path, attributes, stored);
        let id = match outcome.map_err(io::Error::other)? {
            pipeline::convert::ToGitOutcome::Buffer(converted) if converted != bytes => {
                id_of(self.hash, converted)?
            }
            _ => return Ok(None),
        };
        let (path, options) = (found.path.into(), Default::default());
        let keeps_crlf = depends_on_stored
            && (self
                .pipeline
                .convert_to_worktree(b"\n", path, attributes, options))
            .is_ok_and(|checked_out| !checked_out.is_changed());
        Ok(Some((id, keeps_crlf)))
    }
}

fn id_of(hash: Kind, bytes: &[u8]) -> io::Result<ObjectId> {
    gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes).map_err(io::Error::other)
}

fn id_of_stream(hash: Kind, content: &mut dyn Read, length: u64) -> io::Result<ObjectId> {
    let (progress, stop) = (&mut gix::progress::Discard, &Default::default());
    gix::objs::compute_stream_hash(hash, gix::objs::Kind::Blob, content, length, progress, stop)
        .map_err(io::Error::other)
}

/// The id of the pointer that Git LFS stores in place of `content`.
fn id_of_pointer(hash: Kind, content: impl Read) -> io::Result<ObjectId> {
    let (size, digest) = Digest::of_reader(content)?;
    id_of(
        hash,
        format!("{LFS_HEADER}oid {digest}\nsize {size}\n").as_bytes(),
    )
}

#[cfg(unix)]
fn may_its_owner_execute(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn may_its_owner_execute(_: &Metadata) -> bool {
    false
}
