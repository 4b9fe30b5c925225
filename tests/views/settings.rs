//! The CLI takes the plugin's paths and declared checks from DSH's patch files.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::home::Home;
use crate::reply::*;

const DEFAULT: &str = "evidence-audit/evidence-receipts.jsonl";
const CHECKS: &str = "\
# The gate of this project
- id: dsh-receipts
  config:
    checks:
      - { command: ./gate all, categories: [lint, test] }
";

fn write(home: &Home, name: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
    fs::write(home.path(name), text).unwrap();
}

/// Leaves a profile as `dsh plugin add` does, with `patch` as the user's layer.
pub fn install(home: &Home, profile: &str, patch: impl AsRef<[u8]>) {
    let bundles =
        json!({ "dsh": { "profile": { "bundles": ["@deepseek-ai/dsh-base", "dsh-receipts"] } } });
    let file = |name| format!("profiles/{profile}/{name}");
    write(home, &file("package.json"), bundles.to_string());
    write(home, &file("cordis.patch.yml"), patch);
    for name in ["package.json", "cordis.patch.yml"] {
        let ours = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap();
        write(
            home,
            &format!("profiles/{profile}/node_modules/dsh-receipts/{name}"),
            ours,
        );
    }
}

pub fn evidence(config: Value) -> String {
    json!([{ "id": "dsh-receipts", "config": { "evidence": config } }]).to_string()
}

fn ledger_at(home: &Home, name: &str) -> String {
    evidence(json!({ "outputPath": home.path(name) }))
}

#[track_caller]
fn assert_reads(home: &Home, options: &str, ledger: &str) {
    let ran = home.run(&format!("status --json{options}"));
    let status: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(status["ledger"]["file"], json!(home.path(ledger)));
}

#[track_caller]
fn assert_refuses(home: &Home, line: &str, why: &str) {
    let ran = home.run(line);
    assert!(ran.exit == 2 && ran.stderr.contains(why), "{line}: {ran:?}");
}

fn categories(home: &Home) -> Vec<Value> {
    let output = home
        .command("explain --json")
        .arg("./gate all -v")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let checks: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    checks
        .iter()
        .map(|check| check["category"].clone())
        .collect()
}

#[test]
fn moved_files_are_found_and_flags_win() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()));
    fs::rename(home.path("evidence-audit"), home.path("moved")).unwrap();
    fs::rename(home.path("evidence-keys"), home.path("keys")).unwrap();
    let patch = "\
- id: dsh-receipts
  config:
    receipts:
      enabled: false
      outputPath: !!js dshHomePath('rows.jsonl')
    evidence:
      outputPath: !!js dshHomePath('moved', \"evidence-receipts.jsonl\")
      secretPath: !!js \"dshHomePath('keys/secret')\"
      segmentBytes: !!js 1 << 20
";
    install(&home, "web", patch);
    assert!(
        home.output("log --require test")
            .contains("test      pytest")
    );
    let status = &home.json("status")[0];
    assert_eq!(status["ledger"]["trustedKey"]["source"], "secret");
    assert_eq!(status["receipts"]["file"], json!(home.path("rows.jsonl")));

    assert_reads(&home, " --ledger other.jsonl", "other.jsonl");
    assert_refuses(&home, "log --secret absent", "there is no secret here");
}

#[test]
fn a_later_layer_replaces_the_whole_config() {
    let home = Home::new();
    install(&home, "web", ledger_at(&home, "a"));
    assert_reads(&home, "", "a");
    write(&home, "cordis.patch.yml", ledger_at(&home, "b"));
    assert_reads(&home, "", "b");
    write(&home, "cordis.patch.yml", CHECKS);
    assert_reads(&home, "", DEFAULT);
    for skipped in [
        "{ id: dsh-receipts, name: other, config: {} }",
        "{ id: other, config: {} }",
    ] {
        write(&home, "cordis.patch.yml", format!("- {skipped}"));
        assert_reads(&home, "", "a");
    }
}

#[test]
fn a_row_of_the_users_own_stands_in_for_one_that_is_disabled() {
    let home = Home::new();
    let config = json!({ "evidence": { "outputPath": home.path("own") } });
    let row = json!({ "id": "mine", "name": "dsh-receipts" });
    let patch = json!([
        { "id": "dsh-receipts", "disabled": true },
        { "insert": [{ "id": "group", "group": true, "config": [row] }] },
        { "id": "mine", "config": config },
    ]);
    install(&home, "web", patch.to_string());
    assert_reads(&home, "", "own");
}

