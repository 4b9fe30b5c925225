//! The receipts file: independent v1 rows, which several processes append to.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

use super::Receipt;
use crate::disk::{self, Lock};

const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const KIND: &str = r#""kind":"dsh-verification-receipt""#;

/// Appends whole rows durably, or none of them. With no rows it only creates the file.
pub fn append(path: &Path, rows: &[Receipt]) -> disk::Result<()> {
    disk::check_output(path)?;
    let _lock = Lock::exclusive(&disk::with_suffix(path, ".lock"), LOCK_PATIENCE)?;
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
