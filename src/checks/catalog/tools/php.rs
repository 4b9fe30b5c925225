//! PHP.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["phpunit", "paratest", "simple-phpunit"]).checks(&[check("phpunit", Test)
        .prints(&[PHPUNIT, PHP_ERROR])
        .idle(
            "--list-tests --list-suites --list-groups --generate-configuration \
            --migrate-configuration --list-test-files --list-tests-xml --check-version",
        )
        .valued("-c -d --group --testsuite --exclude-group --log-junit --bootstrap")
        .other_suite("-c --configuration")
        .filters("--group --testsuite --exclude-group")]),
    tool(&["pest"]).checks(&[check("pest", Test)
        .prints(&[PHPUNIT, PHP_ERROR])
        .idle("--init --list-tests")
        .filters("--group --testsuite --dirty")]),
    tool(&["artisan"]).checks(&[ARTISAN_TEST]),
    tool(&["sail"])
        .checks(&[ARTISAN_TEST])
        .wraps(&[wrapper(Elsewhere).known_only()]),
    tool(&["codecept", "phpspec"]).checks(&[check("php-test", Test).on(&["run"])]),
    tool(&["behat"]).checks(&[check("php-test", Test).idle("--dry-run --init")]),
    tool(&["php"]).checks(&[check("php", Check)
        .needs("-l --syntax-check")
        .prints(&[PHP_SYNTAX, PHP_ERROR])
        .valued("-d -c")]),
    tool(&["phpstan", "psalm"]).checks(&[check("phpstan", Typecheck)
        .prints(&[PHPSTAN])
        .idle(
            "clear-result-cache dump-parameters diagnose --init \
            --generate-baseline -b --set-baseline --clear-cache",
        )
        .other_suite("-c --configuration -l --level")
        .modes("analyse analyze")
        .valued("-c -l --level --memory-limit --error-format")]),
    tool(&["phpcs", "phpmd", "parallel-lint"]).checks(&[check("phpcs", Lint)
        .prints(&[PHPCS])
        .idle("-i -e --config-set --config-show --generate-baseline")
        .other_suite("--standard")
        .lenient_with("--ignore-violations-on-exit")
        .silent_unless("--report-file --reportfile")]),
    tool(&["php-cs-fixer"]).checks(&[
        check("php-cs-fixer", Lint)
            .on(&["check"])
            .prints(&[PHP_CS_FIXER]),
        check("php-cs-fixer", Lint)
            .on(&["fix"])
            .formats_unless("--dry-run")
            .prints(&[PHP_CS_FIXER]),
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
    .prints(&[PHPUNIT, PHP_ERROR])
    .idle("--list-tests")
    .filters("--group --testsuite");

/// Since PHP 8.3 it takes several files, and goes on after one with an error.
const PHP_SYNTAX: Format = Format {
    name: "php-syntax",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"No syntax errors detected in \S"],
            Sign::fragment(Outcome::Passed),
        ),
        Rule::fixed(&[r"Errors parsing \S.*\.ph(p|tml)$"], Sign::FAILED),
    ],
};

const PHP_ERROR: Format = Format {
    name: "php",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[Rule::fixed(
        &[r"(PHP )?(Parse|Fatal) error: .+ in .+\.php( on line |:)\d+$"],
        Sign::Fails,
    )],
};

const PHPSTAN: Format = Format {
    name: "phpstan",
    kind: Kind::Typecheck,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r" ?\[OK\] No errors$"], Sign::PASSED.unless(&[])),
        Rule::fixed(&[r" ?\[ERROR\] Found \d+\+? errors?\b"], Sign::FAILED),
    ],
};

/// A file that does not parse is listed below the counts.
const PHP_CS_FIXER: Format = Format {
    name: "php-cs-fixer",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"Found \d+ of \d+ files that can be fixed in "],
            |place| {
                let count = |label| count_after(place.line, &[label]);
                Some(Sign::run(tally(count("of"), count("Found"))))
            },
        ),
        Rule::fixed(
            &[r"Files that were not fixed due to errors "],
            Sign::Overturns,
        ),
    ],
};

const PHPCS: Format = Format {
    name: "phpcs",
    kind: Kind::Lint,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[
            r"FOUND [1-9]\d* ERRORS? .*AFFECTING \d+ LINES?$",
            r" *\d+ \| ERROR +\| ",
        ],
        Sign::Fails,
    )],
};

/// PHPUnit's own summary, and the one that Pest and `artisan test` print in its place.
const PHPUNIT: Format = Format {
    name: "phpunit",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(&[r"OK \([1-9]\d* tests?, \d+ assertions?\)$"], |place| {
            let passed = count_before(place.line, &["test", "tests"]);
            Some(counted(Sign::run, passed, 0, 0).unless(&[]))
        }),
        Rule::judged(
            &[concat!(
                r" *Tests: +(\d+ (passed|failed|skipped|todos?|incomplete|",
                r"risky|deprecated|warnings?|notices?)(, )?)+",
                r"( \(\d+ assertions?\))?$"
            )],
            pest,
        ),
        Rule::fixed(
            &[
                r"There (was 1|were \d+) (failure|error)s?:$",
                r"(FAILURES|ERRORS)!$",
                r" +FAIL(ED)?  Tests\\",
            ],
            Sign::Fails,
        ),
        Rule::fixed(&[r" +FAIL  Code coverage below expected"], Sign::Overturns),
        Rule::judged(
            &[r"Tests: \d+, Assertions: \d+(, [A-Za-z ]+: \d+)*\.$"],
            counts,
        ),
        Rule::fixed(
            &[r"No tests executed!$", r" +INFO  No tests found\.$"],
            Sign::NO_TESTS,
        ),
    ],
};

fn counts(place: &Place) -> Option<Sign> {
    let count = |labels| count_after(place.line, labels);
    let failed = count(&["Errors", "Failures"]);
    // The project's `failOn…` settings decide whether these fail the run.
    let is_open = failed == 0 && count(&["Risky", "Warnings", "Deprecations", "Notices"]) > 0;
    let skipped = count(&["Skipped", "Incomplete"]);
    (!is_open).then(|| counted_of(Sign::run, count(&["Tests"]), failed, skipped).unless(&[]))
}

fn pest(place: &Place) -> Option<Sign> {
    let count = |labels| count_before(place.line, labels);
    let failed = count(&["failed"]);
    let is_open = failed == 0
        && count(&[
            "risky",
            "deprecated",
            "warning",
            "warnings",
            "notice",
            "notices",
        ]) > 0;
    let skipped = count(&["skipped", "incomplete", "todo", "todos"]);
    (!is_open).then(|| counted(Sign::run, count(&["passed"]), failed, skipped).unless(&[]))
}
