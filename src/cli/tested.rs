//! `tested`: whether the code of a commit, or of the work tree, has passed its checks.

use std::path::{Path, PathBuf};

use super::places::{Pins, full_path};
use super::{Context, Exit, Failure, Outcome, log, values};
use crate::checks::Category;
use crate::digest::{Digester, Hashing};
use crate::query::{CodeStatus, Demand, Recorded, Tested, Wanted};
use crate::render::tested::{self, Answer};
use crate::render::text::terminal;
use crate::tree::{Folder, differences};
use crate::workspace::{self, Commit, Commits, Limits, Reader};

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range A..B [default: the work tree as it is now]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = full_path())]
    project: PathBuf,
    /// What must have passed: test, typecheck, lint, build, check
    #[arg(long, value_name = "CATEGORY", default_value = "test", value_delimiter = ',', value_parser = values::one_of::<Category>)]
    require: Vec<Category>,
    /// Accept only a run of the whole suite
    #[arg(long)]
    full: bool,
    /// Print a table for a pull request
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    pins: Pins,
}

pub fn run(args: Args, context: &mut Context) -> Outcome {
    if args.markdown && context.json {
        return Err(Failure::cannot_tell("choose one of --markdown and --json"));
    }
    let root = find_root(&args.project)?;
    let unreadable = |what: &str, error: workspace::Error| {
        Failure::cannot_tell(format!("cannot read {what} in {}: {error}", root.display()))
    };
    let mut commits = Commits::open(&root).map_err(|it| unreadable("the repository", it))?;
    let named = |revision: &String| {
        commits
            .named(revision)
            .map_err(|it| unreadable(revision, it))
    };
    let named = args.revision.as_ref().map(named).transpose()?;

    let source = context.places.source(args.pins)?;
    let mut recorded = Recorded::new(&source, &context.places.home, Vec::new(), Wanted::Nothing);
    // A finding here would read as code that failed.
    log::read(&mut recorded).map_err(|failure| Failure::cannot_tell(failure.message))?;
    let secret = source.trust.secret.as_ref().map(|(secret, _)| secret);
    let has_codes = recorded.codes().next().is_some();
    let has_keyed = recorded
        .codes()
        .any(|(it, _)| it.hashing() == Hashing::Keyed);
    if secret.is_none() && has_keyed {
        return Err(Failure::cannot_tell(
            "the ledger names code by keyed digests, so its secret is needed; give --secret",
        ));
    }
    let judge = Judge {
        recorded: &recorded,
        digesters: [Digester::for_trees(secret), Digester::Plain],
        is_plain: has_codes && !has_keyed,
        demand: Demand {
            require: args.require,
            is_full: args.full,
        },
    };
    let read = || Reader::new(root.clone(), Limits::default()).sample(&Default::default());
    let answers = match named {
        None => vec![judge.answer(None, &read().map_err(|it| unreadable("the code", it))?.code)],
        Some(named) => {
            let answer = |(place, commit): (usize, Commit)| {
                let code = match commits.code(commit.id) {
                    Ok(code) => code,
                    Err(error) => {
                        let tested = Tested::cannot_tell(error.to_string());
                        return Answer::new(Some(commit), None, tested);
                    }
                };
                let mut answer = judge.answer(Some(commit), &code);
                if place == 0
                    && answer.tested.status == CodeStatus::Untested
                    && let Ok(tree) = read()
                    && judge.answer(None, &tree.code).tested.status == CodeStatus::Passed
                {
                    answer.set_differences(&differences(&code, &tree.code));
                }
                answer
            };
            named.into_iter().enumerate().map(answer).collect()
        }
    };

    match (context.json, args.markdown) {
        (true, _) => answers.iter().for_each(|answer| context.out.json(answer)),
        (_, true) => tested::markdown(&answers, &mut context.out),
        _ => tested::text(&answers, &mut context.out),
    }
    context.out.flush();
    let status = answers[0].tested.status;
    if status == CodeStatus::Untested && recorded.has_running_turn() {
        terminal::warn("a turn is still running, and its checks count once it has ended");
    } else if status == CodeStatus::Untested && !has_codes {
        terminal::warn("no turn in the ledger has read a work tree");
    }
    Ok(match status {
        CodeStatus::Passed => Exit::Clean,
        CodeStatus::Untested | CodeStatus::Failed => Exit::Finding,
        CodeStatus::CannotTell => Exit::CannotTell,
    })
}

fn find_root(project: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: String| Failure::cannot_tell(format!("{}: {why}", project.display()));
    let project = project
        .canonicalize()
        .map_err(|it| refuse(it.to_string()))?;
    let root = workspace::root_of(&project).map(Path::to_owned);
    root.ok_or_else(|| refuse("it is in no git work tree; name one with --project".into()))
}

struct Judge<'a> {
    recorded: &'a Recorded<'a>,
    /// One ledger may have records of both hashings.
    digesters: [Digester; 2],
    /// This one has only plain ones.
    is_plain: bool,
    demand: Demand,
}

impl Judge<'_> {
    fn answer(&self, commit: Option<Commit>, code: &Folder) -> Answer {
        let hashes @ [keyed, plain] = self.digesters.each_ref().map(|it| code.hash(it));
        let shown = if self.is_plain { plain } else { keyed };
        let tested = self.recorded.tested(&hashes, &self.demand);
        let tested = tested.unwrap_or_else(|error| Tested::cannot_tell(error.to_string()));
        Answer::new(commit, Some(shown), tested)
    }
}
