//! NVIDIA's libdevice, by the names that follow `__nv_`.

use super::Function;
use super::float::{self, direct};
use crate::code::{Binary, Compute, Conversion, Relations, Rounding, Ty, Unary};

pub(super) fn function(name: &str) -> Option<Function> {
    Some(match name {
        "isnanf" => float::test("isnan", Ty::F32)?,
        "isinff" => float::test("isinf", Ty::F32)?,
        "finitef" => float::test("isfinite", Ty::F32)?,
        "signbitf" => float::test("signbit", Ty::F32)?,
        "isnand" | "isinfd" | "isfinited" | "signbitd" => {
            float::test(name.strip_suffix('d')?, Ty::F64)?
        }
        "powi" => float::integer_power(Ty::F64),
        "powif" => float::integer_power(Ty::F32),
        "saturatef" => Function::new(&[Ty::F32], Ty::F32, |b, args| {
            let positive = b.binary_with(Binary::MaxNum, args[0], 0);
            b.binary_with(Binary::MinNum, positive, Ty::F32.nearest(1.0))
        }),
        "roundeven" | "roundevenf" => return None,
        _ if let Some(name) = name.strip_prefix("fast_") => float::fast(name.strip_suffix('f')?)?,
        _ if let Some((from, to)) = name.split_once("_as_") => {
            let ((from, _), (to, _)) = (type_named(from)?, type_named(to)?);
            (from.bits() == to.bits() && from.is_float() != to.is_float()).then_some(())?;
            Function::new(&[from], to, move |b, args| b.convert(Conversion::Bitcast, args[0], to))
        }
        _ if let Some((name, mode)) = name.rsplit_once("_r") => rounded(name, mode)?,
        _ => integer(name).or_else(|| Function::of_c(name, float::of_c))?,
    })
}

/// A type, and whether it is signed.
fn type_named(name: &str) -> Option<(Ty, bool)> {
    Some(match name {
        "float" => (Ty::F32, true),
        "double" => (Ty::F64, true),
        "int" | "uint" => (Ty::I32, name == "int"),
        "ll" | "ull" | "longlong" => (Ty::I64, name != "ull"),
        _ => return None,
    })
}

/// The functions whose names end in a rounding mode.
fn rounded(name: &str, mode: &str) -> Option<Function> {
    let (rounding, to_whole) = match mode {
        "n" => (Rounding::NearestEven, Unary::RoundEven),
        "z" => (Rounding::TowardZero, Unary::Trunc),
        "d" => (Rounding::Down, Unary::Floor),
        "u" => (Rounding::Up, Unary::Ceil),
        _ => return None,
    };
    if let Some((from, to)) = name.split_once('2') {
        let ((from, signed), (to, to_signed)) = (type_named(from)?, type_named(to)?);
        let conversion = match (from, to) {
            (Ty::F64, Ty::F32) => Conversion::FloatToFloat(rounding),
            (Ty::Int(_), Ty::F32 | Ty::F64) => Conversion::IntToFloat { signed, rounding },
            (Ty::F32 | Ty::F64, Ty::Int(_)) => {
                return Some(float::to_integer(from, to_whole, to, to_signed));
            }
            _ => return None,
        };
        return Some(Function::new(&[from], to, move |b, args| b.convert(conversion, args[0], to)));
    }
    let (operation, ty) = match name {
        "fma" => return Some(direct(Compute::Fma(rounding), 3, Ty::F64)),
        "fmaf" | "fmaf_ieee" => return Some(direct(Compute::Fma(rounding), 3, Ty::F32)),
        _ if let Some(operation) = name.strip_prefix('f') => (operation, Ty::F32),
        _ => (name.strip_prefix('d')?, Ty::F64),
    };
    let op = match operation {
        "add" => Binary::Add,
        "sub" => Binary::Sub,
        "mul" => Binary::Mul,
        "div" => Binary::Div,
        "rcp" => return Some(float::reciprocal(ty, rounding)),
        "sqrt" if mode == "n" => return float::of_c(operation, ty),
        _ => return None,
    };
    Some(direct(Compute::Rounded(op, rounding), 2, ty))
}

fn integer(name: &str) -> Option<Function> {
    let ty = if name.contains("ll") || name.contains("64") { Ty::I64 } else { Ty::I32 };
    let binary = |op| direct(Compute::Binary(op), 2, ty);
    let count = |op| {
        Function::new(&[ty], Ty::I32, move |b, args| {
            let count = b.unary(op, args[0]);
            b.resize(count, Ty::I32, false)
        })
    };
    let signed = !name.starts_with('u');
    Some(match name {
        "min" | "llmin" => binary(Binary::MinS),
        "umin" | "ullmin" => binary(Binary::MinU),
        "max" | "llmax" => binary(Binary::MaxS),
        "umax" | "ullmax" => binary(Binary::MaxU),
        "mulhi" | "mul64hi" => binary(Binary::MulHighS),
        "umulhi" | "umul64hi" => binary(Binary::MulHighU),
        "clz" | "clzll" => count(Unary::LeadingZeros),
        "popc" | "popcll" => count(Unary::CountOnes),
        "brev" | "brevll" => direct(Compute::Unary(Unary::ReverseBits), 1, ty),
        "abs" | "llabs" => Function::new(&[ty], ty, move |b, args| {
            let zero = b.constant(ty, 0);
            let negated = b.binary(Binary::Sub, zero, args[0]);
            b.binary(Binary::MaxS, args[0], negated)
        }),
        "ffs" | "ffsll" => Function::new(&[ty], Ty::I32, |b, args| {
            let zeros = b.unary(Unary::TrailingZeros, args[0]);
            let position = b.binary_with(Binary::Add, zeros, 1);
            let is_zero = b.compare_with(Relations::EQ, args[0], 0);
            let position = b.select(is_zero, args[0], position);
            b.resize(position, Ty::I32, false)
        }),
        "mul24" | "umul24" => Function::new(&[ty; 2], ty, move |b, args| {
            let [x, y] = [args[0], args[1]].map(|arg| {
                let low = b.resize(arg, Ty::Int(24), false);
                b.resize(low, ty, signed)
            });
            b.binary(Binary::Mul, x, y)
        }),
        "hadd" | "uhadd" | "rhadd" | "urhadd" => {
            let carry = name.contains('r').into();
            Function::new(&[ty; 2], ty, move |b, args| {
                let [x, y] = [args[0], args[1]].map(|arg| b.resize(arg, Ty::I64, signed));
                let sum = b.binary(Binary::Add, x, y);
                let sum = b.binary_with(Binary::Add, sum, carry);
                let half = b.binary_with(Binary::ShrS, sum, 1);
                b.resize(half, ty, false)
            })
        }
        "sad" | "usad" => Function::new(&[ty; 3], ty, move |b, args| {
            let ends = [[Binary::MaxU, Binary::MinU], [Binary::MaxS, Binary::MinS]];
            let [high, low] = ends[usize::from(signed)].map(|end| b.binary(end, args[0], args[1]));
            let distance = b.binary(Binary::Sub, high, low);
            b.binary(Binary::Add, distance, args[2])
        }),
        _ => return None,
    })
}
