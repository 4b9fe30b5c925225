//! Parses tokens with brush-parser's grammar, and turns its tree into the common one.

use std::rc::Rc;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target,
};
use brush_parser::{ParserOptions, SourceSpan, parse_tokens};

use super::Read;
use super::tokens::Tokens;
use crate::checks::Unanalysed;
use crate::checks::limits::{MAX_NAME_BYTES, MAX_REDIRECTS};
use crate::checks::syntax::{Connector, Node, Part, Redirect, Stream, Word};

pub fn parse(Tokens { tokens, words }: Tokens) -> Read<Vec<Node>> {
    let program =
        parse_tokens(&tokens, &ParserOptions::default()).map_err(|_| Unanalysed::Syntax)?;
    drop(tokens);
    let mut lower = Lower { words };
    let lists = program.complete_commands.into_iter();
    lists.map(|list| lower.list(&list)).collect()
}

/// A construct that the tokenizer passes on in another form is a syntax error here.
struct Lower {
    words: Vec<Word>,
}

impl Lower {
    fn word_at(&mut self, span: Option<&SourceSpan>) -> Read<Word> {
        let word = span.and_then(|span| self.words.get_mut(span.start.index));
        word.map(std::mem::take).ok_or(Unanalysed::Syntax)
    }

    fn word(&mut self, word: &ast::Word) -> Read<Word> {
        self.word_at(word.loc.as_ref())
    }

    fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a ast::Word>) -> Read<Vec<Word>> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    fn list(&mut self, list: &ast::CompoundList) -> Read<Node> {
        let mut nodes = Vec::with_capacity(list.0.len());
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let first = self.pipeline(&chain.first)?;
            let rest = chain.additional.iter().map(|step| match step {
                ast::AndOr::And(pipeline) => Ok((Connector::And, self.pipeline(pipeline)?)),
                ast::AndOr::Or(pipeline) => Ok((Connector::Or, self.pipeline(pipeline)?)),
            });
            let node = first.chain(rest.collect::<Read<_>>()?);
            nodes.push(match separator {
                ast::SeparatorOperator::Async => Node::Background(Box::new(node)),
                ast::SeparatorOperator::Sequence => node,
            });
        }
        Ok(Node::Sequence(nodes))
    }

    fn boxed(&mut self, list: &ast::CompoundList) -> Read<Box<Node>> {
        self.list(list).map(Box::new)
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Read<Node> {
        let stages = pipeline.seq.iter().map(|command| self.command(command));
        let node = Node::pipeline(stages.collect::<Read<_>>()?);
        Ok(if pipeline.bang {
            Node::Not(Box::new(node))
        } else {
            node
        })
    }

    fn command(&mut self, command: &ast::Command) -> Read<Node> {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                self.redirected(compound, redirects.as_ref())
            }
            ast::Command::Function(function) => {
                let name = self.word(&function.fname)?;
                let name = name.literal().ok_or(Unanalysed::Syntax)?;
                if name.len() > MAX_NAME_BYTES {
                    return Err(Unanalysed::TooComplex);
                }
                let body = self.redirected(&function.body.0, function.body.1.as_ref())?;
                Ok(Node::Function(name.to_owned(), Rc::new(body)))
            }
            ast::Command::ExtendedTest(..) => Err(Unanalysed::Syntax),
        }
    }

    fn redirected(
        &mut self,
        compound: &CompoundCommand,
        list: Option<&ast::RedirectList>,
    ) -> Read<Node> {
        let mut redirects = Vec::new();
        for redirect in list.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut redirects)?;
        }
        Ok(self.compound(compound)?.redirected(redirects))
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Read<Node> {
        Ok(match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list)?,
            CompoundCommand::Subshell(subshell) => Node::Subshell(self.boxed(&subshell.list)?),
            CompoundCommand::Coprocess(coprocess) => {
                Node::Background(Box::new(self.command(&coprocess.body)?))
            }
            CompoundCommand::ForClause(clause) => self.for_each(clause)?,
            CompoundCommand::WhileClause(clause) => Node::While {
                condition: self.boxed(&clause.0)?,
                body: self.boxed(&clause.1.list)?,
            },
            CompoundCommand::UntilClause(clause) => Node::While {
                condition: Box::new(Node::Not(self.boxed(&clause.0)?)),
                body: self.boxed(&clause.1.list)?,
            },
            CompoundCommand::IfClause(clause) => self.conditional(clause)?,
            CompoundCommand::CaseClause(clause) => self.case(clause)?,
            CompoundCommand::Arithmetic(_) | CompoundCommand::ArithmeticForClause(_) => {
                return Err(Unanalysed::Syntax);
            }
        })
    }

    fn for_each(&mut self, clause: &ast::ForClauseCommand) -> Read<Node> {
        let node = Node::For {
            variable: clause.variable_name.clone(),
            values: self.words(clause.values.iter().flatten())?,
            body: self.boxed(&clause.body.list)?,
        };
        // How often the body of `select` runs depends on what is typed.
        Ok(match self.word_at(Some(&clause.loc))?.literal() {
            Some("select") => Node::Uncertain(Box::new(node)),
            _ => node,
        })
    }

    fn conditional(&mut self, clause: &ast::IfClauseCommand) -> Read<Node> {
        let mut branches = vec![(self.list(&clause.condition)?, self.list(&clause.then)?)];
        let mut otherwise = Node::nothing();
        for other in clause.elses.iter().flatten() {
            match &other.condition {
                Some(condition) => branches.push((self.list(condition)?, self.list(&other.body)?)),
                None => otherwise = self.list(&other.body)?,
            }
        }
        Ok(Node::If(branches, Box::new(otherwise)))
    }

    fn case(&mut self, clause: &ast::CaseClauseCommand) -> Read<Node> {
        let mut arms = Vec::new();
        let subject = self.comparison([&clause.value])?;
        for arm in &clause.cases {
            let body = arm.cmd.as_ref().map(|list| self.list(list)).transpose()?;
            let test = self.comparison(&arm.patterns)?;
            arms.push((test, body.unwrap_or_else(Node::nothing)));
        }
        // `;&` falls through, so any number of arms may run.
        let arms = Node::Uncertain(Box::new(Node::If(arms, Box::new(Node::nothing()))));
        Ok(Node::Sequence(vec![
            Node::Uncertain(Box::new(subject)),
            arms,
        ]))
    }

    /// A condition whose outcome is not known, and which runs the substitutions in the words.
    fn comparison<'a>(&mut self, words: impl IntoIterator<Item = &'a ast::Word>) -> Read<Node> {
        let parts = self.words(words)?.into_iter().flat_map(|word| word.0);
        let code = Word(parts.filter(Part::is_code).collect());
        Ok(Node::command(vec![Word::text("["), code]))
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Read<Node> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, word) => {
                    assignments.push(self.assignment(assignment, word)?)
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

    fn assignment(
        &mut self,
        assignment: &ast::Assignment,
        word: &ast::Word,
    ) -> Read<(String, Word)> {
        let (name, mut value) = (assignment.name.to_string(), self.word(word)?);
        if let Some(Part::Text(start)) = value.0.first_mut() {
            // What a variable holds after a change to a part of it is not known.
            let before = if assignment.append { "$" } else { "" };
            start.replace_range(..=name.len(), before);
        }
        value
            .0
            .retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        Ok((name, value))
    }

    fn item(&mut self, item: &Item, words: &mut Vec<Word>, redirects: &mut Vec<Redirect>) -> Read {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(word)?),
            Item::IoRedirect(redirect) => self.redirect(redirect, redirects)?,
            Item::ProcessSubstitution(..) => return Err(Unanalysed::Syntax),
        }
        Ok(())
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect, into: &mut Vec<Redirect>) -> Read {
        let both = |path, append| {
            [
                output(Stream::Stdout, path, append),
                Redirect::Duplicate(Stream::Stderr, Stream::Stdout),
            ]
        };
        match redirect {
            _ if into.len() >= MAX_REDIRECTS => return Err(Unanalysed::TooComplex),
            ast::IoRedirect::HereString(_, word) => into.push(Redirect::FromText(self.word(word)?)),
            ast::IoRedirect::OutputAndError(path, append) => {
                into.extend(both(self.word(path)?, *append))
            }
            ast::IoRedirect::File(
                _,
                Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput,
                Target::Filename(word) | Target::Duplicate(word),
            ) => into.push(Redirect::FromFile(self.word(word)?)),
            ast::IoRedirect::File(descriptor, kind, target) => {
                let from = stream(descriptor.unwrap_or(1));
                match target {
                    Target::Filename(path) => {
                        into.push(output(from, self.word(path)?, matches!(kind, Kind::Append)))
                    }
                    Target::Fd(to) => into.push(Redirect::Duplicate(from, stream(*to))),
                    Target::Duplicate(word) => {
                        let word = self.word(word)?;
                        let text = word.literal().unwrap_or_default();
                        match text.parse() {
                            Ok(to) => into.push(Redirect::Duplicate(from, stream(to))),
                            Err(_) if text.ends_with('-') => {
                                into.push(Redirect::Duplicate(from, Stream::Other))
                            }
                            Err(_) => into.extend(both(word, false)),
                        }
                    }
                    Target::ProcessSubstitution(..) => return Err(Unanalysed::Syntax),
                }
            }
            ast::IoRedirect::HereDocument(..) => return Err(Unanalysed::Syntax),
        }
        Ok(())
    }
}

/// A redirection to a file, or to `>(command)`.
fn output(stream: Stream, mut path: Word, append: bool) -> Redirect {
    if let [Part::Substitution(Node::Background(reader), _)] = path.0.as_mut_slice() {
        return Redirect::ToCommand(stream, std::mem::replace(reader, Node::nothing()));
    }
    Redirect::ToFile {
        stream,
        path,
        append,
    }
}

fn stream(descriptor: i32) -> Stream {
    match descriptor {
        1 => Stream::Stdout,
        2 => Stream::Stderr,
        _ => Stream::Other,
    }
}
