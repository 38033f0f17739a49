//! Conversions from and to the floats of 4 and 8 bits, which fill a register together.

use crate::FloatKind::{BF16, F4E2M1FN, F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F16, F32};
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

/// How many bits a vector has, if its floats are among those that have scaled conversions.
fn scalable_bits(ty: &Type) -> Option<i64> {
    match (ty.vector_shape(), ty.element()) {
        (&[count], Type::Float(kind @ (F4E2M1FN | F8E4M3FN | F8E5M2))) => {
            Some(count.saturating_mul(kind.width().into()))
        }
        _ => None,
    }
}

fn holds_wide(ty: &Type) -> bool {
    matches!(ty.element(), Type::Float(BF16 | F16 | F32))
}

/// An operand, or `undef` for none.
const fn or_undefined<const GROUP: usize>() -> Directive {
    Directive {
        parse: |p, draft| {
            if !p.eat("undef") {
                draft.operands[GROUP].push(p.operand()?);
            }
            Ok(())
        },
        print: |p, op| match optional_operand(op, GROUP) {
            [] => p.word("undef"),
            value => p.values(value),
        },
        shows: &[],
    }
}

/// An op with only one group that may be empty has no `operandSegmentSizes`.
fn optional_operand(op: &Op, group: usize) -> &[Value] {
    if op.attr("wordIndex").is_some() { op.segment(group) } else { &op.operands[group..] }
}

/// `into type`, if there is a vector to write into.
const EXISTING_TYPE: Directive = Directive {
    parse: |p, draft| if p.eat("into") { p.pieces(&[Types(In(2))], draft) } else { Ok(()) },
    print: |p, op| {
        if !optional_operand(op, 2).is_empty() {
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
        properties: &[required("index", Kind::Int(32))],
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
        properties: &[required("wordIndex", Kind::Int(32))],
        syntax: &[
            Sequence(&[Attributes, Operands(0), COMMA, Custom(&or_undefined::<1>()), Lit("into")]),
            Sequence(&[Custom(&or_undefined::<2>()), Glued("["), Lit("word"), Prop("wordIndex")]),
            Sequence(&[Lit("]"), COLON, Types(In(0)), Lit("to"), Types(Out(0))]),
            Custom(&EXISTING_TYPE),
        ],
        ..OP
    },
    OpDef {
        names: "scaled_ext_packed",
        operands: &[
            One(Rule::Such("up to 32 bits of small floats", |ty| {
                matches!(scalable_bits(ty), Some(..=32))
            })),
            One(FLOAT),
        ],
        results: &[One(Rule::Such("two floats", |ty| holds_wide(ty) && ty.vector_shape() == [2]))],
        properties: &[required("index", Kind::Int(32))],
        syntax: &[Attributes, Operands(0), SCALED],
        ..OP
    },
    OpDef {
        names: "packed_scaled_trunc",
        operands: &[
            One(Rule::Such("one or two floats", |ty| {
                holds_wide(ty) && matches!(ty.vector_shape(), [1 | 2])
            })),
            One(FLOAT),
            Maybe(same(Out(0))),
        ],
        results: &[One(Rule::Such("32 bits of small floats", |ty| scalable_bits(ty) == Some(32)))],
        properties: &[required("index", Kind::Int(32))],
        syntax: &[
            Sequence(&[Attributes, Operands(0), Lit("into"), Custom(&or_undefined::<2>())]),
            Sequence(&[SCALED, Custom(&EXISTING_TYPE)]),
        ],
        ..OP
    },
];

/// `[0], %scale : type to type`
const SCALED: Piece = Sequence(&[
    Sequence(&[Glued("["), Prop("index"), Lit("]"), COMMA, Operands(1)]),
    Sequence(&[COLON, Types(In(0)), Lit("to"), Types(Out(0))]),
]);
