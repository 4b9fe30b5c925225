//! Turns brush-parser's tree of a bash script into the common one.

use std::rc::Rc;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target,
};
use brush_parser::{ParserOptions, parse_tokens};

use super::{Connector, Node, Part, Redirect, Stream, Word, bash_tokens, bash_word};
use crate::checks::Unanalysed;
use crate::checks::limits::MAX_NESTING;

type Lowered<T = Node> = Result<T, Unanalysed>;

pub fn parse(source: &str, depth: usize) -> Lowered {
    let lower = Lower { depth }.deeper()?;
    // `bash -c` starts with extglob off, where `!(a)` negates a subshell.
    let options = ParserOptions {
        enable_extended_globbing: source.contains("shopt -s extglob"),
        ..ParserOptions::default()
    };
    let tokens = bash_tokens::tokenize(source, &options)?;
    let program = parse_tokens(&tokens, &options).map_err(|_| Unanalysed::Syntax)?;
    let lists = program
        .complete_commands
        .iter()
        .map(|list| lower.list(list));
    Ok(Node::Sequence(lists.collect::<Lowered<_>>()?))
}

#[derive(Clone, Copy)]
struct Lower {
    depth: usize,
}

impl Lower {
    fn deeper(self) -> Lowered<Self> {
        if self.depth > MAX_NESTING {
            Err(Unanalysed::TooDeep)
        } else {
            Ok(Self {
                depth: self.depth + 1,
            })
        }
    }

    fn word(self, word: &ast::Word) -> Lowered<Word> {
        bash_word::parse(&word.value, self.depth - 1)
    }

