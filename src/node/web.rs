//! Runs the web UI's questions away from the host's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::{Env, Result, Task};

use super::js_error;
use crate::web::Question;

pub struct Answering(pub Question);

impl Task for Answering {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let answer = catch_unwind(AssertUnwindSafe(|| self.0.answer()));
        let answer = answer.map_err(|_| js_error("the reader panicked"))?;
        serde_json::to_string(&answer.map_err(js_error)?).map_err(js_error)
    }

    fn resolve(&mut self, _: Env, output: String) -> Result<String> {
        Ok(output)
    }
}
