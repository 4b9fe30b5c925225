//! Which changed files can make a check stale. The path alone decides, and in doubt a file counts.

use crate::checks::{self, Directory};
use crate::dsh::event::is_staging_folder;
use crate::paths::{extension, file_name};

const PROSE_AND_LOGS: [&str; 9] = [
    "md", "mdx", "example", "markdown", "rst", "adoc", "txt", "log", "out",
];
const PROSE_NAMES: [&str; 6] = [
    "readme",
    "license",
    "changelog",
    "notice",
    "authors",
    "copying",
];
/// Text files that builds and tests read, by the start of their name or of a folder's.
const TEXT_INPUTS: [&str; 8] = [
    "requirements",
    "constraints",
    "cmakelists",
    "conanfile",
    "testdata",
    "fixture",
    "golden",
    "snapshot",
];
const CACHES: [&str; 5] = [
    ".git",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
];
/// Files and folders with the settings of agents, editors and git. Scripts in them are code.
const SETTINGS: [&str; 24] = [
    ".claude",
    ".codex",
    ".cursor",
    ".cursorrules",
    ".cursorignore",
    ".dsh",
    ".agents",
    ".gemini",
    ".windsurf",
    ".windsurfrules",
    ".clinerules",
    ".continue",
    ".kiro",
    ".roo",
    ".opencode",
    "opencode.json",
    ".aider.conf.yml",
    ".mcp.json",
    ".vscode",
    ".idea",
    ".zed",
    ".vs",
    ".editorconfig",
    ".gitignore",
];
/// What builds and tests leave behind, by its name or its extension.
const PRODUCTS: [&str; 13] = [
    "coverage.xml",
    "node_modules",
    "dist",
    "target",
    "_build",
    "coverage",
    "htmlcov",
    ".coverage",
    ".next",
    ".turbo",
    ".tox",
    ".venv",
    "testresults",
];
const PRODUCT_EXTENSIONS: [&str; 10] = [
    "exe",
    "o",
    "pyc",
    "class",
    "tmp",
    "bak",
    "orig",
    "rej",
    "egg-info",
    "tsbuildinfo",
];
const REPORT_EXTENSIONS: [&str; 10] = [
    "xml", "trx", "tap", "lcov", "info", "prof", "db", "sqlite", "sqlite3", "cache",
];
const TEMPORARY_ROOTS: [&str; 6] = [
    "/tmp/",
    "/var/tmp/",
    "/var/folders/",
    "/private/tmp/",
    "/private/var/",
    "/dev/",
];
const WINDOWS_TEMPORARY: [&str; 2] = ["/appdata/local/temp/", ":/windows/temp/"];
const TEMPORARY_VARIABLES: [&str; 8] = [
    "$tmpdir",
    "${tmpdir",
    "$tmp",
    "$temp",
    "$env:temp",
    "$env:tmp",
    "$(mktemp",
    "$null",
];

/// The path of `target`, named from `directory`, if a change to it is an edit. It begins at the
/// workspace if it lies there.
pub fn counted(target: &str, directory: &Directory, workspace: &Directory) -> Option<String> {
    if names_temporary_variable(&target.to_ascii_lowercase()) {
        return None;
    }
    let path = match directory.join(target) {
        Directory::Known(path) => path,
        Directory::Unknown => target.replace('\\', "/"),
    };
    let lowered = path.to_ascii_lowercase();
    let inside = match workspace {
        // In a workspace of `/`, `/tmp` and `/dev` are still what they are.
        Directory::Known(root) if !matches!(root.as_str(), "" | "/") => {
            within(&lowered, &root.to_ascii_lowercase())
        }
        _ => None,
    };
    let is_scratch = inside.is_none() && is_temporary(&lowered);
    let shown = inside.unwrap_or(&lowered);
    (!is_scratch && !is_inert(shown)).then(|| path[path.len() - shown.len()..].to_owned())
}

/// Whether the file at this path of a work tree is part of its code.
pub fn is_code(path: &[u8]) -> bool {
    !is_inert(&String::from_utf8_lossy(path).to_ascii_lowercase())
}

