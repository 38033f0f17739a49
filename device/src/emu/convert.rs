//! `cvt`.

use warpdiff_interp::code::{Binary, Conversion, Reg, Relations, Rounding, Ty, Unary};
use warpdiff_interp::nvidia::float;

use super::decoder::Decoder;
use super::float::{Adjustments, required_rounding};
use super::function::Translator;
use super::problem::{Result, invalid};
use crate::ptx::Type;

impl<'a> Translator<'_, 'a> {
    pub fn convert(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        if op.flag("tf32") {
            return self.convert_to_tf32(op);
        }
        let to = op.ty("u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64 f16x2 bf16x2")?;
        let from = match to.packed {
            true => op.ty("f32")?,
            false => op.ty("u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64")?,
        };
        match (to.is_float(), from.is_float()) {
            (true, _) => self.convert_to_float(op, to, from),
            (false, true) => self.convert_float_to_integer(op, to, from),
            (false, false) => {
                let saturate = op.flag("sat");
                self.converted(op, to, from, |this, value| {
                    let value = if saturate { this.clamp(value, to, from) } else { value };
                    this.resize(value, to.element.bits(), from.is_signed())
                })
            }
        }
    }

    fn convert_to_tf32(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let rounding = match op.required("rna rn rz")? {
            "rna" => Rounding::NearestAway,
            "rn" => Rounding::NearestEven,
            _ => Rounding::TowardZero,
        };
        let (finite, relu, from) = (op.flag("satfinite"), op.flag("relu"), op.ty("f32")?);
        self.elementwise(op, from, |this, [value]| {
            let result = float::to_tf32(&mut this.code, value, rounding, finite);
            this.adjust(Adjustments { relu, ..Adjustments::default() }, result)
        })
    }

    /// A packed destination takes two sources, the first for its upper half.
    fn converted(
        &mut self,
        op: &Decoder<'a>,
        to: Type,
        from: Type,
        mut rule: impl FnMut(&mut Self, Reg) -> Reg,
    ) -> Result<()> {
        let operands = if to.packed { &op.operands::<3>()?[..] } else { op.operands::<2>()? };
        let mut results = Vec::new();
        for source in operands[1..].iter().rev() {
            let value = self.read_low(source, from.element)?;
            results.push(rule(self, value));
        }
        let result = self.pack(&results);
        self.write_extended(&operands[0], result, to)
    }

    /// Limits an integer of type `from` to the range of `to`.
    fn clamp(&mut self, mut value: Reg, to: Type, from: Type) -> Reg {
        let range = |ty: Type| {
            let least = if ty.is_signed() { -i128::from(ty.element.sign_bit()) } else { 0 };
            (least, least + i128::from(ty.element.mask()))
        };
        let ((least, greatest), (from_least, from_greatest)) = (range(to), range(from));
        if from_least < least {
            value = self.int_with(Binary::MaxS, value, least as u64);
        }
        if from_greatest > greatest {
            let min = if from.is_signed() { Binary::MinS } else { Binary::MinU };
            value = self.int_with(min, value, greatest as u64);
        }
        value
    }

    fn convert_float_to_integer(
        &mut self,
        op: &mut Decoder<'a>,
        to: Type,
        from: Type,
    ) -> Result<()> {
        let whole =
            integer_rounding(op).ok_or_else(|| invalid("an integer rounding is required"))?;
        let flush = op.flag("ftz") && from.element == Ty::F32;
        // It saturates with or without the modifier.
        op.flag("sat");
        let conversion = Conversion::FloatToInt { signed: to.is_signed() };
        self.converted(op, to, from, |this, value| {
            let value = this.flush_if(flush, value);
            let rounded = if whole == Unary::Trunc { value } else { this.code.unary(whole, value) };
            let result = this.code.convert(conversion, rounded, to.element);
            // A NaN gives zero, but only the top bit where either type has 64 bits.
            if from.element != Ty::F64 && to.element != Ty::I64 {
                return result;
            }
            let is_nan = this.code.compare(Relations::UNORDERED, value, value);
            this.replace_if(is_nan, to.element.sign_bit(), result)
        })
    }

    fn convert_to_float(&mut self, op: &mut Decoder<'a>, to: Type, from: Type) -> Result<()> {
        let finite = op.flag("satfinite");
        let mut adjustments = Adjustments::decode(op);
        // `.ftz` applies to single precision alone, on either side.
        let flush_source = adjustments.flush && from.element == Ty::F32;
        adjustments.flush &= to.element == Ty::F32;

        let same = to.element == from.element;
        let whole = if same { integer_rounding(op) } else { None };
        let conversion = if !from.is_float() {
            Conversion::IntToFloat { signed: from.is_signed(), rounding: required_rounding(op)? }
        } else if to.element.bits() < from.element.bits() {
            Conversion::FloatToFloat(required_rounding(op)?)
        } else {
            Conversion::FloatToFloat(op.rounding().unwrap_or(Rounding::NearestEven))
        };
        self.converted(op, to, from, |this, value| {
            let value = this.flush_if(flush_source, value);
            let mut result = match whole {
                Some(whole) => this.code.unary(whole, value),
                None if same => value,
                None => this.code.convert(conversion, value, to.element),
            };
            if finite {
                result = float::keep_finite(&mut this.code, result);
            }
            this.adjust(adjustments, result)
        })
    }
}

fn integer_rounding(op: &mut Decoder<'_>) -> Option<Unary> {
    op.optional("rni rzi rmi rpi").map(|name| match name {
        "rni" => Unary::RoundEven,
        "rzi" => Unary::Trunc,
        "rmi" => Unary::Floor,
        _ => Unary::Ceil,
    })
}
