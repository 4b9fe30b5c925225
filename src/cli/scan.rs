//! `scan`: turn summaries for DSH's stored sessions, with no ledger. It writes nothing.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Value, json};

use super::listing::{self, Options};
use super::places::{Declared, full_path};
use super::{Context, Exit, Failure, Outcome, reading};
use crate::checks::DeclaredCheck;
use crate::digest::Digest;
use crate::dsh::logs::{Store, StoredLog};
use crate::query::{Filter, Item, Labels, Selection};
use crate::render::text::terminal;
use crate::scan::{self, Scanned, ScannedTurn};
use crate::turn::Check;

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
    let mut scanner = Scanner::new(&path, args.options.filter(), context.places.declared())?;
    let exit = match args.options.needs_every_turn() {
        true => list_at_the_end(&mut scanner, &args.options, context)?,
        false => list_as_they_come(&mut scanner, context),
    };
    Ok(match exit {
        Exit::Clean if scanner.has_faults => Exit::CannotTell,
        exit => exit,
    })
}

struct Scanner {
    store: Store,
    filter: Filter,
    declared: Vec<DeclaredCheck>,
    /// What the logs' headers say.
    headers: Labels,
    has_faults: bool,
}

impl Scanner {
    fn new(path: &Path, filter: Filter, (declared, doubt): Declared) -> Result<Self, Failure> {
        doubt.iter().for_each(terminal::warn);
        let store = Store::at(path);
        (store.other_files.iter().chain(&store.unreadable)).for_each(terminal::warn);
        if store.logs.is_empty() {
            let cause = format!("no stored session could be read at {}", path.display());
            return Err(Failure::cannot_tell(cause));
        }
        Ok(Self {
            has_faults: !store.unreadable.is_empty() || doubt.is_some(),
            declared,
            headers: labels_of(&store),
            store,
            filter,
        })
    }

    /// Returns whether a log was damaged. Whoever prints a turn must suspend the bar meanwhile.
    fn each_turn(&self, mut take: impl FnMut(ScannedTurn, &ProgressBar)) -> bool {
        let bar = terminal::progress("scanning", 0);
        let is_wanted = |log: &StoredLog| self.filter.admits(&log.header.id_hash, &self.headers);
        let mut has_faults = false;
        let visit = |scanned| match scanned {
            Scanned::Turn(turn) => take(*turn, &bar),
            Scanned::Fault(fault) => {
                has_faults = true;
                bar.suspend(|| terminal::warn(fault));
            }
        };
        scan::scan(
            &self.store,
            &self.declared,
            is_wanted,
            &reading::shown_on(&bar),
            visit,
        );
        has_faults
    }
}

/// Keeps no turn once it is shown.
fn list_as_they_come(scanner: &mut Scanner, context: &mut Context) -> Exit {
    let mut shown = 0;
    scanner.has_faults |= scanner.each_turn(|turn, bar| {
        let session = turn.summary.session_id_hash;
        let mut labels = Labels::default();
        *labels.session_mut(session) = scanner.headers.session(&session).clone();
        let items = [take_text(turn, &mut labels)];
        let selection = scanner.filter.select(&items, &scanner.headers);
        bar.suspend(|| {
            shown += show(&selection, &labels, context);
            context.out.flush();
        });
    });
    if shown == 0 && !context.json {
        terminal::warn("no turn matched");
    }
    Exit::Clean
}

fn list_at_the_end(scanner: &mut Scanner, options: &Options, context: &mut Context) -> Outcome {
    let (mut items, mut labels) = (Vec::new(), labels_of(&scanner.store));
    scanner.has_faults |=
        scanner.each_turn(|turn, _| items.push((turn.family_time, take_text(turn, &mut labels))));
    items.sort_by_key(|(time, _)| *time);
    let items = Vec::from_iter(items.into_iter().map(|(_, item)| item));
    let selection = scanner.filter.select(&items, &labels);
    let shown = show(&selection, &labels, context);
    options.judge(&selection, shown, context)
}

fn labels_of(store: &Store) -> Labels {
    let mut labels = Labels::default();
    (store.logs.iter()).for_each(|log| labels.add_header(&log.header));
    labels
}

fn take_text(turn: ScannedTurn, labels: &mut Labels) -> Item {
    let label = labels.session_mut(turn.summary.session_id_hash);
    label.title = turn.session.title;
    label.project = turn.session.project;
    labels.add_checks(&turn.summary, turn.checks);
    turn.summary.into()
}

fn show(selection: &Selection<'_>, labels: &Labels, context: &mut Context) -> usize {
    if !context.json {
        return listing::show(selection, labels, context);
    }
    let states = selection.shown_end_states().map(|state| {
        let checks = state.checks.iter().map(|result| &result.check);
        with_text(state, &state.session_id_hash, checks, labels)
    });
    let turns = selection.shown_items().filter_map(Item::summary);
    let turns = turns.map(|turn| with_text(turn, &turn.session_id_hash, &turn.checks, labels));
    let lines = states.chain(turns);
    lines.map(|line| context.out.json(&line)).count()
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
