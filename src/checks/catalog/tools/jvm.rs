//! Java and the other JVM languages.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["javac", "kotlinc", "scalac", "groovyc"])
        .checks(&[check("javac", Build).needs_operand()]),
    tool(&["ktlint", "detekt", "checkstyle", "clj-kondo"])
        .checks(&[check("ktlint", Lint).rewrites_with("-F --format --auto-correct")]),
    tool(&["scalafmt"]).checks(&[check("scalafmt", Lint).formats_unless("--check --test")]),
    tool(&["sbt", "sbtn"]).tasks(&[tasks("sbt", Naming::Each)]),
    tool(&["mvn", "mvnw", "mvnd"]).tasks(&[tasks("maven", Naming::Phases)
        .valued("-pl -f -P -T -s -rf")
        .filters("-pl -f -rf -Dtest -Dit.test -Dgroups")
        .names(jvm_goal)
        .prints(Prints::Own(&[MAVEN, MAVEN_TEST]))]),
    tool(&["gradle", "gradlew"]).tasks(&[tasks("gradle", Naming::Each)
        .valued("-x -p --tests --exclude-task --console --warning-mode --max-workers")
        .directory("-p --project-dir")
        .idle("-m -t --status --stop")
        .filters("--tests -x --exclude-task")
        .reserved("help tasks dependencies dependencyInsight")
        .names(jvm_goal)
        .prints(Prints::Own(&[GRADLE, GRADLE_TEST]))]),
];

/// `BUILD SUCCESS` or `BUILD FAILURE`, for any goal. It does not show that tests ran.
const MAVEN: Format = Format {
    name: "maven",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r"\[INFO\] BUILD SUCCESS$"], Sign::PASSED),
        Rule::fixed(&[r"\[INFO\] BUILD FAILURE$"], Sign::FAILED),
        Rule::fixed(
            &[
                r"\[ERROR\] Failed to execute goal ",
                r"\[ERROR\] To see the full stack trace of the errors, re-run Maven",
                r"\[ERROR\] \[Help 1\] https?://cwiki\.apache\.org/",
            ],
            Sign::Overturns,
        ),
    ],
};

/// Surefire and Failsafe, one part for each module.
const MAVEN_TEST: Format = Format {
    name: "maven-test",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[concat!(
                r"(\[(INFO|WARNING|WARN|ERROR)\] )?",
                r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$"
            )],
            module,
        ),
        Rule::fixed(&[r"\[ERROR\] There are test failures\.$"], Sign::Overturns),
        Rule::fixed(
            &[r"\[INFO\] (Tests are skipped|No tests to run)\.$"],
            Sign::part(Outcome::NoTests),
        ),
    ],
};

/// `BUILD SUCCESSFUL` or `BUILD FAILED`, for any task. It does not show that tests ran.
const GRADLE: Format = Format {
    name: "gradle",
    kind: Kind::Build,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"BUILD SUCCESSFUL in \d"], gradle_build),
        Rule::fixed(&[r"BUILD FAILED in \d"], Sign::FAILED),
        Rule::fixed(
            &[r"FAILURE: Build (failed with an exception|completed with \d+ failures)\.$"],
            Sign::Fails,
        ),
    ],
};

const GRADLE_TEST: Format = Format {
    name: "gradle-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(&[r"BUILD SUCCESSFUL in \d"], gradle_tests),
        Rule::fixed(
            &[
                r"\d+ tests? completed, [1-9]\d* failed",
                r"There were failing tests\. See the ",
            ],
            Sign::Fails,
        ),
    ],
};

/// With `maven.test.failure.ignore`, an earlier module's failure is not repeated at the end.
fn module(place: &Place) -> Option<Sign> {
    let count = |labels| count_after(place.line, labels);
    let passed = count(&["run"]).saturating_sub(count(&["Skipped"]));
    let outcome = tally(passed, count(&["Failures", "Errors"]));
    let one_of_many = place
        .below
        .iter()
        .any(|line| line.starts_with("[INFO] Reactor Summary"));
    Some(if one_of_many {
        Sign::fragment(outcome)
    } else {
        Sign::part(outcome)
    })
}

/// A dry run, or a run of `help`, succeeds too, and has no count of tasks below.
fn gradle_build(place: &Place) -> Option<Sign> {
    place
        .next()?
        .contains(" actionable task")
        .then_some(Sign::PASSED)
}

/// Gradle prints no counts for tests that pass, so the evidence is a test task that did work.
fn gradle_tests(place: &Place) -> Option<Sign> {
    let tasks: Vec<bool> = place
        .above
        .iter()
        .filter_map(|line| test_task_ran(line))
        .collect();
    let logged = |result| {
        place
            .above
            .iter()
            .any(|line| line.ends_with(result) && line.contains(" > "))
    };
    if logged(" PASSED") || tasks.contains(&true) && !logged(" SKIPPED") {
        // With `ignoreFailures`, an earlier project's failure is not repeated at the end.
        let is_subproject =
            |line: &&str| line.starts_with("> Task :") && line.matches(':').count() > 1;
        return Some(Sign::run_if_seen(
            Outcome::Passed,
            !place.above.iter().any(is_subproject),
        ));
    }
    (!tasks.is_empty()).then_some(Sign::part(Outcome::NoTests))
}

/// For the header of a test task, whether it ran: `NO-SOURCE`, `UP-TO-DATE`, `FROM-CACHE` and
/// `SKIPPED` follow the name of one that did not.
fn test_task_ran(line: &str) -> Option<bool> {
    let mut words = line
        .trim_start_matches("> Task ")
        .strip_prefix(':')?
        .split(' ');
    let name = words.next()?.rsplit(':').next()?;
    let is_test = matches!(
        name,
        "test" | "integrationTest" | "functionalTest" | "jvmTest"
    ) || name.starts_with("test") && name.ends_with("UnitTest");
    is_test.then(|| words.next().is_none())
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
