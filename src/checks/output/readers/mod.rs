//! The rules of every format. A pattern takes a tool's own wording, anchored at the start of the
//! line, so that a log line which merely mentions an error matches none.

mod go;
mod js_static;
mod js_test;
mod python;
mod rust;
mod scripts;

use super::rule::Rule;

pub const ALL: &[&[Rule]] = &[
    go::RULES,
    js_static::RULES,
    js_test::RULES,
    python::RULES,
    rust::RULES,
    scripts::RULES,
];
