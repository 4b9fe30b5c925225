//! Standard output and error. Text from logs or paths goes through [`Safe`] before it comes here.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::text::{Safe, is_active};

/// What the program is called in its help and its messages.
pub const NAME: &str = "dsh-receipts";

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// Standard output. Styles are dropped unless it is a terminal.
///
/// Writing never fails on the spot, so a command whose reader has gone still ends with its true
/// exit status.
pub struct Terminal {
    stream: BufWriter<Box<dyn Write>>,
    failure: Option<io::Error>,
}

impl Terminal {
    /// JSON has no styles, and searching it for them would take as long as making it.
    pub fn new(is_json: bool) -> Self {
        let stream: Box<dyn Write> = match is_json {
            true => Box::new(io::stdout()),
            false => Box::new(AutoStream::new(io::stdout(), ColorChoice::Auto)),
        };
        Self {
            stream: BufWriter::with_capacity(1 << 16, stream),
            failure: None,
        }
    }

    /// Lets `write!` and `writeln!` be used, with no result to check.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        if self.failure.is_none() {
            self.failure = self.stream.write_fmt(text).err();
        }
    }

    /// One JSON value on one line.
    pub fn json(&mut self, value: &impl Serialize) {
        self.json_text(&serde_json::to_string(value).expect("our reports have string keys"));
    }

    /// One line of JSON. It may hold C1 controls and the like as they are; here they are escaped.
    pub fn json_text(&mut self, mut json: &str) {
        let is_plain = (json.bytes()).fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
        while !is_plain
            && let Some((at, active)) = json.char_indices().find(|&(_, it)| is_active(it))
        {
            write!(self, "{}\\u{:04x}", &json[..at], u32::from(active));
            json = &json[at + active.len_utf8()..];
        }
        writeln!(self, "{json}");
    }

    /// One row of a two-column list.
    pub fn field(&mut self, label: &str, value: impl Display) {
        writeln!(self, "  {label:<12} {}", Safe(value));
    }

    pub fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.stream.flush().err();
        }
    }

    /// False once a write has failed, as when the reader has gone.
    pub fn is_open(&self) -> bool {
        self.failure.is_none()
    }

    /// A closed pipe is no error.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        let failure = self.failure.filter(|it| it.kind() != ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), Err)
    }
}

/// One line on standard error.
pub fn warn(message: impl Display) {
    // Nobody is left to tell if this fails.
    let _ = writeln!(io::stderr(), "{NAME}: {}", Safe(message));
}

/// A bar on standard error if that is a terminal. It counts bytes, and goes when it is dropped.
pub fn progress(doing: &'static str, total_bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")
        .expect("the template is well formed");
    (ProgressBar::new(total_bytes).with_style(style))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}
