//! What `tested` prints: lines for a terminal, a Markdown table, or JSON.

use gix::ObjectId;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::phrase::Phrase;
use super::text::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use super::text::turns::fit;
use super::words;
use crate::assess::CodeStatus;
use crate::checks::{Category, Counts, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::query::{Tested, TestedCheck};
use crate::summary::Flag;
use crate::text::{Safe, counted};
use crate::tree::Difference;
use crate::workspace::Commit;

const SUBJECT_COLUMNS: usize = 32;
const SHORT_ID_DIGITS: usize = 7;
/// How many files a reason names. JSON has all.
const MAX_NAMED: usize = 10;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "tested", rename_all = "camelCase")]
pub struct Answer {
    /// Both are `None` for the work tree.
    commit: Option<String>,
    subject: Option<String>,
    tree_hash: Option<Digest>,
    files_hash: Option<Digest>,
    #[serde(flatten)]
    pub tested: Tested,
    /// Why the code has not passed.
    pub reasons: Vec<String>,
    /// What would settle the first of those reasons.
    pub next_step: Option<String>,
    /// Where the work tree has passed and the commit has not: what only the work tree has, and what
    /// else differs.
    missing_files: Vec<String>,
    differing_files: Vec<String>,
    /// Otherwise, the nearest commit on the way here that has passed.
    passed_ancestor: Option<String>,
    /// The files that differ from that commit, or from the files of a pass that were not committed.
    changed_files: Vec<String>,
}

impl Answer {
    /// `hashes` are the `treeHash` and the `filesHash`.
    pub fn new(commit: Option<Commit>, hashes: Option<(Digest, Digest)>, tested: Tested) -> Self {
        let (tree_hash, files_hash) = hashes.unzip();
        let (commit, subject) = commit.map(|it| (it.id.to_string(), it.subject)).unzip();
        Self {
            commit,
            subject,
            tree_hash,
            files_hash,
            reasons: tested.shortfalls.iter().map(words::shortfall).collect(),
            next_step: tested.shortfalls.first().and_then(words::remedy),
            tested,
            missing_files: Vec::new(),
            differing_files: Vec::new(),
            passed_ancestor: None,
            changed_files: Vec::new(),
        }
    }

    /// From the commit to a work tree that has passed.
    pub fn set_differences(&mut self, differences: &[Difference]) {
        for difference in differences {
            let files = match difference.old {
                None => &mut self.missing_files,
                Some(_) => &mut self.differing_files,
            };
            files.push(path_of(difference));
        }
        let lists = [
            ("lacks", &self.missing_files),
            ("differs in", &self.differing_files),
        ];
        for (verb, files) in lists.into_iter().filter(|(_, files)| !files.is_empty()) {
            let names = some_of(files);
            let reason = format!("the work tree has passed, but the commit {verb} {names}");
            self.reasons.push(reason);
            self.next_step =
                Some("commit those files as they are, or test this commit's own".into());
        }
    }

    pub fn set_passed_ancestor(&mut self, id: ObjectId, differences: &[Difference]) {
        self.changed_files = differences.iter().map(path_of).collect();
        let (short, names) = (
            id.to_hex_with_len(SHORT_ID_DIGITS),
            some_of(&self.changed_files),
        );
        self.reasons
            .push(format!("{short} has passed; changed since: {names}"));
        self.passed_ancestor = Some(id.to_string());
    }

    pub fn set_changed_since_pass(&mut self, differences: &[Difference]) {
        self.changed_files = differences.iter().map(path_of).collect();
        (self.reasons).push(format!(
            "changed since the pass: {}",
            some_of(&self.changed_files)
        ));
    }

    pub fn short_id(&self) -> &str {
        (self.commit.as_ref()).map_or("work tree", |id| &id[..SHORT_ID_DIGITS])
    }

    fn checks(&self) -> Vec<String> {
        let mut checks = Vec::from_iter(self.tested.checks.iter().map(check));
        checks.dedup();
        checks
    }

    /// The reasons, and the flags that they do not tell of.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let is_told = |flag: &&_| {
            **flag == Flag::Failed
                || self.tested.status == CodeStatus::CannotTell
                    && (**flag == Flag::Inconclusive || **flag == Flag::Unresolved)
        };
        let flags = self.tested.flags.iter().filter(move |flag| !is_told(flag));
        let flags = flags.map(|flag| format!("{flag}: {}", flag_of_code(flag)));
        self.reasons.iter().cloned().chain(flags)
    }
}

