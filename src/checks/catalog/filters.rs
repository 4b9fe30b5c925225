//! Programs that print what they read, and how much of it they let through.

use super::args::{self, List};
use crate::checks::output::route::Filter;

pub struct Reading<'a> {
    pub filter: Filter,
    /// With none, it reads its standard input.
    pub files: Vec<&'a str>,
    /// It exits 0 whatever a pipe gives it.
    pub never_fails: bool,
}

const TAIL_LINES: usize = 10;
const COUNTS: List = List("-n -c --lines --bytes");

pub fn reading<'a>(program: &str, arguments: &'a [String]) -> Option<Reading<'a>> {
    let files = |valued| args::operands(arguments, valued).collect::<Vec<_>>();
    let after_script = |valued| args::operands(arguments, List(valued)).skip(1).collect();
    let has_options = arguments
        .iter()
        .any(|word| word.starts_with('-') && word != "-");
    let (filter, files, never_fails) = match program {
        "cat" | "less" | "more" if !has_options => (Filter::WHOLE, files(List::EMPTY), true),
        "tee" | "tee-object" => (Filter::WHOLE, Vec::new(), false),
        "out-file" => (Filter::SOME, Vec::new(), false),
        "out-string" | "out-host" | "out-default" | "write-output" => {
            (Filter::WHOLE, Vec::new(), true)
        }
        "tail" => (Filter::tail(tail_lines(arguments)), files(COUNTS), true),
        "head" => (Filter::UNKNOWN, files(COUNTS), true),
        "select-object" | "select" => (selection(arguments), Vec::new(), true),
        "get-content" | "gc" => (
            selection(arguments),
            files(List("-Tail -Last -TotalCount -First -Encoding")),
            false,
        ),
        "out-null" | "select-string" | "sls" | "where-object" | "where" | "?"
        | "foreach-object" | "%" | "measure-object" => (Filter::SOME, Vec::new(), true),
        "grep" | "egrep" | "rg" | "findstr" => {
            let stops = ['q', 'm', 'l']
                .iter()
                .any(|letter| args::has_letter(arguments, *letter))
                || List("--quiet --max-count").any_in(arguments);
            (
                if stops { Filter::UNKNOWN } else { Filter::SOME },
                after_script("-A -B -C -m -g -t"),
                false,
            )
        }
        "sed" | "awk" if !args::has_letter(arguments, 'i') => {
            (Filter::UNKNOWN, after_script("-F -v"), false)
        }
        "cat" | "sort" | "uniq" | "wc" | "tac" | "nl" => (Filter::SOME, files(List("-k -t")), true),
        "cut" | "tr" => (Filter::SOME, Vec::new(), true),
        _ => return None,
    };
    Some(Reading {
        filter,
        files,
        never_fails,
    })
}

/// How many lines `tail` keeps; 0 when that is not a fixed number.
fn tail_lines(arguments: &[String]) -> usize {
    let mut options = arguments.iter().filter(|word| word.starts_with(['-', '+']));
    let count = match (options.next(), options.next()) {
        (None, _) => return TAIL_LINES,
        (Some(option), None) => List("-n --lines")
            .value_in(arguments)
            .unwrap_or(option.trim_start_matches(['-', 'n'])),
        _ => return 0,
    };
    if count.starts_with('+') {
        0
    } else {
        count.parse().unwrap_or(0)
    }
}

/// `Select-Object` and `Get-Content`.
fn selection(arguments: &[String]) -> Filter {
    let lowered: Vec<String> = arguments
        .iter()
        .map(|word| word.to_ascii_lowercase())
        .collect();
    let options = lowered.iter().filter(|word| word.starts_with('-')).count();
    match (options, List("-last -tail").value_in(&lowered)) {
        (0, _) => Filter::WHOLE,
        (1, Some(count)) => Filter::tail(count.parse().unwrap_or(0)),
        _ => Filter::UNKNOWN,
    }
}

/// Whether a file that the line did not write could hold a runner's output.
pub fn may_be_log(path: &str) -> bool {
    match args::file_name(path).rsplit_once('.') {
        Some((_, extension)) => {
            List("log out txt output err stdout stderr tmp").has(extension)
                || args::is_dynamic(extension)
        }
        None => {
            args::is_dynamic(path)
                || path.contains("tmp/")
                || ["log", "out"]
                    .iter()
                    .any(|word| args::file_name(path).contains(word))
        }
    }
}
