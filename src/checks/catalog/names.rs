//! What the name of a package script, make target or script file says that it does.

use super::args::List;
use crate::checks::Category;
use crate::paths::{extension, file_name};

const TYPECHECK: List =
    List("typecheck typechecks typechecking tsc mypy pyright typing checktypes dialyzer");
const TEST: List = List(
    "test tests spec specs e2e pytest jest vitest mocha rspec phpunit unittest unittests runtest \
     runtests doctest doctests nextest ctest",
);
/// These mean tests only when nothing else in the name says otherwise.
const TEST_KIND: List = List("unit integration coverage cov smoke");
const LINT: List = List(
    "lint lints linter linting eslint oxlint stylelint markdownlint clippy vet ruff flake8 \
     pylint rubocop shellcheck golangci ktlint detekt checkstyle spotbugs pmd phpcs phpstan \
     psalm credo biome knip",
);
const BUILD: List = List("build compile assemble rebuild bundle");
const CHECK: List = List("check checks verify validate");
const FORMAT: List = List("fmt format formatting prettier spotless scalafmt style");
const REWRITE: List = List("fix autofix write apply autocorrect");
/// Chores around a check: `clean-build`, `install-lint`.
const CHORE: List = List(
    "clean install setup prepare seed init generate gen create make list help report open up \
     down start stop serve server reset helper helpers util utils config conf data deps repro \
     reproduce debugger deploy publish migrate add dev",
);
/// Those that also make a chore of a name that they close: `test:setup`, but not `check:deps`.
const CLOSING_CHORE: List = List(
    "clean install setup prepare seed init generate list help report open up down start stop \
     serve reset migrate",
);

/// The lowercase words of a name, split at punctuation and at camel-case humps.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for character in name.chars() {
        if after_lowercase && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = character.is_ascii_lowercase();
        spaced.push(if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn category(words: &[String]) -> Option<Category> {
    let has = |list: List| words.iter().any(|word| list.has(word));
    let named = words.iter().find_map(|word| {
        [
            (TEST, Category::Test),
            (LINT, Category::Lint),
            (BUILD, Category::Build),
        ]
        .into_iter()
        .find(|(list, _)| list.has(word))
    });
    if has(TYPECHECK)
        || (has(List("type types ts")) && has(CHECK))
        || (has(List("types")) && has(List("test lint")))
    {
        Some(Category::Typecheck)
    } else if has(FORMAT) && named.is_none() {
        has(CHECK).then_some(Category::Lint)
    } else if let Some((_, category)) = named {
        Some(category)
    } else if has(CHECK) {
        Some(Category::Check)
    } else {
        words
            .iter()
            .all(|word| TEST_KIND.has(word))
            .then_some(Category::Test)
            .filter(|_| !words.is_empty())
    }
}

/// The category of a package script or of a task runner's target.
pub fn task_category(name: &str) -> Option<Category> {
    let words = words(name);
    let is_idle = CHORE.has(words.first()?)
        || CLOSING_CHORE.has(words.last()?)
        || words.iter().any(|word| word == "watch")
        || words == ["ktlint", "format"];
    category(&words).filter(|_| !is_idle)
}

/// Whether a task only prepares or tidies up.
pub fn is_chore(name: &str) -> bool {
    words(name).iter().any(|word| CHORE.has(word))
}

/// Whether a task rewrites source files: `fmt`, `lint:fix`, `spotlessApply`.
pub fn task_rewrites(name: &str) -> bool {
    let words = words(name);
    let has = |list: List| words.iter().any(|word| list.has(word));
    (has(REWRITE) && (words.len() == 1 || has(LINT) || has(FORMAT) || has(CHECK)))
        || (has(FORMAT) && category(&words).is_none())
        || words == ["ktlint", "format"]
}

/// Whether a task only lays out source files: `fmt`, `format:write`.
pub fn task_formats(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| FORMAT.has(word))
        && words
            .iter()
            .all(|word| FORMAT.has(word) || REWRITE.has(word))
}

/// Whether a name is just that of its category, and so stands for all of it.
pub fn is_plain(name: &str) -> bool {
    List(
        "test tests spec lint build compile package all typecheck type-check check verify validate",
    )
    .has(name)
}

const SCRIPT_EXTENSIONS: List =
    List("sh bash zsh py rb js mjs cjs ts mts cts tsx jsx pl t php ps1 bat cmd exs lua r dart");

pub fn is_script_file(path: &str) -> bool {
    extension(path).is_some_and(|extension| SCRIPT_EXTENSIONS.has(&extension.to_ascii_lowercase()))
}

/// Whether a script is likely to be a list of commands, which goes on after one fails.
pub fn is_shell_script(path: &str) -> bool {
    extension(path).is_none_or(|extension| List("sh bash zsh ps1 bat cmd").has(extension))
}

pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The category of a script file. The telling word must open or close its name: `test_io.py` and
/// `run-tests.sh` are tests, `make_test_data.py` is not.
pub fn script_category(path: &str) -> Option<Category> {
    let in_tests = path
        .rsplit(['/', '\\'])
        .nth(1)
        .is_some_and(|folder| List("test tests e2e").has(folder));
    if in_tests && List("run runner all index run_all run-all").has(stem(path)) {
        return Some(Category::Test);
    }
    let mut words = words(stem(path));
    if words.len() > 1 && List("run ci do").has(&words[0]) {
        words.remove(0);
    }
    let (first, last) = (words.first()?, words.last()?);
    let closes_as_test =
        words.len() > 1 && TEST.has(last) && !CHORE.has(first) && !BUILD.has(first);
    if closes_as_test {
        Some(Category::Test)
    } else if CHORE.has(first)
        || (words.len() == 2 && List("helper helpers setup config").has(last))
    {
        None
    } else {
        category(&words).filter(|_| {
            [first, last]
                .into_iter()
                .any(|word| category(std::slice::from_ref(word)).is_some())
        })
    }
}
