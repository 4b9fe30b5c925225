//! Commands that are costly to analyse end in a fault, within a limit on memory. The limit is the
//! kernel's, since tree-sitter allocates through C.

use std::process::Command;

use dsh_receipts::internal::checks::{Unanalysed, analyze};
use dsh_receipts::internal::shell::Shell::{self, Bash, Pwsh};

/// The analysis, and the test program around it.
const LIMIT_KIB: usize = 40 << 10;
const INDEX_VARIABLE: &str = "COSTLY_COMMAND";

type Build = fn() -> String;

fn fill(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len())
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// Runs `body` 2^24 times.
fn doubling(body: &str) -> String {
    let chain = numbered(24, |n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1));
    format!("f0() {{ {body}; }}; {chain}f24")
}

#[rustfmt::skip]
const COSTLY: &[(Shell, Build)] = &[
    (Bash, || format!("{}{}{}", "case a in a) ".repeat(8), fill("echo a b; ", 90_000), "esac; ".repeat(8))),
    (Bash, || doubling(":")),
    (Bash, || doubling("a=1; rm a >b")),
    (Bash, || doubling("pwsh -c a")),
    (Bash, || format!("f() {{ {}f; }}; f", fill("a=1; ", 900_000))),
    (Bash, || format!("f() {{ {}f; }}; f", fill("a=1; ", 10_000))),
    (Bash, || format!("f0() {{ {} }}; {}f30", numbered(8000, |n| format!("a{n}=1;")), numbered(30, |n| format!("f{}() {{ f{n}; }}; ", n + 1)))),
    (Bash, || fill("a;", 1_000_000)),
    (Bash, || fill("a\n", 1_000_000)),
    (Bash, || fill("$a", 1_000_000)),
    (Bash, || fill("$(a)", 1_000_000)),
    (Bash, || format!("a='x '; {}pytest $a", "a=$a$a; ".repeat(19))),
    (Bash, || format!("{}cat <<E\n{}E\n{}", "x=$(".repeat(30), fill("some text\n", 900_000), ")".repeat(30))),
    (Bash, || format!("make {}{}", numbered(120, |n| format!("test-{n} ")), fill("a", 900_000))),
    (Pwsh, || fill("a;", 1_000_000)),
    (Pwsh, || fill("(", 1_000_000)),
    (Pwsh, || format!("echo \"{}\"", fill("$", 1_000_000))),
    (Pwsh, || format!("{}'{}'{}", "$a = $(".repeat(10), fill("a", 900_000), ")".repeat(10))),
];

/// Runs itself again for each command, under the limit.
#[test]
fn costly_commands_fault_within_the_memory_limit() {
    if let Ok(index) = std::env::var(INDEX_VARIABLE) {
        let (shell, command) = COSTLY[index.parse::<usize>().unwrap()];
        let fault = analyze(&command(), shell).unanalysed;
        return assert_eq!(fault, Some(Unanalysed::TooComplex));
    }
    let script = format!(r#"ulimit -c 0 -d {LIMIT_KIB} && exec "$0" costly_commands_fault"#);
    for index in 0..COSTLY.len() {
        let ran = Command::new("bash")
            .args(["-c", &script])
            .arg(std::env::current_exe().unwrap())
            .env(INDEX_VARIABLE, index.to_string())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&ran.stdout);
        assert!(printed.contains("1 passed"), "command {index}: {ran:?}");
    }
}

#[test]
fn a_long_script_is_within_the_budget() {
    let line = |n| format!("if [ -f \"$a/{n}\" ]; then sed -i 's/a/b/' src/{n}.js | tail -5; fi\n");
    assert_eq!(analyze(&numbered(500, line), Bash).unanalysed, None);
    let line =
        |n| format!("if (Test-Path \"$a/{n}\") {{ Get-Content {n}.js | Select-Object -Last 5 }}\n");
    assert_eq!(analyze(&numbered(500, line), Pwsh).unanalysed, None);
}
