//! Coverage tools.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["c8", "nyc"])
        .wraps(&[wrapper(Launches).valued("-r -x -n --include --lines --branches --functions")]),
    tool(&["coverage"]).wraps(&[wrapper(Launches)
        .on(&["run"])
        .valued("--source --rcfile --include --omit --data-file")]),
];

/// A missed threshold in Vitest, c8, nyc, coverage.py or SimpleCov. Never a pass.
pub(super) const COVERAGE: Format = Format {
    name: "coverage",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[
                r"ERROR: Coverage for \w+ \([\d.]+%\) does not meet ",
                r"ERROR: Uncovered (count for )?\w+ \(\d+\) ?exceed",
            ],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"Coverage failure: total of "], Sign::FAILED),
        Rule::fixed(
            &[
                r"(Line|Branch) coverage (by file )?\([\d.]+%\) is below the expected minimum ",
                r"(Line|Branch) coverage has dropped by [\d.]+% since the last time ",
                r"SimpleCov failed with exit \d+",
            ],
            Sign::FAILED,
        ),
    ],
};

/// What SimpleCov prints below a passing summary. Its closing line is a warning, which `-W0` turns off.
pub(super) const MISSED_IN_SIMPLECOV: &str =
    "Line coverage (75.00%) is below the expected minimum coverage (90.00%).";
