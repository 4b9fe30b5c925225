//! `dsh-receipts` in a command line. A `run` in the work tree is the checks that it starts, and no
//! check of its own. Every other command only shows results, which may be those of other files.

use super::{Context, Planner, new_shell};
use crate::checks::catalog::args::{self, List};
use crate::checks::catalog::{Role, Work};
use crate::checks::flow::step::Step;
use crate::checks::{Category, DeclaredCheck, Directory};
use crate::shell::Shell;
use crate::text::one_of;

pub(super) const PROGRAM: &str = "dsh-receipts";
const VALUED: List = List("--ledger --secret --dsh-home --profile --as --commit --project");
/// With these the command runs on other files than those at hand, or records in another ledger.
const LEADS_ELSEWHERE: List = List("--commit --project --ledger --dsh-home --help -h");

/// What `dsh-receipts run` runs when it is given no command.
pub struct SuiteRun {
    pub root: Directory,
    /// The declared commands as bash, each in its directory.
    pub script: String,
}

impl Planner {
    pub(super) fn own_cli(&mut self, words: &[String], context: Context) -> Step {
        let arguments = &words[1..];
        let mut operands = args::operand_positions(arguments, VALUED);
        let is_run = operands.next().is_some_and(|at| arguments[at] == "run");
        let (options, command) = arguments.split_at(operands.next().unwrap_or(arguments.len()));
        let is_here = is_run && !LEADS_ELSEWHERE.any_in(options);
        let suite = (self.suite_run.as_ref())
            .filter(|run| [&Directory::default(), &run.root].contains(&&self.directory));
        match suite.map(|run| run.script.clone()) {
            _ if is_here && !command.is_empty() => {
                let category = List("--as")
                    .value_in(options)
                    .and_then(|it| one_of(it).ok());
                self.named_as(category, command, context)
            }
            Some(script) if is_here => {
                let context = Context {
                    shell: Shell::Bash,
                    in_function: false,
                    ..context.forked()
                };
                self.isolated(|planner| new_shell(Shell::Bash, planner.script(&script, context)))
            }
            _ => {
                let work = Work {
                    role: Role::ShowsText,
                    ..Work::default()
                };
                self.perform(PROGRAM, words, work, context)
            }
        }
    }

    /// `--as` leaves a command that is known as a check of that category as it is, with its selection.
    fn named_as(
        &mut self,
        category: Option<Category>,
        command: &[String],
        context: Context,
    ) -> Step {
        let mut trial = Self {
            declared: self.declared.clone(),
            ..Self::default()
        };
        let naming = category.and_then(|category| {
            // A command that is this program again would be tried once more at each level.
            if !command.iter().any(|word| word.contains(PROGRAM)) {
                trial.program(command, Context::of(context.shell));
            }
            let mut checks = trial.checks.iter().zip(&trial.pending);
            let is_known = checks.any(|(check, it)| it.is_named && check.category == category);
            DeclaredCheck::exactly(command, &[category]).filter(|_| !is_known)
        });
        let count = self.declared.len();
        self.declared.extend(naming);
        let step = self.program(command, context);
        self.declared.truncate(count);
        step
    }
}
