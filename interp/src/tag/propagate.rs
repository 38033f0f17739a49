//! The tag of a pure function's result.

use super::poison::poisoned_bits;
use super::{Draw, Interval, Poison, Tag, Tagged};
use crate::code::{Binary, Compute, Conversion, Math, Slack, Ty, Unary};
use crate::scalar::{evaluate, float};
use crate::world::Site;

#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub site: Site,
    pub bitwise_poison: bool,
    pub track_inexact: bool,
}

impl Context {
    /// Machine code has only unknown bits. In MLIR, true poison takes a whole value with it.
    fn is_bitwise(self, poison: Poison) -> bool {
        self.bitwise_poison && (self.site.in_device_code || poison.cause.is_indeterminate())
    }
}

/// Whether exact operands can give an inexact result.
pub(crate) fn can_introduce_inexact(function: Compute, from: Ty) -> bool {
    match function {
        Compute::Loosen(_) => true,
        Compute::Binary(Binary::MinNum | Binary::MaxNum | Binary::CopySign)
        | Compute::Convert(Conversion::Bitcast) => from.is_float(),
        _ => false,
    }
}

pub(crate) fn propagate(
    function: Compute,
    to: Ty,
    from: Ty,
    args: &[Tagged; 3],
    context: Context,
) -> Tag {
    let [a, b, c] = args;
    match function {
        Compute::Freeze if a.tag.poison().is_some() => {
            if context.track_inexact {
                Tag::Any
            } else {
                Tag::Exact
            }
        }
        Compute::Move | Compute::Freeze => a.tag,
        Compute::Convert(Conversion::Resize | Conversion::ResizeSigned)
            if let Tag::Drawn(draw) = a.tag =>
        {
            let narrowest = draw.narrowest.unwrap_or(u8::MAX).min(from.bits().min(to.bits()) as u8);
            Tag::Drawn(Draw { ty: to, narrowest: Some(narrowest), ..draw })
        }
        Compute::Select => match a.tag {
            Tag::Exact => if a.bits != 0 { b } else { c }.tag,
            Tag::Poison(poison) if context.is_bitwise(poison) && b == c => b.tag,
            Tag::Poison(poison) => Tag::Poison(poison.spread()),
            _ => either(to, b, c),
        },
        Compute::PoisonIf(cause) => match b.tag {
            Tag::Exact if b.bits == 0 => a.tag,
            Tag::Exact if a.tag.poison().is_none() => Tag::Poison(Poison::new(cause, context.site)),
            _ => a.tag.mix(b.tag),
        },
        _ => match args.iter().find_map(|arg| arg.tag.poison()) {
            Some(poison) if context.is_bitwise(poison) => {
                poison.only(poisoned_bits(function, to, from, args))
            }
            Some(poison) => Tag::Poison(poison.spread()),
            None if !context.track_inexact => Tag::Exact,
            None if args.iter().all(|arg| arg.tag.is_exact())
                && !can_introduce_inexact(function, from) =>
            {
                Tag::Exact
            }
            None => of_floats(function, to, from, args).unwrap_or(Tag::Any),
        },
    }
}

/// The tag of a value that may be either of two.
fn either(ty: Ty, a: &Tagged, b: &Tagged) -> Tag {
    match a.interval(ty).zip(b.interval(ty)) {
        Some((a, b)) => a.join(b).into_tag(),
        None if a == b && a.tag.is_exact() => Tag::Exact,
        None => Tag::Any,
    }
}

