//! Arithmetic and conversions.

use std::f64::consts::TAU;

use warpdiff_ir::{Attr, FloatKind, Op};

use super::immediate;
use crate::code::{Binary, Conversion, Math, Reg, Relations, Rounding, Ty, Unary};
use crate::mlir::Translated;
use crate::mlir::body::Body;

const BYTE: Ty = Ty::Int(8);

impl Body<'_, '_> {
    pub(super) fn rocdl_number(
        &mut self,
        op: &Op,
        name: &str,
        args: &[Reg],
    ) -> Translated<Vec<Reg>> {
        let first_of_word = 2 * u64::from(op.flag("wordSel"));
        Ok(match name {
            "fmed3" => {
                let count = args.len() / 3;
                (0..count).map(|at| self.median([0, 1, 2].map(|n| args[n * count + at]))).collect()
            }
            "cvt.pkrtz" => {
                let toward_zero = Conversion::FloatToFloat(Rounding::TowardZero);
                args.iter().map(|&arg| self.b.convert(toward_zero, arg, Ty::F16)).collect()
            }
            "cvt.f32.fp8" | "cvt.f32.bf8" => {
                let kind = self.byte_format(op)?;
                vec![self.decode_byte(args[0], immediate(op, "byteSel"), kind)]
            }
            "cvt.pk.f32.fp8" | "cvt.pk.f32.bf8" => {
                let kind = self.byte_format(op)?;
                [0, 1].map(|at| self.decode_byte(args[0], first_of_word + at, kind)).into()
            }
            "cvt.pk.fp8.f32" | "cvt.pk.bf8.f32" => {
                let (kind, b) = (self.byte_format(op)?, &mut self.b);
                let mut word =
                    b.binary_with(Binary::And, args[2], !(0xffff << (8 * first_of_word)));
                for (at, &value) in (first_of_word..).zip(&args[..2]) {
                    let byte = b.convert(Conversion::Encode(kind), value, BYTE);
                    let byte = b.resize(byte, Ty::I32, false);
                    let placed = b.binary_with(Binary::Shl, byte, 8 * at);
                    word = b.binary(Binary::Or, word, placed);
                }
                vec![word]
            }
            _ => match args.first().and_then(|&x| self.amdgcn_function(name, x)) {
                Some(result) => vec![result],
                None => return Err(self.unknown(op)),
            },
        })
    }

    /// The instructions' angles are in turns, and their logarithm is the binary one.
    pub(super) fn amdgcn_function(&mut self, name: &str, x: Reg) -> Option<Reg> {
        let (b, ty) = (&mut self.b, Some(x.ty()).filter(|ty| ty.is_float())?);
        let function = match name {
            "rcp" => {
                let one = b.constant(ty, ty.nearest(1.0));
                return Some(b.binary(Binary::Div, one, x));
            }
            "sin" | "cos" => {
                let nearest = Conversion::FloatToFloat(Rounding::NearestEven);
                let turns = b.convert(nearest, x, Ty::F64);
                let fraction = b.binary_with(Binary::Rem, turns, 1_f64.to_bits());
                let angle = b.binary_with(Binary::Mul, fraction, TAU.to_bits());
                let function = if name == "sin" { Math::Sin } else { Math::Cos };
                let result = b.unary(Unary::Math(function), angle);
                return Some(b.convert(nearest, result, ty));
            }
            "sqrt" => Unary::Sqrt,
            "exp2" => Unary::Math(Math::Exp2),
            "log" => Unary::Math(Math::Log2),
            "tanh" => Unary::Math(Math::Tanh),
            _ => return None,
        };
        Some(b.unary(function, x))
    }

    /// With a NaN it is the least of the numbers.
    fn median(&mut self, [x, y, z]: [Reg; 3]) -> Reg {
        let b = &mut self.b;
        let is_ascending = b.compare(Relations::LE, y, z);
        let (low, high) = (b.select(is_ascending, y, z), b.select(is_ascending, z, y));
        let capped = b.binary(Binary::MinNum, x, high);
        let [median, least] = [Binary::MaxNum, Binary::MinNum].map(|op| b.binary(op, capped, low));
        let [first, second] = [y, z].map(|other| b.compare(Relations::UNORDERED, x, other));
        let has_nan = b.binary(Binary::Or, first, second);
        b.select(has_nan, least, median)
    }

    fn decode_byte(&mut self, word: Reg, at: u64, kind: FloatKind) -> Reg {
        let shifted = self.b.binary_with(Binary::ShrU, word, 8 * at);
        let byte = self.b.resize(shifted, BYTE, false);
        self.b.convert(Conversion::Decode(kind), byte, Ty::F32)
    }

    /// The gfx94x chips have 8-bit floats of their own; later ones have OCP's. Only a
    /// `#rocdl.target` tells which the program is for.
    fn byte_format(&self, op: &Op) -> Translated<FloatKind> {
        let mut are_early = Vec::new();
        self.unit.module.root.walk(&mut |op| {
            let targets = op.array("targets").iter().filter_map(Attr::as_record);
            let chips = targets.filter_map(|target| target.fields.get("chip")?.as_str());
            are_early
                .extend(chips.filter_map(|chip| Some(chip.strip_prefix("gfx")?.starts_with("94"))));
        });
        are_early.dedup();
        match (&are_early[..], op.name.contains("fp8")) {
            ([true], true) => Ok(FloatKind::F8E4M3FNUZ),
            ([true], false) => Ok(FloatKind::F8E5M2FNUZ),
            ([false], true) => Ok(FloatKind::F8E4M3FN),
            ([false], false) => Ok(FloatKind::F8E5M2),
            _ => {
                let what = "without one chip to take the format from; add `--rocdl-attach-target`";
                Err(self.unit.unsupported(op, format!("`{}` {what}", op.name)))
            }
        }
    }
}
