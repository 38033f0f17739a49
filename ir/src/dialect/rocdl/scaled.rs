//! Conversions of two numbers from and to the floats of 4 and 8 bits, with a scale.

use super::numbers::F32;
use crate::FloatKind;
use crate::definition::prelude::*;

const TWO_FLOATS: Rule = Rule::Such("a vector of two `f16`, `bf16` or `f32`", |ty| {
    use FloatKind::{BF16, F16, F32};
    ty.vector_shape() == [2] && matches!(ty.element(), Type::Float(BF16 | F16 | F32))
});
const TWO_HALVES: Rule = Rule::From(In(2), |_| Type::vector(&[2], &Type::int(16)));
const FLOAT16_PAIR: Rule = Rule::From(In(2), |_| Type::vector(&[2], &Type::Float(FloatKind::F16)));
const BFLOAT16_PAIR: Rule =
    Rule::From(In(2), |_| Type::vector(&[2], &Type::Float(FloatKind::BF16)));

const RESULT: Piece = Sequence(&[COLON, Types(Out(0))]);
const EXTEND: OpDef = OpDef { operands: &[One(I32), One(F32)], results: &[One(TWO_FLOATS)], ..OP };

/// The old value is the first operand, but comes last in the custom form.
const INTO: Piece = Sequence(&[ARROW, Operands(0), Glued("[")]);
const HALF: Piece = Sequence(&[INTO, Prop("dstLoHiSel"), Lit("]"), RESULT]);
const BYTE: Piece = Sequence(&[INTO, Prop("dstSelIndex"), Lit("]"), RESULT]);

const TO_HALF: OpDef = OpDef {
    results: &[One(TWO_HALVES)],
    properties: &[required("dstLoHiSel", Kind::Bool)],
    syntax: &[Attributes, Each(1, 3), HALF],
    ..OP
};
const TO_BYTE: OpDef = OpDef {
    results: &[One(I32)],
    properties: &[required("dstSelIndex", Kind::Int(32))],
    syntax: &[Attributes, Each(1, 3), BYTE],
    ..OP
};

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "cvt.scalef32.pk.f32.fp8 cvt.scalef32.pk.f16.fp8 cvt.scalef32.pk.bf16.fp8 \
                cvt.scalef32.pk.f32.bf8 cvt.scalef32.pk.f16.bf8 cvt.scalef32.pk.bf16.bf8",
        properties: &[required("srcLoHiSel", Kind::Bool)],
        syntax: &[
            Sequence(&[Attributes, Operands(0), Glued("["), Prop("srcLoHiSel"), Lit("]")]),
            Sequence(&[COMMA, Operands(1), RESULT]),
        ],
        ..EXTEND
    },
    OpDef {
        names: "cvt.scalef32.pk.f32.fp4 cvt.scalef32.pk.f16.fp4 cvt.scalef32.pk.bf16.fp4",
        properties: &[required("srcSelIndex", Kind::Int(32))],
        syntax: &[
            Sequence(&[Attributes, Operands(0), Glued("["), Prop("srcSelIndex"), Lit("]")]),
            Sequence(&[COMMA, Operands(1), RESULT]),
        ],
        ..EXTEND
    },
    OpDef {
        names: "cvt.scalef32.pk.fp8.f32 cvt.scalef32.pk.bf8.f32",
        operands: &[One(TWO_HALVES), One(F32), One(F32), One(F32)],
        syntax: &[Attributes, Each(1, 4), HALF],
        ..TO_HALF
    },
    OpDef {
        names: "cvt.scalef32.pk.fp8.f16 cvt.scalef32.pk.bf8.f16",
        operands: &[One(TWO_HALVES), One(FLOAT16_PAIR), One(F32)],
        ..TO_HALF
    },
    OpDef {
        names: "cvt.scalef32.pk.fp8.bf16 cvt.scalef32.pk.bf8.bf16",
        operands: &[One(TWO_HALVES), One(BFLOAT16_PAIR), One(F32)],
        ..TO_HALF
    },
    OpDef {
        names: "cvt.scalef32.pk.fp4.f32",
        operands: &[One(I32), One(F32), One(F32), One(F32)],
        syntax: &[Attributes, Each(1, 4), BYTE],
        ..TO_BYTE
    },
    OpDef {
        names: "cvt.scalef32.pk.fp4.f16",
        operands: &[One(I32), One(FLOAT16_PAIR), One(F32)],
        ..TO_BYTE
    },
    OpDef {
        names: "cvt.scalef32.pk.fp4.bf16",
        operands: &[One(I32), One(BFLOAT16_PAIR), One(F32)],
        ..TO_BYTE
    },
];
