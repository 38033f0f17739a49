//! The sizes of launches, and the ids that go with them.

use warpdiff_ir::{Attr, Loc, Op, Symbols, Type, Value};

use super::roles::is_launch;
use super::signature::callers;
use super::tree::{arguments, first_block, group_start, new_op, remove_operand};
use super::values::smaller;
use super::{Case, Edit, edit, shapes};

/// The groups of a launch's operands. The grid, the block and the cluster have three each.
pub(crate) const GRID: usize = 1;
pub(crate) const BLOCK: usize = 4;
const CLUSTER: usize = 7;
const DYNAMIC_BYTES: usize = 10;
pub(crate) const ARGUMENTS: usize = 11;

/// What each three of a `gpu.launch`'s arguments are.
pub(crate) const GEOMETRY: [&str; 6] =
    ["block-id", "thread-id", "grid-size", "block-size", "cluster-id", "cluster-size"];

pub(crate) fn geometry_arguments(op: &Op) -> usize {
    match &*op.name {
        "gpu.launch" if op.segment(CLUSTER).is_empty() => 12,
        "gpu.launch" => 18,
        _ => 0,
    }
}

pub(crate) fn launches(case: &Case) -> impl Iterator<Item = &Op> {
    case.ops().into_iter().filter(|op| is_launch(op))
}

/// The three sizes that start at an operand group, if they are constant.
pub(crate) fn sizes(case: &Case, launch: &Op, group: usize) -> Option<[i64; 3]> {
    let size = |axis| case.integer(*launch.segment(group + axis).first()?);
    Some([size(0)?, size(1)?, size(2)?])
}

/// The launch that runs an op of a kernel.
pub(super) fn launch_of(case: &Case, id: Loc) -> Option<&Op> {
    let path = case.path(id)?.into_iter().skip(1);
    let holder = path.into_iter().find(|op| matches!(&*op.name, "gpu.launch" | "gpu.func"))?;
    if is_launch(holder) { Some(holder) } else { case.op(*callers(case, holder.loc).first()?) }
}

/// The id of the block, for the axes 0 to 2, or of the thread, for 3 to 5.
pub(super) fn id_along(case: &mut Case, user: Loc, axis: usize) -> Option<Value> {
    if let Some(&argument) = arguments(launch_of(case, user)?).get(axis) {
        return Some(argument);
    }
    let (level, dimension) = (["block", "thread"][axis / 3], ["x", "y", "z"][axis % 3]);
    let mut op = new_op(&format!("gpu.{level}_id"), &[]);
    op.properties
        .set("dimension", Attr::Dialect { name: "gpu.dim".into(), body: dimension.into() });
    case.leaf(user, op, &Type::Index, Some(&format!("{level}_{dimension}")))
}

pub(super) fn thread_id(case: &mut Case, user: Loc) -> Option<Value> {
    id_along(case, user, 3)
}

/// One block, of one row of threads, without clusters.
pub(super) fn flatten(case: &Case) -> Vec<Edit> {
    let mut edits = Vec::new();
    for launch in launches(case) {
        let id = launch.loc;
        edits.push(edit(move |case| drop_clusters(case, id)));
        edits.push(edit(move |case| {
            let launch = case.op_mut(id).filter(|op| !op.segment(DYNAMIC_BYTES).is_empty())?;
            remove_operand(launch, group_start(launch, DYNAMIC_BYTES)).map(drop)
        }));
        for group in (GRID..DYNAMIC_BYTES).filter(|&group| !launch.segment(group).is_empty()) {
            edits.push(edit(move |case| resize(case, id, group, 1)));
        }
        edits.push(edit(move |case| {
            let [x, y, z] = sizes(case, case.op(id)?, BLOCK)?;
            let row = [x.checked_mul(y)?.checked_mul(z)?, 1, 1];
            (BLOCK..).zip(row).try_for_each(|(group, size)| resize(case, id, group, size))
        }));
    }
    edits
}

/// Each size by itself, and together with every equal number, such as a shuffle's width.
pub(super) fn shrink(case: &Case) -> Vec<Edit> {
    let subgroup = i64::from(case.execution.subgroup_size.unwrap_or(32));
    let mut edits = Vec::new();
    for launch in launches(case) {
        for group in GRID..DYNAMIC_BYTES {
            let (id, operand) = (launch.loc, launch.segment(group).first());
            let Some(old) = operand.and_then(|&it| case.integer(it)) else { continue };
            let just_over = [subgroup + 1, 2 * subgroup + 1].into_iter().filter(|&it| it < old);
            for new in smaller(old).into_iter().chain(just_over).filter(|&it| it > 1) {
                edits.push(edit(move |case| resize(case, id, group, new)));
                edits.push(edit(move |case| shapes::renumber(case, old, new)));
            }
            edits.push(edit(move |case| shapes::renumber(case, old, 1)));
        }
    }
    edits
}

fn resize(case: &mut Case, id: Loc, group: usize, size: i64) -> Option<()> {
    let launch = case.op(id).filter(|op| !op.segment(group).is_empty())?;
    case.set_operand(id, group_start(launch, group), size)?;
    keep_promises(case);
    Some(())
}

fn drop_clusters(case: &mut Case, id: Loc) -> Option<()> {
    let launch = case.op_mut(id).filter(|op| !op.segment(CLUSTER).is_empty())?;
    (0..3).try_for_each(|_| remove_operand(launch, group_start(launch, CLUSTER)).map(drop))?;
    let dropped: Vec<_> =
        first_block(launch).map_or(Vec::new(), |block| block.args.drain(12..18).collect());
    for (at, argument) in dropped.into_iter().enumerate() {
        let constant = case.number(id, &Type::Index, (at >= 3).into())?;
        case.replace_uses(argument, constant);
    }
    Some(())
}

/// Makes each kernel that states its sizes state those that it is launched with.
pub(super) fn keep_promises(case: &mut Case) {
    let symbols = Symbols::new(&case.module);
    let launched = |launch| {
        let all = [GRID, BLOCK, CLUSTER].map(|group| sizes(case, launch, group));
        Some((symbols.target(launch, "kernel")?.loc, all))
    };
    for (kernel, all) in launches(case).filter_map(launched).collect::<Vec<_>>() {
        let Some(kernel) = case.op_mut(kernel) else { continue };
        for (level, sizes) in ["grid", "block", "cluster"].into_iter().zip(all) {
            let name = format!("known_{level}_size");
            if let Some(sizes) = sizes.filter(|_| kernel.properties.get(&name).is_some()) {
                kernel.properties.set(&name, Attr::ints(32, sizes));
            }
        }
        if let Some(abi) = all[1].and_then(|block| with_workgroup_size(kernel.attr(ABI)?, block)) {
            kernel.attributes.set(ABI, abi);
        }
    }
}

const ABI: &str = "spirv.entry_point_abi";

fn with_workgroup_size(abi: &Attr, size: [i64; 3]) -> Option<Attr> {
    let Attr::Dialect { name, body } = abi else { return None };
    let (before, rest) = body.split_once("workgroup_size")?;
    let body = format!("{before}workgroup_size = {size:?}{}", rest.split_once(']')?.1);
    Some(Attr::Dialect { name: name.clone(), body: body.into() })
}
