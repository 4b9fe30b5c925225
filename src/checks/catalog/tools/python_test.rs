//! Python test runners.

use super::coverage::COVERAGE;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["pytest", "py.test"])
        .clusters("kmnpcorW")
        .options_from(&["PYTEST_ADDOPTS"])
        .checks(&[check("pytest", Test)
            .prints(&[PYTEST, COVERAGE])
            .idle(
                "--collect-only --collectonly --co --fixtures --fixtures-per-test \
                --funcargs --markers --setup-plan --setup-only --cache-show -V -f",
            )
            .valued(
                "-n -p -c -o -W -r --dist --durations --rootdir --cov --cov-report \
                --junitxml --junit-xml --basetemp --log-cli-level -k -m --deselect --ignore-glob \
                --config-file --override-ini --cov-fail-under --cov-config --import-mode \
                --capture --color --numprocesses --reruns --ds",
            )
            .filters("-k -m --lf --last-failed --deselect --sw --stepwise --ignore-glob")
            .other_suite("-c --config-file")
            .overrides("-o --override-ini --noconftest")
            .widens("--doctest-modules --doctest-glob")
            .lenient_with("--suppress-tests-failed-exit-code")]),
    tool(&["unittest", "nose2", "nosetests", "nose"]).checks(&[check("unittest", Test)
        .prints(&[UNITTEST])
        .modes("discover")
        .valued("-k -p -s -t --pattern --start-directory --top-level-directory")
        .filters("-k -p -s --pattern --start-directory")]),
    tool(&["manage.py", "django-admin", "django"]).checks(&[
        check("django-test", Test)
            .on(&["test"])
            .prints(&[UNITTEST, PYTEST, DJANGO])
            .valued("--settings --parallel -v -k --tag --exclude-tag")
            .filters("-k --tag --exclude-tag"),
        check("django-check", Check)
            .on(&["check"])
            .prints(&[DJANGO])
            .valued("--settings --fail-level")
            .widens("--deploy"),
        check("django-check", Check)
            .on(&["makemigrations", "migrate"])
            .needs("--check"),
    ]),
    tool(&["doctest", "behave", "robot", "trial", "stestr"])
        .checks(&[check("python-test", Test).idle("--dry-run --dryrun")]),
];

const PYTEST: Format = Format {
    name: "pytest",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[concat!(
                r"(=+ )?(no tests ran|\d+ (subtests )?",
                r"(passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)",
                r"(, \d+ [a-z ]+)*) in \d+\.\d+(s| seconds)( \([^)]+\))?( =+)?$"
            )],
            pytest,
        ),
        Rule::fixed(
            &[r"(=+ )?(no tests|\d+(/\d+)? tests?) collected.* in \d+\.\d+s"],
            Sign::NO_TESTS,
        ),
        Rule::fixed(&[r"=+ test session starts =+$"], Sign::Begins),
        // `-qq` prints no counts, and nothing below its progress unless something went wrong.
        Rule::judged(&[r"[sxX]*\.[.sxX]* +\[100%\]$"], |place| {
            let is_last = place.below.is_empty();
            is_last.then_some(Sign::fragment(Outcome::Passed))
        }),
        Rule::fixed(&[r"=+ (FAILURES|ERRORS) =+$"], Sign::Fails),
        Rule::fixed(
            &[
                r"[^\s:]+\.py::\S.* (FAILED|ERROR) +\[ *\d+%\]$",
                r"([^\s:]+\.py )?[.sxXR]*[FE][.sxXRFE]* +\[ *\d+%\]$",
                r"E   +(assert |[\w.]+(Error|Exception)\b)",
            ],
            Sign::Fails,
        ),
        // These two are syrupy's. Unused snapshots fail a run unless an option says otherwise.
        Rule::fixed(
            &[r"(\d+ snapshots? \w+\. )*\d+ snapshots? updated\."],
            Sign::Snapshots,
        ),
        Rule::fixed(
            &[r"Re-run pytest with --snapshot-update to delete unused"],
            Sign::Doubts,
        ),
        Rule::fixed(&[r"(FAILED|ERROR) [^\s:]+\.py(::\S| - |$)"], Sign::Fails),
        Rule::fixed(
            &[
                r"!+ (KeyboardInterrupt|Interrupted: |stopping after \d+ failures).* !+$",
                r"!+ (_pytest\.outcomes\.Exit|xdist\.dsession\.Interrupted).* !+$",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[
                r"\(to show a full traceback on KeyboardInterrupt",
                r"INTERNALERROR> ",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[
                r"FAIL Required test coverage of ",
                r"ERROR: Coverage failure: ",
                r"Tests pass, but maximum allowed warnings exceeded",
            ],
            Sign::Fails,
        ),
        Rule::fixed(&[r"ImportError while loading conftest '"], Sign::FAILED),
    ],
};

