//! The project file, `.dsh-receipts.yml`: which commands are the whole suite, what prepares a fresh
//! checkout for them, and which files bear on no check. No I/O.

mod suggestion;
mod yaml;

use std::path::{Component, Path};

use gix::glob::pattern::Case;
use gix::ignore::Search;

pub use suggestion::suggest;

use self::yaml::Node;
use crate::checks::{Category, Directory, Suite, SuiteCommand};
use crate::digest::Digest;
use crate::text::one_of;

/// The file's name, at the root of a work tree or a commit.
pub const NAME: &str = ".dsh-receipts.yml";
pub const MAX_BYTES: u64 = 64 << 10;
/// A commit has only the name of a link's target, so a link is refused everywhere.
pub const NOT_REGULAR: &str = "it is not a regular file";
const MAX_CHECKS: usize = 100;

/// The default stands for a project without the file. A broken file declares nothing either.
#[derive(Debug, Default)]
pub struct ProjectFile {
    pub suite: Suite,
    pub prepare: Option<String>,
    pub error: Option<ProjectError>,
    /// The SHA-256 of the file's text, whatever its encoding and line endings.
    pub digest: Option<Digest>,
    ignored: Search,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{NAME}, line {line}: {cause}")]
pub struct ProjectError {
    pub line: usize,
    cause: String,
}

impl ProjectFile {
    pub fn parse(bytes: &[u8]) -> Self {
        if bytes.len() as u64 > MAX_BYTES {
            return Self::unreadable(format!("it is larger than the limit of {MAX_BYTES} bytes"));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n");
        let read = match text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if is_malformed => Err(ProjectError {
                line: text[..at].matches('\n').count() + 1,
                cause: "this is not UTF-8; save the file in that encoding".into(),
            }),
            _ => yaml::parse(&text).and_then(|root| Self::read(&root)),
        };
        Self {
            digest: Some(Digest::sha256(&text)),
            ..read.unwrap_or_else(Self::broken)
        }
    }

    pub fn unreadable(cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self {
            digest: Some(Digest::sha256(&cause)),
            ..Self::broken(ProjectError { line: 1, cause })
        }
    }

    fn broken(error: ProjectError) -> Self {
        Self {
            error: Some(error),
            ..Self::default()
        }
    }

    /// Whether `ignore` names this entry of a folder that is not ignored itself.
    pub fn ignores_entry(&self, path: &[u8], is_folder: bool) -> bool {
        // Letter case always counts, so that a commit has one digest on every machine.
        let matching = || {
            (self.ignored).pattern_matching_relative_path(
                path.into(),
                Some(is_folder),
                Case::Sensitive,
            )
        };
        !self.ignored.patterns.is_empty()
            && path != NAME.as_bytes()
            && matching().is_some_and(|found| !found.pattern.is_negative())
    }

    /// Whether `ignore` names the file at this path, or a folder above it.
    pub fn ignores(&self, path: &[u8]) -> bool {
        let mut folders = memchr::memchr_iter(b'/', path).map(|end| &path[..end]);
        folders.any(|folder| self.ignores_entry(folder, true))
            || !path.is_empty() && self.ignores_entry(path, false)
    }

