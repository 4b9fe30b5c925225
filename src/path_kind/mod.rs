//! What a file is to the checks, by its path alone. In doubt a file is code.

mod file_kind;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub use file_kind::{FIXTURE_FOLDERS, FileKind, FolderKind};

use crate::checks::{self, Directory, Language, List};
use crate::paths::{extension, file_name};

const PROSE_EXTENSIONS: List = List("md mdx example markdown rst adoc txt");
const PROSE_NAMES: List = List("readme license changelog notice authors copying");
/// Source files for which the catalog has no [`Language`].
const OTHER_SOURCES: List = List("kts m mm zig hs ml clj css scss sql proto sol pyx");
/// Folders in which tools keep their own state.
const CACHES: List = List(
    ".git __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output .parcel-cache \
     .ipynb_checkpoints .beads",
);
/// What builds and tests leave behind.
const PRODUCTS: List = List(
    "coverage.xml node_modules dist target _build coverage htmlcov .coverage .next .turbo .tox \
     .venv testresults",
);
const PRODUCT_EXTENSIONS: List = List("exe o pyc class tmp bak orig rej egg-info tsbuildinfo");
const REPORT_EXTENSIONS: List = List("xml trx tap lcov info prof db sqlite sqlite3 cache");
const CONFIG_EXTENSIONS: List = List("toml yaml yml ini cfg");
const LOCK_FILE_ENDS: List = List(".lock -lock.json -lock.yaml go.sum .resolved");
const TEMPORARY_ROOTS: List = List("/tmp /var/tmp /var/folders /private/tmp /private/var /dev");
const WINDOWS_TEMPORARY: List = List("/appdata/local/temp/ :/windows/temp/");
const TEMPORARY_VARIABLES: List =
    List("$tmpdir ${tmpdir $tmp $temp $env:temp $env:tmp $(mktemp $null");
const SCRATCH_WORDS: List =
    List("repro reproduce reproduction scratch tmp temp debug probe throwaway");
const TEST_FOLDERS: List =
    List("test tests spec e2e __tests__ __test__ __snapshots__ __mocks__ testdata");
/// How the names of the test runners' config files begin.
const TEST_CONFIGS: List = List(
    "conftest.py pytest.ini tox.ini jest.config. jest.setup. vitest. playwright.config. \
     karma.conf. .mocharc .rspec phpunit.xml nextest.toml .dsh-receipts.yml",
);

/// What a file of the code is to the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    TestConfig,
    /// A file that says what a task runs, such as a Makefile.
    Tasks,
    /// A file that may configure the tests among other things, such as `package.json`.
    Manifest,
    Code,
}

/// What the path that a step names is to its session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// With the name by which the session knows it: its path from the workspace on, if it lies there.
    Code(String),
    /// Named like code, in a temporary folder or among settings. A work tree there makes it code.
    MaybeCode,
    /// Prose of the workspace, which makes no check stale and yet may be read by one.
    Prose,
    /// A log, a cache, a setting or a temporary file, or only the directory in which a step runs.
    Other,
}

/// Classifies one path, whose separator is `/`. A file can be of several kinds.
pub struct PathKind<'a>(Cow<'a, str>);

impl<'a> PathKind<'a> {
    pub fn of(path: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(String::from_utf8_lossy(path.as_ref()))
    }

    /// The path is one within a project.
    pub fn kind(&self) -> FileKind {
        let (folder, name) = self.0.rsplit_once('/').unwrap_or(("", &self.0));
        FolderKind::of(folder).kind_of(name)
    }

    pub fn is_code(&self) -> bool {
        self.kind().is_code()
    }

    /// Whether the file is written in a programming language.
    pub fn is_source(&self) -> bool {
        Language::of_file(&self.0).is_some()
            || checks::is_script_file(&self.0)
            || extension(file_name(&self.0)).is_some_and(|end| OTHER_SOURCES.has(end))
    }

    /// The language whose tools can check the file. `None` for a data file and a fixture, which any
    /// tool may read.
    pub fn language(&self) -> Option<Language> {
        Language::of_file(&self.0).filter(|_| !self.0.split('/').any(|it| FIXTURE_FOLDERS.has(it)))
    }

    pub fn lies_in_cache(&self) -> bool {
        self.0.split('/').any(|name| PathKind::of(name).is_cache())
    }

