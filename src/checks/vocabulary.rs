//! The vocabulary of a turn summary's checks, spelled as the ledger stores it.

use serde::{Deserialize, Serialize};

/// Declares an enum whose serialized form and `as_str` come from one list of spellings.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(UnknownName { found: text.to_owned(), expected: &[$($text),+] }),
                }
            }
        }
    };
}

/// A word that is none of an enum's spellings.
#[derive(Debug, thiserror::Error)]
#[error("{found:?} is not one of {}", expected.join(", "))]
pub struct UnknownName {
    found: String,
    expected: &'static [&'static str],
}

spelled! {
    /// What kind of verification an invocation is.
    Category {
        Test = "test",
        Typecheck = "typecheck",
        Lint = "lint",
        Build = "build",
        Check = "check",
    }
}

spelled! {
    /// How a check ended.
    Status {
        Succeeded = "succeeded",
        Failed = "failed",
        /// It ended, but the trace cannot tell how.
        Inconclusive = "inconclusive",
        /// It was refused, or control flow is known to have skipped it.
        NotRun = "not-run",
        /// There is no result yet.
        Unresolved = "unresolved",
    }
}

spelled! {
    /// The evidence behind a status.
    Basis {
        ExitCode = "exit-code",
        Output = "output",
        Job = "job",
        ToolResult = "tool-result",
    }
}

spelled! {
    /// Why a status is what it is, where that helps.
    Reason {
        Masked = "masked",
        NoTests = "no-tests",
        Timeout = "timeout",
        Signal = "signal",
        Cancelled = "cancelled",
        Ambiguous = "ambiguous",
        Rejected = "rejected",
        Running = "running",
    }
}

spelled! {
    /// Whether an invocation covers everything that its runner would, or names a part.
    Scope {
        Full = "full",
        Targeted = "targeted",
    }
}

spelled! {
    /// The language that a command is written in.
    Shell {
        Bash = "bash",
        Pwsh = "pwsh",
    }
}

/// What the trace says about one invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    pub status: Status,
    pub basis: Option<Basis>,
    pub reason: Option<Reason>,
}

impl Verdict {
    pub(super) const fn known(status: Status, basis: Basis) -> Self {
        Self {
            status,
            basis: Some(basis),
            reason: None,
        }
    }

    pub(super) const fn because(self, reason: Reason) -> Self {
        Self {
            reason: Some(reason),
            ..self
        }
    }

    pub(super) const fn inconclusive(reason: Reason) -> Self {
        Self {
            status: Status::Inconclusive,
            basis: None,
            reason: Some(reason),
        }
    }
}
