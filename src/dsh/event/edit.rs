//! The tools that change files: which files a call names, and what its result says of each.

use super::text::Reading;
use super::{CallResult, string};
use crate::action::Action;
use crate::canonical::Value;
use crate::observation::FileEdit;
use crate::paths::file_name;

/// Stands for the file that a patch moves another to, which is no operation of its own.
const MOVED_HERE: Action = Action::Writes;

/// Reads the headers of a patch in Codex's format. The host checks the rest of it.
pub(super) fn patch(text: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in text.lines() {
        // In an update, a line that begins with a space is the file's own text.
        let line = match edits.last().map(|last| last.action) {
            Some(Action::Edits | MOVED_HERE) => line.trim_end(),
            _ => line.trim(),
        };
        let Some((header, path)) = line.strip_prefix("*** ").and_then(|it| it.split_once(": "))
        else {
            continue;
        };
        let action = match (header, edits.last_mut()) {
            ("Add File", _) => Action::Creates,
            ("Update File", _) => Action::Edits,
            ("Delete File", _) => Action::Deletes,
            ("Move to", Some(from)) if from.action == Action::Edits => {
                from.action = Action::Deletes;
                MOVED_HERE
            }
            _ => continue,
        };
        let path = path.to_owned();
        edits.push(FileEdit { path, action });
    }
    edits
}

/// The files that a call changed or may have changed, of those that it `asked` for. A file whose
/// fate the result leaves open counts as edited.
pub(super) fn done(tool: &str, asked: &[FileEdit], result: &CallResult<'_>) -> Vec<FileEdit> {
    let is_patch = tool == "apply_patch";
    let (completed, begun) = match result.failure() {
        Some(failure) if failure.may_hide_success() => (0, usize::MAX),
        Some(_) => (0, 0),
        None if is_patch => progress(result),
        None => (1, 1),
    };
    let is_new = |path: &str| match result.meta.and_then(|meta| meta.get("diffs")) {
        diffs if is_patch => diffs.is_some_and(|diffs| !has_diff(diffs, path)),
        _ => says_created(result),
    };
    let mut operations = 0;
    let edit = |FileEdit { path, action }: &FileEdit| {
        operations += usize::from(*action != MOVED_HERE);
        let is_sure = operations <= completed
            && (*action == Action::Deletes || *action == Action::Creates && is_new(path));
        (operations <= begun).then(|| FileEdit {
            path: path.clone(),
            action: if is_sure { *action } else { Action::Edits },
        })
    };
    asked.iter().map_while(edit).collect()
}

/// In the words of `write`, or of `str_replace_editor`.
fn says_created(outcome: &CallResult<'_>) -> bool {
    let text = outcome.text(Reading::Status);
    text.lines().any(|line| line == "Created file") || text.starts_with("New file created ")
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

    use super::super::ToolCall;
    use super::*;
    use crate::canonical::Parser;
    use crate::observation::Request;

    const PATCH: &str = "*** Begin Patch\r\n  *** Add File: new.py\r\n+*** Delete File: no.py\r\n\
        *** Add File: lib/old.py\n+x\n*** Update File: a b.py \n@@\n *** Add File: no.py\n-x\n\
        *** Update File: from.py\n*** Move to: to.py\n@@\n-x\n*** Delete File: gone.py\n*** End Patch";

    fn edits(tool: &str, arguments: serde_json::Value, result: serde_json::Value) -> String {
        let (text, mut parser) = (
            json!([{ "id": "", "name": tool, "arguments": arguments }, result]).to_string(),
            Parser::default(),
        );
        let both: Vec<_> = parser.parse(&text).unwrap().items().collect();
        let Request::Edit(asked) = ToolCall::new(both[0], "id", false).unwrap().read().request
        else {
            panic!("{tool} is no edit");
        };
        let outcome = CallResult::logged(both[1], None, both[1].get("meta"));
        let edits = done(tool, &asked, &outcome);
        let words = edits
            .iter()
            .map(|it| format!("{:?} {}", it.action, it.path));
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
        assert_eq!(
            edits("write", file(), json!({ "isError": true })),
            "Edits a"
        );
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
        for unknown in [json!({ "isError": true }), said("reworded by a plugin")] {
            assert_eq!(patched(unknown).matches("Edits ").count(), 6);
        }
        let mut rejected = said("Error: Patch rejected before any change (1 problems):");
        rejected["isError"] = true.into();
        assert_eq!(patched(rejected), "");
    }
}
