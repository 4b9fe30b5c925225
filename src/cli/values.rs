//! Values that several commands take.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, io};

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use strum::VariantArray;

use crate::disk;
use crate::dsh::profile;
use crate::summary::Flag;
pub use crate::text::one_of;
use crate::text::{Safe, is_word};

/// Room for the session keys of thousands of subagents.
const MAX_KEY_FILE_BYTES: u64 = 1 << 20;

/// One flag by its name, or all for `any`.
pub fn flags(text: &str) -> Result<&'static [Flag], String> {
    if is_word(text, "any") {
        return Ok(Flag::VARIANTS);
    }
    let named = Flag::VARIANTS.iter().find(|flag| is_word(text, flag));
    named.map(std::slice::from_ref).ok_or_else(|| {
        let names: Vec<_> = Flag::VARIANTS.iter().map(Flag::to_string).collect();
        format!("expected {} or any", names.join(", "))
    })
}

/// A file that the user saved: UTF-8, or what its byte order mark says, as PowerShell's `>` writes.
pub fn saved_text(file: &Path, limit: u64) -> disk::Result<String> {
    let bytes = disk::read_small(file, limit)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A key itself, or the file that holds it.
pub fn key<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    let from_file = |why_no_key| {
        let neither =
            |why: &dyn Display| format!("as a file: {}; as a key: {why_no_key}", Safe(why));
        let file = absolute(text).map_err(|it| neither(&it))?;
        let saved = saved_text(&file, MAX_KEY_FILE_BYTES).map_err(|it| neither(&it))?;
        (saved.parse()).map_err(|why| format!("{} holds no key: {why}", Safe(file.display())))
    };
    text.parse().or_else(from_file)
}

/// `dsh plugin exec` starts us in the profile's folder, and passes on nothing about the user's own.
/// `INIT_CWD` is the profile's too, and `PWD` is stale unless a shell started DSH, so a path read from
/// it could lead into another repository. DSH itself resolves arguments that begin with `./` or `../`.
pub fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    if path.as_ref().is_relative()
        && env::var_os("npm_command").is_some()
        && profile::is_profile(&env::current_dir()?)
    {
        return Err(io::Error::other(
            "`dsh plugin exec` does not pass on your working directory. Give a full path, or a \
             separate argument that is `.` or begins with `./`, as in `--project .` or `--out ./report.html`",
        ));
    }
    std::path::absolute(path)
}

/// A moment as epoch milliseconds: a time with an offset, a local date or time, or a span ago.
pub fn moment(text: &str) -> Result<i64, String> {
    let today = ZonedDateTime::now().date();
    let days = [
        ("today", today),
        ("yesterday", today.yesterday().unwrap_or(today)),
    ];
    let day = days.iter().find(|(word, _)| is_word(text, word));
    let text = day.map_or_else(|| text.trim().to_owned(), |(_, date)| date.to_string());
    let exact = text.parse::<Timestamp>();
    let local = |_| {
        Ok(text
            .parse::<civil::DateTime>()?
            .to_zoned_datetime(TimeZone::system())?
            .timestamp())
    };
    let ago = |_: jiff::Error| {
        Ok(ZonedDateTime::now()
            .checked_sub(text.parse::<Span>()?.abs())?
            .timestamp())
    };
    (exact.or_else(local).or_else(ago))
        .map(Timestamp::as_millisecond)
        .map_err(|_: jiff::Error| {
            "expected today, yesterday, a date (2026-03-01), a time (2026-03-01T14:00) or an age (30d, 12h)".into()
        })
}
