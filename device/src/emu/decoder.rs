//! Hands out the modifiers and operands of one instruction.
//!
//! Operands come only once every modifier has been taken, so none can be overlooked.

use warpdiff_interp::code::Rounding;

use super::problem::{Problem, Result, invalid, unsupported};
use crate::ptx::{Instruction, Operand, StateSpace, Type};

pub struct Decoder<'a> {
    /// The opcode without its modifiers.
    pub name: &'a str,
    modifiers: Vec<&'a str>,
    operands: &'a [Operand<'a>],
}

impl<'a> Decoder<'a> {
    pub fn new(instruction: &'a Instruction<'a>) -> Self {
        let mut parts = instruction.opcode.split('.');
        let name = parts.next().unwrap_or_default();
        Self { name, modifiers: parts.collect(), operands: &instruction.operands }
    }

    /// Takes the first modifier that `meaning` knows.
    pub fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (at, found) = modifiers.find_map(|(at, modifier)| Some((at, meaning(modifier)?)))?;
        self.modifiers.remove(at);
        Some(found)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.optional(name).is_some()
    }

    /// Takes one of `names`, which are separated by spaces.
    pub fn optional(&mut self, names: &str) -> Option<&'a str> {
        self.take(|modifier| names.split(' ').any(|name| name == modifier).then_some(modifier))
    }

    pub fn required(&mut self, names: &str) -> Result<&'a str> {
        self.optional(names).ok_or_else(|| lacking(names))
    }

    /// Takes the first type, which must be one of `names`.
    pub fn ty(&mut self, names: &str) -> Result<Type> {
        match self.take(|modifier| Some((modifier, Type::named(modifier)?))) {
            Some((found, ty)) if names.split(' ').any(|name| name == found) => Ok(ty),
            _ => Err(lacking(names)),
        }
    }

    pub fn has_float_type(&self) -> bool {
        self.modifiers.iter().filter_map(|modifier| Type::named(modifier)).any(Type::is_float)
    }

    pub fn rounding(&mut self) -> Option<Rounding> {
        self.take(|modifier| match modifier {
            "rn" => Some(Rounding::NearestEven),
            "rz" => Some(Rounding::TowardZero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    pub fn space(&mut self) -> Option<StateSpace> {
        self.take(|modifier| StateSpace::named(modifier).filter(|&space| space != StateSpace::Reg))
    }

    /// The number of elements that an access moves.
    pub fn vector_length(&mut self) -> usize {
        match self.optional("v2 v4 v8") {
            Some("v2") => 2,
            Some("v4") => 4,
            Some(_) => 8,
            None => 1,
        }
    }

    pub fn all_operands(&self) -> Result<&'a [Operand<'a>]> {
        match self.modifiers.first() {
            Some(modifier) => Err(unsupported(format!("the modifier `.{modifier}`"))),
            None => Ok(self.operands),
        }
    }

    pub fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        self.all_operands()?.try_into().map_err(|_| self.miscount(N))
    }

    /// A destination and `N` sources.
    pub fn assignment<const N: usize>(&self) -> Result<(&'a Operand<'a>, &'a [Operand<'a>; N])> {
        let (destination, sources) = self.all_operands()?.split_first().unzip();
        let sources = sources.and_then(|sources| sources.try_into().ok());
        destination.zip(sources).ok_or_else(|| self.miscount(N + 1))
    }

    pub fn miscount(&self, expected: usize) -> Problem {
        invalid(format!("expected {expected} operands, found {}", self.operands.len()))
    }
}

fn lacking(names: &str) -> Problem {
    unsupported(format!("a form without one of `.{}`", names.replace(' ', "`, `.")))
}
