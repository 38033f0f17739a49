//! What launching a module takes to know.
//!
//! The rest of the text is skipped, so a GPU can run PTX that the emulator cannot read.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use warpdiff_ir::Source;

use super::lexer::Token;
use super::parser::Parser;

#[derive(Default)]
pub struct Interface {
    /// The oldest compute capability that can run the module: 90 for `sm_90a`.
    pub capability: Option<u32>,
    /// The size in bytes of each parameter of each kernel.
    pub kernels: FxHashMap<String, Vec<usize>>,
}

impl Interface {
    pub fn of(source: &Arc<Source>) -> Self {
        let (mut parser, mut interface) =
            (Parser::new(source, 0..source.text.len()), Self::default());
        while parser.token != Token::End {
            if parser.eat_directive("target") {
                let names = parser.separated(Parser::word).unwrap_or_default();
                interface.capability = names.into_iter().find_map(|name| {
                    name.strip_prefix("sm_")?.trim_end_matches(char::is_alphabetic).parse().ok()
                });
            } else if !parser.eat_directive("entry") {
                parser.advance();
            } else if let (Ok(name), Ok(params)) = (parser.word(), parser.parameters()) {
                let sizes = params.iter().map(|param| param.bytes() as usize);
                interface.kernels.insert(name.to_owned(), sizes.collect());
            }
        }
        interface
    }
}
