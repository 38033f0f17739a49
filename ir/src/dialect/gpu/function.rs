//! `gpu.module` and `gpu.func`, and the attributions that `gpu.launch` has too.
//!
//! Attributions are buffers that a kernel gets as further arguments of its first block: first those
//! in workgroup memory, counted by `workgroup_attributions`, then the private ones.

use super::address_space;
use super::binary::HANDLER;
use super::target::{TARGET, verify_chips};
use crate::definition::prelude::*;
use crate::dialect::func::YIELD;
use crate::dialect::func::function::{self, DICTIONARIES, parse_parameters, print_parameters};

pub(super) const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// Each kind of attribution, and the property with its dictionaries.
const KINDS: [(&str, &str); 2] =
    [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

const SIZE_HINT: Kind = Kind::Such("an `array<i32>` of three sizes", |attr| {
    Kind::Ints(32).admits(attr) && attr.as_ints().is_some_and(|sizes| sizes.len() == 3)
});

const TARGETS: Kind = Kind::Such("an array of one or more targets", |attr| {
    Kind::Array("", &TARGET).admits(attr) && attr.as_array() != Some(&[])
});

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "module",
        properties: &[
            required("sym_name", Kind::SymbolName),
            optional("targets", TARGETS),
            HANDLER,
        ],
        regions: &[Body::Graph],
        isolated: true,
        symbol_table: true,
        syntax: &[
            Prop("sym_name"),
            Optional(&[Lit("<"), Prop("offloadingHandler"), Lit(">")]),
            Sequence(&[Optional(&[Prop("targets")]), KeywordAttributes, Region(0)]),
        ],
        verify: verify_chips,
        ..OP
    },
    // Unlike `func.func`, it keeps its name among the discardable attributes.
    OpDef {
        names: "func",
        properties: &[
            function::FUNCTION_TYPE,
            function::ARGUMENT_ATTRIBUTES,
            function::RESULT_ATTRIBUTES,
            optional(KINDS[0].1, DICTIONARIES),
            optional(KINDS[1].1, DICTIONARIES),
            optional("known_block_size", SIZE_HINT),
            optional("known_grid_size", SIZE_HINT),
            optional("known_cluster_size", SIZE_HINT),
        ],
        regions: &[Body::Blocks],
        parents: &["gpu.module"],
        isolated: true,
        syntax: &[Custom(&HEADER), KeywordAttributes, BoundRegion(0)],
        has_custom_form: has_usual_count,
        verify: verify_func,
        ..OP
    },
    OpDef { names: "return", parents: &["gpu.func"], verify: function::verify_return, ..YIELD },
];

/// `@name(%a: f32) -> f32 workgroup(%b: memref<4xf32, 3>) private(...) kernel`
const HEADER: Directive = Directive {
    parse: |p, draft| {
        draft.op.attributes.set("sym_name", Attr::string(&p.symbol_name()?));
        (function::SIGNATURE.parse)(p, draft)?;
        parse_attributions(p, draft)?;
        if p.eat("kernel") {
            draft.op.attributes.set("gpu.kernel", Attr::Unit);
        }
        Ok(())
    },
    print: |p, op| {
        p.symbol_name(op.symbol_name().unwrap_or_default());
        (function::SIGNATURE.print)(p, op);
        print_attributions(p, op, op.signature().0.len());
        if op.attr("gpu.kernel").is_some() {
            p.word("kernel");
        }
    },
    shows: &[
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        WORKGROUP_COUNT,
        KINDS[0].1,
        KINDS[1].1,
        "gpu.kernel",
    ],
};

pub(super) fn parse_attributions<'a>(p: &mut Parser<'a>, draft: &mut Draft<'a>) -> Result {
    let mut counts = [0; 2];
    for ((keyword, property), count) in KINDS.into_iter().zip(&mut counts) {
        if p.eat(keyword) {
            *count = parse_parameters(p, draft, property)?.len();
        }
    }
    draft.op.attributes.set(WORKGROUP_COUNT, Attr::int(counts[0] as i64, Type::int(64)));
    Ok(())
}

/// The custom form always reads back with a count, of this type.
pub(super) fn has_usual_count(op: &Op) -> bool {
    matches!(op.attr(WORKGROUP_COUNT), Some(Attr::Int { ty, .. }) if *ty == Type::int(64))
}

/// `first` arguments come before the attributions.
pub(super) fn print_attributions(p: &mut Printer, op: &Op, first: usize) {
    for ((keyword, property), buffers) in
        KINDS.into_iter().zip(attributions(op, first).unwrap_or_default())
    {
        if !buffers.is_empty() {
            let types: Vec<Type> = buffers.iter().map(|&buffer| p.ty(buffer).clone()).collect();
            p.word(keyword);
            print_parameters(p, "(", buffers, &types, op.attr(property));
        }
    }
}

fn attributions(op: &Op, first: usize) -> Option<[&[Value]; 2]> {
    let count = op.attr(WORKGROUP_COUNT).map_or(Some(0), Attr::as_int)?;
    let buffers = op.regions[0].blocks.first()?.args.get(first..)?;
    buffers.split_at_checked(usize::try_from(count).ok()?).map(Into::into)
}

/// The first block must take `leading`, and then the attributions.
pub(super) fn verify_arguments(c: &Check, leading: &[Type]) -> Result {
    require!(c, !c.op.regions[0].blocks.is_empty(), "needs a body");
    let arguments = &c.op.regions[0].blocks[0].args;
    c.require_types(
        "as its first arguments",
        &arguments[..leading.len().min(arguments.len())],
        leading,
    )?;
    let Some(attributions) = attributions(c.op, leading.len()) else {
        return c.fail(format_args!(
            "needs `{WORKGROUP_COUNT}` to count some of its further arguments"
        ));
    };
    for ((kind, _), buffers) in KINDS.into_iter().zip(attributions) {
        for ty in c.types(buffers) {
            let fits =
                ty.as_memref().is_some() && address_space(&ty).is_none_or(|space| space == kind);
            require!(c, fits, "needs a memref in {kind} memory as an attribution, not `{ty}`");
        }
    }
    Ok(())
}

/// Any op may carry a size hint as a discardable attribute, as an outlined `func.func` does.
pub(crate) fn verify_size_hints(c: &Check) -> Result {
    for (name, hint) in c.op.attributes.iter() {
        if matches!(name, "gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size")
        {
            require!(c, SIZE_HINT.admits(hint), "needs `{name}` to be {}", SIZE_HINT.describe());
        }
    }
    Ok(())
}

fn verify_func(c: &Check) -> Result {
    require!(c, c.op.symbol_name().is_some(), "needs the attribute `sym_name`: a string");
    let (inputs, results) = c.op.signature();
    if let Some(mark) = c.op.attr("gpu.kernel") {
        require!(c, *mark == Attr::Unit, "needs `gpu.kernel` to be a unit attribute");
        require!(c, results.is_empty(), "is a kernel, so it cannot have results");
    }
    function::verify_attributes(c)?;
    verify_arguments(c, inputs)
}
