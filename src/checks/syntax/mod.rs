//! One syntax tree for bash and PowerShell, holding only what decides which commands run, where
//! their output goes and whose exit status survives.

mod bash;
mod pwsh;
mod pwsh_word;

use std::rc::Rc;

use super::Unanalysed;
use super::limits::{Budget, MAX_COMMAND_BYTES};
use crate::shell::Shell;

#[derive(Debug)]
pub enum Node {
    Command {
        assignments: Vec<(String, Word)>,
        words: Vec<Word>,
    },
    Redirected(Box<Node>, Vec<Redirect>),
    Sequence(Vec<Node>),
    /// The first command, then each `&&` or `||` step.
    Chain(Box<Node>, Vec<(Connector, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    /// Each condition with its body, then what runs when none holds.
    If(Vec<(Node, Node)>, Box<Node>),
    For {
        variable: String,
        values: Vec<Word>,
        body: Box<Node>,
    },
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    /// Code that runs any number of times and leaves any status: `case`, `try`, a script block.
    Uncertain(Box<Node>),
    Function(String, Rc<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub enum Redirect {
    ToFile {
        stream: Stream,
        path: Word,
        append: bool,
    },
    /// `> >(command)`.
    ToCommand(Stream, Node),
    /// The first stream goes where the second does.
    Duplicate(Stream, Stream),
    FromFile(Word),
    /// A heredoc or here-string.
    FromText(Word),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// Any other descriptor, or a closed one. Text sent there is taken as lost.
    Other,
}

/// A word with its quotes removed.
#[derive(Debug, Default)]
pub struct Word(pub Vec<Part>);

#[derive(Debug)]
pub enum Part {
    Text(String),
    /// `splits` when unquoted, so that a value with spaces makes several words.
    Variable {
        name: String,
        splits: bool,
    },
    /// Commands whose output becomes part of the word, and their source text.
    Substitution(Node, String),
}

impl Part {
    fn is_code(&self) -> bool {
        matches!(self, Self::Substitution(..))
    }
}

impl Word {
    fn text(text: &str) -> Self {
        Self(vec![Part::Text(text.to_owned())])
    }

    /// Its text, if it is nothing else.
    fn literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    fn push(&mut self, character: char) {
        self.push_str(character.encode_utf8(&mut [0; 4]));
    }

    fn push_str(&mut self, more: &str) {
        match self.0.last_mut() {
            _ if more.is_empty() => {}
            Some(Part::Text(text)) => text.push_str(more),
            _ => self.0.push(Part::Text(more.to_owned())),
        }
    }
}

impl Node {
    fn command(words: Vec<Word>) -> Self {
        Self::Command {
            assignments: Vec::new(),
            words,
        }
    }

    /// A command that succeeds and does nothing.
    fn nothing() -> Self {
        Self::command(vec![Word::text(":")])
    }

    /// A condition whose outcome is not known.
    fn unknown() -> Self {
        Self::command(vec![Word::text("[")])
    }

    fn redirected(self, redirects: Vec<Redirect>) -> Self {
        if redirects.is_empty() {
            self
        } else {
            Self::Redirected(Box::new(self), redirects)
        }
    }

    fn chain(self, rest: Vec<(Connector, Self)>) -> Self {
        if rest.is_empty() {
            self
        } else {
            Self::Chain(Box::new(self), rest)
        }
    }

    fn pipeline(mut stages: Vec<Self>) -> Self {
        if stages.len() == 1 {
            stages.remove(0)
        } else {
            Self::Pipeline(stages)
        }
    }
}

/// What could be read of a script, and why not all of it, if so.
pub struct Parsed {
    pub node: Node,
    pub fault: Option<Unanalysed>,
}

pub fn parse(source: &str, shell: Shell, budget: &Budget) -> Parsed {
    let parsed = match shell {
        _ if source.len() > MAX_COMMAND_BYTES => Err(Unanalysed::TooLong),
        _ if budget.spend(source.len()).is_err() => Err(Unanalysed::TooComplex),
        Shell::Bash => Ok(bash::parse(source, budget)),
        Shell::Pwsh => pwsh::parse(source, budget),
    };
    parsed.unwrap_or_else(|fault| Parsed {
        node: Node::unknown(),
        fault: Some(fault),
    })
}
