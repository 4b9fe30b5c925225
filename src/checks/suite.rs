//! The commands that a project declares to be its whole suite, and which of them a check is.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::catalog::args::{List, is_assignment};
use super::plan::{self, Lifetime, SuiteRun};
use super::{
    Analysis, Category, DeclaredCheck, Directory, Invocation, Status, analyze, analyze_with,
};
use crate::digest::Digest;
use crate::shell::{Ending, Output, Shell};
use crate::text::bash_word;

/// The shell in which a declared command runs.
pub const SUITE_SHELL: Shell = if cfg!(windows) {
    Shell::Pwsh
} else {
    Shell::Bash
};

#[derive(Debug, Default)]
pub struct Suite {
    pub commands: Vec<SuiteCommand>,
}

#[derive(Debug)]
pub struct SuiteCommand {
    pub line: String,
    /// A normalized path from the work tree's root.
    pub directory: String,
    pub categories: Vec<Category>,
    /// Made on first use, since a question about a commit analyses no command.
    reading: OnceLock<Reading>,
}

/// How a declared command is analysed, so that it has one check for each of its categories.
#[derive(Debug)]
struct Reading {
    /// The line itself. A line of several steps passes or fails as a whole, so one word stands for it.
    line: String,
    /// Names a command that the catalog does not know as a check of these categories.
    naming: Option<DeclaredCheck>,
    checks: Vec<Invocation>,
}

impl Suite {
    /// The commands of one category. A check names them by their places in this list.
    pub fn of(&self, category: Category) -> impl Iterator<Item = &SuiteCommand> {
        (self.commands.iter()).filter(move |command| command.categories.contains(&category))
    }

    /// Analyses a command line in the work tree at `root`, which has this suite.
    pub fn analyze(
        &self,
        (line, shell, lifetime): (&str, Shell, Lifetime),
        declared: &[DeclaredCheck],
        root: &str,
    ) -> Analysis {
        let with_stand_in = |command: &SuiteCommand| {
            let before = line.trim_end().strip_suffix(&command.line)?.trim();
            let only_moves = (before.strip_suffix("&&"))
                .is_some_and(|it| it.starts_with("cd ") && !it.contains(['&', '|', ';', '\n']));
            (before.is_empty() || only_moves)
                .then(|| format!("{before} {}", command.reading().line))
        };
        // A persistent shell must be followed through each `cd` of the line.
        let replaced =
            (self.commands.iter().filter(|_| lifetime == Lifetime::Fresh)).find_map(with_stand_in);
        let namings = self.commands.iter().flat_map(|it| &it.reading().naming);
        let declared = Vec::from_iter(namings.chain(declared).cloned());
        let in_its_directory = |command: &SuiteCommand| {
            let directory = bash_word(&format!("{root}/{}", command.directory));
            format!("(cd {directory} && {}\n)", command.reading().line)
        };
        let suite_run = SuiteRun {
            root: Directory::default().join(root),
            script: Vec::from_iter(self.commands.iter().map(in_its_directory)).join(" && "),
        };
        plan::analyze(
            replaced.as_deref().unwrap_or(line),
            shell,
            lifetime,
            &declared,
            Some(suite_run),
        )
    }

    /// The places of the commands that `check` is, given its words and its path in the work tree.
    /// Commands that differ only in their launcher, as for two versions of Python, need their very words.
    pub fn places_of(&self, check: &Invocation, words: &[String], directory: &str) -> Vec<usize> {
        let mut found = Vec::new();
        for (place, command) in self.of(check.category).enumerate() {
            let is_here = |own: &Invocation| {
                let path = own
                    .directory
                    .known()
                    .map(|it| Directory::Known(command.directory.clone()).join(it));
                path.is_some_and(|path| path.known() == Some(directory))
            };
            let mut own = command.reading().checks.iter();
            found.extend(
                own.find(|own| is_here(own) && is_same(check, words, own))
                    .map(|own| (place, own)),
            );
        }
        if found.len() > 1 {
            found.retain(|(_, own)| own.words == words);
        }
        found.into_iter().map(|(place, _)| place).collect()
    }
}

