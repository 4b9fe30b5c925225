//! Tokenizes bash with brush-parser, and refuses what would make that crate overflow the stack,
//! spin or panic. It recurses and backtracks without limits of its own.

use std::io::{self, BufReader, Read};

use brush_parser::{Parser, ParserOptions, Token, uncached_tokenize_str};

use crate::checks::Unanalysed;
use crate::checks::limits::{
    MAX_BACKTRACKING_NESTING, MAX_HEREDOC_LINE_TOKENS, MAX_NESTING, MAX_TEST_TOKENS,
};

/// Room for `MAX_NESTING` expansions in an unoptimized build.
const TOKENIZER_STACK_BYTES: usize = 256 * 1024;

const MAX_SUBSCRIPT_BYTES: usize = 64;

pub fn tokenize(source: &str, options: &ParserOptions) -> Result<Vec<Token>, Unanalysed> {
    check_heredoc_lines(source)?;
    check_expansion_depth(source, options)?;
    // The tokenizer never returns if its input ends between tokens while a heredoc with an empty
    // tag is pending. A last word of our own rules that out.
    let padded = format!("{source}\n\n:");
    let mut tokens = uncached_tokenize_str(&padded, &options.tokenizer_options())
        .map_err(|_| Unanalysed::Syntax)?;
    tokens
        .pop_if(|last| last.to_str() == ":")
        .ok_or(Unanalysed::Syntax)?;
    check_descriptors(&tokens)?;
    tokens.iter_mut().for_each(escape_subscript);
    let tokens = separate_brackets(tokens);
    check_nesting(&tokens)?;
    Ok(tokens)
}

/// The parser tries each word as an assignment, and reads the subscript of `name[…]` with a grammar
/// that recurses and backtracks. Escaping the bracket makes any but a simple one an ordinary word.
fn escape_subscript(token: &mut Token) {
    let Token::Word(word, _) = token else { return };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let bracket = word.bytes().take_while(is_in_name).count();
    let Some(rest) = word[bracket..].strip_prefix('[').filter(|_| bracket > 0) else {
        return;
    };
    let mut subscript = rest.bytes().take(MAX_SUBSCRIPT_BYTES);
    if subscript.find(|byte| !is_in_name(byte) && !b"$+-".contains(byte)) != Some(b']') {
        word.insert(bracket, '\\');
    }
}

/// Puts a line break where the parser would misread a subshell: it takes `( (a) )` for arithmetic,
/// which in bash needs the two brackets to touch, and `esac )` for a pattern.
fn separate_brackets(tokens: Vec<Token>) -> Vec<Token> {
    let mut separated: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        let is_misread = match (separated.as_slice(), token.to_str()) {
            ([.., last], "(") => {
                last.to_str() == "(" && last.location().end.index < token.location().start.index
            }
            ([.., before, last], ")") => {
                last.to_str() == "esac" && matches!(before.to_str(), ";;" | ";" | "\n")
            }
            _ => false,
        };
        if is_misread {
            separated.push(Token::Operator("\n".to_owned(), token.location().clone()));
        }
        separated.push(token);
    }
    separated
}

/// The tokens that follow a heredoc operator on its line are queued at quadratic cost.
fn check_heredoc_lines(source: &str) -> Result<(), Unanalysed> {
    let boundaries = |line: &str| {
        line.bytes()
            .filter(|byte| b" \t;&|()<>".contains(byte))
            .count()
    };
    let crowded = |line: &str| line.contains("<<") && boundaries(line) > MAX_HEREDOC_LINE_TOKENS;
    if source.replace("\\\n", "").lines().any(crowded) {
        Err(Unanalysed::TooComplex)
    } else {
        Ok(())
    }
}

