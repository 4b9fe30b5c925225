//! Scores the shell analysis, and the keyword rules beside it, on a file of labelled commands.
//!
//! `cargo run --example evaluate -- FILE [--misses]`

#[path = "../tests/checks/labelled.rs"]
mod labelled;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use labelled::{Ratio, Score, TARGET};

/// Exit status: 0 all targets met, 1 a target missed, 2 a bad file.
#[derive(Parser)]
struct Args {
    /// JSON Lines of {"tool": "bash" | "pwsh", "command", "categories", "masked"}
    file: PathBuf,
    /// List the commands on which the analysis and the labels differ
    #[arg(long)]
    misses: bool,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let rows = match labelled::read(&args.file) {
        Ok(rows) => rows,
        Err(error) => {
            eprintln!("evaluate: {error}");
            return ExitCode::from(2);
        }
    };
    let analysis = Score::of(&rows, labelled::by_analysis);
    let keywords = Score::of(&rows, labelled::by_keywords);
    if args.misses {
        analysis.misses.iter().for_each(|miss| println!("{miss}"));
    }
    println!("{} commands; the target is {}%", rows.len(), TARGET * 100.0);
    println!("{:<16}{:<20}{:<20}masked", "", "precision", "recall");
    for (name, score) in [("shell analysis", &analysis), ("keyword rules", &keywords)] {
        let [precision, recall, masked] = score.ratios().map(|ratio| ratio.to_string());
        println!("{name:<16}{precision:<20}{recall:<20}{masked}");
    }
    ExitCode::from(u8::from(
        analysis.ratios().into_iter().any(Ratio::misses_target),
    ))
}
