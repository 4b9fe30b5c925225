//! The `explain` command.

use std::process::Command;

fn explain(arguments: &[&str]) -> (i32, String, String) {
    let home = tempfile::tempdir().unwrap();
    let ran = Command::new(env!("CARGO_BIN_EXE_dsh-receipts"))
        .arg("explain")
        .args(arguments)
        .env("DSH_HOME", home.path())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        ran.status.code().unwrap(),
        text(ran.stdout),
        text(ran.stderr),
    )
}

#[test]
fn json_lists_category_runner_and_mask() {
    let listed = r#"[{"category":"typecheck","runner":"tsc","masked":false},{"category":"test","runner":"pytest","masked":true}]"#;
    assert_eq!(
        explain(&["tsc && pytest | tail", "--json"]),
        (0, format!("{listed}\n"), String::new())
    );
}

#[test]
fn the_shell_decides_what_a_pipe_masks() {
    let line = "pytest | Out-String";
    assert_eq!(
        explain(&[line]).1,
        "test       pytest           masked: it can fail while the line exits 0\n"
    );
    assert_eq!(
        explain(&[line, "--shell", "pwsh"]).1,
        "test       pytest           not masked\n"
    );
}

#[test]
fn a_mention_is_no_check() {
    assert_eq!(
        explain(&["echo pytest"]),
        (0, "no checks\n".to_owned(), String::new())
    );
}

#[test]
fn what_cannot_be_read_is_named() {
    for (arguments, cause) in [
        (&["pytest 'a"][..], "does not parse"),
        (&["ls", "--shell", "fish"], "not one of bash, pwsh"),
    ] {
        let (code, stdout, stderr) = explain(arguments);
        assert!(
            code == 2 && stdout.is_empty() && stderr.contains(cause),
            "{stderr}"
        );
    }
}
