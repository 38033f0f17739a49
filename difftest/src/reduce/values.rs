//! Edits that put a simpler value in the place of another.

use warpdiff_ir::{Attr, Loc, Op, Type, Value};

use super::launches::thread_id;
use super::roles::{is_among, is_combiner, is_launch};
use super::size::has_flags;
use super::tree::{SEGMENT_SIZES, count_uses, literal_of, remove_operand};
use super::{Case, Edit, edit};

/// How many of the values before an op are tried in the place of its result.
const NEIGHBOURS: usize = 2;

/// Each result that is used and not constant, the last first: that takes most with it.
pub(super) fn computed(case: &Case) -> Vec<(&Op, Value)> {
    let uses = count_uses(&case.module.root);
    let ops = case.open_ops().into_iter().rev().filter(|op| literal_of(op).is_none());
    let results = ops.flat_map(|op| op.results.iter().map(move |&result| (op, result)));
    results.filter(|(_, result)| uses.contains_key(result)).collect()
}

/// What is likeliest to leave a program defined: an index of 0, and no divisor of 0.
pub(crate) fn harmless(ty: &Type) -> i64 {
    (*ty != Type::Index).into()
}

/// Replaces a result of an op, which goes too if the others are unused.
pub(crate) fn replace(
    id: Loc,
    old: Value,
    new: impl Fn(&mut Case, &Type) -> Option<Value> + 'static,
) -> Edit {
    edit(move |case| {
        count_uses(&case.module.root).get(&old)?;
        let new = new(case, &case.ty(old).clone())?;
        case.replace_uses(old, new);
        let is_unused = super::sweep::is_unused(case.op(id)?, &count_uses(&case.module.root));
        if is_unused && !super::roles::has_effect(&case.module, case.op(id)?) {
            case.remove(id);
        }
        Some(())
    })
}

pub(super) fn to_constants(case: &Case) -> Vec<Edit> {
    let to_constant = |(&Op { loc, .. }, result)| {
        replace(loc, result, move |case, ty| case.number(loc, ty, harmless(ty)))
    };
    computed(case).into_iter().map(to_constant).collect()
}

pub(super) fn to_other_values(case: &Case) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (op, result) in computed(case) {
        let (id, ty) = (op.loc, case.ty(result));
        let fits = |value: &Value| {
            case.ty(*value) == ty && case.definition(*value).and_then(literal_of).is_none()
        };
        let is_id_or_size = |value: &Value| *ty == Type::Index && case.definition(*value).is_none();
        let near = case.visible(id).into_iter().filter(fits).filter(|it| !is_id_or_size(it));
        for other in op.operands.iter().copied().filter(fits).chain(near.take(NEIGHBOURS)) {
            edits.push(replace(id, result, move |_, _| Some(other)));
        }
        edits.push(replace(id, result, move |case, ty| case.number(id, ty, 1 - harmless(ty))));
        if *ty == Type::Index {
            edits.push(replace(id, result, move |case, _| thread_id(case, id)));
        }
    }
    edits
}

/// A sum in the place of any other reduction.
pub(super) fn simplify_combiners(case: &Case) -> Vec<Edit> {
    let combiners = case.ops().into_iter().filter(|op| is_combiner(op));
    let firsts =
        combiners.flat_map(|op| op.regions.iter().filter_map(|it| it.blocks.first()?.ops.first()));
    firsts.map(|&Op { loc, .. }| edit(move |case| combine_by(case, loc, "add"))).collect()
}

/// Makes an op in a combiner an `add` or a `mul`.
pub(crate) fn combine_by(case: &mut Case, id: Loc, stem: &str) -> Option<()> {
    let is_float = matches!(case.ty(*case.op(id)?.results.first()?).element(), Type::Float(_));
    let op = case.op_mut(id)?;
    op.name = format!("arith.{stem}{}", if is_float { 'f' } else { 'i' }).into();
    op.properties = Default::default();
    Some(())
}

/// Smaller numbers that are worth trying for this one, the smallest first.
pub(super) fn smaller(number: i64) -> Vec<i64> {
    let power = 1 << number.unsigned_abs().max(1).ilog2().min(62);
    let mut all = vec![0, 1, 2, 3, 4, power / 2, power];
    all.retain(|&it| it < number || number < 0);
    all.sort_unstable();
    all.dedup();
    all
}

/// One use at a time, since a value may be essential to one op and not to another.
pub(super) fn simplify_operands(case: &Case) -> Vec<Edit> {
    let (uses, mut edits) = (count_uses(&case.module.root), Vec::new());
    for op in case.open_ops().into_iter().filter(|op| !is_launch(op)) {
        let id = op.loc;
        for (at, &old) in op.operands.iter().enumerate() {
            let is_there =
                move |case: &Case| (case.op(id)?.operands.get(at) == Some(&old)).then_some(());
            let definition = case.definition(old);
            let numbers = match definition.and_then(literal_of) {
                Some(Attr::Int { value, .. }) => smaller(*value as i64),
                None if definition.is_some() && uses[&old] == 1 => continue,
                _ => vec![0, 1],
            };
            for number in numbers {
                edits.push(edit(move |case| is_there(case).and(case.set_operand(id, at, number))));
            }
        }
        if let (Some(literal), &[result]) = (literal_of(op).cloned(), &op.results[..]) {
            edits.push(replace(id, result, move |case, ty| case.constant(id, ty, literal.clone())));
        }
    }
    edits
}

/// Attributes, flags and operands that an op can do without.
pub(super) fn drop_options(case: &Case) -> Vec<Edit> {
    let mut edits = Vec::new();
    for op in case.open_ops().into_iter().skip(1).filter(|op| literal_of(op).is_none()) {
        let id = op.loc;
        for name in options(op).into_iter().map(str::to_owned) {
            edits.push(edit(move |case| drop_option(case.op_mut(id)?, &name)));
        }
        let is_optional = |&(_, &value): &(_, &Value)| {
            *case.ty(value) == Type::AsyncToken || is_among(op, "vector.reduction")
        };
        for (at, _) in op.operands.iter().enumerate().filter(is_optional).rev() {
            edits.push(edit(move |case| remove_operand(case.op_mut(id)?, at).map(drop)));
        }
    }
    edits
}

/// The attributes that may be optional. What a function or module says of its target stays: without
/// it a compiler may rightly assume another.
pub(crate) fn options(op: &Op) -> Vec<&str> {
    let is_option = |&(name, attr): &(&str, &Attr)| match attr {
        _ if op.symbol_name().is_some() => name.starts_with("known_"),
        Attr::Dialect { .. } => has_flags(attr),
        Attr::Unit | Attr::Int { .. } | Attr::Array(_) => op.keyword(name).is_none(),
        _ => false,
    };
    let attrs = op.properties.iter().chain(op.attributes.iter()).filter(is_option);
    let is_layout = |name: &str| name == SEGMENT_SIZES || name == super::signature::WORKGROUP_COUNT;
    attrs.map(|(name, _)| name).filter(|name| !is_layout(name)).collect()
}

pub(crate) fn drop_option(op: &mut Op, name: &str) -> Option<()> {
    match op.properties.remove(name).or_else(|| op.attributes.remove(name))? {
        Attr::Dialect { name: kind, .. } => {
            op.properties.set(name, Attr::Dialect { name: kind, body: "none".into() });
        }
        _ if name == "cluster_size" => drop(op.properties.remove("cluster_stride")),
        _ => {}
    }
    Some(())
}
