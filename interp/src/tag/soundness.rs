//! A set that lacks a legal result is a false alarm, so these tests search for one.

use fastrand::Rng;
use warpdiff_ir::Loc;

use super::{Context, Fold, Interval, Tag, Tagged, propagate};
use crate::code::{Binary, Compute, Conversion, Relations, Rounding, Slack, Ty, Unary};
use crate::scalar::evaluate;
use crate::scalar::float::Format;
use crate::world::Site;

const FLOATS: [Ty; 4] = [Ty::F16, Ty::BF16, Ty::F32, Ty::F64];
const CONTEXT: Context = Context {
    site: Site { loc: Loc { line: 1, column: 1 }, in_device_code: true },
    bitwise_poison: false,
    track_inexact: true,
};

/// A value, with other bits that its tag allows.
struct Sample {
    value: Tagged,
    members: Vec<u64>,
}

fn number(rng: &mut Rng, ty: Ty) -> u64 {
    let Format { precision, smallest_normal, largest } = Format::of(ty);
    let tiny = libm::ldexp(smallest_normal, 1 - precision);
    let edges = [0.0, 0.0, 1.0, tiny, smallest_normal, largest, f64::INFINITY, f64::NAN];
    let magnitude = match rng.u8(..4) {
        0 => rng.choice(edges).unwrap(),
        1 => ty.to_f64(rng.u64(..ty.sign_bit())),
        2 => f64::from(rng.u8(..8)) * std::f64::consts::FRAC_PI_2,
        _ => libm::ldexp(rng.f64(), rng.i32(-3..4)),
    };
    ty.nearest(if rng.bool() { magnitude } else { -magnitude })
}

fn sample(rng: &mut Rng, ty: Ty, bits: u64, is_exact: bool) -> Sample {
    let mut members = vec![bits];
    if !is_exact {
        let reach = 1 << rng.u32(..ty.bits() - 4);
        let near = bits.wrapping_add(rng.u64(..=reach)) & ty.mask();
        members.push(if rng.bool() { near } else { number(rng, ty) });
        members.extend((rng.u8(..8) == 0).then(|| ty.nearest(f64::NAN)));
    }
    let set = members.iter().map(|&bits| ty.to_f64(bits)).fold(Interval::empty(ty), Interval::with);
    if let Some((low, high)) = set.ends() {
        let inner = [low + rng.f64() * (high - low), low.midpoint(high), 0.0, -0.0, 1.0, -1.0];
        let next_to_ends = [low, high].map(|end| ty.nearest(end)).map(|end| [end ^ 1, end ^ 2]);
        let others = inner.map(|x| ty.nearest(x)).into_iter().chain(next_to_ends.concat());
        members.extend(others.filter(|&bits| set.contains(bits)));
    }
    if set.may_be_nan() {
        members.push(ty.nearest(f64::NAN) ^ ty.sign_bit());
    }
    Sample { value: Tagged { bits, tag: set.into_tag() }, members }
}

fn allows(value: Tagged, ty: Ty, bits: u64) -> bool {
    match value.tag {
        Tag::Exact => bits == value.bits || (ty.is_nan(bits) && ty.is_nan(value.bits)),
        Tag::Bounded(set) => set.contains(bits),
        Tag::Any | Tag::Drawn(_) | Tag::Poison(_) => true,
    }
}

fn apply(function: Compute, to: Ty, from: Ty, args: [Tagged; 3], context: Context) -> Tagged {
    let bits = evaluate(function, to, from, args.map(|arg| arg.bits));
    Tagged { bits, tag: propagate(function, to, from, &args, context) }
}

