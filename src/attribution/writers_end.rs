//! Until when the earlier steps of a check's line were writing, as in `gofmt -w . && go test ./...`.
//!
//! A file's time does not say who changed it. Where the runner's clock starts before it loads the
//! code, that does not matter: the runner has seen each change from before its clock. Go has compiled
//! by then, and some tools print no duration. There a change counts as a writer's only where it leaves
//! a person next to no time to have made it after the runner had read the file.

/// How long a writer may take until its first change.
const START_MS: i64 = 1000;
/// How long a writer may pause between two changes. Where the check prints no duration, its runner
/// may have begun at any time, and a writer has only this long for its first change too.
const PAUSE_MS: i64 = 250;

/// What is known of the time of a line that writes and then checks.
#[derive(Clone, Copy)]
pub struct WritingLine {
    pub began: i64,
    /// How many of its steps before the check may write.
    pub writers: usize,
    /// The latest time at which the runner's clock can have started, if it printed a duration.
    pub runner_start: Option<i64>,
    /// That clock starts before the runner loads the code, and the line ends when it stops.
    pub is_runner_start_exact: bool,
}

/// A change during the line, before the runner's clock started.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimedWrite {
    pub at: i64,
    /// No person saves this file: it is a lock file, or git's note of a checkout. So the writer was
    /// still at work, and all that came before is in what the runner read.
    pub is_by_program: bool,
}

impl WritingLine {
    /// The time of the last change that is a writer's, or that came before one. `None` if none is.
    pub fn writers_end(mut self, mut writes: Vec<TimedWrite>) -> Option<i64> {
        writes.sort();
        if self.is_runner_start_exact && self.runner_start.is_some() && self.writers > 0 {
            return writes.last().map(|write| write.at);
        }
        let start_ms = self.runner_start.map_or(PAUSE_MS, |_| START_MS);
        let mut end = None;
        for TimedWrite { at, is_by_program } in writes {
            let goes_on = end.is_some_and(|end| at - end <= PAUSE_MS);
            let is_in_time = at - end.unwrap_or(self.began) <= start_ms;
            if goes_on || is_by_program || is_in_time && self.writers > 0 {
                self.writers = self.writers.saturating_sub(usize::from(!goes_on));
                end = Some(at);
            }
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One writer, and a runner whose clock starts after five seconds.
    const LINE: WritingLine = WritingLine {
        began: 0,
        writers: 1,
        runner_start: Some(5000),
        is_runner_start_exact: false,
    };

    /// A negative time stands for the change of a lock file.
    fn end_of(line: WritingLine, times: &[i64]) -> Option<i64> {
        let write = |at: &i64| TimedWrite {
            at: at.abs(),
            is_by_program: *at < 0,
        };
        line.writers_end(times.iter().map(write).collect())
    }

    #[test]
    fn a_writer_begins_within_a_second_and_does_not_pause() {
        assert_eq!(end_of(LINE, &[900, 1100, 1300]), Some(1300));
        assert_eq!(end_of(LINE, &[50, 400]), Some(50));
        assert_eq!(end_of(LINE, &[1100]), None);
        assert_eq!(end_of(LINE, &[4900]), None);
        let two = WritingLine { writers: 2, ..LINE };
        assert_eq!(end_of(two, &[50, 900, 1500]), Some(900));
    }

    #[test]
    fn without_a_duration_a_writer_begins_at_once() {
        let line = WritingLine {
            runner_start: None,
            ..LINE
        };
        assert_eq!(end_of(line, &[100]), Some(100));
        assert_eq!(end_of(line, &[300]), None);
    }

    #[test]
    fn a_lock_file_answers_for_a_slow_install() {
        assert_eq!(end_of(LINE, &[2000, -3000, 3100, 3600]), Some(3100));
    }

    #[test]
    fn a_writer_may_be_slow_before_a_runner_that_times_its_whole_run() {
        let line = WritingLine {
            is_runner_start_exact: true,
            ..LINE
        };
        assert_eq!(end_of(line, &[2000, 4500]), Some(4500));
        assert_eq!(end_of(line, &[2000]), Some(2000));
        assert_eq!(end_of(WritingLine { writers: 0, ..line }, &[2000]), None);
    }
}
