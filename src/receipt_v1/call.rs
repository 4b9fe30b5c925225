//! One tool call, as far as a row reports it.
//!
//! A keyword in the tool's name gives the source `tool-name`. Otherwise a keyword in a shell tool's
//! string argument `command`, or else `cmd`, gives the source `command`. A signal is `unresolved`
//! without a result or in the background, `failed` after a tool error, a non-zero exit, a signal or
//! a timeout, and otherwise `succeeded`.

use super::{CallStatus, Signal, SignalSource, keywords};
use crate::canonical::Value;
use crate::checks::Category;

/// What v1 keeps of a call.
#[derive(Clone, Copy)]
pub struct RowCall {
    pub keyword: Option<(SignalSource, Category)>,
    pub in_background: bool,
    pub status: CallStatus,
}

impl RowCall {
    pub fn new(tool: &str) -> Self {
        Self {
            keyword: keywords::category(tool).map(|category| (SignalSource::ToolName, category)),
            in_background: false,
            status: CallStatus::Unresolved,
        }
    }

    pub fn read_arguments(&mut self, tool: &str, arguments: Value<'_>) {
        self.in_background =
            arguments.get("run_in_background").and_then(Value::as_bool) == Some(true);
        if self.keyword.is_none() && keywords::is_shell_tool(tool) {
            let command = ["command", "cmd"]
                .iter()
                .find_map(|key| arguments.get(key)?.as_str());
            let category = command.and_then(|command| keywords::category(&command));
            self.keyword = category.map(|category| (SignalSource::Command, category));
        }
    }

    /// `None` unless the call holds a keyword.
    pub fn signal(&self) -> Option<Signal> {
        let (source, category) = self.keyword?;
        let status = if self.in_background && source == SignalSource::Command {
            CallStatus::Unresolved
        } else {
            self.status
        };
        Some(Signal {
            source,
            category,
            status,
        })
    }
}
