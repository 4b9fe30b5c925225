//! Recognised changes to files. `*` is a change whose files are not named.

use dsh_receipts::internal::checks::{Write, analyze};
use dsh_receipts::internal::shell::Ending;
use dsh_receipts::internal::shell::Shell::{self, Bash, Pwsh};

use crate::support::{cases, printed};

fn written(command: &str, shell: Shell) -> String {
    let spell = |write: &Write| {
        if write.paths.is_empty() {
            "*".to_owned()
        } else {
            write.paths.join(" ")
        }
    };
    analyze(command, shell)
        .writes
        .iter()
        .map(spell)
        .collect::<Vec<_>>()
        .join(", ")
}

#[rustfmt::skip]
cases! { written;
    redirection: "echo a >a.py; echo b >>b.py; ls >/dev/null 2>&1", Bash => "a.py, b.py";
    heredoc: "cat >a.py <<EOF\nrm b.py\nEOF", Bash => "a.py";
    tee: "echo a | sudo tee -a a.py", Bash => "a.py";
    log_of_a_check: "pytest >a.json; pytest | tee b.json", Bash => "";
    sed: "sed -i s/a/b/ a.py; sed -i '' -e s/a/b/ b.py; sed -Ei.bak s/a/b/ c.py; sed -n 1p d.py", Bash => "a.py, b.py, c.py";
    perl: "perl -0pi -e s/a/b/ a.py; perl -Ilib b.pl", Bash => "a.py";
    files: "rm -f a.py; mv b.py c.py; cp -r d e; mkdir f", Bash => "a.py, b.py c.py, e";
    through_xargs: "git ls-files | xargs sed -i s/a/b/", Bash => "*";
    patches: "patch -p1 <a.diff; git apply a.diff; git apply --check a.diff", Bash => "*, *";
    git_tree: "git checkout -- a.py; git restore b.py; git stash pop", Bash => "a.py, b.py, *";
    git_history: "git add . && git commit -m a && git checkout -b b && git restore --staged a && git push", Bash => "";
    formatters: "prettier --write a.ts; cargo fmt; ruff format b.py; gofmt -w c.go; npm run format", Bash => "a.ts, *, b.py, c.go, *";
    formatters_that_check: "prettier --check .; cargo fmt --check; npm run format:check; prettier a.ts", Bash => "";
    fixers: "eslint --fix a.ts; npm run lint -- --fix", Bash => "a.ts, *";
    another_machine: "ssh host 'rm a.py'", Bash => "";
    cmdlets: "Set-Content -Encoding utf8 a.py 'x'; 'x' | Out-File b.py; Remove-Item -Force c.py; Copy-Item d e", Pwsh => "a.py, b.py, c.py, e";
    cmdlets_that_write_no_file: "Remove-Item Env:\\A; New-Item -ItemType Directory a; ls > $null", Pwsh => "";
    dotnet_method: "[IO.File]::WriteAllText('a.py', $text)", Pwsh => "a.py";
}

#[test]
fn a_fixer_checks_after_it_writes() {
    let analysis = analyze("tsc; eslint --fix .", Bash);
    let orders = [
        analysis.checks[0].order,
        analysis.writes[0].order,
        analysis.checks[1].order,
    ];
    assert_eq!(orders, [0, 1, 2]);
}

#[test]
fn a_write_that_was_skipped_did_not_happen() {
    let analysis = analyze("rm a.py; pytest && echo b >b.py", Bash);
    assert_eq!(
        analysis.judge(Ending::Exited(0), &printed("")).writes,
        [true, true]
    );
    assert_eq!(
        analysis.judge(Ending::Exited(1), &printed("")).writes,
        [true, false]
    );
    assert_eq!(
        analysis.judge(Ending::Rejected, &printed("")).writes,
        [false, false]
    );
}
