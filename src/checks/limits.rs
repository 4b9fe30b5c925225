//! The bounds that keep the analysis linear in time and shallow in stack on any input.

pub const MAX_COMMAND_BYTES: usize = 1 << 20;

/// Levels of compound commands and substitutions in one script.
pub const MAX_NESTING: usize = 32;

/// Levels of the syntax tree, through function calls, wrappers and `sh -c`. One level of nesting
/// takes several.
pub const MAX_PLAN_DEPTH: usize = 4 * MAX_NESTING;

/// Levels of `(` and `case` in bash, each of which can double the parser's backtracking.
pub const MAX_BACKTRACKING_NESTING: usize = 8;

/// Tokens in one `[[ ]]`, or on the line of a heredoc operator.
pub const MAX_TEST_TOKENS: usize = 256;
pub const MAX_HEREDOC_LINE_TOKENS: usize = 8192;

/// Checks in one command line: the flow analysis gives each a bit.
pub const MAX_CHECKS: usize = u128::BITS as usize;

/// Commands such as `cd` whose error messages are looked for in the output.
pub const MAX_UTILITIES: usize = 64;

/// Filters and files that a check's output is followed through.
pub const MAX_RELAYS: usize = 32;

/// Bytes of words after variables and function calls are expanded.
pub const MAX_EXPANDED_BYTES: usize = 8 * MAX_COMMAND_BYTES;

/// Steps of the flow analysis, which revisits the bodies of loops, for a line of this expanded
/// size.
pub fn max_flow_steps(expanded_bytes: usize) -> usize {
    expanded_bytes.saturating_mul(16).clamp(10_000, 1_000_000)
}
