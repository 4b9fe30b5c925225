//! Programs that no table knows, judged by their name or their subcommand's.

use super::args::{self, List};
use super::{
    Found, Prints, Role, Work, filters, identity, inline, is_cmdlet, names, runs_nothing, tool,
};
use crate::checks::{Category, Scope, Selection};

/// Scripts that take the name of a task: `./x.py test`, `scripts/run check`.
const DISPATCHERS: List =
    List("run x dev do ci go task tasks make build manage setup mach cli project please");
/// Programs whose first operand is a file, a pattern or other text.
const TAKES_TEXT: List = List(
    "echo printf ls ll dir cat bat head tail less more wc grep egrep fgrep rg ag fd find tree du \
     stat file mkdir rmdir touch rm cp mv ln chmod cd which where whereis type man help info \
     open code vim nano diff pgrep pkill killall sort jq sed awk findstr sls select-string hash \
     compgen apropos tldr git gh",
);

/// Those of them, and other programs, that print nothing which could pass for a runner's summary.
const QUIET: List = List(
    "echo printf ls ll dir wc fd find tree du df stat file mkdir rmdir touch rm cp mv ln chmod cd \
    which where whereis type pgrep pkill killall kill lsof ps hash compgen diff cmp date whoami \
    uname mktemp basename dirname realpath readlink nproc sleep wait pip uv nvm coverage",
);
const SHOWING_WORDS: List = List("read .log .txt .out pass fail ok success $");
/// Other programs that show files, logs or whatever they are told to.
const SHOWS_TEXT: List = List(
    "pbpaste xclip glab curl wget http yq zcat gunzip unzip tar strings base64 rev paste fold column journalctl tmux screen sqlite3",
);

/// The runner of what git's hooks check.
pub const GIT_HOOK: &str = "git-hook";
/// The runner of an installed program, or inline code, of which nothing is known.
pub const UNKNOWN_PROGRAM: &str = "command";

/// Whether a command word names a file of the project rather than an installed program.
pub fn is_local(word: &str) -> bool {
    let is_rooted = word.starts_with(['/', '~']) || word.get(1..2) == Some(":");
    let is_in_bin = word
        .rsplit(['/', '\\'])
        .nth(1)
        .is_some_and(|folder| folder == "bin")
        && !word.contains("/usr/bin")
        && !word.starts_with("/bin");
    names::is_script_file(word) || (word.contains(['/', '\\']) && (!is_rooted || is_in_bin))
}

/// Whether a program that was not seen to write changes no file of a work tree.
pub fn only_looks(program: &str, arguments: &[String]) -> bool {
    let is_plain = TAKES_TEXT.has(program)
        || QUIET.has(program)
        || is_cmdlet(program)
        || filters::reading(program, arguments).is_some();
    is_plain
        && !List("chmod code vim nano pip uv coverage").has(program)
        && !List("-delete inplace").any_in(arguments)
}

pub fn script(path: &str, arguments: &[String]) -> Work {
    let stem = names::stem(path);
    let mut operands = args::operands(arguments, List::EMPTY).peekable();
    let task = operands
        .next_if(|_| DISPATCHERS.has(stem))
        .filter(|task| !names::is_script_file(task));
    let category = match task {
        Some(task) if names::is_chore(task) => None,
        _ => task
            .and_then(names::task_category)
            .or_else(|| names::script_category(path)),
    };
    let tool = format!(
        "{} {}",
        path.trim_start_matches("./"),
        task.unwrap_or_default()
    );
    let prints = if names::is_shell_script(path) {
        Prints::KeepsGoing
    } else {
        Prints::Delegated
    };
    if runs_nothing(arguments) || List("--list --dry-run --gtest_list_tests").any_in(arguments) {
        return Work::idle();
    }
    let Some(category) = category else {
        let formats = names::task_rewrites(task.unwrap_or(stem)) && stem != "fix";
        let unnamed = Found {
            prints,
            ..Found::unnamed("script", narrowed_by(tool, arguments))
        };
        return Work {
            rewrites: formats.then(Vec::new),
            role: Role::MayCheck(unnamed),
            script: Some(path.to_owned()),
            ..subcommand(stem, arguments)
        };
    };
    let name = task.unwrap_or(
        stem.strip_prefix("run")
            .map_or(stem, |rest| rest.trim_start_matches(['-', '_'])),
    );
    let targets: Vec<String> = operands.map(str::to_owned).collect();
    let is_whole = names::is_plain(name) && targets.is_empty();
    let narrowed = identity(arguments.iter().filter(|word| word.starts_with('-')));
    let selection = Selection {
        tool,
        narrowed,
        targets,
        ..Selection::default()
    };
    let found = Found {
        category,
        scope: if is_whole {
            Scope::Full
        } else {
            Scope::Targeted
        },
        stands_alone: !names::is_plain(name),
        prints,
        ..Found::unnamed("script", selection)
    };
    Work {
        checks: vec![found],
        script: Some(path.to_owned()),
        ..Work::default()
    }
}

