//! The status of a session in the web UI, and the lines beside it.

use std::fs;

use dsh_receipts::internal::web::Origin;
use serde_json::{Value, json};

use crate::rig::{Agent, Project, said};
use crate::started::until;

const FAILING: &str = "bad: Tests still failing since turn 1";
const PASSED: &str = "good: Passed on these files";
const CHANGED: &str = "doubtful: Files changed since the pass";
const CANNOT_TELL: &str = "doubtful: Cannot tell whether these files pass";

/// Stores the header of a session as DSH does, since that names its folder, and returns its id.
fn stored(agent: &Agent, session: usize) -> Value {
    let mut header = agent.header(session).clone();
    store(agent, &mut header);
    header["id"].take()
}

fn store(agent: &Agent, header: &mut Value) {
    (header["type"], header["createdAt"]) = (json!("session"), json!(1));
    let sessions = agent.project.home().path().join("sessions/app");
    let folder = sessions.join(header["id"].as_str().unwrap());
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("session.jsonl"), format!("{header}\n")).unwrap();
}

fn status_from(origin: &Origin, agent: &Agent, session: usize) -> Value {
    let ids = [stored(agent, session)];
    let request = json!({ "ask": "statuses", "sessionIds": ids, "openCount": 1 });
    let mut answer = agent.ask(origin, request);
    assert!(answer["notice"].is_null(), "{answer}");
    answer["statuses"][0].take()
}

/// Waits for the status of the first session, since a summary is signed a moment after its check.
#[track_caller]
fn assert_status(agent: &Agent, expected: &str) {
    assert_followed(&agent.origin(), agent, expected);
}

#[track_caller]
fn assert_followed(origin: &Origin, agent: &Agent, expected: &str) {
    let (began, mut status) = (std::time::Instant::now(), String::new());
    until("the status", || {
        status = said(&status_from(origin, agent, 0));
        status == expected || began.elapsed().as_secs() > 20
    });
    assert_eq!(status, expected);
}

/// Each row that the first session's status opens to, with its output.
fn details(origin: &Origin, agent: &Agent) -> String {
    let request = json!({ "ask": "details", "sessionId": stored(agent, 0) });
    let row = |row: &Value| format!("{} {}\n", said(row), row["output"].as_str().unwrap_or(""));
    let answer = agent.ask(origin, request);
    answer["rows"].as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn a_failure_stands_through_other_checks_and_edits_until_something_passes() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.write("src/a.py", "bug").bash("pytest");
    assert_status(&agent, FAILING);
    agent.end().begin().bash("ruff check").end();
    agent.begin().bash("pytest").end();
    assert_status(&agent, FAILING);
    agent.person("echo fine > src/a.py");
    assert_status(&agent, &format!("{FAILING} · files changed since"));
    assert_has(
        &details(&agent.origin(), &agent),
        "since that run src/a.py\n",
    );

    agent.session(".", None).bash("pytest").end();
    assert_status(&agent, PASSED);
    let is_own = |session| status_from(&agent.origin(), &agent, session)["isOwn"].clone();
    assert_eq!([is_own(0), is_own(1)], [false, true]);
    agent.person("echo other > src/b.py");
    assert_status(&agent, CHANGED);
    agent.person("printf bug > src/a.py; git checkout -q src/b.py");
    assert_status(&agent, "bad: Tests still failing since turn 3");
}

#[test]
fn it_says_passed_exactly_where_tested_does() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let steps = [
        ("true", "plain: No tests have run on these files"),
        (
            "echo 2 > src/a.py",
            "doubtful: No tests have run on these files · code was edited",
        ),
        ("pytest tests/test_a.py", "plain: Only a part has run"),
        ("pytest", PASSED),
        (
            "echo more >> README.md",
            "plain: Prose or settings changed since the pass",
        ),
        ("echo 3 > src/a.py", CHANGED),
        (
            "pytest > /dev/null; true",
            "doubtful: Tests ran, result unclear",
        ),
        (
            "echo bug > src/a.py; pytest",
            "bad: Tests still failing since turn 8",
        ),
        (
            "echo lenient > tests/test_a.py; pytest",
            "doubtful: Passed on these files · only after the tests were changed",
        ),
    ];
    for (line, expected) in steps {
        agent.bash(line).end();
        assert_status(&agent, expected);
        let has_passed = project.cli("tested").0 == 0;
        assert_eq!(has_passed, expected.contains("Passed on"), "{line}");
        agent.begin();
    }
}

#[test]
fn another_sessions_failure_counts_on_these_files_and_a_part_settles_only_itself() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.person("echo bug > src/a.py").bash("pytest").end();
    agent.session(".", None).end();
    let status = status_from(&agent.origin(), &agent, 1);
    assert_eq!(said(&status), "bad: Tests failed on these files");
    agent.person("echo fine > src/a.py");
    agent.begin().bash("pytest tests/test_a.py").end();
    assert_status(&agent, &format!("{FAILING} · files changed since"));
}

