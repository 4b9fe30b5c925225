//! Reads the arguments of a program whose full option grammar is not known.

/// Words separated by spaces. The tables hold many short lists, and read best this way.
#[derive(Clone, Copy)]
pub struct List(pub &'static str);

impl List {
    pub const EMPTY: Self = Self("");

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn has(self, word: &str) -> bool {
        self.0.split_ascii_whitespace().any(|entry| entry == word)
    }

    /// Whether `argument` is listed, whole or as the name in `name=value`.
    pub fn has_option(self, argument: &str) -> bool {
        self.has(argument)
            || argument
                .split_once('=')
                .is_some_and(|(name, value)| value != "false" && self.has(name))
    }

    pub fn any_in(self, arguments: &[String]) -> bool {
        arguments.iter().any(|argument| self.has_option(argument))
    }

    /// Like [`Self::any_in`], but a short option may have its value attached: `-kslow`.
    pub fn any_begins(self, arguments: &[String]) -> bool {
        let is_attached = |word: &String| {
            word.starts_with('-') && word.get(..2).is_some_and(|option| self.has(option))
        };
        self.any_in(arguments) || arguments.iter().any(is_attached)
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

/// Options that take a value in every tool that has them.
const VALUED: List = List(
    "--config --configuration --cwd --dir --directory --prefix --project --filter \
     --workspace-root-dir --manifest-path --features --target --target-dir --profile --package \
     --reporter --format --output --output-format --timeout --jobs --env --env-file --file \
     --loglevel --log-level --cache-dir --python --tb --maxfail --verbosity --logger --framework \
     --ext --max-warnings --concurrency --scope --exclude --ignore --ignore-path \
     --message-format --import --require --loader --test-reporter --line-length --parser",
);

/// The positions of the arguments that are neither options nor their values.
pub fn operand_positions(arguments: &[String], valued: List) -> impl Iterator<Item = usize> {
    let mut is_value = false;
    (0..arguments.len()).filter(move |&index| {
        let argument = arguments[index].as_str();
        let is_option = argument.starts_with(['-', '+']);
        let is_operand = !is_option && !is_value;
        is_value = is_option && (valued.has(argument) || VALUED.has(argument));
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

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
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
