//! Rust, Go, C, C++ and Swift.

use crate::checks::Category::*;
use crate::checks::catalog::runner::{Runner, entry};
use crate::checks::output::Tool::*;

const CARGO: &str = "-j -F -Z -D -W -A --color --test-threads --target-dir";
const CARGO_PARTS: &str = "-p --lib --bin --bins --test --doc --example --bench --manifest-path";
const GO: &str = "-C -o -tags -timeout -count -p -parallel -ldflags -gcflags -coverprofile -covermode -coverpkg -mod";
const XCODE: &str =
    "-scheme -project -workspace -destination -configuration -sdk -derivedDataPath -target";

#[rustfmt::skip]
pub const RUNNERS: &[Runner] = &[
    entry("cargo-build", Build, "cargo|cross test|t|bench|nextest").needs("--no-run").prints(&[Cargo]).valued(CARGO).filters(CARGO_PARTS),
    entry("cargo-test", Test, "cargo|cross test|t").prints(&[CargoTest, Cargo]).idle("--list").valued(CARGO).filters("-p --lib --bin --bins --test --doc --example --manifest-path --ignored"),
    entry("nextest", Test, "cargo nextest run|r").prints(&[Nextest, Cargo]).valued(CARGO).filters("-p -E --lib --bin --test --partition --manifest-path"),
    entry("cargo-test", Test, "cargo miri|insta test").prints(&[CargoTest, Cargo]).valued(CARGO).filters(CARGO_PARTS),
    entry("cargo-test", Test, "cargo llvm-cov|tarpaulin").prints(&[CargoTest, Nextest, Cargo]).idle("report clean show-env run --no-run").filters(CARGO_PARTS).lenient_with("--ignore-run-fail"),
    entry("cargo-check", Typecheck, "cargo|cross check|c").prints(&[Cargo]).valued(CARGO).filters(CARGO_PARTS),
    entry("clippy", Lint, "cargo|cross clippy").prints(&[Cargo]).idle("--explain -V").valued(CARGO).filters(CARGO_PARTS),
    entry("cargo-build", Build, "cargo|cross build|b|rustc|zigbuild|doc").prints(&[Cargo]).valued(CARGO).filters(CARGO_PARTS),
    entry("rustfmt", Lint, "cargo fmt").formats_unless("--check").valued("-p").filters("-p"),
    entry("rustfmt", Lint, "rustfmt").formats_unless("--check").valued("--edition").idle("-V"),
    entry("cargo-deny", Check, "cargo deny check"),
    entry("rustc", Build, "rustc").idle("-V -vV -Vv --print --explain"),
    entry("wasm", Build, "wasm-pack|trunk|napi|anchor|tinygo|mdbook build"),
    entry("wasm", Test, "wasm-pack|anchor|tinygo|mdbook test"),

    entry("go-build", Build, "go test").needs("-c").valued(GO),
    entry("go-test", Test, "go test").prints(&[GoTest]).idle("-list -n").valued(GO).filters("-run -skip -short -C"),
    entry("go-test", Test, "gotestsum|richgo|gotest").prints(&[GoTest]).idle("tool").modes("test").valued(GO).filters("-run -skip -short"),
    entry("ginkgo", Test, "ginkgo").idle("bootstrap generate build watch version help outline labels --dry-run").modes("run").filters("--focus --label-filter"),
    entry("go-build", Build, "go build").idle("-n").valued(GO).filters("-C"),
    entry("go-vet", Lint, "go vet").idle("-n").valued(GO).filters("-C").lenient_with("-json"),
    entry("golangci-lint", Lint, "golangci-lint run").valued("-c").filters("--new --new-from-rev --enable-only --disable-all").lenient_with("--issues-exit-code"),
    entry("golangci-lint", Lint, "golangci-lint fmt").formats_unless("--diff -d"),
    entry("staticcheck", Lint, "staticcheck|errcheck|gosec|ineffassign").idle("-list-checks -explain").lenient_with("-no-fail"),
    entry("golint", Lint, "golint|revive").lenient_unless("-set_exit_status"),
    entry("gofmt", Lint, "gofmt|gofumpt|goimports").needs("-l -d").only_rewrites_with("-w").lenient_unless(""),

    entry("cc", Check, "gcc|g++|cc|c++|clang|clang++").needs("-fsyntax-only"),
    entry("cc", Build, "gcc|g++|cc|c++|clang|clang++|cl|clang-cl|nvcc|gfortran|emcc|em++|mpicc|mpicxx").idle("-E -M -MM -### -dumpversion -dumpmachine -print-search-dirs -print-file-name").needs_operand(),
    entry("ctest", Test, "ctest").prints(&[Ctest]).idle("-N --show-only --list-presets --print-labels").valued("-j -C --test-dir --preset --parallel").filters("-R -E -L -LE -I --rerun-failed"),
    entry("meson", Test, "meson test").idle("--list").valued("-C").filters("--suite"),
    entry("meson", Build, "meson compile").idle("--clean").valued("-C"),
    entry("bazel", Test, "bazel|bazelisk|buck|buck2|pants test|coverage").idle("--nobuild").filters("--test_filter"),
    entry("bazel", Build, "bazel|bazelisk|buck|buck2 build").idle("--nobuild"),
    entry("clang-tidy", Lint, "clang-tidy|run-clang-tidy").idle("--list-checks --dump-config").valued("-p").lenient_unless("--warnings-as-errors -warnings-as-errors"),
    entry("cppcheck", Lint, "cppcheck").lenient_unless("--error-exitcode"),
    entry("cpplint", Lint, "cpplint"),
    entry("clang-format", Lint, "clang-format").needs("--dry-run -n").only_rewrites_with("-i").lenient_unless("--Werror -Werror"),
    entry("zig", Test, "zig build test"),
    entry("zig", Test, "zig test"),
    entry("zig", Build, "zig build|build-exe|build-lib").idle("run"),
    entry("zig", Lint, "zig fmt").formats_unless("--check"),
    entry("platformio", Build, "pio|platformio run"),
    entry("platformio", Test, "pio|platformio test"),

    entry("swift-test", Test, "swift test").idle("list --list-tests -l").valued("-c"),
    entry("swift-build", Build, "swift build").idle("--show-bin-path").valued("-c"),
    entry("swiftc", Typecheck, "swiftc").needs("-typecheck"),
    entry("swiftc", Check, "swiftc").needs("-parse"),
    entry("swiftc", Build, "swiftc").needs_operand(),
    entry("xcodebuild", Test, "xcodebuild").needs("test test-without-building").valued(XCODE).modes("clean build test test-without-building"),
    entry("xcodebuild", Build, "xcodebuild").needs("build archive build-for-testing").valued(XCODE).modes("clean build archive"),
    entry("xcodebuild", Build, "xcodebuild").needs("-scheme -project -workspace -target").idle("clean -list -showBuildSettings -showdestinations -resolvePackageDependencies").valued(XCODE),
    entry("swiftlint", Lint, "swiftlint").idle("rules version docs").modes("lint"),
    entry("swiftformat", Lint, "swiftformat").formats_unless("--lint"),
    entry("swift-format", Lint, "swift-format lint").lenient_unless("--strict -s"),
    entry("swift-format", Lint, "swift format lint").lenient_unless("--strict -s"),
];
