//! The page's data is in English. Its Chinese travels beside it, each phrase once.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::render::phrase::Phrase;
use crate::render::words::page::LABELS;

/// English words that the page can look up.
pub type Text = Cow<'static, str>;

#[derive(Debug, Serialize)]
pub struct Chinese(BTreeMap<Text, Text>);

impl Chinese {
    /// Begins with the page's own labels.
    pub fn of_labels() -> Self {
        Self((LABELS.iter().map(|&(en, zh)| (en.into(), zh.into()))).collect())
    }

    /// Keeps the Chinese, and returns the English.
    pub fn add(&mut self, Phrase { en, zh }: Phrase) -> Text {
        if en != zh {
            self.0.insert(en.clone(), zh);
        }
        en
    }
}
