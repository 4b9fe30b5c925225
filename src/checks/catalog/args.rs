//! Reads the arguments of a program whose full option grammar is not known.

use crate::paths::file_name;

/// Words separated by spaces. The tables hold many short lists, and read best this way.
#[derive(Clone, Copy)]
pub struct List(pub &'static str);

impl List {
    pub const EMPTY: Self = Self("");

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn has(self, word: &str) -> bool {
        // The search is far faster than the split, and most words are not listed.
        self.0.contains(word) && self.entries().any(|entry| entry == word)
    }

    /// Whether `argument` is listed, whole or as the name in `name=value`.
    pub fn has_option(self, argument: &str) -> bool {
        let lists = |name: &str| match name.starts_with("--") {
            true => self.entries().any(|entry| is_long_option(entry, name)),
            false => self.has(name),
        };
        lists(argument)
            || argument
                .split_once('=')
                .is_some_and(|(name, value)| value != "false" && lists(name))
    }

    pub fn entries(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn any_in(self, arguments: &[String]) -> bool {
        arguments.iter().any(|argument| self.has_option(argument))
    }

    /// Takes the listed options out of `arguments`, each with the word after it if that may be its
    /// value. A short option may have its value attached: `-kslow`.
    pub fn take(self, arguments: &mut Vec<String>) -> Vec<String> {
        let (mut taken, mut kept) = (Vec::new(), Vec::new());
        let mut words = std::mem::take(arguments).into_iter().peekable();
        while let Some(word) = words.next() {
            let is_attached =
                word.starts_with('-') && word.get(..2).is_some_and(|option| self.has(option));
            if !self.has_option(&word) && !is_attached {
                kept.push(word);
            } else if let Some(value) =
                words.next_if(|next| self.has(&word) && !next.starts_with('-'))
            {
                taken.push(format!("{word}={value}"));
            } else {
                taken.push(word);
            }
        }
        *arguments = kept;
        taken
    }

    /// The value of the first listed option.
    pub fn value_in(self, arguments: &[String]) -> Option<&str> {
        arguments
            .iter()
            .enumerate()
            .find_map(|(index, argument)| match argument.split_once('=') {
                Some((name, value)) if self.has(name) => Some(value),
                _ if self.has(argument) => arguments.get(index + 1).map(String::as_str),
                _ => None,
            })
    }
}

/// Many tools read `--list-tests` and `--listTests` alike.
fn is_long_option(entry: &str, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| *byte != b'-')
            .map(|byte| byte.to_ascii_lowercase())
    }
    entry.starts_with("--") && letters(entry).eq(letters(name))
}

/// Spells `-snj4` as `-s -n -j 4`, where `valued` holds the letters that take a value.
pub fn split_clusters(arguments: &[String], valued: &str) -> Vec<String> {
    let own = before_separator(arguments);
    let mut split = Vec::new();
    for word in own {
        let letters = word
            .strip_prefix('-')
            .filter(|letters| letters.starts_with(|first: char| first.is_ascii_alphabetic()));
        let Some(letters) = letters else {
            split.push(word.clone());
            continue;
        };
        for (at, letter) in letters.char_indices() {
            split.push(format!("-{letter}"));
            if valued.contains(letter) {
                let value = letters[at + letter.len_utf8()..].trim_start_matches('=');
                split.extend((!value.is_empty()).then(|| value.to_owned()));
                break;
            }
        }
    }
    split.extend_from_slice(&arguments[own.len()..]);
    split
}

/// Options that take a value in every tool that has them.
const VALUED: List = List(
    "--config --configuration --cwd --dir --directory --prefix --project --filter \
     --workspace-root-dir --manifest-path --features --target --target-dir --profile --package \
     --reporter --format --output --output-format --timeout --jobs --env --env-file --file \
     --loglevel --log-level --cache-dir --python --tb --maxfail --verbosity --logger --framework \
     --ext --max-warnings --concurrency --scope --exclude --ignore --ignore-path \
     --message-format --import --require --loader --test-reporter --line-length --parser \
    --select --extend-select",
);

pub fn takes_value(option: &str, valued: List) -> bool {
    valued.has(option) || VALUED.has(option)
}

/// The positions of the arguments that are neither options nor their values.
pub fn operand_positions(arguments: &[String], valued: List) -> impl Iterator<Item = usize> {
    let mut is_value = false;
    (0..arguments.len()).filter(move |&index| {
        let argument = arguments[index].as_str();
        let is_option = argument.starts_with(['-', '+']);
        let is_operand = !is_option && !is_value;
        is_value = is_option && takes_value(argument, valued);
        is_operand
    })
}

pub fn operands(arguments: &[String], valued: List) -> impl Iterator<Item = &str> {
    operand_positions(arguments, valued).map(|index| arguments[index].as_str())
}

/// The options before the first operand.
pub fn leading_options(arguments: &[String], valued: List) -> &[String] {
    &arguments[..operand_positions(arguments, valued)
        .next()
        .unwrap_or(arguments.len())]
}

/// The arguments before `--`.
pub fn before_separator(arguments: &[String]) -> &[String] {
    &arguments[..arguments
        .iter()
        .position(|word| word == "--")
        .unwrap_or(arguments.len())]
}

/// Whether a program runs a script, to which any later options belong.
pub fn is_interpreter(program: &str) -> bool {
    List("node tsx ts-node ruby php perl elixir lua rscript bash sh zsh dash ksh ash fish")
        .has(program)
}

/// Whether a cluster of short options, such as `-pi`, holds `letter`.
pub fn has_letter(arguments: &[String], letter: char) -> bool {
    arguments.iter().any(|argument| {
        argument.strip_prefix('-').is_some_and(|rest| {
            rest.chars()
                .take_while(char::is_ascii_alphanumeric)
                .any(|found| found == letter)
        })
    })
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// Whether a word still holds an expansion, whose value is not known.
pub fn is_dynamic(word: &str) -> bool {
    word.contains('$')
}

/// The name that the tables know a program by: no folder, launcher extension or version.
pub fn program_name(word: &str) -> String {
    let name = file_name(word).to_ascii_lowercase();
    let name = name.split_once('@').map_or(name.as_str(), |(name, _)| name);
    let name = match name.rsplit_once('.') {
        Some((stem, extension)) if List("exe cmd bat ps1 js mjs cjs phar").has(extension) => stem,
        _ => name,
    };
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let versioned = List(
        "python pypy pytest ruby php gcc g++ clang clang++ clang-tidy clang-format pip lua luac",
    );
    if versioned.has(unversioned) {
        unversioned
    } else {
        name
    }
    .to_owned()
}

/// The position in `arguments` after one of `subcommands`, such as `nextest run`. A `*` in one
/// stands for any word, and an empty list fits every command.
pub fn after_subcommand(subcommands: &[&str], arguments: &[String], valued: List) -> Option<usize> {
    if subcommands.is_empty() {
        return Some(0);
    }
    subcommands.iter().find_map(|subcommand| {
        let mut positions = operand_positions(arguments, valued);
        subcommand.split(' ').try_fold(0, |_, word| {
            let index = positions.next()?;
            (word == "*" || word == arguments[index]).then_some(index + 1)
        })
    })
}