/// Each function of floats, with its arity and the type of its result.
fn functions(ty: Ty) -> Vec<(Compute, usize, Ty)> {
    use crate::code::{Binary::*, Math::*, Unary::*};
    let math = [
        Acos, Acosh, Asin, Asinh, Atan, Atanh, Cbrt, Cos, Cosh, Erf, Erfc, Exp, Exp2, Expm1, Log,
        Log10, Log1p, Log2, Rsqrt, Sin, Sinh, Tan, Tanh,
    ];
    let unary = [Neg, Abs, Sqrt, Floor, Ceil, Trunc, Round, RoundEven];
    let binary = [Add, Sub, Mul, Div, Rem, MinNum, MaxNum, Minimum, Maximum, CopySign, Pow, Atan2];
    let mut all = vec![(Compute::Fma(Rounding::NearestEven), 3, ty)];
    all.extend(math.map(Math).into_iter().chain(unary).map(|op| (Compute::Unary(op), 1, ty)));
    all.extend(binary.map(|op| (Compute::Binary(op), 2, ty)));
    for relations in [Relations::LT, Relations::EQ, Relations::GE.or(Relations::UNORDERED)] {
        all.push((Compute::Compare(relations), 2, Ty::BOOL));
    }
    let conversions = [
        (Conversion::Bitcast, Ty::Int(ty.bits() as u8)),
        (Conversion::FloatToInt { signed: true }, Ty::Int(8)),
        (Conversion::FloatToInt { signed: false }, Ty::I32),
        (Conversion::FloatToFloat(Rounding::NearestEven), Ty::F64),
        (Conversion::FloatToFloat(Rounding::Up), Ty::F16),
    ];
    all.extend(conversions.map(|(how, to)| (Compute::Convert(how), 1, to)));
    all
}

#[test]
fn a_result_allows_what_any_members_of_its_operands_give() {
    let mut rng = Rng::with_seed(1);
    for (ty, (function, arity, to)) in
        FLOATS.into_iter().flat_map(|ty| functions(ty).into_iter().map(move |it| (ty, it)))
    {
        let place = |at: usize| if at < arity { at } else { 0 };
        for _ in 0..1000 * arity * arity {
            let samples = [(); 3].map(|()| {
                let (bits, is_exact) = (number(&mut rng, ty), rng.u8(..3) == 0);
                sample(&mut rng, ty, bits, is_exact)
            });
            let args = [0, 1, 2].map(|at| samples[place(at)].value);
            let mut result = apply(function, to, ty, args, CONTEXT);
            // In `f64` the library's errors show, so it is not monotonic; the front end allows for them.
            if ty == Ty::F64 && matches!(function, Compute::Unary(Unary::Math(_))) {
                result = apply(Compute::Loosen(Slack::Ulps(2)), ty, ty, [result; 3], CONTEXT);
            }
            for _ in 0..8 {
                let members = samples.each_ref().map(|it| *rng.choice(&it.members).unwrap());
                let other = evaluate(function, to, ty, [0, 1, 2].map(|at| members[place(at)]));
                assert!(
                    allows(result, to, other),
                    "{function:?} of {members:x?} in {args:x?}: {result:x?}"
                );
            }
        }
    }
}

#[test]
fn slack_allows_that_many_neighbours() {
    let mut rng = Rng::with_seed(2);
    for ty in FLOATS.repeat(2000) {
        let (bits, ulps) = (number(&mut rng, ty), rng.u8(1..=16));
        let (format, value) = (Format::of(ty), ty.to_f64(bits));
        let result = apply(
            Compute::Loosen(Slack::Ulps(ulps.into())),
            ty,
            ty,
            [Tagged::exact(bits); 3],
            CONTEXT,
        );
        for direction in [-1.0, 1.0].into_iter().filter(|_| !value.is_nan()) {
            let moved =
                |ulps: u8| ty.nearest(value + direction * f64::from(ulps) * format.ulp(value));
            assert!(allows(result, ty, moved(ulps)), "{ty} {value} {ulps}");
            assert!(value.abs() > format.largest / 2.0 || !allows(result, ty, moved(ulps + 3)));
        }
    }
}

#[test]
fn a_sum_with_a_loosened_product_allows_the_fused_result() {
    let mut rng = Rng::with_seed(3);
    for ty in FLOATS.repeat(5000) {
        let [a, b, c] = [(); 3].map(|()| Tagged::exact(number(&mut rng, ty)));
        let product = apply(Compute::Binary(Binary::Mul), ty, ty, [a, b, a], CONTEXT);
        let c = if rng.bool() { c } else { Tagged::exact(product.bits ^ ty.sign_bit()) };
        let loose = apply(Compute::Loosen(Slack::Ulps(1)), ty, ty, [product; 3], CONTEXT);
        let sum = apply(Compute::Binary(Binary::Add), ty, ty, [loose, c, loose], CONTEXT);
        let fused = evaluate(Compute::Fma(Rounding::NearestEven), ty, ty, [a.bits, b.bits, c.bits]);
        assert!(allows(sum, ty, fused), "{ty} {a:x?} {b:x?} {c:x?}");
    }
}

