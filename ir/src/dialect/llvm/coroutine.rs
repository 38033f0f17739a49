//! The intrinsics of coroutines, which `async` is lowered to.

use super::{INTEGER, POINTER};
use crate::definition::prelude::*;

const TOKEN: Rule = Rule::Such(
    "an `!llvm.token`",
    |ty| matches!(ty, Type::Opaque(text) if &**text == "!llvm.token"),
);

const CALL: OpDef = OpDef { syntax: &[AllOperands, Attributes, COLON, Signature], ..OP };

/// Gives the groups whose types the custom form leaves out.
const SUSPENSION: Directive = Directive {
    parse: |_, draft| {
        draft.spread_types(0, vec![Type::Opaque("!llvm.token".into()), Type::int(1)]);
        Ok(())
    },
    ..SILENT
};

pub(super) const OPS: &[OpDef] = &[
    OpDef { names: "mlir.none", results: &[One(TOKEN)], syntax: &[RESULT_TYPE], ..OP },
    OpDef {
        names: "intr.coro.id",
        operands: &[One(I32), One(POINTER), One(POINTER), One(POINTER)],
        results: &[One(TOKEN)],
        ..CALL
    },
    OpDef {
        names: "intr.coro.begin intr.coro.free",
        operands: &[One(TOKEN), One(POINTER)],
        results: &[One(POINTER)],
        ..CALL
    },
    OpDef { names: "intr.coro.save", operands: &[One(POINTER)], results: &[One(TOKEN)], ..CALL },
    OpDef {
        names: "intr.coro.end",
        operands: &[One(POINTER), One(I1), One(TOKEN)],
        results: &[One(I1)],
        ..CALL
    },
    OpDef {
        names: "intr.coro.size intr.coro.align",
        results: &[One(INTEGER)],
        syntax: &[RESULT_TYPE],
        ..OP
    },
    OpDef {
        names: "intr.coro.suspend",
        operands: &[One(TOKEN), One(I1)],
        results: &[One(Rule::Is(&Type::int(8)))],
        syntax: &[PAIR, RESULT_TYPE, Custom(&SUSPENSION)],
        ..OP
    },
    OpDef {
        names: "intr.coro.resume",
        operands: &[One(POINTER)],
        syntax: &[Operands(0), OPERAND_TYPE],
        ..OP
    },
];
