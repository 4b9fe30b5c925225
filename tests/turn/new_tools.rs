//! What came with DSH 0.2: terminals, programs that start processes, workflows and jobs' own output.

use dsh_receipts::internal::canonical::Parser;
use dsh_receipts::internal::dsh::event::ended_job;
use dsh_receipts::internal::turn::Arrival;
use serde_json::{Value, json};

use crate::host::{Host, assert_turn, names, on_every_host, one_shot};
use crate::reply::*;

const PROMPT: &str = "dsh> ";

impl Host {
    fn open_terminal(&mut self, directory: &str) -> &mut Self {
        let opened = text("started terminal session pty-1 [type: shell]\ndsh> ");
        self.call("terminal_open", json!({ "cwd": directory }), opened)
    }

    fn send(&mut self, line: &str, screen: &[&str]) -> &mut Self {
        let shown = text(&(screen.concat() + "\n[wait: stdin_read]\n[session: running]"));
        let arguments = json!({ "sessionId": "pty-1", "text": line });
        self.call("terminal_send", arguments, shown)
    }

    fn read_terminal(&mut self, screen: &[&str]) -> &mut Self {
        let shown = text(&(screen.concat() + "\n[lines: 0-9 of 9]"));
        self.call("terminal_read", json!({ "sessionId": "pty-1" }), shown)
    }

    fn end_job(&mut self, detail: &str, chunks: Value) -> &mut Self {
        let job = json!({ "id": "job-1", "status": "completed", "detail": detail });
        let item = json!({ "job": job, "chunks": chunks }).to_string();
        let mut parser = Parser::default();
        let ended = ended_job(parser.parse(&item).unwrap()).unwrap();
        self.fold.observe(self.handle(), Arrival::Unlogged, ended);
        self
    }

    fn run_code(&mut self, code: &str, reply: Reply) -> &mut Self {
        self.call("run_code", json!({ "code": code }), reply)
    }
}

#[test]
fn a_failure_in_a_terminal_is_settled_in_that_terminals_directory() {
    for (rerun, flags) in [("cd api/v2 && pytest", &[][..]), ("pytest", &["failed"])] {
        on_every_host(|host| {
            host.open_terminal("api").send("cd v2", &[PROMPT]);
            host.send("pytest", &[PYTEST_FAILED, PROMPT]);
            let summary = host.edit("a.py").bash(rerun, pass()).end();
            assert_turn(
                &summary,
                &["failed output stale", "succeeded exit-code"],
                flags,
            );
            assert_eq!(summary.tools.failed, 0);
        });
    }
}

#[test]
fn a_command_in_a_terminal_passes_only_between_two_prompts() {
    on_every_host(|host| {
        let mut statuses = |act: &dyn Fn(&mut Host) -> &mut Host| {
            let checks = act(host.open_terminal(".")).end().checks;
            host.begin().send("", &[PROMPT]);
            Vec::from_iter(checks.iter().map(|check| check.status.to_string())).join(" ")
        };
        let at_prompt = statuses(&|host| host.send("pytest", &[PYTEST_PASSED, PROMPT]));
        let remote = statuses(&|host| host.send("pytest", &[PYTEST_PASSED, "me@ci:~$ "]));
        let typed_ahead = statuses(&|host| {
            (host.send("pytest a.py", &[])).send("pytest b.py", &[PYTEST_PASSED, PROMPT])
        });
        assert_eq!([at_prompt, remote], ["succeeded", "inconclusive"]);
        assert_eq!(typed_ahead, "inconclusive inconclusive");
    });
}

#[test]
fn later_output_of_a_terminal_shows_the_failure_of_its_last_command_only() {
    let old = ["dsh> pytest\n", PYTEST_FAILED, "dsh> pytest\n"].concat();
    for (output, flags) in [(PYTEST_FAILED, "failed"), (PYTEST_PASSED, "inconclusive")] {
        on_every_host(|host| {
            host.open_terminal(".").send("pytest", &[]).send("", &[]);
            let summary = host.read_terminal(&[&old, output, PROMPT]).end();
            assert_eq!(names(&summary.flags), [flags]);

            let arguments =
                json!({ "sessionId": "pty-1", "text": "pytest", "run_in_background": true });
            (host.begin()).call("terminal_send", arguments, started("job-1"));
            host.end_job("wait: inferred_idle", json!([]));
            let summary = host.read_terminal(&[&old, output, PROMPT]).end();
            assert_eq!(names(&summary.flags), [flags]);
        });
    }
}

#[test]
fn a_program_that_starts_a_process_fails_by_the_summary_that_it_shows() {
    const SPAWNS: &str = "await import('node:child_process')";
    let as_json = json!({ "stdout": "=== 1 failed in 0.03s ===\n" }).to_string();
    let thrown = format!("code run failed (exception): no\nCaptured output:\n{PYTEST_FAILED}");
    for reply in [text(PYTEST_FAILED), text(&as_json), error(&thrown, None)] {
        on_every_host(|host| {
            let summary = host.run_code(SPAWNS, reply.clone()).end();
            assert_turn(&summary, &["failed output"], &["failed"]);
            host.begin().run_code(SPAWNS, reply.clone());
            assert!(
                host.edit("a.py")
                    .bash("pytest", pass())
                    .end()
                    .flags
                    .is_empty()
            );
        });
    }
    on_every_host(|host| {
        host.run_code(
            "return tools.read({ file_path: 'ci.log' })",
            text(PYTEST_FAILED),
        );
        assert_turn(&host.run_code(SPAWNS, text(PYTEST_PASSED)).end(), &[], &[]);

        let program = (host.begin()).open("r", "run_code", json!({ "code": SPAWNS }));
        let nested = host.open_nested("r:1", "bash", one_shot("pytest"));
        host.settle(&nested, &fail());
        host.settle(&program, &text(PYTEST_FAILED));
        assert_turn(&host.end(), &["failed exit-code"], &["failed"]);
    });
}

#[test]
fn an_ended_jobs_own_output_takes_the_place_of_what_was_read() {
    on_every_host(|host| {
        let chunks =
            |summary| json!([{ "text": "first\n" }, { "text": summary, "channel": "stdout" }]);
        host.start_job("job-1", "pytest | cat");
        let summary = host.end_job("exit code: 0", chunks(PYTEST_FAILED)).end();
        assert_turn(&summary, &["failed output masked"], &["failed"]);

        host.begin().edit("a.py").start_job("job-1", "pytest | cat");
        host.read_job("job-1", PYTEST_PASSED, "running");
        let summary = host.end_job("exit code: 0", chunks(PYTEST_PASSED)).end();
        assert_turn(&summary, &["succeeded output masked"], &[]);
        assert_eq!(summary.checks[0].counts.unwrap().passed, 3);
    });
}

#[test]
fn a_background_workflow_is_an_open_subagent_until_it_ends_or_dsh_restarts() {
    let job = json!({ "jobId": "workflow-1", "kind": "workflow", "status": "completed" });
    for end in ["job/settled", "session/end-seed"] {
        on_every_host(|host| {
            host.emit("job/registered", job.clone(), json!({}));
            assert_turn(&host.end(), &[], &["unresolved"]);
            host.subagent();
            assert_eq!(host.on(0).begin().end().open_subagents, 1);
            host.on(1).bash("pytest", pass()).end();
            host.on(0).emit(end, job.clone(), json!({}));
            assert_turn(&host.begin().end(), &["succeeded exit-code"], &[]);
        });
    }
}
