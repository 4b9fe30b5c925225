//! The command that starts a task's program, or the shell for its line.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::checks::SUITE_SHELL;
use crate::shell::Shell;

/// Runs the line in `DSH_RECEIPTS_LINE`, and exits as bash would. PowerShell by itself exits 1 for a
/// failing program, a missing one, a script that its policy forbids and a line that it cannot parse.
const POWERSHELL_SCRIPT: &str = "\
trap [Management.Automation.CommandNotFoundException] { [Console]::Error.WriteLine($_); exit 127 }
trap [Management.Automation.ParseException] { [Console]::Error.WriteLine($_); exit 126 }
trap [Management.Automation.PSSecurityException] { [Console]::Error.WriteLine($_); exit 126 }
trap { [Console]::Error.WriteLine($_); exit 1 }
Invoke-Expression ($env:DSH_RECEIPTS_LINE + [Environment]::NewLine +
  'if ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }')";

#[derive(Clone)]
pub(super) enum Program {
    /// A program and its arguments, with no shell.
    Words(Vec<OsString>),
    /// A line for [`SUITE_SHELL`].
    Line(String),
}

/// Where a program is looked for.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub path: &'a OsStr,
    pub directory: &'a Path,
}

impl Program {
    /// `moved` gives each word as the program is to get it.
    pub fn command(&self, search: Search<'_>, moved: impl Fn(&OsStr) -> OsString) -> Command {
        let mut command;
        match (self, SUITE_SHELL) {
            (Self::Words(words), _) => {
                let name = moved(&words[0]);
                command = Command::new(search.find(&name).unwrap_or(name));
                command.args(words[1..].iter().map(|word| moved(word)));
            }
            (Self::Line(line), Shell::Bash) => {
                command = Command::new("bash");
                command.args(["-c", line]);
            }
            (Self::Line(line), Shell::Pwsh) => {
                // Every Windows has `powershell`, which lacks `&&` and `||`.
                command = Command::new(search.find("pwsh".as_ref()).unwrap_or("powershell".into()));
                command.args([
                    "-NoProfile",
                    "-NonInteractive",
                    "-Command",
                    POWERSHELL_SCRIPT,
                ]);
                command.env("DSH_RECEIPTS_LINE", line);
            }
        }
        command
    }
}

impl Search<'_> {
    /// Windows by itself finds only `NAME.exe`, while `npm`, `mvn` and `gradlew` are batch files.
    #[cfg(windows)]
    fn find(self, name: &OsStr) -> Option<OsString> {
        Some(
            which::which_in(name, Some(self.path), self.directory)
                .ok()?
                .into(),
        )
    }

    /// The system does the search.
    #[cfg(unix)]
    fn find(self, _: &OsStr) -> Option<OsString> {
        let _ = (self.path, self.directory);
        None
    }
}