/// `None` where intervals cannot say anything.
fn of_floats(function: Compute, to: Ty, from: Ty, args: &[Tagged; 3]) -> Option<Tag> {
    let [a, b, c] = [args[0].interval(from)?, args[1].interval(from)?, args[2].interval(from)?];
    let at =
        |values: [f64; 3]| evaluate(function, to, from, values.map(|v| float::narrow(from, v)));
    let image = |values| float::widen(to, at(values));
    let unary_span =
        || a.corners().map(|x| image([x; 3])).fold(Interval::empty(to), Interval::with);
    let span = || {
        let pairs = a.corners().flat_map(|x| b.corners().map(move |y| (x, y)));
        let corners = pairs.flat_map(|(x, y)| c.corners().map(move |z| [x, y, z]));
        corners.map(image).fold(Interval::empty(to), Interval::with)
    };
    // A NaN that arises at a corner, as from inf - inf, hides the results next to that corner.
    let smooth_span = || {
        let hides_results = |x: &Interval| x.touches_infinity() && !x.is_point();
        let zero_times_infinity = (a.touches_zero() && b.touches_infinity())
            || (a.touches_infinity() && b.touches_zero());
        let is_product = matches!(function, Compute::Binary(Binary::Mul) | Compute::Fma(_));
        let span = span();
        let doubtful = (is_product && zero_times_infinity)
            || (span.may_be_nan() && [a, b, c].iter().any(hides_results));
        (!doubtful).then_some(span)
    };

    let result = match function {
        Compute::Loosen(Slack::Ulps(ulps)) => a.widened(ulps),
        Compute::Loosen(Slack::EitherZero) => a.with_either_zero(),
        Compute::Compare(relations) => {
            let mut outcomes = a.relations_to(&b).map(|relation| relations.has(relation));
            let first = outcomes.next();
            return outcomes.all(|outcome| Some(outcome) == first).then_some(Tag::Exact);
        }
        Compute::Convert(Conversion::Bitcast) => {
            return (a.is_point() && !a.may_be_nan()).then_some(Tag::Exact);
        }
        Compute::Convert(Conversion::FloatToInt { .. } | Conversion::Encode(_)) => {
            let own = evaluate(function, to, from, [args[0].bits; 3]);
            return a.corners().all(|x| at([x; 3]) == own).then_some(Tag::Exact);
        }
        Compute::Convert(Conversion::FloatToFloat(_)) => unary_span(),
        Compute::Unary(op) => of_unary(op, a, unary_span())?,
        Compute::Binary(Binary::Div) if b.touches_zero() => return None,
        Compute::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Div)
        | Compute::Fma(_) => smooth_span()?,
        Compute::Binary(Binary::MinNum | Binary::MaxNum) => {
            let zeros_meet = a.touches_zero() && b.touches_zero() && !a.join(b).is_point();
            if zeros_meet { span().with_either_zero() } else { span() }
        }
        Compute::Binary(Binary::Minimum | Binary::Maximum) => span(),
        // The sign of a NaN is not fixed.
        Compute::Binary(Binary::CopySign) if a.is_point() && !b.may_be_nan() => span(),
        Compute::Binary(Binary::CopySign) if a.is_point() => {
            a.corners().fold(a, |set, value| set.with(-value))
        }
        Compute::Binary(Binary::CopySign) if !a.touches_zero() && !b.may_be_nan() => span(),
        _ => return None,
    };
    Some(result.into_tag())
}

/// `span` holds the results at the ends of `a`.
fn of_unary(op: Unary, a: Interval, span: Interval) -> Option<Interval> {
    let Some((low, high)) = a.ends().filter(|_| !a.is_point()) else { return Some(span) };
    let leaves_domain = [low, high].into_iter().any(|end| {
        let result = evaluate(Compute::Unary(op), a.ty, a.ty, [float::narrow(a.ty, end); 3]);
        float::is_nan(a.ty, result)
    });
    match op {
        _ if leaves_domain => None,
        Unary::Abs if a.touches_zero() => Some(span.with(0.0)),
        Unary::Math(Math::Cosh) if a.touches_zero() => Some(span.with(1.0)),
        Unary::Math(Math::Rsqrt) if a.touches_zero() => None,
        // Their slope is at most 1.
        Unary::Math(Math::Sin | Math::Cos) => {
            let (least, most) = span.ends()?;
            let reach = (high - low) / 2.0;
            let reached = [(least - reach).max(-1.0), (most + reach).min(1.0)];
            Some(span.join(Interval::between(a.ty, reached[0], reached[1])))
        }
        // Between two poles it rises; across one, within so short a range, it falls.
        Unary::Math(Math::Tan) => {
            (high - low < 1.0 && libm::tan(low) <= libm::tan(high)).then_some(span)
        }
        _ => Some(span),
    }
}
