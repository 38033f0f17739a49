//! Modules, functions, global variables and entry points.

use super::enumerations::{
    ADDRESSING, EXECUTION_MODE, EXECUTION_MODEL, FUNCTION_CONTROL, MEMORY_MODEL,
};
use super::{I32_ARRAY, NAME, POINTER, SYMBOLS};
use crate::definition::prelude::*;
use crate::dialect::func::function::{self, ARGUMENT_ATTRIBUTES, FUNCTION_TYPE, RESULT_ATTRIBUTES};

const REQUIREMENTS: Kind = Kind::Such(
    "a `#spirv.vce`",
    |attr| matches!(attr, Attr::Dialect { name, .. } if &**name == "spirv.vce"),
);
const LINKAGE: Property = optional("linkage_attributes", Kind::Any);
const FUNCTION: Property = required("fn", Kind::FlatSymbol);

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "module",
        properties: &[
            optional("sym_name", Kind::SymbolName),
            required("addressing_model", Kind::Enum(&ADDRESSING)),
            required("memory_model", Kind::Enum(&MEMORY_MODEL)),
            optional("vce_triple", REQUIREMENTS),
        ],
        regions: &[Body::Graph],
        isolated: true,
        symbol_table: true,
        syntax: &[
            Optional(&[Prop("sym_name")]),
            Sequence(&[Keyword("addressing_model"), Keyword("memory_model")]),
            Sequence(&[
                Optional(&[Lit("requires"), Prop("vce_triple")]),
                KeywordAttributes,
                Region(0),
            ]),
        ],
        verify: |c| match c.op.children().find(|op| op.dialect() != "spirv") {
            Some(op) => Check { op, ..*c }.fail("cannot be in a `spirv.module`"),
            None => Ok(()),
        },
        ..OP
    },
    OpDef {
        names: "func",
        properties: &[
            NAME,
            FUNCTION_TYPE,
            ARGUMENT_ATTRIBUTES,
            RESULT_ATTRIBUTES,
            required("function_control", Kind::Enum(&FUNCTION_CONTROL)),
            LINKAGE,
        ],
        regions: &[Body::Blocks],
        isolated: true,
        syntax: &[
            Sequence(&[Prop("sym_name"), Custom(&function::SIGNATURE), Quoted("function_control")]),
            Sequence(&[KeywordAttributes, Custom(&function::BODY)]),
        ],
        verify: |c| {
            require!(c, c.op.signature().1.len() <= 1, "can have only one result");
            function::verify_attributes(c)?;
            function::verify_body(c)
        },
        ..OP
    },
    OpDef {
        names: "GlobalVariable",
        properties: &[
            NAME,
            required(
                "type",
                Kind::Such("a `!spirv.ptr`", |attr| {
                    attr.as_type().and_then(Type::as_spirv_pointer).is_some()
                }),
            ),
            optional("initializer", Kind::FlatSymbol),
            optional("location", Kind::Int(32)),
            optional("binding", Kind::Int(32)),
            optional("descriptor_set", Kind::Int(32)),
            optional("built_in", Kind::String),
            LINKAGE,
        ],
        syntax: &[
            Prop("sym_name"),
            Optional(&[Lit("initializer"), Glued("("), Prop("initializer"), Lit(")")]),
            Optional(&[
                Lit("bind"),
                Glued("("),
                Prop("descriptor_set"),
                COMMA,
                Prop("binding"),
                Lit(")"),
            ]),
            Optional(&[Lit("built_in"), Glued("("), Prop("built_in"), Lit(")")]),
            Sequence(&[Attributes, COLON, Prop("type")]),
        ],
        has_custom_form: |op| op.attr("binding").is_some() == op.attr("descriptor_set").is_some(),
        ..OP
    },
    OpDef {
        names: "mlir.addressof",
        results: &[One(POINTER)],
        properties: &[required("variable", Kind::FlatSymbol)],
        syntax: &[Prop("variable"), RESULT_TYPE],
        verify: |c| {
            let ty = c.target("variable", &["spirv.GlobalVariable"])?.attr("type");
            c.require_types(
                "as its result",
                &c.op.results,
                ty.and_then(Attr::as_type).cloned().as_slice(),
            )
        },
        ..OP
    },
    OpDef {
        names: "EntryPoint",
        properties: &[
            required("execution_model", Kind::Enum(&EXECUTION_MODEL)),
            FUNCTION,
            required("interface", SYMBOLS),
        ],
        syntax: &[Quoted("execution_model"), Prop("fn"), Custom(&TRAILING)],
        has_custom_form: |op| op.attributes.is_empty(),
        ..OP
    },
    OpDef {
        names: "ExecutionMode",
        properties: &[
            FUNCTION,
            required("execution_mode", Kind::Enum(&EXECUTION_MODE)),
            required("values", I32_ARRAY),
        ],
        syntax: &[Prop("fn"), Quoted("execution_mode"), Custom(&TRAILING)],
        has_custom_form: |op| op.attributes.is_empty(),
        ..OP
    },
];

/// `, a, b`: the items of the op's third property.
const TRAILING: Directive = Directive {
    parse: |p, draft| {
        let (Property { name, kind, .. }, mut items) = (draft.def.properties[2], Vec::new());
        while let Kind::Array(_, &item) = kind
            && p.eat(",")
        {
            items.push(p.property(item)?);
        }
        draft.set(name, Attr::Array(items.into()));
        Ok(())
    },
    print: |p, op| {
        op.array("interface").iter().for_each(|symbol| p.glue(format_args!(", {symbol}")));
        op.int_list("values").iter().for_each(|number| p.glue(format_args!(", {number}")));
    },
    shows: &["interface", "values"],
};
