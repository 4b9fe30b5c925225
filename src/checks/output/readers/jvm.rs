//! Maven and Gradle. Both end in one verdict on the build, which does not show that tests ran.

use crate::checks::output::rule::{Place, Rule, Sign, tally};
use crate::checks::output::text::count_after;
use crate::checks::output::{Outcome, Tool::*};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::fixed(Maven, r"\[INFO\] BUILD SUCCESS$", Sign::PASSED),
    Rule::fixed(Maven, r"\[INFO\] BUILD FAILURE$", Sign::FAILED),
    Rule::fixed(Maven, r"\[ERROR\] (Failed to execute goal |To see the full stack trace of the errors, re-run Maven|\[Help 1\] https?://cwiki\.apache\.org/)", Sign::Overturns),

    Rule::judged(MavenTest, r"(\[(INFO|WARNING|WARN|ERROR)\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$", module),
    Rule::fixed(MavenTest, r"\[ERROR\] There are test failures\.$", Sign::Overturns),
    Rule::fixed(MavenTest, r"\[INFO\] (Tests are skipped|No tests to run)\.$", Sign::part(Outcome::NoTests)),

    Rule::judged(Gradle, r"BUILD SUCCESSFUL in \d", gradle_build),
    Rule::fixed(Gradle, r"BUILD FAILED in \d", Sign::FAILED),
    Rule::fixed(Gradle, r"FAILURE: Build (failed with an exception|completed with \d+ failures)\.$", Sign::Fails),

    Rule::judged(GradleTest, r"BUILD SUCCESSFUL in \d", gradle_tests),
    Rule::fixed(GradleTest, r"\d+ tests? completed, [1-9]\d* failed|There were failing tests\. See the ", Sign::Fails),
];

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