    /// Whether a folder of this name holds no code, whatever is in it.
    pub fn is_cache(&self) -> bool {
        CACHES.has(&self.0.to_ascii_lowercase()) || self.is_staging_folder()
    }

    /// DSH's edit tools prepare a file in a folder named `.<file>.<pid>.<uuid>.tmpdir`.
    pub fn is_staging_folder(&self) -> bool {
        let stem = (self.0.strip_suffix(".tmpdir")).filter(|name| name.starts_with('.'));
        stem.is_some_and(|stem| extension(stem).is_some_and(|uuid| uuid.len() == 36))
    }

    /// Whether a build or a test left this file or folder behind, so that deleting it only tidies up.
    pub fn is_product(&self) -> bool {
        let name = file_name(&self.0).to_ascii_lowercase();
        let is_in_source = || self.0.split('/').any(|part| matches!(part, "src" | "lib"));
        PRODUCTS.has(&name) && !is_in_source()
            || extension(&name).is_some_and(|extension| PRODUCT_EXTENSIONS.has(extension))
    }

    /// Whether the file is a product, or lies in a folder that is one.
    pub fn lies_in_product(&self) -> bool {
        let ends = self.0.match_indices('/').map(|(end, _)| end);
        (ends.chain([self.0.len()])).any(|end| PathKind(self.0[..end].into()).is_product())
    }

    /// Whether a check would write a file of this name, rather than a person.
    pub fn is_output(&self) -> bool {
        self.lies_in_product() || extension(&self.0).is_some_and(|end| REPORT_EXTENSIONS.has(end))
    }

    /// Whether a check may read a data file at this path although no other file names it: one among
    /// sources, tests or fixtures, or a tool's config.
    pub fn may_be_input(&self) -> bool {
        let (folder, name) = self.0.rsplit_once('/').unwrap_or(("", &self.0));
        let is_config =
            name.starts_with('.') || extension(name).is_some_and(|end| CONFIG_EXTENSIONS.has(end));
        !self.is_output()
            && (is_config || self.role() != Role::Code || FolderKind::of(folder).holds_inputs())
    }

    pub fn is_lock_file(&self) -> bool {
        LOCK_FILE_ENDS.entries().any(|end| self.0.ends_with(end))
    }

    /// Whether the folder holds a build of the code around it, as for `cd build && ctest`.
    pub fn lies_in_build_folder(&self) -> bool {
        let starts = ["build", "_build", "cmake-build"];
        (self.0.split('/')).any(|name| starts.iter().any(|start| name.starts_with(start)))
    }

    /// Whether a folder is, by where projects keep those, in one of a workspace's several packages.
    pub fn lies_in_workspace_member(&self) -> bool {
        let mut above = self.0.rsplit('/').skip(1);
        above.any(|name| List("packages crates apps services libs modules").has(name))
    }

    /// Whether a rooted path is or lies in one of the system's temporary folders. A path of Windows
    /// may have either separator and any letter case.
    pub fn is_temporary(&self) -> bool {
        let on_windows = self.0.to_ascii_lowercase().replace('\\', "/") + "/";
        (TEMPORARY_ROOTS.entries()).any(|root| within(&self.0, root).is_some())
            || (WINDOWS_TEMPORARY.entries()).any(|folder| on_windows.contains(folder))
    }

    pub fn is_named_as_scratch(&self) -> bool {
        let path = self.0.to_ascii_lowercase();
        let mut words = path.split(|character: char| !character.is_ascii_alphabetic());
        words.any(|word| SCRATCH_WORDS.has(word))
    }

    pub fn role(&self) -> Role {
        let (stem, _) = file_name(&self.0).rsplit_once('.').unwrap_or_default();
        let is_test_class = (List("Test Tests Spec").entries()).any(|end| stem.ends_with(end));
        let (path, stem) = (self.0.to_ascii_lowercase(), stem.to_ascii_lowercase());
        let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or_default();
        let is_test_folder = |folder: &str| TEST_FOLDERS.has(folder) || folder.ends_with(".tests");
        match file_name(&path) {
            name if TEST_CONFIGS.entries().any(|start| name.starts_with(start)) => Role::TestConfig,
            "makefile" | "gnumakefile" | "justfile" | "taskfile.yml" | "rakefile" => Role::Tasks,
            "package.json" | "pyproject.toml" | "setup.cfg" => Role::Manifest,
            name if is_test_class
                || name.starts_with("test_")
                || name.ends_with(".snap")
                || stem != "spec" && matches!(last_word, "test" | "tests" | "spec")
                || path.split('/').any(is_test_folder) =>
            {
                Role::Test
            }
            _ => Role::Code,
        }
    }
}

