//! The outcomes of a turn that leave the agent's work unfinished against everyone's will.

use crate::identifier::{Identifier, fixed_words};

fixed_words! {
    #[derive(strum::EnumString)]
    pub enum Stop {
        Error,
        MaxTokens,
    }
}

impl Stop {
    pub fn of(outcome: &Identifier) -> Option<Self> {
        outcome.as_str().parse().ok()
    }
}
