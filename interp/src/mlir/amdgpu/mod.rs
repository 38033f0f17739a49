//! The `amdgpu` dialect.

mod buffer;
mod retry;

pub(super) use retry::Retries;
use warpdiff_ir::Op;

use super::body::{Body, int};
use super::rocdl::immediate;
use super::rocdl::wave::{Dpp, Missing};
use super::{Side, Translated, types};
use crate::code::{Cause, Reg, Spaces, Ty};

impl Body<'_, '_> {
    pub(super) fn amdgpu(&mut self, op: &Op, name: &str) -> Translated {
        if let Some(name) = name.strip_prefix("raw_buffer_") {
            return self.raw_buffer(op, name);
        }
        let args = self.all_regs(&op.operands);
        let results = match name {
            "ext_packed_fp8" => self.extend_bytes(op),
            "packed_trunc_2xfp8" => self.truncate_to_bytes(op),
            _ => self.only_on(Side::Device, op).and_then(|()| self.on_wave(op, name, &args))?,
        };
        self.bind_all(&op.results, results);
        Ok(())
    }

    fn on_wave(&mut self, op: &Op, name: &str, args: &[Reg]) -> Translated<Vec<Reg>> {
        let zero_fills = op.flag("bound_ctrl");
        match name {
            "dpp" => {
                let [row_mask, bank_mask] = ["row_mask", "bank_mask"].map(|it| immediate(op, it));
                let control = dpp_control(op)
                    .ok_or_else(|| self.unit.unsupported(op, "a DPP shift outside 1 to 15"))?;
                return self.dpp(op, &Dpp { control, row_mask, bank_mask, zero_fills }, args);
            }
            "swizzle_bitmode" => {
                let masks = ["xor_mask", "or_mask", "and_mask"].map(|name| immediate(op, name));
                if masks.iter().any(|&mask| mask > 31) {
                    return Err(self.unit.unsupported(op, "a swizzle mask of more than 5 bits"));
                }
                let offset = masks.into_iter().fold(0, |offset, mask| offset << 5 | mask);
                return Ok(self.wave().swizzle(args, offset));
            }
            "permlane_swap" => {
                let missing = Missing::new(op.flag("fetch_inactive"), zero_fills, args);
                return Ok(self.wave().other_row(args, immediate(op, "row_length"), missing));
            }
            "lds_barrier" => return Ok(self.work_group_barrier(Spaces::WORKGROUP)),
            "memory_counter_wait" => {
                let [global, workgroup] = ["store", "ds"].map(|name| int(op, name) == Some(0));
                self.drain(Spaces { global, workgroup });
            }
            "sched_barrier" => {}
            _ => return Err(self.unknown(op)),
        }
        Ok(Vec::new())
    }

    /// The index counts in units of the result, which is one number or two.
    fn extend_bytes(&mut self, op: &Op) -> Vec<Reg> {
        let count = self.ty(op.results[0]).vector_shape().iter().product::<i64>() as usize;
        let (numbers, first) =
            (self.numbers(op.operands[0]), count * immediate(op, "index") as usize);
        let number = |at| numbers.get(at).copied();
        (first..first + count)
            .map(|at| number(at).unwrap_or_else(|| self.poison(Ty::F32, Cause::Declared)))
            .collect()
    }

    fn truncate_to_bytes(&mut self, op: &Op) -> Vec<Reg> {
        let kind = types::small_float(self.ty(op.results[0])).expect("the verifier checked it");
        let undefined = self.poison(Ty::Int(8), Cause::Declared);
        let mut bytes = op.segment(2).first().map_or(vec![undefined; 4], |&old| self.regs(old));
        for at in 0..2 {
            let number = op.segment(at).first().map(|&value| self.reg(value));
            bytes[2 * immediate(op, "wordIndex") as usize + at] =
                number.map_or(undefined, |number| self.encode(number, kind));
        }
        bytes
    }
}

/// The instruction's code for the permutation that an `amdgpu.dpp` names.
fn dpp_control(op: &Op) -> Option<u64> {
    let distance = || Some(immediate(op, "permArgument")).filter(|it| (1..16).contains(it));
    Some(match op.keyword("kind")? {
        "quad_perm" => {
            op.int_list("permArgument").iter().rfold(0, |code, &lane| code << 2 | lane as u64)
        }
        "row_shl" => 0x100 + distance()?,
        "row_shr" => 0x110 + distance()?,
        "row_ror" => 0x120 + distance()?,
        "wave_shl" => 0x130,
        "wave_rol" => 0x134,
        "wave_shr" => 0x138,
        "wave_ror" => 0x13c,
        "row_mirror" => 0x140,
        "row_half_mirror" => 0x141,
        "row_bcast_15" => 0x142,
        _ => 0x143,
    })
}