impl Target {
    /// Classifies the path that `written` names from `directory`.
    pub fn of(written: &str, directory: &Directory, workspace: &Directory) -> Self {
        let path = match directory.join(written) {
            Directory::Known(path) => path,
            Directory::Unknown => written.replace('\\', "/"),
        };
        let lowered = path.to_ascii_lowercase();
        // In a workspace of `/`, `/tmp` and `/dev` are still what they are.
        let root = workspace.known().filter(|root| !matches!(*root, "" | "/"));
        let inside = root.and_then(|root| within(&lowered, &root.to_ascii_lowercase()));
        let is_temporary = names_temporary_variable(&written.to_ascii_lowercase())
            || inside.is_none() && PathKind::of(&lowered).is_temporary();
        let name = &path[path.len() - inside.unwrap_or(&lowered).len()..];
        let in_tree = &name[linked_work_tree(name).map_or(0, str::len)..];
        // Outside the workspace, a folder such as `~/src` says nothing of the prose below it.
        let is_far_prose = inside.is_none() && root.is_some() && is_prose(file_name(&lowered));
        match () {
            _ if is_own_setting(written, &lowered, root) => Self::Other,
            _ if is_far_prose && !PathKind::of(file_name(name)).is_code() => Self::Other,
            _ if !is_temporary && PathKind::of(in_tree).is_code() => Self::Code(name.to_owned()),
            _ if !written.starts_with('$') && PathKind::of(written).is_code() => Self::MaybeCode,
            _ if !is_temporary && is_prose(file_name(&lowered)) => Self::Prose,
            _ => Self::Other,
        }
    }

    pub fn is_code(&self) -> bool {
        matches!(self, Self::Code(_))
    }
}

/// The root of the linked work tree in which a path lies, going by where agents keep those:
/// `.worktrees/NAME`, or `worktrees/NAME` in a hidden folder, as in DSH's `.agents/worktrees/NAME`.
pub fn linked_work_tree(path: &str) -> Option<&str> {
    path.rmatch_indices("worktrees/").find_map(|(at, found)| {
        let (above, name) = (&path[..at], path[at + found.len()..].split('/').next()?);
        let folder = file_name(above.strip_suffix('/').unwrap_or(above));
        let is_hidden = folder == "." || above.ends_with('/') && folder.starts_with('.');
        (is_hidden && folder != ".git").then(|| &path[..at + found.len() + name.len()])
    })
}

/// Whether a path is a dotfile, or lies in a dot-folder, of a person's home outside the workspace.
fn is_own_setting(written: &str, lowered: &str, workspace: Option<&str>) -> bool {
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        let homes = r"^(~|\$home|\$\{home\}|/root|/home/[^/]+|([a-z]:)?/users/[^/]+)(/|$)";
        Regex::new(homes).expect("the pattern is valid")
    });
    let in_home = |path: &str| Some(path[HOME.find(path)?.end()..].to_owned());
    let own_path = match written.starts_with('$') {
        true => in_home(&written.to_ascii_lowercase()),
        false => in_home(lowered),
    };
    let workspace = workspace.and_then(|root| in_home(&root.to_ascii_lowercase()));
    own_path.is_some_and(|path| {
        path.starts_with('.')
            && !path.starts_with("..")
            && !path.starts_with("./")
            && linked_work_tree(&path).is_none()
            && workspace.is_none_or(|root| !root.is_empty() && within(&path, &root).is_none())
    })
}

fn is_prose(name: &str) -> bool {
    extension(name).map_or_else(|| PROSE_NAMES.has(name), |end| PROSE_EXTENSIONS.has(end))
}

/// The rest of `path` after the folder `root`, if it lies there. On a drive of Windows, case is ignored.
pub fn within<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    let root = root.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(root.len())?;
    let is_root = start == root || root.get(1..2) == Some(":") && start.eq_ignore_ascii_case(root);
    (is_root && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
}

