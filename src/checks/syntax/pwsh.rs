//! Turns tree-sitter's tree of a PowerShell script into the common one.
//!
//! An expression becomes an `echo` of its value, and a test of `$?` or `$LASTEXITCODE` becomes the
//! `[` command that bash would use.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node as Tree, ParseOptions, ParseState, Parser};

use super::pwsh_word::{REDIRECTION, redirection, unquote, variable};
use super::{Connector, Node, Parsed, Part, Redirect, Word};
use crate::checks::limits::{
    Budget, MAX_NAME_BYTES, MAX_NESTING, MAX_REDIRECTS, PART_BYTES, PROGRESS_BYTES,
};
use crate::checks::{Unanalysed, pattern};

/// Characters of bare words that the grammar mistakes for operators: in `./gradlew`, `$dir\file`,
/// `@scope/name`, `-Dmaven.test.skip` and `ForEach-Object`.
static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i-u)([/\\]+)[\w.*$-]|\w([/\\])|\s(@)[\w-]+/|\s(--?)[\w-]+[./\\+]|\b(?:foreach|do|data)(-)"#,
    )
});
static STATUS_TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\A(!|-not)?\s*\$(\?|LASTEXITCODE)(?:\s+(-eq|-ne|-gt)\s+0)?\z"));

/// tree-sitter is handed the text in pieces, so that reading it again and again is counted.
const PIECE_BYTES: usize = 256;

/// Reports of progress after a syntax error, from which recovery can be quadratic.
const MAX_REPORTS_IN_ERROR: usize = 100;

pub fn parse(source: &str, budget: &Budget) -> Result<Parsed, Unanalysed> {
    budget.spend(PROGRESS_BYTES + source.matches('$').count() * PART_BYTES)?;
    // The grammar wants a statement, and an end to it.
    let source = format!("{source}\n;");
    let text = disguise(&source);
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_powershell::LANGUAGE.into())
        .map_err(|_| Unanalysed::Syntax)?;
    let mut reports_in_error = 0;
    let mut progress = |state: &ParseState| {
        reports_in_error += usize::from(state.has_error());
        if budget.spend(PROGRESS_BYTES).is_err() || reports_in_error > MAX_REPORTS_IN_ERROR {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |offset: usize, _| {
        let rest = text.get(offset..).unwrap_or_default();
        budget
            .spend(PIECE_BYTES)
            .map_or(&[][..], |()| &rest[..rest.len().min(PIECE_BYTES)])
    };
    let tree = parser
        .parse_with_options(&mut read, None, Some(options))
        .filter(|_| budget.spend(0).is_ok())
        .ok_or(Unanalysed::TooComplex)?;
    let fault = Cell::new(tree.root_node().has_error().then_some(Unanalysed::Syntax));
    let node = Lower {
        source: &source,
        depth: 0,
        fault: &fault,
        budget,
    }
    .block(tree.root_node());
    Ok(Parsed {
        node,
        fault: fault.get(),
    })
}

/// A copy for the parser in which misread characters are letters. Offsets stay the same, so words
/// are still read from the original.
fn disguise(source: &str) -> Vec<u8> {
    let mut text = source.as_bytes().to_vec();
    let mut position = 0;
    while let Some(found) = MISREAD.captures_at(source, position) {
        let Some(misread) = found.iter().skip(1).flatten().next() else {
            break;
        };
        text[misread.range()].fill(b'x');
        position = misread.end();
    }
    text
}

fn children(tree: Tree<'_>) -> Vec<Tree<'_>> {
    tree.named_children(&mut tree.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

fn child<'a>(tree: Tree<'a>, kind: &str) -> Option<Tree<'a>> {
    children(tree)
        .into_iter()
        .find(|child| child.kind() == kind)
}

/// The outermost nodes of the given kinds below `tree`, in order.
fn outermost<'a>(tree: Tree<'a>, kinds: &[&str]) -> Vec<Tree<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![tree]);
    while let Some(next) = pending.pop() {
        if next != tree && kinds.contains(&next.kind()) {
            found.push(next);
        } else {
            pending.extend(children(next).into_iter().rev());
        }
    }
    found
}

