//! Whether a check reaches every package of its work tree, going by the names of the files and by
//! package scripts.
//!
//! A check reaches what lies below its directory and is in its language. So `npm test` in
//! `packages/cart` misses the tests of `packages/tax`, and `pytest` at the root misses those of
//! `web/package.json`. A package without tests narrows no test run.

use super::CheckInCall;
use crate::checks::{
    self, Analysis, Category, Directory, Invocation, Language, List, NPM_SCRIPT_RUNNER, Scope,
};
use crate::path_kind::{FIXTURE_FOLDERS, PathKind, Role};
use crate::tree::{self, Folder, Node, TreePath, View};

/// Folders whose packages are no part of the project's own suite. Nor are hidden ones and fixtures.
const ASIDE: List = List(
    "example examples sample samples demo demos template templates vendor third_party \
     node_modules docs bench benches benchmarks fuzz xtask",
);

/// What one check reaches.
struct Reach {
    folder: TreePath,
    /// `None` for a check that may read any language.
    language: Option<Language>,
    is_test: bool,
    /// The runner leaves out the packages of its language that lie inside its own.
    stops_at_packages: bool,
}

/// Whether a check whose words name no part misses a package, or is narrowed by its package script.
/// `directory` is the check's, as a path in `code`, and `lines` are its [`script_lines`].
pub(super) fn is_part(
    code: &Folder,
    directory: &[u8],
    attempt: &CheckInCall<'_>,
    lines: Vec<Analysis>,
) -> bool {
    let (check, echoed) = (attempt.invocation, attempt.shown.script.as_deref());
    if check.scope != Scope::Full {
        return false;
    }
    let started = Vec::from_iter(lines.into_iter().flat_map(|line| line.checks));
    let mut runners = started.iter().filter(|it| it.category == check.category);
    let runner = echoed.or(runners.next().filter(|_| runners.next().is_none()));
    checks::narrows(&started, check.category)
        || Reach::of(code, directory, check, runner).misses(code, &mut Vec::new(), &[], false)
}

/// The lines that a check runs from the nearest `package.json`.
pub(super) fn script_lines(code: &Folder, directory: &[u8], check: &Invocation) -> Vec<Analysis> {
    let scripts = ancestors(directory).find_map(|path| code.folder(path)?.scripts.as_ref());
    scripts.map_or_else(Vec::new, |scripts| scripts.lines_of(check))
}

/// Whether Ruff or Pyright ran on a whole work tree that has no Python file. Both then report a pass,
/// Ruff below a notice that `tail` may cut off.
pub(super) fn has_no_sources(code: &Folder, check: &Invocation) -> bool {
    fn has_python(folder: &Folder) -> bool {
        folder.entries_in(View::All).any(|(name, node)| match node {
            Node::Folder(inner) => has_python(inner),
            Node::File(_) => {
                name.ends_with(b".ipynb")
                    || Language::of_file(&String::from_utf8_lossy(name)) == Some(Language::Python)
            }
        })
    }
    matches!(check.format, Some("ruff" | "pyright"))
        && check.selection.targets.is_empty()
        && !(check.is_remote || has_python(code))
}

/// The languages of the manifests in a folder.
fn manifests(folder: &Folder) -> impl Iterator<Item = Language> {
    let names = folder.entries_in(View::Code);
    names.filter_map(|(name, _)| Language::of_manifest(name))
}

impl Reach {
    /// `script` is the runner that the check's task starts.
    fn of(
        code: &Folder,
        directory: &[u8],
        check: &Invocation,
        script: Option<&Invocation>,
    ) -> Self {
        let runner = script.unwrap_or(check);
        let language = Language::of_runner(runner.runner);
        let mut options = check
            .selection
            .widened
            .iter()
            .chain(&runner.selection.widened);
        let takes_workspace = options.any(|it| List("--workspace --all --recursive").has(it));
        let is_cargo = language == Some(Language::Rust);

        // npm and cargo look upwards for their package, and a build folder stands for its sources.
        let own = if is_cargo {
            Language::Rust
        } else {
            Language::JavaScript
        };
        let mut packages = ancestors(directory)
            .filter(|_| is_cargo || check.runner == NPM_SCRIPT_RUNNER)
            .filter(|path| {
                code.folder(path)
                    .is_some_and(|it| manifests(it).any(|it| it == own))
            });
        let package = if takes_workspace {
            packages.last()
        } else {
            packages.next()
        };
        let sources =
            || ancestors(directory).find(|path| !PathKind::of(path).lies_in_build_folder());
        let start = String::from_utf8_lossy(package.or_else(sources).unwrap_or_default());

        // A script's `cd`, `go -C` and `--manifest-path` lead on to another folder.
        let moves = script
            .and_then(|script| script.directory.known())
            .into_iter();
        let moves = moves.chain(runner.selection.suite.iter().map(String::as_str));
        let folder = moves.fold(start.into_owned(), |from, to| {
            let to = Directory::default().join(&from).join(to);
            let to = to.known().filter(|to| code.folder(to.as_bytes()).is_some());
            to.map_or(from, str::to_owned)
        });
        // Cargo takes in the members by itself only where the workspace's root is no package.
        let is_package = code
            .folder(folder.as_bytes())
            .is_some_and(|it| it.folder(b"src").is_some());
        Self {
            folder: folder.into_bytes(),
            language,
            is_test: check.category == Category::Test,
            stops_at_packages: language == Some(Language::Go)
                || (is_cargo && is_package && !takes_workspace),
        }
    }

    /// `above` has the languages of the packages around the folder at `path`, and `is_nested` says
    /// that one of those packages is where the runner stops.
    fn misses(
        &self,
        folder: &Folder,
        path: &mut TreePath,
        above: &[Language],
        is_nested: bool,
    ) -> bool {
        let own = Vec::from_iter(manifests(folder));
        let is_below = tree::is_within(path, &self.folder);
        let is_nested = is_nested
            || (self.stops_at_packages
                && is_below
                && *path != self.folder
                && self
                    .language
                    .is_some_and(|language| own.contains(&language)));
        let is_reached = is_below && !is_nested;
        let packages = [above, &own].concat();
        let is_missed = |language: &Language| match self.language {
            Some(own) if own == *language => {
                !is_reached && (self.is_test || packages.contains(language))
            }
            // A linter or a build of one language claims nothing of another.
            Some(_) => self.is_test && packages.contains(language),
            None => !is_reached && packages.contains(language),
        };
        let may_miss = packages.iter().chain(&self.language).any(is_missed);
        folder
            .entries_in(View::Code)
            .any(|(name, node)| match node {
                Node::Folder(inner) => {
                    let text = String::from_utf8_lossy(name);
                    !(text.starts_with('.') || ASIDE.has(&text) || FIXTURE_FOLDERS.has(&text))
                        && tree::below(path, name, |path| {
                            self.misses(inner, path, &packages, is_nested)
                        })
                }
                Node::File(_) => {
                    may_miss
                        && tree::below(path, name, |path| {
                            let language = Language::of_file(&String::from_utf8_lossy(name));
                            // Any Rust file may hold tests.
                            language.filter(is_missed).is_some_and(|language| {
                                !self.is_test
                                    || language == Language::Rust
                                    || PathKind::of(path).role() == Role::Test
                            })
                        })
                }
            })
    }
}

/// The folder at `path` and those above it, up to the root.
fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path), |path| {
        (!path.is_empty()).then(|| tree::parent(path))
    })
}
