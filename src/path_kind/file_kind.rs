//! How much a file counts, by its name and by the folders above it.

use super::{CACHES, PRODUCTS, PROSE_NAMES, PathKind, TEST_FOLDERS, is_prose};
use crate::checks::{self, List};

/// With [`PROSE_NAMES`], the names of prose that is about a project, wherever it lies.
const PROJECT_NOTES: List = List("contributing agents claude notes todo");
/// What running programs, editors and the system leave behind.
const LITTER_NAMES: List = List(".ds_store thumbs.db desktop.ini nohup.out .eslintcache dump.rdb");
const LITTER_EXTENSIONS: List = List(
    "pid swp swo db-wal db-shm db-journal sqlite-wal sqlite-shm sqlite-journal sqlite3-wal \
     sqlite3-shm sqlite3-journal",
);
/// Litter too, unless it lies among the inputs of tests.
const LOGS_AND_DATABASES: List = List("log out db sqlite sqlite3");
const SOURCE_FOLDERS: List = List("src lib app pkg internal cmd sources templates prompts");
const DOC_FOLDERS: List = List("doc docs documentation book website");
/// Folders whose files are the input of tests, whatever their extensions.
pub const FIXTURE_FOLDERS: List = List("fixture fixtures __fixtures__ testdata");
/// Text files that builds and tests read, by the start of their name or of a folder's.
const TEXT_INPUTS: List =
    List("requirements constraints cmakelists conanfile testdata fixture golden snapshot");
/// Files and folders with the settings of agents, editors and git. Scripts in them are code.
const SETTINGS: List = List(
    ".claude .codex .cursor .cursorrules .cursorignore .dsh .agents .gemini .windsurf \
     .windsurfrules .clinerules .continue .kiro .roo .opencode opencode.json .aider.conf.yml \
     .mcp.json .vscode .idea .zed .vs .editorconfig .gitignore .taskmaster .serena",
);

/// How much a file of a work tree counts. Whatever its kind, a tracked file counts for gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Code,
    /// What a build or an install makes. It is code for flags. Untracked, a commit may have it or not.
    Product,
    /// Prose or a setting. Untracked, a commit may have it as a check saw it, or not at all.
    Note,
    /// A log, a cache or a running program's file. Untracked, its content does not matter either.
    Litter,
}

impl FileKind {
    /// Whether a change to such a file can make a check stale.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Code | Self::Product)
    }
}

/// What the path of a folder says about the files in it. One serves for all of them.
#[derive(Clone, Copy, Debug)]
pub struct FolderKind {
    pub is_cache: bool,
    is_hidden: bool,
    holds_settings: bool,
    holds_fixtures: bool,
    holds_tests: bool,
    holds_source: bool,
    holds_docs: bool,
    holds_products: bool,
    /// The folder lies in `target` or `coverage`, which people also name packages of their own.
    may_be_a_package: bool,
    lies_in_src_or_lib: bool,
}

impl FolderKind {
    /// The path is one within a project.
    pub fn of(folder: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let path = PathKind::of(folder);
        let lowered = path.0.to_ascii_lowercase();
        let lies_in = |names: List| lowered.split('/').any(|part| names.has(part));
        Self {
            is_cache: path.lies_in_cache(),
            is_hidden: (lowered.rsplit('/').next()).is_some_and(|name| name.starts_with('.')),
            holds_settings: lies_in(SETTINGS),
            holds_fixtures: lies_in(FIXTURE_FOLDERS) || lowered.split('/').any(is_named_as_input),
            holds_tests: lies_in(TEST_FOLDERS),
            holds_source: lies_in(SOURCE_FOLDERS),
            holds_docs: lies_in(DOC_FOLDERS),
            holds_products: path.lies_in_product(),
            may_be_a_package: lies_in(List("target coverage")),
            lies_in_src_or_lib: lies_in(List("src lib")),
        }
    }

    pub fn kind_of(&self, name: &(impl AsRef<[u8]> + ?Sized)) -> FileKind {
        let name = &PathKind::of(name).0.to_ascii_lowercase();
        let is_setting = || {
            self.holds_settings
                || SETTINGS.has(name)
                || self.is_hidden && name.starts_with("settings.")
        };
        match () {
            _ if self.is_litter(name) => FileKind::Litter,
            _ if is_prose(name) && !self.may_code_read(name) => FileKind::Note,
            _ if is_setting() && !checks::is_script_file(name) => FileKind::Note,
            _ if self.is_product(name) => FileKind::Product,
            _ => FileKind::Code,
        }
    }

    pub(super) fn holds_inputs(&self) -> bool {
        self.holds_source || self.holds_tests || self.holds_fixtures
    }

    fn is_litter(&self, name: &str) -> bool {
        let by_extension = match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "out" => !(self.holds_fixtures || self.holds_tests || is_named_as_input(name)),
            extension if LOGS_AND_DATABASES.has(extension) => !self.holds_fixtures,
            extension => LITTER_EXTENSIONS.has(extension),
        };
        self.is_cache
            || by_extension
            || name.ends_with('~')
            || LITTER_NAMES.has(name)
            || name.starts_with(".#")
            || CACHES.has(name)
    }

    /// Whether prose of this name is an input of builds or tests, such as a template or a fixture.
    fn may_code_read(&self, name: &str) -> bool {
        let title = name.split('.').next().unwrap_or(name);
        let is_input = name.strip_suffix(".txt").is_some_and(|stem| {
            self.holds_fixtures || is_named_as_input(stem) || stem.ends_with("requirements")
        });
        is_input
            || self.holds_inputs()
                && !(self.holds_docs || PROSE_NAMES.has(title) || PROJECT_NOTES.has(title))
    }

    fn is_product(&self, name: &str) -> bool {
        let file = PathKind::of(name);
        let is_named_so = || file.is_product() && !(self.lies_in_src_or_lib && PRODUCTS.has(name));
        (self.holds_products || is_named_so())
            && !(self.holds_fixtures || self.may_be_a_package && file.is_source())
    }
}

fn is_named_as_input(name: &str) -> bool {
    TEXT_INPUTS.entries().any(|word| name.starts_with(word))
}
