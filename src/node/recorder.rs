//! The recorder, as the plugin holds it.

use std::io::{self, Write};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use napi::bindgen_prelude::{AsyncTask, Function, FunctionCallContext};
use napi::{Env, Result, sys};
use napi_derive::napi;

use super::web::Answering;
use super::{Units, js_error, json};
use crate::dsh::home::Home;
use crate::recorder::config::{Config, Plugin};
use crate::recorder::{self, Delta, Item, SessionHandle, Setup, Text};
use crate::text::Safe;
use crate::web::Origin;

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
    pub cli_variable: Option<(String, String)>,
    pub plugins: Vec<HostPlugin>,
}

#[napi(object, object_to_js = false)]
pub struct HostPlugin {
    pub name: String,
    pub output_path: Option<String>,
}

#[napi]
pub struct Recorder(Rc<recorder::Recorder>, Option<Origin>);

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
            cli_variable: host.cli_variable,
        };
        let origin = Origin::of(&setup);
        let recorder = recorder::Recorder::start(setup, warn);
        Ok(Self(Rc::new(recorder.map_err(js_error)?), origin))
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
        self.0.meet(header)
    }

    #[napi(catch_unwind)]
    pub fn event(
        &self,
        session: SessionHandle,
        seq: f64,
        is_boundary: bool,
        text: Units,
        strings: Option<Vec<Units>>,
        wide: Option<Vec<u32>>,
    ) {
        let item = Item::Event {
            session,
            seq: seq as u64,
            is_boundary,
        };
        self.0.observe(item, &pieces(text, strings, wide));
    }

    /// The function that takes each token. As a method it would cost twice as much, since napi
    /// checks and tracks `this` on every call. napi catches a closure's panics.
    #[napi(catch_unwind)]
    pub fn delta_taker<'env>(&self, env: &'env Env) -> Result<Function<'env, (), ()>> {
        let recorder = Rc::clone(&self.0);
        env.create_function_from_closure("takeDelta", move |call| take_delta(&recorder, &call))
    }

    #[napi(catch_unwind)]
    pub fn past_event(
        &self,
        session: SessionHandle,
        text: Units,
        strings: Option<Vec<Units>>,
        wide: Option<Vec<u32>>,
    ) {
        self.0
            .observe(Item::Past { session }, &pieces(text, strings, wide));
    }

    #[napi(catch_unwind)]
    pub fn ended_job(
        &self,
        session: SessionHandle,
        text: Units,
        strings: Option<Vec<Units>>,
        wide: Option<Vec<u32>>,
    ) {
        self.0
            .observe(Item::EndedJob { session }, &pieces(text, strings, wide));
    }

    #[napi(catch_unwind)]
    pub fn tool_result(
        &self,
        session: Option<u32>,
        text: Units,
        strings: Option<Vec<Units>>,
        wide: Option<Vec<u32>>,
    ) {
        self.0
            .observe(Item::ToolResult { session }, &pieces(text, strings, wide));
    }

    #[napi(catch_unwind)]
    pub fn reject(&self, session: Option<u32>, seq: Option<f64>) {
        self.0.reject(session, seq.map(|seq| seq as u64));
    }

    #[napi(catch_unwind)]
    pub fn shows_receipts(&self) -> bool {
        self.1.is_some()
    }

    #[napi(catch_unwind)]
    pub fn receipts(&self, request: String) -> Result<AsyncTask<Answering>> {
        let origin = self
            .1
            .as_ref()
            .ok_or_else(|| js_error("there are no receipts"))?;
        let question = origin.question(&request, &self.0).map_err(js_error)?;
        Ok(AsyncTask::new(Answering(question)))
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

    #[napi(catch_unwind)]
    pub fn samples(&self) -> Samples {
        let tally = self.0.samples();
        Samples {
            count: tally.samples.load(Ordering::SeqCst) as f64,
            ms: tally.micros.load(Ordering::SeqCst) as f64 / 1000.0,
            is_busy: tally.is_busy.load(Ordering::SeqCst),
        }
    }
}

/// One of the strings that `lib/encode.js` makes of a value.
struct Piece<'call> {
    string: Units<'call>,
    is_latin1: bool,
}

fn pieces<'call>(
    text: Units<'call>,
    strings: Option<Vec<Units<'call>>>,
    wide: Option<Vec<u32>>,
) -> Vec<Piece<'call>> {
    let mut wide = wide.into_iter().flatten().peekable();
    let piece = |(index, string)| Piece {
        string,
        is_latin1: wide.next_if_eq(&index).is_none(),
    };
    (0..).zip(json(text, strings)).map(piece).collect()
}

impl Text for Piece<'_> {
    fn units(&self) -> usize {
        self.string.units()
    }

    fn append_to(&self, out: &mut Vec<u16>) {
        self.string.append_to(out);
    }

    fn as_latin1(&self) -> Option<impl FnOnce(&mut Vec<u8>)> {
        let Units {
            env, value, length, ..
        } = self.string;
        self.is_latin1.then_some(move |out: &mut Vec<u8>| {
            let (room, mut written) = (length + 1, 0);
            out.reserve(room);
            let end = out.spare_capacity_mut().as_mut_ptr().cast();
            // SAFETY: as in `Units::append_to`. napi's own type would cost a second copy.
            unsafe {
                sys::napi_get_value_string_latin1(env, value, end, room, &mut written);
                assert_eq!(written, length, "the engine copies a string whole");
                out.set_len(out.len() + written);
            }
        })
    }
}

#[napi(object)]
pub struct Samples {
    pub count: f64,
    pub ms: f64,
    pub is_busy: bool,
}

/// The arguments are those of `TakeDelta` in `lib/addon.js`.
fn take_delta(recorder: &recorder::Recorder, call: &FunctionCallContext<'_>) -> Result<()> {
    const FIRST_TEXT: usize = 7;
    let delta = Delta {
        seq: call.get::<f64>(1)? as u64,
        time: call.get::<f64>(2)? as i64,
        turn: call.get(3)?,
        step: call.get(4)?,
        index: call.get(5)?,
        is_reasoning: call.get(6)?,
    };
    let mut texts = [call.get::<Units>(FIRST_TEXT)?; 3];
    let texts = &mut texts[..call.length() - FIRST_TEXT];
    for (nth, text) in texts.iter_mut().enumerate().skip(1) {
        *text = call.get(FIRST_TEXT + nth)?;
    }
    let session = call.get(0)?;
    recorder.observe(Item::Delta { session, delta }, texts);
    Ok(())
}