/// Whether a folder of this name holds no code, whatever is in it.
pub fn is_cache(name: &[u8]) -> bool {
    (CACHES.iter()).any(|cache| cache.as_bytes().eq_ignore_ascii_case(name))
        || is_staging_folder(name)
}

/// Whether a file of a work tree is a product, or in a folder that is one.
pub fn lies_in_product(path: &[u8]) -> bool {
    let path = String::from_utf8_lossy(path);
    let ends = path.match_indices('/').map(|(end, _)| end);
    ends.chain([path.len()]).any(|end| is_product(&path[..end]))
}

/// Whether its name says that a check would write it, rather than a person.
pub fn is_output(path: &[u8]) -> bool {
    let text = String::from_utf8_lossy(path);
    lies_in_product(path) || extension(&text).is_some_and(|it| REPORT_EXTENSIONS.contains(&it))
}

/// Package managers bring these up to date before they run a check.
pub fn is_lock_file(path: &[u8]) -> bool {
    let ends = [".lock", "-lock.json", "-lock.yaml", "go.sum", ".resolved"];
    ends.iter().any(|end| path.ends_with(end.as_bytes()))
}

/// Whether it is where a build of the code around it is kept, as for `cd build && ctest`.
pub fn lies_in_build_folder(path: &[u8]) -> bool {
    let starts = ["build", "_build", "cmake-build"];
    (path.split(|byte| *byte == b'/'))
        .any(|name| starts.iter().any(|it| name.starts_with(it.as_bytes())))
}

/// Whether deleting it only tidies up.
pub fn is_product(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_in_source = path
        .split('/')
        .any(|folder| ["src", "lib"].contains(&folder));
    (PRODUCTS.contains(&&*name) && !is_in_source)
        || extension(&name).is_some_and(|extension| PRODUCT_EXTENSIONS.contains(&extension))
}

fn within<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(root.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

fn names_temporary_variable(target: &str) -> bool {
    let ends_name =
        |rest: &str| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
    TEMPORARY_VARIABLES
        .iter()
        .any(|name| target.strip_prefix(name).is_some_and(ends_name))
}

pub fn is_temporary(path: &str) -> bool {
    TEMPORARY_ROOTS
        .iter()
        .any(|root| within(path, root).is_some())
        || WINDOWS_TEMPORARY.iter().any(|folder| path.contains(folder))
}

fn is_inert(path: &str) -> bool {
    let name = file_name(path);
    let is_input = |part: &str| TEXT_INPUTS.iter().any(|word| part.starts_with(word));
    let is_prose = match name.rsplit_once('.') {
        Some((stem, "txt" | "out"))
            if stem.ends_with("requirements") || path.split('/').any(is_input) =>
        {
            false
        }
        Some((_, extension)) => PROSE_AND_LOGS.contains(&extension),
        None => PROSE_NAMES.contains(&name),
    };
    let lies_in = |names: &[&str]| path.split('/').any(|part| names.contains(&part));
    let is_in_hidden_folder = path
        .rsplit('/')
        .nth(1)
        .is_some_and(|folder| folder.starts_with('.'));
    let is_setting = lies_in(&SETTINGS) || (is_in_hidden_folder && name.starts_with("settings."));
    is_prose || lies_in(&CACHES) || (is_setting && !checks::is_script_file(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(target: &str, workspace: &str) -> bool {
        let workspace = Directory::default().join(workspace);
        counted(target, &workspace, &workspace).is_some()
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
            "src/logs/index.ts",
            "tmp/a.py",
            "../sibling/a.py",
            "/tmpfiles/a.py",
            "$template/a.py",
            "src/*.ts",
            ".claude/hooks/check.py",
            ".github/workflows/ci.yml",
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
            "results.txt",
            "build.log",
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
    fn a_workspace_may_itself_be_temporary() {
        assert!(counts("a.py", "/tmp/app") && counts("/tmp/app/a.py", "/tmp/app"));
        assert!(counts("a.py", "/") && !counts("/tmp/a.py", "/"));
        assert!(!counts("/tmp/app2/a.py", "/tmp/app"));
        assert!(counts("a.py", "C:\\Users\\me\\AppData\\Local\\Temp\\app"));
    }
}
