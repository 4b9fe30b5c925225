//! The table of programs that run tasks by name: package managers, make and its kin, Maven, Gradle.

use super::args::List;
use super::tasks::Naming::{Each, First, Phases, ValueOf};
use super::tasks::{TaskRunner, tasks};
use super::{Prints, names};
use crate::checks::Category;
use crate::checks::output::Tool::{Gradle, GradleTest, Maven, MavenTest};

const fn package_script(pattern: &'static str, valued: &'static str) -> TaskRunner {
    tasks("npm-script", pattern, First)
        .valued(valued)
        .directory("--prefix -C --dir --cwd")
}

const NPM: &str = "-w --workspace -C";
const PNPM: &str = "-F -C --workspace-concurrency";
const PACKAGE_COMMANDS: &str = "add install i ci remove update up upgrade list ls why view info audit outdated link pack publish \
    rebuild init create config store prune dedupe exec dlx x pm workspace workspaces";

#[rustfmt::skip]
pub const TASK_RUNNERS: &[TaskRunner] = &[
    package_script("npm run|run-script", NPM).filters("-w"),
    package_script("npm test|t", NPM).filters("-w").by_default(Category::Test),
    package_script("pnpm|yarn|bun run", PNPM),
    package_script("yarn workspaces foreach run", "--from --include -j").prints(Prints::KeepsGoing),
    package_script("yarn workspaces run", ""),
    package_script("yarn workspace * run", "").filters("workspace"),
    package_script("yarn workspace *", "").filters("workspace"),
    package_script("pnpm t", PNPM).by_default(Category::Test),
    package_script("pnpm|yarn|bun|nr", PNPM).reserved(PACKAGE_COMMANDS),
    package_script("deno task", ""),
    tasks("npm-script", "node", ValueOf(List("--run"))),
    tasks("npm-script", "run-s|run-p|npm-run-all", Each).prints(Prints::KeepsGoing),
    tasks("turbo", "turbo run", Each).valued("-F").idle("--graph"),
    tasks("turbo", "turbo", Each).valued("-F").idle("--graph").reserved("watch prune ls gen"),
    tasks("lerna", "lerna run", First),
    tasks("nx", "nx run-many|affected", ValueOf(List("-t --target --targets"))).filters("-p affected"),
    tasks("nx", "nx run", First),
    tasks("nx", "nx", First).reserved("show graph generate g"),
    tasks("make", "make|gmake|mingw32-make|nmake", Each).valued("-C -f -I -o -W").directory("-C --directory").idle("-n -q -p -t -v --just-print --recon --question --touch").filters("-f").lenient_with("-i -ik -ki").names(make_target).by_default(Category::Build),
    tasks("ninja", "ninja", Each).valued("-C -f -k").directory("-C").idle("-n -t").names(binary_target).by_default(Category::Build),
    tasks("cmake", "cmake", ValueOf(List("--target -t"))).needs("--build").names(binary_target).by_default(Category::Build),
    tasks("scons", "scons", Each).idle("-n -c").by_default(Category::Build),
    tasks("just", "just", Each).valued("-f -d --justfile --working-directory").idle("-n -l -s --show --summary --dump --evaluate --fmt"),
    tasks("task", "task|go-task", Each).valued("-d -t").directory("-d --dir").idle("-n -l -a --list-all --summary --status -w"),
    tasks("mise", "mise run|r", First).valued("-C").directory("-C --cd").idle("-n"),
    tasks("mise", "mise", First).reserved("use install exec x tasks watch trust"),
    tasks("rake", "rake", Each).idle("-n -T -D -P --tasks"),
    tasks("rails", "rails", First).reserved("generate g runner new"),
    tasks("composer", "composer run|run-script", First),
    tasks("composer", "composer", First).valued("-d").reserved("require install update check-platform-reqs"),
    tasks("tox", "tox", ValueOf(List("-e"))).idle("-l -a --listenvs --notest --showconfig list config devenv").names(tox_environment).prints(Prints::KeepsGoing).by_default(Category::Test),
    tasks("nox", "nox", ValueOf(List("-s -e --session --sessions"))).idle("-l --install-only").prints(Prints::KeepsGoing).by_default(Category::Test),
    tasks("task-runner", "hatch|pdm|pixi|pipenv|rye|devbox|poetry|moon|melos|vp run", First).valued("-e"),
    tasks("task-runner", "cargo xtask|make", First),
    tasks("task-runner", "poe|invoke|inv|mage|gulp|grunt|rush|lein|mix|ant|mill|fastlane|earthly|doit|spin", First),
    tasks("sbt", "sbt|sbtn", Each),
    tasks("maven", "mvn|mvnw|mvnd", Phases).valued("-pl -f -P -T -s -rf").filters("-pl -f -rf -Dtest -Dit.test -Dgroups").names(jvm_goal).prints(Prints::Own(&[Maven, MavenTest])),
    tasks("gradle", "gradle|gradlew", Each).valued("-x -p --tests --exclude-task --console --warning-mode --max-workers").directory("-p --project-dir").idle("-m -t --status --stop").filters("--tests -x --exclude-task").reserved("help tasks dependencies dependencyInsight").names(jvm_goal).prints(Prints::Own(&[Gradle, GradleTest])),
];

fn make_target(target: &str) -> Option<Category> {
    if List("all release debug dist").has(target) || target.ends_with(".o") {
        Some(Category::Build)
    } else {
        names::task_category(target)
    }
}

/// CMake and Ninja name targets after what they build, so `unit_tests` runs nothing.
fn binary_target(target: &str) -> Option<Category> {
    match names::task_category(target) {
        Some(Category::Test) if target != "test" => Some(Category::Build),
        None if !names::is_chore(target) && !names::task_rewrites(target) => Some(Category::Build),
        named => named,
    }
}

fn tox_environment(name: &str) -> Option<Category> {
    names::task_category(name).or_else(|| name.starts_with("py").then_some(Category::Test))
}

/// A Maven goal or a Gradle task, whose module's name says nothing of what it does.
fn jvm_goal(goal: &str) -> Option<Category> {
    const BUILDS: List =
        List("package install jar war classes testClasses shadowJar bootJar test-compile");
    let (prefix, name) = goal.rsplit_once(':').unwrap_or(("", goal));
    match name {
        _ if BUILDS.has(name) => Some(Category::Build),
        "check" if List("spotless checkstyle pmd spotbugs ktlint fmt").has(prefix) => {
            Some(Category::Lint)
        }
        "buildEnvironment" | "build-classpath" => None,
        _ => names::task_category(name),
    }
}
