//! What a file's path says that it is for.

use crate::paths::file_name;

const SCRATCH_WORDS: [&str; 9] = [
    "repro",
    "reproduce",
    "reproduction",
    "scratch",
    "tmp",
    "temp",
    "debug",
    "probe",
    "throwaway",
];
const TEST_FOLDERS: [&str; 9] = [
    "test",
    "tests",
    "spec",
    "e2e",
    "__tests__",
    "__test__",
    "__snapshots__",
    "__mocks__",
    "testdata",
];
/// By the start of their name.
const TEST_CONFIGS: [&str; 12] = [
    "conftest.py",
    "pytest.ini",
    "tox.ini",
    "jest.config.",
    "jest.setup.",
    "vitest.",
    "playwright.config.",
    "karma.conf.",
    ".mocharc",
    ".rspec",
    "phpunit.xml",
    "nextest.toml",
];

/// What a file is to the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    TestConfig,
    /// It says what a task runs.
    Tasks,
    /// It may configure the tests, among other things.
    Manifest,
    Code,
}

pub fn role(path: &str) -> Role {
    let stem = file_name(path)
        .rsplit_once('.')
        .map_or("", |(stem, _)| stem);
    let is_class = ["Test", "Tests", "Spec"]
        .iter()
        .any(|end| stem.ends_with(end));
    let (path, stem) = (path.to_ascii_lowercase(), stem.to_ascii_lowercase());
    let is_test_word = |word: Option<&str>| matches!(word, Some("test" | "tests" | "spec"));
    let is_test_folder =
        |folder: &str| TEST_FOLDERS.contains(&folder) || folder.ends_with(".tests");
    match file_name(&path) {
        name if TEST_CONFIGS.iter().any(|start| name.starts_with(start)) => Role::TestConfig,
        "makefile" | "gnumakefile" | "justfile" | "taskfile.yml" | "rakefile" => Role::Tasks,
        "package.json" | "pyproject.toml" | "setup.cfg" => Role::Manifest,
        name if is_class
            || name.starts_with("test_")
            || name.ends_with(".snap")
            || (stem != "spec" && is_test_word(stem.rsplit(['.', '_', '-']).next()))
            || path.split('/').any(is_test_folder) =>
        {
            Role::Test
        }
        _ => Role::Code,
    }
}

pub fn is_named_as_scratch(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut words = path.split(|character: char| !character.is_ascii_alphabetic());
    words.any(|word| SCRATCH_WORDS.contains(&word))
}
