//! Swift and Xcode.

use super::c::CC;
use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["swift"]).checks(&[
        check("swift-test", Test)
            .on(&["test"])
            .prints(&[SWIFT_TEST, SWIFT, CC])
            .idle("list last --list-tests -l --show-codecov-path")
            .valued("-c --skip --package-path -Xswiftc")
            .other_suite("--package-path")
            .includes(&["swift-build"]),
        check("swift-build", Build)
            .on(&["build"])
            .prints(&[SWIFT, CC])
            .idle("--show-bin-path")
            .valued("-c --product --package-path -Xswiftc")
            .filters("--target --product")
            .other_suite("--package-path")
            .widens("--build-tests"),
        check("swift-format", Lint)
            .on(&["format lint"])
            .lenient_unless("--strict -s"),
    ]),
    tool(&["swiftc"]).checks(&[
        check("swiftc", Typecheck)
            .needs("-typecheck")
            .prints(&[CC])
            .silent(),
        check("swiftc", Check)
            .needs("-parse")
            .prints(&[CC])
            .silent(),
        check("swiftc", Build)
            .needs_operand()
            .prints(&[CC])
            .silent(),
    ]),
    tool(&["xcodebuild"]).checks(&[
        check("xcodebuild", Test)
            .needs("test test-without-building")
            .prints(&[SWIFT_TEST, XCODEBUILD, CC])
            .idle("-dry-run -enumerate-tests")
            .other_suite(XCODE_SUITES)
            .filters("-only-testing -skip-testing")
            .valued(XCODE_VALUED)
            .modes("clean build test test-without-building"),
        check("xcodebuild", Build)
            .needs("build archive build-for-testing")
            .prints(&[XCODEBUILD, CC])
            .idle("-dry-run -showBuildSettings")
            .other_suite(XCODE_SUITES)
            .valued(XCODE_VALUED)
            .modes("clean build archive build-for-testing"),
        check("xcodebuild", Build)
            .needs("-scheme -project -workspace -target")
            .prints(&[XCODEBUILD, CC])
            .other_suite(XCODE_SUITES)
            .idle(
                "clean -list -showBuildSettings -showdestinations \
                -resolvePackageDependencies",
            )
            .valued(XCODE_VALUED),
    ]),
    tool(&["swiftlint"]).checks(&[check("swiftlint", Lint)
        .prints(&[SWIFTLINT])
        .idle("rules version docs reporters")
        .lenient_with("--lenient")
        .only_rewrites_with("--fix --autocorrect")
        .modes("lint")]),
    tool(&["swiftformat"]).checks(&[check("swiftformat", Lint).formats_unless("--lint")]),
    tool(&["swift-format"]).checks(&[check("swift-format", Lint)
        .on(&["lint"])
        .lenient_unless("--strict -s")]),
];

const XCODE_VALUED: &str = "-scheme -project -workspace -destination -configuration -sdk \
    -derivedDataPath -target -resultBundlePath -testPlan -only-testing -skip-testing";
const XCODE_SUITES: &str = "-scheme -target -testPlan";

const SWIFT: Format = Format {
    name: "swift",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"Build (of \w+:? '.+' )?complete! \(\d"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            &[
                r"error: (fatalError$|(emit-module|link|compile) command failed )",
                r"error: '[\w.-]+': (Invalid manifest|unknown package|product '|target '|invalid )",
            ],
            Sign::Fails,
        ),
    ],
};

const XCODEBUILD: Format = Format {
    name: "xcodebuild",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::fixed(
            &[r"\*\* (BUILD|ARCHIVE|TEST BUILD) SUCCEEDED \*\*"],
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            &[r"\*\* (BUILD|ARCHIVE|TEST BUILD) (FAILED|INTERRUPTED) \*\*"],
            Sign::FAILED,
        ),
        Rule::fixed(&[r"The following build commands failed:$"], Sign::Overturns),
    ],
};

/// XCTest runs first and Swift Testing second. Only xcodebuild adds a verdict on both.
const SWIFT_TEST: Format = Format {
    name: "swift-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"\s*Executed \d+ tests?, with (\d+ tests? skipped and )?\d+ failures? "],
            xctest,
        ),
        Rule::judged(
            &[r"\s*\S+ +Test run with \d+ tests?( in \d+ suites?)? (passed|failed) after "],
            swift_testing,
        ),
        Rule::judged(&[r"\*\* TEST (EXECUTE )?SUCCEEDED \*\*"], xcode_tests),
        Rule::fixed(
            &[r"\*\* TEST (EXECUTE )?(FAILED|INTERRUPTED) \*\*"],
            Sign::FAILED,
        ),
        Rule::fixed(
            &[
                r"Test [Cc]ase '.+' failed ",
                r"error: (Process '.+' e|E)xited with (unexpected )?signal code ",
            ],
            Sign::Fails,
        ),
    ],
};

/// Warnings fail it only with `--strict`, which counts them as serious.
const SWIFTLINT: Format = Format {
    name: "swiftlint",
    kind: Kind::Lint,
    streams: Streams::Both,
    rules: &[Rule::judged(
        &[r"Done linting! Found \d+ violations?, \d+ serious in \d+ files?\.$"],
        |place| {
            let count = |labels| count_before(place.line, labels);
            Some(Sign::run(tally(
                count(&["file", "files"]),
                count(&["serious"]),
            )))
        },
    )],
};

/// Each class and bundle has such a line too. The failures are assertions, not tests.
fn xctest(place: &Place) -> Option<Sign> {
    let (total, failed, skipped) = match numbers(place.line.split('(').next()?)[..] {
        [total, failed] => (total, failed, 0),
        [total, skipped, failed] => (total, failed, skipped),
        _ => return None,
    };
    let suite = place.find_above(|line| line.starts_with("Test Suite '"));
    if suite.is_some_and(sums_up_xctest) {
        Some(counted_of(
            Sign::part,
            total,
            failed.min(total.max(1)),
            skipped,
        ))
    } else {
        (failed > 0).then_some(Sign::Fails)
    }
}

fn sums_up_xctest(line: &str) -> bool {
    line.starts_with("Test Suite 'All tests' ") || line.starts_with("Test Suite 'Selected tests' ")
}

/// It does not repeat a failure of XCTest.
fn swift_testing(place: &Place) -> Option<Sign> {
    if place.line.contains(" failed after ") {
        return Some(Sign::part(Outcome::Failed));
    }
    let sees_xctest = place.above.iter().any(|line| sums_up_xctest(line))
        || place.below.iter().any(|line| line.starts_with("** TEST "));
    let extent = if sees_xctest {
        Sign::part
    } else {
        Sign::fragment
    };
    Some(counted(extent, count_after(place.line, &["with"]), 0, 0))
}

/// It also succeeds when a filter matched no test, so any counts in view speak in its place.
fn xcode_tests(place: &Place) -> Option<Sign> {
    let is_count = |line: &&str| {
        sums_up_xctest(line)
            || line.contains("Executed 0 tests, ")
            || line.contains(" Test run with ")
    };
    (!place.above.iter().any(is_count)).then_some(Sign::PASSED.unless(&[]))
}
