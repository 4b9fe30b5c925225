//! Values that several commands take.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, io};

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use strum::VariantArray;

use crate::dsh::profile;

/// A variant of `T`, by its name.
pub fn one_of<T: VariantArray + Display + Copy>(text: &str) -> Result<T, String> {
    let named = T::VARIANTS.iter().find(|it| it.to_string() == text);
    named.copied().ok_or_else(|| {
        let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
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
            "expected a date (2026-03-01), a time (2026-03-01T14:00) or an age (30d, 12h)".into()
        })
}
