//! The variables that a line sets itself, and the expansion of words with them.

use std::collections::HashMap;

use super::{Context, Planner};
use crate::checks::Unanalysed;
use crate::checks::catalog::args::is_dynamic;
use crate::checks::flow::step::{ShellOption, StatusSource, Step, VariableId};
use crate::checks::limits::{Budget, CHANGE_BYTES, WORD_BYTES};
use crate::checks::output::route::SinkId;
use crate::checks::syntax::{Node, Part, Word};
use crate::shell::Shell;

const MAX_EXPORTED: usize = 64;

#[derive(Default)]
pub struct Variables {
    values: HashMap<String, String>,
    /// Each change with the value before it, so that leaving a scope costs only what it changed.
    changes: Vec<(String, Option<String>)>,
    ids: HashMap<String, VariableId>,
    /// The names that the line has exported anywhere, up to [`MAX_EXPORTED`].
    exported: Vec<String>,
    /// The arguments of the function being called.
    pub positional: Vec<String>,
    budget: Budget,
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Variables {
    /// Past its budget, what it says is incomplete.
    pub fn within_budget(&self) -> Result<(), Unanalysed> {
        self.budget.spend(0)
    }

    fn affords(&self, bytes: usize) -> bool {
        self.budget.spend(bytes).is_ok()
    }

    pub fn id(&mut self, name: &str) -> VariableId {
        let next = self.ids.len();
        *self.ids.entry(name.to_owned()).or_insert(next)
    }

    pub fn get(&self, name: &str) -> Option<&String> {
        match name.parse::<usize>() {
            Ok(position) => self.positional.get(position.checked_sub(1)?),
            Err(_) => self.values.get(name),
        }
        .filter(|value| self.affords(value.len()))
    }

    pub fn set(&mut self, name: &str, value: Option<String>) {
        self.affords(CHANGE_BYTES + name.len());
        let before = self.put(name, value);
        self.changes.push((name.to_owned(), before));
    }

    /// Puts a variable into the environment of the later commands of this scope, or takes it out.
    pub fn export(&mut self, name: &str, value: Option<&str>) {
        if !self.exported.iter().any(|known| known == name) {
            if value.is_none() || self.exported.len() == MAX_EXPORTED {
                return;
            }
            self.exported.push(name.to_owned());
        }
        self.set(&format!("export {name}"), value.map(str::to_owned));
    }

    /// The environment that the line has made, as `NAME=value`.
    pub fn exported(&self) -> impl Iterator<Item = String> {
        let assignment =
            |name: &String| Some(format!("{name}={}", self.get(&format!("export {name}"))?));
        self.exported.iter().filter_map(assignment)
    }

    fn put(&mut self, name: &str, value: Option<String>) -> Option<String> {
        match value {
            Some(value) => self.values.insert(name.to_owned(), value),
            None => self.values.remove(name),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.changes.len())
    }

    pub fn restore(&mut self, mark: Mark) {
        for (name, before) in self.changes.split_off(mark.0).into_iter().rev() {
            self.put(&name, before);
        }
    }

    pub fn names_since(&self, mark: Mark) -> Vec<VariableId> {
        self.changes[mark.0..]
            .iter()
            .take_while(|_| self.within_budget().is_ok())
            .filter_map(|(name, _)| self.ids.get(name).copied())
            .collect()
    }

    /// Forgets the values that were set since `mark`. Each enclosing scope does so again.
    pub fn blur(&mut self, mark: Mark) {
        for (name, _) in &self.changes[mark.0..] {
            if !self.affords(CHANGE_BYTES + name.len()) {
                break;
            }
            self.values.remove(name);
        }
    }

    /// The exit status that an expanded word stands for.
    pub fn status(&mut self, word: &str) -> StatusSource {
        match (word, word.parse::<u8>(), word.strip_prefix('$')) {
            ("$?", ..) => StatusSource::Last,
            ("${PIPESTATUS[0]}" | "$PIPESTATUS", ..) => StatusSource::FirstStage,
            (_, Ok(0), _) => StatusSource::Success,
            (_, Ok(_), _) => StatusSource::Failure,
            (_, _, Some(name)) if is_name(name) => StatusSource::Variable(self.id(name)),
            _ => StatusSource::Unknown,
        }
    }
}

fn is_name(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_alphanumeric() || "_:?".contains(character))
}

/// A value as it is stored for later, when the status or variable that it names may have changed.
pub fn frozen(word: &str) -> String {
    match word.strip_prefix('$') {
        Some("{PIPESTATUS[0]}") => opaque("PIPESTATUS"),
        Some(name) if is_name(name) => opaque(name),
        _ => word.to_owned(),
    }
}

