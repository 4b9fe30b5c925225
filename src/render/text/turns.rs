//! Turns, end states and holes as blocks of text that fit 80 columns.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::terminal::{BAD, DOUBTFUL, GOOD, Terminal};
use crate::assess::{Assessed, Assessment, EndState};
use crate::digest::Digest;
use crate::identifier::{Identifier, MaybeKnown};
use crate::query::{Hole, Item, Labels, Subject, short_hash};
use crate::render::headline::Tone;
use crate::render::phrase::Phrase;
use crate::render::words::{self, local_time};
use crate::summary::{Flag, Stop, TurnSummary};
use crate::text::{Safe, counted};

pub(super) const WIDTH: usize = 80;
/// Where a check's command begins, after its status and category.
pub(super) const COMMAND_COLUMN: usize = 25;
/// A turn with more checks shows only the last result of each.
const MAX_ROWS: usize = 8;

pub(super) const HEADING: Style = Style::new().bold();
pub(super) const ASIDE: Style = Style::new().dimmed();

/// Writes blocks, each followed by an empty line.
pub struct Blocks<'a> {
    pub out: &'a mut Terminal,
    pub labels: &'a Labels,
}

impl Blocks<'_> {
    pub fn item(&mut self, item: &Item) {
        self.item_with(item, |blocks, summary| blocks.turn(summary, &item.settled));
    }

    /// With another way to write a turn.
    pub fn item_with(&mut self, item: &Item, turn: impl FnOnce(&mut Self, &TurnSummary)) {
        match &item.subject {
            Subject::Turn(summary) => turn(self, summary),
            Subject::Hole(hole) => self.hole(hole),
        }
        if item.is_unsigned {
            self.alarm(DOUBTFUL, "unsigned", &words::unsigned().en);
        }
        writeln!(self.out);
    }

    pub fn end_state(&mut self, state: &EndState) {
        let session = &state.session_id_hash;
        let place = format!("after turn {}", state.last_turn);
        self.heading(state.ended_at, session, &place);
        let id = self.labels.session(session).id.clone();
        self.aside(&id.unwrap_or_else(|| session.to_string()));
        self.aside(&words::activity_in_all(state).en);
        for run in state.assessment.last_results() {
            let mut notes = words::notes(run);
            notes.insert(
                0,
                Phrase::name(format!("turn {}", run.run.listed_in.number)),
            );
            self.run(run, &notes);
        }
        self.flags(&state.flags, &state.assessment);
        self.stop(&state.outcome);
        writeln!(self.out);
    }

    fn turn(&mut self, summary: &TurnSummary, settled: &[Flag]) {
        let session = &summary.session_id_hash;
        self.heading(summary.ended_at, session, &name_of(summary));
        self.aside(&words::activity(summary).en);
        let turn = Assessment::of_turn(summary);
        let rows = match turn.runs.len() <= MAX_ROWS {
            true => Vec::from_iter(&turn.runs),
            false => turn.last_results(),
        };
        if let hidden @ 1.. = (summary.checks.len() - rows.len()) as u64 {
            let hidden = counted(hidden, "earlier run");
            self.aside(&format!("{hidden} of these left out; --json has all"));
        }
        for run in rows {
            self.run(run, &words::notes(run));
        }
        let mut open = summary.flags.clone();
        for flag in settled {
            open.retain(|it| it != flag);
            self.aside(&format!("- {flag}: settled in a later turn"));
        }
        self.flags(&open, &turn);
        self.stop(&summary.outcome);
    }

    fn hole(&mut self, hole: &Hole) {
        let time = local_time(hole.time);
        writeln!(self.out, "{HEADING}{time}  hole in the record{HEADING:#}");
        writeln!(self.out, "  {DOUBTFUL}!{DOUBTFUL:#} {}", words::hole(hole));
        if let Some(sessions) = words::sessions_of(hole) {
            self.aside(&sessions.en);
        }
    }

    pub(super) fn heading(&mut self, time: i64, session: &Digest, place: &str) {
        let label = self.labels.session(session);
        let mut heading = format!("{}  {} {place}", local_time(time), short_hash(session));
        if let Some(parent) = &label.parent {
            heading += &format!(", subagent of {}", short_hash(parent));
        }
        let about = [label.project_name(), label.title.as_deref()];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join(": ");
        write!(self.out, "{HEADING}{heading}{HEADING:#}");
        if !about.is_empty() {
            let room = WIDTH.saturating_sub(heading.len() + 2);
            write!(self.out, "  {}", fit(&about, room));
        }
        writeln!(self.out);
    }

    pub(super) fn run(&mut self, run: &Assessed, notes: &[Phrase]) {
        let style = style(Tone::of_run(run));
        let (status, category) = (&run.check().status, &run.check().category);
        let command = self.command(run);
        write!(self.out, "  {style}{status:<12}{style:#} {category:<9} ");
        write!(self.out, "{command}");
        let mut column = COMMAND_COLUMN + command.width();
        let notes_width: usize = notes.iter().map(|note| note.en.len() + 2).sum();
        for (index, note) in notes.iter().enumerate() {
            let opening = if index == 0 { "(" } else { "" };
            let closing = if index + 1 == notes.len() { ")" } else { "," };
            let note = format!("{opening}{note}{closing}");
            // The notes go under the command unless all of them fit beside it.
            let needed = if index == 0 { notes_width } else { note.len() };
            if column + 1 + needed > WIDTH {
                column = COMMAND_COLUMN - 1;
                write!(self.out, "\n{:column$}", "");
            }
            write!(self.out, " {ASIDE}{note}{ASIDE:#}");
            column += 1 + note.len();
        }
        writeln!(self.out);
    }

    /// The runner stands in for a command that is not known.
    fn command(&self, run: &Assessed) -> String {
        const ROOM: usize = WIDTH - COMMAND_COLUMN;
        let fits = |line: &str| line.width() <= ROOM && !line.contains('\n');
        let command = match self.labels.run(run) {
            Some(text) => words::command(text, fits),
            None => format!("[{}, {}]", run.check().runner, run.check().scope),
        };
        fit(&command, ROOM)
    }

    pub(super) fn flags(&mut self, flags: &[MaybeKnown<Flag>], work: &Assessment) {
        for flag in flags {
            let meaning = words::flag_among(flag, work);
            self.alarm(style(Tone::of_flag(flag)), &flag.to_string(), &meaning.en);
        }
    }

    pub(super) fn stop(&mut self, outcome: &Identifier) {
        if let Some(stop) = Stop::of(outcome) {
            self.alarm(DOUBTFUL, &stop.to_string(), &words::stop(stop).en);
        }
    }

    fn alarm(&mut self, style: Style, name: &str, meaning: &str) {
        writeln!(self.out, "  {style}! {name}{style:#}: {meaning}");
    }

    pub(super) fn aside(&mut self, text: &str) {
        writeln!(self.out, "  {ASIDE}{}{ASIDE:#}", fit(text, WIDTH - 2));
    }
}

pub(super) fn name_of(summary: &TurnSummary) -> String {
    let kind = if summary.is_run() { "run" } else { "turn" };
    format!("{kind} {}", summary.turn)
}

pub(super) fn style(tone: Tone) -> Style {
    match tone {
        Tone::Bad => BAD,
        Tone::Doubtful => DOUBTFUL,
        Tone::Good => GOOD,
        Tone::Plain => ASIDE,
    }
}

/// Text from outside, made safe and cut to `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    let mut text = Safe(text).to_string();
    if text.width() <= columns {
        return text;
    }
    let mut used = 0;
    let overflows = |character: char| {
        used += character.width().unwrap_or(0);
        used >= columns
    };
    text.truncate(text.find(overflows).unwrap_or(text.len()));
    text + "…"
}
