//! Float arithmetic and the `math` dialect.

use super::Builder;
use super::types::{BOOL, I32, Ty};
use super::writer::{Val, list};
use crate::Feature::{self, *};

pub const PREDICATES: &[&str] = &[
    "olt", "oeq", "ogt", "oge", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
    "uno",
];

/// The `math` ops that need no guard: their names, their operands, and whether they are exact.
fn functions(feature: Feature) -> Option<(&'static [&'static str], usize, bool)> {
    Some(match feature {
        FloatAbs => (&["absf"], 1, true),
        Fma => (&["fma"], 3, true),
        FloorCeil => (&["floor", "ceil"], 1, true),
        Round => (&["round"], 1, true),
        RoundEven => (&["roundeven"], 1, true),
        Trunc => (&["trunc"], 1, true),
        Sqrt => (&["sqrt"], 1, true),
        Rsqrt => (&["rsqrt"], 1, false),
        Cbrt => (&["cbrt"], 1, false),
        ExpLog => (&["exp", "log"], 1, false),
        ExpLogBases => (&["exp2", "log2", "log10"], 1, false),
        ExpLogNearOne => (&["expm1", "log1p"], 1, false),
        SinCos => (&["sin", "cos"], 1, false),
        Tan => (&["tan"], 1, false),
        InverseTrigonometry => (&["asin", "acos", "atan"], 1, false),
        Atan2 => (&["atan2"], 2, false),
        Hyperbolic => (&["sinh", "cosh", "tanh"], 1, false),
        InverseHyperbolic => (&["asinh", "acosh", "atanh"], 1, false),
        Erf => (&["erf"], 1, false),
        Erfc => (&["erfc"], 1, false),
        FloatPower => (&["powf"], 2, false),
        _ => return None,
    })
}

impl Builder<'_> {
    pub fn float(&mut self, feature: Feature) -> Option<()> {
        let ty = self.value_type(Ty::is_float)?;
        match feature {
            FloatAdd if self.takes(FastMath) => self.fast_arithmetic(ty),
            FloatAdd => match self.choose.below(7) {
                0 | 1 => self.one_of("sum", &["addf"], ty),
                2 | 3 => self.one_of("difference", &["subf"], ty),
                4 | 5 => self.one_of("product", &["mulf"], ty),
                _ => {
                    let value = self.operand(ty);
                    self.compute("negated", ty, format!("arith.negf {value} : {ty}"));
                }
            },
            FloatDivision => self.one_of("quotient", &["divf"], ty),
            FloatRemainder => self.one_of("remainder", &["remf"], ty),
            FloatMinimum => self.one_of("extreme", &["minimumf", "maximumf"], ty),
            FloatMinNum => {
                let ([a, b], op) = (self.operands(ty), self.choose.pick(&["minnumf", "maxnumf"]));
                self.conclude("extreme", ty, false, format!("arith.{op} {a}, {b} : {ty}"));
            }
            FloatCompare => {
                let ([a, b], predicate) = (self.operands(ty), self.choose.pick(PREDICATES));
                self.compute(
                    "holds",
                    ty.holding(BOOL),
                    format!("arith.cmpf {predicate}, {a}, {b} : {ty}"),
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// A product and a sum, of numbers too small for an infinity or a NaN.
    fn fast_arithmetic(&mut self, ty: Ty) {
        let flags =
            self.choose.pick(&["nnan", "ninf", "nnan,ninf", "contract", "nsz", "reassoc", "fast"]);
        let mut operands = self.operands(ty);
        if !matches!(flags, "contract" | "nsz" | "reassoc") {
            operands = operands.map(|value| self.held_between(value, -100.0, 100.0));
        }
        let [a, b] = operands;
        let ops = [self.choose.pick(&["mulf", "addf"]), self.choose.pick(&["addf", "subf"])];
        let tail = format!("fastmath<{flags}> : {ty}");
        let first = self.define("partial", ty, format_args!("arith.{} {a}, {b} {tail}", ops[0]));
        let is_exact = flags.starts_with("nn") || flags == "ninf";
        self.conclude("fast", ty, is_exact, format!("arith.{} {first}, {a} {tail}", ops[1]));
    }

    pub fn math(&mut self, feature: Feature) -> Option<()> {
        let ty = self.value_type(Ty::is_float)?;
        let x = self.operand(ty);
        if let Some((ops, arity, is_exact)) = functions(feature) {
            let op = self.choose.pick(ops);
            let others: Vec<Val> = (1..arity).map(|_| self.other_than(x)).collect();
            let operands = list([x].iter().chain(&others));
            self.conclude(op, ty, is_exact, format!("math.{op} {operands} : {ty}"));
            return Some(());
        }
        match feature {
            CopySign => {
                let sign = self.other_than(x);
                let sign = self.without_nan(sign);
                self.compute("signed", ty, format!("math.copysign {x}, {sign} : {ty}"));
            }
            JointSinCos => {
                let (sine, cosine) = (self.fresh("sine", ty), self.fresh("cosine", ty));
                self.line(format_args!("{sine}, {cosine} = math.sincos {x} : {ty}"));
                self.observe_inexact(sine);
                self.observe_inexact(cosine);
            }
            FloatIntPower => {
                let counter = ty.holding(self.scalar_type(Ty::is_storable_int).unwrap_or(I32));
                // Beyond 16, the result may be anything.
                let exponent = if self.choose.one_in(3) {
                    let exponent = i64::from(self.choose.below(13)) - 4;
                    self.int(exponent, counter)
                } else {
                    let data = self.variable(counter);
                    let small = self.wrapped("small", data, 16);
                    self.binary_by("exponent", "subi", small, 5)
                };
                self.conclude(
                    "power",
                    ty,
                    false,
                    format!("math.fpowi {x}, {exponent} : {ty}, {counter}"),
                );
            }
            Clamp => {
                let bounds = self.choose.pick(&[[0.0, 1.0], [-2.5, 6.0], [3.0, 3.0]]);
                let [low, high] = bounds.map(|bound| self.real(bound, ty));
                self.conclude(
                    "clamped",
                    ty,
                    false,
                    format!("math.clampf {x} to [{low}, {high}] : {ty}"),
                );
            }
            _ => {
                let classes: &[_] = if feature == IsNormal {
                    &["isnormal"]
                } else {
                    &["isnan", "isinf", "isfinite"]
                };
                let op = self.choose.pick(classes);
                self.compute(op, ty.holding(BOOL), format!("math.{op} {x} : {ty}"));
            }
        }
        Some(())
    }

    fn other_than(&mut self, value: Val) -> Val {
        let other = self.operand(value.ty);
        if other == value { self.input(value.ty) } else { other }
    }
}
