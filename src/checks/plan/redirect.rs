//! Redirections, and the filters that read what they and pipes hold.

use super::{Context, Input, Planner};
use crate::action::Action;
use crate::checks::Directory;
use crate::checks::catalog::filters::{self, Reading};
use crate::checks::catalog::inline;
use crate::checks::flow::step::Step;
use crate::checks::output::route::{Filter, SinkId};
use crate::checks::syntax::{Node, Redirect, Stream};

impl Context {
    fn sink(&self, stream: Stream) -> SinkId {
        match stream {
            Stream::Stdout => self.stdout,
            Stream::Stderr => self.stderr,
            Stream::Other => SinkId::CAPTURED,
        }
    }

    fn send(&mut self, stream: Stream, sink: SinkId) {
        match stream {
            Stream::Stdout => self.stdout = sink,
            Stream::Stderr => self.stderr = sink,
            Stream::Other => {}
        }
    }
}

/// What happens before a redirected command starts.
#[derive(Default)]
struct Opening {
    substitutions: Vec<Step>,
    /// The opening of each file. The command runs only if they all succeed.
    files: Vec<Step>,
    written: Vec<String>,
    appends: bool,
    /// The command is fed a text that, as Python, only edits files.
    is_edit_script: bool,
}

impl Planner {
    pub(super) fn redirected(
        &mut self,
        inner: &Node,
        redirects: &[Redirect],
        mut context: Context,
    ) -> Step {
        let mut opening = Opening::default();
        for redirect in redirects {
            self.redirect(redirect, &mut context, &mut opening);
        }
        let (directory, checks_before) = (self.directory.clone(), self.named);
        // `$(<log)` and a loop over its lines show a file as `cat` does.
        let reads_file = redirects
            .iter()
            .any(|redirect| matches!(redirect, Redirect::FromFile(_)));
        if reads_file
            && context.input == Input::Foreign
            && !matches!(inner, Node::Command { words, .. } if !words.is_empty())
        {
            self.bystanders.push(self.place(context));
        }
        let is_command = matches!(inner, Node::Command { .. });
        self.reads_edit_script = is_command && opening.is_edit_script;
        let mut step = self.node(inner, context);
        self.reads_edit_script = false;
        let change = if opening.appends {
            Action::Edits
        } else {
            Action::Writes
        };
        // What a check prints is a log, whatever the file is called.
        if !opening.written.is_empty() && self.named == checks_before {
            opening.substitutions.push(self.write(
                change,
                opening.written,
                directory,
                None,
                context,
            ));
        }
        if !opening.files.is_empty() {
            step = Step::Opening(opening.files, Box::new(step));
        }
        Step::Sequence(opening.substitutions).then(step)
    }

    fn redirect(&mut self, redirect: &Redirect, context: &mut Context, opening: &mut Opening) {
        match redirect {
            Redirect::Duplicate(stream, target) => context.send(*stream, context.sink(*target)),
            Redirect::ToFile {
                stream,
                path,
                append,
            } => {
                let path = self.expand(path, *context, &mut opening.substitutions);
                let sink = match path.to_ascii_lowercase().as_str() {
                    "/dev/null" | "nul" | "$null" => SinkId::NULL,
                    "/dev/stdout" => context.stdout,
                    "/dev/stderr" => context.stderr,
                    device if device.starts_with("/dev/") => SinkId::CAPTURED,
                    _ => {
                        opening.files.push(self.open(*context));
                        opening.written.push(path.clone());
                        opening.appends |= append;
                        self.fill_file(&path, *append)
                    }
                };
                context.send(*stream, sink);
            }
            Redirect::ToCommand(stream, reader) => {
                let reader_context = context.detached();
                opening
                    .substitutions
                    .push(Step::Background(self.fork(reader, reader_context)));
                context.send(*stream, self.sinks.pipe());
            }
            Redirect::FromFile(path) => {
                let path = self.expand(path, *context, &mut opening.substitutions);
                if path != "/dev/null" {
                    opening.files.push(self.open(*context));
                }
                context.input = self.file_input(&path);
            }
            Redirect::FromText(text) => {
                let text = self.expand(text, *context, &mut opening.substitutions);
                opening.is_edit_script = inline::only_edits(&text);
                context.input = Input::Foreign;
            }
        }
    }

    /// The shell names itself when it cannot open a file.
    fn open(&mut self, context: Context) -> Step {
        self.utility("sh:".to_owned(), None, context)
    }

    fn file_key(&self, path: &str) -> String {
        match self.directory.join(path) {
            Directory::Known(path) => path,
            Directory::Unknown => format!("?/{path}"),
        }
    }

    /// A file that is appended to also holds older text, and source code holds no summary, so
    /// neither is followed.
    fn fill_file(&mut self, path: &str, append: bool) -> SinkId {
        let (key, sink) = (self.file_key(path), self.sinks.file());
        self.spend(key.len());
        if append || !filters::may_be_log(path) {
            self.files.remove(&key);
        } else {
            self.files.insert(key, sink);
        }
        sink
    }

    fn written_file(&self, path: &str) -> Option<SinkId> {
        if self.files.is_empty() {
            None
        } else {
            self.files.get(&self.file_key(path)).copied()
        }
    }

    fn file_input(&self, path: &str) -> Input {
        match self.written_file(path) {
            Some(sink) => Input::Written(sink),
            None if filters::may_be_log(path) => Input::Foreign,
            None => Input::Inherited,
        }
    }

    /// Connects a filter to what it reads.
    pub(super) fn read_through(&mut self, reading: &Reading<'_>, context: Context) {
        let named: Vec<Input> = reading
            .files
            .iter()
            .map(|path| self.file_input(path))
            .collect();
        let inputs = if named.is_empty() {
            vec![context.input]
        } else {
            named
        };
        let filter = reading
            .pattern
            .clone()
            .map_or(reading.filter, |pattern| self.sinks.matching(pattern));
        for input in inputs {
            match input {
                Input::Pipe { sink, .. } | Input::Written(sink) => {
                    self.sinks.connect(sink, filter, context.stdout)
                }
                Input::Foreign => self.bystanders.push(self.place(Context {
                    stderr: SinkId::NULL,
                    ..context
                })),
                Input::Inherited => {}
            }
        }
    }

    /// A program that is handed one of the line's files may print or change any of it.
    pub(super) fn expose_files(&mut self, arguments: &[String], context: Context) {
        let mut sinks: Vec<SinkId> = arguments
            .iter()
            .filter_map(|path| self.written_file(path))
            .collect();
        if let Input::Written(sink) = context.input {
            sinks.push(sink);
        }
        for sink in sinks {
            self.sinks.connect(sink, Filter::SOME, SinkId::CAPTURED);
        }
    }
}
