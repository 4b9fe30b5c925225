//! A stretch of a command's output, with the programs that can have printed it.

use super::echoes::{self, Seen};
use super::{Format, Reading, script, text};
use crate::checks::Category;
use crate::checks::catalog::Prints;
use crate::checks::plan::{Plan, Printer};
use crate::checks::syntax::Stream;

/// The lines that a command printed, blank ones included.
pub struct Printed<'a> {
    pub stdout: &'a [&'a str],
    pub stderr: &'a [&'a str],
    /// The host dropped some of it.
    pub truncated: bool,
    /// The line may have been stopped before its end.
    pub broken_off: bool,
}

pub struct Section<'a> {
    /// Those that are not blank.
    pub lines: Vec<&'a str>,
    /// Blank ones included.
    pub line_count: usize,
    pub reading: Reading,
    /// The checks, named or not, of which something arrives.
    pub checks: Vec<usize>,
    /// Some of it may be text that the line only shows.
    pub shows_text: bool,
}

impl<'a> Section<'a> {
    /// The lines after the last that a rule has read.
    pub fn trailing(&self) -> &[&'a str] {
        &self.lines[self.reading.lines.last().map_or(0, |(line, _)| line + 1)..]
    }

    /// The lines without those that are in the words of another check's tool.
    pub fn lines_of(&self, check: usize, plan: &Plan) -> Vec<&'a str> {
        let is_own = |index: usize, format: &Format| matches!(plan.outputs[index].prints, Prints::Own(formats) if formats.contains(format));
        let prints = plan.outputs[check].prints;
        let others = || self.checks.iter().copied().filter(|other| *other != check);
        let mut is_kept = vec![true; self.lines.len()];
        for signs in self.reading.lines.chunk_by(|one, next| one.0 == next.0) {
            is_kept[signs[0].0] = !signs.iter().all(|(_, format)| match prints {
                Prints::Own(_) => {
                    !is_own(check, format)
                        && others().any(|other| plan.outputs[other].prints.may_print(*format))
                }
                _ => others().any(|other| is_own(other, format)),
            });
        }
        let kept = self.lines.iter().zip(is_kept);
        kept.filter_map(|(line, is_kept)| is_kept.then_some(*line))
            .collect()
    }
}

/// Splits the output at the line's echoes, if everything in it is known to arrive in order.
pub fn split<'a>(plan: &Plan, printed: &Printed<'a>, echoes: &[Seen]) -> Vec<Section<'a>> {
    let has_stderr = printed.stderr.iter().any(|line| !line.is_empty());
    let is_in_order = |printer: &Printer| {
        let routes = [printer.stdout, printer.stderr];
        !(printer.timing.concurrent && printer.timing.killable)
            && routes.iter().all(|route| match route.end {
                _ if route.is_lost() => true,
                Some(stream) => !route.via_file && (stream == Stream::Stdout || !has_stderr),
                None => false,
            })
    };
    let checks = plan.outputs.iter().map(|output| &output.printer);
    let splits = checks.chain(&plan.bystanders).all(is_in_order);
    let ends = echoes::places(echoes).filter(|_| splits);
    let echoes_summary = !super::read(&plan.echoed).is_empty();

    let (mut sections, mut first_echo, mut start) = (Vec::new(), 0, 0);
    for (last_echo, end) in ends.chain([(usize::MAX, printed.stdout.len())]) {
        let is_here = |printer: &Printer| {
            printer.is_visible() && (first_echo..=last_echo).contains(&printer.echoes_before)
        };
        let checks = Vec::from_iter(
            (0..plan.outputs.len()).filter(|index| is_here(&plan.outputs[*index].printer)),
        );
        let shows_text = echoes_summary || plan.bystanders.iter().any(is_here);

        let mut add = |stdout: &[&'a str], checks| {
            let all = [stdout, printed.stderr].concat();
            let lines = text::without_blanks(&all);
            let reading = super::read_lines(&lines);
            sections.push(Section {
                lines,
                line_count: all.len(),
                reading,
                checks,
                shows_text,
            });
        };
        let stdout = &printed.stdout[start..end];
        match by_script(plan, &checks, stdout).filter(|_| splits && !shows_text) {
            Some(parts) => parts
                .into_iter()
                .for_each(|(lines, checks)| add(lines, checks.to_vec())),
            None => add(stdout, checks),
        }
        (first_echo, start) = (last_echo.saturating_add(1), end + 1);
    }
    sections
}

/// Divides the lines and the checks at the headings of package scripts, if each heading shows a
/// command that fits just one of the checks.
fn by_script<'l, 'a>(
    plan: &Plan,
    checks: &'l [usize],
    lines: &'l [&'a str],
) -> Option<Vec<(&'l [&'a str], &'l [usize])>> {
    let is_serial = |check: &usize| {
        let timing = plan.outputs[*check].printer.timing;
        !(timing.repeats || timing.concurrent)
    };
    if checks.len() < 2 || !checks.iter().all(is_serial) {
        return None;
    }
    let (mut parts, mut first_line, mut first_check) = (Vec::new(), 0, 0);
    let mut last_found = None;
    for line in (0..lines.len()).filter(|line| script::is_heading(lines[*line])) {
        let heading = text::without_blanks(&lines[line..lines.len().min(line + 2)]);
        let script = script::separate(
            &heading[..if heading[0].starts_with('>') {
                heading.len()
            } else {
                1
            }],
        )
        .0?;
        let may_be = |category| {
            category == Category::Check
                || script.checks.iter().any(|check| check.category == category)
        };
        let mut fitting = (0..checks.len()).filter(|place| {
            let check = &plan.invocations[checks[*place]];
            check.is_task && may_be(check.category)
        });
        let place = fitting
            .next()
            .filter(|place| fitting.next().is_none() && Some(*place) > last_found)?;
        if place > 0 {
            parts.push((&lines[first_line..line], &checks[first_check..place]));
            (first_line, first_check) = (line, place);
        }
        last_found = Some(place);
    }
    parts.push((&lines[first_line..], &checks[first_check..]));
    Some(parts)
}
