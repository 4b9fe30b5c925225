//! The options, output and exit status that `log` and `scan` share.

use std::io;
use std::path::Path;

use super::{Context, Exit, Failure, Outcome, values};
use crate::assess::{Policy, Shortfall};
use crate::checks::{Category, Directory};
use crate::query::{
    Filter, Gate, Hole, Item, Labels, ProjectPattern, Ruling, Selection, SessionPattern, Unrecorded,
};
use crate::render::text::terminal;
use crate::render::text::turns::Blocks;
use crate::render::words::{self, local_time, record};
use crate::summary::Flag;
use crate::workspace;

/// How many unrecorded sessions and unreadable logs a gate names.
const MAX_NAMED: usize = 5;

/// Which sessions and turns a command is about.
#[derive(clap::Args)]
pub struct FilterArgs {
    /// One session and its subagents: its id, its sessionIdHash, or the digits that `log` shows
    #[arg(long, value_name = "ID")]
    session: Option<SessionPattern>,
    /// Sessions in a folder of this name, or at or below this path, or else in the workspace around it
    #[arg(long, value_name = "NAME|PATH", value_parser = project)]
    project: Option<ProjectPattern>,
    /// Turns that ended since today, yesterday, a date (2026-03-01), a time (2026-03-01T14:00) or an
    /// age (12h, 30d)
    #[arg(long, value_name = "WHEN", value_parser = values::moment)]
    since: Option<i64>,
}

#[derive(clap::Args)]
#[command(mut_group("PartArgs", |flags| flags.requires("require")))]
pub struct Options {
    #[command(flatten)]
    scope: FilterArgs,
    /// Show only what has a flag, and mark the flags that a later turn settled
    #[arg(long)]
    flagged: bool,
    /// Only the last N turns, or with --final the last N sessions
    #[arg(short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show where each session ended: every check's last result, and whether it is stale
    #[arg(long = "final")]
    is_final: bool,
    /// Exit 1 on any of these: failed, inconclusive, unresolved, stale, unchecked-edits,
    /// tests-changed, flaky, cut-off, incomplete, or any
    #[arg(long, value_name = "FLAGS", value_delimiter = ',', value_parser = values::flags)]
    fail_on: Vec<&'static [Flag]>,
    /// Exit 1 unless each session ends with a whole suite passed, in each of these categories: test,
    /// typecheck, lint, build, check
    #[arg(long, value_name = "CATEGORY", value_delimiter = ',', value_parser = values::one_of::<Category>)]
    require: Vec<Category>,
    #[command(flatten)]
    part: PartArgs,
}

#[derive(clap::Args, Clone)]
pub struct PartArgs {
    /// Accept a run of a part of the suite
    #[arg(long)]
    partial: bool,
    /// Accept only a run of the whole suite, also after --partial. This is the default
    #[arg(long)]
    full: bool,
}

impl PartArgs {
    pub fn is_accepted(&self) -> bool {
        self.partial && !self.full
    }
}

/// One word is a name, and anything else a path.
fn project(text: &str) -> io::Result<ProjectPattern> {
    if !text.contains(['/', '\\']) && !matches!(text, "." | "..") {
        return Ok(ProjectPattern::Name(text.to_owned()));
    }
    // The path may be another system's, such as `C:\shop`, so it is joined as text.
    let mut folder = Directory::default();
    if Path::new(text).is_relative() {
        folder = folder.join(&values::absolute(".")?.to_string_lossy());
    }
    let folder = folder.join(text);
    let path = folder.known().map(Path::new).filter(|it| it.is_dir());
    let above = path.map(workspaces_above).unwrap_or_default();
    Ok(ProjectPattern::Folder { folder, above })
}

/// The folders that may be the workspace which `path` is a part of, nearest first. A session beyond its
/// git work tree, in the user's home or further up is about more than one project.
fn workspaces_above(path: &Path) -> Vec<Directory> {
    let home = std::env::home_dir().unwrap_or_default();
    let homes = [dunce::canonicalize(&home).unwrap_or_default(), home];
    let root = workspace::root_of(path);
    let is_one_project = |folder: &&Path| {
        folder.parent().is_some()
            && !homes.iter().any(|home| home.starts_with(folder))
            && root.is_none_or(|root| folder.starts_with(root))
    };
    (path.ancestors().skip(1).take_while(is_one_project))
        .map(|folder| Directory::default().join(&folder.to_string_lossy()))
        .collect()
}