fn path_of(difference: &Difference) -> String {
    String::from_utf8_lossy(&difference.path).into_owned()
}

fn some_of(files: &[String]) -> String {
    let mut names = files[..files.len().min(MAX_NAMED)].join(", ");
    if let more @ 1.. = files.len().saturating_sub(MAX_NAMED) {
        names += &format!(" and {}", counted(more as u64, "other file"));
    }
    names
}

/// What a flag means for a set of files, of which only a build can be stale.
pub fn flag_of_code(flag: &MaybeKnown<Flag>) -> Phrase {
    match *flag == Flag::Stale {
        true => words::stale([Category::Build]),
        false => words::flag(flag),
    }
}

fn check(TestedCheck { check, .. }: &TestedCheck) -> String {
    let (runner, status) = (check.runner.as_str(), check.counts_as().into());
    result(&check.category, runner, &check.scope, &status, check.counts)
}

/// As in `test: pytest, full, 42 passed, 0 skipped`.
pub fn result(
    category: &MaybeKnown<Category>,
    runner: &str,
    scope: &MaybeKnown<Scope>,
    status: &MaybeKnown<Status>,
    counts: Option<Counts>,
) -> String {
    let is_test = *category == Category::Test;
    let mut parts = vec![format!("{category}: {runner}")];
    parts.extend(is_test.then(|| scope.to_string()));
    match counts.filter(|_| is_test) {
        Some(counts) if *status == Status::Succeeded || *status == Status::Failed => {
            parts.extend((counts.failed > 0).then(|| format!("{} failed", counts.failed)));
            parts.push(format!(
                "{} passed, {} skipped",
                counts.passed, counts.skipped
            ));
        }
        _ if *status == Status::Succeeded => {}
        _ => parts.push(status.to_string()),
    }
    parts.join(", ")
}

pub fn text(answers: &[Answer], out: &mut Terminal) {
    let subject = |it: &Answer| fit(it.subject.as_deref().unwrap_or_default(), SUBJECT_COLUMNS);
    let columns = answers.iter().map(|it| subject(it).width()).max();
    for answer in answers {
        let (status, subject) = (answer.tested.status, subject(answer));
        let style = match status {
            CodeStatus::Passed => GOOD,
            CodeStatus::Failed => BAD,
            CodeStatus::Untested | CodeStatus::CannotTell => DOUBTFUL,
        };
        write!(out, "{}  ", answer.short_id());
        if let Some(columns @ 1..) = columns {
            write!(out, "{subject}{:1$}  ", "", columns - subject.width());
        }
        write!(out, "{style}{status}{style:#}");
        let checks = answer.checks().join(" · ");
        if !checks.is_empty() {
            write!(
                out,
                "{:1$} {checks}",
                "",
                8_usize.saturating_sub(status.to_string().len())
            );
        }
        writeln!(out);
        // In a range, most commits were never meant to be tested on their own.
        if std::ptr::eq(answer, &answers[0]) || !checks.is_empty() || status != CodeStatus::Untested
        {
            (answer.remarks())
                .for_each(|it| writeln!(out, "  {DOUBTFUL}!{DOUBTFUL:#} {}", Safe(it)));
        }
        if let Some(next) = answer
            .next_step
            .as_ref()
            .filter(|_| std::ptr::eq(answer, &answers[0]))
        {
            writeln!(out, "  next: {next}");
        }
    }
}

pub fn markdown(answers: &[Answer], out: &mut Terminal) {
    writeln!(
        out,
        "| Commit | Subject | Status | Checks | Notes |\n|---|---|---|---|---|"
    );
    let lines = |lines: Vec<String>| Vec::from_iter(lines.iter().map(|it| escape(it))).join("<br>");
    for answer in answers {
        writeln!(
            out,
            "| {} | {} | **{}** | {} | {} |",
            answer.short_id(),
            escape(answer.subject.as_deref().unwrap_or_default()),
            answer.tested.status,
            lines(answer.checks()),
            lines(answer.remarks().collect()),
        );
    }
}

/// Keeps a text from being read as markup, a link or the end of a cell.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in Safe(text).to_string().chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '@' | '!' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", r"\://").replace("www.", r"www\.")
}
