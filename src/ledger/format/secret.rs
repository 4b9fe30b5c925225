//! The secret's file: 32 random bytes, created once and never overwritten.

use std::path::Path;

use crate::digest::Secret;
use crate::disk;
use crate::ledger::record::random;
use crate::ledger::{Cause, Error};

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Secret>, Error> {
    let Some(file) = disk::optional(disk::open(path))? else {
        return Ok(None);
    };
    let bytes = disk::read_at(&file, path, 0, 33)?.try_into();
    let bytes = bytes.map_err(|_| Cause::BadSecret.in_file(path))?;
    Ok(Some(Secret(bytes)))
}

pub(crate) fn generate() -> Secret {
    Secret(random())
}

/// Stores `fresh` durably, unless another process was first. Returns the one that counts.
pub(crate) fn store(path: &Path, fresh: &Secret) -> Result<Secret, Error> {
    disk::check_output(path)?;
    if disk::create_once(path, &fresh.0)? {
        return Ok(fresh.clone());
    }
    read(path)?.ok_or_else(|| Cause::LostSecret.in_file(path))
}
