//! The clock that records and samples share.

pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
