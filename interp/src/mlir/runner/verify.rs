//! The libraries' `verifyMemRef` functions, without what they write to stderr.

use warpdiff_ir::Op;

use crate::code::{Binary, Conversion, Reg, Relations, Ty, Unary, View};
use crate::mlir::Translated;
use crate::mlir::body::Body;

impl Body<'_, '_> {
    /// The number of elements that differ, or -1 if the shapes or the layouts do.
    pub(super) fn count_mismatches(
        &mut self,
        op: &Op,
        [actual, expected]: [Reg; 2],
        element: Ty,
    ) -> Translated<Reg> {
        let (count, end) = (self.b.reg(Ty::I64), self.b.block());
        let (unlike, rank) = (self.number(-1), self.described_rank(expected));
        self.b.assign(count, unlike);
        let go_on_if_equal = |body: &mut Self, a: Reg, b: Reg| {
            let (are_equal, next) = (body.b.compare(Relations::EQ, a, b), body.b.block());
            body.b.branch(are_equal, next, end);
            body.b.switch_to(next);
        };
        self.with_described(actual, element, |body, actual| {
            let own_rank = body.number(actual.sizes.len() as i64);
            go_on_if_equal(body, own_rank, rank);
            let expected = body.unpack(expected, actual.sizes.len(), element);
            let fields = actual.fields().zip(expected.fields()).skip(1);
            fields.for_each(|(a, b)| go_on_if_equal(body, a, b));
            body.count_elements(op, count, [&actual, &expected])
        })?;
        self.b.fall_into(end);
        Ok(count)
    }

    fn count_elements(&mut self, op: &Op, count: Reg, views: [&View<Reg>; 2]) -> Translated {
        let zero = self.number(0);
        self.b.assign(count, zero);
        self.for_each_index(op, views[0], &mut |body, indices| {
            let [actual, expected] =
                views.map(|it| body.b.load(it.element, body.address(it, indices)));
            let are_close = body.are_close(actual, expected);
            let differ = body.b.not(are_close);
            let step = body.b.resize(differ, Ty::I64, false);
            let more = body.b.binary(Binary::Add, count, step);
            body.b.assign(count, more);
            Ok(())
        })
    }

    /// The wide floats must be finite and within a relative error; all else has the same bits.
    fn are_close(&mut self, actual: Reg, expected: Reg) -> Reg {
        let ty = actual.ty();
        let tolerance = match ty {
            Ty::F32 => 1e-6,
            Ty::F64 => 1e-12,
            _ => {
                let bits = Ty::Int(ty.bits() as u8);
                let [a, b] =
                    [actual, expected].map(|it| self.b.convert(Conversion::Bitcast, it, bits));
                return self.b.compare(Relations::EQ, a, b);
            }
        };
        let is_finite = self.compare_magnitude(Relations::LT, expected, f64::INFINITY);
        let difference = self.b.binary(Binary::Sub, actual, expected);
        let [error, size] = [difference, expected].map(|it| self.b.unary(Unary::Abs, it));
        let allowed = self.b.binary_with(Binary::Mul, size, ty.nearest(tolerance));
        let is_within = self.b.compare(Relations::LE, error, allowed);
        self.b.binary(Binary::And, is_finite, is_within)
    }
}
