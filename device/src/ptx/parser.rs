//! A cursor over the tokens, and the pieces that declarations and instructions share.

use std::ops::Range;
use std::sync::Arc;

use warpdiff_ir::{Error, Loc, Place, Source};

use super::Literal;
use super::lexer::{Lexer, Token};

pub type Result<T> = std::result::Result<T, Error>;

pub struct Parser<'a> {
    source: &'a Arc<Source>,
    lexer: Lexer<'a>,
    pub token: Token<'a>,
    pub loc: Loc,
}

impl<'a> Parser<'a> {
    /// Reads the module that takes these whole lines of the source.
    pub fn new(source: &'a Arc<Source>, bytes: Range<usize>) -> Self {
        let line = 1 + source.text[..bytes.start].matches('\n').count() as u32;
        let mut lexer = Lexer::new(&source.text[bytes], line);
        let (token, loc) = lexer.next_token();
        Self { source, lexer, token, loc }
    }

    pub fn advance(&mut self) {
        (self.token, self.loc) = self.lexer.next_token();
    }

    fn eat_token(&mut self, token: Token<'_>) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat(&mut self, symbol: char) -> bool {
        self.eat_token(Token::Symbol(symbol))
    }

    pub fn eat_directive(&mut self, name: &str) -> bool {
        self.eat_token(Token::Directive(name))
    }

    pub fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let Token::Word(word) = self.token else { return Err(self.expected("a name")) };
        self.advance();
        Ok(word)
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, and then `close`.
    pub fn separated_until<T>(
        &mut self,
        close: char,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        self.expect(close)?;
        Ok(items)
    }

    pub fn count(&mut self) -> Result<u64> {
        let Token::Number(text) = self.token else { return Err(self.expected("a number")) };
        let Some(Literal::Integer(count)) = number(text) else {
            return Err(self.expected("an integer of at most 64 bits"));
        };
        self.advance();
        Ok(count)
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat('-');
        let literal = match self.token {
            Token::Word("WARP_SZ") => Some(Literal::Integer(32)),
            Token::Number(text) => number(text),
            Token::Symbol('(' | '~') => return Err(self.unsupported("a constant expression")),
            _ => None,
        };
        let literal = literal.ok_or_else(|| self.expected("a number of at most 64 bits"))?;
        self.advance();
        if let Token::Symbol('+' | '-' | '*' | '/' | '<' | '>' | '&' | '|' | '^' | '?') = self.token
        {
            return Err(self.unsupported("a constant expression"));
        }
        Ok(match literal {
            _ if !negative => literal,
            Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
            Literal::Single(bits) => Literal::Single(bits ^ (1 << 31)),
            Literal::Double(bits) => Literal::Double(bits ^ (1 << 63)),
        })
    }

    /// Skips a hint or debug information, neither of which changes what the code does.
    pub fn skip_annotation(&mut self) -> Result<bool> {
        let line = self.loc.line;
        if self.eat_directive("pragma") {
            self.separated_until(';', |parser| match parser.eat_token(Token::String) {
                true => Ok(()),
                false => Err(parser.expected("a string")),
            })?;
        } else if self.eat_directive("loc") || self.eat_directive("file") {
            while self.loc.line == line && self.token != Token::End {
                self.advance();
            }
        } else if self.eat_directive("section") {
            while !self.eat('}') {
                if self.eat_token(Token::End) {
                    return Err(self.expected("`}`"));
                }
                self.advance();
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn expected(&self, what: &str) -> Error {
        self.invalid(format!("expected {what}, found {}", self.token))
    }

    pub fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(Place::new(self.source, self.loc), message)
    }

    pub fn unsupported(&self, what: &str) -> Error {
        Error::unsupported(Place::new(self.source, self.loc), format!("{what} is not supported"))
    }
}

fn number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let digits = digits.strip_suffix('U').unwrap_or(digits);
        u64::from_str_radix(digits, radix).ok().map(Literal::Integer)
    };
    match text.split_at_checked(2) {
        Some(("0f" | "0F", bits)) if bits.len() == 8 => {
            u32::from_str_radix(bits, 16).ok().map(Literal::Single)
        }
        Some(("0d" | "0D", bits)) if bits.len() == 16 => {
            u64::from_str_radix(bits, 16).ok().map(Literal::Double)
        }
        Some(("0x" | "0X", digits)) => integer(digits, 16),
        Some(("0b" | "0B", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => {
            text.parse().ok().map(|value: f64| Literal::Double(value.to_bits()))
        }
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
