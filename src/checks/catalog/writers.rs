//! Programs that change files, other than the formatters in the runner table.

use super::args::{self, List};
use super::{Prints, Work, tools};
use crate::action::Action;
use crate::paths::extension;

const GIT_VALUED: List = List("-C -c -m --source");
/// Options of PowerShell's file cmdlets whose value is no path.
const CMDLET_VALUED: List = List(
    "-value -encoding -erroraction -ea -itemtype -type -filter -include -exclude -inputobject \
     -width",
);

pub fn work(program: &str, arguments: &[String]) -> Option<Work> {
    let mut work = Work {
        rewrites: Some(rewrites(program, arguments)?),
        ..Work::default()
    };
    // An option may keep the target as it is, or make it a folder or a link.
    let words = arguments
        .iter()
        .filter(|word| !List("-f -p -v --").has(word));
    if let ("cp" | "mv", [source, _]) = (program, &Vec::from_iter(words)[..]) {
        work.source = Some((*source).clone());
    }
    match program {
        "rm" | "unlink" | "remove-item" | "ri" | "del" => work.change = Action::Deletes,
        "tee" | "touch" | "cp" | "set-content" | "out-file" | "new-item" | "ni"
            if !List("-a --append -Append").any_in(arguments) =>
        {
            work.change = Action::Writes
        }
        "go" | "dprint" if arguments.iter().any(|word| word == "fmt") => {
            work.change = Action::Formats
        }
        "gh" => work.change = Action::ChecksOut,
        "git" => {
            work.directory = List("-C").value_in(arguments).map(str::to_owned);
            if checks_out(arguments) {
                work.change = Action::ChecksOut;
                work.prints = Some(Prints::Own(&[tools::GIT]));
            }
            match Vec::from_iter(args::operands(arguments, GIT_VALUED))[..] {
                ["stash", "pop" | "apply" | "branch", ..] => work.change = Action::Unstashes,
                ["stash", ..] => work.change = Action::Stashes,
                _ => {}
            }
        }
        _ => {}
    }
    Some(work)
}

/// Whether git brings in committed work. `git checkout` with paths takes back changes instead.
fn checks_out(arguments: &[String]) -> bool {
    // A branch may hold dots, as in `release/1.2`, but rarely ends like a file.
    let is_path = |word: &str| {
        word.ends_with(['.', '/', '*'])
            || extension(word).is_some_and(|extension| {
                extension != "x" && extension.starts_with(char::is_alphabetic)
            })
    };
    match Vec::from_iter(args::operands(arguments, List("-C -c -b -B"))).as_slice() {
        ["checkout", rest @ ..] => {
            !List("-- -p --patch --ours --theirs").any_in(arguments)
                && rest.len() <= 1
                && !rest.iter().any(|word| is_path(word))
        }
        [subcommand, ..] => List("switch pull merge rebase").has(subcommand),
        [] => false,
    }
}

