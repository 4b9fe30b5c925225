//! Programs that print what they read, and how much of it they let through.

use super::args::{self, List};
use super::names;
use crate::checks::output::grep::{Pattern, Syntax};
use crate::checks::output::route::Filter;
use crate::paths::extension;

pub struct Reading<'a> {
    pub filter: Filter,
    /// It lets through just the lines that match this, which says more than `filter`.
    pub pattern: Option<Pattern>,
    /// With none, it reads its standard input.
    pub files: Vec<&'a str>,
    /// It exits 0 whatever a pipe gives it.
    pub never_fails: bool,
}

const DEFAULT_LINES: usize = 10;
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
        "tail" => (Filter::tail(line_count(arguments)), files(COUNTS), true),
        "head" => (Filter::head(line_count(arguments)), files(COUNTS), true),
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
        // This one takes out colour codes.
        "sed"
            if matches!(arguments, [script] | [_, script] if script.get(2..).is_some_and(|rest| script.starts_with('s') && rest.to_ascii_lowercase().starts_with("\\x1b")))
                && !args::has_letter(arguments, 'n') =>
        {
            (Filter::WHOLE, Vec::new(), true)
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
        pattern: pattern(program, arguments),
        files,
        never_fails,
    })
}

/// How many lines `head` or `tail` keeps; 0 when that is not a fixed number.
fn line_count(arguments: &[String]) -> usize {
    let mut options = arguments.iter().filter(|word| word.starts_with(['-', '+']));
    let count = match (options.next(), options.next()) {
        (None, _) => return DEFAULT_LINES,
        (Some(option), None) => List("-n --lines")
            .value_in(arguments)
            .unwrap_or_else(|| option[1..].trim_start_matches('n')),
        _ => return 0,
    };
    if count.starts_with('+') || arguments.iter().any(|word| word.starts_with('+')) {
        0
    } else {
        count.parse().unwrap_or(0)
    }
}

/// The pattern of a `grep` that prints whole lines of its input, and reads it to the end.
fn pattern(program: &str, arguments: &[String]) -> Option<Pattern> {
    let mut syntax = match program {
        "grep" => Syntax::Basic,
        "egrep" | "rg" => Syntax::Extended,
        _ => return None,
    };
    let (mut alternatives, mut operands) = (Vec::new(), Vec::new());
    let (mut ignores_case, mut inverts) = (false, false);
    let mut words = args::split_clusters(arguments, "eABC").into_iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-E" if program != "rg" => syntax = Syntax::Extended,
            "-F" => syntax = Syntax::Fixed,
            "-i" => ignores_case = true,
            "-v" => inverts = true,
            "-e" => alternatives.push(words.next()?),
            "-A" | "-B" | "-C" => drop(words.next()),
            "-a" | "--line-buffered" | "--color=never" => {}
            _ if word.starts_with('-') => return None,
            _ => operands.push(word),
        }
    }
    if alternatives.is_empty() && !operands.is_empty() {
        alternatives.push(operands.remove(0));
    }
    // `$` before a name, a brace or a bracket is an expansion that the line does not resolve.
    let is_known = |text: &String| {
        text.split('$')
            .skip(1)
            .all(|rest| rest.is_empty() || rest.starts_with(['|', ')', '\\']))
    };
    (!alternatives.is_empty() && alternatives.iter().all(is_known)).then_some(Pattern {
        alternatives,
        syntax,
        ignores_case,
        inverts,
    })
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
        (1, None) => Filter::head(
            List("-first -totalcount")
                .value_in(&lowered)
                .and_then(|count| count.parse().ok())
                .unwrap_or(0),
        ),
        _ => Filter::UNKNOWN,
    }
}

/// Whether a file that the line did not write could hold a runner's output. Source code does not.
pub fn may_be_log(path: &str) -> bool {
    const SOURCE: List = List(
        "c h cc cpp hpp cs go rs java kt swift scala ex vue svelte css scss toml mod csproj lock sql",
    );
    !(names::is_script_file(path)
        || extension(path).is_some_and(|it| SOURCE.has(it))
        || path.ends_with("package.json")
        || path == "/dev/null")
}
