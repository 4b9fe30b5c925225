//! Checkpoints and keys as text: we accept no note that the format bars, and read what we print.

use dsh_receipts::internal::tlog::{Frontier, SignedCheckpoint, Signer, Verifier};
use signed_note::Note;

fn signed() -> (SignedCheckpoint, Verifier) {
    let signer = Signer::new("origin".into(), &[7; 32]);
    let note = SignedCheckpoint::sign(&Frontier::default(), &signer);
    (note, signer.verifier().clone())
}

#[test]
fn a_note_that_other_verifiers_refuse_is_malformed() {
    let note = signed().0.to_string();
    let with_signer = |name| format!("{note}— {name} AAAAAAAA\n");
    assert!(with_signer("a").parse::<SignedCheckpoint>().is_ok());
    let names = ["", "a+b", "a\u{11}b", "a\tb", "a\u{a0}b"].map(with_signer);
    let texts = [
        note.replacen("origin", "ori\u{1b}gin", 1),
        note.replace("\n\n", "\nan\textension\n\n"),
    ];
    for text in names.iter().chain(&texts) {
        assert!(Note::from_bytes(text.as_bytes()).is_err(), "{text:?}");
        assert!(text.parse::<SignedCheckpoint>().is_err(), "{text:?}");
    }
}

#[test]
fn a_byte_order_mark_after_white_space_is_no_part_of_a_name() {
    let (note, key) = signed();
    assert_eq!(format!("\n\u{feff}{note}").parse(), Ok(note));
    assert_eq!(format!(" \u{feff}{key}").parse(), Ok(key));
}
