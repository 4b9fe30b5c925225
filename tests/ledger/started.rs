//! Starts a recorder, and waits for it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dsh_receipts::internal::dsh::home::Home;
use dsh_receipts::internal::recorder::config::Config;
use dsh_receipts::internal::recorder::{Recorder, Setup};
use serde_json::Value;

/// Only ever reached when something is broken.
const PATIENCE: Duration = Duration::from_secs(120);

pub type Warnings = Arc<Mutex<Vec<String>>>;

#[track_caller]
pub fn until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn setup(home: &Home, config: &Value, is_reload: bool) -> Result<Setup, String> {
    Ok(Setup {
        config: Config::parse(&config.to_string(), home).map_err(|error| error.to_string())?,
        is_reload,
        cli: vec![env!("CARGO_BIN_EXE_dsh-receipts").into()],
        cli_variable: None,
    })
}

/// An error is the line that refuses the load.
pub fn start(home: &Home, config: &Value, is_reload: bool) -> Result<(Recorder, Warnings), String> {
    let setup = setup(home, config, is_reload)?;
    let warnings = Warnings::default();
    let sink = Arc::clone(&warnings);
    let warn = move |line: &str| sink.lock().unwrap().push(line.to_owned());
    let recorder = Recorder::start(setup, warn).unwrap();
    until("the start-up", || recorder.started().is_some());
    recorder.started().unwrap().clone()?;
    Ok((recorder, warnings))
}
