//! Cuts a computation short at either end, with a buffer that has an element for each thread.
//!
//! Storing a value there makes all that came after it needless. Loading from there what the oracle
//! found the value to be does the same for all that came before.

use warpdiff_ir::{Layout, Loc, MemRef, Op, Type, Value};

use super::control::drop_what_follows;
use super::launches::{BLOCK, GRID, id_along, launch_of, sizes};
use super::roles::{Role, role};
use super::signature::add_parameter;
use super::tree::{arguments, is_function, new_op};
use super::values::{computed, replace};
use super::{Case, Edit, data, edit};

const MOST_ELEMENTS: i64 = 1 << 16;

/// A buffer that the entry point takes, and how an op gets at its own element.
struct Table {
    parameter: Value,
    /// The buffer and the indices.
    access: Vec<Value>,
    dialect: &'static str,
}

/// The earliest first: that takes most with it.
pub(super) fn observe(case: &Case) -> Vec<Edit> {
    observations(case, |_| true)
}

pub(super) fn observe_essentials(case: &Case) -> Vec<Edit> {
    observations(case, |op| role(&case.module, op) == Role::Essential && op.dialect() != "arith")
}

fn observations(case: &Case, is_chosen: impl Fn(&Op) -> bool) -> Vec<Edit> {
    let chosen = computed(case).into_iter().rev().filter(|(op, _)| is_chosen(op));
    let both_ways = chosen.flat_map(|(&Op { loc, .. }, value)| {
        [false, true].map(|is_widened| {
            edit(move |case| {
                drop_what_follows(case, loc)?;
                store_after(case, loc, value, is_widened).map(drop)
            })
        })
    });
    both_ways.collect()
}

pub(super) fn feed(case: &Case) -> Vec<Edit> {
    let costly = computed(case).into_iter().filter(|(op, _)| is_worth_a_table(case, op));
    let both_ways = costly.flat_map(|(&Op { loc, .. }, value)| {
        [false, true].map(|is_widened| {
            replace(loc, value, move |case, ty| {
                let mut recording = case.clone();
                let recorded = store_after(&mut recording, loc, value, is_widened)?;
                let contents = recording.outcome()?.remove(&recorded)?;
                let stored = stored_type(ty, is_widened)?;
                let table = Table::add(case, loc, &stored, "in")?;
                case.data.insert(table.parameter, contents);
                let load = new_op(&format!("{}.load", table.dialect), &table.access);
                let loaded = case.define(loc, load, stored, None)?;
                let cast = if *ty == Type::Index { "arith.index_cast" } else { "arith.trunci" };
                match is_widened {
                    true => case.define(loc, new_op(cast, &[loaded]), ty.clone(), None),
                    false => Some(loaded),
                }
            })
        })
    });
    both_ways.collect()
}

/// An integer that was the same wherever the oracle computed it.
pub(super) fn to_observed_constants(case: &Case) -> Vec<Edit> {
    let is_integer =
        |(_, it): &(&Op, Value)| matches!(case.ty(*it), Type::Int { .. } | Type::Index);
    let to_constant = |(&Op { loc, .. }, value)| {
        replace(loc, value, move |case, ty| {
            let mut recording = case.clone();
            let recorded = store_after(&mut recording, loc, value, false)?;
            let mut seen = recording.outcome()?.remove(&recorded)?.bits;
            // The table starts as zeros.
            seen.retain(|&bits| bits != 0);
            seen.dedup();
            let bits = seen.first().map_or(0, |&it| it);
            let number = data::scalar_type(ty).filter(|_| seen.len() <= 1)?.sign_extend(bits);
            case.number(loc, ty, number)
        })
    };
    computed(case).into_iter().filter(is_integer).map(to_constant).collect()
}

/// A little plumbing reads better than a table, and shrinks with the launch.
fn is_worth_a_table(case: &Case, op: &Op) -> bool {
    const MOST_GLUE: usize = 2;
    let (mut open, mut glue) = (vec![op], 0);
    while let Some(op) = open.pop() {
        match role(&case.module, op) {
            Role::Structure | Role::Access => continue,
            Role::Glue if glue < MOST_GLUE => glue += 1,
            _ => return true,
        }
        open.extend(op.operands.iter().filter_map(|&it| case.definition(it)));
    }
    false
}

