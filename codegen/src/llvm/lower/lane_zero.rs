//! `gpu.warp_execute_on_lane_0`. A warp within a subgroup exchanges values by shuffles, and a
//! wider one through workgroup memory.

use warpdiff_ir::{Op, Value};

use super::storage::has_memref;
use super::vector::{offset, tabulate};
use super::{Lowering, Parts, integer};
use crate::llvm::emitter::Val;
use crate::llvm::machine::MAX_BLOCK_THREADS;
use crate::llvm::{Result, unsupported};

#[derive(Clone, Copy)]
struct Warp<'c> {
    /// This thread's `i32` position in it.
    rank: Val<'c>,
    /// The active lanes, unless it is wider than a subgroup.
    members: Option<Val<'c>>,
}

impl<'a, 'c> Lowering<'a, 'c> {
    pub(super) fn on_lane_zero(&mut self, op: &'a Op) -> Result<Parts<'c>> {
        let (e, region, operands) = (self.e, &op.regions[0], &op.operands[1..]);
        let yielded = region.terminator().map_or(&[][..], |last| &last.operands);
        if has_memref(self.source, yielded) {
            return Err(unsupported(op, "a memref as a result of lane 0"));
        }
        let fits = integer(op, "warp_size") <= Some(self.chip.subgroup_size().into());
        let members = Some(self.active_lanes(op)?).filter(|_| fits);
        let warp = Warp { rank: e.resize(self.operand(op, 0), 32), members };

        let mut args = Vec::new();
        for (&whole, &part) in region.blocks[0].args.iter().zip(operands) {
            let own = self.values[&part].clone();
            match self.owners(whole, part) {
                Some(owners) => args
                    .extend(owners.iter().map(|&(rank, at)| self.read_rank(warp, own[at], rank))),
                None => args.extend(own),
            }
        }
        self.order(warp, !operands.is_empty());
        let types = self.part_types(op, yielded)?;
        let outcomes = e.zeroed_variables(&types);
        self.diverge(e.equals(warp.rank, 0), self.needs_mask(&region.blocks), |this| {
            this.region(region, &args, &types).map(|parts| e.set_all(&outcomes, &parts))
        })?;
        self.order(warp, !yielded.is_empty());

        let (mut outcomes, mut results) = (e.get_all(&outcomes).into_iter(), Vec::new());
        for (&whole, &part) in yielded.iter().zip(&op.results) {
            let of_leader = outcomes.by_ref().take(self.part_count(self.ty(whole)));
            let all: Parts = of_leader.map(|value| self.read_rank(warp, value, 0)).collect();
            let mut own = all[..self.part_count(self.ty(part))].to_vec();
            for (&(rank, at), element) in self.owners(whole, part).iter().flatten().zip(all) {
                own[at] = e.select(e.equals(warp.rank, rank.into()), element, own[at]);
            }
            results.extend(own);
        }
        Ok(results)
    }

    /// For each element of a vector that is dealt out: the rank that has it, and where in its part.
    fn owners(&self, whole: Value, part: Value) -> Option<Vec<(u32, usize)>> {
        let (whole, part) = (self.shape(whole), self.shape(part));
        let divide = |by: fn(i64, i64) -> i64, numbers: &[i64]| -> Vec<_> {
            numbers.iter().zip(part).map(|(&number, &size)| by(number, size)).collect()
        };
        let ranks = divide(i64::div_euclid, whole);
        let owner = |position: &[i64]| {
            let rank = offset(&ranks, &divide(i64::div_euclid, position));
            (rank as u32, offset(part, &divide(i64::rem_euclid, position)))
        };
        (whole != part).then(|| tabulate(whole, owner))
    }

    fn order(&self, warp: Warp<'c>, is_needed: bool) {
        match warp.members {
            _ if !is_needed => {}
            Some(members) => self.gpu.subgroup_barrier(self.e, members),
            None => self.gpu.barrier(self.e),
        }
    }

    /// The `value` of the warp's thread at position `rank`.
    fn read_rank(&mut self, warp: Warp<'c>, value: Val<'c>, rank: u32) -> Val<'c> {
        let e = self.e;
        let distance = e.sub(e.i32(rank), warp.rank);
        if let Some(members) = warp.members {
            return self.read_lane(members, value, e.add(self.lane_id(), distance));
        }
        let (scratch, thread) =
            (self.scratch("exchange", MAX_BLOCK_THREADS), self.linear_thread_id());
        let cell = |thread| e.advance(scratch, e.int_type(64), thread);
        e.store(e.pack(value, 64), cell(thread));
        self.gpu.barrier(e);
        let bits = e.load(e.int_type(64), cell(e.add(thread, distance)));
        self.gpu.barrier(e);
        e.unpack(bits, value.get_type())
    }
}
