//! The outcomes of a turn that leave the agent's work unfinished against everyone's will.

use serde::Serialize;

use crate::identifier::Identifier;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Stop {
    Error,
    MaxTokens,
}

impl Stop {
    pub fn of(outcome: &Identifier) -> Option<Self> {
        outcome.as_str().parse().ok()
    }
}