fn fold(op: Binary, ty: Ty, mut terms: impl Iterator<Item = Tagged>) -> Tagged {
    let mut fold = Fold::new(op, ty, terms.next().unwrap(), CONTEXT);
    terms.for_each(|term| fold.add(term, CONTEXT));
    fold.result()
}

#[test]
fn a_fold_allows_every_order_and_bracketing() {
    use Binary::*;
    let mut rng = Rng::with_seed(4);
    let ops = [Add, Add, Add, Mul, Mul, Mul, MinNum, MaxNum, Minimum, Maximum];
    for ty in FLOATS.repeat(10_000) {
        let (op, count) =
            (rng.choice(ops).unwrap(), if rng.u8(..8) == 0 { 40 } else { rng.u8(2..6) });
        let (scale, all_exact) = (ty.to_f64(number(&mut rng, ty)), rng.bool());
        let (scale, kind) = (if rng.bool() { scale } else { 1.0 }, rng.u8(..3));
        let term = |_| {
            let bits = match kind {
                _ if rng.u8(..2 * count) == 0 => number(&mut rng, ty),
                0 => ty.nearest(scale * f64::from(rng.i8(-9..9))),
                1 => ty.nearest(scale * (0.5 + rng.f64())),
                _ => number(&mut rng, ty),
            };
            let is_exact = all_exact || rng.u8(..count) > 0;
            sample(&mut rng, ty, bits, is_exact)
        };
        let terms: Vec<_> = (0..count).map(term).collect();
        let result = fold(op, ty, terms.iter().map(|term| term.value));
        for _ in 0..8 {
            let chosen: Vec<_> = terms.iter().map(|it| *rng.choice(&it.members).unwrap()).collect();
            let mut left = chosen.clone();
            while left.len() > 1 {
                let [a, b] = [(); 2].map(|()| left.swap_remove(rng.usize(..left.len())));
                left.push(evaluate(Compute::Binary(op), ty, ty, [a, b, a]));
            }
            assert!(allows(result, ty, left[0]), "{op:?} {ty} {chosen:x?}: {left:x?}, {result:x?}");
        }
    }
}

#[test]
fn a_fold_does_not_allow_a_dropped_term() {
    let mut rng = Rng::with_seed(5);
    for (op, ty, count, whole) in [
        (Binary::Add, Ty::BF16, 8, false),
        (Binary::Add, Ty::F16, 32, false),
        (Binary::Add, Ty::F32, 1024, false),
        (Binary::Add, Ty::F64, 4096, false),
        (Binary::Add, Ty::BF16, 100, true),
        (Binary::Add, Ty::F16, 1000, true),
        (Binary::Mul, Ty::F16, 12, false),
        (Binary::Mul, Ty::F32, 64, false),
        (Binary::Mul, Ty::BF16, 120, true),
    ] {
        let term = |_| Tagged::exact(ty.nearest(if whole { 2.0 } else { 1.25 + rng.f64() / 4.0 }));
        let terms: Vec<_> = (0..count).map(term).collect();
        let [all, fewer] = [0, 1].map(|skip| fold(op, ty, terms.iter().copied().skip(skip)));
        assert!(!allows(all, ty, fewer.bits), "{op:?} of {count} {ty}: {all:?}");
    }
}

#[test]
fn bits_that_are_not_poison_do_not_depend_on_those_that_are() {
    use Binary::*;
    let (mut rng, context) = (Rng::with_seed(6), Context { bitwise_poison: true, ..CONTEXT });
    let poison = super::Poison::new(crate::code::Cause::Uninitialized, context.site);
    for ty in [Ty::Int(8), Ty::I32, Ty::I64].repeat(10_000) {
        let op = rng.choice([And, Or, Xor, Shl, ShrS, ShrU, Add, Sub, Mul, MinU]).unwrap();
        let mut bits = || (rng.u64(..) & ty.mask()).unbounded_shr(rng.u32(..ty.bits() * 3 / 2));
        let [(a, other_a), (b, other_b)] = [(); 2].map(|()| {
            let (value, unknown) = (bits(), bits() & bits());
            (Tagged { bits: value, tag: poison.only(unknown) }, value ^ (unknown & bits()))
        });
        let result = apply(Compute::Binary(op), ty, ty, [a, b, a], context);
        let changed = result.bits ^ evaluate(Compute::Binary(op), ty, ty, [other_a, other_b, 0]);
        assert_eq!(
            changed & !result.tag.poison().map_or(0, |it| it.bits),
            0,
            "{op:?} {a:x?} {b:x?}"
        );
    }
}
