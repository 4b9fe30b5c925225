//! Changes that a turn takes back by its own commands, where no sample shows that.
//!
//! Agents set their work aside with `git stash`, or break a file that they have copied, to see how a
//! check does without it. A pass from before is then most likely on the code that is there again.
//! That is enough for flags. Only a sample can show it, so it meets no gate.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::action::Action;
use crate::attribution::{Moment, Step};

/// Marks each `git stash` that has its `pop`, and all that was done to a file between a copy of it
/// and the return of that copy. Returns the stretches in which the code was other than before.
pub fn mark(steps: &mut [Step]) -> Vec<RangeInclusive<Moment>> {
    let (mut stashes, mut stretches) = (Vec::new(), Vec::new());
    // By path, the index of the last step that changed it.
    let mut last_on = HashMap::new();
    for index in 0..steps.len() {
        let step = steps[index].clone();
        if step.action == Action::Stashes {
            stashes.push(index);
        } else if step.action == Action::Unstashes
            && let Some(stash) = stashes.pop()
        {
            (steps[stash].is_taken_back, steps[index].is_taken_back) = (true, true);
            stretches.push(steps[stash].began..=step.began);
        } else if let Some(path) = step.path.known()
            && step.action.names_files()
            && step.source.as_deref() != Some(path)
        {
            let copying = step.source.as_deref().and_then(|copy| last_on.get(copy));
            let copying = copying.map(|index: &usize| &steps[*index]);
            if let Some(copying) = copying.filter(|it| it.source.as_deref() == Some(path)) {
                let (since, paths) = (copying.began, [copying.path.clone(), step.path.clone()]);
                let between = (steps[..=index].iter_mut().rev()).take_while(|it| it.began >= since);
                between.for_each(|it| it.is_taken_back |= paths.contains(&it.path));
                stretches.push(since..=step.began);
            }
            last_on.insert(path.to_owned(), index);
        }
    }
    stretches
}
