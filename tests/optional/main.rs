//! Tests that need a shell or a file that a machine may lack. Without it, each is reported as ignored,
//! which the standard harness can decide only at compile time.

#[expect(dead_code, reason = "the tests of the shell analysis use the rest")]
#[path = "../checks/labelled.rs"]
mod labelled;
#[cfg(unix)]
mod property;
#[expect(
    dead_code,
    unused_macros,
    unused_imports,
    reason = "the tests of the shell analysis use the rest"
)]
#[path = "../checks/support.rs"]
mod support;
mod vectors;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use crate::labelled::Score;

fn main() -> ExitCode {
    let trials = vec![
        with_file(
            "the_tuning_set_meets_the_targets",
            "commands/dev.jsonl",
            meets_the_targets,
        ),
        with_file("rfc_8785_pairs", "vectors/rfc8785", vectors::rfc_8785_pairs),
        with_file(
            "rfc_6962_inclusion_proofs",
            "vectors/rfc6962-inclusion.jsonl",
            vectors::rfc_6962_inclusion_proofs,
        ),
        with_file(
            "rfc_6962_consistency_proofs",
            "vectors/rfc6962-consistency.jsonl",
            vectors::rfc_6962_consistency_proofs,
        ),
        #[cfg(unix)]
        with_shell(
            "verdicts_agree_with_real_bash",
            "bash",
            property::verdicts_agree_with_real_bash,
        ),
        #[cfg(unix)]
        with_shell(
            "verdicts_agree_with_real_powershell",
            "pwsh",
            property::verdicts_agree_with_real_powershell,
        ),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, needs: &str, is_there: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let run = || {
        test();
        Ok(())
    };
    Trial::test(name, run)
        .with_kind(format!("needs {needs}"))
        .with_ignored_flag(!is_there)
}

fn with_file(name: &str, file: &str, test: fn(&Path)) -> Trial {
    let file = format!("../shared/{file}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&file);
    trial(name, &file, path.exists(), move || test(&path))
}

#[cfg(unix)]
fn with_shell(name: &str, shell: &str, test: fn()) -> Trial {
    let version = std::process::Command::new(shell).arg("--version").output();
    trial(name, shell, version.is_ok(), test)
}

fn meets_the_targets(tuning_set: &Path) {
    let score = Score::of(&labelled::read(tuning_set).unwrap(), labelled::by_analysis);
    for ratio in score.ratios() {
        assert!(
            ratio.of > 0 && !ratio.misses_target(),
            "{ratio}\n{}",
            score.misses.join("\n")
        );
    }
}
