//! `log --follow`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use dsh_receipts::internal::ledger::record::now_ms;

use crate::home::Home;
use crate::reply::*;
use crate::trust::{pass_then_failure, tamper};

const PATIENCE: Duration = Duration::from_secs(60);

struct Follower {
    child: Child,
    /// Of stdout and stderr together.
    lines: Receiver<String>,
}

impl Follower {
    fn start(home: &Home, line: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = home.command(line);
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer);
        let (sender, lines) = channel();
        let forward = move |line: std::io::Result<String>| sender.send(line.unwrap());
        thread::spawn(move || BufReader::new(reader).lines().try_for_each(forward));
        Self {
            child: command.spawn().unwrap(),
            lines,
        }
    }

    /// The next line that is neither empty nor inside a block.
    fn next(&self) -> String {
        let lines = std::iter::repeat_with(|| self.lines.recv_timeout(PATIENCE).unwrap());
        lines
            .into_iter()
            .find(|line| !line.is_empty() && !line.starts_with(' '))
            .unwrap()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn it_shows_the_last_turns_and_then_each_new_one_that_matches() {
    let mut home = pass_then_failure();
    home.turn(|it| it.edit("a.py"));
    home.host.begin();
    let follower = Follower::start(home.record(None), "log --follow --flagged -n 1");
    assert!(follower.next().contains(" turn 3"));
    // A stored turn that ended before the follower began would count as not recorded.
    home.host.time = now_ms() + 1;
    home.end()
        .title("Later")
        .turn(|it| it.edit("a.py"))
        .turn(|it| it.edit("a.py"));
    assert!(follower.next().ends_with(" turn 5  app: Later"));
    assert!(follower.next().contains(" turn 6"));
}

#[test]
fn it_waits_for_the_first_turn_and_ends_at_damage() {
    let mut home = Home::new();
    let mut follower = Follower::start(&home, "log --follow --json");
    assert!(follower.next().ends_with("waiting for one"));
    home.turn(|it| it.bash("pytest", fail()));
    assert!(follower.next().contains(r#""flags":["failed"]"#));

    tamper(&home, |lines| drop(lines.pop()));
    assert!(follower.next().contains("the ledger is damaged"));
    assert_eq!(follower.child.wait().unwrap().code(), Some(1));
}