    fn list(self, list: &ast::CompoundList) -> Lowered {
        let mut nodes = Vec::new();
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let rest = chain.additional.iter().map(|step| match step {
                ast::AndOr::And(pipeline) => Ok((Connector::And, self.pipeline(pipeline)?)),
                ast::AndOr::Or(pipeline) => Ok((Connector::Or, self.pipeline(pipeline)?)),
            });
            let node = self
                .pipeline(&chain.first)?
                .chain(rest.collect::<Lowered<_>>()?);
            nodes.push(match separator {
                ast::SeparatorOperator::Async => Node::Background(Box::new(node)),
                ast::SeparatorOperator::Sequence => node,
            });
        }
        Ok(Node::Sequence(nodes))
    }

    fn pipeline(self, pipeline: &ast::Pipeline) -> Lowered {
        let stages = pipeline.seq.iter().map(|command| self.command(command));
        let node = Node::pipeline(stages.collect::<Lowered<_>>()?);
        Ok(if pipeline.bang {
            Node::Not(Box::new(node))
        } else {
            node
        })
    }

    fn command(self, command: &ast::Command) -> Lowered {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                self.redirected(compound, redirects.as_ref())
            }
            ast::Command::Function(function) => {
                let body = self.redirected(&function.body.0, function.body.1.as_ref())?;
                Ok(Node::Function(function.fname.value.clone(), Rc::new(body)))
            }
            ast::Command::ExtendedTest(test, _) => {
                let words = match &test.expr {
                    ast::ExtendedTestExpr::UnaryTest(_, word) => vec![self.word(word)?],
                    ast::ExtendedTestExpr::BinaryTest(operator, left, right) => {
                        vec![
                            self.word(left)?,
                            Word::text(&operator.to_string()),
                            self.word(right)?,
                        ]
                    }
                    _ => Vec::new(),
                };
                Ok(Node::command(
                    [Word::text("[")].into_iter().chain(words).collect(),
                ))
            }
        }
    }

    fn redirected(self, compound: &CompoundCommand, list: Option<&ast::RedirectList>) -> Lowered {
        let mut redirects = Vec::new();
        for redirect in list.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut redirects)?;
        }
        Ok(self.deeper()?.compound(compound)?.redirected(redirects))
    }

    fn compound(self, compound: &CompoundCommand) -> Lowered {
        let boxed = |list| self.list(list).map(Box::new);
        Ok(match compound {
            CompoundCommand::Arithmetic(_) => Node::command(vec![Word::text("let")]),
            CompoundCommand::BraceGroup(group) => self.list(&group.list)?,
            CompoundCommand::Subshell(subshell) => Node::Subshell(boxed(&subshell.list)?),
            CompoundCommand::Coprocess(coprocess) => {
                Node::Background(Box::new(self.command(&coprocess.body)?))
            }
            CompoundCommand::ForClause(clause) => Node::For {
                variable: clause.variable_name.clone(),
                values: clause
                    .values
                    .iter()
                    .flatten()
                    .map(|word| self.word(word))
                    .collect::<Lowered<_>>()?,
                body: boxed(&clause.body.list)?,
            },
            CompoundCommand::ArithmeticForClause(clause) => Node::While {
                condition: Box::new(Node::unknown()),
                body: boxed(&clause.body.list)?,
            },
            CompoundCommand::WhileClause(clause) => Node::While {
                condition: boxed(&clause.0)?,
                body: boxed(&clause.1.list)?,
            },
            CompoundCommand::UntilClause(clause) => Node::While {
                condition: Box::new(Node::Not(boxed(&clause.0)?)),
                body: boxed(&clause.1.list)?,
            },
            CompoundCommand::IfClause(clause) => {
                let mut branches = vec![(self.list(&clause.condition)?, self.list(&clause.then)?)];
                let mut otherwise = Node::nothing();
                for other in clause.elses.iter().flatten() {
                    match &other.condition {
                        Some(condition) => {
                            branches.push((self.list(condition)?, self.list(&other.body)?))
                        }
                        None => otherwise = self.list(&other.body)?,
                    }
                }
                Node::If(branches, Box::new(otherwise))
            }
            CompoundCommand::CaseClause(clause) => {
                let arms = clause.cases.iter().filter_map(|arm| arm.cmd.as_ref());
                let arms = arms.map(|arm| Ok((Node::unknown(), self.list(arm)?)));
                // `;&` falls through, so any number of arms may run.
                Node::Uncertain(Box::new(Node::If(
                    arms.collect::<Lowered<_>>()?,
                    Box::new(Node::nothing()),
                )))
            }
        })
    }

    fn simple(self, command: &ast::SimpleCommand) -> Lowered {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => {
                    assignments.push(self.assignment(assignment)?)
                }
                _ => self.item(item, &mut words, &mut redirects)?,
            }
        }
        if let Some(name) = &command.word_or_name {
            words.push(self.word(name)?);
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut words, &mut redirects)?;
        }
        Ok(Node::Command { assignments, words }.redirected(redirects))
    }

    fn assignment(self, assignment: &ast::Assignment) -> Lowered<(String, Word)> {
        let name = assignment.name.to_string();
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) if !assignment.append => self.word(word)?,
            _ => Word::text("$"),
        };
        Ok((name, value))
    }

    fn item(
        self,
        item: &Item,
        words: &mut Vec<Word>,
        redirects: &mut Vec<Redirect>,
    ) -> Lowered<()> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(word)?),
            Item::IoRedirect(redirect) => self.redirect(redirect, redirects)?,
            Item::ProcessSubstitution(_, subshell) => words.push(self.process(subshell)?),
        }
        Ok(())
    }

    /// `<(command)`, as a word.
    fn process(self, subshell: &ast::SubshellCommand) -> Lowered<Word> {
        let node = Node::Background(Box::new(self.deeper()?.list(&subshell.list)?));
        Ok(Word(vec![Part::Substitution(
            node,
            subshell.list.to_string(),
        )]))
    }

    fn redirect(self, redirect: &ast::IoRedirect, into: &mut Vec<Redirect>) -> Lowered<()> {
        let both = |path, append| {
            [
                Redirect::ToFile {
                    stream: Stream::Stdout,
                    path,
                    append,
                },
                Redirect::Duplicate(Stream::Stderr, Stream::Stdout),
            ]
        };
        match redirect {
            ast::IoRedirect::HereDocument(_, heredoc) => {
                into.push(Redirect::FromText(Word::text(&heredoc.doc.value)))
            }
            ast::IoRedirect::HereString(_, word) => into.push(Redirect::FromText(self.word(word)?)),
            ast::IoRedirect::OutputAndError(path, append) => {
                into.extend(both(self.word(path)?, *append))
            }
            ast::IoRedirect::File(
                _,
                Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput,
                target,
            ) => {
                into.push(Redirect::FromFile(match target {
                    Target::Filename(word) | Target::Duplicate(word) => self.word(word)?,
                    Target::ProcessSubstitution(_, subshell) => self.process(subshell)?,
                    Target::Fd(_) => Word::text("$"),
                }));
            }
            ast::IoRedirect::File(descriptor, kind, target) => {
                let stream = stream(descriptor.unwrap_or(1));
                match target {
                    Target::Filename(path) => {
                        into.push(Redirect::ToFile {
                            stream,
                            path: self.word(path)?,
                            append: matches!(kind, Kind::Append),
                        });
                    }
                    Target::Fd(other) => {
                        into.push(Redirect::Duplicate(stream, self::stream(*other)))
                    }
                    Target::Duplicate(word) => match word.value.parse() {
                        Ok(other) => into.push(Redirect::Duplicate(stream, self::stream(other))),
                        Err(_) if word.value.ends_with('-') => {
                            into.push(Redirect::Duplicate(stream, Stream::Other))
                        }
                        Err(_) => into.extend(both(self.word(word)?, false)),
                    },
                    Target::ProcessSubstitution(_, subshell) => {
                        into.push(Redirect::ToCommand(
                            stream,
                            self.deeper()?.list(&subshell.list)?,
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}

fn stream(descriptor: i32) -> Stream {
    match descriptor {
        1 => Stream::Stdout,
        2 => Stream::Stderr,
        _ => Stream::Other,
    }
}
