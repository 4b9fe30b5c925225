//! No command is lost in parsing: it is found, or the analysis has a fault.

use dsh_receipts::internal::checks::{Unanalysed, analyze};
use dsh_receipts::internal::shell::Shell::{Bash, Pwsh};

use crate::support::masks;

/// Bash runs `pytest` in each of these exactly once.
#[rustfmt::skip]
const RUNS: &[&str] = &[
    // Compound commands.
    "select a in 1 2; do pytest; break; done <<<1",
    "x=$(case a in a) pytest;; esac)",
    "x=$(case a in b) ;; a | c) (pytest) esac)",
    "case a in (esac) ;; if|a) pytest;& *) esac | cat",
    "case a\nin\n\n# it's\na)\npytest\nesac",
    "for ((i = 0; i < 1; i++)) do pytest; done",
    "for a\nin 1\ndo\\\n pytest; done",
    "for a in 1; { { pytest; }; }",
    "for ((i = 0; i < 1; i++)) { while :; do pytest; break; done; }",
    "time -p ; true && time # it's\npytest",
    "f()\n\nfor a in 1; do pytest; done\nf",
    "function f\n{ pytest; }\nf",
    "if [[ a ]] then (pytest) fi",
    "time -p { pytest; }",
    "! time ! pytest",
    "!(pytest)",
    "coproc name { pytest; }; wait",
    "((cd .; pytest) | cat)",
    "true &&\n\n# it's\npytest",
    "true | true | true\npytest >log 2>&1",
    "echo if { case; pytest done }",
    // Heredocs.
    "pytest; cat >a <<EOF\nunclosed",
    "cat <<EOF >a; pytest\nx\nEOF",
    "cat <<EOF 2>&1 | cat &&\nx\nEOF\npytest",
    "cat <<A <<-'B'\npytest\nA\n\tpytest\n\tB\npytest",
    "cat <<'EOF'\nEOFError\n EOF\nit's $(pytest) \\\nEOF\npytest",
    "cat <<EOF\na \\\nEOF\npytest \\$(pytest) \\`pytest\\`\nEOF\npytest",
    "cat <<''\npytest\n\npytest",
    "cat <<EOF\r\npytest\r\nEOF\r\npytest",
    "x=$(cat <<EOF\nit's )\nEOF); pytest",
    "(cat <<EOF)\na\nEOF\npytest",
    // Substitutions.
    "cat <<EOF\nit's \"$(pytest)\"\nEOF",
    "cat <<EOF\n  ${a:-`pytest`}\nEOF",
    "echo \"${a:-\"$(pytest)\"}\"",
    "eval \"echo ${a:-$(pytest)}\"",
    "a=(1 # it's\n$(pytest))",
    "declare -A a=([x]=1 [y]=$(pytest))",
    "a+=$(pytest)",
    "a[0$(pytest)]=1",
    "[[ -n a && ( -n $(pytest) ) ]]",
    "echo $(( $(pytest) + 1 ))",
    "echo $[ $(pytest) + 1 ]",
    "(( $(pytest) + 1 ))",
    "case $(pytest) in a) ;; esac",
    "case a in $(pytest)) ;; esac",
    "echo `echo \\`pytest\\``",
    "x=$((cd .; pytest) | cat)",
    "x=$(# it's )\npytest\n)",
    "x=$(echo \"$(echo \")\")\"; pytest)",
    "cat < <(pytest)",
    "cat --<(pytest); wait $!",
    // Words and redirections.
    "echo a#b $# ${#a} \"${a//\\\"/\\'}\" $'a\\'b' $\"c\" a$ $() ``; pytest",
    "(( a = 1 << 2 )); echo $(( 1 << 2 ))\npytest",
    "[[ 'b c' =~ ^(#|b c)[[:digit:]]{0,2}$ && a == @(a|b) ]] && pytest",
    "[[ -f a ]] |& pytest",
    "a=1 >x; {fd}>x <>y pytest 99999999999>a",
    // Where quotes, comments and heredocs end.
    "a[1<<2]=b\npytest",
    ">x a=1 b[1<<2]=c\npytest",
    "a=([1<<2]=b [1 + 1]=c)\npytest",
    "a=(1)#; pytest",
    "time -p -- pytest",
    "cat <<\"a\\b\"\na\\b\npytest",
    "cat <<EOF\nEO\\\nF\npytest",
    "cat <<-EOF\n\t\\\n\tEOF\npytest",
    "x=$(cat <<EOF\nEO\\\nF); pytest",
    "i\\\nf :; then pytest; fi",
    ": &\\\n& pytest",
    "echo \"$\\\n(pytest)\"",
    "cat <\\\n(pytest); wait $!",
    "cat <((cd .; pytest) | cat); wait $!",
    "[[ a =~ (a #) || $(pytest) ]]",
    "[[ a =~ ($(pytest)|b) ]]",
    "[[ (#'\na) ]]; pytest #'",
];

