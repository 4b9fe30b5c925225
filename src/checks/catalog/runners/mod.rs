//! The runner table. A new tool is one entry here and one line in `tests/checks/runners.rs`.
//!
//! The first entry that fits wins, so one that `needs` an option stands above its general form.

mod javascript;
mod native;
mod other;
mod python;

use super::runner::Runner;

pub const TABLES: &[&[Runner]] = &[
    javascript::RUNNERS,
    python::RUNNERS,
    native::RUNNERS,
    other::RUNNERS,
];