/// The files that a program changes. The list is empty when it does not name them.
fn rewrites(program: &str, arguments: &[String]) -> Option<Vec<String>> {
    let operands = |valued| {
        args::operands(arguments, List(valued))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let named = |paths: Vec<String>| Some(paths).filter(|paths| !paths.is_empty());
    if List("--help --version --dry-run -WhatIf").any_in(arguments) {
        return None;
    }
    match program {
        "rm" | "unlink" | "mv" => Some(operands("")),
        "tee" => named(
            operands("")
                .into_iter()
                .filter(|path| !path.starts_with("/dev/"))
                .collect(),
        ),
        "touch" | "truncate" => named(operands("-s -d -t -r")),
        "cp" | "ln" | "install" | "rsync" => match List("-t --target-directory")
            .value_in(arguments)
            .filter(|_| program != "rsync")
        {
            Some(folder) => Some(vec![folder.to_owned()]),
            None => operands("-m").pop().map(|path| vec![path]),
        },
        "dd" => List("of")
            .value_in(arguments)
            .map(|path| vec![path.to_owned()]),
        "sed" | "gsed" | "perl" => in_place(arguments),
        "patch" | "apply_patch" | "applypatch" | "phpcbf" => Some(Vec::new()),
        "go" | "cargo" | "dprint" => operands("")
            .first()
            .filter(|word| List("fmt fix").has(word))
            .map(|_| Vec::new()),
        "git" => git(arguments),
        "gh" => (operands("").get(..2)? == ["pr", "checkout"]).then(Vec::new),
        "set-content" | "add-content" | "clear-content" | "out-file" | "tee-object"
        | "new-item" | "ni" => {
            let is_folder = arguments
                .iter()
                .any(|word| word.eq_ignore_ascii_case("directory"));
            named(cmdlet_paths(arguments).into_iter().take(1).collect()).filter(|_| !is_folder)
        }
        "copy-item" | "copy" => cmdlet_paths(arguments).pop().map(|path| vec![path]),
        "remove-item" | "ri" | "del" | "move-item" | "move" | "rename-item" | "ren" => {
            let is_variable = arguments
                .iter()
                .any(|word| word.to_ascii_lowercase().starts_with("env:"));
            Some(cmdlet_paths(arguments)).filter(|_| !is_variable)
        }
        _ => None,
    }
}

/// Whether a program fails only with a message that starts with its name.
pub fn complains(program: &str, arguments: &[String]) -> bool {
    List("mkdir rm cp mv touch chmod ln ls cat head tail tee tee-object out-file").has(program)
        || (program == "sed" && args::has_letter(arguments, 'i'))
}

/// `sed -i` and `perl -i`, whose first operand is the script unless an option gives it.
pub(super) fn in_place(arguments: &[String]) -> Option<Vec<String>> {
    let is_in_place = |word: &String| {
        let letters = word.strip_prefix('-').unwrap_or_default();
        letters.starts_with("-in-place")
            || letters
                .trim_start_matches(['0', '7', 'p', 'n', 'l', 'a', 'w', 'E', 'r', 's', 'z'])
                .starts_with('i')
    };
    if !arguments.iter().any(is_in_place) {
        return None;
    }
    let script_options = List("-e -f --expression");
    // BSD sed takes an empty suffix as an argument of its own.
    let operands = args::operands(arguments, script_options).filter(|word| !word.is_empty());
    Some(
        operands
            .skip(usize::from(!script_options.any_in(arguments)))
            .map(str::to_owned)
            .collect(),
    )
}

fn git(arguments: &[String]) -> Option<Vec<String>> {
    let start = args::operand_positions(arguments, GIT_VALUED).next()?;
    let rest = &arguments[start + 1..];
    let has = |options| List(options).any_in(rest);
    let operands = || {
        args::operands(rest, GIT_VALUED)
            .map(str::to_owned)
            .collect()
    };
    let changes_tree = match arguments[start].as_str() {
        "rm" | "mv" => return (!has("--cached -n")).then(operands),
        "restore" => return (!has("--staged -S") || has("--worktree -W")).then(operands),
        "checkout" if has("--") => {
            return Some(rest[args::before_separator(rest).len() + 1..].to_vec());
        }
        // A new branch changes nothing unless it starts somewhere else.
        "checkout" | "switch" if has("-b -B -c -C --orphan") => {
            args::operands(rest, List::EMPTY).count() > 1
        }
        "checkout" | "switch" => true,
        "apply" => !has("--check --stat --numstat --cached"),
        "reset" => has("--hard --merge --keep"),
        "stash" => !has("list show drop clear create"),
        "clean" => !args::has_letter(rest, 'n'),
        subcommand => List("am merge rebase pull cherry-pick revert").has(subcommand),
    };
    changes_tree.then(Vec::new)
}

fn cmdlet_paths(arguments: &[String]) -> Vec<String> {
    let lowered: Vec<String> = arguments
        .iter()
        .map(|word| word.to_ascii_lowercase())
        .collect();
    args::operand_positions(&lowered, CMDLET_VALUED)
        .map(|index| arguments[index].clone())
        .collect()
}