/// Some targets have no buffers of `i1` or `index`.
fn stored_type(ty: &Type, is_widened: bool) -> Option<Type> {
    let is_number = data::scalar_type(ty.element()).is_some() && ty.as_memref().is_none();
    match ty {
        _ if is_widened => (*ty == Type::Index || *ty == Type::int(1)).then_some(Type::int(32)),
        Type::Vector { shape, .. } => (is_number && shape.len() == 1).then(|| ty.clone()),
        _ => (is_number && ty == ty.element()).then(|| ty.clone()),
    }
}

/// Gives the parameter that receives the value.
fn store_after(case: &mut Case, id: Loc, mut value: Value, is_widened: bool) -> Option<Value> {
    let stored = stored_type(case.ty(value), is_widened)?;
    let next = case.holder(id).and_then(|(block, at)| block.ops.get(at + 1))?.loc;
    let table = Table::add(case, next, &stored, "out")?;
    if is_widened {
        let cast = if *case.ty(value) == Type::Index { "arith.index_cast" } else { "arith.extui" };
        value = case.define(next, new_op(cast, &[value]), stored, None)?;
    }
    let operands = [&[value], &table.access[..]].concat();
    case.insert_before(next, [new_op(&format!("{}.store", table.dialect), &operands)])?;
    Some(table.parameter)
}

impl Table {
    fn add(case: &mut Case, user: Loc, ty: &Type, name: &str) -> Option<Self> {
        let mut axes = coordinates(case, user)?;
        if axes.is_empty() || !ty.vector_shape().is_empty() {
            let length = ty.vector_shape().first().copied().unwrap_or(1);
            axes.push((case.number(user, &Type::Index, 0)?, length));
        }
        let (indices, shape): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        let count = shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))?;
        (1..=MOST_ELEMENTS).contains(&count).then_some(())?;
        let buffer = Type::MemRef(
            MemRef {
                shape: shape.iter().copied().map(Some).collect(),
                element: ty.element().clone(),
                layout: Layout::Identity,
                space: case
                    .parameters()
                    .iter()
                    .find_map(|&it| case.ty(it).as_memref()?.space.clone()),
            }
            .into(),
        );
        let entry = case.entry()?.loc;
        let function = case.path(user)?.into_iter().find(|op| is_function(op))?.loc;
        let parameter = add_parameter(case, entry, (&buffer, Some(name)), None)?;
        let shape = shape.into_iter().map(|size| size as u64).collect();
        case.data.insert(parameter, data::filled(&buffer, shape, |_| 0)?);
        let seen = match function == entry {
            true => parameter,
            false => add_parameter(case, function, (&buffer, Some(name)), Some(parameter))?,
        };
        let dialect = if ty.vector_shape().is_empty() { "memref" } else { "vector" };
        Some(Self { parameter, access: [vec![seen], indices].concat(), dialect })
    }
}

/// The ids and loop indices that tell apart the times that an op runs, each with its bound.
fn coordinates(case: &mut Case, user: Loc) -> Option<Vec<(Value, i64)>> {
    let mut axes = Vec::new();
    if let Some(launch) = launch_of(case, user) {
        let all = [sizes(case, launch, GRID)?, sizes(case, launch, BLOCK)?].concat();
        for axis in [2, 1, 0, 5, 4, 3].into_iter().filter(|&axis| all[axis] > 1) {
            axes.push((id_along(case, user, axis)?, all[axis]));
        }
    }
    for op in case.path(user)?.into_iter().skip(1).rev() {
        let constant = |&bound: &Value| case.integer(bound);
        let bounds: Vec<_> = match &*op.name {
            "scf.for" => vec![constant(&op.operands[1])],
            "scf.parallel" => op.segment(1).iter().map(constant).collect(),
            "scf.forall" => op.ints("staticUpperBound").iter().copied().map(Some).collect(),
            _ => continue,
        };
        let indices = arguments(op).iter().zip(bounds);
        let indices = indices.filter(|(index, _)| *case.ty(**index) == Type::Index);
        axes.extend(
            indices.filter_map(|(&index, bound)| Some((index, bound.filter(|&it| it > 1)?))),
        );
    }
    Some(axes)
}
