//! The keyword rules of receipt format v1. They are frozen, faults included, because existing
//! readers of that file rely on their meaning.

use crate::checks::Category;

/// In order of precedence. `typecheck` may also be written in two words.
const KEYWORDS: [(Category, &[&str]); 5] = [
    (Category::Typecheck, &["typecheck", "tsc"]),
    (
        Category::Test,
        &[
            "test", "tests", "testing", "vitest", "jest", "pytest", "unittest",
        ],
    ),
    (Category::Lint, &["lint", "eslint", "oxlint", "ruff"]),
    (Category::Build, &["build", "compile", "tsdown", "esbuild"]),
    (Category::Check, &["check", "verify", "validate"]),
];

const SHELL_TOOLS: [&str; 6] = [
    "bash",
    "pwsh",
    "shell",
    "shell_command",
    "terminal",
    "terminal_exec",
];

/// Whether v1 looks for keywords in this tool's command, and reads an exit status from its result.
pub fn is_shell_tool(name: &str) -> bool {
    SHELL_TOOLS
        .iter()
        .any(|tool| tool.eq_ignore_ascii_case(name))
}

/// The first category with a keyword in `text`, in any case, that no ASCII letter touches.
pub fn category(text: &str) -> Option<Category> {
    let mut best = KEYWORDS.len();
    let mut follows_type = false;
    for piece in text
        .as_bytes()
        .split_inclusive(|byte| !byte.is_ascii_alphabetic())
    {
        let (word, is_joined) = match piece {
            [word @ .., b'-' | b'_' | b' '] => (word, true),
            [word @ .., last] if !last.is_ascii_alphabetic() => (word, false),
            word => (word, false),
        };
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if follows_type && is("check") {
            return Some(Category::Typecheck);
        }
        follows_type = is_joined && is("type");
        let has_word = |(_, keywords): &(Category, &[&str])| keywords.iter().copied().any(is);
        best = KEYWORDS[..best].iter().position(has_word).unwrap_or(best);
    }
    KEYWORDS.get(best).map(|(category, _)| *category)
}

#[cfg(test)]
mod tests {
    use super::Category::*;
    use super::*;

    #[test]
    fn finds_the_first_category() {
        for (text, expected) in [
            ("npm test", Some(Test)),
            ("PYTEST -q", Some(Test)),
            ("run_tests", Some(Test)),
            ("test2", Some(Test)),
            ("运行test命令", Some(Test)),
            ("echo \"do not run tests\"", Some(Test)),
            ("npm run type-check", Some(Typecheck)),
            ("Type_Check", Some(Typecheck)),
            ("type check", Some(Typecheck)),
            ("type  check", Some(Check)),
            ("type:check", Some(Check)),
            ("prototype check", Some(Check)),
            ("npm test && npx tsc", Some(Typecheck)),
            ("ruff check .", Some(Lint)),
            ("verify; mkdir build", Some(Build)),
            ("git checkout latest", None),
            ("runTests", None),
            ("cargo clippy", None),
            ("", None),
        ] {
            assert_eq!(category(text), expected, "{text}");
        }
    }

    #[test]
    fn shell_tools_match_whole_names_in_any_case() {
        assert!(is_shell_tool("Bash") && is_shell_tool("TERMINAL_EXEC"));
        assert!(!is_shell_tool("terminal_send") && !is_shell_tool("mcp__x__bash"));
    }
}
