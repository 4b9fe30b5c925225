//! Turns the fuzzer's bytes into a script that is dense with bash's syntax.

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\\\n", "\t", " ", "é", "\\", "'", "\"", "`", "#", "(", ")", "}", "]", " && ", " | ", "; ", ";;", "2>&1", ">a ",
    "<<", "<<-", "<<<", "<<E", "E", "\nE\n", "<(", "$", "$(", "$((", "((", "))", "${", "${a:-", "$[", "$'", "@(", "a=", "a=(",
    "a[", "]=", "[[ ", " =~ ", " ]]", "{ ", "; }", "f() ", "function ", "if ", "; then ", "; fi", "for a in ", "while ",
    "; do ", "; done", "case a in ", " esac", "coproc ", "time ", "eval ", "bash -c ", "set -e", "exit ", "pytest",
];

/// An ASCII byte stands for itself, so a seed is plain text. Any other byte stands for a piece.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut script = String::new();
    for &byte in bytes {
        match byte.is_ascii() {
            true => script.push(byte.into()),
            false => script.push_str(PIECES[usize::from(byte) % PIECES.len()]),
        }
    }
    script
}
