//! Which formatters, fixers and git commands said that they changed nothing.

use super::route::Sight;
use super::section::Printed;
use super::{Format, Reading, script, text};
use crate::checks::plan::{Plan, WriteOutput};

/// For each write of the plan, whether it changed anything, where its program said so.
pub fn changed<'a>(
    plan: &Plan,
    printed: &Printed<'_>,
    readings: impl Iterator<Item = &'a Reading>,
) -> Vec<Option<bool>> {
    let reports: Vec<(Format, bool)> = readings
        .flat_map(|reading| reading.changes.iter().copied())
        .collect();
    if reports.is_empty() || plan.writes.is_empty() {
        return vec![None; plan.writes.len()];
    }
    let lines = printed.stdout.len() + printed.stderr.len();
    let script_writes = script::separate(&text::without_blanks(
        &[printed.stdout, printed.stderr].concat(),
    ))
    .0
    .map(|script| script.writes.len());
    let changed = |write: &WriteOutput| {
        let printer = write.printer?;
        let is_in_view = [printer.stdout, printer.stderr].iter().all(|route| {
            route.filter.giving(lines).sight == Sight::Whole
                && route.filter.patterns == 0
                && !route.via_file
        });
        let own = Vec::from_iter(
            reports
                .iter()
                .filter(|(format, _)| write.prints.may_print(*format)),
        );
        // Each program that can print these words must have done so.
        let rivals = plan.writes.iter().filter(|other| {
            other.printer.is_some()
                && own
                    .iter()
                    .any(|(format, _)| other.prints.may_print(*format))
        });
        let has_changed = own.iter().any(|(_, changed)| *changed);
        // A task may also run some tool that says nothing of its changes.
        let is_one_tool = !write.prints.delegates()
            || script_writes.map_or(write.only_formats, |writes| writes <= 1);
        let is_all = is_in_view
            && is_one_tool
            && !(printed.truncated || printed.broken_off || printer.timing.repeats)
            && own.len() >= rivals.count().max(1);
        (has_changed || is_all).then_some(has_changed)
    };
    plan.writes.iter().map(changed).collect()
}