#[test]
fn profiles_that_disagree_are_told_apart() {
    let home = Home::new();
    install(&home, "web", ledger_at(&home, "a"));
    install(&home, "headless", ledger_at(&home, "a"));
    write(&home, "profiles/bare/package.json", "{}");
    write(&home, "profiles/bare/cordis.patch.yml", "[");
    assert_reads(&home, "", "a");

    install(&home, "headless", ledger_at(&home, "b"));
    assert_refuses(&home, "log", "Choose with --profile or --ledger");
    assert_refuses(&home, "log --profile bare", "not installed in");
    assert_reads(&home, " --profile headless", "b");
    home.output("explain pytest");

    // So `dsh plugin exec` runs it, with the DSH_HOME that it was given.
    let mut command = home.command("status --json");
    command
        .current_dir(home.path("profiles/web"))
        .env("DSH_HOME", "./home");
    let status: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert_eq!(status["ledger"]["file"], json!(home.path("a")));

    install(&home, "headless", "[]");
    assert_reads(&home, "", DEFAULT);
    assert!(home.run("status").stderr.contains("one of several"));
}

#[test]
fn a_relative_path_is_refused_only_where_pnpm_has_moved_us_into_a_profile() {
    let mut home = Home::new();
    home.turn(|it| it);
    install(&home, "web", "[]");
    let run = |line: &str, folder: &str, is_exec: bool| {
        let mut command = home.command(line);
        command
            .current_dir(home.path(folder))
            .env_remove("npm_command");
        let output = command
            .envs(is_exec.then_some(("npm_command", "exec")))
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    for line in [
        "report --out a.html",
        "report --out=./a.html",
        "tested",
        "log --project src/api",
        "log --dsh-home home",
        "verify --checkpoint kept",
        "scan sessions",
    ] {
        let (exit, stderr) = run(line, "profiles/web", true);
        assert!(
            exit == Some(2) && stderr.contains("does not pass on your working"),
            "{line}: {stderr}"
        );
    }
    assert!(!home.path("profiles/web/a.html").exists());
    for (line, folder, is_exec) in [
        ("log --project app", "profiles/web", true),
        ("report --out a.html", "profiles/web", false),
        (
            "report --out a.html",
            "profiles/web/node_modules/dsh-receipts",
            true,
        ),
    ] {
        assert_eq!(run(line, folder, is_exec), (Some(0), String::new()));
    }
}

#[test]
fn settings_that_cannot_be_known_are_never_taken_for_the_defaults() {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()));
    let computed = "- id: dsh-receipts\n  config: !!js settings()";
    for (patch, why) in [
        (
            &*evidence(json!({ "outputPath": "ledger.jsonl" })),
            "config.evidence.outputPath: expected an absolute path",
        ),
        (
            &evidence(json!({ "outputpath": "/ledger" })),
            "config.evidence.outputpath: unknown field",
        ),
        (computed, "config is JavaScript"),
        ("- id: dsh-receipts\n\tconfig: {", "found a tab"),
        ("id: dsh-receipts", "one YAML list"),
    ] {
        install(&home, "web", patch);
        for line in ["log", "scan", "explain pytest"] {
            assert_refuses(&home, line, why);
            assert_refuses(&home, line, "cordis.patch.yml");
        }
        home.output(&format!("log --require test --ledger {DEFAULT}"));
    }
}

#[test]
fn the_plugins_anchors_are_used_while_they_can_be_read() {
    let mut home = Home::new();
    install(
        &home,
        "web",
        evidence(json!({ "anchorDir": home.path("anchors") })),
    );
    let offline = home.turn(|it| it).run("verify");
    assert!(
        offline.exit == 0 && offline.stderr.contains("no anchor can be read"),
        "{offline:?}"
    );

    let log_id =
        serde_json::from_str::<Value>(&home.run("verify --json").stdout).unwrap()["logId"].take();
    let name = format!(
        "anchors/evidence-receipts.jsonl.{}.checkpoint",
        log_id.as_str().unwrap()
    );
    write(&home, &name, home.run("checkpoint").stdout);
    home.output("verify --chain-only");
    fs::remove_dir_all(home.path("evidence-audit")).unwrap();
    assert_eq!(home.run("verify").exit, 1);
    home.output("repair");
    assert!(home.run("verify").stdout.starts_with("restarted"));
}

#[test]
fn scan_and_explain_use_the_declared_checks() {
    let mut home = Home::new();
    home.turn(|it| it.bash("./gate all", exit(1, "")));
    assert_eq!(categories(&home), [""; 0]);
    home.output("scan --fail-on any");

    install(&home, "headless", "[]");
    let crlf = CHECKS.replace('\n', "\r\n");
    for text in [
        CHECKS,
        &crlf,
        &format!("\u{feff}{crlf}"),
        &format!("---\n{CHECKS}"),
    ] {
        install(&home, "web", text);
        assert_eq!(categories(&home), ["lint", "test"]);
    }
    assert_eq!(home.run("scan --fail-on failed").exit, 1);
    home.output("scan --fail-on any --profile headless");
}
