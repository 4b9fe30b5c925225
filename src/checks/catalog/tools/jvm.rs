//! Java and the other JVM languages.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["javac", "kotlinc", "scalac", "groovyc"]).checks(&[check("javac", Build)
        .prints(&[JAVAC])
        .valued(
            "-d -cp -classpath --class-path -sourcepath -encoding -source \
            -target --release -p --module-path",
        )
        .needs_operand()
        .silent_unless("-Xstdout")]),
    tool(&["ktlint", "detekt", "checkstyle", "clj-kondo"]).checks(&[check("ktlint", Lint)
        .idle("--create-baseline -cb --generate-config -gc")
        .rewrites_with("-F --format --auto-correct")]),
    tool(&["scalafmt"]).checks(&[check("scalafmt", Lint).formats_unless("--check --test")]),
    tool(&["sbt", "sbtn"])
        .tasks(&[tasks("sbt", Naming::Each).prints(Prints::Own(&[SBT, SBT_TEST]))]),
    tool(&["mvn", "mvnw", "mvnd"])
        .tasks(&[tasks("maven", Naming::Phases)
            .valued(
                "-pl -f -P -T -s -rf -l -gs -t --projects --settings \
                --threads --log-file",
            )
            .idle("-v")
            .filters(
                "-pl -f -rf -N --non-recursive --resume-from -Dtest \
                -Dit.test -Dgroups -DexcludedGroups -DskipITs",
            )
            .announces_failure("-l --log-file")
            .names(jvm_goal)
            .prints(Prints::Own(&[MAVEN, MAVEN_TEST, JAVAC]))])
        .options_from(&["MAVEN_ARGS"]),
    tool(&["gradle", "gradlew"]).tasks(&[tasks("gradle", Naming::Each)
        .valued(
            "-x -p --tests --exclude-task --console --warning-mode \
            --max-workers",
        )
        .directory("-p --project-dir")
        .idle("-m -t -v -V --status --stop --test-dry-run --task-graph")
        .excludes("-x --exclude-task")
        .announces_failure("")
        .filters("--tests -x --exclude-task")
        .reserved("help tasks dependencies dependencyInsight")
        .names(jvm_goal)
        .prints(Prints::Own(&[GRADLE, GRADLE_TEST, JAVAC]))]),
];

/// Errors of javac, which speaks English, Chinese, Japanese and German, and of Kotlin and Scala.
const JAVAC: Format = Format {
    name: "javac",
    kind: Kind::Build,
    streams: Streams::Stderr,
    rules: &[Rule::fixed(
        &[
            r"\S.*\.(java|kts?|scala):\d+(:\d+)?: (error|错误|エラー|Fehler): ",
            r"[1-9]\d* (errors?|个错误|Fehler)$",
            r"エラー[1-9]\d*個$",
            r"e: \S.*\.kts?:",
        ],
        Sign::Fails,
    )],
};

/// `BUILD SUCCESS` or `BUILD FAILURE`, for any goal. It does not show that tests ran. Maven's own
/// lines are never translated.
const MAVEN: Format = Format {
    name: "maven",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(&[r"\[INFO\] BUILD SUCCESS$"], Sign::PASSED.unless(&[])),
        Rule::fixed(
            &[
                r"\[ERROR\] COMPILATION ERROR ?:$",
                r"\[ERROR\] \S.*\.java:\[\d+,\d+\] ",
                r"(The JAVA_HOME environment variable|Error: JAVA_HOME) is not defined correctly",
            ],
            Sign::Fails,
        ),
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
        Rule::fixed(&[r"\[ERROR\] (Failures|Errors):$"], Sign::Fails),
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
            &[
                r"FAILURE: Build (failed with an exception|completed with \d+ failures)\.$",
                r"> Task :\S+ FAILED$",
                r"Execution failed for task ':",
                r"ERROR: JAVA_HOME is ",
            ],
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
                r"(> )?There were failing tests\. See the ",
                r"[^\s>]\S* > .+ FAILED$",
            ],
            Sign::Fails,
        ),
    ],
};

