//! Ops that combine the elements of vectors.

use super::Builder;
use super::types::{BOOL, Ty};
use super::writer::list;
use crate::Feature::{self, *};

/// The iterators and indexing maps of a contraction, and the axes of its three operands.
const CONTRACTIONS: &[(&str, [&str; 3])] = &[
    ("ijk", ["ik", "kj", "ij"]),
    ("ijk", ["ik", "jk", "ij"]),
    ("ijk", ["ki", "kj", "ji"]),
    ("ik", ["ik", "k", "i"]),
    ("ik", ["k", "ki", "i"]),
    ("k", ["k", "k", ""]),
];

impl Builder<'_> {
    pub fn vector_reduction(&mut self, feature: Feature) -> Option<()> {
        let ty =
            self.vector_type(Some(if feature == VectorReduction { 1 } else { 2 }), |_| true)?;
        let combiner = self.combiner(ty);
        let (kind, axis) = (combiner.kind, self.choose.below(2) as usize);
        // What is left of a matrix without that axis.
        let rest = ty.shaped(ty.shape().get(1 - axis..2 - axis).unwrap_or_default());
        let (result, op) = match feature {
            VectorContract => return self.contraction(ty),
            VectorOuterProduct => {
                let [a, b] = [0, 1].map(|at| self.summand(ty.shaped(&[ty.shape()[at]])));
                let tail = match self.choose.coin() {
                    true => format!(", {} {{kind = #vector.kind<{kind}>}}", self.summand(ty)),
                    false => String::new(),
                };
                (ty, format!("vector.outerproduct {a}, {b}{tail} : {}, {}", a.ty, b.ty))
            }
            VectorScan => {
                let (value, first) = (self.term(ty, combiner), self.term(rest, combiner));
                let (all, last) = (self.fresh("scanned", ty), self.fresh("total", rest));
                let how = format!("inclusive = {}, reduction_dim = {axis}", self.choose.coin());
                self.line(format_args!(
                    "{all}, {last} = vector.scan <{kind}>, {value}, {first} \
                     {{{how}}} : {ty}, {rest}"
                ));
                self.deliver(all, combiner.is_exact);
                self.deliver(last, combiner.is_exact);
                return Some(());
            }
            VectorReduction => {
                let (value, element) = (self.term(ty, combiner), ty.element());
                // Where a mask leaves nothing, only a first value says what the result is.
                let first = match self.allows(VectorMaskRegion) || self.choose.coin() {
                    true => format!(", {}", self.term(element, combiner)),
                    false => String::new(),
                };
                (
                    element,
                    format!("vector.reduction <{kind}>, {value}{first} : {ty} into {element}"),
                )
            }
            _ => {
                let (result, axes) = if self.choose.one_in(3) {
                    (ty.element(), "0, 1".into())
                } else {
                    (rest, axis.to_string())
                };
                let (value, first) = (self.term(ty, combiner), self.term(result, combiner));
                (
                    result,
                    format!(
                        "vector.multi_reduction <{kind}>, {value}, {first} [{axes}] : {ty} to {result}"
                    ),
                )
            }
        };
        let op = if feature != VectorOuterProduct && self.takes(VectorMaskRegion) {
            let mask = self.mask(ty.holding(BOOL));
            format!("vector.mask {mask} {{ {op} }} : {} -> {result}", mask.ty)
        } else {
            op
        };
        self.conclude("reduced", result, combiner.is_exact, op);
        Some(())
    }

    /// One whose sizes for `i` and `k` are those of `ty`.
    fn contraction(&mut self, ty: Ty) -> Option<()> {
        let (iterators, operands) = self.choose.pick(CONTRACTIONS);
        let sizes = [ty.shape()[0], self.vector_length().min(4), ty.shape()[1]];
        let shape = |axes: &str| {
            axes.bytes().map(|axis| sizes[usize::from(axis - b'i')]).collect::<Vec<_>>()
        };
        let is_wider = |other: Ty| {
            other.is_storable() && other.is_float() == ty.is_float() && other.width() > ty.width()
        };
        let sum =
            self.scalar_type(is_wider).filter(|_| self.choose.one_in(3)).unwrap_or(ty.element());
        let [a, b, c] = [(ty, 0), (ty, 1), (sum, 2)]
            .map(|(ty, at)| self.summand(ty.shaped(&shape(operands[at]))));
        let names = |axes: &str| list(axes.chars());
        let maps = operands
            .map(|axes| format!("affine_map<({}) -> ({})>", names(iterators), names(axes)))
            .join(", ");
        let kinds = iterators
            .chars()
            .map(|axis| if axis == 'k' { "\"reduction\"" } else { "\"parallel\"" });
        let how = format!("indexing_maps = [{maps}], iterator_types = [{}]", list(kinds));
        let op =
            format!("vector.contract {{{how}}} {a}, {b}, {c} : {}, {} into {}", a.ty, b.ty, c.ty);
        self.conclude("contracted", c.ty, !ty.is_float(), op);
        Some(())
    }
}
