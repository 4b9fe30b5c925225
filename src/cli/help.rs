//! The groups and examples of `--help`. `docs/commands.md` is generated from the same table.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

use crate::render::text::terminal::NAME;

/// What the help says of a command beside its definition.
pub struct Entry {
    /// The words after the program's name. The first is the command's name.
    pub example: &'static str,
    /// What exit status 1 means, for a command that can give it.
    pub finding: Option<&'static str>,
}

const DAMAGED: &str = "the ledger is damaged";
const NOT_PASSED: &str = "the code failed or is untested";

/// Every command under its heading, in the order of the help.
pub const GROUPS: &[(&str, &[Entry])] = &[
    (
        "Every day",
        &[
            entry("show --turn 2").finds(DAMAGED),
            entry("tested --run main..HEAD").finds(NOT_PASSED),
            entry("run -- pytest").finds("the command does, whose exit status is passed on"),
            entry("log --flagged --since today")
                .finds("--fail-on or --require found something, or the ledger is damaged"),
        ],
    ),
    (
        "Look closer",
        &[
            entry("status").finds("something is wrong, or DSH's latest turn is not recorded"),
            entry("explain 'pytest | tail'"),
            entry("report --out report.html --since 7d").finds("the ledger is not intact"),
            entry("scan --final --project shop").finds("--fail-on or --require found something"),
        ],
    ),
    (
        "Convince a reviewer",
        &[
            entry("key > public.key").finds(DAMAGED),
            entry("attest HEAD > ../attestation.json").finds(NOT_PASSED),
            entry("verify-attestation attestation.json --key ada.key --commit $SHA").finds(
                "the key or commit does not match, the file was changed, or too little has passed",
            ),
            entry("prove --session 5147d78f --turn 1 > turn.tlog-proof").finds(DAMAGED),
            entry("verify-proof turn.tlog-proof --key public.key").finds("the proof does not hold"),
        ],
    ),
    (
        "Look after the ledger",
        &[
            entry("verify --checkpoint today.checkpoint").finds("the ledger is not intact"),
            entry("audit --session 5147d78f").finds("an event was altered or is missing"),
            entry("checkpoint > today.checkpoint").finds(DAMAGED),
            entry("witness https://witness.example --witness-key witness.pub")
                .finds("the ledger was rolled back, rewritten or damaged"),
            entry("backup ~/backups/2026-03-01").finds(DAMAGED),
            entry("prune --before 90d").finds(DAMAGED),
            entry("repair"),
        ],
    ),
];

const fn entry(example: &'static str) -> Entry {
    Entry {
        example,
        finding: None,
    }
}

impl Entry {
    const fn finds(mut self, finding: &'static str) -> Self {
        self.finding = Some(finding);
        self
    }

    pub fn name(&self) -> &'static str {
        self.example.split(' ').next().unwrap_or_default()
    }
}

/// Replaces clap's flat list of commands with the groups, and ends each command's help with its example.
pub fn arrange(program: Command) -> Command {
    let (header, literal) = {
        let styles = program.get_styles();
        (*styles.get_header(), *styles.get_literal())
    };
    let entries = || GROUPS.iter().flat_map(|(_, entries)| *entries);
    let width = entries().map(|it| it.name().len()).max().unwrap_or(0);
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    // Writing to a string cannot fail.
    for (heading, entries) in GROUPS {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for entry in *entries {
            let (name, example) = (entry.name(), entry.example);
            let about = program.find_subcommand(name).and_then(Command::get_about);
            let about = about.cloned().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}  {about}");
            let _ = writeln!(template, "  {:width$}    {NAME} {example}", "");
        }
    }
    let _ = write!(
        template,
        "\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    entries().fold(program.help_template(template), |program, entry| {
        let mut closing = format!("{header}Example:{header:#}\n  {NAME} {}", entry.example);
        closing.extend(entry.finding.map(|it| format!("\n\nExits 1 if {it}.")));
        program.mut_subcommand(entry.name(), |command| command.after_help(closing))
    })
}
