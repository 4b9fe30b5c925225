//! Lists, pipelines, conditions, loops and subshells.

use std::rc::Rc;

use super::directories::History;
use super::variables::frozen;
use super::{Context, Input, Planner};
use crate::checks::Directory;
use crate::checks::catalog::args::is_dynamic;
use crate::checks::flow::step::{StatusSource, Step};
use crate::checks::output::route::Filter;
use crate::checks::syntax::{Connector, Node, Word};
use crate::shell::Shell;

impl Context {
    /// For code in another process, which cannot leave the loop around it.
    pub(super) fn forked(self) -> Self {
        Self {
            input: Input::Inherited,
            in_loop: false,
            ..self
        }
    }

    pub(super) fn repeated(mut self) -> Self {
        self.timing.repeats = true;
        self
    }

    pub(super) fn detached(mut self) -> Self {
        self.timing.concurrent = true;
        self.timing.killable = true;
        self
    }

    fn looping(self) -> Self {
        Self {
            in_loop: true,
            ..self.repeated()
        }
    }
}

impl Planner {
    pub(super) fn node(&mut self, node: &Node, outer: Context) -> Step {
        let Some(outer) = self.descend(outer) else {
            return Step::UNKNOWN;
        };
        let context = Context {
            input: Input::Inherited,
            ..outer
        };
        match node {
            Node::Command { assignments, words } => {
                Step::Command(Box::new(self.simple(assignments, words, outer)))
            }
            Node::Redirected(inner, redirects) => self.redirected(inner, redirects, outer),
            Node::Sequence(nodes) => {
                Step::Sequence(nodes.iter().map(|node| self.node(node, context)).collect())
            }
            Node::Chain(first, rest) => self.chain(first, rest, context),
            Node::Pipeline(stages) => Step::Command(Box::new(self.pipeline(stages, context))),
            Node::Not(inner) => Step::Not(Box::new(self.node(inner, context))),
            Node::Subshell(inner) => {
                Step::Command(Box::new(Step::Subshell(self.fork(inner, context))))
            }
            Node::Background(inner) => Step::Background(self.fork(inner, context.detached())),
            Node::If(branches, otherwise) => self.conditional(branches, otherwise, context),
            Node::For {
                variable,
                values,
                body,
            } => self.for_each(variable, values, body, context),
            Node::While { condition, body } => Step::Loop {
                condition: self.round(condition, context),
                body: self.round(body, context),
                at_least_once: false,
            },
            Node::Uncertain(inner) => {
                Step::Uncertain(Box::new(self.optional(inner, context.looping())))
            }
            Node::Function(name, body) => {
                self.functions.insert(name.clone(), Rc::clone(body));
                if context.shell == Shell::Bash {
                    Step::SUCCESS
                } else {
                    Step::Sequence(Vec::new())
                }
            }
        }
    }

    /// Follows `step` with its effect on PowerShell's `$LASTEXITCODE`.
    pub(super) fn leaving_exit_code(
        &mut self,
        step: Step,
        source: StatusSource,
        context: Context,
    ) -> Step {
        match context.shell {
            Shell::Bash => step,
            Shell::Pwsh => step.then(Step::Save(self.variables.id("lastexitcode"), source)),
        }
    }

    /// Plans code whose changes to the directory and to variables end with it.
    pub(super) fn isolated<T>(&mut self, plan: impl FnOnce(&mut Self) -> T) -> T {
        let (directory, history) = (self.directory.clone(), std::mem::take(&mut self.history));
        let mark = self.variables.mark();
        let planned = plan(self);
        self.variables.restore(mark);
        (self.directory, self.history) = (directory, history);
        planned
    }

    pub(super) fn fork(&mut self, node: &Node, context: Context) -> Box<Step> {
        Box::new(self.isolated(|planner| planner.node(node, context.forked())))
    }

    /// Plans code that may not run, after which whatever it changes is not known.
    fn optional(&mut self, node: &Node, context: Context) -> Step {
        let (directory, mark) = (self.directory.clone(), self.variables.mark());
        let step = self.node(node, context);
        self.variables.blur(mark);
        if self.directory != directory {
            (self.directory, self.history) = (Directory::Unknown, History::default());
        }
        step
    }

    /// A part of a loop. The `$?` that it starts with may come from before the loop.
    fn round(&mut self, node: &Node, context: Context) -> Box<Step> {
        Box::new(Step::UNKNOWN.then(self.optional(node, context.looping())))
    }

    /// A `cd` after `&&` is taken to happen, since what follows nearly always depends on it.
    fn chain(&mut self, first: &Node, rest: &[(Connector, Node)], context: Context) -> Step {
        let first = self.node(first, context);
        let mark = self.variables.mark();
        let steps = rest.iter().map(|(connector, node)| match connector {
            Connector::And => (*connector, self.node(node, context)),
            Connector::Or => (*connector, self.optional(node, context)),
        });
        let steps = steps.collect();
        self.variables.blur(mark);
        Step::Chain(Box::new(first), steps)
    }

    fn conditional(
        &mut self,
        branches: &[(Node, Node)],
        otherwise: &Node,
        context: Context,
    ) -> Step {
        let branches = branches
            .iter()
            .map(|(condition, body)| (self.node(condition, context), self.optional(body, context)));
        let branches = branches.collect();
        Step::If(branches, Box::new(self.optional(otherwise, context)))
    }

    fn pipeline(&mut self, stages: &[Node], outer: Context) -> Step {
        let (checks_before, natives_before) = (self.named, self.natives);
        let mut starts_with_check = false;
        let mut context = outer.forked();
        let mut steps = Vec::new();
        for (index, stage) in stages.iter().enumerate() {
            let is_last = index + 1 == stages.len();
            context.stdout = if is_last {
                outer.stdout
            } else {
                self.sinks.pipe()
            };
            context.piped = outer.piped || !is_last;
            steps.push(self.isolated(|planner| planner.node(stage, context)));
            if let (Shell::Pwsh, Input::Pipe { sink, .. }) = (context.shell, context.input) {
                // PowerShell reads all of a program's output, whatever the next stage does with it.
                self.sinks.connect(sink, Filter::SOME, context.stdout);
            }
            context.input = Input::Pipe {
                sink: context.stdout,
                from_check: self.named > checks_before,
            };
            context.timing.concurrent = true;
            starts_with_check |= index == 0 && self.named > checks_before;
        }
        let source = match self.natives - natives_before {
            0 => return Step::Pipeline(steps),
            1 if starts_with_check => StatusSource::Last,
            _ => StatusSource::Unknown,
        };
        self.leaving_exit_code(Step::Pipeline(steps), source, outer)
    }

    fn for_each(&mut self, variable: &str, values: &[Word], body: &Node, context: Context) -> Step {
        let mut steps = Vec::new();
        let values = self.expand_all(values, context, &mut steps);
        // The list stands in for the variable, so that loops over different files are not reruns.
        let value = match values.as_slice() {
            [only] if !only.contains(['*', '?', '{']) => frozen(only),
            _ => format!("${{{}}}", values.join(" ")),
        };
        self.variables.set(variable, Some(value));
        steps.push(Step::Loop {
            condition: Box::new(
                Step::Forget(Some(self.variables.id(variable))).then(Step::UNKNOWN),
            ),
            body: self.round(body, context),
            at_least_once: values.iter().any(|value| !is_dynamic(value)),
        });
        Step::Sequence(steps)
    }
}
