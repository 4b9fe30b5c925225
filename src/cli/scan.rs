//! `scan`: turn summaries for DSH's stored sessions, with no ledger. It writes nothing.

use std::path::PathBuf;

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Value, json};

use super::listing::{self, Options};
use super::places::full_path;
use super::{Context, Exit, Failure, Outcome, reading};
use crate::assess::Assessed;
use crate::checks::DeclaredCheck;
use crate::digest::Digest;
use crate::dsh::logs::{Fault, Store, StoredLog};
use crate::query::{Filter, Item, Labels, ProjectPattern, Selection, Subject};
use crate::render::text::terminal;
use crate::render::words::record;
use crate::scan::{self, Scanned, ScannedTurn, Window};
use crate::summary::Check;

#[derive(clap::Args)]
pub struct Args {
    /// One stored log, or a folder of them [default: every session in DSH's home]
    #[arg(value_parser = full_path())]
    path: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let path = args.path.unwrap_or_else(|| context.places.home.sessions());
    let (declared, doubt) = context.places.declared();
    doubt.iter().for_each(terminal::warn);
    let mut filter = args.options.filter();
    // Which workspace a folder belongs to must not depend on the logs that `--since` and `-n` skip.
    if matches!(&filter.project, Some(ProjectPattern::Folder { above, .. }) if !above.is_empty()) {
        filter = filter.among(&Store::at(&path));
    }
    let mut scanner = Scanner {
        window: Window::at(&path),
        path,
        filter,
        declared,
        has_faults: doubt.is_some(),
    };
    let exit = match args.options.needs_every_turn(context.json) {
        true => list_at_the_end(&mut scanner, &args.options, context)?,
        false => list_as_they_come(&mut scanner, context)?,
    };
    Ok(match exit {
        Exit::Clean if scanner.has_faults => Exit::CannotTell,
        exit => exit,
    })
}

struct Scanner {
    path: PathBuf,
    window: Window,
    filter: Filter,
    declared: Vec<DeclaredCheck>,
    has_faults: bool,
}

impl Scanner {
    /// Takes in the logs that may have a turn from `time` on, as far as `--since` admits one.
    fn widen(&mut self, time: Option<i64>) {
        (self.window).widen(time.max(self.filter.since).unwrap_or(i64::MIN));
    }

    /// Warns of the files in the window that are no logs, and refuses a store without any, or one
    /// in which `--session` matches several.
    fn check_files(&mut self) -> Result<(), Failure> {
        let store = &self.window.store;
        (store.other_files.iter().chain(&store.unreadable)).for_each(terminal::warn);
        self.has_faults |= !store.unreadable.is_empty();
        if self.window.has_no_log() {
            let cause = format!("no stored session could be read at {}", self.path.display());
            return Err(Failure::cannot_tell(cause));
        }
        let sessions = store.logs.iter().map(|log| log.header.id_hash);
        Ok(self.filter.check_session(sessions)?)
    }

    /// Whoever prints must suspend the bar meanwhile.
    fn scan(&self, headers: &Labels, mut take: impl FnMut(Scanned, &ProgressBar)) {
        let bar = terminal::progress("scanning", 0);
        let is_wanted = |log: &StoredLog| self.filter.admits(&log.header.id_hash, headers);
        let progress = reading::shown_on(&bar);
        scan::scan(
            &self.window,
            &self.declared,
            is_wanted,
            &progress,
            |scanned| take(scanned, &bar),
        );
    }

    /// Selects among all the turns in the window.
    fn select(&self) -> (Selection, Labels, Vec<Fault>) {
        let store = &self.window.store;
        let (mut items, mut labels, mut faults) = (Vec::new(), labels_of(store), Vec::new());
        self.scan(&labels_of(store), |scanned, _| match scanned {
            Scanned::Turn(turn) => items.push((turn.family_time, take_text(*turn, &mut labels))),
            Scanned::Fault(fault) => faults.push(fault),
        });
        items.sort_by_key(|(time, _)| *time);
        let items = Vec::from_iter(items.into_iter().map(|(_, item)| item));
        (self.filter.select(&items, &labels), labels, faults)
    }
}

