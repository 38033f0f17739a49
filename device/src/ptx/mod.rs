//! PTX text as a syntax tree. The parser knows declarations and the shapes of operands, but no
//! instruction: giving those a meaning is the emulator's job.

mod body;
mod declarations;
mod interface;
mod lexer;
mod parser;
mod types;

use warpdiff_interp::code::LaunchBounds;
use warpdiff_ir::Loc;

pub use declarations::parse;
pub use interface::{Interface, Word};
pub use types::{Kind, Type};

/// What a kernel is called among those of several modules.
pub fn qualified(binary: &str, kernel: &str) -> String {
    format!("{binary}::{kernel}")
}

pub struct Module<'a> {
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub loc: Loc,
    /// Present on an `.entry`.
    pub launch_bounds: Option<LaunchBounds>,
    pub results: Vec<Variable<'a>>,
    pub params: Vec<Variable<'a>>,
    /// Absent in a declaration.
    pub body: Option<Vec<Statement<'a>>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub loc: Loc,
    pub space: StateSpace,
    pub external: bool,
    pub ty: Type,
    pub extent: Extent,
    pub initial: Vec<Initial<'a>>,
}

impl Variable<'_> {
    /// Zero if the declaration leaves the size open.
    pub fn bytes(&self) -> u64 {
        let count = match self.extent {
            Extent::Scalar | Extent::Numbered(_) => 1,
            Extent::Array(count) => count,
            Extent::Unsized => 0,
        };
        count.saturating_mul(self.ty.whole().bytes() as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Reg,
    Param,
    Local,
    Shared,
    Global,
    Const,
}

impl StateSpace {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Reg,
            "param" | "param::entry" | "param::func" => Self::Param,
            "local" => Self::Local,
            "shared" | "shared::cta" => Self::Shared,
            "global" => Self::Global,
            "const" => Self::Const,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Scalar,
    /// This many elements, over all dimensions.
    Array(u64),
    Unsized,
    /// `%r<3>` declares the scalars `%r0`, `%r1` and `%r2`.
    Numbered(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(u64),
    Single(u32),
    Double(u64),
}

/// The first value of one element of a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Initial<'a> {
    Literal(Literal),
    /// `name+4` or `generic(name)+4`; inside `0xFF00(...)`, the byte of it that the mask selects.
    Address {
        name: &'a str,
        offset: i64,
        mask: Option<u64>,
    },
}

pub enum Statement<'a> {
    Instruction(Instruction<'a>),
    Variable(Variable<'a>),
    Label {
        name: &'a str,
        loc: Loc,
    },
    BranchTargets {
        name: &'a str,
        loc: Loc,
        labels: Vec<&'a str>,
    },
    /// A `.callprototype` or `.calltargets`. The sizes of a call's arguments say as much.
    Prototype,
    Scope(Vec<Statement<'a>>),
}

pub struct Instruction<'a> {
    pub loc: Loc,
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `ld.global.b32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug, PartialEq)]
pub enum Operand<'a> {
    Name(&'a str),
    /// `!p`
    Negated(&'a str),
    /// `variable+4`
    Displaced(&'a str, i64),
    Literal(Literal),
    /// `_`
    Sink,
    /// `[base+4]`
    Address {
        base: Option<&'a str>,
        offset: i64,
    },
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`
    List(Vec<Operand<'a>>),
    /// `d|p`
    Pair(Box<[Operand<'a>; 2]>),
}
