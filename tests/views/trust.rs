//! Only verified bytes are shown, and only the summaries that count.

use std::fs;

use dsh_receipts::internal::ledger::Durability;

use crate::home::Home;
use crate::host::Host;
use crate::reply::*;

/// Changes the ledger's lines.
pub fn tamper(home: &Home, change: impl FnOnce(&mut Vec<String>)) {
    let text = fs::read_to_string(home.ledger()).unwrap();
    let mut lines = text.lines().map(str::to_owned).collect();
    change(&mut lines);
    fs::write(home.ledger(), lines.join("\n") + "\n").unwrap();
}

pub fn pass_then_failure() -> Home {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()))
        .turn(|it| it.bash("pytest", fail()));
    home
}

#[test]
fn a_damaged_ledger_shows_no_turn_at_all() {
    let changes: [fn(&mut Vec<String>); 2] = [
        |lines| drop(lines.pop()),
        |lines| *lines.last_mut().unwrap() = lines.last().unwrap().replace(r#"["failed"]"#, "[]"),
    ];
    for change in changes {
        let home = pass_then_failure();
        tamper(&home, change);
        for line in [
            "log",
            "log --json",
            "log --final",
            "log --require test",
            "log --follow",
        ] {
            let ran = home.run(line);
            assert_eq!((ran.exit, &*ran.stdout), (1, ""), "{line}");
            assert!(
                ran.stderr.contains("damaged") && ran.stderr.contains("evidence-receipts"),
                "{ran:?}"
            );
        }
    }
}

/// A failure was taken off the ledger's end. The file `kept` has the checkpoint from before that.
pub fn rolled_back() -> Home {
    let mut home = Home::new();
    home.turn(|it| it.bash("pytest", pass()));
    let files = [
        home.ledger(),
        home.ledger().with_extension("jsonl.checkpoint"),
    ];
    let earlier = files.clone().map(|file| fs::read(file).unwrap());
    home.turn(|it| it.bash("pytest", fail()));
    fs::write(home.path("kept"), home.output("checkpoint")).unwrap();
    files
        .iter()
        .zip(earlier)
        .for_each(|(file, bytes)| fs::write(file, bytes).unwrap());
    home
}

#[test]
fn a_rollback_is_caught_by_a_checkpoint_kept_elsewhere() {
    let home = rolled_back();
    // DSH's own log would give the rollback away.
    fs::remove_file(home.stored_log(0)).unwrap();
    assert_eq!(home.listed("log"), ["0.1"]);
    let ran = home.run("log --checkpoint kept");
    assert_eq!((ran.exit, &*ran.stdout), (1, ""));
}

#[test]
fn an_unsigned_summary_is_marked_and_passes_no_gate() {
    let mut home = pass_then_failure();
    home.durability = Durability::Written;
    home.turn(|it| it.bash("pytest", pass()));
    assert_eq!(home.output("log").matches("! unsigned").count(), 1);
    assert!(
        home.run("log --json")
            .stderr
            .contains("no checkpoint covers")
    );
    assert_eq!(home.run("log --require test").exit, 2);
    assert_eq!(home.run("log --final --fail-on failed").exit, 2);
}

#[test]
fn a_later_summary_replaces_a_cut_off_one_in_every_view() {
    let mut home = Home::new();
    let cut_off = Host::new(0, true)
        .begin()
        .edit("a.py")
        .fold
        .cut_off(0)
        .remove(0);
    assert_eq!(home.record(cut_off).run("log --fail-on cut-off").exit, 1);

    home.turn(|it| it.edit("a.py").bash("pytest", pass()));
    assert_eq!(home.listed("log"), ["0.1"]);
    assert_eq!(home.listed("log --flagged"), [""; 0]);
    assert!(
        !home
            .output("log --fail-on any --require test")
            .contains("cut-off")
    );
    assert_eq!(home.json("log --final")[0]["edits"], 1);
    assert_eq!(home.json("report --out r.html")[0]["turns"], 1);
}

#[test]
fn after_a_repair_the_earlier_turns_are_said_to_be_gone() {
    let home = pass_then_failure();
    tamper(&home, |lines| drop(lines.pop()));
    assert_eq!(home.run("repair").exit, 0);
    let ran = home.run("log");
    assert!(
        ran.stdout.is_empty() && ran.stderr.contains("a repair set an earlier chain aside"),
        "{ran:?}"
    );
    assert_eq!(home.run("log --fail-on failed").exit, 2);
}

#[test]
fn a_ledger_that_went_through_windows_reads_the_same() {
    let home = pass_then_failure();
    let expected = home.output("log");
    for file in [home.ledger(), home.stored_log(0)] {
        let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n");
        fs::write(file, format!("\u{feff}{text}")).unwrap();
    }
    assert_eq!(home.output("log"), expected);
}

#[test]
fn keys_and_proofs_are_read_from_files_as_people_save_them() {
    let mut home = Home::new();
    home.turn(|it| it).host.session(serde_json::json!({}));
    home.turn(|it| it);
    let session_keys = ["0", "1"].map(|it| home.output(&format!("key --session session-{it}")));
    let files = [
        ("public.key", home.output("key")),
        ("session.keys", session_keys.join("\n")),
        ("proof", home.output("prove --sequence 0")),
    ];
    fs::write(
        home.path("other.key"),
        Home::new().turn(|it| it).output("key"),
    )
    .unwrap();
    fs::remove_file(home.path("evidence-keys/secret")).unwrap();
    for form in 0..3 {
        for (name, text) in &files {
            let on_windows = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
            let in_utf16 = on_windows
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect();
            let forms: [Vec<u8>; 3] = [
                format!("\n{}", text.trim()).into(),
                on_windows.into(),
                in_utf16,
            ];
            fs::write(home.path(name), &forms[form]).unwrap();
        }
        home.output("verify-proof proof --key public.key");
        home.output("audit --key public.key --session-key session.keys");
    }
    assert_eq!(home.run("verify --key other.key").exit, 1);
}

#[test]
fn the_help_says_what_a_key_is_and_where_it_comes_from() {
    for line in ["verify --help", "verify-proof --help"] {
        let help = Home::new().output(line);
        let help = Vec::from_iter(help.split_whitespace()).join(" ");
        assert!(
            help.contains("public key") && help.contains("as `key` prints it"),
            "{help}"
        );
        assert!(!help.contains("VKEY"), "{help}");
    }
}
