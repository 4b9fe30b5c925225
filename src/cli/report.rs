//! `report`: one HTML page.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::listing::FilterArgs;
use super::places::{Pins, full_path, path_option};
use super::{Context, Failure, Outcome, reading};
use crate::disk::{self, During};
use crate::query::{Recorded, Wanted};
use crate::render::html::{Options, Page, SIGNATURE};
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
    let options = Options {
        places: context.places.options.clone(),
        pins: pin_words(&args.pins),
        anchors: Vec::from_iter(path_option("--anchor-dir", args.pins.anchor_dir.as_deref())),
    };
    let source = context.places.source(args.pins)?;
    let (home, declared) = (&context.places.home, context.places.declared().0);
    let mut recorded = Recorded::new(&source, home, declared, Wanted::Nothing);
    let mut report = reading::read(&mut recorded);
    if let Some(fault) = report.fault.take_if(|fault| !fault.cause.is_damage()) {
        return Err(fault.into());
    }
    report.fault.iter().for_each(terminal::warn);
    let filter = args.scope.filter();
    filter.check_session(recorded.sessions())?;
    let bar = terminal::progress("reading sessions", 0);
    let reported = recorded.reported(&filter, args.reveal, &reading::shown_on(&bar))?;
    bar.finish_and_clear();
    reported.faults.iter().for_each(terminal::warn);
    let (status, page) = (report.status, Page::new(&report, &reported, &options));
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

/// `--checkpoint` and `--key`, as words for a shell.
fn pin_words(pins: &Pins) -> Vec<String> {
    let key = pins.key.as_ref().map(ToString::to_string);
    let files = pins.checkpoints.iter();
    (files.filter_map(|file| path_option("--checkpoint", Some(file))))
        .chain(path_option("--key", key.as_deref().map(Path::new)))
        .collect()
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
