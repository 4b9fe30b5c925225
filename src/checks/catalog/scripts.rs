//! Programs that no table knows, judged by their name or their subcommand's.

use super::args::{self, List};
use super::{Found, Prints, Work, is_cmdlet, names, runs_nothing};
use crate::checks::{Category, Scope};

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

const STARTS_NO_RUNNER: List = List("pip uv cargo go dotnet tee cut tr uniq kill lsof ps nvm");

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
    let is_shell = names::is_shell_script(path);
    let Some(category) = category.filter(|_| {
        !runs_nothing(arguments) && !List("--list --dry-run --gtest_list_tests").any_in(arguments)
    }) else {
        let formats =
            names::task_rewrites(task.unwrap_or(stem)) && stem != "fix" && !runs_nothing(arguments);
        return Work {
            delegates: true,
            rewrites: formats.then(Vec::new),
            ..subcommand(stem, arguments)
        };
    };
    let name = task.unwrap_or(
        stem.strip_prefix("run")
            .map_or(stem, |rest| rest.trim_start_matches(['-', '_'])),
    );
    let is_whole = names::is_plain(name) && operands.next().is_none();
    let found = Found {
        category,
        runner: "script",
        scope: if is_whole {
            Scope::Full
        } else {
            Scope::Targeted
        },
        stands_alone: !names::is_plain(name),
        prints: if is_shell {
            Prints::KeepsGoing
        } else {
            Prints::Delegated
        },
        lenient: false,
        task: None,
    };
    Work {
        checks: vec![found],
        ..Work::default()
    }
}

/// `terraform validate`, `prisma validate`, `pip check` and their many kin.
pub fn subcommand(program: &str, arguments: &[String]) -> Work {
    let names_check = arguments
        .first()
        .is_some_and(|word| List("check verify validate").has(word));
    if !names_check
        || TAKES_TEXT.has(program)
        || args::is_dynamic(program)
        || runs_nothing(arguments)
    {
        let starts_nothing =
            TAKES_TEXT.has(program) || STARTS_NO_RUNNER.has(program) || is_cmdlet(program);
        return Work {
            delegates: !starts_nothing,
            ..Work::default()
        };
    }
    // Unrelated programs share this name, so none may count as a full run that covers another.
    let found = Found {
        category: Category::Check,
        runner: "subcommand",
        scope: Scope::Targeted,
        stands_alone: true,
        prints: Prints::Own(&[]),
        lenient: false,
        task: None,
    };
    Work {
        checks: vec![found],
        ..Work::default()
    }
}
