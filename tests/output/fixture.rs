//! Loads the recorded runs in `fixtures/`. `docs/development.md` describes the file format.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use dsh_receipts::internal::checks::output::{Kind, Outcome, Streams, View, overall, read};

#[derive(Debug)]
pub struct Run {
    /// The file's stem and the run's name, as in `pytest/quiet`.
    pub name: String,
    pub command: String,
    pub kind: Kind,
    /// `None` where the output does not tell.
    pub expected: Option<Outcome>,
    /// `None` for output that was written from a tool's source.
    pub exit: Option<i32>,
    lines: Vec<(Streams, String)>,
}

pub static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/output/fixtures");
    let mut runs = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let tool = path.file_stem().unwrap().to_str().unwrap();
        let text = format!("\n{}", fs::read_to_string(&path).unwrap());
        runs.extend(
            text.split("\n=== ")
                .skip(1)
                .map(|run| Run::parse(tool, run)),
        );
    }
    assert!(!runs.is_empty());
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    runs
});

impl Run {
    fn parse(tool: &str, text: &str) -> Self {
        let mut lines = text.lines();
        let header: Vec<_> = lines
            .next()
            .unwrap()
            .split([' ', ':', ','])
            .filter(|word| !word.is_empty())
            .collect();
        let [name, kind, expected, _, exit] = header[..] else {
            panic!("bad header in {tool}: {header:?}");
        };
        Self {
            name: format!("{tool}/{name}"),
            command: lines
                .clone()
                .find_map(|line| line.strip_prefix("$ "))
                .unwrap_or_default()
                .to_owned(),
            kind: match kind {
                "test" => Kind::Test,
                "typecheck" => Kind::Typecheck,
                "lint" => Kind::Lint,
                "build" => Kind::Build,
                _ => panic!("bad kind in {tool}/{name}"),
            },
            expected: match expected {
                "passed" => Some(Outcome::Passed),
                "failed" => Some(Outcome::Failed),
                "no-tests" => Some(Outcome::NoTests),
                "unknown" => None,
                _ => panic!("bad outcome in {tool}/{name}"),
            },
            exit: exit.parse().ok(),
            lines: lines.filter_map(output_line).collect(),
        }
    }

    /// What the run wrote to `streams`, in order.
    pub fn text(&self, streams: Streams) -> String {
        self.lines
            .iter()
            .filter(|(stream, _)| streams == Streams::Both || streams == *stream)
            .flat_map(|(_, line)| [line, "\n"])
            .collect()
    }

    pub fn passed(&self) -> bool {
        self.expected == Some(Outcome::Passed)
    }

    pub fn outcome(&self, text: &str, view: View) -> Option<Outcome> {
        overall(&read(text), self.kind, view)
    }
}

fn output_line(line: &str) -> Option<(Streams, String)> {
    let stream = match line.chars().next()? {
        '|' => Streams::Stdout,
        '!' => Streams::Stderr,
        _ => return None,
    };
    let text = line.get(2..).unwrap_or("");
    Some((
        stream,
        text.replace('␛', "\x1b")
            .replace('␍', "\r")
            .replace('␇', "\x07"),
    ))
}

/// The text from the start of each line to its end, longest first.
pub fn tails(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices('\n').map(|(index, _)| index + 1);
    [0].into_iter().chain(starts).map(|start| &text[start..])
}

/// What `tail -n count` leaves of the text, and whether that is all of it.
pub fn last_lines(text: &str, count: usize) -> (&str, View) {
    let lines = text.lines().count();
    let view = if lines < count {
        View::Whole
    } else {
        View::Tail
    };
    (tails(text).nth(lines.saturating_sub(count)).unwrap(), view)
}
