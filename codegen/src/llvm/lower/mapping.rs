//! The units among which a mapped loop's iterations are dealt out, in turn.

use inkwell::values::InstructionOpcode::UDiv;
use warpdiff_ir::{LoopLevel, Op, Processor};

use super::Lowering;
use crate::llvm::emitter::Val;
use crate::llvm::{Result, unsupported};

pub fn splits_block(processor: Option<Processor>) -> bool {
    processor > Some(Processor::Block)
}

impl<'c> Lowering<'_, 'c> {
    /// This thread's unit and the number of units, on each of the level's axes or on all as one.
    /// A thread whose unit is not below that number has no work.
    pub(super) fn units(
        &self,
        op: &Op,
        level: &LoopLevel,
        processor: Processor,
    ) -> Result<Vec<[Val<'c>; 2]>> {
        let (e, lanes) = (self.e, i64::from(self.chip.subgroup_size()));
        if self.mapped_to >= Some(processor.min(Processor::Thread)) {
            return Ok(vec![[e.i64(0), e.i64(1)]]);
        }
        if self.mapped_to == Some(Processor::Warpgroup) {
            return Err(unsupported(op, "a mapped loop within one over warpgroups"));
        }
        let names = match processor {
            Processor::Block => ["block_id", "grid_dim"],
            _ => ["thread_id", "block_dim"],
        };
        let [[x, y, z], [width, height, depth]] =
            names.map(|name| self.coordinates(name).map(|it| e.resize(it, 64)));
        let mut units = vec![[x, width], [y, height], [z, depth]];
        if level.axes.len() == 1 || processor == Processor::Lane {
            let linear = e.add(x, e.mul(width, e.add(y, e.mul(height, z))));
            units = vec![[linear, e.mul(width, e.mul(height, depth))]];
        }
        let in_warp = self.mapped_to == Some(Processor::Warp);
        if in_warp {
            units.truncate(1);
        }
        let [id, count] = units[0];
        let groups_of = |size: i64| {
            let whole = e.binary(UDiv, count, e.i64(size));
            [e.binary(UDiv, id, e.i64(size)), e.intrinsic("umax", &[whole, e.i64(1)])]
        };
        units[0] = match if in_warp { Processor::Lane } else { processor } {
            Processor::Block | Processor::Thread => [id, count],
            Processor::Warpgroup => groups_of(4 * lanes),
            Processor::Warp => groups_of(lanes),
            Processor::Lane => {
                let existing = e.intrinsic("ctpop", &[self.existing_lanes()]);
                [e.resize(self.lane_id(), 64), e.resize(existing, 64)]
            }
        };
        if let Some(mask) = level.mask {
            units[0] = self.among_masked(units[0], e.i64(mask as i64));
        }
        Ok(units)
    }

    /// Only the units in `mask` work, unless the launch has none of them.
    fn among_masked(&self, [unit, units]: [Val<'c>; 2], mask: Val<'c>) -> [Val<'c>; 2] {
        let e = self.e;
        let named_below = |end: Val<'c>| {
            let low_bits = e.sub(e.shl(e.i64(1), e.and(end, e.i64(63))), e.i64(1));
            let named = e.select(e.below(end, e.i64(64)), e.and(mask, low_bits), mask);
            e.intrinsic("ctpop", &[named])
        };
        let [before, through, all] = [unit, e.add(unit, e.i64(1)), units].map(named_below);
        let (own, applies) = (e.select(e.below(before, through), before, all), e.is_nonzero(all));
        [e.select(applies, own, unit), e.select(applies, all, units)]
    }
}
