//! Branches, structured control flow and calls.

use super::enumerations::{LOOP_CONTROL, SELECTION_CONTROL};
use super::{I32_ARRAY, INTEGER};
use crate::definition::prelude::*;
use crate::dialect::cf;
use crate::dialect::func::function::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use crate::dialect::func::{CALL_SYNTAX, YIELD, verify_call};

const CONSTRUCT: OpDef = OpDef {
    results: &[Many(ANY)],
    regions: &[Body::Blocks],
    syntax: &[Custom(&CONTROL), Optional(&[ARROW, Types(Out(0))]), Region(0)],
    has_custom_form: |op| op.attributes.is_empty(),
    verify: verify_construct,
    ..OP
};
const RETURN: OpDef = OpDef { terminator: true, verify: verify_return, ..OP };

pub(super) const OPS: &[OpDef] = &[
    OpDef { names: "Branch", ..cf::BRANCH },
    OpDef {
        names: "BranchConditional",
        properties: &[optional("branch_weights", I32_ARRAY)],
        syntax: &[Operands(0), Custom(&WEIGHTS), COMMA, Successor(0, 1), COMMA, Successor(1, 2)],
        has_custom_form: |op| op.attributes.is_empty(),
        ..cf::CONDITIONAL_BRANCH
    },
    OpDef {
        names: "Switch",
        operands: &[One(INTEGER), Many(ANY), Many(ANY)],
        properties: &[
            optional("literals", cf::CASE_VALUES),
            required("case_operand_segments", Kind::Ints(32)),
        ],
        ..cf::SWITCH
    },
    OpDef {
        names: "mlir.selection",
        properties: &[required("selection_control", Kind::Enum(&SELECTION_CONTROL))],
        ..CONSTRUCT
    },
    OpDef {
        names: "mlir.loop",
        properties: &[required("loop_control", Kind::Enum(&LOOP_CONTROL))],
        ..CONSTRUCT
    },
    OpDef { names: "mlir.merge", parents: &["spirv.mlir.selection", "spirv.mlir.loop"], ..YIELD },
    OpDef { names: "Unreachable", terminator: true, ..OP },
    OpDef { names: "Return", ..RETURN },
    OpDef {
        names: "ReturnValue",
        operands: &[One(ANY)],
        syntax: &[Operands(0), OPERAND_TYPE],
        ..RETURN
    },
    OpDef {
        names: "FunctionCall",
        operands: &[Many(ANY)],
        results: &[Maybe(ANY)],
        properties: &[required("callee", Kind::FlatSymbol), ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES],
        syntax: CALL_SYNTAX,
        verify: |c| {
            verify_call(c, &c.op.operands, c.target("callee", &["spirv.func"])?.signature())
        },
        ..OP
    },
];

/// `control(Unroll)`, or nothing for `None`.
const CONTROL: Directive = Directive {
    parse: |p, draft| {
        let Property { name, kind, .. } = draft.def.properties[0];
        if p.eat("control") {
            return p.between("()", |p| {
                let (loc, mut words) = (p.loc(), vec![p.word("a keyword")?]);
                while p.eat("|") {
                    words.push(p.word("a keyword")?);
                }
                if let Kind::Enum(cases) = kind {
                    draft.set(name, p.enum_case(cases, &words.join("|"), loc)?);
                }
                Ok(())
            });
        }
        if let Kind::Enum(cases) = kind {
            draft.set(name, cases.attr(0));
        }
        Ok(())
    },
    print: |p, op| {
        let words = op.keyword("loop_control").or(op.keyword("selection_control"));
        if let Some(words) = words.filter(|&words| words != "None") {
            p.word(format_args!("control({words})"));
        }
    },
    shows: &["loop_control", "selection_control"],
};

const WEIGHTS: Directive = Directive {
    parse: |p, draft| {
        if p.peek("[") {
            let weights = p.list("[]", |p| p.property(Kind::Int(32)))?;
            draft.set("branch_weights", Attr::Array(weights.into()));
        }
        Ok(())
    },
    print: |p, op| {
        if op.attr("branch_weights").is_some() {
            p.word(format_args!("[{}]", List(op.int_list("branch_weights"))));
        }
    },
    shows: &["branch_weights"],
};

fn verify_construct(c: &Check) -> Result {
    let Some((last, others)) = c.op.regions[0].blocks.split_last() else {
        return c.require_count(Out(0), 0, "result");
    };
    let merges = |block: &crate::Block| block.ops.last().is_some_and(|op| &*op.name == MERGE);
    let fits = merges(last) && !others.iter().any(merges);
    require!(c, fits, "needs `{MERGE}` to end its last block, and no other");
    c.entry(0, &[])?;
    c.require_yields(0, MERGE, &c.types(&c.op.results))
}

const MERGE: &str = "spirv.mlir.merge";

fn verify_return(c: &Check) -> Result {
    match c.ancestors.iter().rfind(|op| op.attr("function_type").is_some()) {
        Some(function) => {
            c.require_types("as its function's results", &c.op.operands, function.signature().1)
        }
        None => c.fail("belongs in a function"),
    }
}
