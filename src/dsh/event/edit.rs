//! The tools that change files: which files a call names, and what its result says of each.

use super::text::Reading;
use super::{CallResult, string};
use crate::action::Action;
use crate::canonical::Value;
use crate::paths::file_name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// As the model wrote it: rooted, or relative to the session's directory.
    pub path: String,
    pub change: Action,
}

#[derive(Debug)]
pub enum EditRequest {
    /// A whole file, which may be new.
    Write(String),
    /// Part of a file that exists.
    Replace(String),
    Patch(Vec<Operation>),
}

#[derive(Debug)]
pub enum Operation {
    Add(String),
    Update(String),
    Delete(String),
    Move { from: String, to: String },
}

impl EditRequest {
    /// Reads the headers of a patch in Codex's format. The host checks the rest of it.
    pub(super) fn patch(text: &str) -> Self {
        let mut operations = Vec::new();
        for line in text.lines() {
            // In an update, a line that begins with a space is the file's own text.
            let line = match operations.last() {
                Some(Operation::Update(_) | Operation::Move { .. }) => line.trim_end(),
                _ => line.trim(),
            };
            let Some((header, path)) = line.strip_prefix("*** ").and_then(|it| it.split_once(": "))
            else {
                continue;
            };
            let path = path.to_owned();
            let operation = match (header, operations.last()) {
                ("Add File", _) => Operation::Add(path),
                ("Update File", _) => Operation::Update(path),
                ("Delete File", _) => Operation::Delete(path),
                ("Move to", Some(Operation::Update(from))) => {
                    let from = from.clone();
                    operations.pop();
                    Operation::Move { from, to: path }
                }
                _ => continue,
            };
            operations.push(operation);
        }
        Self::Patch(operations)
    }

    /// The files that the call names, each with whether it is to be deleted.
    pub fn targets(&self) -> Vec<(&str, bool)> {
        match self {
            Self::Write(path) | Self::Replace(path) => vec![(path, false)],
            Self::Patch(operations) => (operations.iter())
                .flat_map(|operation| match operation {
                    Operation::Add(path) | Operation::Update(path) => vec![(&**path, false)],
                    Operation::Delete(path) => vec![(&**path, true)],
                    Operation::Move { from, to } => vec![(&**from, true), (&**to, false)],
                })
                .collect(),
        }
    }

    /// The files that the call changed or may have changed. `outcome` is `None` if none came.
    pub fn edits(self, outcome: Option<&CallResult<'_>>) -> Vec<FileEdit> {
        let failure = outcome.and_then(CallResult::failure);
        if failure.is_some_and(|failure| !failure.may_hide_success()) {
            return Vec::new();
        }
        let success = outcome.filter(|_| failure.is_none());
        match self {
            Self::Write(path) if success.is_some_and(says_created) => {
                vec![edit(path, Action::Creates)]
            }
            Self::Write(path) | Self::Replace(path) => vec![edit(path, Action::Edits)],
            Self::Patch(operations) => patched(operations, success),
        }
    }
}

fn edit(path: String, change: Action) -> FileEdit {
    FileEdit { path, change }
}

/// In the words of `write`, or of `str_replace_editor`.
fn says_created(outcome: &CallResult<'_>) -> bool {
    let text = outcome.text(Reading::Status);
    text.lines().any(|line| line == "Created file") || text.starts_with("New file created ")
}

fn patched(operations: Vec<Operation>, success: Option<&CallResult<'_>>) -> Vec<FileEdit> {
    let (completed, begun) = success.map_or((0, usize::MAX), progress);
    let diffs = success.and_then(|outcome| outcome.meta?.get("diffs"));
    let mut edits = Vec::new();
    for (index, operation) in operations.into_iter().enumerate().take(begun) {
        let if_completed = |change| {
            if index < completed {
                change
            } else {
                Action::Edits
            }
        };
        match operation {
            Operation::Add(path) if diffs.is_some_and(|diffs| !has_diff(diffs, &path)) => {
                edits.push(edit(path, if_completed(Action::Creates)));
            }
            Operation::Add(path) | Operation::Update(path) => {
                edits.push(edit(path, Action::Edits));
            }
            Operation::Delete(path) => edits.push(edit(path, if_completed(Action::Deletes))),
            Operation::Move { from, to } => edits.extend([
                edit(from, if_completed(Action::Deletes)),
                edit(to, Action::Edits),
            ]),
        }
    }
    edits
}

