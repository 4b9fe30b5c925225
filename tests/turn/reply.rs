//! Tool results as DSH's own tools render them, and what the runners in them print.

use serde_json::{Value, json};

pub const PYTEST_PASSED: &str =
    "collected 3 items\n\ntest_a.py ...   [100%]\n\n========== 3 passed in 0.02s ==========\n";
pub const PYTEST_FAILED: &str =
    "FAILED test_a.py::test_b - assert False\n========== 1 failed, 2 passed in 0.03s ==========\n";

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    /// Only the live feed has it.
    pub value: Option<Value>,
    pub meta: Option<Value>,
    /// A further content block.
    pub note: Option<&'static str>,
    pub is_error: bool,
    pub code: Option<&'static str>,
}

impl Reply {
    pub fn content(&self) -> Value {
        let texts = [Some(&*self.text), self.note].into_iter().flatten();
        texts
            .map(|text| json!({ "type": "text", "text": text }))
            .collect()
    }

    /// As a newer host gives it, with the directory of the run.
    pub fn ran_in(self, directory: &str) -> Self {
        Self {
            meta: Some(json!({ "cwd": directory })),
            ..self
        }
    }
}

/// A result that the live feed has no more of than the log.
pub fn text(text: &str) -> Reply {
    Reply {
        text: text.into(),
        ..Reply::default()
    }
}

pub fn error(message: &str, code: Option<&'static str>) -> Reply {
    Reply {
        is_error: true,
        code,
        ..text(&format!("Error: {message}"))
    }
}

/// What a PostToolUse hook that denies puts in place of the result.
pub fn hook_feedback() -> Reply {
    Reply {
        is_error: true,
        ..text("blocked by PostToolUse hook")
    }
}

/// The one-shot shell. `fields` replace those of a plain exit 0.
pub fn foreground(stdout: &str, markers: &[&str], fields: Value) -> Reply {
    let mut value = json!({
        "kind": "foreground", "exitCode": 0, "signal": null, "timedOut": false, "aborted": false,
        "stdout": { "text": stdout, "truncated": false },
        "stderr": { "text": "", "truncated": false },
    });
    value
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    let mut text = if stdout.is_empty() {
        "(no output)"
    } else {
        stdout
    }
    .to_owned();
    if !markers.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Reply {
        text: text + &markers.join("\n"),
        value: Some(value),
        ..Reply::default()
    }
}

pub fn exit(code: i64, stdout: &str) -> Reply {
    let marker = format!("[exit code: {code}]");
    let markers: &[&str] = if code == 0 { &[] } else { &[&marker] };
    foreground(stdout, markers, json!({ "exitCode": code }))
}

pub fn pass() -> Reply {
    exit(0, PYTEST_PASSED)
}

pub fn fail() -> Reply {
    exit(1, PYTEST_FAILED)
}

/// The log keeps both ends of a result over 50,000 bytes, and its notice comes after the marker.
pub fn spilled(reply: Reply) -> Reply {
    let (head, tail) = (
        &reply.text[..20_000],
        &reply.text[reply.text.len() - 20_000..],
    );
    let notice =
        "(Omitted 60000 bytes. Full formatted result stored at: /tmp/spill/1.txt. Use read.)";
    Reply {
        text: format!("{head}{tail}\n\n{notice}"),
        ..reply
    }
}

/// The persistent shell, whose value is its text.
pub fn typed(output: &str) -> Reply {
    Reply {
        value: Some(output.into()),
        ..text(output)
    }
}

pub fn started(id: &str) -> Reply {
    Reply {
        value: Some(json!({ "kind": "background", "jobId": id })),
        ..text(&format!("started background job {id}"))
    }
}

pub fn promoted(id: &str, output: &str) -> Reply {
    let advice = "The command keeps running in the background. Read it with job_output.";
    Reply {
        value: Some(json!({ "kind": "promoted", "jobId": id, "output": output })),
        ..text(&format!(
            "{output}[still running after 5ms; moved to background job {id}]\n{advice}"
        ))
    }
}

/// A result of `job_output`. `status` is what stands in its last line.
pub fn job_read(output: &str, status: &str) -> Reply {
    let job = match status.split_once(", ") {
        Some((status, detail)) => json!({ "status": status, "detail": detail }),
        None => json!({ "status": status }),
    };
    let body = if output.is_empty() {
        "(no new output)\n"
    } else {
        output
    };
    Reply {
        value: Some(json!({ "text": output, "job": job })),
        ..text(&format!("{body}[status: {status}]"))
    }
}
