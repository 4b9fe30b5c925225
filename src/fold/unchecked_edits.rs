//! Which of a turn's edits no check has followed, by work tree and language.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::action::Action;
use crate::assess::can_follow;
use crate::attribution::work_trees::UncheckedFile;
use crate::attribution::{Moment, Step};
use crate::checks::Language;
use crate::path_kind::PathKind;
use crate::summary::{Check, Unchecked};

/// The scripts that a turn ran with exit 0 after their last edit. Such a run is no check, and still
/// shows that the script itself works. `steps` are all of the turn's, in order.
pub fn run_scripts(steps: &[Step]) -> HashSet<String> {
    let mut scripts = HashSet::new();
    for step in steps.iter().filter(|step| step.target.is_code()) {
        if step.action == Action::Runs && step.has_succeeded {
            scripts.insert(step.name().to_owned());
        } else if step.is_edit() {
            scripts.remove(step.name());
        }
    }
    scripts
}

/// `sampled` are the unchecked files that samples show, and `unsampled` the edits of which only
/// commands tell. `checks` are in order, each with its start.
pub fn unchecked_edits<'a>(
    sampled: Vec<UncheckedFile>,
    unsampled: impl Iterator<Item = &'a Step>,
    checks: &[(Moment, &Check)],
    scripts: &HashSet<String>,
) -> Vec<Unchecked> {
    let mut last_checks = HashMap::new();
    let mut last_check = |language: Option<Language>| {
        *last_checks.entry(language).or_insert_with(|| {
            let language = language.map(Into::into);
            let last = (checks.iter()).rfind(|(_, check)| can_follow(check, language.as_ref()));
            last.map(|(began, _)| *began)
        })
    };
    let outside = unsampled.filter_map(|step| {
        // A file that is gone has nothing to check, so any check follows a deletion.
        let language =
            (PathKind::of(step.name()).language()).filter(|_| step.action != Action::Deletes);
        let is_checked = last_check(language) > Some(step.began) || scripts.contains(step.name());
        (!is_checked).then_some((None, language))
    });
    let inside = sampled.iter().filter(|file| !scripts.contains(&file.name));
    let inside = inside.map(|file| (Some(file.root_hash), file.language));
    let kinds = BTreeSet::from_iter(outside.chain(inside)).into_iter();
    let unchecked = |(root_hash, language): (_, Option<Language>)| Unchecked {
        root_hash,
        language: language.map(Into::into),
    };
    kinds.map(unchecked).collect()
}
