//! The output formats that can be read, and what each one can vouch for.

/// The format of a summary. A program that checks several things has one variant for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Pytest,
    Unittest,
    Mypy,
    Pyright,
    /// `ruff check`.
    Ruff,
    /// `ruff format --check`.
    RuffFormat,
    /// Cargo's compile step, in `build`, `check`, `clippy` and before tests.
    Cargo,
    /// One part for each test binary, and a closing line on stderr only if one failed.
    CargoTest,
    Nextest,
    /// One part for each package, and a closing `FAIL` only if one failed.
    GoTest,
    /// The spec and TAP reporters of `node --test`.
    NodeTest,
    Jest,
    Vitest,
    Mocha,
    Bun,
    Deno,
    Playwright,
    /// A missed threshold in Vitest, c8, nyc, coverage.py or SimpleCov. Never a pass.
    Coverage,
    /// Never a pass: tsc succeeds in silence.
    Tsc,
    /// A pass only when there are warnings: a clean run is silent.
    Eslint,
    Biome,
    Prettier,
    Vite,
    /// `BUILD SUCCESS` or `BUILD FAILURE`, for any goal. It does not show that tests ran.
    Maven,
    /// Surefire and Failsafe, one part for each module.
    MavenTest,
    /// `BUILD SUCCESSFUL` or `BUILD FAILED`, for any task. It does not show that tests ran.
    Gradle,
    GradleTest,
    DotnetBuild,
    /// One fragment for each project, with no closing line.
    DotnetTest,
    Rspec,
    Minitest,
    Phpunit,
    ExUnit,
    Ctest,
    /// Silent about a failed script, but for workspaces. There it goes on after a failure and does
    /// not repeat it, so the end of `npm test --workspaces` covers only the last one.
    Npm,
    Pnpm,
    Yarn,
    /// `bun run`.
    BunRun,
    Make,
    Just,
    Turbo,
}

/// The kind of check that a tool's pass vouches for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Test,
    Typecheck,
    Lint,
    /// Also whatever else the build tool was asked to do, short of running tests: cargo's
    /// `Finished` closes `cargo check` and `cargo clippy` too.
    Build,
    /// A script runner. It reports that something it ran failed, and never a pass.
    Script,
}

/// The streams whose end must be visible before a tool's pass can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    Stdout,
    Stderr,
    /// The pass goes to stdout and something that overturns it to stderr, so `2>/dev/null` can
    /// hide a failure.
    Both,
}

impl Tool {
    pub fn kind(self) -> Kind {
        use Tool::*;
        match self {
            Pytest | Unittest | CargoTest | Nextest | GoTest | NodeTest | Jest | Vitest | Mocha
            | Bun | Deno | Playwright | Coverage | MavenTest | GradleTest | DotnetTest | Rspec
            | Minitest | Phpunit | ExUnit | Ctest => Kind::Test,
            Mypy | Pyright | Tsc => Kind::Typecheck,
            Ruff | RuffFormat | Eslint | Biome | Prettier => Kind::Lint,
            Cargo | Vite | Maven | Gradle | DotnetBuild => Kind::Build,
            Npm | Pnpm | Yarn | BunRun | Make | Just | Turbo => Kind::Script,
        }
    }

    pub fn streams(self) -> Streams {
        use Tool::*;
        match self {
            Pytest | Mypy | GoTest | NodeTest | Playwright | Tsc | Maven | MavenTest
            | DotnetBuild | Phpunit | ExUnit => Streams::Stdout,
            Unittest | Cargo | Nextest | Jest | Bun | Npm | BunRun | Make | Just => Streams::Stderr,
            Pyright | Ruff | RuffFormat | CargoTest | Vitest | Mocha | Deno | Coverage | Eslint
            | Biome | Prettier | Vite | Gradle | GradleTest | DotnetTest | Rspec | Minitest
            | Ctest | Pnpm | Yarn | Turbo => Streams::Both,
        }
    }
}
