//! Arithmetic and conversions.

use crate::FloatKind;
use crate::definition::prelude::*;
use crate::dialect::llvm::FLOAT_LANES;

pub(super) const F32: Rule = Rule::Is(&Type::Float(FloatKind::F32));
const SCALAR: Rule = Rule::Such("`f16`, `bf16`, `f32` or `f64`", |ty| {
    use FloatKind::{BF16, F16, F32, F64};
    matches!(ty, Type::Float(F16 | BF16 | F32 | F64))
});
const WORD_SELECT: &[Property] = &[required("wordSel", Kind::Bool)];
const TO_RESULT: Piece = Sequence(&[Lit("]"), COLON, Types(Out(0))]);

const fn pair_of<const HALVES: bool>() -> Rule {
    Rule::From(In(0), |_| {
        Type::vector(&[2], &Type::Float(if HALVES { FloatKind::F16 } else { FloatKind::F32 }))
    })
}

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "cos exp exp2 log rcp sin sqrt tanh",
        operands: &[One(SCALAR)],
        results: &[One(same(In(0)))],
        syntax: &[Operands(0), Types(In(0)), Attributes, ARROW, Types(Out(0))],
        ..OP
    },
    OpDef {
        names: "fmed3",
        operands: &[One(same(Out(0))); 3],
        results: &[One(FLOAT_LANES)],
        syntax: &[TRIPLE, RESULT_TYPE],
        ..OP
    },
    OpDef {
        names: "cvt.pkrtz",
        operands: &[One(F32); 2],
        results: &[One(pair_of::<true>())],
        syntax: &[Attributes, PAIR, COLON, Types(Out(0))],
        ..OP
    },
    OpDef {
        names: "cvt.f32.fp8 cvt.f32.bf8",
        operands: &[One(I32)],
        results: &[One(F32)],
        properties: &[required("byteSel", Kind::Int(32))],
        syntax: &[Attributes, Operands(0), Glued("["), Prop("byteSel"), TO_RESULT],
        ..OP
    },
    OpDef {
        names: "cvt.pk.f32.fp8 cvt.pk.f32.bf8",
        operands: &[One(I32)],
        results: &[One(pair_of::<false>())],
        properties: WORD_SELECT,
        syntax: &[Attributes, Operands(0), Glued("["), Prop("wordSel"), TO_RESULT],
        ..OP
    },
    OpDef {
        names: "cvt.pk.fp8.f32 cvt.pk.bf8.f32",
        operands: &[One(F32), One(F32), One(I32)],
        results: &[One(I32)],
        properties: WORD_SELECT,
        syntax: &[Attributes, PAIR, ARROW, Operands(2), Glued("["), Prop("wordSel"), TO_RESULT],
        ..OP
    },
];
