//! Our tokenizer and bash 5.2 or later agree on whether the line after a script is code, or is text in
//! a quote or a heredoc. A check on that line would otherwise be lost, or pass without having run.
//!
//! Bash only parses here, and runs nothing.

use std::process::Command;

use dsh_receipts::internal::checks::{Budget, parse};
use dsh_receipts::internal::shell::Shell;

use super::script;

/// A syntax error wherever it is code.
const BROKEN_LINE: &str = ";; ;; the last line";

#[derive(Debug, PartialEq)]
enum Reading {
    Code,
    Text,
}

pub fn check(bytes: &[u8]) {
    let script = script::from_bytes(bytes);
    // No argument can hold the first of these, and bash marks quoted text with the other two.
    if script.contains(['\0', '\x01', '\x7f']) || script.contains(BROKEN_LINE) {
        return;
    }
    // At the start of a substitution, bash 5.2 takes `time` for a program as it looks for the end.
    if script.replace([' ', '\t'], "").contains("(time") {
        return;
    }
    let is_read = |text: &str| parse(text, Shell::Bash, &Budget::default()).fault.is_none();
    if !is_read(&format!("{script}\n\n:")) {
        return;
    }
    let broken = format!("{script}\n\n{BROKEN_LINE}");
    let ours = match is_read(&broken) {
        true => Reading::Text,
        false => Reading::Code,
    };
    if let Some(theirs) = last_line_in_bash(&broken) {
        assert_eq!(ours, theirs, "{script:?}");
    }
}

/// `None` if bash stops at an earlier error. Our grammar accepts more than bash does.
fn last_line_in_bash(script: &str) -> Option<Reading> {
    let bash = Command::new("bash")
        .args(["--norc", "--restricted", "-O", "extglob", "-n", "-c", "--"])
        .arg(script)
        .env_clear()
        .output()
        .expect("bash starts");
    let stderr = String::from_utf8_lossy(&bash.stderr);
    let is_open =
        stderr.contains("looking for matching") || stderr.contains("delimited by end-of-file");
    if stderr.contains(&format!("`{BROKEN_LINE}'")) {
        Some(Reading::Code)
    } else {
        (is_open && !stderr.contains("syntax error")).then_some(Reading::Text)
    }
}
