//! Text in a cell of a Markdown table.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::Safe;

/// A word of letters or a number, with the punctuation of a sentence. No renderer gives it a meaning.
static PLAIN_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?:[A-Za-z]+(?:[-'][A-Za-z]+)*|[0-9]{1,6}|[^\x00-\x7F]+)";
    Regex::new(&format!(r"^(?:\(?{word}\)?[,;:.?]?)?$")).expect("the pattern is valid")
});

/// Keeps a text from being read as markup, a link or the end of a cell. GitHub finds mentions, issue
/// numbers, addresses and emoji after it has undone all escapes, and leaves only code alone. So each
/// word that is not plain goes into a code span.
pub fn cell(text: &str) -> String {
    let word = |word: &str| match PLAIN_WORD.is_match(word) {
        true => word.to_owned(),
        // Renderers disagree about a pipe after a backslash, so a pipe stands between spans.
        false => Vec::from_iter(word.split('|').map(code_span)).join(r"\|"),
    };
    Vec::from_iter(Safe(text).to_string().split(' ').map(word)).join(" ")
}

fn code_span(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    match text {
        "" => String::new(),
        _ => format!("{fence}{padding}{text}{padding}{fence}"),
    }
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn only_plain_words_stand_outside_code() {
        for (text, expected) in [
            (
                "Don't re-run (all) 42 tests, 好吗?",
                "Don't re-run (all) 42 tests, 好吗?",
            ),
            (
                "Fix GH-12 :tada: WWW.example.com",
                "Fix `GH-12` `:tada:` `WWW.example.com`",
            ),
            (
                "#1 @ada a@b.co a/b#2 3f2a1c9 1234567",
                "`#1` `@ada` `a@b.co` `a/b#2` `3f2a1c9` `1234567`",
            ),
            ("<b>*a*</b> [a](b) $x$", "`<b>*a*</b>` `[a](b)` `$x$`"),
            (r"a\|b | `c``", r"`a\`\|`b` \| ``` `c`` ```"),
        ] {
            assert_eq!(cell(text), expected);
        }
    }
}
