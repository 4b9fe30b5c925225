//! Runs each fuzz target on a few inputs, so that the targets keep working between runs of the fuzzer.

mod targets;

use targets::{bash, bash_quoting, json, note, pack, proof, recorded};

/// Gives `check` the seed, and the seed with each of up to 40 of its bytes left out or changed.
fn vary(check: fn(&[u8]), seed: &[u8]) {
    check(seed);
    for place in (0..seed.len()).step_by(seed.len().div_ceil(40)) {
        for middle in [&[][..], &[seed[place] ^ 1], &[seed[place] ^ 0x80]] {
            check(&[&seed[..place], middle, &seed[place + 1..]].concat());
        }
    }
}

const SCRIPT: &[u8] = b"a[1]=$(cat <<E\n'\nE\n) && \"pytest\" #'";

#[test]
fn any_command_is_judged() {
    vary(bash::check, SCRIPT);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs bash 5.2")]
fn quotes_end_where_bash_ends_them() {
    vary(bash_quoting::check, SCRIPT);
}

#[test]
fn json_is_read_as_serde_json_reads_it() {
    vary(json::check, br#"{"b":[1.5,-0,true],"a":"\u00e9\n","c":{}}"#);
}

#[test]
fn notes_and_keys_are_read_as_their_peers_read_them() {
    vary(note::check, recorded::COSIGNED.as_bytes());
    vary(note::check, recorded::WITNESS.as_bytes());
}

#[test]
fn proofs_are_judged_as_tlog_tiles_judges_them() {
    vary(proof::check, recorded::PROOF.as_bytes());
    vary(
        proof::check,
        [200, 1000, 7, 999, 3].map(u64::to_le_bytes).as_flattened(),
    );
}

#[test]
fn a_pack_gives_the_object_or_an_error() {
    // The base `abcd`, and one delta that copies `bc` and inserts `x`.
    vary(
        pack::check,
        b"\x04abcd\x01\x02\x00\x01\x02\x01\x01x\x00\x00\x00\x00\x00",
    );
}