/// Nothing is known of the arguments, so each may pick another thing to run.
fn narrowed_by(tool: String, arguments: &[String]) -> Selection {
    Selection {
        tool,
        suite: identity(arguments.iter()),
        ..Selection::default()
    }
}

/// `terraform validate`, `prisma validate`, `pip check` and their many kin. An alias or a plugin of a
/// known tool, such as `cargo test-wasm`, is named as a task is.
pub fn subcommand(program: &str, arguments: &[String]) -> Work {
    let names_check = arguments
        .first()
        .is_some_and(|word| List("check verify validate").has(word));
    let alias = args::operands(arguments, List::EMPTY)
        .next()
        .filter(|word| {
            !word.contains(['/', '\\', '.', '$']) && tool::named(program).lacks_subcommand(word)
        });
    let named = match alias.and_then(names::task_category) {
        _ if TAKES_TEXT.has(program) || args::is_dynamic(program) || runs_nothing(arguments) => {
            None
        }
        _ if names_check => Some((Category::Check, Prints::Own(&[]))),
        category => category.map(|category| (category, Prints::Delegated)),
    };
    let Some((category, prints)) = named else {
        return Work::in_role(role(program, arguments));
    };
    // Unrelated programs share this name, so none may count as a full run that covers another.
    let found = Found {
        category,
        prints,
        ..Found::unnamed("subcommand", narrowed_by(program.to_owned(), arguments))
    };
    Work {
        checks: vec![found],
        ..Work::default()
    }
}

pub fn role(program: &str, arguments: &[String]) -> Role {
    let operands = Vec::from_iter(args::operands(arguments, List("-C -c")));
    let tool = tool::named(program);
    let unknown = || {
        let selection = narrowed_by(program.to_owned(), arguments);
        Role::MayCheck(Found::unnamed(UNKNOWN_PROGRAM, selection))
    };
    match (program, operands.as_slice()) {
        ("git", _)
            if List("--no-verify --dry-run").any_in(arguments)
                || (operands.first() == Some(&"commit") && List("-n").any_in(arguments)) =>
        {
            Role::Quiet
        }
        ("git", [hook @ ("commit" | "push"), ..]) => {
            let selection = narrowed_by(format!("git {hook}"), &[]);
            Role::MayCheck(Found::unnamed(GIT_HOOK, selection))
        }
        (
            "git",
            [
                "show" | "cat-file" | "grep" | "notes" | "bisect" | "submodule",
                ..,
            ],
        ) => Role::ShowsText,
        ("git", _) if List("--format --pretty").any_in(arguments) => Role::ShowsText,
        ("git", ["rebase", ..]) if List("-x --exec").any_in(arguments) => unknown(),
        ("cargo" | "go" | "dotnet", ["run", ..]) | ("deno", ["run" | "eval", ..]) => {
            Role::ShowsText
        }
        (_, [word, ..]) if tool.chores.has(word) => Role::Quiet,
        (_, []) if !tool.chores.is_empty() => Role::Quiet,
        ("deno", [word, ..]) if !word.contains('.') => unknown(),
        ("git" | "sh" | "bash" | "zsh", _) => unknown(),
        ("python", _)
            if List("-c")
                .value_in(arguments)
                .is_some_and(inline::only_edits) =>
        {
            Role::Quiet
        }
        // Inline code that reads no file and holds no summary.
        _ if args::is_interpreter(program) || List("python py pypy deno bun").has(program) => {
            let may_show = |word: &String| {
                SHOWING_WORDS
                    .entries()
                    .any(|part| word.to_ascii_lowercase().contains(part))
            };
            if List("-c -e -p -r --eval").any_in(arguments) && !arguments.iter().any(may_show) {
                unknown()
            } else {
                Role::ShowsText
            }
        }
        (
            "gh",
            [
                _,
                "create" | "merge" | "edit" | "comment" | "close" | "ready",
                ..,
            ],
        ) => Role::Quiet,
        _ if QUIET.has(program) || is_cmdlet(program) => Role::Quiet,
        _ if TAKES_TEXT.has(program)
            || SHOWS_TEXT.has(program)
            || operands.iter().any(|word| List("log logs trace").has(word)) =>
        {
            Role::ShowsText
        }
        _ => unknown(),
    }
}
