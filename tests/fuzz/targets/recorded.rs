//! Signed files of the home that a release wrote. They are also the seeds of `note` and `proof`.

use std::sync::LazyLock;

use dsh_receipts::internal::tlog::Verifier;

macro_rules! recorded {
    ($path:literal) => {
        include_str!(concat!(
            "../../../__test__/releases/fixtures/92fb053/home/",
            $path
        ))
    };
}

pub const COSIGNED: &str = recorded!("evidence-audit/evidence-receipts.jsonl.cb8db9a8.cosigned");
pub const WITNESS: &str = recorded!("kept/witness.pub");
pub const PROOF: &str = recorded!("kept/proof");

pub static KEY: LazyLock<Verifier> =
    LazyLock::new(|| recorded!("kept/public.key").parse().unwrap());
