//! File primitives. Each says what is durable when it returns, and each error names its operation
//! and path. New folders are private to the user, as are new files.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a rename that is denied is tried again. The caller may hold the ledger's lock, for which
/// other writers wait 2 s.
const RENAME_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("cannot {operation} {}: {source}", path.display())]
pub struct Error {
    pub operation: &'static str,
    pub path: PathBuf,
    pub source: io::Error,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn is_not_found(&self) -> bool {
        self.source.kind() == ErrorKind::NotFound
    }

    /// Another process held the lock for too long.
    pub fn is_busy(&self) -> bool {
        self.source.kind() == ErrorKind::WouldBlock
    }

    /// Whether the path itself is at fault, so that waiting will not help as it may with a full disk.
    pub fn is_unusable_path(&self) -> bool {
        use ErrorKind::*;
        matches!(
            self.source.kind(),
            NotFound
                | PermissionDenied
                | AlreadyExists
                | NotADirectory
                | IsADirectory
                | ReadOnlyFilesystem
                | InvalidInput
                | InvalidFilename
                | Unsupported
        )
    }
}

/// Names the operation and path in an I/O error.
pub trait During<T> {
    fn during(self, operation: &'static str, path: &Path) -> Result<T>;
}

impl<T> During<T> for io::Result<T> {
    fn during(self, operation: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error {
            operation,
            path: path.to_owned(),
            source,
        })
    }
}

/// Turns "no such file" into `None`.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

/// `path` with `suffix` added to its file name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

pub fn exists(path: &Path) -> Result<bool> {
    path.try_exists().during("inspect", path)
}

/// The names in a folder. A missing folder is empty.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let entries = optional(fs::read_dir(folder).during("list", folder))?;
    (entries.into_iter().flatten())
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<io::Result<_>>()
        .during("list", folder)
}

/// Opens a regular file for reading. A pipe or device could block for ever, so it is refused.
pub fn open(path: &Path) -> Result<File> {
    require_regular(fs::metadata(path))
        .and_then(|()| File::open(path))
        .during("open", path)
}

pub fn length(file: &File, path: &Path) -> Result<u64> {
    Ok(file.metadata().during("inspect", path)?.len())
}

/// Up to `length` bytes from `offset`.
pub fn read_at(mut file: &File, path: &Path, offset: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
    (file.seek(SeekFrom::Start(offset)))
        .and_then(|_| file.take(length).read_to_end(&mut bytes))
        .during("read", path)?;
    Ok(bytes)
}

/// A whole file, or an error if it is longer than `limit`.
pub fn read_small(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = read_at(&open(path)?, path, 0, limit + 1)?;
    if bytes.len() as u64 > limit {
        let cause = format!("it is larger than the limit of {limit} bytes");
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause)).during("read", path);
    }
    Ok(bytes)
}

fn require_regular(metadata: io::Result<fs::Metadata>) -> io::Result<()> {
    let cause = match metadata {
        Ok(found) if found.is_symlink() => "it is a symbolic link",
        Ok(found) if found.is_dir() => "it is a folder",
        Ok(found) if !found.is_file() => "it is not a regular file",
        _ => return Ok(()),
    };
    Err(io::Error::new(ErrorKind::InvalidInput, cause))
}

/// Fails if something other than a regular file stands where we mean to write one.
pub fn check_output(path: &Path) -> Result<()> {
    require_regular(fs::symlink_metadata(path)).during("write to", path)
}

/// Opens for reading and writing, never through a symbolic link. Nothing is durable yet.
pub fn open_output(path: &Path, create: bool) -> Result<File> {
    check_output(path)?;
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(create);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        let no_link = rustix::fs::OFlags::NOFOLLOW;
        (options.mode(0o600)).custom_flags(no_link.bits().cast_signed());
    }
    options.open(path).during("open", path)
}

/// Creates a folder and its parents, durably.
pub fn create_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = folder_of(folder);
    if parent != folder {
        create_folder(parent)?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    (builder.recursive(true).create(folder)).during("create the folder", folder)?;
    sync_folder(parent)
}

/// Makes the creations, renames and removals in a folder durable.
pub fn sync_folder(folder: &Path) -> Result<()> {
    // Windows has no such call; NTFS journals these changes itself.
    if cfg!(windows) {
        return Ok(());
    }
    let handle = File::open(folder).during("sync", folder)?;
    match or_plain_sync(handle.sync_all(), &handle) {
        // Some file systems, SMB among them, sync no folder. Their server orders these changes.
        Err(error) if is_refusal(&error) => Ok(()),
        other => other.during("sync", folder),
    }
}

pub fn sync(file: &File, path: &Path) -> Result<()> {
    or_plain_sync(file.sync_data(), file).during("sync", path)
}

/// On macOS the standard library syncs with `F_FULLFSYNC`, which SMB and FUSE may lack. Only a
/// refusal is tried again: after a real failure a second call can succeed with the data lost.
#[cfg(unix)]
fn or_plain_sync(result: io::Result<()>, file: &File) -> io::Result<()> {
    match result {
        Err(error) if is_refusal(&error) => Ok(rustix::fs::fsync(file)?),
        other => other,
    }
}