#[test]
fn outside_git_a_pass_gets_no_tick() {
    let project = Project::empty();
    let mut agent = Agent::new(&project);
    agent.end();
    assert_status(&agent, "plain: No tests have run in this session");
    agent.begin().bash("pytest").end();
    assert_status(
        &agent,
        "plain: Tests passed in turn 2 · later changes are not seen",
    );
    assert_has(&details(&agent.origin(), &agent), "in no git work tree");
    agent.begin().write("a.py", "1").end();
    assert_status(&agent, CHANGED);
}

#[test]
fn one_reader_follows_edits_rotations_and_damage() {
    let project = Project::new();
    let mut agent = Agent::load(&project, json!({ "evidence": { "segmentBytes": 16384 } }));
    let origin = agent.origin();
    agent.session(".", None).write("src/new.py", "1");
    agent.bash("pytest").end();
    assert_followed(&origin, &agent, PASSED);
    agent.person("rm src/new.py; touch src/b.py");
    assert_followed(&origin, &agent, CHANGED);
    assert_has(
        &details(&origin, &agent),
        "1 file changed since that run src/new.py\n",
    );

    let ledger = project.home().ledger();
    let is_rotated = || {
        !fs::read_to_string(&ledger)
            .unwrap()
            .contains("\"sequence\":0,")
    };
    for round in 0..20 {
        let has_rotated = is_rotated();
        agent.begin().write("src/a.py", &format!("{round}"));
        agent.bash("pytest").end();
        assert_followed(&origin, &agent, PASSED);
        if has_rotated {
            break;
        }
    }
    assert!(is_rotated());
    agent.close();
    fs::write(
        &ledger,
        fs::read_to_string(&ledger)
            .unwrap()
            .replace(":", ": ")
            .replace("sha", "x"),
    )
    .unwrap();
    let answer = agent.ask(
        &origin,
        json!({ "ask": "statuses", "sessionIds": [], "openCount": 0 }),
    );
    assert_eq!(
        said(&answer["notice"]),
        "doubtful: No result: the ledger is damaged"
    );
}

#[test]
fn head_is_read_from_loose_objects_packs_deltas_and_alternates() {
    let project = Project::new();
    project.sh(
        "for n in $(seq 60); do echo $n > src/file_$n.py; done; git add -A; git commit -qm all",
    );
    let mut agent = Agent::new(&project);
    agent.bash("pytest").end();
    assert_status(&agent, PASSED);
    // Git keeps the latest tree whole, so the one that has passed becomes a delta.
    let later = "for n in 1 2 3; do echo > src/more_$n.py; git add -A; git commit -qm $n; done";
    let forms = [
        ("true", "has passed"),
        (later, "has no pass"),
        ("git gc -q --aggressive", "has no pass"),
        ("git checkout -q HEAD~3", "has passed"),
        (
            "git -c repack.useDeltaBaseOffset=false repack -qadf",
            "has passed",
        ),
        (
            "git -c pack.indexVersion=2 index-pack --index-version=2,0 -o ../i.idx .git/objects/pack/*.pack; mv -f ../i.idx .git/objects/pack/*.idx",
            "has passed",
        ),
        (
            "mv .git/objects ../shared; mkdir -p .git/objects/info; echo ../../../shared > .git/objects/info/alternates",
            "has passed",
        ),
        (
            "p=$(echo ../shared/pack/*.pack); chmod u+w $p; truncate -s 100 $p",
            "may or may not",
        ),
    ];
    for (line, expected) in forms {
        project.sh(line);
        let rows = details(&agent.origin(), &agent);
        let head = rows.lines().find(|row| row.contains("HEAD")).unwrap();
        assert_has(head, expected);
        if line.contains("checkout") {
            let tree = project.sh("git rev-parse HEAD:src");
            let base = project.sh(&format!(
                "echo {tree} | git cat-file --batch-check='%(deltabase)'"
            ));
            assert!(!base.starts_with("00000000"), "the tree is no delta");
        }
    }
}

#[test]
fn a_check_that_is_no_test_gets_no_tick_after_an_edit() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.write("src/a.py", "2").bash("ruff check").end();
    agent.begin().bash("ruff check").end();
    let lines = agent.close();
    assert_eq!(
        [agent.line(&lines[0]), agent.line(&lines[1])],
        [
            "plain: Lint passed · code changed, no tests ran",
            "good: Lint passed"
        ]
    );
}

#[test]
fn a_killed_turn_and_its_job_say_that_dsh_stopped() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.start_job("bash-1", "pytest");
    agent.end();
    assert_status(&agent, "doubtful: DSH stopped before the tests finished");
    let first = agent.records("turn-summary").remove(0);
    assert_eq!(
        agent.line(&first),
        "doubtful: Tests: result unclear · DSH stopped before the job ended"
    );

    let line_of_killed = |agent: &mut Agent, turn: u64| {
        agent.kill_and_restart();
        let ended_at = agent.records("session-event").pop().unwrap()["eventTime"].take();
        let turns = [json!({ "turn": turn, "endedAt": ended_at, "isInterrupted": true })];
        let request = json!({ "ask": "lines", "sessionId": stored(agent, 0), "turns": turns });
        said(&agent.ask(&agent.origin(), request)["receipts"][0])
    };
    agent.begin().write("src/a.py", "bug");
    assert_eq!(
        line_of_killed(&mut agent, 2),
        "doubtful: DSH stopped during this turn"
    );
    agent.begin().bash("pytest");
    assert_status(&agent, "bad: Tests still failing since turn 3");
    assert_eq!(
        line_of_killed(&mut agent, 3),
        "bad: Tests failed (1 of 1) · DSH stopped during this turn"
    );
}

