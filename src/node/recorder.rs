//! The recorder, as the plugin holds it.

use std::io::{self, Write};

use napi::Result;
use napi_derive::napi;

use super::{Units, js_error, json};
use crate::config::{Config, Plugin};
use crate::home::Home;
use crate::recorder::{self, CallName, Delta, DeltaKind, Item, SessionHandle, Setup};
use crate::text::Safe;

/// The host's logger prints nothing, and its `process.stderr` belongs to its own thread.
fn warn(message: &str) {
    // One write, so that the line is not mixed with the host's. Nobody is left to tell if it fails.
    let _ = io::stderr().write_all(format!("dsh-receipts: {message}\n").as_bytes());
}

#[napi(object, object_to_js = false)]
pub struct Host {
    pub home: Option<String>,
    pub is_reload: bool,
    pub cli: Vec<String>,
    pub plugins: Vec<HostPlugin>,
}

#[napi(object, object_to_js = false)]
pub struct HostPlugin {
    pub name: String,
    pub output_path: Option<String>,
}

#[napi]
pub struct Recorder(recorder::Recorder);

#[napi]
impl Recorder {
    #[napi(constructor, catch_unwind)]
    pub fn new(config: String, host: Host) -> Result<Self> {
        let home = Home::resolve(host.home.as_deref()).map_err(js_error)?;
        let mut config = Config::parse(&config, &home).map_err(|error| js_error(Safe(error)))?;
        let plugins: Vec<Plugin> = (host.plugins.into_iter())
            .map(|plugin| Plugin {
                name: plugin.name,
                output_path: plugin.output_path.map(Into::into),
            })
            .collect();
        for advice in config.yield_to(&plugins, &home) {
            warn(&advice);
        }
        let setup = Setup {
            config,
            is_reload: host.is_reload,
            cli: host.cli.into_iter().map(Into::into).collect(),
        };
        let recorder = recorder::Recorder::start(setup, warn);
        Ok(Self(recorder.map_err(js_error)?))
    }

    /// Throws if the start-up has refused the load.
    #[napi(catch_unwind)]
    pub fn has_started(&self) -> Result<bool> {
        let started = self.0.started().cloned().transpose();
        Ok(started.map_err(js_error)?.is_some())
    }

    #[napi(catch_unwind)]
    pub fn stop_awaiting_start(&self) {
        self.0.stop_awaiting_start();
    }

    #[napi(catch_unwind)]
    pub fn meet(&self, header: Units) -> u32 {
        self.0.meet(json(header, None))
    }

    #[napi(catch_unwind)]
    pub fn event(
        &self,
        session: SessionHandle,
        seq: f64,
        is_boundary: bool,
        text: Units,
        strings: Option<Vec<Units>>,
    ) {
        self.0.observe(Item::Event {
            session,
            seq: seq as u64,
            is_boundary,
            event: json(text, strings),
        });
    }

    /// With a `call_id` it is a piece of a tool call's arguments.
    #[napi(catch_unwind)]
    #[allow(clippy::too_many_arguments, reason = "reading an object costs more")]
    pub fn delta(
        &self,
        session: SessionHandle,
        seq: f64,
        time: f64,
        turn: u32,
        step: u32,
        index: u32,
        is_reasoning: bool,
        text: Units,
        call_id: Option<Units>,
        call_name: Option<Units>,
    ) {
        let kind = match call_id {
            Some(id) => DeltaKind::ToolCall(Box::new(CallName {
                id: id.0,
                name: call_name.map(|name| name.0),
            })),
            None if is_reasoning => DeltaKind::Reasoning,
            None => DeltaKind::Text,
        };
        let delta = Delta {
            seq: seq as u64,
            time: time as i64,
            turn,
            step,
            index,
            kind,
            text: text.0,
        };
        self.0.observe(Item::Delta { session, delta });
    }

    #[napi(catch_unwind)]
    pub fn past_event(&self, session: SessionHandle, text: Units, strings: Option<Vec<Units>>) {
        let event = json(text, strings);
        self.0.observe(Item::Past { session, event });
    }

    #[napi(catch_unwind)]
    pub fn tool_result(&self, session: Option<u32>, text: Units, strings: Option<Vec<Units>>) {
        let observation = json(text, strings);
        self.0.observe(Item::ToolResult {
            session,
            observation,
        });
    }

    #[napi(catch_unwind)]
    pub fn reject(&self, session: Option<u32>, seq: Option<f64>) {
        self.0.reject(session, seq.map(|seq| seq as u64));
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }

    #[napi(catch_unwind)]
    pub fn is_done_draining(&self) -> bool {
        self.0.is_done_draining()
    }

    #[napi(catch_unwind)]
    pub fn wait_until_drained(&self) {
        self.0.wait_until_drained();
    }

    #[napi(catch_unwind)]
    pub fn unwritten(&self) -> Option<f64> {
        self.0.unwritten().map(|count| count as f64)
    }
}
