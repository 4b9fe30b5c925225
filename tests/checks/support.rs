//! Short spellings of what the analysis finds, and a seeded source of choices.

use dsh_receipts::internal::checks::{Analysis, Verdict, analyze};
use dsh_receipts::internal::shell::{Ending, Output, Shell};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Declares one test for each line: a name, the arguments of `$function`, and its result.
macro_rules! cases {
    ($function:path; $($name:ident: $($argument:expr),+ => $expected:expr;)+) => {
        $(#[test]
        fn $name() {
            assert_eq!($function($($argument),+), $expected);
        })+
    };
}
pub(crate) use cases;

/// Fails with every line of the table for which it does not hold.
#[track_caller]
pub fn assert_each(table: &str, holds: impl Fn(&str) -> bool) {
    let wrong = Vec::from_iter(table.trim().lines().filter(|line| !holds(line)));
    assert_eq!(wrong, [""; 0]);
}

/// Each check as `category`, with `?` after it if it is masked.
pub fn masks(command: &str, shell: Shell) -> String {
    let analysis = analyze(command, shell);
    assert_eq!(analysis.unanalysed, None);
    let spell = |check: &dsh_receipts::internal::checks::Invocation| {
        format!("{}{}", check.category, if check.masked { "?" } else { "" })
    };
    analysis
        .checks
        .iter()
        .map(spell)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each verdict as `status/basis/reason`, without the parts that it lacks.
pub fn verdicts(analysis: &Analysis, ending: Ending, output: Output) -> String {
    let spell = |verdict: &Verdict| {
        let parts = [
            Some(verdict.status.to_string()),
            verdict.basis.map(|it| it.to_string()),
            verdict.reason.map(|it| it.to_string()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("/")
    };
    analysis
        .judge(ending, &output)
        .checks
        .iter()
        .map(spell)
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn printed(stdout: &str) -> Output {
    Output {
        stdout: stdout.into(),
        ..Output::default()
    }
}

pub struct Dice(TestRng);

impl Dice {
    pub fn seeded(seed: u64) -> Self {
        Self(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &seed.to_le_bytes().repeat(4),
        ))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A count that an environment variable can raise.
pub fn count(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{variable} must be a number"))
    })
}
