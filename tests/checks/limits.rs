//! Commands that are huge, deep or broken: the analysis ends, on a small stack, and trusts nothing.

use std::thread;

use dsh_receipts::internal::checks::{Analysis, Status, Unanalysed, analyze};
use dsh_receipts::internal::shell::Ending;
use dsh_receipts::internal::shell::Shell::{self, Bash, Pwsh};

use crate::support::{Dice, count, printed};

/// The stack of a program's main thread on Windows. Unoptimised code for Windows has larger frames
/// than a release, and gets twice that.
const STACK_BYTES: usize = if cfg!(all(windows, debug_assertions)) {
    2 << 20
} else {
    1 << 20
};

/// Analyses a command and says whether a check in it succeeds, given the best of results.
fn examine(command: &str, shell: Shell) -> (Option<Unanalysed>, bool) {
    let work = || {
        let analysis: Analysis = analyze(command, shell);
        let judgement = analysis.judge(
            Ending::Exited(0),
            &printed("..    [100%]\n2 passed in 0.01s\n"),
        );
        (
            analysis.unanalysed,
            judgement
                .checks
                .iter()
                .any(|verdict| verdict.status == Status::Succeeded),
        )
    };
    let joined = thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
    });
    joined.unwrap_or_else(|_| panic!("panicked on {command:?}"))
}

fn nest((open, close): (&str, &str), depth: usize) -> String {
    format!("{}pytest{}", open.repeat(depth), close.repeat(depth))
}

#[rustfmt::skip]
const BASH_NESTS: &[(&str, &str)] = &[
    ("( ", " )"), ("{ ", "; }"), ("x=$(", ")"), ("x=\"$(", ")\""), ("if :; then ", "; fi"), ("for i in 1; do ", "; done"),
    ("while ", "; do :; done"), ("case a in a) ", ";; esac"), ("cat <(", ")"), ("f() { ", "; }; f"), ("eval ", ""), ("env ", ""),
];
#[rustfmt::skip]
const PWSH_NESTS: &[(&str, &str)] = &[
    ("(", ")"), ("$(", ")"), ("& { ", " }"), ("if ($a) { ", " }"), ("$a = ", ""), ("try { ", " } catch { }"), ("\"$(", ")\""), ("env ", ""),
];

#[test]
fn real_depths_are_read_and_absurd_ones_refused() {
    for (shell, nests) in [(Bash, BASH_NESTS), (Pwsh, PWSH_NESTS)] {
        for &pair in nests {
            assert_eq!(examine(&nest(pair, 6), shell).0, None, "{pair:?}");
            for depth in [8, 16, 31, 33, 64, 200, 5000] {
                let (fault, succeeded) = examine(&nest(pair, depth), shell);
                assert!(
                    if fault.is_some() {
                        !succeeded
                    } else {
                        depth < 200
                    },
                    "{pair:?} {depth}"
                );
            }
        }
    }
}

#[test]
fn long_runs_of_one_token_do_not_overflow_the_stack() {
    for shell in [Bash, Pwsh] {
        for token in [
            "(",
            "((",
            "$(",
            "$((",
            "${a:-",
            "$[",
            "{ ",
            "[[ ! ",
            "[[ ( ",
            "! ",
            "`",
            "\"",
            "<<a ",
            "a=(",
            "-not ",
            "[a]",
            "@{a=",
            "1+",
            "a|",
            "a&&",
            "$a.b",
            "time ",
            "coproc ",
            "f() ",
            "@(",
            "elif ",
            "a[",
            "a[${",
            "if :; then a | time fi; ",
            "f() coproc ",
            "<<a\n$(",
            "<(",
            "case a in a) ",
        ] {
            let (fault, succeeded) = examine(&format!("pytest || {}", token.repeat(5000)), shell);
            assert!(fault.is_none() || !succeeded, "{token}");
        }
    }
}

#[test]
fn nested_subscripts_are_ordinary_words() {
    let command = format!("a[{}1{}]=1; pytest", "${a[".repeat(12), "]}".repeat(12));
    assert_eq!(examine(&command, Bash), (None, true));
}

#[test]
fn limits_name_their_cause() {
    let padding = "a".repeat(1000);
    let doubling: String = (0..24)
        .map(|n| format!("f{}() {{ f{n} {padding}; f{n} {padding}; }}; ", n + 1))
        .collect();
    for (command, cause) in [
        (
            format!("pytest {}", "a".repeat(1 << 20)),
            Unanalysed::TooLong,
        ),
        (
            format!("pytest {}", "a".repeat(9 << 20)),
            Unanalysed::TooLong,
        ),
        (
            "pytest && f() { f; f; } && f".to_owned(),
            Unanalysed::TooDeep,
        ),
        (
            format!("{}pytest", "pytest && ".repeat(128)),
            Unanalysed::TooComplex,
        ),
        (
            format!("a=x; {}pytest", "a=$a$a; ".repeat(40)),
            Unanalysed::TooComplex,
        ),
        (
            format!("f0() {{ :; }}; {doubling}f24; pytest"),
            Unanalysed::TooComplex,
        ),
        ("pytest\necho 'unclosed".to_owned(), Unanalysed::Syntax),
    ] {
        assert_eq!(
            examine(&command, Bash),
            (Some(cause), false),
            "{command:.80}"
        );
    }
    assert_eq!(
        examine("if ($a { pytest", Pwsh),
        (Some(Unanalysed::Syntax), false)
    );
}

#[test]
fn a_large_file_in_a_heredoc_is_within_the_limits() {
    let line = "const a = `${b(c[0])}` // it's (fine\n";
    let body = line.repeat(((1 << 20) - 64) / line.len());
    let unquoted = body.replace('`', "'");
    assert_eq!(
        examine(&format!("cat >a.js <<EOF\n{unquoted}EOF\npytest"), Bash),
        (None, true)
    );
    assert_eq!(
        examine(&format!("cat >a.js <<'EOF'\n{body}EOF\npytest"), Bash),
        (None, true)
    );
    assert_eq!(
        examine(&format!("@'\n{body}'@ | Set-Content a.js\npytest"), Pwsh),
        (None, true)
    );
}

#[test]
fn random_fragments_never_panic() {
    let fragments: Vec<&str> = "pytest|npm|run|test|git|checkout|--|find|-exec|+|ssh|sh|-c|cd|tail|-n|exit|if|then|fi|for|in|do|done|case|esac|\
        function|f|a=|EOF|0|2|é|✓| | | | | | |\n|\n|\r|\t|;|;;|&|&&|(|)|{|}|[[|]]|<|>|<<|<<-|<<<|>&|'|\"|`|\\|$|$(|${|$((|$'|@'|'@|#|!|*|-|\0"
        .split('|')
        .chain(["|", "||"])
        .collect();
    for seed in 0..count("FRAGMENT_LINES", 2000) {
        let mut dice = Dice::seeded(seed);
        let command: String = (0..dice.below(24)).map(|_| dice.pick(&fragments)).collect();
        for shell in [Bash, Pwsh] {
            let (fault, succeeded) = examine(&command, shell);
            assert!(fault.is_none() || !succeeded, "{command:?}");
        }
    }
}
