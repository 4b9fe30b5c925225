//! The functions behind the package's exports and its `bin`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{PathBuf, absolute};

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Result, Task};
use napi_derive::napi;
use serde::Deserialize;

use super::{Units, js_error, json};
use crate::canonical::{Parser, canonicalize};
use crate::checks::{DeclaredCheck, Lifetime, analyze_with};
use crate::digest::Digest;
use crate::dsh::event::Event;
use crate::dsh::home::Home;
use crate::ledger::Known;
use crate::query::verification::Request;
use crate::recorder::Texts;
use crate::scan::receipt_of;
use crate::shell::Shell;

fn whole_text(text: Units, strings: Option<Vec<Units>>) -> String {
    let (mut texts, mut whole) = (Texts::default(), String::new());
    let all = texts.add(&json(text, strings));
    texts.get(all).write_json(&mut whole);
    whole
}

#[napi(catch_unwind)]
fn canonical_json(text: Units, strings: Option<Vec<Units>>) -> Result<String> {
    canonicalize(&whole_text(text, strings)).map_err(js_error)
}

#[napi(catch_unwind)]
fn hash_json(text: Units, strings: Option<Vec<Units>>) -> Result<String> {
    Ok(Digest::sha256(canonical_json(text, strings)?).to_string())
}

/// The JSON is a list of the session's events and then the `turn/end`.
#[napi(catch_unwind)]
fn create_receipt(session_id: String, text: Units, strings: Option<Vec<Units>>) -> Result<String> {
    let (text, mut parser) = (whole_text(text, strings), Parser::default());
    let events = parser.parse(&text).map_err(js_error)?.items();
    let events: Option<Vec<Event<'_>>> = events.map(Event::read).collect();
    let events = events.ok_or_else(|| js_error("each event needs a type, seq, time and data"))?;
    let receipt =
        (events.split_last()).and_then(|(end, events)| receipt_of(&session_id, events, end));
    let receipt = receipt.ok_or_else(|| js_error("endEvent must be a turn/end with a turn"))?;
    Ok(receipt.to_line())
}

#[napi(catch_unwind)]
fn analyze_command(command: String, is_pwsh: bool, checks: String) -> Result<String> {
    let checks = &mut serde_json::Deserializer::from_str(&checks);
    let declared: Vec<DeclaredCheck> = serde_path_to_error::deserialize(checks)
        .map_err(|error| js_error(format!("bad checks: {error}")))?;
    let shell = if is_pwsh { Shell::Pwsh } else { Shell::Bash };
    let analysis = analyze_with(&command, shell, Lifetime::Fresh, &declared);
    serde_json::to_string(&analysis.explain()).map_err(js_error)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
struct VerifyOptions {
    secret: Option<PathBuf>,
    key: Option<String>,
    checkpoint: Option<PathBuf>,
    anchor_dir: Option<PathBuf>,
    dsh_home: Option<String>,
    #[serde(default)]
    chain_only: bool,
}

pub struct Verify {
    /// Taken when the task runs.
    request: Option<Request>,
    home: Home,
}

impl Task for Verify {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let request = (self.request.take()).ok_or_else(|| js_error("the task has run already"))?;
        let verify = AssertUnwindSafe(|| request.verify(&self.home, |_| {}));
        let verification = catch_unwind(verify).map_err(|_| js_error("the verifier panicked"))?;
        serde_json::to_string(&verification).map_err(js_error)
    }

    fn resolve(&mut self, _: Env, output: String) -> Result<String> {
        Ok(output)
    }
}

#[napi(catch_unwind)]
fn verify_ledger(path: String, options: String, home: Option<String>) -> Result<AsyncTask<Verify>> {
    let options = &mut serde_json::Deserializer::from_str(&options);
    let options: VerifyOptions = serde_path_to_error::deserialize(options)
        .map_err(|error| js_error(format!("bad options: {error}")))?;
    let key = options.key.map(|key| key.parse()).transpose();
    let request = Request {
        file: absolute(path).map_err(js_error)?,
        known: Known {
            secret: options.secret,
            key: key.map_err(|error| js_error(format!("bad options: key: {error}")))?,
            checkpoints: options.checkpoint.into_iter().collect(),
            anchor_dir: options.anchor_dir,
            ..Known::default()
        },
        chain_only: options.chain_only,
    };
    Ok(AsyncTask::new(Verify {
        request: Some(request),
        home: Home::resolve(options.dsh_home.or(home).as_deref()).map_err(js_error)?,
    }))
}

#[napi(catch_unwind)]
fn run_cli(arguments: Vec<String>, program: String) -> u8 {
    crate::cli::run(
        arguments.into_iter().map(Into::into),
        Some(program.as_ref()),
    )
}
