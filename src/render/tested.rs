//! What `tested` prints: lines for a terminal, a Markdown table, or JSON.

use std::collections::HashMap;

use gix::ObjectId;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::phrase::Phrase;
use super::text::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use super::text::turns::fit;
use super::{markdown, words};
use crate::assess::{Assessed, CodeStatus, Policy};
use crate::checks::{Category, Counts, Scope, Status};
use crate::digest::Digest;
use crate::identifier::MaybeKnown;
use crate::query::{Tested, TestedCheck};
use crate::summary::{Check, Flag, KnownBy};
use crate::text::Safe;
use crate::tree::Difference;
use crate::workspace::Commit;

const SUBJECT_COLUMNS: usize = 32;
const COMMAND_COLUMNS: usize = 48;
const SHORT_ID_DIGITS: usize = 7;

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
    /// The command that runs what these files lack.
    #[serde(skip)]
    run_command: String,
    /// By `invocationHash`, the commands that stand in the place of a runner such as `npm-script`.
    #[serde(skip)]
    pub commands: HashMap<Digest, String>,
}

impl Answer {
    /// `hashes` are the `treeHash` and the `filesHash`.
    pub fn new(
        commit: Option<Commit>,
        hashes: Option<(Digest, Digest)>,
        tested: Tested,
        policy: &Policy,
    ) -> Self {
        let run = words::run_command(policy, commit.as_ref().map(|it| short_id(it.id)));
        let (tree_hash, files_hash) = hashes.unzip();
        let (commit, subject) = commit.map(|it| (it.id.to_string(), it.subject)).unzip();
        Self {
            commit,
            subject,
            tree_hash,
            files_hash,
            reasons: tested.shortfalls.iter().map(words::shortfall).collect(),
            next_step: (tested.shortfalls.first()).and_then(|it| words::remedy_for_files(it, &run)),
            run_command: run,
            commands: HashMap::new(),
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
            let names = words::some_files(files);
            let reason = format!("the work tree has passed, but the commit {verb} {names}");
            self.reasons.push(reason);
            self.next_step = Some(format!(
                "commit those files as they are, or test this commit's own with `{}`",
                self.run_command
            ));
        }
    }

    pub fn set_passed_ancestor(&mut self, id: ObjectId, differences: &[Difference]) {
        self.changed_files = differences.iter().map(path_of).collect();
        let (short, names) = (short_id(id), words::some_files(&self.changed_files));
        self.reasons
            .push(format!("{short} has passed; changed since: {names}"));
        self.passed_ancestor = Some(id.to_string());
    }

    pub fn set_changed_since_pass(&mut self, differences: &[Difference]) {
        self.changed_files = differences.iter().map(path_of).collect();
        (self.reasons).push(format!(
            "changed since the pass: {}",
            words::some_files(&self.changed_files)
        ));
    }

    /// The declared checks were to be run, and gave no result for this cause, which says what to do.
    pub fn set_trouble(&mut self, cause: String, has_run: bool) {
        if !has_run {
            self.tested.status = CodeStatus::CannotTell;
        }
        (self.reasons, self.next_step) = (vec![cause], None);
    }

    pub fn short_id(&self) -> &str {
        (self.commit.as_ref()).map_or("work tree", |id| &id[..SHORT_ID_DIGITS])
    }

    fn checks(&self) -> Vec<String> {
        let named = |it: &TestedCheck| check(it, self.commands.get(&it.check.invocation_hash));
        let mut checks = Vec::from_iter(self.tested.checks.iter().map(named));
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

pub fn short_id(id: ObjectId) -> String {
    id.to_hex_with_len(SHORT_ID_DIGITS).to_string()
}

fn path_of(difference: &Difference) -> String {
    String::from_utf8_lossy(&difference.path).into_owned()
}

/// What a flag means for a set of files, of which only a build can be stale.
pub fn flag_of_code(flag: &MaybeKnown<Flag>) -> Phrase {
    match *flag == Flag::Stale {
        true => words::stale([Category::Build]),
        false => words::flag(flag),
    }
}

fn check(tested: &TestedCheck, command: Option<&String>) -> String {
    let command = command.map(|command| fit(command, COMMAND_COLUMNS));
    let (check, how) = (&tested.check, known_by(&tested.known_by.into()));
    format!("{}, {how}", of_check(check, command.as_deref()))
}

fn of_check(check: &Check, command: Option<&str>) -> String {
    let (name, status) = (
        command.unwrap_or(check.runner.as_str()),
        check.counts_as().into(),
    );
    result(&check.category, name, &check.scope, &status, check.counts)
}

/// A run that has just ended, as in `succeeded: test: pytest, full, 42 passed, 0 skipped`.
pub fn of_run(run: &Assessed) -> String {
    let check = run.check();
    let reason = check
        .reason
        .as_ref()
        .and_then(MaybeKnown::known)
        .map(words::reason);
    let reason = reason
        .map(|(english, _)| format!(" ({english})"))
        .unwrap_or_default();
    // `result` names the status only where no counts stand in for it.
    match run.is(Status::Succeeded) || run.is(Status::Failed) && check.counts.is_some() {
        true => format!("{}: {}{reason}", check.status, of_check(check, None)),
        false => format!("{}{reason}", of_check(check, None)),
    }
}

pub fn known_by(how: &MaybeKnown<KnownBy>) -> String {
    match how {
        MaybeKnown::Known(KnownBy::Observed) => "observed in DSH".into(),
        MaybeKnown::Known(KnownBy::WorkTree) => "run in the work tree".into(),
        MaybeKnown::Known(KnownBy::FreshCheckout) => "run in a fresh checkout".into(),
        MaybeKnown::Unknown(word) => word.to_string(),
    }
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
    let lines =
        |lines: Vec<String>| Vec::from_iter(lines.iter().map(|it| markdown::cell(it))).join("<br>");
    for answer in answers {
        writeln!(
            out,
            "| {} | {} | **{}** | {} | {} |",
            answer.short_id(),
            markdown::cell(answer.subject.as_deref().unwrap_or_default()),
            answer.tested.status,
            lines(answer.checks()),
            lines(answer.remarks().collect()),
        );
    }
}