    fn read(root: &Node) -> Result<Self, ProjectError> {
        let [checks, prepare, ignore] = root.members(["checks", "prepare", "ignore"])?;
        let checks = checks.map_or(&[][..], Node::items);
        if let Some(extra) = checks.get(MAX_CHECKS) {
            return Err(extra.error(format!("there are more than {MAX_CHECKS} checks")));
        }
        let commands = checks.iter().map(read_check).collect::<Result<_, _>>()?;
        let texts = |node: Option<&Node>| {
            let items = node.map_or(&[][..], Node::items).iter();
            items
                .map(|it| it.text().map(str::to_owned))
                .collect::<Result<Vec<_>, _>>()
        };
        let (prepare, patterns) = (texts(prepare)?, texts(ignore)?);
        let mut ignored = Search::default();
        if !patterns.is_empty() {
            let patterns = patterns.join("\n");
            (ignored.add_patterns_buffer(patterns.as_bytes(), NAME, None, Default::default()))
                .map_err(|error| root.error(error))?;
        }
        Ok(Self {
            suite: Suite { commands },
            prepare: (!prepare.is_empty()).then(|| prepare.join(" && ")),
            ignored,
            ..Self::default()
        })
    }
}

/// An entry of `checks`. A bare text is a command, with nothing else said of it.
fn read_check(entry: &Node) -> Result<SuiteCommand, ProjectError> {
    let [command, directory, categories] = match entry.text() {
        Ok(_) => [Some(entry), None, None],
        Err(_) => entry.members(["command", "directory", "categories"])?,
    };
    let command = command.ok_or_else(|| entry.error("this check has no `command`"))?;
    let directory = directory.map(read_directory).transpose()?;
    let category = |node: &Node| one_of::<Category>(node.text()?).map_err(|why| node.error(why));
    let categories = categories.map_or(&[][..], Node::items).iter().map(category);
    let categories = categories.collect::<Result<_, _>>()?;
    SuiteCommand::new(command.text()?, directory.unwrap_or_default(), categories).ok_or_else(|| {
        entry.error("this command is no check that is known by name; add `categories: [test]`, or whichever it runs")
    })
}

fn read_directory(node: &Node) -> Result<String, ProjectError> {
    let directory = Directory::default().join(node.text()?);
    let is_inside = |path: &&str| {
        let mut parts = Path::new(path).components();
        !path.starts_with('~')
            && path.get(1..3) != Some(":/")
            && parts.all(|it| matches!(it, Component::Normal(_)))
    };
    let path = directory.known().filter(is_inside).map(str::to_owned);
    path.ok_or_else(|| node.error("`directory` must be a relative path inside the work tree"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "checks:\n  - { command: pnpm test, categories: [test] }\n  - command: ./ci\n    directory: api\n    categories: [test, lint]\nprepare: pnpm install\nignore: [docs/, '*.log', '!keep.log']\n";

    fn told(bytes: &[u8]) -> String {
        let file = ProjectFile::parse(bytes);
        let commands = file.suite.commands.iter();
        let commands = Vec::from_iter(commands.map(|it| (&it.line, &it.directory, &it.categories)));
        let paths = ["docs/a/b.py", "x/a.log", "keep.log", "docs", "a.py"];
        let ignored = paths.map(|path| file.ignores(path.as_bytes()));
        format!(
            "{:?} {commands:?} {:?} {ignored:?}",
            file.error, file.prepare
        )
    }

    #[test]
    fn a_file_reads_the_same_however_it_is_saved_or_typed() {
        let expected = r#"None [("pnpm test", "", [Test]), ("./ci", "api", [Test, Lint])] Some("pnpm install") [true, true, false, false, false]"#;
        let utf16 = format!("\u{feff}{CLEAN}");
        let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(told(&utf16), expected);
        for text in [
            CLEAN.to_owned(),
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
            format!("---\n# Ours\n{}", CLEAN.replace('\n', "  \n\n")),
            CLEAN
                .replace("checks", "Checks")
                .replace("[test", "[' Test '"),
            CLEAN.replace("api", r".\api\").replace("[test]", "test"),
            CLEAN.replace("{ command: pnpm test, categories: [test] }", "pnpm test"),
        ] {
            assert_eq!(told(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn an_empty_file_or_key_declares_nothing() {
        for text in [
            "",
            "# Later\n",
            "---\n",
            "checks:\nignore: []\nprepare: ~\n",
        ] {
            let file = ProjectFile::parse(text.as_bytes());
            assert!(
                file.error.is_none() && file.suite.commands.is_empty() && file.prepare.is_none()
            );
        }
    }

    #[test]
    fn the_file_never_ignores_itself() {
        let file = ProjectFile::parse(b"ignore: '*'");
        assert!(file.ignores(b"a.py") && !file.ignores(NAME.as_bytes()));
    }

    #[test]
    fn a_broken_file_is_reported_with_its_line() {
        let deep = format!("\nignore: {}", "[".repeat(200));
        let many = format!("checks:\n{}", "- pytest\n".repeat(101));
        for (text, line, words) in [
            ("ignore: []\ncheks: []", 2, "`cheks` is no key"),
            ("prepare: a\n\nprepare: b", 3, "twice"),
            (
                "checks:\n- command: a\n  categories: [tests]",
                3,
                "not one of test,",
            ),
            ("checks:\n- directory: a", 2, "no `command`"),
            ("checks:\n- ./thing", 2, "categories: [test]"),
            (
                "checks:\n- command: pytest\n  directory: a/../..",
                3,
                "inside the work tree",
            ),
            (
                "checks:\n- command: pytest\n  directory: /a",
                3,
                "inside the work tree",
            ),
            ("ignore:\n- docs/\n- *.md", 3, "in quotes"),
            ("ignore:\n- !keep.md", 2, "in quotes"),
            ("ignore: &a [x]\nprepare: *a", 2, "in quotes"),
            ("ignore:\n- {a: b}", 2, "expected a text"),
            ("- pytest", 1, "expected the keys"),
            ("prepare: a\n---\nprepare: b", 2, "second document"),
            ("prepare: 'a\n", 1, "quoted"),
            (&deep, 2, "nested"),
            (&many, 102, "more than 100"),
            (&" ".repeat(70_000), 1, "larger than"),
        ] {
            let error = ProjectFile::parse(text.as_bytes()).error.expect(text);
            assert!(
                error.line == line && error.cause.contains(words),
                "{text:.60}: {error}"
            );
        }
        assert_eq!(
            ProjectFile::parse(b"\nprepare: caf\xe9")
                .error
                .unwrap()
                .line,
            2
        );
    }
}
