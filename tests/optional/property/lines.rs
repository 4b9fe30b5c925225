//! Builds random command lines. In a template, `C` is a check, `L` a smaller line and `F` a filter.

use crate::support::Dice;

pub struct Grammar {
    openings: &'static [&'static str],
    compounds: &'static [&'static str],
    leaves: &'static [&'static str],
    filters: &'static [&'static str],
}

#[rustfmt::skip]
pub const BASH: Grammar = Grammar {
    openings: &["", "", "", "", "set -e; ", "set -o pipefail; ", "set -euo pipefail; "],
    compounds: &[
        "<L> && <L>", "<L> && <L>", "<L> || <L>", "<L>; <L>", "<L>\n<L>", "( <L> )", "{ <L>; }", "! { <L>; }",
        "{ <L>; } | <F>", "( <L> ) 2>&1 | <F>", "{ <L>; } | { <L>; }", "{ <L>; } >/dev/null", "{ { <L>; } & }", "{ { <L>; } & wait; }",
        "if <L>; then <L>; fi", "if <L>; then <L>; else <L>; fi", "for i in 1 2; do <L>; done",
        "for i in 1 2; do { <L>; } && break; done", "for i in 1 2; do { <L>; } || continue; <L>; done",
        "while <L>; do <L>; break; done", "until <L>; do break; done", "case a in (b) <L>;; (a) <L>;; esac",
        "{ f<N>() { <L>; }; f<N>; }", "{ f<N>() { { <L>; } || return 0; <L>; }; f<N>; }",
        "x=$( <L> )", "echo \"$( <L> )\"", "export x=$( <L> )", "( set -e; <L>; <L> )", "( set -o pipefail; <L> )",
        "{ <L>; rc=$?; <L>; exit $rc; }", "{ rc=0; { <L>; } || rc=1; <L>; [ $rc -eq 0 ]; }",
        "{ <L>; if [ $? -ne 0 ]; then <L>; fi; }", "( trap 'exit 0' EXIT; <L> )", "( trap 'echo bye' EXIT; <L> )",
        "{ { <L>; } >out<N>.log 2>&1; tail -5 out<N>.log; }", "{ { <L>; } >same.log; cat same.log; }",
    ],
    leaves: &[
        "<C>", "<C>", "<C>", "<C>", "<C>", "<C>", "<C> 2>&1 | tail -20", "<C> | <F>", "<C> |& <F> | <F>", "<C> 2>/dev/null",
        "<C> >/dev/null 2>&1", "<C> >missing/out.log", "<C> >same.log", "{ ! <C>; }", "A=1 timeout 60 <C>", "env A=1 <C>", "( exec <C> )",
        "bash -c '<C>; <C>'", "bash -ec '<C>; <C>'", "sh -c '<C> | cat'", "bash -o pipefail -c '<C> | cat'", "eval '<C> && <C>'",
        "bash -c \"<C>; exit $?\"", "bash -c '<C>; exit $?'", "eval \"<C>; rc=$?\"", "{ g<N>() { <C>; return $1; }; g<N> $?; }",
        "{ <C> | <F>; exit ${PIPESTATUS[0]}; }", "xargs -r <C> </dev/null", "{ <C>; echo \"exit: $?\"; }", "{ <C> | <F>; echo \"rc=${PIPESTATUS[0]}\"; }",
        "{ <C>; echo $?; }", "{ <C> >/dev/null 2>&1; echo EXIT=$?; }", "{ <C>; rc=$?; <C>; echo \"first: $rc\"; }", "{ <C> && echo RUN_OK || echo RUN_BAD; }",
        "<C> && echo OK", "{ echo '=== part <N> ==='; <C> 2>&1 | <F>; }", "{ <C> 2>&1 | <F>; echo ---; <C> 2>&1 | <F>; }", "<C> 2>&1 | <F>", "PATH=/none <C>",
        "cat pass.txt", "cat fail.txt", "./show", "sed -n p pass.txt", "printf '..    [100%%]\\n2 passed in 0.01s\\n'", "{ <C> 2>&1 | <F>; cat pass.txt; }", "{ ./show; <C> 2>&1 | <F>; }",
        "true", "false", "echo done", "echo passed", "exit 0", "exit 1", "exit", "cd .", "cd missing", "set +e", "set -e", "[ -d missing ]", "missing-program",
    ],
    filters: &["tail -20", "tail -1", "tail -n 3", "cat", "tee copy.log", "tee missing/copy.log", "head -1", "head -2", "head -n 3", "head -32", "head -50", "head", "grep -E 'test result|running|Success'", "grep 'result: ok'", "grep -i error", "grep passed", "grep -v failed", "grep -q line", "wc -l", "true", "sort"],
};

