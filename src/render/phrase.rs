//! Words in both languages. A terminal shows the English, and a page chooses.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Phrase {
    pub en: Cow<'static, str>,
    pub zh: Cow<'static, str>,
}

pub fn phrase(en: impl Into<Cow<'static, str>>, zh: impl Into<Cow<'static, str>>) -> Phrase {
    Phrase {
        en: en.into(),
        zh: zh.into(),
    }
}

impl Phrase {
    /// For a name, which is the same in both.
    pub fn name(name: impl ToString) -> Self {
        phrase(name.to_string(), name.to_string())
    }

    /// With commas between the parts.
    pub fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, ", ", "，")
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, en: &str, zh: &str) -> Self {
        let (ens, zhs): (Vec<_>, Vec<_>) = parts.into_iter().map(|it| (it.en, it.zh)).unzip();
        phrase(ens.join(en), zhs.join(zh))
    }

    /// To begin a sentence.
    pub fn capitalized(mut self) -> Self {
        if let Some(first) = self.en.to_mut().get_mut(..1) {
            first.make_ascii_uppercase();
        }
        self
    }

    /// With `aside` in brackets, unless that is empty.
    pub fn with_aside(self, aside: Self) -> Self {
        match aside.en.is_empty() {
            true => self,
            false => phrase(
                format!("{self} ({aside})"),
                format!("{}（{}）", self.zh, aside.zh),
            ),
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.en)
    }
}
