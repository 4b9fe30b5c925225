//! Commands that are declared to be checks: by the plugin's config, a project file or `run --as`.

use serde::{Deserialize, Serialize};

use super::Category;
use super::catalog::args::List;
use super::catalog::identity;

/// One entry of `checks` in the config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Entry")]
pub struct DeclaredCheck {
    /// Its words, with one space between them.
    pub(super) command: String,
    pub(super) categories: Vec<Category>,
    /// No more words may follow, but for those that only shape the output.
    #[serde(skip)]
    is_exact: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    command: String,
    categories: Vec<String>,
}

impl TryFrom<Entry> for DeclaredCheck {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        let command = Vec::from_iter(entry.command.split_whitespace()).join(" ");
        if command.is_empty() {
            return Err("`command` is empty".into());
        }
        if !Self::is_plain(&command) {
            return Err("`command` must be the leading words of one command, without quotes or shell operators".into());
        }
        let category = |name: &String| {
            let name = name.trim().to_lowercase();
            Category::deserialize(serde::de::value::StrDeserializer::new(&name))
                .map_err(|error: serde::de::value::Error| format!("`categories`: {error}"))
        };
        let mut categories = Vec::new();
        for category in entry.categories.iter().map(category) {
            let category = category?;
            if !categories.contains(&category) {
                categories.push(category);
            }
        }
        if categories.is_empty() {
            return Err("`categories` is empty".into());
        }
        Ok(Self {
            command,
            categories,
            is_exact: false,
        })
    }
}

impl DeclaredCheck {
    /// Whether a line is words alone, with no quotes or shell operators.
    pub(super) fn is_plain(line: &str) -> bool {
        !line.contains(['|', '&', ';', '<', '>', '$', '`', '"', '\'', '(', ')', '\n'])
    }

    /// Names these very words as a check. `None` for a program that can test nothing.
    pub(super) fn exactly(words: &[String], categories: &[Category]) -> Option<Self> {
        (!List("true : echo printf").has(words.first()?)).then(|| Self {
            command: identity(words.iter()).join(" "),
            categories: categories.to_vec(),
            is_exact: true,
        })
    }

    /// The arguments that follow it, if `words` begin with this command.
    pub(super) fn rest_of<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        let plain = |word: &str| word.replace('\\', "/").trim_start_matches("./").to_owned();
        if self.is_exact {
            return (plain(&identity(words.iter()).join(" ")) == plain(&self.command))
                .then_some(&[]);
        }
        self.command.split(' ').try_fold(words, |rest, own| {
            let (word, rest) = rest.split_first()?;
            (plain(word) == plain(own)).then_some(rest)
        })
    }
}
