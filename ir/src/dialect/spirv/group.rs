//! Ops in which invocations take part together: barriers, groups and cooperative matrices.

use super::enumerations::{
    GROUP_OPERATION, MATRIX_LAYOUT, MATRIX_OPERANDS, MEMORY_ACCESS, SCOPE, SEMANTICS,
};
use super::memory::ALIGNMENT;
use super::types::is_integer;
use super::{BOOL_LANES, FLOAT_LANES, FROM_TO, INT_LANES, INTEGER, LANES, POINTER, TYPED_PAIR};
use crate::definition::prelude::*;

const EXECUTION: Property = required("execution_scope", Kind::Enum(&SCOPE));
pub(super) const MEMORY_SCOPE: Property = required("memory_scope", Kind::Enum(&SCOPE));
const ORDER: Property = required("memory_semantics", Kind::Enum(&SEMANTICS));
const OPERATION: Property = required("group_operation", Kind::Enum(&GROUP_OPERATION));

const BALLOT: Rule = Rule::Such("a vector of four 32-bit integers", |ty| {
    ty.vector_shape() == [4] && is_integer(ty.element()) && ty.element().bit_width() == Some(32)
});
const MATRIX: Rule = Rule::Such("a `!spirv.coopmatrix`", |ty| ty.cooperative_shape().is_some());

const WHO: Piece = Prop("execution_scope");
const HOW: Piece = Sequence(&[WHO, Prop("group_operation"), Operands(0)]);

const SCOPED: OpDef = OpDef { results: &[One(same(In(0)))], properties: &[EXECUTION], ..OP };
const UNIFORM: OpDef =
    OpDef { properties: &[EXECUTION, OPERATION], syntax: &[HOW, OPERAND_TYPE], ..SCOPED };
const NON_UNIFORM: OpDef = OpDef {
    syntax: &[
        Sequence(&[HOW, Optional(&[Lit("cluster_size"), Glued("("), Operands(1), Lit(")")])]),
        Sequence(&[OPERAND_TYPE, Optional(&[COMMA, Types(In(1))]), ARROW, Types(Out(0))]),
    ],
    verify: |c| {
        let is_clustered = c.op.keyword("group_operation") == Some("ClusteredReduce");
        require!(c, !is_clustered || c.op.operands.len() == 2, "needs a cluster size");
        Ok(())
    },
    ..UNIFORM
};
const VOTE: OpDef =
    OpDef { operands: &[One(I1)], syntax: &[WHO, Operands(0), RESULT_TYPE], ..SCOPED };
const QUERY: OpDef =
    OpDef { syntax: &[WHO, Operands(0), OPERAND_TYPE, COMMA, Types(Out(0))], ..SCOPED };

