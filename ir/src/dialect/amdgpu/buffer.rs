//! The buffer ops, and the barrier for workgroup memory.

use crate::definition::prelude::*;
use crate::dialect::memref::verify_indices;
use crate::{FloatKind, MemorySpace};

const PROPERTIES: &[Property] = &[
    defaulted("boundsCheck", Kind::Bool, || Attr::bool(true)),
    optional("indexOffset", Kind::Int(32)),
];

const BUFFER: Group = One(Rule::Such("a ranked memref in global memory", |ty| {
    ty.as_memref().is_some_and(|memref| memref.memory_space() == Some(MemorySpace::Global))
}));

const ADDABLE: Rule = Rule::Such("`f32`, `vector<2xf16>` or `vector<2xbf16>`", |ty| {
    let half = matches!(ty.element(), Type::Float(FloatKind::F16 | FloatKind::BF16));
    *ty == Type::Float(FloatKind::F32) || (half && ty.vector_shape() == [2])
});
const COMPARABLE: Rule =
    Rule::Such("`f32` or `f64`", |ty| matches!(ty, Type::Float(FloatKind::F32 | FloatKind::F64)));

/// `%buffer[%i] sgprOffset %s :`, from three groups that start at `BUFFER`.
struct Address<const BUFFER: usize>;

impl<const BUFFER: usize> Address<BUFFER> {
    const VALUES: Piece = Sequence(&[
        Sequence(&[Operands(BUFFER), Glued("["), Operands(BUFFER + 1), Lit("]")]),
        Sequence(&[Optional(&[Lit("sgprOffset"), Operands(BUFFER + 2)]), COLON]),
    ]);
    const TYPES: Piece = Sequence(&[Types(In(BUFFER)), Optional(&[COMMA, Types(In(BUFFER + 1))])]);
}

const STORE: OpDef = OpDef {
    operands: &[One(ANY), BUFFER, Many(I32), Maybe(I32)],
    properties: PROPERTIES,
    syntax: &[
        Sequence(&[Attributes, Operands(0), ARROW, Address::<1>::VALUES]),
        Sequence(&[Types(In(0)), ARROW, Address::<1>::TYPES]),
    ],
    verify: |c| verify_access(c, 1, c.ty(In(0))),
    ..OP
};

/// The custom form of an atomic always has a type for its indices.
const ATOMIC: OpDef = OpDef { has_custom_form: |op| !op.segment(2).is_empty(), ..STORE };

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "raw_buffer_load",
        operands: &[BUFFER, Many(I32), Maybe(I32)],
        results: &[One(ANY)],
        syntax: &[Attributes, Address::<0>::VALUES, Address::<0>::TYPES, ARROW, Types(Out(0))],
        verify: |c| verify_access(c, 0, c.ty(Out(0))),
        ..STORE
    },
    OpDef { names: "raw_buffer_store", ..STORE },
    OpDef {
        names: "raw_buffer_atomic_fadd",
        operands: &[One(ADDABLE), BUFFER, Many(I32), Maybe(I32)],
        ..ATOMIC
    },
    OpDef {
        names: "raw_buffer_atomic_fmax",
        operands: &[One(COMPARABLE), BUFFER, Many(I32), Maybe(I32)],
        ..ATOMIC
    },
    OpDef {
        names: "raw_buffer_atomic_smax raw_buffer_atomic_umin",
        operands: &[One(I32), BUFFER, Many(I32), Maybe(I32)],
        verify: |c| verify_indices(c, 1),
        ..ATOMIC
    },
    OpDef {
        names: "raw_buffer_atomic_cmpswap",
        operands: &[One(same(Out(0))), One(same(Out(0))), BUFFER, Many(I32), Maybe(I32)],
        results: &[One(ANY)],
        syntax: &[
            Sequence(&[Attributes, PAIR, ARROW, Address::<2>::VALUES]),
            Sequence(&[Types(Out(0)), ARROW, Address::<2>::TYPES]),
        ],
        has_custom_form: |op| !op.segment(3).is_empty(),
        verify: |c| verify_access(c, 2, c.ty(Out(0))),
        ..STORE
    },
    OpDef { names: "lds_barrier", ..OP },
];

fn verify_access(c: &Check, buffer: usize, value: &Type) -> Result {
    let memref = c.ty(In(buffer));
    require!(c, value.element() == memref.element(), "cannot keep `{value}` in `{memref}`");
    verify_indices(c, buffer)
}
