//! Pure functions over arrays of lanes.
//!
//! The common pairs of function and type get a loop in which both are constants, so that the
//! compiler folds the scalar code's matches away and vectorises what is left. The rest share a loop
//! that decides per lane.

use multiversion::multiversion;

use super::{compare, convert, evaluate, float, int, select};
use crate::code::{Binary, Compute, Conversion, Relations, Rounding, Ty};

/// What holds one lane of a register.
pub(crate) trait Word: Copy + Default + PartialEq + Into<u64> {
    const BYTES: usize = size_of::<Self>();
    fn truncate(bits: u64) -> Self;
    fn from_bytes(bytes: &[u8]) -> Self;
    fn to_bytes(self, bytes: &mut [u8]);
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|at| bytes[at]))
            }

            #[inline(always)]
            fn to_bytes(self, bytes: &mut [u8]) {
                bytes[..Self::BYTES].copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
words!(u8, u16, u32, u64);

#[derive(Clone, Copy)]
pub(crate) enum Lanes<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

pub(crate) enum LanesMut<'a> {
    Narrow(&'a mut [u32]),
    Wide(&'a mut [u64]),
}

impl Lanes<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u64 {
        match self {
            Self::Narrow(lanes) => lanes[lane].into(),
            Self::Wide(lanes) => lanes[lane],
        }
    }
}

impl LanesMut<'_> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bits: u64) {
        match self {
            Self::Narrow(lanes) => lanes[lane] = bits as u32,
            Self::Wide(lanes) => lanes[lane] = bits,
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Narrow(lanes) => lanes.len(),
            Self::Wide(lanes) => lanes.len(),
        }
    }
}

/// Sets each lane of `$out` to `$value`, with the names bound to the lanes of `$args`. A closure would
/// not always be inlined into the function that is compiled for the processor.
macro_rules! map {
    ($out:expr, $args:expr, |$a:pat_param, $b:pat_param, $c:pat_param| $value:expr) => {{
        let (out, (a, b, c)) = (&mut **$out, $args);
        let (a, b, c) = (&a[..out.len()], &b[..out.len()], &c[..out.len()]);
        for lane in 0..out.len() {
            let [$a, $b, $c]: [u64; 3] = [a[lane].into(), b[lane].into(), c[lane].into()];
            out[lane] = Word::truncate($value);
        }
    }};
}

/// Returns from the caller after `$body`, if `$value` equals one of the listed constants; `$name`
/// is that constant in the body.
macro_rules! specialise {
    ($name:ident = $value:ident in [$($constant:expr),*] => $body:expr) => {{$(
        if $value == $constant {
            let $name = $constant;
            return $body;
        }
    )*}};
}

/// The loops for operands and a result of one type.
macro_rules! arithmetic {
    ($function:ident, $ty:ident, $out:ident, $args:ident, $int:expr, $float:expr) => {{
        use Binary::*;
        match $function {
            Compute::Binary(op) if $ty == $int => specialise!(
                op = op in [Add, Sub, Mul, And, Or, Xor, Shl, ShrS, ShrU, MinS, MinU, MaxS, MaxU]
                    => map!($out, $args, |a, b, _| int::binary(op, $int, a, b))
            ),
            Compute::Binary(op) if $ty == $float => specialise!(
                op = op in [Add, Sub, Mul, Div]
                    => map!($out, $args, |a, b, _| float::binary(op, $float, a, b))
            ),
            Compute::Binary(op) if !$ty.is_float() => specialise!(
                op = op in [Add, And, Or, Xor] => map!($out, $args, |a, b, _| int::binary(op, $int, a, b) & $ty.mask())
            ),
            Compute::Fma(Rounding::NearestEven) if $ty == $float => {
                return map!($out, $args, |a, b, c| float::fma($float, a, b, c));
            }
            Compute::Move | Compute::Freeze | Compute::PoisonIf(_) | Compute::Loosen(_) => {
                return $out.copy_from_slice($args.0);
            }
            _ => {}
        }
    }};
}

macro_rules! comparisons {
    ($relations:ident, $from:ident, $out:ident, $args:ident, $int:expr, $float:expr) => {{
        use Relations as R;
        if $from == $int {
            specialise!(
                relations = $relations in [
                    R::EQ, R::NE, R::LT, R::LE, R::GT, R::GE,
                    R::LT.signed(), R::LE.signed(), R::GT.signed(), R::GE.signed()
                ] => map!($out, $args, |a, b, _| compare(relations, $int, a, b))
            )
        } else if $from == $float {
            return map!($out, $args, |a, b, _| compare($relations, $float, a, b));
        }
    }};
}

