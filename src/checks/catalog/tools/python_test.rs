//! Python test runners.

use super::coverage::COVERAGE;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["pytest", "py.test"]).checks(&[check("pytest", Test)
        .prints(&[PYTEST, COVERAGE])
        .idle(
            "--collect-only --collectonly --co --fixtures --fixtures-per-test \
                --markers --setup-plan --setup-only --cache-show -V -f",
        )
        .valued(
            "-n -p -c -o -W -r --dist --durations --rootdir --cov --cov-report \
                --junitxml --junit-xml --basetemp --log-cli-level",
        )
        .filters("-k -m --lf --last-failed --deselect --sw --stepwise --ignore-glob")
        .lenient_with("--suppress-tests-failed-exit-code")]),
    tool(&["unittest", "nose2", "nosetests", "nose"]).checks(&[check("unittest", Test)
        .prints(&[UNITTEST])
        .modes("discover")
        .filters("-k -p -s")]),
    tool(&["manage.py", "django-admin", "django"]).checks(&[
        check("django-test", Test)
            .on(&["test"])
            .prints(&[UNITTEST, PYTEST])
            .valued("--settings --parallel -v")
            .filters("-k --tag --exclude-tag"),
        check("django-check", Check).on(&["check"]),
        check("django-check", Check)
            .on(&["makemigrations", "migrate"])
            .needs("--check"),
    ]),
    tool(&["doctest", "behave", "robot", "trial", "stestr"])
        .checks(&[check("python-test", Test).idle("--dry-run --dryrun")]),
    tool(&["tox"]).tasks(&[tasks("tox", Naming::ValueOf(List("-e")))
        .idle("-l -a --listenvs --notest --showconfig list config devenv")
        .names(tox_environment)
        .prints(Prints::KeepsGoing)
        .by_default(Test)]),
    tool(&["nox"]).tasks(&[
        tasks("nox", Naming::ValueOf(List("-s -e --session --sessions")))
            .idle("-l --install-only")
            .prints(Prints::KeepsGoing)
            .by_default(Test),
    ]),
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
                r"(, \d+ [a-z ]+)*) in \d+\.\d+s( \([^)]+\))?( =+)?$"
            )],
            pytest,
        ),
        Rule::fixed(
            &[r"(=+ )?(no tests|\d+(/\d+)? tests?) collected.* in \d+\.\d+s"],
            Sign::NO_TESTS,
        ),
        Rule::fixed(&[r"=+ (FAILURES|ERRORS) =+$"], Sign::Fails),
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
        Rule::fixed(
            &[
                r"FAILED \((failures|errors|skipped)=\d+",
                r"FAILED \((expected failures|unexpected successes)=\d+",
            ],
            Sign::FAILED,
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
    let outcome = tally(
        count_before(place.line, &["passed"]),
        count_before(place.line, &["failed", "error", "errors"]),
    );
    // A missed coverage threshold leaves the counts alone and stands above the `-r` report.
    let in_report = |line: &str| {
        line.contains("= short test summary info =")
            || ["PASSED ", "SKIPPED ", "XFAIL ", "XPASS "]
                .iter()
                .any(|word| line.starts_with(word))
    };
    let below_progress = place
        .previous()
        .is_some_and(|line| line.ends_with("[100%]"));
    Some(Sign::run_if_seen(
        outcome,
        below_progress || place.sees_past(in_report),
    ))
}

/// `OK` alone could be anyone's, and does not say how many tests ran.
fn unittest(place: &Place) -> Option<Sign> {
    let verdict = place.next()?;
    if verdict.starts_with("NO TESTS RAN") {
        return Some(Sign::NO_TESTS);
    }
    if verdict != "OK" && !verdict.starts_with("OK (") {
        return None;
    }
    // After `OK`, the only failures are expected ones.
    let idle = count_after(verdict, &["skipped", "failures"]);
    let passed = count_after(place.line, &["Ran"]).saturating_sub(idle);
    Some(Sign::run(tally(passed, 0)))
}

fn tox_environment(name: &str) -> Option<Category> {
    names::task_category(name).or_else(|| name.starts_with("py").then_some(Category::Test))
}
