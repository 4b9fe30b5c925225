//! Programs that run another command: `timeout`, `npx`, `uv run`, `docker compose run`, `sh -c`.

use self::Effect::*;
use super::args::{self, List};
use super::{names, runner, tasks, tool, writers};
use crate::shell::Shell;

/// The command inside a wrapper.
pub enum Inner<'a> {
    Command(&'a [String]),
    /// A file handed to an interpreter, with its arguments.
    ScriptFile(&'a [String]),
    /// A Python module that no table knows, with its arguments.
    Module(&'a [String]),
    /// Code for another shell.
    Code(Shell, String),
}

/// How a wrapper changes what the command inside it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Not at all, so it is left out of the invocation's words.
    Transparent,
    /// It may kill the command.
    TimeLimit,
    /// It picks the environment, and passes the exit code on.
    Launches,
    /// It runs the command on other files: in a container, or on another machine.
    Elsewhere,
    /// It runs the command any number of times, and fails if a run does.
    Each,
    /// It runs the command any number of times, and keeps the exit codes to itself.
    Swallows,
    Detaches,
}

pub struct Unwrapped<'a> {
    /// The wrapper's own arguments.
    pub options: &'a [String],
    pub inner: Inner<'a>,
    pub effect: Effect,
    pub directory: Option<&'a str>,
    /// Its options are those of `set`.
    pub takes_shell_options: bool,
}

/// One way in which a tool runs another command.
pub struct Wrapper {
    subcommands: &'static [&'static str],
    effect: Effect,
    valued: List,
    /// Operands of its own before the command: a duration, a service, a host.
    operands: usize,
    directory: List,
    /// It also runs scripts by name, so only a program that the tables know counts as its command.
    known_only: bool,
}

pub const fn wrapper(effect: Effect) -> Wrapper {
    Wrapper {
        subcommands: &[],
        effect,
        valued: List::EMPTY,
        operands: 0,
        directory: List("--cwd --dir --directory --prefix"),
        known_only: false,
    }
}

impl Wrapper {
    /// The entry applies only after one of these subcommands.
    pub const fn on(self, subcommands: &'static [&'static str]) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    /// Options whose value is the next argument.
    pub const fn valued(self, options: &'static str) -> Self {
        Self {
            valued: List(options),
            ..self
        }
    }

    pub const fn after(self, operands: usize) -> Self {
        Self { operands, ..self }
    }

    pub const fn directory(self, options: &'static str) -> Self {
        Self {
            directory: List(options),
            ..self
        }
    }

    pub const fn known_only(self) -> Self {
        Self {
            known_only: true,
            ..self
        }
    }
}

const POSIX_SHELLS: List = List("sh bash zsh dash ksh ash");
const PYTHONS: List = List("python py pypy");

/// Whether some table knows the program that `words` start with.
pub fn is_tool(words: &[String]) -> bool {
    let program = &args::program_name(&words[0]);
    runner::is_known(program)
        || tasks::is_task_runner(program)
        || PYTHONS.has(program)
        || args::is_interpreter(program)
        || tool::named(program).wraps.iter().any(|wrapper| {
            args::after_subcommand(wrapper.subcommands, &words[1..], wrapper.valued).is_some()
        })
}

fn module(words: &[String]) -> Inner<'_> {
    if is_tool(words) || words[0] == "pip" {
        Inner::Command(words)
    } else {
        Inner::Module(words)
    }
}

