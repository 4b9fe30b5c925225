//! Swift and Xcode.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["swift"]).checks(&[
        check("swift-test", Test)
            .on(&["test"])
            .idle("list --list-tests -l")
            .valued("-c"),
        check("swift-build", Build)
            .on(&["build"])
            .idle("--show-bin-path")
            .valued("-c"),
        check("swift-format", Lint)
            .on(&["format lint"])
            .lenient_unless("--strict -s"),
    ]),
    tool(&["swiftc"]).checks(&[
        check("swiftc", Typecheck).needs("-typecheck"),
        check("swiftc", Check).needs("-parse"),
        check("swiftc", Build).needs_operand(),
    ]),
    tool(&["xcodebuild"]).checks(&[
        check("xcodebuild", Test)
            .needs("test test-without-building")
            .valued(XCODE_VALUED)
            .modes("clean build test test-without-building"),
        check("xcodebuild", Build)
            .needs("build archive build-for-testing")
            .valued(XCODE_VALUED)
            .modes("clean build archive"),
        check("xcodebuild", Build)
            .needs("-scheme -project -workspace -target")
            .idle(
                "clean -list -showBuildSettings -showdestinations \
                -resolvePackageDependencies",
            )
            .valued(XCODE_VALUED),
    ]),
    tool(&["swiftlint"]).checks(&[check("swiftlint", Lint)
        .idle("rules version docs")
        .modes("lint")]),
    tool(&["swiftformat"]).checks(&[check("swiftformat", Lint).formats_unless("--lint")]),
    tool(&["swift-format"]).checks(&[check("swift-format", Lint)
        .on(&["lint"])
        .lenient_unless("--strict -s")]),
];

const XCODE_VALUED: &str = "-scheme -project -workspace -destination -configuration -sdk \
    -derivedDataPath -target";
