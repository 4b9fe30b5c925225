//! The bounds on the time, memory and stack that the analysis takes on any input.

use std::cell::Cell;

use super::Unanalysed;

pub const MAX_COMMAND_BYTES: usize = 1 << 20;

/// The command line of a package script, as its runner echoes it or as its manifest has it.
pub const MAX_SCRIPT_BYTES: usize = 2048;

/// Levels of compound commands and substitutions in one script.
pub const MAX_NESTING: usize = 32;

/// Levels of the syntax tree, through function calls, wrappers and `sh -c`. One level of nesting
/// takes several.
pub const MAX_PLAN_DEPTH: usize = 4 * MAX_NESTING;

/// The name of a function or variable, and the redirections of one command. A function may repeat
/// them for the price of one node.
pub const MAX_NAME_BYTES: usize = 256;
pub const MAX_REDIRECTS: usize = 64;

/// Checks in one command line: the flow analysis gives each a bit.
pub const MAX_CHECKS: usize = u128::BITS as usize;

/// Commands such as `cd` whose error messages are looked for in the output.
pub const MAX_UTILITIES: usize = 64;

/// Filters and files that a check's output is followed through.
pub const MAX_RELAYS: usize = 32;

/// Work, counted as the bytes that it allocates or passes over. No clock is read, so a command gives
/// the same result whenever it is analysed. A call has one budget for parsing, one for planning and
/// one for its variables.
#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    const BYTES: usize = 16 << 20;

    /// Once it has failed, it always does.
    pub fn spend(&self, bytes: usize) -> Result<(), Unanalysed> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        if self.spent.get() > Self::BYTES {
            Err(Unanalysed::TooComplex)
        } else {
            Ok(())
        }
    }

    /// Steps of the flow analysis, which revisits the bodies of loops, for a plan of this cost.
    pub fn flow_steps(&self) -> usize {
        self.spent.get().clamp(10_000, 200_000)
    }
}

/// The cost of a bash token. Each `case` around it can double how often the grammar reads it.
pub fn token_bytes(cases: usize) -> usize {
    (128 << cases.min(20)).max(768)
}

/// The cost of a variable or substitution in a word.
pub const PART_BYTES: usize = 256;

/// The cost of a hundred operations of tree-sitter.
pub const PROGRESS_BYTES: usize = 12 << 10;

/// The cost of a planned node, of an expanded word, and of a change to a variable.
pub const NODE_BYTES: usize = 256;
pub const WORD_BYTES: usize = 128;
pub const CHANGE_BYTES: usize = 256;

/// `echo` commands whose lines are looked for in the output.
pub const MAX_ECHOES: usize = 64;

/// Programs in one line that count as checks if they print a runner's summary.
pub const MAX_UNNAMED: usize = 16;
