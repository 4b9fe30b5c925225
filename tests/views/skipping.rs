//! A question about the last turns reads little, and gets what the whole list ends with.

use std::fs;

use serde_json::Value;

use crate::history::{DAY_MS, days_before_the_end, history};

#[test]
fn the_last_turns_and_end_states_are_the_end_of_the_whole_list() {
    for seed in 0..2 {
        let home = history(seed, 40, 1 << 20);
        for command in ["log", "scan"] {
            for options in ["", " --flagged", " --final", " --final --flagged"] {
                // A limit has `scan` sort by time.
                let ask = |more: &str| home.json(&format!("{command}{options} {more}"));
                let whole = ask("-n 999");
                assert!(whole.len() > 5, "{command}{options}");
                for limit in [0, 1, 2, 5] {
                    let expected = &whole[whole.len() - limit..];
                    assert_eq!(ask(&format!("-n {limit}")), expected, "{command}{options}");
                }
                let since = days_before_the_end(&home, 9);
                let is_recent =
                    |it: &&Value| it["endedAt"].as_i64() >= Some(home.host.time - 9 * DAY_MS);
                let expected = Vec::from_iter(whole.iter().filter(is_recent).cloned());
                assert_eq!(ask(&format!("-n 999 --since {since}")), expected);
            }
        }
    }
}

#[test]
fn scan_does_not_open_a_log_that_is_too_old_to_match() {
    let mut home = history(0, 12, 1 << 20);
    home.host.time += 30 * DAY_MS;
    home.host.session(serde_json::json!({}));
    home.turn(|it| it);
    let old = home.stored_log(1);
    let written = old.metadata().unwrap().modified().unwrap();
    fs::write(&old, "no log").unwrap();
    let file = fs::File::options().write(true).open(&old).unwrap();
    file.set_modified(written).unwrap();

    let since = format!("scan --since {}", days_before_the_end(&home, 1));
    assert_eq!(home.json(&since).len(), 1);
    assert_eq!(home.run("scan").exit, 2);
    assert_eq!(home.run("scan -n 99").exit, 2);
}

#[test]
fn a_log_in_a_folder_of_another_name_is_still_found() {
    let home = history(0, 12, 1 << 20);
    let lines = ["log --session session-1", "audit --session session-1"];
    let expected = lines.map(|line| home.run(line));
    assert!(
        expected[0].stdout.contains("app") && expected[1].exit == 0,
        "{expected:?}"
    );
    fs::rename(
        home.stored_log(1).parent().unwrap(),
        home.path("sessions/app/kept"),
    )
    .unwrap();
    assert_eq!(home.run(lines[0]), expected[0]);
    assert_eq!(home.run(lines[1]).exit, 0);
}