const CODE: &[&str] = &["statement_list", "pipeline", "command"];

#[derive(Clone, Copy)]
struct Lower<'a> {
    source: &'a str,
    depth: usize,
    fault: &'a Cell<Option<Unanalysed>>,
    budget: &'a Budget,
}

impl<'a> Lower<'a> {
    fn text(self, tree: Tree<'_>) -> &'a str {
        self.source
            .get(tree.byte_range())
            .unwrap_or_default()
            .trim()
    }

    fn give_up(self, fault: Unanalysed) -> Node {
        self.fault.set(Some(fault));
        Node::unknown()
    }

    /// A word that is the output of `code`, whose source is `tree`.
    fn substitution(self, code: Node, tree: Tree<'_>) -> Word {
        let source = self.text(tree);
        Word(vec![match self.budget.spend(source.len()) {
            Ok(()) => Part::Substitution(code, source.to_owned()),
            Err(fault) => Part::Substitution(self.give_up(fault), String::new()),
        }])
    }

    fn redirected(self, node: Node, redirects: Vec<Redirect>) -> Node {
        if redirects.len() > MAX_REDIRECTS {
            return self.give_up(Unanalysed::TooComplex);
        }
        node.redirected(redirects)
    }

    /// All the code below `tree`, in order.
    fn pieces(self, tree: Tree<'_>) -> Vec<Node> {
        if self.depth > MAX_NESTING {
            return vec![self.give_up(Unanalysed::TooDeep)];
        }
        let inner = Self {
            depth: self.depth + 1,
            ..self
        };
        outermost(tree, CODE)
            .into_iter()
            .map(|code| inner.statement(code))
            .collect()
    }

    fn block(self, tree: Tree<'_>) -> Node {
        Node::Sequence(self.pieces(tree))
    }

    /// A loop, `try` or `switch`, of which any piece may be skipped, repeated or broken off.
    fn uncertain_pieces(self, tree: Tree<'_>) -> Node {
        let pieces = self
            .pieces(tree)
            .into_iter()
            .map(|piece| Node::Uncertain(Box::new(piece)));
        Node::Sequence(pieces.chain([Node::unknown()]).collect())
    }

    /// The commands in a part whose value is not read.
    fn commands_in(self, tree: Tree<'_>) -> Option<Node> {
        (!outermost(tree, &["command"]).is_empty()).then(|| self.uncertain_pieces(tree))
    }

    fn after_commands(self, tree: Tree<'_>, node: Node) -> Node {
        match self.commands_in(tree) {
            Some(commands) => Node::Sequence(vec![commands, node]),
            None => node,
        }
    }

    fn statement(self, tree: Tree<'_>) -> Node {
        match tree.kind() {
            "statement_list" => {
                let mut nodes = Vec::new();
                for statement in children(tree) {
                    match statement.kind() {
                        "empty_statement" => {}
                        "background_operator" => {
                            let job = nodes.pop().map(|job| Node::Background(Box::new(job)));
                            nodes.extend(job);
                        }
                        _ => nodes.push(self.statement(statement)),
                    }
                }
                Node::Sequence(nodes)
            }
            "pipeline" => child(tree, "assignment_expression")
                .map_or_else(|| self.chain(tree), |found| self.assignment(found)),
            "command" => self.command(tree),
            "if_statement" => self.conditional(tree),
            "flow_control_statement" => {
                let keyword = tree
                    .child(0)
                    .map_or("", |keyword| self.text(keyword))
                    .to_ascii_lowercase();
                let exit = |code| Node::command(vec![Word::text("exit"), code]);
                match (keyword.as_str(), child(tree, "pipeline")) {
                    ("throw", _) => self.after_commands(tree, exit(Word::text("1"))),
                    ("exit", Some(code)) => exit(self.word(code)),
                    ("exit", None) => exit(Word::text("0")),
                    _ => self.after_commands(tree, Node::command(vec![Word::text(&keyword)])),
                }
            }
            "function_statement" => {
                let name = child(tree, "function_name").map_or("", |name| self.text(name));
                if name.len() > MAX_NAME_BYTES {
                    return self.give_up(Unanalysed::TooComplex);
                }
                // What `$?` is after a call does not follow from the function's last command.
                let body = Node::Sequence(vec![self.block(tree), Node::unknown()]);
                Node::Function(name.to_ascii_lowercase(), Rc::new(body))
            }
            "class_statement" | "enum_statement" => Node::Sequence(Vec::new()),
            _ => self.uncertain_pieces(tree),
        }
    }

    fn conditional(self, tree: Tree<'_>) -> Node {
        let others = child(tree, "elseif_clauses")
            .map(children)
            .unwrap_or_default();
        let mut otherwise = Node::unknown();
        let mut branches = Vec::new();
        for clause in [tree].into_iter().chain(others) {
            let (Some(condition), Some(body)) =
                (child(clause, "pipeline"), child(clause, "statement_block"))
            else {
                continue;
            };
            let test = match self.status_test(condition) {
                Some((variable, holds_on_success)) => {
                    // An `if` that takes no branch leaves `$?` as it was.
                    otherwise = if holds_on_success {
                        Node::unknown()
                    } else {
                        Node::nothing()
                    };
                    let operator = if holds_on_success { "-eq" } else { "-ne" };
                    Node::command(vec![
                        Word::text("["),
                        variable,
                        Word::text(operator),
                        Word::text("0"),
                    ])
                }
                None => Node::Uncertain(Box::new(self.block(condition))),
            };
            branches.push((test, self.branch(body)));
        }
        Node::If(
            branches,
            Box::new(child(tree, "else_clause").map_or(otherwise, |clause| self.branch(clause))),
        )
    }

    /// Unlike in bash, a condition does not set the `$?` that its branch starts with.
    fn branch(self, tree: Tree<'_>) -> Node {
        Node::Sequence(vec![Node::unknown(), self.block(tree)])
    }

    /// The status variable that a condition tests, and whether it holds after a success.
    fn status_test(self, condition: Tree<'_>) -> Option<(Word, bool)> {
        let found = STATUS_TEST.captures(self.text(condition))?;
        let negated = found.get(1).is_some();
        let holds_on_success = match (&found[2], found.get(3)) {
            ("?", None) => !negated,
            (_, None) => negated,
            (name, Some(operator)) if name != "?" && !negated => {
                operator.as_str().eq_ignore_ascii_case("-eq")
            }
            _ => return None,
        };
        Some((Word(vec![variable(&found[2])]), holds_on_success))
    }

    fn assignment(self, tree: Tree<'_>) -> Node {
        let name = tree
            .child(0)
            .map_or("", |left| self.text(left))
            .trim_start_matches('$')
            .to_ascii_lowercase();
        let Some(value) = tree.child_by_field_name("value") else {
            return Node::unknown();
        };
        let word = if value.kind() == "pipeline"
            && self.text(value).starts_with(['"', '\'', '$'])
            && outermost(value, CODE).is_empty()
        {
            self.word(value)
        } else if self.depth > MAX_NESTING {
            return self.block(tree);
        } else {
            let node = Self {
                depth: self.depth + 1,
                ..self
            }
            .statement(value);
            self.substitution(node, value)
        };
        Node::Command {
            assignments: vec![(name, word)],
            words: Vec::new(),
        }
    }

    fn chain(self, tree: Tree<'_>) -> Node {
        let mut connector = Connector::And;
        let mut steps = Vec::new();
        for part in children(tree) {
            match part.kind() {
                "pipeline_chain_tail" => {
                    connector = if self.text(part) == "&&" {
                        Connector::And
                    } else {
                        Connector::Or
                    }
                }
                _ => steps.push((connector, self.pipeline(part))),
            }
        }
        let mut steps = steps.into_iter();
        steps
            .next()
            .map_or_else(Node::unknown, |(_, first)| first.chain(steps.collect()))
    }

    fn pipeline(self, tree: Tree<'_>) -> Node {
        let mut stages: Vec<Node> = Vec::new();
        for stage in children(tree) {
            match stage.kind() {
                "command" => stages.push(self.command(stage)),
                "redirections" => {
                    let redirects = children(stage)
                        .into_iter()
                        .flat_map(|found| redirection(self.text(found)))
                        .collect();
                    let expression = stages
                        .pop()
                        .map(|expression| self.redirected(expression, redirects))
                        .map(|expression| self.after_commands(stage, expression));
                    stages.extend(expression);
                }
                _ => stages.push(self.expression(stage)),
            }
        }
        Node::pipeline(stages)
    }

    fn expression(self, tree: Tree<'_>) -> Node {
        let text = self.text(tree);
        let head = text
            .split('(')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if head.contains("io.file]::write") || head.contains("io.file]::append") {
            let path = outermost(tree, &["argument_expression"])
                .first()
                .map(|path| unquote(self.text(*path)));
            let words = [Word::text("set-content")].into_iter().chain(path);
            return self.after_commands(tree, Node::command(words.collect()));
        }
        let value = self.word(tree);
        let runs_code = matches!(value.0[..], [Part::Substitution(..)]);
        let echo = Node::command(vec![Word::text("echo"), value]);
        // `(a)` keeps the status of `a`, and `"$(a)"` does not.
        if runs_code {
            Node::Sequence(vec![echo, Node::unknown()])
        } else {
            echo
        }
    }

    fn command(self, tree: Tree<'_>) -> Node {
        let Some(name) = tree.child_by_field_name("command_name") else {
            return Node::unknown();
        };
        if self.text(name).starts_with('{') {
            return Node::Uncertain(Box::new(self.block(name)));
        }
        let (mut words, mut redirects, mut blocks) =
            (vec![self.word(name)], Vec::new(), Vec::new());
        let mut elements = child(tree, "command_elements")
            .map(children)
            .unwrap_or_default()
            .into_iter();
        let mut glued = false;
        while let Some(element) = elements.next() {
            let text = self.text(element);
            match words.last_mut() {
                _ if text.is_empty() => {}
                _ if text.starts_with('{') => {
                    blocks.push(Node::Uncertain(Box::new(self.block(element))))
                }
                _ if REDIRECTION.is_match(text) => {
                    let target = text
                        .ends_with('>')
                        .then(|| elements.find(|next| !self.text(*next).is_empty()))
                        .flatten();
                    let path = target.map_or("", |next| self.text(next));
                    redirects.extend(redirection(&format!("{text}{path}")));
                    blocks.extend(self.commands_in(target.unwrap_or(element)));
                }
                Some(last) if glued => last.0.extend(self.word(element).0),
                _ => words.push(self.word(element)),
            }
            glued = !text.is_empty();
        }
        let command = Node::command(words);
        let node = if blocks.is_empty() {
            command
        } else {
            blocks.push(command);
            Node::Sequence(blocks)
        };
        // Unlike in bash, `2>&1` follows stdout wherever it stands.
        redirects.sort_by_key(|redirect| matches!(redirect, Redirect::Duplicate(..)));
        self.redirected(node, redirects)
    }

    fn word(self, tree: Tree<'_>) -> Word {
        if outermost(tree, CODE).is_empty() {
            return unquote(self.text(tree));
        }
        let code = Node::Uncertain(Box::new(self.block(tree)));
        self.substitution(code, tree)
    }
}
