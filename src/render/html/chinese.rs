//! The page's data is in English. Its Chinese travels beside it, each phrase once.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::render::phrase::Phrase;

/// English words that the page can look up.
pub type Text = Cow<'static, str>;

#[derive(Debug, Default, Serialize)]
pub struct Chinese(BTreeMap<Text, Text>);

impl Chinese {
    /// Keeps the Chinese, and returns the English.
    pub fn add(&mut self, Phrase { en, zh }: Phrase) -> Text {
        if en != zh {
            self.0.insert(en.clone(), zh);
        }
        en
    }
}
