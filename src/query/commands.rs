//! The commands behind checks, from the project file or from DSH's logs. A ledger holds none.

use std::collections::HashMap;

use super::{Recorded, Tested, TestedCheck};
use crate::checks::NPM_SCRIPT_RUNNER;
use crate::digest::{Digest, Digester};
use crate::ledger::Error;
use crate::project_file::ProjectFile;
use crate::summary::Check;

/// `None` unless the check ran under this very project file.
pub fn declared_command<'a>(
    check: &Check,
    project: &'a ProjectFile,
    digesters: &[Digester],
) -> Option<&'a str> {
    let (declared, digest) = (check.declared.as_ref()?, project.digest?);
    let is_its_file = |digester: &Digester| declared.file_hash == digester.conceal(digest).into();
    let command = match declared.commands[..] {
        [place] if digesters.iter().any(is_its_file) => {
            project.suite.of(check.category.known()?).nth(place)?
        }
        _ => return None,
    };
    Some(&command.line)
}

impl Tested {
    /// The checks whose runner says only that some script ran.
    pub fn unnamed_checks(&self) -> impl Iterator<Item = &TestedCheck> {
        (self.checks.iter())
            .filter(|it| matches!(it.check.runner.as_str(), NPM_SCRIPT_RUNNER | "script"))
    }
}

impl Recorded<'_> {
    /// Adds the words of the unnamed checks that `commands` lacks, by their `invocationHash`.
    pub fn add_logged_commands(
        &mut self,
        tested: &Tested,
        commands: &mut HashMap<Digest, String>,
    ) -> Result<(), Error> {
        let is_wanted = |it: &&TestedCheck| !commands.contains_key(&it.check.invocation_hash);
        let wanted = Vec::from_iter(tested.unnamed_checks().filter(is_wanted));
        let mut summaries = Vec::new();
        for name in wanted.iter().map(|it| it.recorded_in) {
            summaries.extend(self.summaries_of_turn(name.session_id_hash, name.turn)?);
        }
        summaries.retain(|summary| !summary.is_run());
        if summaries.is_empty() {
            return Ok(());
        }
        let labels = self.labels_for(&Vec::from_iter(&summaries))?;
        for TestedCheck {
            recorded_in, check, ..
        } in wanted
        {
            let text = labels.check(&recorded_in.session_id_hash, check);
            let words = text
                .map(|text| text.words.join(" "))
                .filter(|it| !it.is_empty());
            commands.extend(words.map(|words| (check.invocation_hash, words)));
        }
        Ok(())
    }
}
