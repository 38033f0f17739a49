//! Parses a module: its header, variables and the heads of its functions.

use std::ops::Range;
use std::sync::Arc;

use warpdiff_interp::code::LaunchBounds;
use warpdiff_ir::Source;

use super::lexer::Token;
use super::parser::{Parser, Result};
use super::{Extent, Function, Initial, Literal, Module, StateSpace, Type, Variable};

pub fn parse(source: &Arc<Source>, bytes: Range<usize>) -> Result<Module<'_>> {
    let mut parser = Parser::new(source, bytes);
    parser.header()?;
    let mut module = Module { variables: Vec::new(), functions: Vec::new() };
    while parser.token != Token::End {
        if parser.skip_annotation()? {
            continue;
        }
        let external = parser.eat_directive("extern");
        if let Token::Directive("visible" | "weak" | "common") = parser.token {
            parser.advance();
        }
        match parser.token {
            Token::Directive("entry" | "func") => module.functions.push(parser.function()?),
            Token::Directive(_) => module.variables.extend(parser.variables(external)?),
            _ => return Err(parser.expected("a function or a variable")),
        }
    }
    Ok(module)
}

/// What the names of one declaration have in common.
#[derive(Clone, Copy)]
struct Storage {
    space: StateSpace,
    ty: Type,
    /// How many of `ty` make up an element: more than one in a vector.
    parts: u64,
    external: bool,
    alignment: u64,
}

impl<'a> Parser<'a> {
    fn header(&mut self) -> Result<()> {
        if !self.eat_directive("version") {
            return Err(self.expected("`.version`, with which PTX starts"));
        }
        let Token::Number(_) = self.token else { return Err(self.expected("a version")) };
        self.advance();
        if !self.eat_directive("target") {
            return Err(self.expected("`.target`"));
        }
        self.separated(Self::word)?;
        if self.token == Token::End {
            return Err(self.expected("`.address_size`"));
        }
        let narrow = self.unsupported("PTX without `.address_size 64`");
        if self.eat_directive("address_size") && self.count()? == 64 { Ok(()) } else { Err(narrow) }
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let is_kernel = self.token == Token::Directive("entry");
        self.advance();
        let results = if is_kernel { Vec::new() } else { self.parameters()? };
        let (loc, name) = (self.loc, self.word()?);
        let params = self.parameters()?;
        let launch_bounds = Some(self.tuning()?).filter(|_| is_kernel);
        let body = if self.eat(';') { None } else { Some(self.body()?) };
        Ok(Function { name, loc, launch_bounds, results, params, body })
    }

