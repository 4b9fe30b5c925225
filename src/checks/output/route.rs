//! Follows what a command prints through pipes, filters and files to the output that the host saw.

use super::grep::Pattern;
use crate::checks::limits::MAX_RELAYS;
use crate::checks::syntax::Stream;

/// How much of a text arrives, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Whole,
    /// The end arrives.
    Tail,
    /// Any line may be missing.
    Filtered,
    Lost,
}

/// What becomes of a text on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub sight: Sight,
    /// A reader may stop early, which breaks off the writer.
    pub closes: bool,
}

impl Passage {
    const fn open(sight: Sight) -> Self {
        Self {
            sight,
            closes: false,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            sight: self.sight.max(other.sight),
            closes: self.closes || other.closes,
        }
    }
}

/// What a program in a pipeline does to the text that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub worst: Passage,
    /// What holds if fewer than `lines` lines come out, so that `head` and `tail` cut nothing.
    short: Passage,
    pub lines: usize,
    /// The patterns of [`Sinks`] that a line must pass, one bit each. Sight is of those that do.
    pub patterns: u64,
}

impl Filter {
    pub const WHOLE: Self = Self::always(Passage::open(Sight::Whole));
    pub const SOME: Self = Self::always(Passage::open(Sight::Filtered));
    pub const UNKNOWN: Self = Self::always(Passage {
        sight: Sight::Filtered,
        closes: true,
    });
    const LOST: Self = Self::always(Passage::open(Sight::Lost));

    const fn always(passage: Passage) -> Self {
        Self {
            worst: passage,
            short: passage,
            lines: usize::MAX,
            patterns: 0,
        }
    }

    pub const fn tail(lines: usize) -> Self {
        Self {
            worst: Passage::open(Sight::Tail),
            lines,
            ..Self::WHOLE
        }
    }

    pub const fn head(lines: usize) -> Self {
        Self {
            worst: Self::UNKNOWN.worst,
            lines,
            ..Self::WHOLE
        }
    }

    /// What holds, given that at most this many lines came out.
    pub fn giving(self, lines: usize) -> Passage {
        if lines < self.lines {
            self.short
        } else {
            self.worst
        }
    }

    fn then(self, next: Self) -> Self {
        // Once lines are dropped, their number no longer tells whether an earlier limit was met.
        let drops = next.patterns != 0 || next.short.sight > Sight::Tail;
        Self {
            worst: self.worst.and(next.worst),
            short: if drops { self.worst } else { self.short }.and(next.short),
            lines: self.lines.min(next.lines),
            patterns: self.patterns | next.patterns,
        }
    }
}

/// The whole way of one stream.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub filter: Filter,
    /// It was read back from a file, which holds older text if the command did not run.
    pub via_file: bool,
    /// The host's stream on which it arrives, if that is known.
    pub end: Option<Stream>,
}

impl Route {
    pub fn is_lost(self) -> bool {
        self.filter.worst.sight == Sight::Lost
    }

    /// Every line arrives, as it is printed.
    pub fn is_direct(self) -> bool {
        self.filter == Filter::WHOLE && !self.via_file
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SinkId(usize);

impl SinkId {
    pub const STDOUT: Self = Self(0);
    pub const STDERR: Self = Self(1);
    pub const NULL: Self = Self(2);
    /// A variable or another descriptor, from which any part may be printed later.
    pub const CAPTURED: Self = Self(3);
}

#[derive(Clone, Copy)]
enum Sink {
    Host(Stream),
    Null,
    Captured,
    /// Each with the filter that reads it and where that one writes, once it is known.
    Pipe(Option<(Filter, SinkId)>),
    File(Option<(Filter, SinkId)>),
}

/// Every place that a command line writes to.
pub struct Sinks {
    all: Vec<Sink>,
    pub patterns: Vec<Pattern>,
}

impl Default for Sinks {
    fn default() -> Self {
        Self {
            all: vec![
                Sink::Host(Stream::Stdout),
                Sink::Host(Stream::Stderr),
                Sink::Null,
                Sink::Captured,
            ],
            patterns: Vec::new(),
        }
    }
}

impl Sinks {
    pub fn pipe(&mut self) -> SinkId {
        self.add(Sink::Pipe(None))
    }

    pub fn file(&mut self) -> SinkId {
        self.add(Sink::File(None))
    }

    fn add(&mut self, sink: Sink) -> SinkId {
        self.all.push(sink);
        SinkId(self.all.len() - 1)
    }

    /// The filter that lets through what `pattern` does.
    pub fn matching(&mut self, pattern: Pattern) -> Filter {
        let Some(patterns) = 1_u64.checked_shl(self.patterns.len() as u32) else {
            return Filter::SOME;
        };
        self.patterns.push(pattern);
        Filter {
            patterns,
            ..Filter::WHOLE
        }
    }

    /// Records that `filter` reads `from` and writes to `to`.
    pub fn connect(&mut self, from: SinkId, filter: Filter, to: SinkId) {
        match &mut self.all[from.0] {
            Sink::Pipe(reader @ None) | Sink::File(reader @ None) => *reader = Some((filter, to)),
            // With two readers there is no telling which of them printed a line.
            Sink::File(Some(reader)) => *reader = (Filter::SOME, SinkId::CAPTURED),
            _ => {}
        }
    }

    /// After `exec >file`, the host may or may not see what follows.
    pub fn divert_host(&mut self) {
        self.all[SinkId::STDOUT.0] = Sink::Captured;
        self.all[SinkId::STDERR.0] = Sink::Captured;
    }

    pub fn route(&self, mut from: SinkId) -> Route {
        let mut route = Route {
            filter: Filter::WHOLE,
            via_file: false,
            end: None,
        };
        for _ in 0..MAX_RELAYS {
            let sink = self.all[from.0];
            route.via_file |= matches!(sink, Sink::File(_));
            let (mut filter, next) = match sink {
                Sink::Host(stream) => {
                    return Route {
                        end: Some(stream),
                        ..route
                    };
                }
                Sink::Null | Sink::File(None) => (Filter::LOST, None),
                Sink::Captured => (Filter::SOME, None),
                Sink::Pipe(None) => (Filter::UNKNOWN, None),
                Sink::Pipe(Some((filter, to))) | Sink::File(Some((filter, to))) => {
                    (filter, Some(to))
                }
            };
            // Nothing that reads a file can break off the command that wrote it.
            filter.worst.closes &= !route.via_file;
            filter.short.closes &= !route.via_file;
            route.filter = route.filter.then(filter);
            match next {
                Some(next) => from = next,
                None => return route,
            }
        }
        Route {
            filter: Filter::UNKNOWN,
            ..route
        }
    }
}
