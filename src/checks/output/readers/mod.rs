//! The rules of every format. A pattern takes a tool's own wording, anchored at the start of the
//! line, so that a log line which merely mentions an error matches none.

mod ctest;
mod dotnet;
mod elixir;
mod go;
mod js_static;
mod js_test;
mod jvm;
mod node;
mod php;
mod python;
mod ruby;
mod rust;
mod scripts;

use super::rule::Rule;

pub const ALL: &[&[Rule]] = &[
    ctest::RULES,
    dotnet::RULES,
    elixir::RULES,
    go::RULES,
    js_static::RULES,
    js_test::RULES,
    jvm::RULES,
    node::RULES,
    php::RULES,
    python::RULES,
    ruby::RULES,
    rust::RULES,
    scripts::RULES,
];
