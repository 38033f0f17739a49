//! Atomics. Each statement has a buffer of its own, so all updates of a cell are of one kind.

use super::Builder;
use super::buffer::Buffer;
use super::types::Ty;
use super::writer::Val;
use crate::Feature::{self, *};

impl Builder<'_> {
    pub fn atomic_kind(&mut self, feature: Feature) -> &'static str {
        self.choose.pick(match feature {
            AtomicMultiply => &["muli"],
            AtomicAndOr => &["andi", "ori"],
            AtomicXor => &["xori"],
            AtomicSignedMinMax => &["mins", "maxs"],
            AtomicUnsignedMinMax => &["minu", "maxu"],
            AtomicAssign => &["assign"],
            AtomicFloatAdd => &["addf"],
            AtomicFloatMultiply => &["mulf"],
            AtomicMinimum => &["minimumf", "maximumf"],
            AtomicMinNum => &["minnumf", "maxnumf"],
            _ => &["addi"],
        })
    }

    pub fn atomic(&mut self, feature: Feature) -> Option<()> {
        let kind = self.atomic_kind(feature);
        let ty = self.scalar_type(match feature {
            AtomicAssign => Ty::is_storable,
            _ if kind.ends_with('f') => Ty::is_float,
            _ => Ty::is_storable_int,
        })?;
        let is_contended = feature != AtomicAssign && self.choose.coin();
        let (buffer, cell) = self.atomic_target(ty, is_contended);
        // What a counter hands out is compared as a multiset, which needs every ticket.
        let is_counter =
            is_contended && feature == AtomicAdd && !self.context.in_loop && self.choose.one_in(3);
        let value = if is_counter { self.int(1, ty) } else { self.summand(ty) };
        let old = match feature {
            GenericAtomic => self.generic_atomic(value, &buffer, cell, is_contended),
            _ => self.atomic_rmw(kind, value, &buffer, cell),
        };
        if is_counter || !is_contended {
            self.deliver(old, !is_contended && ty.is_int());
        }
        Some(())
    }

    /// A few cells for all workers, or one for each.
    pub fn atomic_target(&mut self, ty: Ty, is_contended: bool) -> (Buffer, Val) {
        if !is_contended {
            return (self.array("cells", ty, self.context.workers), self.worker());
        }
        // Whole words, since a narrow atomic may touch all of its own.
        let bins = self.choose.pick(&[4, 8, 16]);
        let bin = match self.choose.below(3) {
            0 => self.index(1),
            1 => self.index_below("bin", bins),
            _ => {
                let worker = self.worker();
                self.wrapped("bin", worker, bins)
            }
        };
        (self.array("bins", ty, bins), bin)
    }

    pub fn atomic_rmw(&mut self, kind: &str, value: Val, buffer: &Buffer, cell: Val) -> Val {
        let (element, ty) = (self.element(buffer, cell), value.ty);
        self.define(
            "old",
            ty,
            format_args!(
                "memref.atomic_rmw {kind} {value}, {element} : ({ty}, {}) -> {ty}",
                buffer.ty
            ),
        )
    }

    fn generic_atomic(
        &mut self,
        value: Val,
        buffer: &Buffer,
        cell: Val,
        must_commute: bool,
    ) -> Val {
        let (element, ty) = (self.element(buffer, cell), value.ty);
        let (old, current) = (self.fresh("old", ty), self.fresh("current", ty));
        self.text.open(format_args!("{old} = memref.generic_atomic_rmw {element} : {}", buffer.ty));
        self.text.label(format_args!("^update({current}: {ty})"));
        let next = if must_commute {
            let op = self.combiner(ty).op;
            self.binary("next", op, current, value)
        } else {
            self.formula([current, value])
        };
        self.line(format_args!("memref.atomic_yield {next} : {ty}"));
        self.text.close("");
        old
    }
}