#[test]
fn it_follows_runs_in_a_terminal_and_names_their_declared_commands() {
    let project = Project::new();
    project.declare(
        "checks:\n- { command: pytest tests/a, categories: [test] }\n- { command: pytest tests/b, categories: [test] }\n",
    );
    let mut agent = Agent::new(&project);
    let origin = agent.origin();
    agent.write("src/a.py", "bug").bash("pytest tests/a").end();
    assert_followed(&origin, &agent, FAILING);
    project.sh("echo fine > src/a.py");
    project.typed("dsh-receipts run -- pytest tests/a");
    assert_followed(&origin, &agent, "plain: Only a part has run");
    let rows = details(&origin, &agent);
    assert!(
        rows.starts_with("plain: Tests: passed (only a part"),
        "{rows}"
    );
    assert_eq!(project.cli("tested").0, 1);
    project.typed("dsh-receipts run");
    assert_followed(&origin, &agent, PASSED);
    assert!(!details(&origin, &agent).contains("only a part"));
    let request = json!({ "ask": "details", "sessionId": stored(&agent, 0) });
    let row = agent.ask(&origin, request)["rows"][0].take();
    assert_eq!(row["command"], "pytest tests/b");
    assert_has(&said(&row), "run in the work tree) · outside this session");

    project.sh("echo other > src/a.py");
    assert_followed(&origin, &agent, CHANGED);
    let rows = details(&origin, &agent);
    assert_eq!(rows.matches("doubtful: Tests: passed").count(), 2, "{rows}");
    assert!(!rows.contains("only a part"), "{rows}");

    project.sh("echo 'checks: 5' > .dsh-receipts.yml");
    assert_followed(&origin, &agent, CANNOT_TELL);
    assert_has(&details(&origin, &agent), "line 1");
}

#[test]
fn a_pass_ends_with_a_project_file_that_is_broken_and_changes_no_file() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let origin = agent.origin();
    agent.bash("pytest").end();
    assert_followed(&origin, &agent, PASSED);
    project.sh("mkdir .dsh-receipts.yml");
    assert_eq!(project.cli("tested").0, 2);
    assert_followed(&origin, &agent, CANNOT_TELL);
}

#[test]
fn a_pass_ends_with_a_failure_that_no_checkpoint_covers() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    let origin = agent.origin();
    agent.bash("pytest").finish();
    assert_followed(&origin, &agent, PASSED);
    // This leaves what a run does that is killed between its record and its checkpoint.
    let checkpoint = project.home().ledger().with_extension("jsonl.checkpoint");
    let earlier = fs::read(&checkpoint).unwrap();
    project.typed("echo 'exit 1' > ../once; dsh-receipts run -- pytest");
    fs::write(&checkpoint, earlier).unwrap();
    assert_eq!(project.cli("tested").0, 1);
    assert_followed(&origin, &agent, "bad: Tests failed on these files");
}

#[test]
fn a_fork_keeps_the_failures_of_the_turns_that_it_copied_and_no_later_ones() {
    let project = Project::new();
    let mut agent = Agent::new(&project);
    agent.bash("pytest").end();
    agent.begin().write("src/a.py", "bug").bash("pytest").end();
    agent.person("echo fine > src/a.py");
    let failing = "bad: Tests still failing since turn 2 · files changed since";
    assert_status(&agent, failing);

    let (origin, turns) = (agent.origin(), agent.records("turn-summary"));
    let fork = |agent: &Agent, id: &str, parent: &Value, copied_turns: usize| {
        let events = turns[copied_turns - 1]["turnEndSeq"].as_u64().unwrap() + 1;
        let mut header = json!({
            "id": id, "version": 0, "cwd": project.root, "parentSession": parent, "seedLength": events,
        });
        store(agent, &mut header);
        let request = json!({ "ask": "statuses", "sessionIds": [id], "openCount": 1 });
        said(&agent.ask(&origin, request)["statuses"][0])
    };
    let parent = stored(&agent, 0);
    assert_eq!(fork(&agent, "early", &parent, 1), CHANGED);
    assert_eq!(fork(&agent, "late", &parent, 2), failing);
    assert_eq!(fork(&agent, "of-late", &json!("late"), 2), failing);
    assert_eq!(fork(&agent, "of-early", &json!("early"), 2), CHANGED);
    let request = json!({ "ask": "details", "sessionId": "of-late" });
    let row = agent.ask(&origin, request)["rows"][0].take();
    assert_eq!(row["link"]["turn"], 2, "{row}");

    agent.begin().bash("pytest").end();
    assert_status(&agent, PASSED);
    assert_eq!(fork(&agent, "late", &parent, 2), PASSED);
}
