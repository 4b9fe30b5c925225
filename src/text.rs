//! Text from outside, made safe to show in a terminal or to paste into a shell.

use std::fmt::{self, Display, Write as _};
use std::path::Path;

const BASH_QUOTE: &str = r"'\''";

/// Shows a value on one line, with an escape for each character that a terminal would act on.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = String::new();
        for character in self.0.to_string().chars() {
            if is_active(character) {
                write!(shown, "{}", character.escape_default())?;
            } else {
                shown.push(character);
            }
        }
        formatter.pad(&shown)
    }
}

/// Control characters, line separators and the marks that reorder text.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// For a page, and cut after `max_chars`. Line breaks stay, and other control characters are spelled out.
pub fn safe_lines(text: &str, max_chars: usize) -> String {
    let (kept, ellipsis) = match text.char_indices().nth(max_chars) {
        Some((end, _)) => (&text[..end], "…"),
        None => (text, ""),
    };
    Vec::from_iter(kept.lines().map(|line| Safe(line).to_string())).join("\n") + ellipsis
}

/// `1 record`, `2 records`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path as one word for this platform's shell: PowerShell on Windows, else a POSIX shell.
pub fn shell_word(path: &Path) -> String {
    let quote = if cfg!(windows) { "''" } else { BASH_QUOTE };
    quoted(&path.to_string_lossy(), quote)
}

/// A text as one word for bash.
pub fn bash_word(text: &str) -> String {
    quoted(text, BASH_QUOTE)
}

/// `quote` stands for a single quote within single quotes.
fn quoted(text: &str, quote: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "/._-@:".contains(it);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', quote)),
    }
}

/// Writes a path into JSON even if it is not Unicode.
pub fn serialize_path<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// Whether the user's `text` is this word, whatever its case and the spaces around it.
pub fn is_word(text: &str, word: impl Display) -> bool {
    text.trim().eq_ignore_ascii_case(&word.to_string())
}

/// A variant of `T`, by its name.
pub fn one_of<T: strum::VariantArray + Display + Copy>(text: &str) -> Result<T, String> {
    let named = T::VARIANTS.iter().find(|it| is_word(text, it));
    named.copied().ok_or_else(|| {
        let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
}
