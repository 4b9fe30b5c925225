//! `prune`: deletes old segments and records that.

use indicatif::HumanBytes;
use serde_json::json;

use super::{Context, Exit, Outcome, reading, values};
use crate::ledger;
use crate::render::words::local_time;
use crate::text::{Safe, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Delete the oldest segments whose records are all from before this date, time or age (90d), or
    /// today or yesterday
    #[arg(long, value_name = "DATE", value_parser = values::moment)]
    before: i64,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let on_bytes = reading::verifying(&context.places.layout());
    let pruning = ledger::prune(context.places.writer_options(), args.before, on_bytes)?;
    let out = &mut context.out;
    if context.json {
        out.json(&json!({ "records": pruning.records, "files": pruning.files }));
    } else if pruning.files.is_empty() {
        let before = local_time(args.before);
        writeln!(
            out,
            "Nothing to prune: no closed segment ends before {before}."
        );
    } else {
        let bytes = HumanBytes(pruning.files.iter().map(|file| file.bytes).sum());
        writeln!(
            out,
            "Deleted {} ({bytes}):",
            counted(pruning.records, "record")
        );
        let layout = context.places.layout();
        for file in &pruning.files {
            writeln!(
                out,
                "  {}",
                Safe(layout.folder().join(&file.name).display())
            );
        }
    }
    Ok(Exit::Clean)
}
