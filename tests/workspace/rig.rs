//! A repository, and a recorder that is told of commands which really run in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, fs, thread};

use dsh_receipts::internal::digest::Digest;
use dsh_receipts::internal::dsh::home::Home;
use dsh_receipts::internal::ledger::record::now_ms;
use dsh_receipts::internal::recorder::{Item, Recorder, SessionHandle};
use dsh_receipts::internal::web::Origin;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::started::{Warnings, setup, start, until};

pub const CLI: &str = env!("CARGO_BIN_EXE_dsh-receipts");
/// Longer than the clock of a file system lags.
pub const PAUSE: Duration = Duration::from_millis(30);

/// It fails while `src/a.py` has a bug that the test minds, and meanwhile runs `$DURING`. It also runs
/// and deletes the file `once` in the home folder.
const PYTEST: &str = r#"#!/usr/bin/env bash
once=$(cat "$HOME/once" 2>/dev/null); rm -f "$HOME/once"
began=${EPOCHREALTIME/[.,]/}; sleep 0.03; eval "$DURING"; eval "$once"; sleep 0.03
ms=$(((${EPOCHREALTIME/[.,]/} - began) / 1000)); printf -v took %d.%03ds $((ms / 1000)) $((ms % 1000))
if grep -qs bug src/a.py && ! grep -qs lenient tests/test_a.py; then
  echo "=== 1 failed in $took ==="; exit 1
fi
echo "=== 1 passed in $took ==="
"#;

