//! Conversions between `f32` and the 8-bit floats, four of which fill a register.

use crate::FloatKind::{F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F32};
use crate::definition::prelude::*;

const FLOAT: Rule = Rule::Is(&Type::Float(F32));

fn holds_bytes(ty: &Type) -> bool {
    matches!(lane(ty), Type::Float(F8E4M3FN | F8E4M3FNUZ | F8E5M2 | F8E5M2FNUZ))
        && !matches!(ty, Type::Tensor { .. })
}

const UP_TO_FOUR: Rule = Rule::Such("up to four 8-bit floats", |ty| {
    holds_bytes(ty) && matches!(ty.vector_shape(), [] | [1..=4])
});
const FOUR: Rule =
    Rule::Such("a vector of four 8-bit floats", |ty| holds_bytes(ty) && ty.vector_shape() == [4]);
const ONE_OR_TWO: Rule = Rule::Such("`f32` or `vector<2xf32>`", |ty| {
    [Type::Float(F32), Type::vector(&[2], &Type::Float(F32))].contains(ty)
});

/// An operand, or `undef` for none.
const fn or_undefined<const GROUP: usize>() -> Directive {
    Directive {
        parse: |p, draft| {
            if !p.eat("undef") {
                draft.operands[GROUP].push(p.operand()?);
            }
            Ok(())
        },
        print: |p, op| match op.segment(GROUP) {
            [] => p.word("undef"),
            value => p.values(value),
        },
        shows: &[],
    }
}

/// `into type`, if there is a vector to write into.
const EXISTING_TYPE: Directive = Directive {
    parse: |p, draft| if p.eat("into") { p.pieces(&[Types(In(2))], draft) } else { Ok(()) },
    print: |p, op| {
        if !op.segment(2).is_empty() {
            p.pieces(&[Lit("into"), Types(In(2))], op);
        }
    },
    shows: &[],
};

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "ext_packed_fp8",
        operands: &[One(UP_TO_FOUR)],
        results: &[One(ONE_OR_TWO)],
        properties: &[required("index", Kind::UpTo(3))],
        syntax: &[
            Sequence(&[Attributes, Operands(0), Glued("["), Prop("index"), Lit("]"), COLON]),
            Sequence(&[Types(In(0)), Lit("to"), Types(Out(0))]),
        ],
        ..OP
    },
    OpDef {
        names: "packed_trunc_2xfp8",
        operands: &[One(FLOAT), Maybe(FLOAT), Maybe(same(Out(0)))],
        results: &[One(FOUR)],
        properties: &[required("wordIndex", Kind::UpTo(1))],
        syntax: &[
            Sequence(&[Attributes, Operands(0), COMMA, Custom(&or_undefined::<1>()), Lit("into")]),
            Sequence(&[Custom(&or_undefined::<2>()), Glued("["), Lit("word"), Prop("wordIndex")]),
            Sequence(&[Lit("]"), COLON, Types(In(0)), Lit("to"), Types(Out(0))]),
            Custom(&EXISTING_TYPE),
        ],
        ..OP
    },
];
