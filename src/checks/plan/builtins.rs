//! The commands that change the shell itself: its options, variables and course.

use super::{Context, Planner};
use crate::checks::catalog::args::{self, List};
use crate::checks::flow::step::{Leave, ShellOption, StatusSource, Step, Trap};
use crate::checks::output::route::SinkId;
use crate::paths::file_name;
use crate::shell::Shell;

const CHANGES_DIRECTORY: List =
    List("cd chdir sl set-location pushd push-location popd pop-location");
const PRINTS: List = List("echo printf write-output write-host write");
const ALWAYS_SUCCEEDS: List = List("pwd sleep start-sleep seq");
const SETS_VARIABLES: List = List("let read mapfile readarray getopts");
/// A trap that runs only these cannot end the shell with a status of its own.
const CLEANS_UP: List = List("rm rmdir kill pkill docker git echo mv cp cd popd true");

impl Planner {
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[String],
        context: Context,
    ) -> Option<Step> {
        let first = arguments.first().map(String::as_str);
        Some(match name {
            ":" | "true" => Step::SUCCESS,
            "false" => Step::FAILURE,
            "exit" => self.status_of(first).then(Step::Leave(Leave::Shell)),
            "return" if context.in_function => {
                self.status_of(first).then(Step::Leave(Leave::Function))
            }
            "return" if context.shell == Shell::Pwsh => Step::Leave(Leave::Shell),
            "break" | "continue"
                if !context.in_loop || first.is_some_and(|levels| levels != "1") =>
            {
                self.lose_status()
            }
            "break" => Step::SUCCESS.then(Step::Leave(Leave::Loop)),
            "continue" => Step::SUCCESS.then(Step::Leave(Leave::Iteration)),
            "test" | "[" => self.test(arguments),
            "set" if context.shell == Shell::Bash => shell_options(arguments).then(Step::SUCCESS),
            "shopt" => unknown_options(),
            "trap" => trap(arguments),
            "export" => {
                for argument in arguments {
                    let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
                    self.variables.export(name, Some(value));
                }
                self.declare(arguments, context)
            }
            "local" | "declare" | "typeset" | "readonly" => self.declare(arguments, context),
            "unset" => self.forget(arguments).then(Step::SUCCESS),
            "shift" => self.shift(first),
            "eval" => Step::Call(Box::new(self.evaluate(&arguments.join(" "), context))),
            "invoke-expression" | "iex" => self.evaluate(first?, context).then(Step::UNKNOWN),
            "source" | "." => self.source(first?, context),
            _ if CHANGES_DIRECTORY.has(name) => self.change_directory(name, arguments, context),
            _ if SETS_VARIABLES.has(name) || (name == "printf" && first == Some("-v")) => self
                .forget(arguments)
                .then(Step::Forget(None))
                .then(Step::UNKNOWN),
            _ if PRINTS.has(name) => self.print(arguments, context),
            _ if ALWAYS_SUCCEEDS.has(name) => success_unless_piped(context),
            _ => return None,
        })
    }

    fn status_of(&mut self, word: Option<&str>) -> Step {
        Step::Status(word.map_or(StatusSource::Last, |word| self.variables.status(word)))
    }

    /// Understands the comparison of a status with 0.
    fn test(&mut self, arguments: &[String]) -> Step {
        let words: Vec<&str> = arguments
            .iter()
            .map(String::as_str)
            .filter(|word| *word != "]")
            .collect();
        match words[..] {
            [status, "-eq" | "=" | "==", "0"] => self.status_of(Some(status)),
            [status, "-ne" | "!=" | "-gt", "0"] => {
                Step::Not(Box::new(self.status_of(Some(status))))
            }
            _ => Step::UNKNOWN,
        }
    }

    fn declare(&mut self, arguments: &[String], context: Context) -> Step {
        let mut steps = Vec::new();
        for argument in arguments {
            steps.push(match argument.split_once('=') {
                Some((name, value)) => self.assign(name, value.to_owned(), context),
                None => Step::Forget(Some(self.variables.id(argument))),
            });
        }
        Step::Sequence(steps).then(Step::SUCCESS)
    }

    fn forget(&mut self, names: &[String]) -> Step {
        let forget = |name: &String| {
            self.variables.set(name, None);
            self.variables.export(name, None);
            Step::Forget(Some(self.variables.id(name)))
        };
        Step::Sequence(names.iter().map(forget).collect())
    }

    fn shift(&mut self, count: Option<&str>) -> Step {
        let held = self.variables.positional.len();
        let count = count.map_or(1, |count| count.parse().unwrap_or(held));
        if self.spend(held) {
            self.variables.positional.drain(..count.min(held));
        }
        Step::UNKNOWN
    }

    fn evaluate(&mut self, code: &str, context: Context) -> Step {
        // A `return` in there would leave more than the flow analysis follows.
        let step = self.script(
            code,
            Context {
                in_function: false,
                in_loop: false,
                ..context
            },
        );
        if context.in_function && code.contains("return") {
            self.lose_status()
        } else {
            step
        }
    }

    /// A sourced file is not read. It is taken to set options at most, and a virtual environment's
    /// not even that.
    fn source(&mut self, path: &str, context: Context) -> Step {
        if file_name(path).to_ascii_lowercase().starts_with("activate") {
            self.utility(format!("{}:", file_name(path)), None, context)
        } else {
            self.is_working = true;
            Step::Forget(None).then(unknown_options())
        }
    }

    fn print(&mut self, arguments: &[String], context: Context) -> Step {
        if [SinkId::STDOUT, SinkId::STDERR].contains(&context.stdout) || context.piped {
            let text = arguments
                .iter()
                .skip_while(|word| word.starts_with('-') && word.len() == 2);
            self.echoed += &text
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(" ")
                .replace("\\n", "\n");
            self.echoed.push('\n');
        }
        success_unless_piped(context)
    }
}

