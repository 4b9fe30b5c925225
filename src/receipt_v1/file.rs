//! The receipts file: independent v1 rows, which several processes append to.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Receipt;
use crate::disk::{self, Lock};

const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const KIND: &str = r#""kind":"dsh-verification-receipt""#;

/// Appends whole rows durably, or none of them. With no rows it only creates the file.
pub fn append(path: &Path, rows: &[Receipt]) -> disk::Result<()> {
    disk::check_output(path)?;
    let _lock = Lock::exclusive(&lock_of(path), LOCK_PATIENCE)?;
    let file = disk::open_output(path, true)?;
    let length = disk::length(&file, path)?;
    if length == 0 {
        disk::sync_folder(disk::folder_of(path))?;
    }
    if rows.is_empty() {
        return Ok(());
    }
    let is_torn = length > 0 && disk::read_at(&file, path, length - 1, 1)? != b"\n";
    let mut text = String::from(if is_torn { "\n" } else { "" });
    for row in rows {
        text += &row.to_line();
        text.push('\n');
    }
    disk::append(&file, path, length, text.as_bytes(), true)
}

/// Copies the rows that the file has now, durably. False if there is no such file.
pub fn copy(path: &Path, target: &Path) -> disk::Result<bool> {
    let Some(file) = disk::optional(disk::open(path))? else {
        return Ok(false);
    };
    // The lock keeps half a row out of view. A file that has no lock has no writer either.
    let lock = disk::optional(Lock::shared(&lock_of(path), LOCK_PATIENCE))?;
    let length = disk::length(&file, path)?;
    drop(lock);
    disk::create_folder(disk::folder_of(target))?;
    disk::replace(target, file.take(length))?;
    disk::sync_folder(disk::folder_of(target))?;
    Ok(true)
}

fn lock_of(path: &Path) -> PathBuf {
    disk::with_suffix(path, ".lock")
}

/// Whether the first row of a file says that it is a receipt.
pub fn is_receipts_file(path: &Path) -> bool {
    let first_row = disk::open(path).ok().and_then(|file| {
        let mut lines = BufReader::new(file.take(1 << 16))
            .split(b'\n')
            .map_while(Result::ok);
        lines.find(|line| line.contains(&b'{'))
    });
    first_row.is_some_and(|row| String::from_utf8_lossy(&row).contains(KIND))
}