/// Looks one level into `program arguments`.
pub fn unwrap<'a>(program: &str, arguments: &'a [String]) -> Option<Unwrapped<'a>> {
    let split = |at: usize, effect, inner: fn(&'a [String]) -> Inner<'a>| {
        let (options, rest) = arguments
            .split_at_checked(at)
            .filter(|(_, rest)| !rest.is_empty())?;
        Some(Unwrapped {
            options,
            inner: inner(rest),
            effect,
            directory: None,
            takes_shell_options: POSIX_SHELLS.has(program),
        })
    };
    let after = |markers: &'static str| {
        arguments
            .iter()
            .position(|argument| List(markers).has(&argument.to_ascii_lowercase()))
            .map(|at| at + 1)
    };
    let first_operand = |valued| args::operand_positions(arguments, List(valued)).next();
    let bash_code = |rest: &'a [String]| Inner::Code(Shell::Bash, rest[0].clone());

    match program {
        _ if POSIX_SHELLS.has(program) => {
            let at = first_operand("-o +o -eo -euo -uo -euxo -exo -xeo -O")?;
            let inline = args::has_letter(&arguments[..at], 'c');
            split(
                at,
                Launches,
                if inline { bash_code } else { Inner::ScriptFile },
            )
        }
        // `$PYTHON -m pytest` names its interpreter through a variable.
        _ if PYTHONS.has(program) || (args::is_dynamic(program) && arguments.first()? == "-m") => {
            let at = first_operand("-W -X")?;
            match &arguments[..at] {
                options if List("-c -").any_in(options) => None,
                [.., last] if last == "-m" => split(at, Launches, module),
                _ => split(at, Launches, Inner::ScriptFile),
            }
        }
        "perl" if writers::in_place(arguments).is_some() => None,
        _ if args::is_interpreter(program) => {
            let at = first_operand("-r -I -d")?;
            let inline = List("-e -p -E -ne -pe --eval --print --run -").any_in(&arguments[..at])
                || (program == "php" && List("-r").any_in(arguments));
            split(at, Launches, Inner::ScriptFile).filter(|_| !inline)
        }
        "pwsh" | "powershell" => match after("-command -c") {
            Some(at) => split(at, Launches, |rest| {
                Inner::Code(Shell::Pwsh, rest.join(" "))
            }),
            None => split(
                after("-file -f").or_else(|| first_operand("-ExecutionPolicy"))?,
                Launches,
                Inner::ScriptFile,
            ),
        },
        "cmd" => split(after("/c //c")?, Launches, |rest| {
            Inner::Code(Shell::Bash, from_cmd(&rest.join(" ")))
        }),
        "ssh" => {
            let host = first_operand("-p -i -o -l -F -J -L -R")?;
            let effect = if args::has_letter(&arguments[..host], 'f') {
                Detaches
            } else {
                Elsewhere
            };
            split(host + 1, effect, |rest| {
                Inner::Code(Shell::Bash, rest.join(" "))
            })
        }
        "nix-shell" => split(after("--run --command")?, Launches, bash_code),
        "nix" => split(after("-c --command")?, Launches, Inner::Command),
        "find" => {
            let (start, end) = (after("-exec -execdir")?, after("; +")? - 1);
            let effect = if arguments[end] == "+" {
                Each
            } else {
                Swallows
            };
            let command = arguments
                .get(start..end)
                .filter(|command| !command.is_empty())?;
            Some(Unwrapped {
                options: &arguments[..start],
                inner: Inner::Command(command),
                effect,
                directory: None,
                takes_shell_options: false,
            })
        }
        "command" if List("-v -V").any_in(args::leading_options(arguments, List::EMPTY)) => None,
        _ => tool::named(program)
            .wraps
            .iter()
            .find_map(|wrapper| wrapper.unwrap(arguments))
            .or_else(|| {
                // `doppler run --`, `mise exec --`, `aws-vault exec dev --` and their many kin.
                let at = after("--")?;
                let passes_arguments = ((runner::is_known(program)
                    || tasks::is_task_runner(program))
                    && !List("mise lerna").has(program))
                    || List("git gh tmux").has(program);
                let launches = List("run exec x").has(&arguments[first_operand("-n -C")?])
                    && !passes_arguments;
                let is_task =
                    List("mise lerna").has(program) && List("run").any_in(&arguments[..at]);
                let effect = if List("kubectl oc").has(program) {
                    Elsewhere
                } else {
                    Launches
                };
                split(at, effect, Inner::Command).filter(|_| launches && !is_task)
            }),
    }
}

/// `cmd.exe` code as bash: the two agree on `&&`, `||`, `|` and `2>&1`.
fn from_cmd(code: &str) -> String {
    code.replace('\\', "/")
        .replace(" & ", " ; ")
        .replace("cd /d ", "cd ")
}

impl Wrapper {
    fn unwrap<'a>(&self, arguments: &'a [String]) -> Option<Unwrapped<'a>> {
        let mut at = args::after_subcommand(self.subcommands, arguments, self.valued)?;
        let own = args::operand_positions(&arguments[at..], self.valued);
        at += own
            .filter(|&index| !args::is_assignment(&arguments[at + index]))
            .nth(self.operands)?;
        let (options, command) = arguments.split_at(at);

        if self.known_only && !(is_tool(command) || names::is_script_file(&command[0]))
            || List("--help --version").any_in(options)
        {
            return None;
        }
        let detached = self.effect == Elsewhere
            && (args::has_letter(options, 'd') || List("--detach").any_in(options));
        Some(Unwrapped {
            options,
            inner: Inner::Command(command),
            effect: if detached { Detaches } else { self.effect },
            directory: self.directory.value_in(options),
            takes_shell_options: false,
        })
    }
}
