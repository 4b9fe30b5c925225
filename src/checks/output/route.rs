//! Follows what a command prints through pipes, filters and files to the output that the host saw.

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

/// What a program in a pipeline does to the text that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub sight: Sight,
    /// A text of fewer lines than this passes whole.
    pub lines: usize,
    /// It may stop reading early, which breaks off the writer.
    pub closes: bool,
}

impl Filter {
    pub const WHOLE: Self = Self {
        sight: Sight::Whole,
        lines: usize::MAX,
        closes: false,
    };
    pub const SOME: Self = Self {
        sight: Sight::Filtered,
        lines: 0,
        closes: false,
    };
    pub const UNKNOWN: Self = Self {
        closes: true,
        ..Self::SOME
    };

    pub const fn tail(lines: usize) -> Self {
        Self {
            sight: Sight::Tail,
            lines,
            closes: false,
        }
    }

    fn then(self, next: Self) -> Self {
        Self {
            sight: self.sight.max(next.sight),
            lines: self.lines.min(next.lines),
            closes: self.closes || next.closes,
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
        self.filter.sight == Sight::Lost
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
pub struct Sinks(Vec<Sink>);

impl Default for Sinks {
    fn default() -> Self {
        Self(vec![
            Sink::Host(Stream::Stdout),
            Sink::Host(Stream::Stderr),
            Sink::Null,
            Sink::Captured,
        ])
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
        self.0.push(sink);
        SinkId(self.0.len() - 1)
    }

    /// Records that `filter` reads `from` and writes to `to`.
    pub fn connect(&mut self, from: SinkId, filter: Filter, to: SinkId) {
        match &mut self.0[from.0] {
            Sink::Pipe(reader @ None) | Sink::File(reader @ None) => *reader = Some((filter, to)),
            // With two readers there is no telling which of them printed a line.
            Sink::File(Some(reader)) => *reader = (Filter::SOME, SinkId::CAPTURED),
            _ => {}
        }
    }

    /// After `exec >file`, the host may or may not see what follows.
    pub fn divert_host(&mut self) {
        self.0[SinkId::STDOUT.0] = Sink::Captured;
        self.0[SinkId::STDERR.0] = Sink::Captured;
    }

    pub fn route(&self, mut from: SinkId) -> Route {
        let mut route = Route {
            filter: Filter::WHOLE,
            via_file: false,
            end: None,
        };
        for _ in 0..MAX_RELAYS {
            let sink = self.0[from.0];
            route.via_file |= matches!(sink, Sink::File(_));
            let (filter, next) = match sink {
                Sink::Host(stream) => {
                    return Route {
                        end: Some(stream),
                        ..route
                    };
                }
                Sink::Null | Sink::File(None) => (
                    Filter {
                        sight: Sight::Lost,
                        ..Filter::SOME
                    },
                    None,
                ),
                Sink::Captured => (Filter::SOME, None),
                Sink::Pipe(None) => (Filter::UNKNOWN, None),
                Sink::Pipe(Some((filter, to))) | Sink::File(Some((filter, to))) => {
                    (filter, Some(to))
                }
            };
            // Nothing that reads a file can break off the command that wrote it.
            route.filter = route.filter.then(Filter {
                closes: filter.closes && !route.via_file,
                ..filter
            });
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
