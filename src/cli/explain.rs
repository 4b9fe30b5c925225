//! `explain`: the checks in one command line, read without running it.

use super::{Context, Exit, Outcome, values};
use crate::checks::{self, Lifetime};
use crate::render::text::terminal;
use crate::shell::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// The command line, as one quoted argument. It is never run
    command: String,
    /// The command line's language: bash or pwsh
    #[arg(long, default_value = "bash", value_parser = values::one_of::<Shell>)]
    shell: Shell,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    let (declared, doubt) = context.places.declared();
    let analysis = checks::analyze_with(&args.command, args.shell, Lifetime::Fresh, &declared);
    let explained = analysis.explain();
    if context.json {
        context.out.json(&explained);
    } else {
        for check in &explained {
            let exit_code = if check.masked {
                "masked: it can fail while the line exits 0"
            } else {
                "not masked"
            };
            writeln!(
                context.out,
                "{:<10} {:<16} {exit_code}",
                check.category, check.runner
            );
        }
        if explained.is_empty() && analysis.unanalysed.is_none() {
            writeln!(context.out, "no checks");
        }
    }
    doubt.iter().for_each(terminal::warn);
    let Some(cause) = analysis.unanalysed else {
        return Ok(doubt.map_or(Exit::Clean, |_| Exit::CannotTell));
    };
    terminal::warn(format_args!(
        "{cause}, so checks may be missing and none can succeed"
    ));
    Ok(Exit::CannotTell)
}
