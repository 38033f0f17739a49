//! The `.param` space.
//!
//! A parameter lives in registers: one *word* for every eight bytes, the last perhaps narrower.
//! `ld.param` and `st.param` are then shifts and masks, and a call passes the words. Only a
//! parameter whose address the function takes is copied to the stack.

use rustc_hash::FxHashSet;
use warpdiff_interp::code::{Address, Binary, Reg, Space, Ty};

use super::function::Translator;
use super::problem::{Result, invalid, unsupported};
use super::scopes::Symbol;
use super::values::{as_integer, integer};
use super::variables::fixed_size;
use crate::ptx::{Extent, Function, Operand, StateSpace, Statement, Variable};

const WORD_BYTES: u64 = 8;
const MAX_PARAMETER_BYTES: u64 = 4096;

impl<'a> Translator<'_, 'a> {
    pub fn declare_signature(
        &mut self,
        function: &Function<'a>,
        body: &[Statement<'a>],
    ) -> Result<()> {
        let mut addressed = FxHashSet::default();
        find_addressed(body, &mut addressed);
        for param in &function.params {
            self.at(param.loc);
            let types = word_types(param)?;
            let words: Vec<Reg> = types.into_iter().map(|ty| self.code.param(ty)).collect();
            if param.space == StateSpace::Param && addressed.contains(param.name) {
                let copy = self.copy_to_stack(param, &words);
                self.declare(param.name, Symbol::Local(copy))?;
            } else {
                self.declare_words(param, words)?;
            }
        }
        for result in &function.results {
            self.at(result.loc);
            let words = self.new_words(result)?;
            self.results.extend(&words);
            self.declare_words(result, words)?;
        }
        Ok(())
    }

    fn declare_words(&mut self, variable: &Variable<'a>, words: Vec<Reg>) -> Result<()> {
        match (variable.space, &words[..]) {
            (StateSpace::Reg, &[word]) => self.declare_register(variable.name, word),
            _ => self.declare(variable.name, Symbol::Param(words.into())),
        }
    }

    pub fn new_words(&mut self, variable: &Variable<'a>) -> Result<Vec<Reg>> {
        Ok(word_types(variable)?.into_iter().map(|ty| self.code.reg(ty)).collect())
    }

    fn copy_to_stack(&mut self, param: &Variable<'a>, words: &[Reg]) -> Reg {
        let copy = self.allocate(param);
        let mut offset = 0;
        for &word in words {
            // No store is three bytes wide, say.
            let bits = 1 << word.ty().bits().trailing_zeros();
            for part in self.unpack(word, integer(bits)) {
                self.code.store(part, Address::new(copy, offset, Some(Space::Private)));
                offset += i64::from(bits / 8);
            }
        }
        copy
    }

    pub fn load_param(&mut self, words: &[Reg], offset: i64, ty: Ty) -> Result<Reg> {
        let (word, position) = locate(words, offset, ty)?;
        self.keep(word);
        Ok(self.field(word, position, ty))
    }

    pub fn store_param(&mut self, words: &[Reg], offset: i64, value: Reg) -> Result<()> {
        let (word, position) = locate(words, offset, value.ty())?;
        let mut merged = as_integer(value);
        if merged.ty() != word.ty() {
            let others = self.int_with(Binary::And, word, !(value.ty().mask() << position));
            let wide = self.resize(value, word.ty().bits(), false);
            let placed = self.int_with(Binary::Shl, wide, position.into());
            merged = self.int(Binary::Or, others, placed);
        }
        self.code.assign(word, merged);
        Ok(())
    }
}

pub fn word_types(variable: &Variable<'_>) -> Result<Vec<Ty>> {
    let bytes = fixed_size(variable)?;
    if variable.space == StateSpace::Reg {
        return match variable.extent {
            Extent::Scalar => Ok(vec![integer(variable.ty.whole().bits())]),
            _ => Err(unsupported("a vector or 128-bit register")),
        };
    }
    if bytes > MAX_PARAMETER_BYTES {
        return Err(unsupported(format!("a parameter of more than {MAX_PARAMETER_BYTES} bytes")));
    }
    let starts = (0..bytes).step_by(WORD_BYTES as usize);
    Ok(starts.map(|start| integer(8 * (bytes - start).min(WORD_BYTES) as u32)).collect())
}

/// The word that holds a value at this offset, and the position of its lowest bit.
fn locate(words: &[Reg], offset: i64, ty: Ty) -> Result<(Reg, u32)> {
    let offset = offset as u64;
    if !offset.is_multiple_of(ty.bytes() as u64) {
        return Err(invalid("the access to the parameter is misaligned"));
    }
    let position = 8 * (offset % WORD_BYTES) as u32;
    match usize::try_from(offset / WORD_BYTES).ok().and_then(|at| words.get(at)) {
        Some(&word) if position + ty.bits() <= word.ty().bits() => Ok((word, position)),
        // Not invalid: LLVM passes vectors of `i1` this way, and NVIDIA's assembler accepts it.
        _ => Err(unsupported("an access outside its parameter")),
    }
}

/// Collects the names that are the source of a `mov` or `cvta`.
fn find_addressed<'a>(statements: &[Statement<'a>], names: &mut FxHashSet<&'a str>) {
    for statement in statements {
        match statement {
            Statement::Instruction(instruction) => {
                if let Some(("mov" | "cvta", _)) = instruction.opcode.split_once('.')
                    && let [_, Operand::Name(name) | Operand::Displaced(name, _)] =
                        instruction.operands[..]
                {
                    names.insert(name);
                }
            }
            Statement::Scope(inner) => find_addressed(inner, names),
            _ => {}
        }
    }
}
