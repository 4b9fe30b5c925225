//! Values that several commands take.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use crate::digest::Digest;

/// A session, by its id or by its `sessionIdHash`.
pub fn session(text: &str) -> Result<Digest, String> {
    if text.starts_with("sha256:") {
        text.parse().map_err(|error| format!("{error}"))
    } else {
        Ok(Digest::of_session_id(text))
    }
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