#[cfg(not(unix))]
fn or_plain_sync(result: io::Result<()>, _: &File) -> io::Result<()> {
    result
}

/// The file system does not have the call at all.
fn is_refusal(error: &io::Error) -> bool {
    #[cfg(unix)]
    {
        use rustix::io::Errno;
        if let Some(Errno::NOTSUP | Errno::NOTTY) = Errno::from_io_error(error) {
            return true;
        }
    }
    matches!(
        error.kind(),
        ErrorKind::Unsupported | ErrorKind::InvalidInput
    )
}

/// Writes at `end`, the file's length, durably if `durable`. After a failure the file is cut back
/// to `end`, as far as the disk still allows.
pub fn append(mut file: &File, path: &Path, end: u64, bytes: &[u8], durable: bool) -> Result<()> {
    let written = (file.seek(SeekFrom::Start(end))).and_then(|_| file.write_all(bytes));
    (written.during("write to", path))
        .and_then(|()| if durable { sync(file, path) } else { Ok(()) })
        .inspect_err(|_| {
            // The first error is the one to report. What stays behind reads as a crash's tail.
            let _ = file.set_len(end);
        })
}

/// Cuts a file to `length`, durably.
pub fn truncate(file: &File, path: &Path, length: u64) -> Result<()> {
    file.set_len(length).during("truncate", path)?;
    sync(file, path)
}

/// Gives `path` this content in one step. After a crash it has the old content or the new, and
/// after [`sync_folder`] the new. The caller holds a lock, since the temporary name is fixed.
pub fn replace(path: &Path, mut content: impl Read) -> Result<()> {
    check_output(path)?;
    let temporary = with_suffix(path, ".tmp");
    let mut file = open_output(&temporary, true)?;
    (file
        .set_len(0)
        .and_then(|()| io::copy(&mut content, &mut file)))
    .during("write to", &temporary)?;
    sync(&file, &temporary)?;
    // Windows does not rename an open file.
    drop(file);
    rename(&temporary, path)
}

/// Creates `path` with this content, whole and durably. False if it exists already.
pub fn create_once(path: &Path, content: &[u8]) -> Result<bool> {
    let folder = folder_of(path);
    create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).during("create", path)?;
    file.as_file_mut()
        .write_all(content)
        .during("write to", path)?;
    sync(file.as_file(), path)?;
    let mut temporary = Some(file.into_temp_path());
    let persisted = outwaiting_denial(|| {
        let unnamed = temporary.take().expect("a failure gives the file back");
        unnamed.persist_noclobber(path).map_err(|failure| {
            temporary = Some(failure.path);
            failure.error
        })
    });
    drop(temporary);
    let created = match persisted {
        Ok(()) => true,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
        Err(error) => return Err(error).during("create", path),
    };
    sync_folder(folder)?;
    Ok(created)
}

/// Atomic, and durable after [`sync_folder`].
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    outwaiting_denial(|| fs::rename(from, to)).during("rename", from)
}

/// As [`rename`], for a caller that can go on without it and so does not wait.
pub fn try_rename(from: &Path, to: &Path) -> bool {
    fs::rename(from, to).is_ok()
}

/// On Windows and its network shares, a virus scanner or an indexer opens each new file for a moment,
/// and a rename is denied meanwhile. The error does not say whether a denial will last.
fn outwaiting_denial(mut rename: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const WINDOWS_SHARING_VIOLATION: i32 = 32;
    let is_denial = |error: &io::Error| {
        matches!(
            error.kind(),
            ErrorKind::PermissionDenied | ErrorKind::ResourceBusy
        ) || cfg!(windows) && error.raw_os_error() == Some(WINDOWS_SHARING_VIOLATION)
    };
    let deadline = Instant::now() + RENAME_PATIENCE;
    loop {
        match rename() {
            Err(error) if is_denial(&error) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(10));
            }
            result => return result,
        }
    }
}

/// Durable after [`sync_folder`].
pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).during("remove", path)
}

/// An advisory lock, released when dropped. It excludes other handles in this process too.
///
/// The lock file holds no data, because Windows would keep readers out of it, and is never removed,
/// because two writers could then lock two different files.
#[must_use]
pub struct Lock(File);

impl Lock {
    pub fn exclusive(path: &Path, patience: Duration) -> Result<Self> {
        create_folder(folder_of(path))?;
        Self::take(open_output(path, true)?, File::try_lock, path, patience)
    }

    /// For readers, who create nothing.
    pub fn shared(path: &Path, patience: Duration) -> Result<Self> {
        Self::take(open(path)?, File::try_lock_shared, path, patience)
    }

    fn take(
        file: File,
        try_lock: fn(&File) -> std::result::Result<(), TryLockError>,
        path: &Path,
        patience: Duration,
    ) -> Result<Self> {
        let deadline = Instant::now() + patience;
        loop {
            let failure = match try_lock(&file) {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(failure)) => failure,
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1));
                    continue;
                }
                Err(_) => io::Error::new(ErrorKind::WouldBlock, "another process holds it"),
            };
            return Err(failure).during("lock", path);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that the host has just forked shares the descriptor.
        let _ = self.0.unlock();
    }
}
