//! The file that `report` writes. `__test__/report/` opens it in a browser.

use std::fs;

use serde_json::{Value, json};

use crate::home::Home;
use crate::reply::*;
use crate::trust::{pass_then_failure, tamper};

fn page(home: &Home) -> String {
    fs::read_to_string(home.path("r.html")).unwrap()
}

pub fn data(home: &Home) -> Value {
    let page = page(home);
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn it_prints_the_full_path() {
    let home = pass_then_failure();
    let output = home.output("report --out new/r.html");
    let path = output
        .strip_prefix("2 turns, ledger intact: ")
        .unwrap()
        .trim_end();
    assert_eq!(
        fs::canonicalize(path).unwrap(),
        home.path("new/r.html").canonicalize().unwrap()
    );
    let expected = json!({ "file": path, "status": "intact", "turns": 2 });
    assert_eq!(home.json("report --out new/r.html"), [expected]);
}

#[test]
fn plain_text_needs_reveal() {
    let mut home = Home::new();
    home.host.session(json!({ "cwd": "/srv/canary-project" }));
    home.title("canary-title")
        .turn(|it| it.bash("pytest -k canary-command", pass()));
    let canaries = [
        "canary-project",
        "canary-title",
        "canary-command",
        "session-1",
    ];

    home.output("report --out r.html --project canary-project");
    assert_eq!(data(&home)["turns"].as_array().unwrap().len(), 1);
    let folder = home.folder.path().file_name().unwrap().to_str().unwrap();
    assert_eq!(
        canaries
            .iter()
            .chain([&folder])
            .find(|it| page(&home).contains(**it)),
        None
    );

    home.output("report --out r.html --reveal");
    assert_eq!(canaries.iter().find(|it| !page(&home).contains(**it)), None);
}

#[test]
fn a_check_at_the_end_of_a_long_script_is_not_cut_off() {
    let mut home = Home::new();
    let script = format!("cat > a.py <<E\n{}E\npytest a.py", "x = 1\n".repeat(500));
    home.turn(|it| it.bash(&script, pass()))
        .output("report --out r.html --reveal");
    assert_eq!(
        data(&home)["turns"][0]["checks"][0]["command"],
        "… pytest a.py"
    );
}

#[test]
fn each_turn_has_one_outcome() {
    let mut home = pass_then_failure();
    home.turn(|it| it.edit("a.py"))
        .turn(|it| it)
        .gap(&[0], false);
    home.output("report --out r.html");
    let data = data(&home);
    let outcomes: Vec<_> = data["turns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["outcome"])
        .collect();
    assert_eq!(outcomes, ["succeeded", "failed", "doubtful", "quiet"]);
    assert_eq!(
        data["sessions"][0]["endFlags"],
        json!(["failed", "stale", "unchecked-edits", "incomplete"])
    );
    assert!(
        data["holes"][0]
            .as_str()
            .unwrap()
            .contains("7 observations lost")
    );
}

#[test]
fn a_damaged_ledger_gives_a_page_that_says_only_that() {
    let home = pass_then_failure();
    home.output("report --out r.html");
    tamper(&home, |lines| drop(lines.pop()));
    assert_eq!(home.run("report --out r.html").exit, 1);
    let data = data(&home);
    assert_eq!(
        (&data["integrity"]["status"], &data["turns"]),
        (&json!("damaged"), &json!([]))
    );
    assert!(!page(&home).contains("evidence-audit"));
}

#[test]
fn without_a_ledger_nothing_is_written() {
    let home = Home::new();
    let ran = home.run("report --out r.html");
    assert!(ran.exit == 2 && ran.stderr.contains("no ledger"), "{ran:?}");
    assert!(!home.path("r.html").exists());
}

#[test]
fn no_file_but_a_report_is_overwritten() {
    let home = pass_then_failure();
    for target in [
        "evidence-audit/evidence-receipts.jsonl",
        "evidence-keys/secret",
        "sessions",
    ] {
        let ran = home.run(&format!("report --out {target}"));
        assert!(
            ran.exit == 2 && ran.stderr.contains(target.rsplit('/').next().unwrap()),
            "{ran:?}"
        );
    }
    assert_eq!(home.listed("log"), ["0.1", "0.2"]);
}

#[cfg(unix)]
#[test]
fn the_file_is_private_and_never_written_through_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = pass_then_failure();
    let path = home.path("r.html");
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    home.output("report --out r.html");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    symlink(&path, home.path("link.html")).unwrap();
    assert!(
        home.run("report --out link.html")
            .stderr
            .contains("symbolic link")
    );
}
