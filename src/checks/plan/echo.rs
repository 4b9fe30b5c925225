//! The `echo` commands whose line can be found in the output.

use super::{Context, Echo, Planner};
use crate::checks::flow::step::{StatusSource, Step};
use crate::checks::limits::MAX_ECHOES;
use crate::checks::output::route::SinkId;
use crate::checks::syntax::{Part, Word};
use crate::shell::Shell;

impl Planner {
    /// The step for an `echo` that prints one line of fixed text, with an exit status at most.
    pub(super) fn echo(&mut self, words: &[Word], context: Context) -> Option<Step> {
        let is =
            |word: &Word, text: &str| matches!(&word.0[..], [Part::Text(only)] if only == text);
        let (name, arguments) = words.split_first()?;
        if is(name, "printf") && !self.functions.contains_key("printf") {
            return self.echo(&as_echo(arguments)?, context);
        }
        let is_in_order = context.stdout == SinkId::STDOUT
            && !(context.timing.repeats || context.timing.concurrent);
        if !is(name, "echo")
            || context.shell != Shell::Bash
            || !is_in_order
            || self.functions.contains_key("echo")
            || self.echoes.len() == MAX_ECHOES
        {
            return None;
        }
        let reads_escapes = arguments.first().is_some_and(|word| is(word, "-e"));
        let mut texts = vec![String::new()];
        let mut source = StatusSource::Unknown;
        for (index, word) in arguments[usize::from(reads_escapes)..].iter().enumerate() {
            texts.last_mut()?.push_str(if index > 0 { " " } else { "" });
            for part in &word.0 {
                match part {
                    Part::Text(text) if reads_escapes => {
                        texts.last_mut()?.push_str(&text.replace("\\n", "\n"))
                    }
                    Part::Text(text) => texts.last_mut()?.push_str(text),
                    Part::Variable { name, .. }
                        if texts.len() == 1 && self.variables.get(name).is_none() =>
                    {
                        let spelled = if name.contains('[') {
                            format!("${{{name}}}")
                        } else {
                            format!("${name}")
                        };
                        source = self.variables.status(&spelled);
                        texts.push(String::new());
                    }
                    _ => return None,
                }
            }
        }
        let after_code = (texts.len() > 1).then(|| texts[1].trim_end().to_owned());
        let text = texts[0].trim_start_matches('\n');
        let text = if after_code.is_some() {
            text
        } else {
            text.trim_end()
        };
        // The shell may expand these, and `echo` takes a first word such as `-n` for an option.
        let is_fixed =
            |text: &str| !text.contains(['\n', '\r', '\x1b', '\\', '*', '?', '{', '~', '[']);
        let is_option = text
            .split(' ')
            .next()?
            .strip_prefix('-')
            .is_some_and(|letters| letters.starts_with(['n', 'e', 'E']));
        if !is_fixed(text)
            || !after_code.as_deref().is_none_or(is_fixed)
            || is_option
            || (text.is_empty() && after_code.is_none())
        {
            return None;
        }
        self.echoes.push(Echo {
            text: text.to_owned(),
            after_code,
        });
        Some(Step::Echo(self.echoes.len() - 1, source))
    }
}

/// `printf 'rc=%d\n' $?` as the `echo` that prints the same.
fn as_echo(arguments: &[Word]) -> Option<[Word; 2]> {
    let [Word(format), Word(value)] = arguments else {
        return None;
    };
    let ([Part::Text(format)], [Part::Variable { name, .. }]) = (&format[..], &value[..]) else {
        return None;
    };
    let line = format.strip_suffix("\\n")?;
    let (before, after) = line
        .split_once("%d")
        .or(line.split_once("%s"))
        .filter(|_| line.matches('%').count() == 1)?;
    let text = |text: &str| Part::Text(text.to_owned());
    let status = Part::Variable {
        name: name.clone(),
        splits: false,
    };
    Some([
        Word(vec![text("echo")]),
        Word(vec![text(before), status, text(after)]),
    ])
}
