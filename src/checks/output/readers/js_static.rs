//! JavaScript tools that check code without running it: tsc, ESLint, Biome, Prettier and Vite.

use crate::checks::output::Tool::*;
use crate::checks::output::rule::{Rule, Sign};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Tsc, r"(\S.*(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: ", Sign::Fails),
    Rule::fixed(Tsc, r"Found \d+ errors? in (\d+ files\.|the same file, starting at: .+|\S+:\d+)$", Sign::FAILED),

    Rule::fixed(Eslint, r"✖ \d+ problems? \([1-9]\d* errors?, \d+ warnings?\)$|Oops! Something went wrong! :\($", Sign::FAILED),
    Rule::fixed(Eslint, r"✖ \d+ problems? \(0 errors, \d+ warnings?\)$", Sign::PASSED),
    Rule::fixed(Eslint, r"ESLint found too many warnings \(maximum: \d+\)", Sign::Overturns),
];
