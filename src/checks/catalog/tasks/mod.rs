//! One way in which a tool runs tasks by name.

mod matching;

use super::args::List;
use super::{Prints, names};
use crate::checks::Category;
pub use matching::{is_task_runner, work};

pub struct TaskRunner {
    name: &'static str,
    subcommands: &'static [&'static str],
    naming: Naming,
    category: fn(&str) -> Option<Category>,
    /// What it does when no task is named.
    default: Option<Category>,
    pub(super) prints: Prints,
    needs: List,
    valued: List,
    idle: List,
    directory: List,
    filters: List,
    lenient: List,
    reserved: List,
    excludes: List,
    /// It closes a failed run with a line of its own, but for with these options.
    announces_unless: Option<List>,
}

#[derive(Clone, Copy)]
pub enum Naming {
    /// The first operand is the task, and the rest are its arguments.
    First,
    /// Every operand before `--` is a task.
    Each,
    /// The tasks are the value of one of these options.
    ValueOf(List),
    /// Every operand is a phase, and the latest one runs those before it.
    Phases,
}

pub const fn tasks(name: &'static str, naming: Naming) -> TaskRunner {
    TaskRunner {
        name,
        subcommands: &[],
        naming,
        category: names::task_category,
        default: None,
        prints: Prints::Delegated,
        needs: List::EMPTY,
        valued: List::EMPTY,
        idle: List::EMPTY,
        directory: List::EMPTY,
        filters: List::EMPTY,
        lenient: List::EMPTY,
        reserved: List::EMPTY,
        excludes: List::EMPTY,
        announces_unless: None,
    }
}

/// These mean what they do for a runner.
impl TaskRunner {
    pub const fn on(self, subcommands: &'static [&'static str]) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    pub const fn needs(self, words: &'static str) -> Self {
        Self {
            needs: List(words),
            ..self
        }
    }

    pub const fn valued(self, words: &'static str) -> Self {
        Self {
            valued: List(words),
            ..self
        }
    }

    pub const fn idle(self, words: &'static str) -> Self {
        Self {
            idle: List(words),
            ..self
        }
    }

    pub const fn filters(self, words: &'static str) -> Self {
        Self {
            filters: List(words),
            ..self
        }
    }

    pub const fn lenient_with(self, words: &'static str) -> Self {
        Self {
            lenient: List(words),
            ..self
        }
    }

    /// Options that name the directory in which it works.
    pub const fn directory(self, words: &'static str) -> Self {
        Self {
            directory: List(words),
            ..self
        }
    }

    /// Its own subcommands, which are no tasks.
    pub const fn reserved(self, words: &'static str) -> Self {
        Self {
            reserved: List(words),
            ..self
        }
    }

    /// Options whose value is a task that it leaves out.
    pub const fn excludes(self, options: &'static str) -> Self {
        Self {
            excludes: List(options),
            ..self
        }
    }

    /// It closes every failed run with a line that a format reads, unless one of these options
    /// silences it.
    pub const fn announces_failure(self, silencers: &'static str) -> Self {
        Self {
            announces_unless: Some(List(silencers)),
            ..self
        }
    }

    /// How it names tasks, where that is not the usual way.
    pub const fn names(self, category: fn(&str) -> Option<Category>) -> Self {
        Self { category, ..self }
    }

    pub const fn prints(self, prints: Prints) -> Self {
        Self { prints, ..self }
    }

    pub const fn by_default(self, category: Category) -> Self {
        Self {
            default: Some(category),
            ..self
        }
    }
}