/// Writing to a pipe fails if its reader has gone.
fn success_unless_piped(context: Context) -> Step {
    if context.piped {
        Step::UNKNOWN
    } else {
        Step::SUCCESS
    }
}

fn unknown_options() -> Step {
    Step::Sequence(vec![
        Step::Set(ShellOption::Errexit, None),
        Step::Set(ShellOption::Pipefail, None),
        Step::UNKNOWN,
    ])
}

/// The options of `set`, which `bash` takes too.
pub(super) fn shell_options(arguments: &[String]) -> Step {
    let mut steps = Vec::new();
    let mut words = arguments.iter().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let Some(letters) = word
            .strip_prefix(['-', '+'])
            .filter(|letters| !letters.starts_with('-'))
        else {
            steps.extend(args::is_dynamic(word).then(unknown_options));
            continue;
        };
        let on = word.starts_with('-');
        let named = letters
            .contains('o')
            .then(|| words.next())
            .flatten()
            .map(String::as_str);
        if letters.contains('e') || named == Some("errexit") {
            steps.push(Step::Set(ShellOption::Errexit, Some(on)));
        }
        if named == Some("pipefail") {
            steps.push(Step::Set(ShellOption::Pipefail, Some(on)));
        }
        if on && (letters.contains('n') || named == Some("noexec")) {
            steps.push(Step::SUCCESS.then(Step::Leave(Leave::Shell)));
        }
    }
    Step::Sequence(steps)
}

fn trap(arguments: &[String]) -> Step {
    let Some((code, signals)) = arguments.split_first() else {
        return Step::SUCCESS;
    };
    let ends_line = signals
        .iter()
        .any(|signal| List("EXIT 0 ERR DEBUG RETURN").has(&signal.to_ascii_uppercase()));
    if !ends_line || code == "-" {
        return Step::SUCCESS;
    }
    let code = code.replace("2>&1", "");
    let mut programs = code
        .split([';', '&', '|', '\n'])
        .filter_map(|command| command.split_whitespace().next());
    let kind = if programs.all(|program| CLEANS_UP.has(program)) {
        Trap::Cleanup
    } else {
        Trap::MayExit
    };
    Step::Trap(kind).then(Step::SUCCESS)
}