    pub(super) fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.eat('(') {
            return Ok(Vec::new());
        }
        self.separated_until(')', |parser| {
            let Token::Directive("param" | "reg") = parser.token else {
                return Err(parser.expected("`.param`"));
            };
            let storage = parser.storage(false)?;
            parser.variable(storage)
        })
    }

    /// The directives between a function's parameters and its body.
    fn tuning(&mut self) -> Result<LaunchBounds> {
        let mut bounds = LaunchBounds::default();
        while let Token::Directive(name) = self.token {
            if self.skip_annotation()? {
                continue;
            }
            let unknown = self.unsupported(&format!("the directive `.{name}`"));
            self.advance();
            match name {
                "reqntid" => bounds.block = Some(self.dimensions()?),
                "reqnctapercluster" => bounds.cluster = Some(self.dimensions()?),
                "maxntid" => {
                    bounds.max_threads = self.dimensions()?.into_iter().reduce(u64::saturating_mul);
                }
                "maxnreg" | "minnctapersm" | "maxnctapersm" | "maxclusterrank" => {
                    self.count()?;
                }
                "noreturn" | "explicitcluster" => {}
                _ => return Err(unknown),
            }
        }
        Ok(bounds)
    }

    fn dimensions(&mut self) -> Result<[u64; 3]> {
        match self.separated(Self::count)?[..] {
            [x] => Ok([x, 1, 1]),
            [x, y] => Ok([x, y, 1]),
            [x, y, z] => Ok([x, y, z]),
            _ => Err(self.invalid("a launch has at most three dimensions")),
        }
    }

    /// A declaration of one or more variables, up to its semicolon.
    pub(super) fn variables(&mut self, external: bool) -> Result<Vec<Variable<'a>>> {
        let storage = self.storage(external)?;
        let variables = self.separated(|parser| parser.variable(storage))?;
        self.expect(';')?;
        Ok(variables)
    }

    fn storage(&mut self, external: bool) -> Result<Storage> {
        let (mut space, mut ty, mut parts, mut alignment) = (None, None, 1_u64, 1);
        while let Token::Directive(name) = self.token {
            let unknown = self.unsupported(&format!("the directive `.{name}`"));
            self.advance();
            match name {
                // A second space says where a `.ptr` points.
                _ if let Some(named) = StateSpace::named(name) => space = space.or(Some(named)),
                _ if space.is_none() => return Err(unknown),
                _ if let Some(named) = Type::named(name) => ty = Some(named),
                "b128" => (ty, parts) = (Type::named("b64"), parts.saturating_mul(2)),
                "v2" => parts = 2,
                "v4" => parts = 4,
                "align" => alignment = self.count()?,
                "ptr" => {}
                _ => return Err(unknown),
            }
        }
        let (space, ty) = space.zip(ty).ok_or_else(|| self.expected("a type"))?;
        Ok(Storage { space, ty, parts, external, alignment })
    }

    fn variable(&mut self, storage: Storage) -> Result<Variable<'a>> {
        let Storage { space, ty, parts, mut external, alignment } = storage;
        let (loc, name) = (self.loc, self.word()?);
        let mut extent = self.extent(parts)?;
        let initial = if self.eat('=') { self.initialiser()? } else { Vec::new() };
        let given = initial.len() as u64;
        match extent {
            // How LLVM writes the empty array that stands for dynamic shared memory in MLIR's lowering.
            // A variable of one byte is a `.u8`.
            Extent::Scalar
                if given == 0
                    && space == StateSpace::Shared
                    && (ty.kind, ty.whole().bytes()) == (super::types::Kind::Bits, 1)
                    && alignment > 1 =>
            {
                (extent, external) = (Extent::Unsized, true);
            }
            _ if given == 0 => {}
            _ if !matches!(space, StateSpace::Global | StateSpace::Const) => {
                return Err(self.invalid("only `.global` and `.const` variables have initialisers"));
            }
            Extent::Unsized => extent = Extent::Array(given),
            Extent::Scalar if given == 1 => {}
            Extent::Array(count) if given <= count => {}
            _ => return Err(self.invalid(format!("`{name}` has too many initial values"))),
        }
        Ok(Variable { name, loc, space, external, ty, extent, initial })
    }

    fn extent(&mut self, parts: u64) -> Result<Extent> {
        let mut extent = if parts == 1 { Extent::Scalar } else { Extent::Array(parts) };
        if self.eat('<') {
            if parts != 1 {
                return Err(self.unsupported("a vector or 128-bit register"));
            }
            extent = Extent::Numbered(self.count()?);
            self.expect('>')?;
            return Ok(extent);
        }
        while self.eat('[') {
            let size = if self.token == Token::Symbol(']') { None } else { Some(self.count()?) };
            self.expect(']')?;
            extent = match (extent, size) {
                (Extent::Scalar, Some(size)) => Extent::Array(size),
                (Extent::Array(count), Some(size)) => Extent::Array(count.saturating_mul(size)),
                _ => Extent::Unsized,
            };
        }
        Ok(extent)
    }

    fn initialiser(&mut self) -> Result<Vec<Initial<'a>>> {
        match self.eat('{') {
            true => self.separated_until('}', Self::initial_value),
            false => Ok(vec![self.initial_value()?]),
        }
    }

    fn initial_value(&mut self) -> Result<Initial<'a>> {
        match self.token {
            Token::Word(name) if name != "WARP_SZ" => self.initial_address(None),
            Token::Symbol('{') => Err(self.unsupported("a nested initialiser")),
            _ => match self.literal()? {
                Literal::Integer(mask) if self.eat('(') => {
                    let byte = self.initial_address(Some(mask))?;
                    self.expect(')').map(|()| byte)
                }
                literal => Ok(Initial::Literal(literal)),
            },
        }
    }

    fn initial_address(&mut self, mask: Option<u64>) -> Result<Initial<'a>> {
        let mut name = self.word()?;
        if name == "generic" && self.eat('(') {
            name = self.word()?;
            self.expect(')')?;
        }
        let displaced = matches!(self.token, Token::Symbol('+' | '-'));
        let offset = if displaced { self.displacement()? } else { 0 };
        Ok(Initial::Address { name, offset, mask })
    }
}
