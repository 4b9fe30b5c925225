//! PHP.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["phpunit", "paratest", "simple-phpunit"]).checks(&[check("phpunit", Test)
        .prints(&[PHPUNIT])
        .idle(
            "--list-tests --list-suites --list-groups --generate-configuration \
                --migrate-configuration",
        )
        .valued("-c -d")
        .filters("--group --testsuite --exclude-group")]),
    tool(&["pest"]).checks(&[check("pest", Test)
        .prints(&[PHPUNIT])
        .idle("--init --list-tests")
        .filters("--group --testsuite --dirty")]),
    tool(&["artisan"]).checks(&[ARTISAN_TEST]),
    tool(&["sail"])
        .checks(&[ARTISAN_TEST])
        .wraps(&[wrapper(Elsewhere).known_only()]),
    tool(&["codecept", "phpspec"]).checks(&[check("php-test", Test).on(&["run"])]),
    tool(&["behat"]).checks(&[check("php-test", Test).idle("--dry-run --init")]),
    tool(&["php"]).checks(&[check("php", Check).needs("-l")]),
    tool(&["phpstan", "psalm"]).checks(&[check("phpstan", Typecheck)
        .idle("clear-result-cache --init --generate-baseline")
        .modes("analyse analyze")
        .valued("-c -l --level --memory-limit")]),
    tool(&["phpcs", "phpmd", "parallel-lint"]).checks(&[check("phpcs", Lint).idle("-i")]),
    tool(&["php-cs-fixer"]).checks(&[
        check("php-cs-fixer", Lint).on(&["check"]),
        check("php-cs-fixer", Lint)
            .on(&["fix"])
            .formats_unless("--dry-run"),
    ]),
    tool(&["pint"]).checks(&[check("pint", Lint).formats_unless("--test")]),
    tool(&["composer"])
        .wraps(&[wrapper(Launches).on(&["exec"])])
        .tasks(&[
            tasks("composer", Naming::First).on(&["run", "run-script"]),
            tasks("composer", Naming::First)
                .valued("-d")
                .reserved("require install update check-platform-reqs"),
        ]),
    tool(&["ddev"]).wraps(&[wrapper(Elsewhere).on(&["exec"])]),
];

const ARTISAN_TEST: Runner = check("artisan-test", Test)
    .on(&["test", "dusk"])
    .prints(&[PHPUNIT])
    .idle("--list-tests")
    .filters("--group --testsuite");

const PHPUNIT: Format = Format {
    name: "phpunit",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r"OK \([1-9]\d* tests?, \d+ assertions?\)$"], Sign::PASSED),
        Rule::judged(
            &[r"Tests: \d+, Assertions: \d+(, [A-Za-z ]+: \d+)*\.$"],
            counts,
        ),
        Rule::fixed(&[r"No tests executed!$"], Sign::NO_TESTS),
    ],
};

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_after(place.line, labels);
    if count(&["Errors", "Failures"]) > 0 {
        return Some(Sign::FAILED);
    }
    // The project's `failOn…` settings decide whether these fail the run.
    if count(&["Risky", "Warnings", "Deprecations", "Notices"]) > 0 {
        return None;
    }
    let passed = count(&["Tests"]).saturating_sub(count(&["Skipped", "Incomplete"]));
    Some(Sign::run(tally(passed, 0)))
}
