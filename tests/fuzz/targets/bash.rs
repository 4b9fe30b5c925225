//! The analysis of any bash command ends, and lets no check succeed in a command that it could not read.

use dsh_receipts::internal::checks::{Status, analyze};
use dsh_receipts::internal::shell::{Ending, Output, Shell};

use super::script;

pub fn check(bytes: &[u8]) {
    let analysis = analyze(&script::from_bytes(bytes), Shell::Bash);
    let output = Output {
        stdout: "..    [100%]\n2 passed in 0.01s\n".into(),
        ..Output::default()
    };
    let verdicts = analysis.judge(Ending::Exited(0), &output).checks;
    assert_eq!(verdicts.len(), analysis.checks.len());
    let succeeds = verdicts.iter().any(|it| it.status == Status::Succeeded);
    assert!(analysis.unanalysed.is_none() || !succeeds);
}