/// To bash, `pytest` is text in each of these, or comes after a syntax error.
#[rustfmt::skip]
const RUNS_NOTHING: &[&str] = &[
    "a[\npytest",
    "a[ ; pytest ; ]=1",
    "time -- a[ ; pytest ; ]",
    "cat <<\"a\\b\"\nab\npytest",
    "cat <<$'a\\x62'\na\\x62\npytest",
    "cat <\\\n<EOF\npytest",
    "echo $\\\n'\\'; pytest #'",
    "((a #'\n))\npytest",
    "echo $((a); #'\n)\npytest",
    "cat <((a); #'\n)\npytest",
    "echo $(( ${a#(} ))\npytest",
    "echo $[ ${a#[} ]\npytest",
    "echo \"${a:-<(}\"\npytest",
    "[[ a =~ (a #'\n) ]]\npytest",
    "[[ a =~ ($(: #'\n)) ]]\npytest",
];

#[test]
fn no_check_is_believed_where_bash_reads_text() {
    for command in RUNS_NOTHING {
        let analysis = analyze(command, Bash);
        let is_believed = analysis.unanalysed.is_none() && !analysis.checks.is_empty();
        assert!(!is_believed, "{command}");
    }
}

#[test]
fn bash_is_read_wherever_it_runs_a_command() {
    for command in RUNS {
        let analysis = analyze(command, Bash);
        let found = (analysis.unanalysed, analysis.checks.len());
        assert_eq!(found, (None, 1), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn real_bash_agrees() {
    let once = RUNS.iter().map(|command| (command, Some("\n")));
    for (command, expected) in once.chain(RUNS_NOTHING.iter().map(|command| (command, None))) {
        let folder = tempfile::tempdir().unwrap();
        let ran = std::process::Command::new("bash")
            .args(["-c", &format!("pytest() {{ echo >>runs; }}\n{command}")])
            .current_dir(&folder)
            .output()
            .unwrap();
        let runs = std::fs::read_to_string(folder.path().join("runs"));
        assert_eq!(runs.ok().as_deref(), expected, "{command}: {ran:?}");
    }
}

#[test]
fn a_check_that_may_be_skipped_or_whose_status_is_replaced_is_masked() {
    for command in [
        "x=${a:-$(pytest)}",
        "select a in 1; do pytest || exit; done; exit 0",
        "cat <<EOF\n$(pytest)\nEOF",
        "pytest; eval ''",
        "pytest; time",
        "pytest; x=$()",
        "pytest; rc=$?; rc[0]=0; exit $rc",
    ] {
        assert_eq!(masks(command, Bash), "test?", "{command}");
    }
}

#[test]
fn a_long_heredoc_line_is_text() {
    let line = "a << b; ".repeat(17_000);
    let command = format!("cat >a.js <<'EOF'\n{line}\nEOF\npytest");
    assert_eq!(masks(&command, Bash), "test");
}

#[test]
fn a_syntax_error_is_a_fault_that_keeps_the_commands_before_it() {
    for broken in [
        "echo 'a",
        "echo \"a",
        "echo ${a",
        "echo $(a",
        "echo $(if)",
        "echo `if`",
        "cat <<EOF\n$(if)\nEOF",
        "cat <<EOF\n`a\nEOF",
        "bash -c 'if'",
        "tsc; fi",
        "if a; then\ntsc",
        "tsc &&",
        "tsc )",
        "[[ a",
    ] {
        let analysis = analyze(&format!("rm a\npytest\n{broken}"), Bash);
        let found = (analysis.writes.len(), analysis.checks.len());
        assert_eq!(analysis.unanalysed, Some(Unanalysed::Syntax), "{broken}");
        assert_eq!(found, (1, 1), "{broken}");
    }
}

#[test]
fn powershell_is_read_where_a_value_is_not() {
    for command in [
        "function f { return pytest }; f",
        "throw (pytest)",
        "[IO.File]::WriteAllText('a', (pytest))",
        "echo a > \"$(pytest).log\"",
        "'a' > \"$(pytest).log\"",
    ] {
        let analysis = analyze(command, Pwsh);
        let found = (analysis.unanalysed, analysis.checks.len());
        assert_eq!(found, (None, 1), "{command}");
    }
}