/// All slices have one length.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2"))]
pub(crate) fn evaluate_lanes(
    function: Compute,
    to: Ty,
    from: Ty,
    mut out: LanesMut<'_>,
    args: [Lanes<'_>; 3],
) {
    use Conversion::{FloatToInt, IntToFloat, Resize, ResizeSigned};
    use Lanes::{Narrow, Wide};
    const NEAREST: Rounding = Rounding::NearestEven;

    match (function, &mut out, args) {
        (Compute::Select, LanesMut::Narrow(out), [Narrow(a), Narrow(b), Narrow(c)]) => {
            return map!(out, (a, b, c), |a, b, c| select(a, b, c));
        }
        (Compute::Select, LanesMut::Wide(out), [Narrow(a), Wide(b), Wide(c)]) => {
            return map!(out, (a, b, c), |a, b, c| select(a, b, c));
        }
        (Compute::Compare(relations), LanesMut::Narrow(out), [Narrow(a), Narrow(b), _]) => {
            let args = (a, b, b);
            comparisons!(relations, from, out, args, Ty::I32, Ty::F32);
        }
        (Compute::Compare(relations), LanesMut::Narrow(out), [Wide(a), Wide(b), _]) => {
            let args = (a, b, b);
            comparisons!(relations, from, out, args, Ty::I64, Ty::F64);
        }
        (Compute::Convert(how), LanesMut::Narrow(out), [Wide(a), ..]) => specialise!(
            how = how in [Resize] => map!(out, (a, a, a), |a, _, _| convert(how, to, from, a))
        ),
        (Compute::Convert(how), LanesMut::Wide(out), [Narrow(a), ..]) => specialise!(
            how = how in [Resize, ResizeSigned]
                => map!(out, (a, a, a), |a, _, _| convert(how, to, from, a))
        ),
        (Compute::Convert(how), LanesMut::Narrow(out), [Narrow(a), ..]) => match (to, from) {
            (Ty::F32, Ty::I32) => specialise!(
                how = how in [
                    IntToFloat { signed: true, rounding: NEAREST },
                    IntToFloat { signed: false, rounding: NEAREST }
                ] => map!(out, (a, a, a), |a, _, _| convert(how, Ty::F32, Ty::I32, a))
            ),
            (Ty::I32, Ty::F32) => specialise!(
                how = how in [FloatToInt { signed: true }]
                    => map!(out, (a, a, a), |a, _, _| convert(how, Ty::I32, Ty::F32, a))
            ),
            _ => specialise!(
                how = how in [Resize, ResizeSigned]
                    => map!(out, (a, a, a), |a, _, _| convert(how, to, from, a))
            ),
        },
        (_, LanesMut::Narrow(out), [Narrow(a), Narrow(b), Narrow(c)]) => {
            let args = (a, b, c);
            arithmetic!(function, to, out, args, Ty::I32, Ty::F32);
        }
        (_, LanesMut::Wide(out), [Wide(a), Wide(b), Wide(c)]) => {
            let args = (a, b, c);
            arithmetic!(function, to, out, args, Ty::I64, Ty::F64);
        }
        _ => {}
    }
    for lane in 0..out.len() {
        out.set(lane, evaluate(function, to, from, args.map(|arg| arg.get(lane))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(ty: Ty) -> Vec<u64> {
        let small = [0, 1, 2, 7, 31, 32, 33, 63, 64, 0x4b80_0001, 0x3ff8_0000_3fc0_0000];
        let large = [ty.sign_bit(), ty.sign_bit() - 1, ty.mask(), 0x7ff0_0000_7f80_0000];
        small.into_iter().chain(large).map(|bits| bits & ty.mask()).collect()
    }

    fn assert_loop_matches_scalar(function: Compute, to: Ty, from: Ty) {
        let edges = edges(from);
        let a: Vec<u64> = edges.iter().flat_map(|&a| edges.iter().map(move |_| a)).collect();
        let b = edges.repeat(edges.len());
        let narrow = |wide: &[u64]| wide.iter().map(|&bits| bits as u32).collect::<Vec<_>>();
        let (narrow_a, narrow_b) = (narrow(&a), narrow(&b));
        let args = match from.is_wide() {
            true => [&a, &b, &a].map(|lanes| Lanes::Wide(lanes)),
            false => [&narrow_a, &narrow_b, &narrow_a].map(|lanes| Lanes::Narrow(lanes)),
        };
        let (mut wide_out, mut narrow_out) = (a.clone(), narrow_a.clone());
        let out = match to.is_wide() {
            true => LanesMut::Wide(&mut wide_out),
            false => LanesMut::Narrow(&mut narrow_out),
        };
        evaluate_lanes(function, to, from, out, args);
        for lane in 0..a.len() {
            let got = if to.is_wide() { wide_out[lane] } else { narrow_out[lane].into() };
            let want = evaluate(function, to, from, [a[lane], b[lane], a[lane]]);
            let both_nan = float::is_nan(to, got) && float::is_nan(to, want);
            assert!(got == want || both_nan, "{function:?} {from} {:x} {:x}", a[lane], b[lane]);
        }
    }

    #[test]
    fn specialised_loops_agree_with_the_scalar_code() {
        use Binary::*;
        let ints = [1, 8, 13, 32, 40, 64].map(Ty::Int);
        for ty in ints {
            for op in [Add, Sub, Mul, And, Or, Xor, Shl, ShrS, ShrU, MinS, MinU, MaxS, MaxU] {
                assert_loop_matches_scalar(Compute::Binary(op), ty, ty);
            }
            for relations in [Relations::EQ, Relations::LT, Relations::GE.signed()] {
                assert_loop_matches_scalar(Compute::Compare(relations), Ty::BOOL, ty);
            }
            for (to, how) in
                ints.into_iter().zip([Conversion::Resize, Conversion::ResizeSigned].repeat(3))
            {
                assert_loop_matches_scalar(Compute::Convert(how), to, ty);
            }
        }
        for ty in [Ty::F16, Ty::F32, Ty::F64] {
            for op in [Add, Sub, Mul, Div] {
                assert_loop_matches_scalar(Compute::Binary(op), ty, ty);
            }
            assert_loop_matches_scalar(Compute::Fma(Rounding::NearestEven), ty, ty);
            let to_int = Compute::Convert(Conversion::FloatToInt { signed: true });
            assert_loop_matches_scalar(to_int, Ty::I32, ty);
        }
    }
}