/// How many operations were completed, and how many may have had an effect. They run in order, and
/// a patch that stops halfway is no tool error.
fn progress(outcome: &CallResult<'_>) -> (usize, usize) {
    let text = outcome.text(Reading::StatusAndOutput);
    if text.starts_with("Success. ") {
        return (usize::MAX, usize::MAX);
    }
    let count = (text.strip_prefix("Patch stopped after "))
        .and_then(|rest| rest.split_once(' ')?.0.parse::<usize>().ok());
    let is_half_done =
        text.contains("\nOutcome unknown:\n") || text.contains(" was written; source ");
    count.map_or((0, usize::MAX), |count| {
        (count, count.saturating_add(is_half_done.into()))
    })
}

/// `Add File` also overwrites, and only then has a diff. That holds the resolved path, so only the
/// file's name is compared.
fn has_diff(diffs: Value<'_>, path: &str) -> bool {
    (diffs.items().filter_map(|diff| string(diff, "path")))
        .any(|it| file_name(&it) == file_name(path))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Request;
    use super::*;
    use crate::canonical::Parser;

    const PATCH: &str = "*** Begin Patch\r\n  *** Add File: new.py\r\n+*** Delete File: no.py\r\n\
        *** Add File: lib/old.py\n+x\n*** Update File: a b.py \n@@\n *** Add File: no.py\n-x\n\
        *** Update File: from.py\n*** Move to: to.py\n@@\n-x\n*** Delete File: gone.py\n*** End Patch";

    fn edits(tool: &str, arguments: serde_json::Value, result: serde_json::Value) -> String {
        let (text, mut parser) = (json!([arguments, result]).to_string(), Parser::default());
        let both: Vec<_> = parser.parse(&text).unwrap().items().collect();
        let Some(Request::Edit(request)) = Request::reader(tool).unwrap()(both[0]) else {
            panic!("{tool} is no edit");
        };
        let outcome = CallResult::logged(both[1], None, both[1].get("meta"));
        let edits = request.edits(Some(&outcome).filter(|_| !both[1].is_null()));
        let words = edits
            .iter()
            .map(|it| format!("{:?} {}", it.change, it.path));
        words.collect::<Vec<_>>().join(", ")
    }

    fn said(text: &str) -> serde_json::Value {
        json!({
            "content": [{ "type": "text", "text": text }],
            "meta": { "diffs": [{ "path": "/app/lib/old.py" }] },
        })
    }

    #[test]
    fn a_file_is_created_only_where_the_result_says_so() {
        let written = |verb| {
            said(&format!(
                "<path>/app/a</path>\n<content>\n{verb} file\n</content>"
            ))
        };
        let file = || json!({ "file_path": "a" });
        assert_eq!(edits("write", file(), written("Created")), "Creates a");
        assert_eq!(edits("write", file(), written("Updated")), "Edits a");
        assert_eq!(edits("write", file(), json!(null)), "Edits a");
        assert_eq!(edits("edit", file(), written("Created")), "Edits a");
        for (command, expected) in [("create", "Creates /a"), ("insert", "Edits /a")] {
            let arguments = json!({ "command": command, "path": "/a" });
            let result = said("New file created successfully at: /a");
            assert_eq!(edits("str_replace_editor", arguments, result), expected);
        }
    }

    #[test]
    fn a_patch_edits_its_files_as_far_as_it_got() {
        let patched = |result| edits("apply_patch", json!({ "input": PATCH }), result);
        let first = "Creates new.py, Edits lib/old.py, Edits a b.py";
        assert_eq!(
            patched(said("Success. Updated the following files:")),
            format!("{first}, Deletes from.py, Edits to.py, Deletes gone.py")
        );
        let stopped = |how| said(&format!("Patch stopped after 3 of 5 operations.\n{how}"));
        assert_eq!(patched(stopped("Failed:\n- operation 4")), first);
        for how in [
            "Outcome unknown:\n- operation 4",
            "Failed:\n  destination to.py was written; source from.py remains",
        ] {
            let expected = format!("{first}, Edits from.py, Edits to.py");
            assert_eq!(patched(stopped(how)), expected);
        }
        for unknown in [json!(null), said("reworded by a plugin")] {
            assert_eq!(patched(unknown).matches("Edits ").count(), 6);
        }
        let mut rejected = said("Error: Patch rejected before any change (1 problems):");
        rejected["isError"] = true.into();
        assert_eq!(patched(rejected), "");
    }
}
