//! Structured control flow. Each branch and each trip narrows the mask for the code that needs it.

use inkwell::IntPredicate::{SLT, ULT};
use warpdiff_ir::{Op, Region, Value};

use super::storage::has_memref;
use super::{Lowering, Parts};
use crate::llvm::emitter::{Ty, Val};
use crate::llvm::{Result, unsupported_op};

impl<'a, 'c> Lowering<'a, 'c> {
    pub(super) fn scf(&mut self, op: &'a Op, name: &str, results: &[Ty<'c>]) -> Result<Parts<'c>> {
        let e = self.e;
        match name {
            "execute_region" => self.region(&op.regions[0], &[], results),
            "if" => self.choose(&[(self.operand(op, 0), &op.regions[0])], &op.regions[1], results),
            "index_switch" => {
                let chosen =
                    op.ints("cases").iter().map(|&case| e.equals(self.operand(op, 0), case));
                let cases: Vec<_> = chosen.zip(&op.regions[1..]).collect();
                self.choose(&cases, &op.regions[0], results)
            }
            "for" => self.for_loop(
                op,
                [0, 1, 2].map(|at| self.operand(op, at)),
                &op.operands[3..],
                results,
            ),
            "while" => self.carrying(&op.operands, |this| this.while_loop(op, results)),
            "parallel" | "forall" => self.parallel(op, name),
            _ => Err(unsupported_op(op)),
        }
    }

    /// Runs the region of the first case whose condition holds, or else `default`.
    pub(super) fn choose(
        &mut self,
        cases: &[(Val<'c>, &'a Region)],
        default: &'a Region,
        results: &[Ty<'c>],
    ) -> Result<Parts<'c>> {
        let e = self.e;
        let (outer, join, yielded) = (self.mask, e.block("join"), e.zeroed_variables(results));
        let regions = || cases.iter().map(|&(_, region)| region).chain([default]);
        let last_masked = regions().enumerate().filter(|(_, r)| self.needs_mask(&r.blocks)).last();
        for (position, region) in regions().enumerate() {
            let mut otherwise = None;
            if let Some(&(condition, _)) = cases.get(position) {
                let undecided = self.mask;
                self.narrow_mask(condition, last_masked.is_some_and(|(last, _)| position <= last));
                let rest = undecided.zip(self.mask).map(|(all, taken)| e.xor(all, taken));
                let (yes, no) = (e.block("case"), e.block("otherwise"));
                e.branch(condition, yes, no);
                e.enter(yes);
                otherwise = Some((no, rest));
            }
            e.set_all(&yielded, &self.region(region, &[], results)?);
            e.jump(join);
            let (next, mask) = otherwise.unwrap_or((join, outer));
            e.enter(next);
            self.mask = mask;
        }
        Ok(e.get_all(&yielded))
    }

    pub(super) fn for_loop(
        &mut self,
        op: &'a Op,
        range: [Val<'c>; 3],
        initial: &[Value],
        results: &[Ty<'c>],
    ) -> Result<Parts<'c>> {
        let e = self.e;
        let carried = e.variables(&self.parts(initial));
        let trip = |this: &mut Self, index| {
            let args = [vec![index], e.get_all(&carried)].concat();
            let body = |this: &mut Self| this.region(&op.regions[0], &args, results);
            let yielded = match has_memref(this.source, &op.results) {
                true => body(this)?,
                false => this.allocation_scope(op, body)?,
            };
            e.set_all(&carried, &yielded);
            Ok(())
        };
        self.carrying(&op.results, |this| this.counted_loop(op, range, trip))?;
        Ok(e.get_all(&carried))
    }

    /// Runs `trip`, the inside of `op`, for each index of a range.
    pub(super) fn counted_loop(
        &mut self,
        op: &'a Op,
        [start, end, step]: [Val<'c>; 3],
        trip: impl FnOnce(&mut Self, Val<'c>) -> Result,
    ) -> Result {
        let e = self.e;
        let less = if op.attr("unsignedCmp").is_some() { ULT } else { SLT };
        let (counter, has_trip) = (e.variable(start), e.variable(e.icmp(less, start, end)));
        self.divergent_loop(self.calls.needs_mask(op), |this, looping| {
            this.stay_if(looping, e.get(has_trip));
            let index = e.get(counter);
            trip(this, index)?;
            // The distance left cannot overflow, as the next index can.
            e.set(has_trip, e.below(step, e.sub(end, index)));
            e.set(counter, e.add(index, step));
            Ok(())
        })
    }

    fn while_loop(&mut self, op: &'a Op, results: &[Ty<'c>]) -> Result<Parts<'c>> {
        let e = self.e;
        let carried = e.variables(&self.parts(&op.operands));
        let carried_types = self.part_types(op, &op.operands)?;
        let condition_types = [&[e.int_type(1)], results].concat();
        self.divergent_loop(self.calls.needs_mask(op), |this, looping| {
            let mut forwarded =
                this.region(&op.regions[0], &e.get_all(&carried), &condition_types)?;
            this.stay_if(looping, forwarded.remove(0));
            e.set_all(&carried, &this.region(&op.regions[1], &forwarded, &carried_types)?);
            Ok(forwarded)
        })
    }
}
