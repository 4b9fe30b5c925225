//! A session step by step, for `show`: each turn's edits and checks in order, and where it stands.

use super::turns::{ASIDE, Blocks, COMMAND_COLUMN, HEADING, WIDTH, fit, name_of, style};
use crate::assess::{Assessment, EndState};
use crate::checks::Directory;
use crate::fold::EditText;
use crate::path_kind::within;
use crate::query::short_hash;
use crate::render::headline::Headline;
use crate::render::words;
use crate::summary::{Origin, TurnSummary};
use crate::text::Safe;

impl Blocks<'_> {
    pub fn steps(&mut self, summary: &TurnSummary) {
        let (session, labels) = (&summary.session_id_hash, self.labels);
        self.heading(summary.ended_at, session, &name_of(summary));
        self.aside(&words::activity(summary).en);
        let project = labels.session(session).project.as_deref();
        let (mut edits, mut own_checks) = (labels.edits(summary).iter().peekable(), 0);
        let turn = Assessment::of_turn(summary);
        for run in &turn.runs {
            let check = run.check();
            // A subagent's checks are not in this session's log, so they order no edit.
            if check.origin != Origin::Subagent {
                while let Some(edit) = edits.next_if(|it| it.checks_before <= own_checks) {
                    self.edit(edit, project);
                }
                own_checks += 1;
            }
            self.run(run, &words::notes(run));
            if let Some(line) = labels.run(run).and_then(|text| text.output_of(check)) {
                let line = fit(line, 2 * WIDTH);
                writeln!(self.out, "{:COMMAND_COLUMN$}{ASIDE}>{ASIDE:#} {line}", "");
            }
        }
        edits.for_each(|edit| self.edit(edit, project));
        if let Some(changed) = words::changed_paths(summary, &labels.changed_paths(summary)) {
            writeln!(self.out, "  {changed}");
        }
        self.flags(&summary.flags, &turn);
        self.stop(&summary.outcome);
    }

    pub fn standing(&mut self, state: &EndState) {
        let Headline { tone, text } = Headline::of_end_state(state);
        let (session, turn, style) = (
            short_hash(&state.session_id_hash),
            state.last_turn,
            style(tone),
        );
        write!(
            self.out,
            "{HEADING}{session} after turn {turn}:{HEADING:#} "
        );
        writeln!(self.out, "{style}{text}{style:#}");
        self.flags(&state.flags, &state.assessment);
    }

    fn edit(&mut self, edit: &EditText, project: Option<&str>) {
        let project = project.map(|path| Directory::default().join(path));
        let root = project.as_ref().and_then(Directory::known);
        for path in &edit.paths {
            let path = match root.and_then(|root| within(path, root)) {
                Some("") => ".",
                inside => inside.and_then(|it| it.strip_prefix('/')).unwrap_or(path),
            };
            let (verb, room) = (words::action(edit.action), COMMAND_COLUMN - 2);
            writeln!(self.out, "  {verb:<room$}{}", Safe(path));
        }
    }
}