/// Keeps no turn once it is shown.
fn list_as_they_come(scanner: &mut Scanner, context: &mut Context) -> Outcome {
    scanner.widen(None);
    scanner.check_files()?;
    let headers = labels_of(&scanner.window.store);
    let (mut has_shown, mut has_faults) = (false, false);
    scanner.scan(&headers, |scanned, bar| {
        let turn = match scanned {
            Scanned::Turn(turn) => *turn,
            Scanned::Fault(fault) => {
                has_faults = true;
                return bar.suspend(|| terminal::warn(fault));
            }
        };
        let session = turn.ended.summary.session_id_hash;
        let mut labels = Labels::default();
        *labels.session_mut(session) = headers.session(&session).clone();
        let items = [take_text(turn, &mut labels)];
        let selection = scanner.filter.select(&items, &headers);
        has_shown |= !selection.shows_nothing();
        bar.suspend(|| {
            show(&selection, &labels, context);
            context.out.flush();
        });
    });
    scanner.has_faults |= has_faults;
    if !has_shown && !context.json {
        terminal::warn(record::NO_TURN_MATCHED);
    }
    Ok(Exit::Clean)
}

/// With `-n` it reads the latest logs, and more of them until no other can hold one of the last turns.
fn list_at_the_end(scanner: &mut Scanner, options: &Options, context: &mut Context) -> Outcome {
    let mut files = scanner.filter.limit.map(|_| 1);
    let (selection, labels, faults) = loop {
        let time = files.and_then(|count| scanner.window.time_of_last(count));
        scanner.widen(time);
        let found = scanner.select();
        if time <= scanner.filter.since
            || scanner.window.is_whole()
            || scanner.filter.cut_at(&found.0) >= time
        {
            break found;
        }
        files = Some(4 * scanner.window.store.logs.len().max(files.unwrap_or(0)));
    };
    scanner.check_files()?;
    faults.iter().for_each(terminal::warn);
    scanner.has_faults |= !faults.is_empty();
    show(&selection, &labels, context);
    options.judge(&selection, context)
}

fn labels_of(store: &Store) -> Labels {
    let mut labels = Labels::default();
    (store.logs.iter()).for_each(|log| labels.add_header(&log.header));
    labels
}

fn take_text(turn: ScannedTurn, labels: &mut Labels) -> Item {
    let (summary, texts) = (turn.ended.summary, turn.ended.checks);
    let label = labels.session_mut(summary.session_id_hash);
    (label.title, label.project) = (turn.title, turn.project);
    for (check, text) in summary.checks.iter().zip(texts) {
        labels.add_check(&summary.session_id_hash, check, text);
    }
    Subject::Turn(summary.into()).into()
}

fn show(selection: &Selection, labels: &Labels, context: &mut Context) {
    if !context.json {
        return listing::show(selection, labels, context);
    }
    let states = selection.shown_end_states().map(|state| {
        let checks = state
            .assessment
            .last_results()
            .into_iter()
            .map(Assessed::check);
        with_text(state, &state.session_id_hash, checks, labels)
    });
    let turns = selection.shown_items().filter_map(Item::summary);
    let turns = turns.map(|turn| with_text(turn, &turn.session_id_hash, &turn.checks, labels));
    states.chain(turns).for_each(|line| context.out.json(&line));
}

/// A summary or an end state, with what a ledger would not hold.
fn with_text<'a>(
    subject: &impl Serialize,
    session: &Digest,
    checks: impl IntoIterator<Item = &'a Check>,
    labels: &Labels,
) -> Value {
    let mut line = json!(subject);
    let label = labels.session(session);
    line["sessionId"] = json!(label.id);
    line["project"] = json!(label.project);
    line["title"] = json!(label.title);
    line["subagentOf"] = json!(label.parent);
    for (index, check) in checks.into_iter().enumerate() {
        let command = labels.check(session, check).map(|text| &*text.command);
        line["checks"][index]["command"] = json!(command);
    }
    line
}