const UNITTEST: Format = Format {
    name: "unittest",
    kind: Kind::Test,
    streams: Streams::Stderr,
    rules: &[
        Rule::judged(&[r"Ran \d+ tests? in \d+\.\d+s$"], unittest),
        Rule::judged(
            &[
                r"FAILED \((failures|errors|skipped)=\d+",
                r"FAILED \((expected failures|unexpected successes)=\d+",
            ],
            unittest_failed,
        ),
        Rule::judged(&[r"(FAIL|ERROR): \w+ \([\w.]+\)"], |place| {
            place
                .previous()?
                .starts_with("=====")
                .then_some(Sign::Fails)
        }),
    ],
};

/// `manage.py check`, which also opens a test run.
const DJANGO: Format = Format {
    name: "django-check",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"System check identified no issues \(\d+ silenced\)\.$"],
            Sign::PASSED,
        ),
        // Warnings and errors share this line.
        Rule::fixed(
            &[r"System check identified \d+ issues? \(\d+ silenced\)\.$"],
            Sign::fragment(Outcome::Passed),
        ),
        Rule::fixed(
            &[r"(\S+\.)?SystemCheckError: System check identified some issues:$"],
            Sign::Fails,
        ),
    ],
};

fn pytest(place: &Place) -> Option<Sign> {
    if place
        .previous()
        .is_some_and(|line| line.ends_with(": KeyboardInterrupt"))
    {
        return Some(Sign::FAILED);
    }
    let counts = Counts {
        passed: count_before(place.line, &["passed"]),
        failed: count_before(place.line, &["failed", "error", "errors"]),
        skipped: count_before(place.line, &["skipped", "xfailed", "xpassed"]),
    };
    // A missed coverage threshold leaves the counts alone and stands above the `-r` report.
    let in_report = |line: &str| {
        line.contains("= short test summary info =")
            || ["PASSED ", "SKIPPED ", "XFAIL ", "XPASS "]
                .iter()
                .any(|word| line.starts_with(word))
    };
    // The progress and the list of warnings both end above the coverage report.
    let ends_above_coverage = |line: &str| {
        line.ends_with("[100%]") || line.starts_with("-- Docs: https://docs.pytest.org")
    };
    let seen = place.previous().is_some_and(ends_above_coverage) || place.sees_past(in_report);
    let failures = &[
        "ERROR: Coverage failure: total of 50 is less than fail-under=90\n\
            FAIL Required test coverage of 90% not reached. Total coverage: 50.00%",
        "!!!!!!!!!! KeyboardInterrupt !!!!!!!!!!",
    ];
    let sign = Sign::run_if_seen(tally(counts.passed, counts.failed), seen);
    let is_rerun = |line: &&str| line.starts_with("run-last-failure: rerun previous");
    let is_filtered = place.line.contains(" deselected") || place.above.iter().any(is_rerun);
    Some(
        sign.counting(counts)
            .filtered_if(is_filtered)
            .unless(failures),
    )
}

/// `OK` alone could be anyone's, and does not say how many tests ran.
fn unittest(place: &Place) -> Option<Sign> {
    let verdict = place.find_below(|line| {
        line == "OK" || line.starts_with("OK (") || line.starts_with("NO TESTS RAN")
    })?;
    if verdict.starts_with("NO TESTS RAN") {
        return Some(Sign::NO_TESTS);
    }
    let counts = unittest_counts(place.line, verdict);
    Some(
        Sign::run(tally(counts.passed, 0))
            .counting(counts)
            .unless(&[]),
    )
}

fn unittest_failed(place: &Place) -> Option<Sign> {
    Some(match place.find_above(|line| line.starts_with("Ran ")) {
        Some(ran) => Sign::FAILED.counting(unittest_counts(ran, place.line)),
        None => Sign::FAILED,
    })
}

fn unittest_counts(ran: &str, verdict: &str) -> Counts {
    let verdict = verdict.replace("expected failures", "skipped");
    let failed = count_after(&verdict, &["failures", "errors", "successes"]);
    let skipped = count_after(&verdict, &["skipped"]);
    let passed = count_after(ran, &["Ran"])
        .saturating_sub(failed)
        .saturating_sub(skipped);
    Counts {
        passed,
        failed,
        skipped,
    }
}
