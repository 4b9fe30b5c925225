//! Finds what a line's own `echo` commands printed. That shows which of them ran, the exit codes
//! that they hold, and where one command's output ends and the next one's begins.

use crate::checks::flow::step::{Bits, bit};
use crate::checks::plan::{Echo, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    At { line: usize, code: Option<i32> },
    Absent,
    Unknown,
}

impl Echo {
    /// `Some` if it may have printed this line, with the exit code in it.
    fn read(&self, line: &str) -> Option<Option<i32>> {
        let rest = line.strip_prefix(&self.text)?;
        match &self.after_code {
            None => rest.is_empty().then_some(None),
            Some(after) => Some(Some(rest.strip_suffix(after)?.parse::<u8>().ok()?.into())),
        }
    }

    /// Any program may print `OK`, `---` or a bare number.
    fn is_distinctive(&self) -> bool {
        let has_letters = self.text.contains(char::is_alphabetic);
        has_letters && (self.after_code.is_some() || self.text.contains([' ', '_', '=', '-']))
    }
}

/// One for each echo of the plan. `lines` is all of stdout, and `surely_ran` a set of echoes.
pub fn find(plan: &Plan, lines: &[&str], surely_ran: Bits) -> Vec<Seen> {
    let seen = |(index, echo): (usize, &Echo)| {
        let alike: Vec<usize> = (0..plan.echoes.len())
            .filter(|other| plan.echoes[*other] == *echo)
            .collect();
        let found: Vec<Seen> = (lines.iter().enumerate())
            .filter_map(|(line, text)| {
                Some(Seen::At {
                    line,
                    code: echo.read(text)?,
                })
            })
            .collect();
        let is_own = alike.iter().all(|other| surely_ran & bit(*other) != 0)
            || (echo.is_distinctive()
                && plan.bystanders.is_empty()
                && plan.echoed.matches(&echo.text).count() == alike.len());
        // Its own line may be joined to output that ended without a newline.
        let is_joined = |line: &&str| {
            echo.after_code.is_some()
                && line
                    .rfind(&echo.text)
                    .is_some_and(|at| at > 0 && echo.read(&line[at..]).is_some())
        };
        if found.len() == alike.len() && is_own && !lines.iter().any(is_joined) {
            found[alike.partition_point(|other| *other < index)]
        } else if !echo.text.is_empty() && !lines.iter().any(|line| line.contains(&echo.text)) {
            Seen::Absent
        } else {
            Seen::Unknown
        }
    };
    let seen: Vec<Seen> = plan.echoes.iter().enumerate().map(seen).collect();
    if places(&seen)
        .map(|(_, line)| line)
        .is_sorted_by(|one, next| one < next)
    {
        seen
    } else {
        Vec::new()
    }
}

/// Each echo that was found, with its line.
pub fn places(seen: &[Seen]) -> impl Iterator<Item = (usize, usize)> {
    seen.iter()
        .enumerate()
        .filter_map(|(echo, seen)| match seen {
            Seen::At { line, .. } => Some((echo, *line)),
            _ => None,
        })
}
