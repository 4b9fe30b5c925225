//! Values that several commands take.

use std::fmt::Display;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use strum::VariantArray;

/// A variant of `T`, by its name.
pub fn one_of<T: VariantArray + Display + Copy>(text: &str) -> Result<T, String> {
    let named = T::VARIANTS.iter().find(|it| it.to_string() == text);
    named.copied().ok_or_else(|| {
        let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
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
