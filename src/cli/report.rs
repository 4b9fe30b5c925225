//! `report`: one HTML page.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::ZonedDateTime;
use serde_json::json;

use super::listing::FilterArgs;
use super::places::{Pins, full_path};
use super::{Context, Failure, Outcome, reading};
use crate::disk::{self, During};
use crate::ledger::record::now_ms;
use crate::query::{Filter, Recorded, Wanted};
use crate::render::html::{Page, PageOptions, SIGNATURE};
use crate::render::text::terminal;
use crate::text::{Safe, counted};

/// A report's signature lies within this many bytes of its start.
const HEAD_BYTES: u64 = 512;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write. Only an earlier report is overwritten
    #[arg(long, value_name = "FILE", value_parser = full_path())]
    out: PathBuf,
    /// Include projects, titles and commands from DSH's own logs, in plain text
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    scope: FilterArgs,
    #[command(flatten)]
    pins: Pins,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    check_target(&args.out)?;
    let source = context.places.source(args.pins)?;
    let wanted = if args.reveal {
        Wanted::Text
    } else {
        Wanted::Nothing
    };
    let (home, declared) = (&context.places.home, context.places.declared().0);
    let mut recorded = Recorded::new(&source, home, declared, wanted);
    let mut report = reading::read(&mut recorded);
    if let Some(fault) = report.fault.take_if(|fault| !fault.cause.is_damage()) {
        return Err(fault.into());
    }
    report.fault.iter().for_each(terminal::warn);
    let filter = args.scope.filter();
    filter.check_session(recorded.sessions())?;
    let at_any_time = Filter {
        since: None,
        ..filter.clone()
    };
    let history = (filter.since.map(|_| recorded.select_all(&at_any_time))).transpose()?;
    let (selection, labels) = reading::select(&mut recorded, &filter)?;
    let options = PageOptions {
        filter: &filter,
        labels,
        is_revealed: args.reveal,
        now: now_ms(),
        zone: ZonedDateTime::now().strftime("%:z").to_string(),
    };
    let history = history.as_ref().unwrap_or(&selection);
    let (status, page) = (
        report.status,
        Page::new(&report, &selection, history, &options),
    );
    write_privately(&args.out, &page.to_html())?;

    let (file, turns) = (args.out.display(), page.turn_count());
    if context.json {
        let file = file.to_string();
        (context.out).json(&json!({ "file": file, "status": status, "turns": turns }));
    } else {
        let (turns, status) = (counted(turns as u64, "turn"), status);
        writeln!(context.out, "{turns}, ledger {status}: {}", Safe(file));
    }
    Ok(status.into())
}

/// A slip of the hand must not cost the ledger, its secret or any other file.
fn check_target(path: &Path) -> Result<(), Failure> {
    disk::check_output(path)?;
    let Some(file) = disk::optional(disk::open(path))? else {
        return Ok(());
    };
    let head = disk::read_at(&file, path, 0, HEAD_BYTES)?;
    if head.is_empty() || String::from_utf8_lossy(&head).contains(SIGNATURE) {
        return Ok(());
    }
    Err(Failure::cannot_tell(format!(
        "{} exists and is not a report; choose another name",
        path.display()
    )))
}

/// The file is new, so its mode is 0600 whatever an earlier report had.
fn write_privately(path: &Path, html: &str) -> disk::Result<()> {
    let folder = disk::folder_of(path);
    disk::create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).during("create", path)?;
    file.write_all(html.as_bytes()).during("write to", path)?;
    let persisted = file.into_temp_path().persist(path);
    persisted.map_err(|it| it.error).during("create", path)
}
