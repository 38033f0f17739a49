//! `gpu.launch`.
//!
//! The body's arguments come in threes: block ids, thread ids, grid sizes, block sizes and, with
//! clusters, cluster ids and cluster sizes. The attributions follow.

use super::function::{
    WORKGROUP_COUNT, has_usual_count, parse_attributions, print_attributions, verify_arguments,
};
use super::{ASYNC, TOKEN};
use crate::definition::prelude::*;
use crate::parser::Argument;

const SIZE: Group = One(INDEX);
const CLUSTER: Group = Maybe(INDEX);

/// The first of the three operand groups with the cluster's size, here and in `gpu.launch_func`.
pub(super) const CLUSTER_GROUP: usize = 7;
pub(super) const SHARED_MEMORY: Piece =
    Optional(&[Lit("dynamic_shared_memory_size"), Operands(10)]);

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "launch",
        operands: &[
            Many(TOKEN),
            SIZE,
            SIZE,
            SIZE,
            SIZE,
            SIZE,
            SIZE,
            CLUSTER,
            CLUSTER,
            CLUSTER,
            Maybe(I32),
        ],
        results: &[Maybe(TOKEN)],
        properties: &[optional("module", Kind::FlatSymbol), optional("function", Kind::FlatSymbol)],
        regions: &[Body::Blocks],
        syntax: &[
            Sequence(&[ASYNC, Custom(&GEOMETRY), SHARED_MEMORY]),
            Optional(&[Lit("module"), Glued("("), Prop("module"), Lit(")")]),
            Optional(&[Lit("function"), Glued("("), Prop("function"), Lit(")")]),
            Sequence(&[Custom(&ATTRIBUTIONS), BoundRegion(0), Attributes]),
        ],
        verify: |c| {
            verify_cluster(c)?;
            verify_arguments(c, &vec![Type::Index; geometry_arguments(c.op)])?;
            for op in c.op.regions[0].blocks.iter().filter_map(|block| block.ops.last()) {
                let fits = &*op.name == "gpu.terminator" || !op.successors.is_empty();
                require!(
                    Check { op, ..*c },
                    fits,
                    "cannot end a launch: that takes `gpu.terminator`"
                );
            }
            Ok(())
        },
        has_custom_form: has_usual_count,
        ..OP
    },
    OpDef { names: "terminator", parents: &["gpu.launch"], terminator: true, ..OP },
];

/// One clause of the geometry, with the first of its three operand groups, ids and sizes.
struct Level {
    keyword: &'static str,
    group: usize,
    ids: usize,
    sizes: usize,
}

const LEVELS: [Level; 3] = [
    Level { keyword: "clusters", group: CLUSTER_GROUP, ids: 12, sizes: 15 },
    Level { keyword: "blocks", group: 1, ids: 0, sizes: 6 },
    Level { keyword: "threads", group: 4, ids: 3, sizes: 9 },
];

/// `blocks(%x, %y, %z) in (%nx = %a, %ny = %b, %nz = %c)` for each level.
const GEOMETRY: Directive = Directive { parse: parse_geometry, print: print_geometry, shows: &[] };

const ATTRIBUTIONS: Directive = Directive {
    parse: parse_attributions,
    print: |p, op| print_attributions(p, op, geometry_arguments(op)),
    shows: &[WORKGROUP_COUNT],
};

fn parse_geometry<'a>(p: &mut Parser<'a>, draft: &mut Draft<'a>) -> Result {
    let mut names = [None; 18];
    for level in &LEVELS[usize::from(!p.peek("clusters"))..] {
        p.expect(level.keyword)?;
        each_axis(p, |p, axis| {
            names[level.ids + axis] = Some(p.new_name()?);
            Ok(())
        })?;
        p.expect("in")?;
        each_axis(p, |p, axis| {
            names[level.sizes + axis] = Some(p.new_name()?);
            p.expect("=")?;
            draft.operands[level.group + axis].push(p.operand()?);
            Ok(())
        })?;
    }
    draft
        .arguments
        .extend(names.into_iter().flatten().map(|name| Argument { name, ty: Type::Index }));
    Ok(())
}

/// `(x, y, z)`
fn each_axis<'a>(
    p: &mut Parser<'a>,
    mut item: impl FnMut(&mut Parser<'a>, usize) -> Result,
) -> Result {
    for (axis, before) in ["(", ",", ","].into_iter().enumerate() {
        p.expect(before)?;
        item(p, axis)?;
    }
    p.expect(")")
}

fn print_geometry(p: &mut Printer, op: &Op) {
    let arguments = &op.regions[0].blocks[0].args;
    for level in LEVELS.iter().filter(|level| !op.segment(level.group).is_empty()) {
        p.word(level.keyword);
        p.list("(", 0..3, |p, axis| p.value(arguments[level.ids + axis]));
        p.list(" in (", 0..3, |p, axis| {
            p.assignment(arguments[level.sizes + axis], op.segment(level.group + axis)[0]);
        });
    }
}

fn geometry_arguments(op: &Op) -> usize {
    if op.segment(CLUSTER_GROUP).is_empty() { 12 } else { 18 }
}

pub(super) fn verify_cluster(c: &Check) -> Result {
    let sizes: usize = (0..3).map(|axis| c.op.segment(CLUSTER_GROUP + axis).len()).sum();
    require!(c, matches!(sizes, 0 | 3), "needs all three cluster sizes or none");
    Ok(())
}