impl FilterArgs {
    pub fn filter(&self) -> Filter {
        Filter {
            session: self.session.clone(),
            project: self.project.clone(),
            since: self.since,
            ..Filter::default()
        }
    }
}

impl Options {
    pub fn filter(&self) -> Filter {
        Filter {
            only_flagged: self.flagged,
            limit: self.limit,
            is_final: self.is_final,
            is_gated: self.gate().is_set(),
            ..self.scope.filter()
        }
    }

    /// False when each turn can be shown as soon as it is known.
    pub fn needs_every_turn(&self, is_json: bool) -> bool {
        let marks_settled = self.flagged && !is_json;
        self.limit.is_some() || self.is_final || self.gate().is_set() || marks_settled
    }

    pub fn gate(&self) -> Gate {
        Gate {
            fail_on: self.fail_on.concat(),
            policy: Policy {
                require: self.require.clone(),
                accepts_partial: self.part.is_accepted(),
                is_about_files: false,
                needs_fresh_checkout: false,
            },
        }
    }

    /// Applies `--fail-on` and `--require` to what was selected and shown.
    pub fn judge(&self, selection: &Selection, context: &mut Context) -> Outcome {
        context.out.flush();
        if let Some(fault) = selection.unrecorded.not_compared.first() {
            terminal::warn(format!(
                "the gate takes the ledger's word where DSH's sessions cannot be compared: {fault}"
            ));
        }
        match self.gate().judge(selection) {
            Ruling::LedgerIsBehind => return Err(refuse_for(&selection.unrecorded, context)),
            Ruling::NothingToJudge => return Err(Failure::cannot_tell(words::NOTHING_TO_JUDGE)),
            Ruling::Unsigned => {
                let why = words::shortfall(&Shortfall::Unsigned);
                return Err(Failure::cannot_tell(format!(
                    "nothing was found, but {why}"
                )));
            }
            Ruling::Unread(findings) => {
                findings.iter().map(words::finding).for_each(terminal::warn);
                return Ok(Exit::CannotTell);
            }
            Ruling::Found(findings) => {
                findings.iter().map(words::finding).for_each(terminal::warn);
                return Ok(Exit::Finding);
            }
            Ruling::NothingFound if context.json || !selection.shows_nothing() => {}
            Ruling::NothingFound if selection.items.is_empty() => {
                terminal::warn(record::NO_TURN_MATCHED)
            }
            Ruling::NothingFound => terminal::warn(record::NOTHING_FLAGGED),
        }
        Ok(Exit::Clean)
    }
}

/// Names what the ledger lacks, the latest last.
fn refuse_for(unrecorded: &Unrecorded, context: &Context) -> Failure {
    let Unrecorded { turns, faults, .. } = unrecorded;
    (faults.iter().take(MAX_NAMED)).for_each(terminal::warn);
    if turns.is_empty() {
        return Failure::cannot_tell(record::LOGS_UNREADABLE);
    }
    let named = &turns[turns.len().saturating_sub(MAX_NAMED)..];
    named
        .iter()
        .map(record::unrecorded)
        .for_each(terminal::warn);
    Failure::cannot_tell(record::lacks_turns(&context.places.ledger, turns.len()))
}

/// Prints blocks, or the end states as JSON Lines. Each command has its own JSON for turns.
pub fn show(selection: &Selection, labels: &Labels, context: &mut Context) {
    let out = &mut context.out;
    if context.json {
        (selection.shown_end_states()).for_each(|state| out.json(state));
        (selection.shown_items().filter_map(Item::hole)).for_each(warn_of_hole);
    } else {
        let mut blocks = Blocks { out, labels };
        (selection.shown_end_states()).for_each(|state| blocks.end_state(state));
        selection.shown_items().for_each(|item| blocks.item(item));
    }
}

/// On stderr, so that a program can take every line of stdout for a summary.
pub fn warn_of_hole(hole: &Hole) {
    let (time, what) = (local_time(hole.time), words::hole(hole));
    let sessions = words::sessions_of(hole).map(|sessions| format!(" ({sessions})"));
    terminal::warn(format!(
        "hole in the record at {time}: {what}{}",
        sessions.unwrap_or_default()
    ));
}