/// sbt closes each command with its time, and stops at the first that fails.
const SBT: Format = Format {
    name: "sbt",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            &[r"\[success\] Total time: \d"],
            Sign::part(Outcome::Passed),
        ),
        Rule::fixed(&[r"\[error\] Total time: \d"], Sign::FAILED),
        Rule::fixed(
            &[
                r"\[error\] \(.+\) (Compilation failed|sbt\.TestsFailedException)",
                r"\[error\] \S+\.scala:\d+:\d+: ",
            ],
            Sign::Fails,
        ),
    ],
};

/// sbt's counts, or ScalaTest's in their place, one part for each project.
const SBT_TEST: Format = Format {
    name: "sbt-test",
    kind: Kind::Test,
    streams: Streams::Stdout,
    rules: &[
        Rule::judged(
            &[r"\[(info|error)\] (Passed|Failed|Error): Total \d+, Failed \d+, "],
            |place| {
                let count = |labels| count_after(place.line, labels);
                let skipped = count(&["Skipped", "Ignored", "Canceled", "Pending"]);
                Some(counted(
                    Sign::part,
                    count(&["Passed"]),
                    count(&["Failed", "Errors"]),
                    skipped,
                ))
            },
        ),
        Rule::judged(
            &[r"\[info\] Tests: succeeded \d+, failed \d+, canceled "],
            |place| {
                let count = |labels| count_after(place.line, labels);
                let is_repeated = place
                    .below
                    .iter()
                    .take(2)
                    .any(|line| line.contains(": Total "));
                let skipped = count(&["canceled", "ignored", "pending"]);
                (!is_repeated).then(|| {
                    counted(
                        Sign::part,
                        count(&["succeeded"]),
                        count(&["failed"]),
                        skipped,
                    )
                })
            },
        ),
    ],
};

/// With `maven.test.failure.ignore`, an earlier module's failure is not repeated at the end.
fn module(place: &Place) -> Option<Sign> {
    let count = |labels| count_after(place.line, labels);
    let one_of_many = place
        .below
        .iter()
        .any(|line| line.starts_with("[INFO] Reactor Summary"));
    let extent = if one_of_many {
        Sign::fragment
    } else {
        Sign::part
    };
    let sign = counted_of(
        extent,
        count(&["run"]),
        count(&["Failures", "Errors"]),
        count(&["Skipped"]),
    );
    Some(sign.unless(&[
        "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0",
        "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal compile on project demo",
    ]))
}

/// A dry run, or a run of `help`, succeeds too, and has no count of tasks below.
fn gradle_build(place: &Place) -> Option<Sign> {
    let tasks = place.find_below(|line| line.contains(" actionable task"));
    (place.below.is_empty() || tasks.is_some()).then_some(Sign::PASSED.unless(&[]))
}

/// Gradle prints no counts for tests that pass, so the evidence is a test task that did work, or
/// whose earlier pass it kept.
fn gradle_tests(place: &Place) -> Option<Sign> {
    let tasks: Vec<&str> = place
        .above
        .iter()
        .filter_map(|line| test_task(line))
        .collect();
    let logged = |result| {
        place
            .above
            .iter()
            .any(|line| line.ends_with(result) && line.contains(" > "))
    };
    // With `ignoreFailures`, an earlier project's failure is not repeated at the end.
    let is_subproject = |line: &&str| line.starts_with("> Task :") && line.matches(':').count() > 1;
    let passed = Sign::run_if_seen(Outcome::Passed, !place.above.iter().any(is_subproject));
    if logged(" PASSED") || tasks.contains(&"") && !logged(" SKIPPED") {
        Some(passed)
    } else if tasks.contains(&"UP-TO-DATE") || tasks.contains(&"FROM-CACHE") {
        Some(passed.cached())
    } else {
        (!tasks.is_empty()).then_some(Sign::part(Outcome::NoTests))
    }
}

/// For the header of a test task, the word that says why it did not run, which is empty if it did.
fn test_task(line: &str) -> Option<&str> {
    let mut words = line
        .trim_start_matches("> Task ")
        .strip_prefix(':')?
        .split(' ');
    let name = words.next()?.rsplit(':').next()?;
    let is_test = matches!(
        name,
        "test" | "integrationTest" | "functionalTest" | "jvmTest"
    ) || name.starts_with("test") && name.ends_with("UnitTest");
    is_test.then(|| words.next().unwrap_or_default())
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
