//! Buffer descriptors, and the accesses through them.

use super::{ID, parse_short_type, print_short_type};
use crate::definition::prelude::*;
use crate::dialect::llvm::{DATA, POINTER, hint};
use crate::dialect::pointer_space;

const DESCRIPTOR: Group = One(Rule::From(In(0), |_| crate::LlvmType::Pointer { space: 8 }.into()));
const WORD: Group = One(I32);

const WRITE: OpDef = OpDef {
    operands: &[One(DATA), DESCRIPTOR, WORD, WORD, WORD],
    properties: &[hint("alias_scopes"), hint("noalias_scopes"), hint("tbaa")],
    syntax: &[AllOperands, OPERAND_TYPE],
    ..OP
};
const READ: OpDef = OpDef { results: &[One(DATA)], syntax: &[AllOperands, RESULT_TYPE], ..WRITE };
/// Its type is fixed, so any group that has a type will do to derive it from.
const LATER_DESCRIPTOR: Group =
    One(Rule::From(Out(0), |_| crate::LlvmType::Pointer { space: 8 }.into()));

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "make.buffer.rsrc",
        // MLIR 19 counts the records in an `i32`.
        operands: &[One(POINTER), One(Rule::Is(&Type::int(16))), One(ID), WORD],
        results: &[One(POINTER)],
        syntax: &[AllOperands, OPERAND_TYPE, Lit("to"), Custom(&DESCRIPTOR_TYPE)],
        verify: |c| {
            let fits = matches!(pointer_space(c.ty(Out(0))), Some(7..=9));
            require!(c, fits, "makes a pointer in the address space 7, 8 or 9");
            Ok(())
        },
        ..OP
    },
    OpDef { names: "raw.ptr.buffer.load", operands: &[LATER_DESCRIPTOR, WORD, WORD, WORD], ..READ },
    OpDef {
        names: "raw.ptr.buffer.store raw.ptr.buffer.atomic.fadd raw.ptr.buffer.atomic.fmax \
                raw.ptr.buffer.atomic.smax raw.ptr.buffer.atomic.umin",
        ..WRITE
    },
    OpDef {
        names: "raw.ptr.buffer.atomic.cmpswap",
        operands: &[One(same(Out(0))), One(same(Out(0))), LATER_DESCRIPTOR, WORD, WORD, WORD],
        ..READ
    },
];

const DESCRIPTOR_TYPE: Directive = Directive {
    parse: |p, draft| {
        draft.set_types(In(2), vec![Type::int(64)]);
        parse_short_type(p, draft, "llvm.ptr")
    },
    print: print_short_type,
    shows: &[],
};
