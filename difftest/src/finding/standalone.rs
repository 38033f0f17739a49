//! Makes a reduced case show its bug under a plain `warpdiff diff`, with no flags for its input.

use warpdiff_ir::{Attr, MemRef, Type, Value};

use super::trial::{Confirmed, Trial};
use crate::reduce::tree::new_op;
use crate::reduce::{self, Case, data, edit};
use crate::{Arg, Array, Execution};

/// A buffer of at most this many elements is filled by plain stores.
const FEW_ELEMENTS: usize = 4;

/// An argument is generated where the first generated value will do, and else filled in by the
/// program. If that hides the bug, the flags give it. `asked` is how the user ran the original.
pub(super) fn standalone(
    case: &Case,
    asked: &Execution,
    trial: &mut Trial<'_>,
) -> Option<Confirmed> {
    let mut case = case.clone();
    if case.inputs == 1 {
        case.execution.seed = Execution::default().seed;
    }
    let confirm = |case: &Case, trial: &mut Trial<'_>| {
        let mut printed = case.print()?;
        while printed.execution.args.pop_if(|arg| matches!(arg, Arg::Generated)).is_some() {}
        printed.execution.subgroup_size = asked.subgroup_size;
        let size = case.execution.subgroup_size;
        let confirmed = trial.confirm(printed)?;
        (confirmed.report.subgroup_size == size).then_some(confirmed)
    };
    let mut generated = case.clone();
    generated.data.clear();
    if let Some(confirmed) = confirm(&generated, trial) {
        return Some(confirmed);
    }

    let mut case = reduce::reduce(case, reduce::INPUTS, trial).pop()?;
    for parameter in case.parameters().to_vec() {
        let mut fewer = case.clone();
        if fewer.data.remove(&parameter).is_some() && trial.fails(&fewer.print()?) {
            case = fewer;
        }
    }
    // Filling an argument has an effect that nothing in the program may need.
    case.is_swept = false;
    let baked = |by_stores| {
        let each = case.parameters().iter().map(|&it| edit(move |case| bake(case, it, by_stores)));
        case.edited(&each.collect::<Vec<_>>())
    };
    let is_small = |&it: &Value| case.input_of(it).is_none_or(|it| it.bits.len() <= FEW_ELEMENTS);
    let by_stores = case.parameters().iter().all(is_small);
    let ways = [baked(by_stores), baked(!by_stores), Some(case.clone())];
    ways.iter().flatten().find_map(|case| confirm(case, trial))
}

fn bake(case: &mut Case, parameter: Value, by_stores: bool) -> Option<()> {
    const MOST_STORES: usize = 256;
    let (Array { shape, bits, .. }, ty) = (case.input_of(parameter)?, case.ty(parameter).clone());
    let entry = case.entry().filter(|op| &*op.name == "func.func")?;
    let is_work = |op: &&warpdiff_ir::Op| reduce::tree::literal_of(op).is_none();
    let start = entry.children().find(is_work)?.loc;
    let entry = entry.loc;
    case.data.remove(&parameter);
    let Some(memref) = ty.as_memref() else {
        let constant = case.constant(start, &ty, data::attribute(&ty, bits)?)?;
        case.replace_uses(parameter, constant);
        return Some(());
    };
    // The input that is generated decides a size that the type leaves open.
    memref.shape.iter().all(Option::is_some).then_some(())?;
    if by_stores {
        (bits.len() <= MOST_STORES).then_some(())?;
        for (position, bits) in (0..).zip(bits) {
            let literal = data::attribute(&memref.element, vec![bits])?;
            let mut operands = vec![case.constant(start, &memref.element, literal)?, parameter];
            for axis in 0..shape.len() {
                let index = position / shape[axis + 1..].iter().product::<u64>() % shape[axis];
                operands.push(case.number(start, &Type::Index, index as i64)?);
            }
            case.insert_before(start, [new_op("memref.store", &operands)])?;
        }
        return Some(());
    }

    let at = case.parameters().iter().position(|&it| it == parameter)?;
    let name = format!("contents_of_argument_{at}");
    let plain = MemRef { layout: warpdiff_ir::Layout::Identity, space: None, ..memref.clone() };
    let tensor =
        Type::Tensor { shape: plain.shape.clone().into(), element: plain.element.clone().into() };
    let (plain, mut global) = (Type::MemRef(plain.into()), new_op("memref.global", &[]));
    let contents = data::attribute(&tensor, bits);
    global.properties.set("sym_name", Attr::string(&name));
    global.properties.set("sym_visibility", Attr::string("private"));
    global.properties.set("constant", Attr::Unit);
    global.properties.set("type", Attr::Type(plain.clone()));
    global.properties.set("initial_value", contents?);
    case.insert_before(entry, [global])?;
    let mut get = new_op("memref.get_global", &[]);
    get.properties.set("name", Attr::Symbol([name.into()].into()));
    let contents = case.define(start, get, plain, Some("contents"))?;
    case.insert_before(start, [new_op("memref.copy", &[contents, parameter])])
}