const MATRIX_ACCESS: OpDef = OpDef {
    properties: &[
        required("matrix_layout", Kind::Enum(&MATRIX_LAYOUT)),
        optional("memory_operand", Kind::Enum(&MEMORY_ACCESS)),
        ALIGNMENT,
    ],
    has_custom_form: |op| op.attr("alignment").is_none() || op.attr("memory_operand").is_some(),
    ..OP
};
const LAYOUT: Piece = Sequence(&[
    Sequence(&[COMMA, Prop("matrix_layout"), Optional(&[COMMA, Prop("memory_operand")])]),
    Sequence(&[Optional(&[COMMA, Prop("alignment")]), Attributes, COLON]),
]);

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "ControlBarrier",
        properties: &[EXECUTION, MEMORY_SCOPE, ORDER],
        syntax: &[WHO, COMMA, Prop("memory_scope"), COMMA, Prop("memory_semantics"), Attributes],
        ..OP
    },
    OpDef {
        names: "MemoryBarrier",
        properties: &[MEMORY_SCOPE, ORDER],
        syntax: &[Prop("memory_scope"), COMMA, Prop("memory_semantics"), Attributes],
        ..OP
    },
    OpDef {
        names: "GroupIAdd KHR.GroupIMul GroupSMax GroupSMin GroupUMax GroupUMin",
        operands: &[One(INT_LANES)],
        ..UNIFORM
    },
    OpDef {
        names: "GroupFAdd KHR.GroupFMul GroupFMax GroupFMin",
        operands: &[One(FLOAT_LANES)],
        ..UNIFORM
    },
    OpDef {
        names: "GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMax GroupNonUniformSMin \
                GroupNonUniformUMax GroupNonUniformUMin GroupNonUniformBitwiseAnd \
                GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor",
        operands: &[One(INT_LANES), Maybe(INTEGER)],
        ..NON_UNIFORM
    },
    OpDef {
        names: "GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMax GroupNonUniformFMin",
        operands: &[One(FLOAT_LANES), Maybe(INTEGER)],
        ..NON_UNIFORM
    },
    OpDef {
        names: "GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor",
        operands: &[One(BOOL_LANES), Maybe(INTEGER)],
        ..NON_UNIFORM
    },
    OpDef {
        names: "GroupNonUniformBroadcast GroupNonUniformShuffle GroupNonUniformShuffleXor \
                GroupNonUniformShuffleUp GroupNonUniformShuffleDown",
        operands: &[One(LANES), One(INTEGER)],
        syntax: &[WHO, TYPED_PAIR],
        ..SCOPED
    },
    OpDef {
        names: "GroupBroadcast",
        operands: &[One(LANES), One(INT_LANES)],
        syntax: &[WHO, TYPED_PAIR],
        verify: |c| {
            require!(c, c.vector_shape(In(1)) <= &[3][..], "needs an id of at most 3 dimensions");
            Ok(())
        },
        ..SCOPED
    },
    OpDef {
        names: "GroupNonUniformQuadSwap",
        operands: &[One(LANES), One(INTEGER)],
        syntax: &[WHO, Operands(0), Operands(1), Attributes, COLON, EachType(0, 2)],
        ..SCOPED
    },
    OpDef {
        names: "GroupNonUniformRotateKHR",
        operands: &[One(LANES), One(INTEGER), Maybe(INTEGER)],
        syntax: &[
            Sequence(&[WHO, PAIR]),
            Optional(&[COMMA, Lit("cluster_size"), Glued("("), Operands(2), Lit(")")]),
            Sequence(&[Attributes, COLON, EachType(0, 2), Optional(&[COMMA, Types(In(2))])]),
            Sequence(&[ARROW, Types(Out(0))]),
        ],
        ..SCOPED
    },
    OpDef {
        names: "GroupNonUniformElect",
        results: &[One(I1)],
        syntax: &[WHO, RESULT_TYPE],
        ..SCOPED
    },
    OpDef { names: "GroupNonUniformAll GroupNonUniformAny", ..VOTE },
    OpDef { names: "GroupNonUniformBallot", results: &[One(BALLOT)], ..VOTE },
    OpDef {
        names: "KHR.SubgroupBallot",
        operands: &[One(I1)],
        results: &[One(BALLOT)],
        syntax: &[Operands(0), RESULT_TYPE],
        ..OP
    },
    OpDef {
        names: "GroupNonUniformAllEqual",
        operands: &[One(LANES)],
        results: &[One(I1)],
        ..QUERY
    },
    OpDef {
        names: "GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB",
        operands: &[One(BALLOT)],
        results: &[One(INTEGER)],
        ..QUERY
    },
    OpDef {
        names: "GroupNonUniformBallotBitCount",
        operands: &[One(BALLOT)],
        results: &[One(INTEGER)],
        syntax: &[HOW, FROM_TO],
        ..UNIFORM
    },
    OpDef {
        names: "KHR.CooperativeMatrixLoad",
        operands: &[One(POINTER), One(INTEGER)],
        results: &[One(MATRIX)],
        syntax: &[PAIR, LAYOUT, EachType(0, 2), ARROW, Types(Out(0))],
        ..MATRIX_ACCESS
    },
    OpDef {
        names: "KHR.CooperativeMatrixStore",
        operands: &[One(POINTER), One(MATRIX), One(INTEGER)],
        syntax: &[TRIPLE, LAYOUT, EachType(0, 3)],
        ..MATRIX_ACCESS
    },
    OpDef {
        names: "KHR.CooperativeMatrixMulAdd",
        operands: &[One(MATRIX), One(MATRIX), One(same(Out(0)))],
        results: &[One(MATRIX)],
        properties: &[optional("matrix_operands", Kind::Enum(&MATRIX_OPERANDS))],
        syntax: &[
            Sequence(&[TRIPLE, Optional(&[COMMA, Prop("matrix_operands")]), Attributes]),
            Sequence(&[COLON, EachType(0, 2), ARROW, Types(Out(0))]),
        ],
        verify: |c| {
            let [[rows, inner], b, sum] =
                [0, 1, 2].map(|at| c.ty(In(at)).cooperative_shape().unwrap_or_default());
            let fits = inner == b[0] && sum == [rows, b[1]];
            require!(c, fits, "needs matrices of the shapes MxK, KxN and MxN");
            Ok(())
        },
        ..OP
    },
    OpDef {
        names: "KHR.CooperativeMatrixLength",
        results: &[One(I32)],
        properties: &[required(
            "cooperative_matrix_type",
            Kind::Such("a `!spirv.coopmatrix`", |attr| {
                attr.as_type().and_then(Type::cooperative_shape).is_some()
            }),
        )],
        syntax: &[Attributes, COLON, Prop("cooperative_matrix_type")],
        ..OP
    },
];