/// A spelling of a variable that is not followed if it is read again.
fn opaque(name: &str) -> String {
    format!("${{{name}:-}}")
}

impl Planner {
    /// Expands words as far as the line tells. Their substitutions are added to `steps`.
    pub(super) fn expand_all(
        &mut self,
        words: &[Word],
        context: Context,
        steps: &mut Vec<Step>,
    ) -> Vec<String> {
        let mut expanded = Vec::new();
        for word in words {
            match word.0.as_slice() {
                [Part::Variable { name, .. }]
                    if context.in_function && ["@", "*", "args"].contains(&name.as_str()) =>
                {
                    let arguments = self.variables.positional.iter();
                    if self.spend(arguments.map(|word| self.word_bytes() + word.len()).sum()) {
                        expanded.extend_from_slice(&self.variables.positional);
                    }
                }
                [Part::Variable { splits: true, .. }] => match self.expand(word, context, steps) {
                    value if is_dynamic(&value) => expanded.push(value),
                    value => {
                        let words = value.split_whitespace();
                        if self.spend(words.clone().count().saturating_mul(self.word_bytes())) {
                            expanded.extend(words.map(str::to_owned));
                        }
                    }
                },
                _ => expanded.push(self.expand(word, context, steps)),
            }
        }
        // Each word may name a task, whose check reads and keeps all the words.
        let bytes: usize = expanded
            .iter()
            .map(|word| word.len() + size_of::<String>())
            .sum();
        if !self.spend(bytes.saturating_mul(expanded.len())) {
            expanded.clear();
        }
        expanded
    }

    /// Any word may be looked up as a path from the current directory.
    fn word_bytes(&self) -> usize {
        WORD_BYTES + self.directory.bytes()
    }

    pub(super) fn expand(
        &mut self,
        word: &Word,
        context: Context,
        steps: &mut Vec<Step>,
    ) -> String {
        let mut expanded = String::new();
        let mut is_code = false;
        if !self.spend(self.word_bytes()) {
            return expanded;
        }
        for part in &word.0 {
            if let Part::Variable { name, .. } = part {
                self.spend(name.len());
            }
            let text = match part {
                Part::Text(text) => text.clone(),
                Part::Variable { name, .. } => match self.variables.get(name) {
                    Some(value) => value.clone(),
                    // In `sh -c "a; exit $?"` the status is the outer shell's, from before `a` ran.
                    None if is_code => opaque(name),
                    None if is_name(name) => format!("${name}"),
                    None => format!("${{{name}}}"),
                },
                Part::Substitution(node, source) => self.substitute(node, source, context, steps),
            };
            if !self.spend(2 * text.len() + size_of::<String>()) {
                break;
            }
            is_code |= text.contains([' ', ';', '\n']);
            expanded.push_str(&text);
        }
        expanded
    }

    fn substitute(
        &mut self,
        node: &Node,
        source: &str,
        context: Context,
        steps: &mut Vec<Step>,
    ) -> String {
        let found_before = self.order();
        let step = *self.fork(
            node,
            Context {
                stdout: SinkId::CAPTURED,
                ..context
            },
        );
        steps.push(match context.shell {
            // Whether `set -e` holds in there depends on an option.
            Shell::Bash => {
                Step::Subshell(Box::new(Step::Set(ShellOption::Errexit, None).then(step)))
            }
            Shell::Pwsh => step,
        });
        // `eval` and `sh -c` read the word again, and must not find its checks twice.
        let source = if self.order() > found_before {
            ":"
        } else {
            source
        };
        format!("$({source})")
    }

    pub(super) fn assign(&mut self, name: &str, value: String, context: Context) -> Step {
        if context.shell == Shell::Pwsh && name.ends_with("erroractionpreference") {
            return Step::Set(ShellOption::Errexit, None);
        }
        if let Some(name) = name.strip_prefix("env:") {
            self.variables.export(name, Some(&value));
        }
        let id = self.variables.id(name);
        let source = self.variables.status(&value);
        // A status differs from path to path, so the flow analysis keeps it.
        let is_status = matches!(value.as_str(), "0" | "1")
            || matches!(source, StatusSource::Last | StatusSource::FirstStage);
        let is_copy = matches!(source, StatusSource::Variable(_)) && value == "$lastexitcode";
        if is_status || is_copy {
            self.variables.set(name, None);
            Step::Save(id, source)
        } else {
            self.variables.set(name, Some(frozen(&value)));
            Step::Forget(Some(id))
        }
    }
}