/// Whether `check` runs what `declared` does: the same tool on the same selection, with all of its
/// options and variables. It may have another launcher, and options that leave nothing out.
fn is_same(check: &Invocation, words: &[String], declared: &Invocation) -> bool {
    let targets = |of: &Invocation| {
        HashSet::<_>::from_iter(
            of.selection
                .targets
                .iter()
                .map(|it| check.directory.join(it)),
        )
    };
    let is_option = |word: &&String| word.starts_with('-') && !List("-m --").has(word);
    let values = (declared
        .arguments
        .iter()
        .skip_while(|word| !is_option(word)))
    .filter(|word| *word != "--" && !declared.selection.targets.contains(word));
    let mut needed = declared.words.iter().filter(is_option).chain(values);
    check.category == declared.category
        && check.selection.tool == declared.selection.tool
        && targets(check) == targets(declared)
        && check
            .selection
            .contains(&declared.selection, &check.directory)
        && needed.all(|word| words.contains(word))
        && declared
            .variables
            .iter()
            .all(|it| check.variables.contains(it))
}

impl SuiteCommand {
    /// With no `categories`, they are those that the catalog knows. `None` if it knows none.
    pub fn new(line: &str, directory: String, mut categories: Vec<Category>) -> Option<Self> {
        if categories.is_empty() {
            categories.extend(
                analyze(line, SUITE_SHELL)
                    .checks
                    .iter()
                    .map(|it| it.category),
            );
        }
        categories.sort();
        categories.dedup();
        (!categories.is_empty()).then(|| Self {
            line: line.to_owned(),
            directory,
            categories,
            reading: OnceLock::new(),
        })
    }

    fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            let read = |line: String, naming: Option<DeclaredCheck>| Reading {
                checks: analyze_with(&line, SUITE_SHELL, Lifetime::Fresh, naming.as_slice()).checks,
                line,
                naming,
            };
            let words = self
                .line
                .split_whitespace()
                .skip_while(|word| is_assignment(word));
            let words = Vec::from_iter(words.map(str::to_owned));
            // The shell's own `test` and `exit` start no program that could be named.
            let is_one_program = DeclaredCheck::is_plain(&self.line)
                && words
                    .first()
                    .is_some_and(|it| !List("false test [ exit").has(it));
            if self.is_one_known_check() {
                read(self.line.clone(), None)
            } else if is_one_program {
                read(
                    self.line.clone(),
                    DeclaredCheck::exactly(&words, &self.categories),
                )
            } else {
                let stand_in = format!(
                    "declared-{}",
                    hex::encode(&Digest::sha256(&self.line).bytes()[..8])
                );
                let naming =
                    DeclaredCheck::exactly(std::slice::from_ref(&stand_in), &self.categories);
                read(stand_in, naming)
            }
        })
    }

    /// Whether the line is one check of its category, and nothing that could fail beside it. A check
    /// whose exit code the line hides is left to the catalog too, which knows not to trust that code.
    fn is_one_known_check(&self) -> bool {
        let analysis = analyze(&self.line, SUITE_SHELL);
        let [check] = &analysis.checks[..] else {
            return false;
        };
        let owns_the_exit_code = || {
            analysis.writes.is_empty()
                && analysis.judge(Ending::Exited(1), &Output::default()).checks[0].status
                    == Status::Failed
        };
        self.categories == [check.category]
            && analysis.programs.is_empty()
            && !check.is_remote
            && check.directory != Directory::Unknown
            && (check.masked || owns_the_exit_code())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The places of the declared test commands that the checks of `line` are.
    fn places(declared: &[(&str, &str)], line: &str) -> Vec<usize> {
        let command = |(line, directory): &(&str, &str)| {
            SuiteCommand::new(line, (*directory).into(), vec![Category::Test]).unwrap()
        };
        let suite = Suite {
            commands: declared.iter().map(command).collect(),
        };
        let root = Directory::default().join("/app");
        let analysis = suite.analyze((line, Shell::Bash, Lifetime::Fresh), &[], "/app");
        let of_check = |mut check: Invocation| {
            check.directory = root.join(check.directory.known().unwrap());
            let path = check.directory.known().unwrap()["/app".len()..].trim_start_matches('/');
            suite.places_of(&check, &check.words, path)
        };
        analysis.checks.into_iter().flat_map(of_check).collect()
    }

    #[test]
    fn a_check_is_a_declared_command_only_if_it_runs_the_same() {
        for (declared, same, other) in [
            (
                "pytest tests/",
                &[
                    "pytest tests",
                    "python -m pytest -q ./tests/ 2>&1 | tail",
                    "cd /app && uv run pytest -x /app/tests",
                ][..],
                &[
                    "pytest",
                    "pytest tests/unit",
                    "pytest tests -k a",
                    "cd api && pytest tests",
                ][..],
            ),
            (
                "npx vitest run --typecheck",
                &["vitest run --typecheck --reporter dot"],
                &["npx vitest run"],
            ),
            (
                "pnpm test",
                &["pnpm run test", "CI=1 pnpm test"],
                &["pnpm test cart", "pnpm --filter a test", "vitest run"],
            ),
            (
                "cargo test --workspace",
                &["cargo test --no-fail-fast --workspace"],
                &["cargo test", "cargo test --workspace --lib"],
            ),
            (
                "go test -race ./...",
                &["go test -count=1 -race ./..."],
                &["go test ./...", "go test -race ./a"],
            ),
            #[cfg(unix)]
            ("SLOW=1 pytest", &["SLOW=1 pytest -v"], &["pytest"]),
            (
                "uv run --all-extras pytest",
                &["uv run --all-extras pytest -q"],
                &["pytest"],
            ),
            ("cd api && pytest", &["cd api; pytest"], &["pytest"]),
            (
                "./exercise all",
                &["timeout 60 ./exercise all | tail"],
                &["./exercise", "./exercise all -k a"],
            ),
            ("make", &["make -s"], &["make clean"]),
            (
                "./gen && pytest",
                &["./gen && pytest", "cd /app && ./gen && pytest"],
                &["pytest", "true || ./gen && pytest"],
            ),
            (
                "pytest && grep -q ok out",
                &["pytest && grep -q ok out"],
                &["pytest"],
            ),
            (
                "docker compose run app pytest",
                &["docker compose run app pytest"],
                &["pytest"],
            ),
            ("true", &[], &["true"]),
            ("pytest --collect-only", &[], &["pytest --collect-only"]),
        ] {
            for (lines, expected) in [(same, &[0][..]), (other, &[])] {
                for line in lines {
                    assert_eq!(
                        places(&[(declared, "")], line),
                        expected,
                        "{declared}: {line}"
                    );
                }
            }
        }
    }

    #[test]
    fn commands_are_told_apart_by_directory_and_by_launcher() {
        let suite = [
            ("python3.11 -m pytest", ""),
            ("python3.12 -m pytest", ""),
            ("pytest", "api"),
            ("./a && ./b", "api"),
        ];
        assert_eq!(places(&suite, "python3.12 -m pytest -q"), [1]);
        assert_eq!(places(&suite, "pytest; cd api && pytest"), [2]);
        assert_eq!(places(&suite, "dsh-receipts run"), [0, 1, 2, 3]);
        for line in [
            "dsh-receipts run --commit HEAD",
            "cd ../b && dsh-receipts run",
            "dsh-receipts tested --run",
        ] {
            assert_eq!(places(&suite, line), [0; 0], "{line}");
        }
    }
}