fn names_temporary_variable(target: &str) -> bool {
    let ends_name =
        |rest: &str| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
    (TEMPORARY_VARIABLES.entries()).any(|name| target.strip_prefix(name).is_some_and(ends_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(target: &str, workspace: &str) -> bool {
        let workspace = Directory::default().join(workspace);
        Target::of(target, &workspace, &workspace).is_code()
    }

    #[test]
    fn a_temporary_folder_is_known_as_its_system_spells_it() {
        for (path, is_temporary) in [
            (r"C:\Users\Ada\AppData\Local\Temp\copy", true),
            (r"\\?\C:\Users\ADA~1\AppData\Local\Temp\2\copy", true),
            (r"D:\WINDOWS\TEMP", true),
            ("c:/users/ada/appdata/local/temp/copy", true),
            ("/private/var/folders/x1/T/copy", true),
            (r"C:\Users\Ada\AppData\Local\Templates\shop", false),
            (r"C:\src\windows\temp\shop", false),
            ("/home/ada/tmp/shop", false),
        ] {
            assert_eq!(PathKind::of(path).is_temporary(), is_temporary, "{path}");
        }
    }

    #[test]
    fn source_and_build_inputs_count() {
        for target in [
            "src/a.rs",
            "src",
            ".",
            "Makefile",
            "CMakeLists.txt",
            "dev-requirements.txt",
            "requirements/base.txt",
            "tests/fixtures/input.txt",
            "testdata/page.md",
            "testdata/seed.db",
            "tests/cases/expected.out",
            "src/prompts/system.md",
            "pkg/banner.txt",
            "src/logs/index.ts",
            "src/agents",
            "tmp/a.py",
            "../sibling/a.py",
            "/tmpfiles/a.py",
            "$template/a.py",
            "src/*.ts",
            ".claude/hooks/check.py",
            ".github/workflows/ci.yml",
            ".agents/worktrees/fix/src/a.rs",
        ] {
            assert!(counts(target, "/home/me/app"), "{target}");
        }
    }

    #[test]
    fn prose_logs_caches_and_scratch_files_do_not() {
        for target in [
            "README.md",
            "docs/Guide.RST",
            "LICENSE",
            ".claude/settings.local.json",
            ".vscode/launch.json",
            ".agent-of-tomorrow/settings.json",
            ".env.example",
            ".agents/worktrees/fix/README.md",
            ".git/worktrees/fix/HEAD",
            "results.txt",
            "build.log",
            "src/README.md",
            "tests/CHANGELOG.md",
            "docs/src/intro.md",
            "/home/me/src/other/plan.md",
            "src/.DS_Store",
            "prisma/dev.db",
            "dev.db-wal",
            "server.pid",
            "src/.a.py.swp",
            ".beads/issues.jsonl",
            "pkg/__pycache__",
            "/tmp/repro.py",
            "../../../tmp/repro.py",
            "/dev/null",
            "$TMPDIR/a.py",
            "${TMPDIR:-/tmp}/a.py",
            "$env:TEMP\\a.ps1",
            "C:\\Users\\me\\AppData\\Local\\Temp\\a.ps1",
        ] {
            assert!(!counts(target, "/home/me/app"), "{target}");
        }
    }

    #[test]
    fn a_persons_own_settings_count_only_in_a_workspace_that_holds_them() {
        for target in [
            "~/.bashrc",
            "$HOME/.config/app/a.py",
            "../.npmrc",
            "C:\\Users\\me\\.npmrc",
        ] {
            assert!(!counts(target, "/home/me/app"), "{target}");
        }
        for target in [
            ".npmrc",
            "~/lib/a.py",
            "~/app/.npmrc",
            "~/.codex/worktrees/a/b.rs",
        ] {
            assert!(counts(target, "/home/me/app"), "{target}");
        }
        assert!(counts("~/.bashrc", "/root") && counts("~/.vim/a.lua", "/Users/me/.vim"));
    }

    #[test]
    fn a_fixture_is_source_that_any_tool_may_check() {
        let fixture = PathKind::of("tests/fixtures/a.js");
        assert!(fixture.is_source() && fixture.language().is_none());
        assert!(PathKind::of("tests/a.js").language().is_some());
    }

    #[test]
    fn a_workspace_may_itself_be_temporary() {
        assert!(counts("a.py", "/tmp/app") && counts("/tmp/app/a.py", "/tmp/app"));
        assert!(counts("a.py", "/") && !counts("/tmp/a.py", "/"));
        assert!(!counts("/tmp/app2/a.py", "/tmp/app"));
        assert!(counts("a.py", "C:\\Users\\me\\AppData\\Local\\Temp\\app"));
    }
}