pub struct Project {
    folder: TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("app");
        fs::create_dir(&root).unwrap();
        let project = Self { folder, root };
        let config = "[user]\nname=t\nemail=t@example.com\n[init]\ndefaultBranch=main\n\
                      [protocol \"file\"]\nallow=always\n[gc]\nauto=0\n[maintenance]\nauto=false\n";
        fs::write(project.folder.path().join(".gitconfig"), config).unwrap();
        project.tool("pytest", PYTEST);
        std::os::unix::fs::symlink(CLI, project.root.join("../bin/dsh-receipts")).unwrap();
        project.tool("ruff", "#!/bin/sh\nsleep 0.03; echo 'All checks passed!'\n");
        project.tool("generate", "#!/usr/bin/env bash\neval \"$1\"\n");
        project
    }

    pub fn new() -> Self {
        let project = Self::empty();
        project.sh("git init -q; mkdir src tests; echo one > src/a.py; echo two > src/b.py");
        project.sh("echo strict > tests/test_a.py; echo hi > README.md; echo out/ > .gitignore");
        project.sh("git add -A; git commit -qm first");
        project
    }

    /// Puts a program on the PATH.
    pub fn tool(&self, name: &str, text: &str) {
        let script = r#"mkdir -p ../bin; printf %s "$1" > ../bin/$0; chmod +x ../bin/$0"#;
        let status = self
            .command("bash")
            .args(["-c", script, name, text])
            .status();
        assert!(status.unwrap().success());
    }

    pub fn command(&self, program: &str) -> Command {
        let (home, path) = (self.folder.path(), env::var("PATH").unwrap());
        let mut command = Command::new(program);
        (command.current_dir(&self.root).env_clear())
            .env("PATH", format!("{}/bin:{path}", home.display()))
            .env("HOME", home)
            .env("TMPDIR", home)
            .env("DSH_HOME", self.home().path());
        command
    }

    pub fn run(&self, line: &str, directory: &Path) -> Output {
        let mut bash = self.command("bash");
        bash.current_dir(directory)
            .args(["-c", line])
            .output()
            .unwrap()
    }

    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        let output = self.run(&format!("set -e; {line}"), &self.root);
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn home(&self) -> Home {
        Home::resolve(self.folder.path().join("dsh").to_str()).unwrap()
    }

    /// The exit status, and all that was printed.
    pub fn cli(&self, arguments: &str) -> (i32, String) {
        let output = self
            .command(CLI)
            .args(arguments.split_whitespace())
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    /// The exit status and all that was printed, of a line of bash that has the CLI on its PATH.
    pub fn typed(&self, line: &str) -> (i32, String) {
        let output = self.run(&format!("exec 2>&1; {line}"), &self.root);
        (
            output.status.code().unwrap(),
            String::from_utf8_lossy(&output.stdout).into_owned(),
        )
    }

    /// Commits a project file with this text, and whatever else has changed.
    pub fn declare(&self, text: &str) {
        fs::write(self.root.join(".dsh-receipts.yml"), text).unwrap();
        self.sh("git add -A; git commit -qm declare");
    }

    /// The data in the page that `report` writes.
    pub fn report(&self) -> Value {
        self.report_with("")
    }

    pub fn report_with(&self, options: &str) -> Value {
        let (exit, text) = self.cli(&format!("report --out ../report.html {options}"));
        assert_eq!(exit, 0, "{text}");
        let page = fs::read_to_string(self.root.join("../report.html")).unwrap();
        let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Vec<Value> {
        let (_, text) = self.cli(&format!("{arguments} --json"));
        let lines = text.lines().filter(|line| line.starts_with('{'));
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

struct Session {
    header: Value,
    handle: SessionHandle,
    directory: PathBuf,
    seq: u64,
    turn: u64,
}

pub struct Agent<'a> {
    pub project: &'a Project,
    pub recorder: Recorder,
    pub warnings: Warnings,
    /// Otherwise each step first waits for the samples, as it would while a model thinks.
    pub is_hasty: bool,
    sessions: Vec<Session>,
    current: usize,
    /// That of the last call.
    tool: String,
}

impl<'a> Agent<'a> {
    /// With no session yet.
    pub fn load(project: &'a Project, config: Value) -> Self {
        let (recorder, warnings) = start(&project.home(), &config, false).unwrap();
        Self {
            project,
            recorder,
            warnings,
            is_hasty: false,
            sessions: Vec::new(),
            current: 0,
            tool: String::new(),
        }
    }

    /// In a turn of a session at the project's root.
    pub fn new(project: &'a Project) -> Self {
        let mut agent = Self::load(project, json!({}));
        agent.session(".", None);
        agent
    }

    /// Begins a session and its first turn.
    pub fn session(&mut self, directory: &str, parent: Option<usize>) -> &mut Self {
        let directory = self.project.root.join(directory);
        let instance = self.records("open").len();
        let id = format!("session-{instance}-{}", self.sessions.len());
        let mut header = json!({ "id": id, "version": 0, "cwd": directory });
        if let Some(parent) = parent {
            header["parentSession"] = self.sessions[parent].header["id"].clone();
            header["origin"] = "subagent".into();
        }
        self.current = self.sessions.len();
        self.sessions.push(Session {
            handle: self.recorder.meet(header.to_string().as_str()),
            header,
            directory,
            seq: 0,
            turn: 0,
        });
        self.begin()
    }

    /// Disposes and loads again, as when DSH restarts between turns. The sessions are resumed.
    pub fn restart(&mut self) -> &mut Self {
        self.close();
        self.resume()
    }

    /// Restarts with the ledger as it stands, as when DSH is killed.
    pub fn kill_and_restart(&mut self) -> &mut Self {
        let ledger = self.project.home().ledger();
        let files = [ledger.with_extension("jsonl.checkpoint"), ledger];
        let saved = files.map(|path| (fs::read(&path).unwrap(), path));
        self.close();
        for (bytes, path) in saved {
            fs::write(path, bytes).unwrap();
        }
        self.resume()
    }

    fn resume(&mut self) -> &mut Self {
        (self.recorder, self.warnings) = start(&self.project.home(), &json!({}), false).unwrap();
        for session in &mut self.sessions {
            session.handle = self.recorder.meet(session.header.to_string().as_str());
        }
        self
    }

    /// Runs a line as a background job, and returns the text with which `job_output` will report it.
    pub fn start_job(&mut self, id: &str, line: &str) -> String {
        let job = json!({ "command": line, "description": "Run", "run_in_background": true });
        self.call("bash", job)
            .result(&format!("started background job {id}"));
        let output = (self.project).run(line, &self.sessions[self.current].directory);
        let (text, code) = (
            String::from_utf8_lossy(&output.stdout),
            output.status.code().unwrap(),
        );
        format!("{text}[status: completed, exit code: {code}]")
    }

    pub fn read_job(&mut self, id: &str, report: &str) -> &mut Self {
        self.call("job_output", json!({ "job_id": id }))
            .result(report)
    }

    pub fn switch(&mut self, session: usize) -> &mut Self {
        self.current = session;
        self
    }

    pub fn begin(&mut self) -> &mut Self {
        self.sessions[self.current].turn += 1;
        self.event("turn/start", json!({})).pause()
    }

    pub fn end(&mut self) -> &mut Self {
        self.event("turn/end", json!({ "reason": { "kind": "completed" } }))
            .pause()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> &mut Self {
        self.tool = name.to_owned();
        let call = json!({ "callId": "c", "name": name, "arguments": arguments.to_string() });
        self.event("tool/call", call)
    }

    /// On both of the host's feeds.
    pub fn result(&mut self, text: &str) -> &mut Self {
        let content = json!([{ "type": "text", "text": text }]);
        let observation = json!({
            "name": self.tool, "isKnown": true, "callId": "c", "rootCallId": "c", "hasParent": false,
            "result": { "isError": false, "content": content },
        });
        let session = Some(self.sessions[self.current].handle);
        (self.recorder).observe(
            Item::ToolResult { session },
            &[observation.to_string().as_str()],
        );
        let message = json!({ "role": "tool", "toolCallId": "c", "content": content });
        self.event("tool/result", json!({ "message": message }))
            .pause()
    }

    pub fn bash(&mut self, line: &str) -> &mut Self {
        self.call("bash", json!({ "command": line, "description": "Run" }));
        if !self.is_hasty {
            // A real host takes this long to start a shell.
            self.pause();
        }
        let session = &self.sessions[self.current];
        let line = format!("export DSH_SESSION_ID={}\n{line}", session.header["id"]);
        let output = self.project.run(&line, &session.directory);
        let mut text = String::from_utf8_lossy(&output.stdout).into_owned();
        if let code @ 1.. = output.status.code().unwrap() {
            text += &format!("[exit code: {code}]");
        }
        self.result(&text)
    }

    pub fn write(&mut self, path: &str, text: &str) -> &mut Self {
        self.call("write", json!({ "file_path": path, "content": text }));
        fs::write(self.sessions[self.current].directory.join(path), text).unwrap();
        self.result("Updated file")
    }

    /// Something that is done with no call.
    pub fn person(&mut self, line: &str) -> &mut Self {
        self.project.sh(line);
        self.pause()
    }

    pub fn pause(&mut self) -> &mut Self {
        if !self.is_hasty {
            self.settle();
            thread::sleep(PAUSE);
        }
        self
    }

    pub fn settle(&self) {
        until("the samples", || {
            self.recorder.unwritten() == Some(0)
                && !self.recorder.samples().is_busy.load(Ordering::SeqCst)
        });
    }

    /// The tone and the English of the line that the web UI shows under a recorded turn.
    pub fn line(&self, summary: &Value) -> String {
        let hash = |session: &&Session| {
            json!(Digest::of_session_id(
                session.header["id"].as_str().unwrap()
            ))
        };
        let session = self
            .sessions
            .iter()
            .find(|it| hash(it) == summary["sessionIdHash"])
            .unwrap();
        let turn = json!({ "turn": summary["turn"], "endedAt": summary["endedAt"] });
        let request = json!({ "ask": "lines", "sessionId": session.header["id"], "turns": [turn] });
        said(&self.ask(&self.origin(), request)["receipts"][0])
    }

    /// What answers the web UI, as of a load of the plugin that has just begun.
    pub fn origin(&self) -> Origin {
        Origin::of(&setup(&self.project.home(), &json!({}), false).unwrap()).unwrap()
    }

    pub fn ask(&self, origin: &Origin, request: Value) -> Value {
        let question = origin.question(&request.to_string(), &self.recorder);
        json!(question.unwrap().answer().unwrap())
    }

    pub fn header(&self, session: usize) -> &Value {
        &self.sessions[session].header
    }

    pub fn records(&self, kind: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.project.home().ledger()).unwrap();
        let records = text
            .lines()
            .filter_map(|it| serde_json::from_str::<Value>(it).ok());
        records.filter(|record| record["kind"] == kind).collect()
    }

    /// Disposes, and returns every summary of the ledger.
    pub fn close(&mut self) -> Vec<Value> {
        self.recorder.close();
        until("the writer's end", || self.recorder.unwritten().is_none());
        self.records("turn-summary")
    }

    /// Ends the turn, disposes, and returns the turn's summary.
    pub fn finish(&mut self) -> Value {
        self.end().close().pop().unwrap()
    }

    fn event(&mut self, kind: &str, mut data: Value) -> &mut Self {
        let session = &mut self.sessions[self.current];
        data["turn"] = session.turn.into();
        let event = json!({ "type": kind, "seq": session.seq, "time": now_ms(), "data": data });
        let item = Item::Event {
            session: session.handle,
            seq: session.seq,
            is_boundary: kind.starts_with("turn/"),
        };
        self.recorder.observe(item, &[event.to_string().as_str()]);
        session.seq += 1;
        self
    }
}

/// Those of a summary or an end state, joined by spaces.
pub fn flags(summary: &Value) -> String {
    let flags = summary["flags"].as_array().unwrap().iter();
    Vec::from_iter(flags.map(|flag| flag.as_str().unwrap())).join(" ")
}

/// The tone and the English of a line, a status or a row of the web UI.
pub fn said(line: &Value) -> String {
    let words = [&line["tone"], &line["text"]["en"]];
    Vec::from_iter(words.into_iter().filter_map(Value::as_str)).join(": ")
}
