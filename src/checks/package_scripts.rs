//! The scripts of a `package.json`. They say what `npm test` ran where its output does not: `tail`
//! cuts off the line that npm echoes, and `--silent` and Yarn 2 print none.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::flow::possible_results;
use super::flow::step::{Facts, bit, bits};
use super::limits::MAX_SCRIPT_BYTES;
use super::plan::CheckOutput;
use super::{Analysis, Category, Directory, Invocation, Selection, analyze};
use crate::shell::Shell;

/// The runner of every package manager's scripts.
pub const NPM_SCRIPT_RUNNER: &str = "npm-script";
/// The most scripts that one script is followed through.
const MAX_FOLLOWED: usize = 32;

#[derive(Debug, Default, Deserialize)]
pub struct PackageScripts {
    #[serde(default)]
    scripts: BTreeMap<String, serde_json::Value>,
}

impl PackageScripts {
    pub const FILE: &str = "package.json";
    pub const MAX_BYTES: u64 = 1 << 20;

    /// A broken file has no scripts, since no package manager could read it either.
    pub fn parse(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        serde_json::from_str(&text).unwrap_or_default()
    }

    /// The lines that `task` runs: its script, that script's `pre` and `post` scripts, and the other
    /// scripts of this package that those run.
    pub fn lines_of(&self, task: &Invocation) -> Vec<Analysis> {
        let (mut names, mut found) = (Vec::from_iter(script_name(task)), Vec::new());
        for next in 0..MAX_FOLLOWED {
            let Some(name) = names.get(next) else { break };
            let lines = ["pre", "", "post"].map(|hook| self.scripts.get(&format!("{hook}{name}")));
            let lines = lines.into_iter().filter_map(|line| line?.as_str());
            for line in lines.filter(|line| line.len() <= MAX_SCRIPT_BYTES) {
                let analysis = analyze(line, Shell::Bash);
                let is_here = |inner: &&Invocation| inner.directory == Directory::default();
                let inner = analysis.possible_checks().iter().filter(is_here);
                for name in inner.filter_map(script_name) {
                    if !names.contains(&name) {
                        names.push(name);
                    }
                }
                found.push(analysis);
            }
        }
        found
    }
}

/// Whether a later step of a script, as in `jest && ./compare`, may fail without a word.
pub fn may_fail_after_its_tests(script: &Analysis) -> bool {
    let plan = &script.plan;
    // A known tool reports its failure, and another package script is judged by its own line.
    let checks = plan.invocations.iter().zip(&plan.outputs);
    let facts = Facts {
        passed: bits(
            checks.map(|(it, output)| it.runner == NPM_SCRIPT_RUNNER || !output.prints.delegates()),
        ),
        utility_failed: &vec![Some(false); plan.utilities.len()],
        ..Facts::default()
    };
    let is_test = |output: &CheckOutput| output.category == Category::Test;
    let tests = plan.outputs.iter().rposition(is_test).map_or(0, bit);
    possible_results(plan, &facts, Some(true)).is_some_and(|it| it.passed & tests != 0)
}

/// The script that a task names, unless an option takes the task to other packages.
fn script_name(task: &Invocation) -> Option<String> {
    let Selection { tool, widened, .. } = &task.selection;
    let stays = widened.is_empty() && task.selection.package().is_none();
    match tool
        .strip_prefix(NPM_SCRIPT_RUNNER)
        .filter(|_| stays)?
        .trim_start()
    {
        "" => Some(task.category.to_string()),
        name => Some(name.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runners(manifest: &str, line: &str) -> String {
        let task = &analyze(line, Shell::Bash).checks[0];
        let lines = PackageScripts::parse(manifest.as_bytes()).lines_of(task);
        let runners = lines
            .iter()
            .flat_map(|line| &line.checks)
            .filter(|check| !check.is_task);
        Vec::from_iter(runners.map(|check| check.runner)).join(" ")
    }

    #[test]
    fn a_script_is_followed_through_its_hooks_and_the_scripts_that_it_runs() {
        let manifest = "\u{feff}{\"scripts\": {\r\n\"//\": [\"a note\"], \"pretest\": \"tsc\", \
            \"test\": \"npm run unit && npm test\", \"unit\": \"jest\", \"spec\": \"mocha\"}}";
        assert_eq!(runners(manifest, "npm test"), "tsc jest");
        assert_eq!(runners(manifest, "yarn spec"), "mocha");
        for other in ["pnpm -r test", "pnpm --filter a test", "make test"] {
            assert_eq!(runners(manifest, other), "", "{other}");
        }
    }

    #[test]
    fn a_broken_manifest_has_no_scripts() {
        for manifest in [
            "",
            "{}",
            "{\"scripts\": 1}",
            "{\"scripts\": {\"test\": \"jest\"",
        ] {
            assert_eq!(runners(manifest, "npm test"), "", "{manifest}");
        }
    }
}
