//! Reads a file of labelled commands and scores a classifier on it. `examples/evaluate.rs` shares it.

use std::collections::BTreeSet;
use std::fmt;
use std::fs;
use std::path::Path;

use dsh_receipts::internal::checks::{self, Category};
use dsh_receipts::internal::receipt_v1::keywords;
use dsh_receipts::internal::shell::Shell;
use serde::Deserialize;

pub const TARGET: f64 = 0.97;

#[derive(Debug, Deserialize, PartialEq)]
pub struct Row {
    #[serde(skip)]
    line: usize,
    tool: Shell,
    command: String,
    categories: BTreeSet<Category>,
    /// Null or absent in a row without checks.
    masked: Option<bool>,
}

pub fn read(path: &Path) -> Result<Vec<Row>, String> {
    let name = path.display();
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let mut rows = Vec::new();
    for (line, json) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if json.trim().is_empty() {
            continue;
        }
        let row: Row = serde_json::from_str(json).map_err(|error| {
            let cause = error.to_string().replace("at line 1 column", "at column");
            format!("{name}, line {line}: {cause}")
        })?;
        if row.masked.is_none() && !row.categories.is_empty() {
            return Err(format!(
                "{name}, line {line}: a row with categories needs `masked`"
            ));
        }
        rows.push(Row { line, ..row });
    }
    if rows.is_empty() {
        return Err(format!("{name} holds no commands"));
    }
    Ok(rows)
}

#[derive(Debug)]
pub struct Answer {
    categories: BTreeSet<Category>,
    masked: bool,
}

pub fn by_analysis(row: &Row) -> Answer {
    let found = checks::explain(&row.command, row.tool);
    Answer {
        categories: found.iter().map(|check| check.category).collect(),
        masked: found.iter().any(|check| check.masked),
    }
}

/// The keyword rules take every exit code at its word.
pub fn by_keywords(row: &Row) -> Answer {
    Answer {
        categories: keywords::category(&row.command).into_iter().collect(),
        masked: false,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio {
    pub right: usize,
    pub of: usize,
}

impl Ratio {
    fn add(&mut self, right: usize, of: usize) {
        self.right += right;
        self.of += of;
    }

    pub fn misses_target(self) -> bool {
        (self.right as f64) < TARGET * self.of as f64
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { of: 0, .. } => write!(formatter, "no cases"),
            Self { right, of } => write!(
                formatter,
                "{:.1}% ({right}/{of})",
                100.0 * right as f64 / of as f64
            ),
        }
    }
}

#[derive(Default)]
pub struct Score {
    precision: Ratio,
    recall: Ratio,
    /// Over the commands that are labelled as checks. One in which none is found counts as wrong.
    masked: Ratio,
    pub misses: Vec<String>,
}

impl Score {
    pub fn of(rows: &[Row], classify: fn(&Row) -> Answer) -> Self {
        let mut score = Self::default();
        for row in rows {
            let answer = classify(row);
            let agreed = answer.categories.intersection(&row.categories).count();
            score.precision.add(agreed, answer.categories.len());
            score.recall.add(agreed, row.categories.len());
            let is_check = !row.categories.is_empty();
            let masked_agrees = !answer.categories.is_empty() && row.masked == Some(answer.masked);
            score.masked.add(
                usize::from(is_check && masked_agrees),
                usize::from(is_check),
            );
            if answer.categories != row.categories || (is_check && !masked_agrees) {
                let Row {
                    line,
                    command,
                    categories,
                    masked,
                    ..
                } = row;
                score.misses.push(format!(
                    "line {line}: {command:?}\n  labelled {categories:?}, masked {}; found {:?}, masked {}",
                    *masked == Some(true),
                    answer.categories,
                    answer.masked
                ));
            }
        }
        score
    }

    pub fn ratios(&self) -> [Ratio; 3] {
        [self.precision, self.recall, self.masked]
    }
}
