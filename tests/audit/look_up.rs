//! The titles and commands that `log` and `report` take from stored logs.

use std::fs;

use dsh_receipts::internal::digest::{Hashing, Secret};
use dsh_receipts::internal::dsh::logs::{Fault, Progress, Store};
use dsh_receipts::internal::ledger::{Indexed, Layout, Source, Trust, secret};
use dsh_receipts::internal::query::{CallDigests, Labels, look_up};
use dsh_receipts::internal::turn::{Fold, TurnSummary};

use crate::home::{Chunks, Home};
use crate::session::Session;

/// A parent whose one turn holds its own, a nested and a subagent's check.
struct Case {
    home: Home,
    parent: Session,
    secret: Option<Secret>,
    calls: CallDigests,
    summary: TurnSummary,
}

const LINES: [&str; 3] = ["pytest -x | tail", "cargo test", "cd web && npm test"];

impl Case {
    fn new(hashing: Hashing) -> Self {
        let mut parent = Session::new("parent");
        parent.begin().title("First").bash(LINES[0], 0);
        parent.nested_bash(LINES[1]);
        let mut child = parent.subagent("child");
        child.begin().bash(LINES[2], 1).end();
        parent.at(child.time).end().title("Second");

        let home = Home::new();
        let mut plugin = home.plugin(hashing, Chunks::Folded);
        let secret = secret::read(&home.secret()).unwrap();
        let mut fold = Fold::new(secret.clone().filter(|_| hashing == Hashing::Keyed));
        let mut summaries = Vec::new();
        for session in [&child, &parent] {
            plugin.see(session, 0);
            let log = Store::at(&home.store(session)).logs.remove(0);
            let handle = fold.meet(log.header.id_hash, log.header.start());
            let mut reader = log.open(&Progress::default());
            while let Some(event) = reader.as_mut().unwrap().next_event() {
                let event = event.unwrap();
                let observe = |observation| fold.observe(handle, event.arrival(), observation);
                summaries.extend(event.observation().and_then(observe));
            }
        }
        // The logs were folded one after another, so the subagent's check came first.
        let mut summary = summaries.pop().unwrap().summary;
        summary.checks.rotate_left(1);
        let source = Source {
            layout: Layout::new(home.ledger()),
            trust: Trust::default(),
        };
        let (_, ledger) = Indexed::sound(&source, |_| {}).unwrap();
        Self {
            calls: CallDigests::of(&ledger, &[parent.hash(), child.hash()].into()).unwrap(),
            summary,
            home,
            parent,
            secret,
        }
    }

    fn found(&self) -> (Labels, Vec<Fault>) {
        let (store, secret) = (Store::in_home(self.home.path()), self.secret.as_ref());
        let mut labels = Labels::default();
        let faults = look_up(
            &store,
            secret,
            &self.calls,
            &[],
            &[&self.summary],
            &mut labels,
            &Progress::default(),
        );
        (labels, faults)
    }

    fn commands(&self) -> Vec<String> {
        let (found, _) = self.found();
        let command = |check| match found.check(&self.parent.hash(), check) {
            Some(text) => text.command.to_string(),
            None => "none".to_owned(),
        };
        self.summary.checks.iter().map(command).collect()
    }

    fn title(&self) -> Option<String> {
        self.found().0.session(&self.parent.hash()).title.clone()
    }

    fn alter(&self, from: &str, to: &str) {
        let path = self.home.store(&self.parent);
        fs::write(path, self.parent.text().replace(from, to)).unwrap();
    }
}

#[test]
fn own_nested_and_subagent_commands_are_found_in_both_modes() {
    for hashing in [Hashing::Keyed, Hashing::Plain] {
        let case = Case::new(hashing);
        assert_eq!(case.commands(), LINES);
        assert_eq!(case.title().as_deref(), Some("Second"));
    }
}

#[test]
fn a_line_that_was_changed_anywhere_is_not_shown() {
    let case = Case::new(Hashing::Keyed);
    for (from, to) in [("pytest -x", "pytest -k"), (" | tail", "")] {
        case.alter(from, to);
        assert_eq!(case.commands(), ["none", LINES[1], LINES[2]]);
    }
}

#[test]
fn without_the_digest_of_the_call_only_the_invocation_is_shown() {
    let mut case = Case::new(Hashing::Keyed);
    case.calls = CallDigests::default();
    assert_eq!(case.commands(), ["pytest -x", "cargo test", "npm test"]);
    case.alter("pytest -x", "pytest -k");
    assert_eq!(case.commands()[0], "none");
}

#[test]
fn without_the_secret_keyed_commands_stay_hidden() {
    let mut case = Case::new(Hashing::Keyed);
    case.secret = None;
    assert_eq!(case.commands(), ["none"; 3]);
    assert!(case.title().is_some());
}

#[test]
fn a_bad_line_is_reported_and_the_rest_is_read() {
    let case = Case::new(Hashing::Keyed);
    case.alter(r#""First""#, "oops");
    assert_eq!(case.commands(), LINES);
    assert_eq!(case.found().1[0].line, Some(3));
}