/// Only the tokenizer knows which `$(` are code and which are heredoc text, so its depth is
/// measured in a trial run that stops it before the stack is in danger.
fn check_expansion_depth(source: &str, options: &ParserOptions) -> Result<(), Unanalysed> {
    let openers = source
        .as_bytes()
        .windows(2)
        .filter(|pair| matches!(pair, [b'$', b'(' | b'{' | b'[']))
        .count();
    if openers <= MAX_NESTING {
        return Ok(());
    }
    let mut probe = StackProbe {
        rest: source.as_bytes(),
        base: stack_position(),
        too_deep: false,
    };
    // The trial always ends in an error, which keeps the parser proper from starting.
    let _ = Parser::new(BufReader::with_capacity(4, &mut probe), options).parse_program();
    if probe.too_deep {
        Err(Unanalysed::TooDeep)
    } else {
        Ok(())
    }
}

/// A reader that fails at the end of its text, or once its caller's stack has grown too far.
struct StackProbe<'a> {
    rest: &'a [u8],
    base: usize,
    too_deep: bool,
}

impl Read for StackProbe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.too_deep |= stack_position().abs_diff(self.base) > TOKENIZER_STACK_BYTES;
        if self.too_deep || self.rest.is_empty() {
            return Err(io::ErrorKind::Other.into());
        }
        self.rest.read(buffer)
    }
}

fn stack_position() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

/// The parser panics on a descriptor that does not fit an `i32`.
fn check_descriptors(tokens: &[Token]) -> Result<(), Unanalysed> {
    let overflows = |pair: &[Token]| match pair {
        [Token::Word(digits, word), Token::Operator(operator, next)] => {
            operator.starts_with(['<', '>'])
                && word.end.index == next.start.index
                && digits.bytes().all(|byte| byte.is_ascii_digit())
                && digits.parse::<i32>().is_err()
        }
        _ => false,
    };
    if tokens.windows(2).any(overflows) {
        Err(Unanalysed::Syntax)
    } else {
        Ok(())
    }
}

/// Bounds the parser's depth from above: in doubt a construct counts as opened and not as closed.
fn check_nesting(tokens: &[Token]) -> Result<(), Unanalysed> {
    let text = |index: usize| tokens.get(index).map_or("", Token::to_str);
    // The closing token of each open construct, and where the construct began.
    let mut open: Vec<(&str, usize)> = Vec::new();
    for index in 0..tokens.len() {
        let before = index.checked_sub(1).map_or("\n", text);
        let after_list = matches!(
            before,
            "\n" | ";" | "&" | ";;" | ";&" | ";;&" | ")" | "}" | "fi" | "done" | "esac" | "]]"
        );
        let starts_command = after_list
            || matches!(
                before,
                "&&" | "||" | "|" | "|&" | "(" | "{" | "!" | "time" | "-p" | "coproc"
            )
            || matches!(
                before,
                "if" | "then" | "elif" | "else" | "while" | "until" | "do"
            )
            || matches!(index.checked_sub(2).map(text), Some("function" | "coproc"));
        let closer = match text(index) {
            "(" => Some(")"),
            _ if !starts_command => None,
            "{" => Some("}"),
            "[[" => Some("]]"),
            "if" => Some("fi"),
            "case" => Some("esac"),
            "for" | "while" | "until" => Some("done"),
            // Nests without a closing token.
            "coproc" => Some(""),
            _ => None,
        };
        let closes = match text(index) {
            ")" | "]]" => true,
            "esac" => after_list && !matches!(text(index + 1), ")" | "|"),
            _ => after_list,
        };
        if let Some(closer) = closer {
            open.push((closer, index));
        } else if closes {
            open.pop_if(|(closer, _)| *closer == text(index));
        }
        let backtracking = open
            .iter()
            .filter(|(closer, _)| matches!(*closer, ")" | "esac"))
            .count();
        if open.len() > MAX_NESTING || backtracking > MAX_BACKTRACKING_NESTING {
            return Err(Unanalysed::TooDeep);
        }
        if open
            .iter()
            .any(|(closer, start)| *closer == "]]" && index - start > MAX_TEST_TOKENS)
        {
            return Err(Unanalysed::TooComplex);
        }
    }
    Ok(())
}