#[rustfmt::skip]
pub const PWSH: Grammar = Grammar {
    openings: &["", "", "", "$ErrorActionPreference = 'Stop'; "],
    compounds: &[
        "<L>; <L>", "<L>; <L>", "<L>\n<L>", "<L>; if ($?) { <L> }", "<L>; if (-not $?) { exit 1 }; <L>", "<L>; exit $LASTEXITCODE", "<L>; if (-not $?) { return }; <L>",
        "<L>; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }; <L>", "<L>; if ($LASTEXITCODE -eq 0) { <L> } else { <L> }",
        "<L>; $rc = $LASTEXITCODE; <L>; exit $rc", "try { <L> } catch { <L> }", "foreach ($i in 1,2) { <L> }", "& { <L> }",
        "function f<N> { <L> }; f<N>", "1,2 | ForEach-Object { <L> }", "if (Test-Path missing) { <L> }",
    ],
    leaves: &[
        "<C>", "<C>", "<C>", "& <C>", "<C> && <C>", "<C> || <C>", "<C> && <C> || <C>", "<C> 2>&1 | <F>", "<C> | <F>", "<C> | <F> && <C>", "<C> > $null",
        "<C> *> out.log; Get-Content out.log -Tail 5", "$x = <C>", "$x = <C> 2>&1 | Out-String", "(<C>) | <F>", "(<C>)", "\"$(<C>)\"", "cd missing && <C>",
        "Write-Output done", "cd .", "cd missing", "missing-program", "$env:A = '1'", "exit 0", "Get-Item missing", "sh -c 'exit 0'",
    ],
    filters: &["Select-Object -Last 20", "Select-Object -Last 1", "Select-Object -First 1", "Select-String passed", "Out-String", "Out-Null", "Tee-Object copy.log", "ForEach-Object { $_ }", "cat"],
};

const RUNNERS: &[&str] = &[
    "pytest",
    "pytest",
    "mypy",
    "tsc",
    "cargo test",
    "npm test",
    "tsc",
    "eslint",
    "go vet",
    "make lint --",
];
const CODES: &[u8] = &[0, 0, 0, 0, 0, 0, 1, 1, 2, 101];
pub const STYLES: &[&str] = &["plain", "plain", "chatty", "long", "silent"];

pub struct Builder<'a> {
    grammar: &'a Grammar,
    dice: Dice,
    names: usize,
}

impl<'a> Builder<'a> {
    pub fn line(grammar: &'a Grammar, seed: u64) -> String {
        let mut builder = Self {
            grammar,
            dice: Dice::seeded(seed),
            names: 0,
        };
        let (opening, depth) = (builder.dice.pick(grammar.openings), builder.dice.below(4));
        format!("{opening}{}", builder.part(depth))
    }

    fn part(&mut self, depth: usize) -> String {
        let is_leaf = depth == 0 || self.dice.below(5) == 0;
        let template = self.dice.pick(if is_leaf {
            self.grammar.leaves
        } else {
            self.grammar.compounds
        });
        let mut text = template.replace("<N>", &self.name().to_string());
        while let Some(at) = ["<C>", "<L>", "<F>"]
            .iter()
            .filter_map(|hole| text.find(hole))
            .min()
        {
            let filling = match &text[at..at + 3] {
                "<C>" => self.check(),
                "<L>" => self.part(depth - 1),
                _ => self.dice.pick(self.grammar.filters).to_owned(),
            };
            text.replace_range(at..at + 3, &filling);
        }
        text
    }

    fn name(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn check(&mut self) -> String {
        let (id, dice) = (self.name(), &mut self.dice);
        format!(
            "{} t{id}-{}x{}-{}",
            dice.pick(RUNNERS),
            dice.pick(CODES),
            dice.pick(CODES),
            dice.pick(STYLES)
        )
    }
}
