//! Commands that the plugin's config declares to be checks.

use serde::{Deserialize, Serialize};

use super::Category;

/// One entry of `checks` in the config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Entry")]
pub struct DeclaredCheck {
    /// Its words, with one space between them.
    pub(super) command: String,
    pub(super) categories: Vec<Category>,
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
        if command.contains(['|', '&', ';', '<', '>', '$', '`', '"', '\'', '(', ')']) {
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
        })
    }
}

impl DeclaredCheck {
    /// The arguments that follow it, if `words` begin with this command.
    pub(super) fn rest_of<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        let plain = |word: &str| word.replace('\\', "/").trim_start_matches("./").to_owned();
        self.command.split(' ').try_fold(words, |rest, own| {
            let (word, rest) = rest.split_first()?;
            (plain(word) == plain(own)).then_some(rest)
        })
    }
}
