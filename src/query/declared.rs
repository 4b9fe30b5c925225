//! The command behind a check, where the project file declares it.

use crate::digest::Digester;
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
