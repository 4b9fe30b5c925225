//! The command that starts a task's program, or the shell for its line.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::checkout::Checkout;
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

impl Program {
    /// The command that is to run in `directory`, which may lie in a fresh `checkout`.
    pub fn command(&self, directory: &Path, checkout: Option<&Checkout>) -> Command {
        let moved = |word: &OsString| checkout.map_or_else(|| word.clone(), |it| it.moved(word));
        let find = |name: &OsStr| find(name, directory, checkout);
        let mut command;
        match (self, SUITE_SHELL) {
            (Self::Words(words), _) => {
                let name = moved(&words[0]);
                command = Command::new(find(&name).unwrap_or(name));
                command.args(words[1..].iter().map(moved));
            }
            (Self::Line(line), Shell::Bash) => {
                command = Command::new("bash");
                command.args(["-c", line]);
            }
            (Self::Line(line), Shell::Pwsh) => {
                // Every Windows has `powershell`, which lacks `&&` and `||`.
                command = Command::new(find("pwsh".as_ref()).unwrap_or("powershell".into()));
                command.args([
                    "-NoProfile",
                    "-NonInteractive",
                    "-Command",
                    POWERSHELL_SCRIPT,
                ]);
                command.env("DSH_RECEIPTS_LINE", line);
            }
        }
        if let Some(checkout) = checkout {
            checkout.move_variables(&mut command);
        }
        command
    }
}

/// Looks for a program on the PATH that the command gets. Windows by itself finds only `NAME.exe`,
/// while `npm`, `mvn` and `gradlew` are batch files.
#[cfg(windows)]
fn find(name: &OsStr, directory: &Path, checkout: Option<&Checkout>) -> Option<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = checkout.and_then(|it| it.moved_list(&path)).unwrap_or(path);
    Some(which::which_in(name, Some(path), directory).ok()?.into())
}

/// Unix searches PATH itself when the command starts.
#[cfg(unix)]
fn find(_: &OsStr, _: &Path, _: Option<&Checkout>) -> Option<OsString> {
    None
}
