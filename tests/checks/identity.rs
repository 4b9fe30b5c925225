//! The directory, words and scope by which reruns match.

use dsh_receipts::internal::checks::{Directory, analyze};
use dsh_receipts::internal::shell::Shell;

use crate::support::cases;

fn spell(directory: &Directory) -> &str {
    match directory {
        Directory::Known(path) => path,
        Directory::Unknown => "?",
    }
}

fn identity(command: &str, shell: Shell) -> String {
    let checks = analyze(command, shell).checks;
    let spelled = checks.iter().map(|check| {
        format!(
            "[{}] {} ({})",
            spell(&check.directory),
            check.words.join(" "),
            check.scope
        )
    });
    spelled.collect::<Vec<_>>().join(", ")
}

use Shell::{Bash, Pwsh};

#[rustfmt::skip]
cases! { identity;
    verbosity_and_plumbing: "timeout 9 pytest -vv --tb short --color=no 2>&1 | tail", Bash => "[] pytest (full)";
    environment: "GOOS=linux go build ./...", Bash => "[] GOOS=linux go build ./... (full)";
    emptied_separator: "cargo test -- --nocapture", Bash => "[] cargo test (full)";
    file: "pytest a.py", Bash => "[] pytest a.py (targeted)";
    filter: "go test ./... -run A", Bash => "[] go test ./... -run A (targeted)";
    attached_filter: "pytest -kslow", Bash => "[] pytest -kslow (targeted)";
    option_value: "pytest -n 4", Bash => "[] pytest -n 4 (full)";
    workspace_filter: "pnpm --filter a exec tsc", Bash => "[] pnpm --filter a exec tsc (targeted)";
    named_part: "npm run test:e2e", Bash => "[] npm run test:e2e (targeted)";
    passed_on_file: "npm test -- a.js", Bash => "[] npm test -- a.js (targeted)";
    each_target: "make lint test", Bash => "[] make lint (full), [] make test (full)";
    loop_values: "for f in a b; do pytest $f; done", Bash => "[] pytest ${a b} (targeted)";
    change: "cd a/b && cd ../c; pytest", Bash => "[a/c] pytest (full)";
    subshell: "(cd a; tsc); cd b | cat; pytest", Bash => "[a] tsc (full), [] pytest (full)";
    back: "cd /a; pushd b; tsc; popd; pytest", Bash => "[/a/b] tsc (full), [/a] pytest (full)";
    nested_stack: "pushd a; cd b; pushd c; popd; popd; pytest", Bash => "[] pytest (full)";
    known_variable: "D=/srv; cd \"$D/app\" || exit; pytest", Bash => "[/srv/app] pytest (full)";
    unknown_variable: "cd $APP; pytest", Bash => "[?] pytest (full)";
    conditional_change: "if [ -d a ]; then cd a; fi; pytest", Bash => "[?] pytest (full)";
    directory_option: "make -C a test", Bash => "[a] make -C a test (full)";
    windows: "Set-Location -Path D:\\app; cd .\\web; npm test", Pwsh => "[D:/app/web] npm test (full)";
}

#[test]
fn the_shell_is_left_where_the_line_took_it() {
    assert_eq!(spell(&analyze("cd a && (cd b)", Bash).final_directory), "a");
}
