//! Hands libFuzzer's inputs to the target of `tests/fuzz` that FUZZ_TARGET names.

#![no_main]

#[path = "../tests/fuzz/targets/mod.rs"]
mod targets;

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
        Ok("bash") => targets::bash::check,
        Ok("bash_quoting") => targets::bash_quoting::check,
        Ok("json") => targets::json::check,
        Ok("note") => targets::note::check,
        Ok("pack") => targets::pack::check,
        Ok("proof") => targets::proof::check,
        other => panic!("FUZZ_TARGET names no target: {other:?}"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHECK(bytes));
