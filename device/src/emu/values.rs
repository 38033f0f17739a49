//! Small steps on values that the rules of many instructions share.
//!
//! Integer steps fold constants, so one formula serves an instruction's immediate and register
//! forms. Packing uses only shifts and masks, through which the engine follows poison bit by bit:
//! an uninitialised field leaves its neighbours alone.

use warpdiff_interp::code::{Binary, Reg, Ty};

use super::function::Translator;

pub fn integer(bits: u32) -> Ty {
    Ty::Int(bits as u8)
}

pub fn as_integer(value: Reg) -> Reg {
    value.seen_as(integer(value.ty().bits()))
}

impl Translator<'_, '_> {
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Reg {
        let reg = self.code.constant(integer(ty.bits()), bits);
        self.constants.insert(reg, bits & ty.mask());
        self.keep(reg).seen_as(ty)
    }

    pub fn known(&self, value: Reg) -> Option<u64> {
        self.constants.get(&value).copied()
    }

    /// An operation on integers of one width.
    pub fn int(&mut self, op: Binary, a: Reg, b: Reg) -> Reg {
        use Binary::{Add, Or, Shl, ShrS, ShrU, Sub, Xor};
        match (self.known(a), self.known(b)) {
            (Some(x), Some(y)) if let Some(bits) = fold(op, x, y) => self.constant(a.ty(), bits),
            (_, Some(0)) if matches!(op, Add | Sub | Or | Xor | Shl | ShrS | ShrU) => a,
            (Some(0), _) if matches!(op, Add | Or | Xor) => b,
            _ => self.code.binary(op, a, b),
        }
    }

    pub fn int_with(&mut self, op: Binary, a: Reg, bits: u64) -> Reg {
        let b = self.constant(a.ty(), bits);
        self.int(op, a, b)
    }

    pub fn invert(&mut self, a: Reg) -> Reg {
        self.int_with(Binary::Xor, a, u64::MAX)
    }

    /// `minuend - a`.
    pub fn subtract_from(&mut self, minuend: u64, a: Reg) -> Reg {
        let minuend = self.constant(a.ty(), minuend);
        self.int(Binary::Sub, minuend, a)
    }

    /// Extends or truncates the bits of a value to an integer of this width.
    pub fn resize(&mut self, value: Reg, bits: u32, signed: bool) -> Reg {
        let (value, to) = (as_integer(value), integer(bits));
        match self.known(value) {
            Some(known) if signed => self.constant(to, value.ty().sign_extend(known) as u64),
            Some(known) => self.constant(to, known),
            None => self.code.resize(value, to, signed),
        }
    }

    /// A shift by an `I32` amount. As in PTX, one beyond the width acts like the width.
    pub fn shift_by(&mut self, op: Binary, value: Reg, mut amount: Reg) -> Reg {
        let bits = value.ty().bits();
        if bits < 32 {
            amount = self.int_with(Binary::MinU, amount, bits.into());
        }
        let amount = self.resize(amount, bits, false);
        self.int(op, value, amount)
    }

    /// `then` where the condition holds, as a constant of the type of `otherwise`.
    pub fn replace_if(&mut self, condition: Reg, then: u64, otherwise: Reg) -> Reg {
        let then = self.constant(otherwise.ty(), then);
        self.code.select(condition, then, otherwise)
    }

    /// The value of type `ty` that starts at bit `position` of `word`.
    pub fn field(&mut self, word: Reg, position: u32, ty: Ty) -> Reg {
        let shifted = self.int_with(Binary::ShrU, as_integer(word), position.into());
        self.resize(shifted, ty.bits(), false).seen_as(ty)
    }

    /// Splits a word into values of type `ty`, the lowest first.
    pub fn unpack(&mut self, word: Reg, ty: Ty) -> Vec<Reg> {
        let positions = (0..word.ty().bits()).step_by(ty.bits() as usize);
        positions.map(|position| self.field(word, position, ty)).collect()
    }

    /// Joins values, the lowest first, into one integer of at most 64 bits.
    pub fn pack(&mut self, parts: &[Reg]) -> Reg {
        let bits = parts.iter().map(|part| part.ty().bits()).sum();
        let (mut word, mut position) = (self.constant(integer(bits), 0), 0);
        for &part in parts {
            let wide = self.resize(part, bits, false);
            let placed = self.int_with(Binary::Shl, wide, position);
            word = self.int(Binary::Or, word, placed);
            position += u64::from(part.ty().bits());
        }
        word
    }
}

fn fold(op: Binary, a: u64, b: u64) -> Option<u64> {
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::MinU => a.min(b),
        Binary::Shl => a.unbounded_shl(b.min(64) as u32),
        Binary::ShrU => a.unbounded_shr(b.min(64) as u32),
        _ => return None,
    })
}
