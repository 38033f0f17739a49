//! Splits text into tokens. Never fails: what fits no rule becomes a [`Token::Symbol`].

use std::fmt;

use warpdiff_ir::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name or an opcode, with any dotted suffixes: `%tid.x`, `ld.shared::cta.b32`.
    Word(&'a str),
    /// Without its dot.
    Directive(&'a str),
    Number(&'a str),
    String,
    Symbol(char),
    OpenComment,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) => write!(f, "`{text}`"),
            Self::Directive(name) => write!(f, "`.{name}`"),
            Self::String => f.write_str("a string"),
            Self::Symbol(symbol) => write!(f, "`{}`", symbol.escape_debug()),
            Self::OpenComment => f.write_str("a comment that never ends"),
            Self::End => f.write_str("the end of the file"),
        }
    }
}

pub struct Lexer<'a> {
    rest: &'a str,
    loc: Loc,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, line: u32) -> Self {
        // PTX that was cut out of a binary keeps its C terminator.
        let rest = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        Self { rest, loc: Loc { line, column: 1 } }
    }

    pub fn next_token(&mut self) -> (Token<'a>, Loc) {
        let ended_cleanly = self.skip_blanks();
        let loc = self.loc;
        let Some(first) = self.rest.chars().next() else { return (Token::End, loc) };
        let bytes = self.rest.as_bytes();
        let token = match first {
            _ if !ended_cleanly => {
                self.take(bytes.len());
                Token::OpenComment
            }
            'a'..='z' | 'A'..='Z' | '_' | '$' | '%' => Token::Word(self.take(word_length(bytes))),
            '.' if name_end(bytes, 1) > 1 => Token::Directive(&self.take(name_end(bytes, 1))[1..]),
            '0'..='9' => Token::Number(self.take(number_length(bytes))),
            '"' if let Some(length) = string_length(bytes) => {
                self.take(length);
                Token::String
            }
            symbol => {
                self.take(symbol.len_utf8());
                Token::Symbol(symbol)
            }
        };
        (token, loc)
    }

    /// Returns false at a comment that never ends.
    fn skip_blanks(&mut self) -> bool {
        loop {
            let blanks = [' ', '\t', '\n', '\x0c'];
            self.take(self.rest.len() - self.rest.trim_start_matches(blanks).len());
            // A carriage return alone is an error, or one comment would swallow such a file.
            if self.rest.starts_with("\r\n") {
                self.take(2);
            } else if self.rest.starts_with("//") {
                self.take(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else { return false };
                self.take(length + "/**/".len());
            } else {
                return true;
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        for character in taken.chars() {
            self.loc = match character {
                '\n' => Loc { line: self.loc.line.saturating_add(1), column: 1 },
                _ => Loc { column: self.loc.column.saturating_add(1), ..self.loc },
            };
        }
        taken
    }
}

fn name_end(bytes: &[u8], start: usize) -> usize {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
    start + bytes[start..].iter().take_while(in_name).count()
}

fn word_length(bytes: &[u8]) -> usize {
    let mut end = name_end(bytes, 1);
    loop {
        match bytes[end..] {
            [b'.', ..] => end = name_end(bytes, end + 1),
            [b':', b':', ..] => end = name_end(bytes, end + 2),
            _ => return end,
        }
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let decimal = !matches!(bytes.get(1), Some(b'x' | b'X' | b'f' | b'F' | b'd' | b'D'));
    let mut end = name_end(bytes, 0);
    loop {
        match bytes[end - 1..] {
            [_, b'.', ..] => end = name_end(bytes, end + 1),
            [b'e' | b'E', b'+' | b'-', ..] if decimal => end = name_end(bytes, end + 1),
            _ => return end,
        }
    }
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let inside = bytes[1..].iter().position(|byte| matches!(byte, b'"' | b'\n'))?;
    (bytes[inside + 1] == b'"').then_some(inside + 2)
}
