//! PTX's rules in lane code, for the two front ends that state them: PTX itself and `nvvm`.
//!
//! All follow NVIDIA's *Parallel Thread Execution ISA*. None takes its operands' types on trust
//! unless it says what they are.

pub mod float;
pub mod matrix;
pub mod movement;
pub mod special;
pub mod system;
pub mod warp;

use crate::code::{Binary, Builder, Reg, Ty};

/// The same bits, the lowest first, as values of type `to`. The widths divide each other.
///
/// It uses only shifts and masks, through which the engine follows poison bit by bit.
pub fn regroup(b: &mut Builder, values: &[Reg], to: Ty) -> Vec<Reg> {
    let integer = |bits: u32| Ty::Int(bits as u8);
    let (own, wanted) = (values.first().map_or(to, |value| value.ty()).bits(), to.bits());
    let values: Vec<_> = values.iter().map(|value| value.seen_as(integer(own))).collect();
    let mut grouped = Vec::new();
    for parts in values.chunks(wanted.div_ceil(own) as usize) {
        let mut word = b.resize(parts[0], integer(own.max(wanted)), false);
        for (at, &part) in (1..).zip(&parts[1..]) {
            let wide = b.resize(part, word.ty(), false);
            let placed = b.binary_with(Binary::Shl, wide, at * u64::from(own));
            word = b.binary(Binary::Or, word, placed);
        }
        grouped.push(b.resize(word, integer(wanted), false).seen_as(to));
        for position in (wanted..own).step_by(wanted as usize) {
            let shifted = b.binary_with(Binary::ShrU, word, position.into());
            grouped.push(b.resize(shifted, integer(wanted), false).seen_as(to));
        }
    }
    grouped
}
