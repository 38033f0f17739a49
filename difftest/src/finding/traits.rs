//! The ops that a reduced program's failure is about, and what matters about each.
//!
//! A trait is a word that is true of an op, such as `mode=up` or `i64`. It matters if the failure
//! goes away when the op is changed to lack it.

use warpdiff_ir::{Attr, FloatKind, Loc, Op, Type};

use super::cause::Essential;
use super::trial::{Answer, Trial};
use crate::reduce::corners::{self, NARROW, NO_TRIPS, ODD_WIDTH};
use crate::reduce::launches::{GEOMETRY, geometry_arguments};
use crate::reduce::roles::{Role, holds_device_code, is_among, is_combiner, role};
use crate::reduce::tree::{arguments, count_uses, group_start};
use crate::reduce::{Case, Edit, data, edit, shapes, values};

const VECTOR: &str = "vector";
const REDUCTION: &str = "reduction";
const INITIAL_VALUE: &str = "initial-value";
const LOWER_BOUND: &str = "lower-bound";
const STEP: &str = "step";

/// Stands for every branch, loop and call next to another op, since they can stand for each other.
pub(super) const CONTROL_FLOW: &str = "control-flow";

pub(super) fn essentials(case: &Case, trial: &mut Trial<'_>) -> Vec<Essential> {
    if let Some(op) = guilty_combiner(case, trial) {
        return vec![Essential { op: op.name.to_string(), ..Essential::default() }];
    }
    let ops = case.open_ops();
    let on_device =
        |op: &Op| case.path(op.loc).is_some_and(|it| it.into_iter().any(holds_device_code));
    let has_device_code = ops.iter().any(|op| holds_device_code(op));
    let rank = |op: &Op| match role(&case.module, op) {
        Role::Access if !geometry(case, op).is_empty() => Role::Essential,
        // The host's loops and arithmetic fill buffers.
        own if has_device_code
            && !on_device(op)
            && matches!(op.dialect(), "arith" | "scf" | "func") =>
        {
            own.min(Role::Access)
        }
        own => own,
    };
    let top = ops.iter().map(|op| rank(op)).max().filter(|&top| top != Role::Structure);
    let mut chosen: Vec<_> = ops.iter().copied().filter(|op| Some(rank(op)) == top).collect();
    if top == Some(Role::Access) && chosen.iter().any(|op| on_device(op) && op.regions.is_empty()) {
        chosen.retain(|op| on_device(op) && op.regions.is_empty());
    }

    let mut all: Vec<_> = chosen.into_iter().map(|op| examine(case, op, trial)).collect();
    if top == Some(Role::Essential) && ops.iter().any(|op| rank(op) == Role::Control) {
        all.push(Essential { op: CONTROL_FLOW.to_owned(), ..Essential::default() });
    }
    all
}

/// An op that combines a reduction's values, if other ops do so rightly: then the reduction around
/// it is only where it happened to stand.
fn guilty_combiner<'a>(case: &'a Case, trial: &mut Trial<'_>) -> Option<&'a Op> {
    let combiners = case.ops().into_iter().filter(|op| is_combiner(op));
    combiners.filter_map(|op| op.children().next()).find(|&&Op { loc, .. }| {
        let with =
            |stem| case.edited(&[edit(move |case| values::combine_by(case, loc, stem))])?.print();
        let others = with("add").zip(with("mul"));
        others.is_some_and(|(sum, product)| trial.ask(&[&sum, &product]) == [Answer::Passes; 2])
    })
}

/// A trait, and the edits that take it away: each with the trait that it gives instead, if any.
struct Question {
    word: String,
    changes: Vec<(Option<String>, Edit)>,
}

fn examine(case: &Case, op: &Op, trial: &mut Trial<'_>) -> Essential {
    let mut essential = Essential { op: op.name.to_string(), ..Essential::default() };
    for word in geometry(case, op).into_iter().chain(reduces(op).then_some(REDUCTION)) {
        essential.add(Some(word.to_owned()), vec![word.to_owned()]);
    }
    for Question { word, changes } in questions(case, op) {
        let changed = |(other, change): (Option<String>, Edit)| {
            let changed = case.edited(&[change]).filter(|it| it.op(op.loc).is_some())?;
            Some((other, changed.print()?))
        };
        let (others, programs): (Vec<_>, Vec<_>) = changes.into_iter().filter_map(changed).unzip();
        let answers = trial.ask(&programs.iter().collect::<Vec<_>>());
        let with = |wanted| others.iter().zip(&answers).filter(move |(_, it)| **it == wanted);
        if with(Answer::Passes).next().is_none() || with(Answer::Fails).any(|(it, _)| it.is_none())
        {
            continue;
        }
        // Which other modes fail too depends on the values at hand, so only a lone one is named.
        let is_named =
            !word.contains('=') && !is_plain(&word) || with(Answer::Fails).next().is_none();
        let suspects =
            with(Answer::Fails).chain(with(Answer::Unclear)).flat_map(|(it, _)| it.clone());
        essential.add(is_named.then(|| word.clone()), suspects.chain([word]).collect());
    }
    essential
}

fn is_plain(type_name: &str) -> bool {
    matches!(type_name, "i32" | "f32")
}

fn questions(case: &Case, op: &Op) -> Vec<Question> {
    let (id, mut all) = (op.loc, Vec::new());
    let mut ask = |word: String, changes| all.push(Question { word, changes });
    for (name, old) in op.properties.iter().filter(|(name, _)| is_mode(op, name)) {
        let change = |new: Attr| {
            let mut changed = Op::new(&op.name, id);
            changed.properties.set(name, new.clone());
            let (op, name, old) = (op.name.clone(), name.to_owned(), old.clone());
            (mode(&changed, &name), edit(move |case| set_mode(case, &op, &name, [&old, &new])))
        };
        let others = op.cases(name).into_iter().filter(|it| it != old);
        ask(mode(op, name).unwrap_or_default(), others.map(change).collect());
    }
    for name in values::options(op).into_iter().map(str::to_owned) {
        let own = name.clone();
        ask(name, vec![(None, edit(move |case| values::drop_option(case.op_mut(id)?, &own)))]);
    }
    for ty in number_types(case, op).into_iter().filter(|ty| !shapes::plainer(ty).is_empty()) {
        let change = |new: Type| {
            let (old, word) = (ty.clone(), new.to_string());
            (
                Some(word).filter(|it| !is_plain(it)),
                edit(move |case| shapes::retype(case, &old, &new)),
            )
        };
        ask(ty.to_string(), siblings(&ty).into_iter().filter(|it| *it != ty).map(change).collect());
    }
    if has_vectors(case, op) {
        ask(VECTOR.to_owned(), vec![(None, edit(shapes::scalarise))]);
    }
    for corner in corners::of(case, op) {
        let width = op.operands.get(2).and_then(|&it| case.integer(it)).filter(|&it| it > 0);
        let changes = match (corner, width, corners::lanes(case, op)) {
            (ODD_WIDTH, Some(width), _) => {
                let (below, to) = (1 << width.ilog2(), |new| {
                    edit(move |case| shapes::renumber(case, width, new))
                });
                vec![to(below), to(2 * below)]
            }
            (NARROW, _, Some(lanes)) => vec![edit(move |case| case.set_operand(id, 2, lanes))],
            (NO_TRIPS, ..) => vec![edit(move |case| run_once(case, id))],
            _ => continue,
        };
        ask(corner.to_owned(), changes.into_iter().map(|change| (None, change)).collect());
    }
    for word in [INITIAL_VALUE, LOWER_BOUND, STEP] {
        if !unusual_operands(case, op, word).is_empty() {
            ask(word.to_owned(), vec![(None, edit(move |case| make_usual(case, id, word)))]);
        }
    }
    all
}

/// Every trait that an op has.
pub(super) fn traits(case: &Case, op: &Op) -> Vec<String> {
    let mut words = geometry(case, op);
    words.extend(values::options(op));
    words.extend(reduces(op).then_some(REDUCTION));
    words.extend(has_vectors(case, op).then_some(VECTOR));
    words.extend(corners::of(case, op));
    let of_loop = [INITIAL_VALUE, LOWER_BOUND, STEP].into_iter();
    words.extend(of_loop.filter(|word| !unusual_operands(case, op, word).is_empty()));
    let modes = op.properties.iter().filter_map(|(name, _)| mode(op, name));
    let types = number_types(case, op).into_iter().map(|ty| ty.to_string());
    words.into_iter().map(str::to_owned).chain(modes).chain(types).collect()
}

/// Takes a trait from a loop or a launch, which can then stay.
pub(super) fn make_usual(case: &mut Case, id: Loc, word: &str) -> Option<()> {
    let op = case.op(id)?;
    if let Some(level) = GEOMETRY.iter().position(|it| *it == word) {
        for argument in arguments(op).get(3 * level..3 * level + 3)?.to_vec() {
            let constant = case.number(id, &Type::Index, word.ends_with("size").into())?;
            case.replace_uses(argument, constant);
        }
        return Some(());
    }
    if word == NO_TRIPS {
        return case.op(id)?.results.is_empty().then(|| case.remove(id).map(drop))?;
    }
    let operands = Some(unusual_operands(case, op, word)).filter(|it| !it.is_empty())?;
    operands.into_iter().try_for_each(|(at, usual)| case.set_operand(id, at, usual))
}

fn run_once(case: &mut Case, id: Loc) -> Option<()> {
    let axes = case.op(id)?.segment(0).len().max(1);
    (0..2 * axes).try_for_each(|at| case.set_operand(id, at, (at >= axes).into()))
}

fn is_mode(op: &Op, property: &str) -> bool {
    op.keyword(property).is_some()
        && !property.to_lowercase().ends_with("flags")
        && property != "fastmath"
}

fn mode(op: &Op, property: &str) -> Option<String> {
    Some(format!("{property}={}", op.keyword(property).filter(|_| is_mode(op, property))?))
}

/// In all ops that are alike, since a bug may need two to be so.
fn set_mode(case: &mut Case, name: &str, property: &str, [old, new]: [&Attr; 2]) -> Option<()> {
    case.module.root.walk_mut(&mut |op| {
        if &*op.name == name && op.properties.get(property) == Some(old) {
            op.properties.set(property, new.clone());
        }
    });
    Some(())
}

/// Which of its ids and sizes a launch's body uses, besides the ids of block and thread.
fn geometry(case: &Case, op: &Op) -> Vec<&'static str> {
    let Some(threes) = arguments(op).get(6..geometry_arguments(op)) else { return Vec::new() };
    let uses = count_uses(&case.module.root);
    let is_used = |(three, _): &(&[_], _)| three.iter().any(|it| uses.contains_key(it));
    threes.chunks(3).zip(&GEOMETRY[2..]).filter(is_used).map(|(_, word)| *word).collect()
}

fn number_types(case: &Case, op: &Op) -> Vec<Type> {
    let mut types = Vec::new();
    let values = op.operands.iter().chain(&op.results).filter(|_| !holds_device_code(op));
    for ty in values.map(|&it| case.ty(it).element()) {
        if data::scalar_type(ty).is_some() && !types.contains(ty) {
            types.push(ty.clone());
        }
    }
    types
}

fn siblings(ty: &Type) -> [Type; 4] {
    match ty {
        Type::Float(_) => {
            [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64].map(Type::Float)
        }
        _ => [8, 16, 32, 64].map(Type::int),
    }
}

fn has_vectors(case: &Case, op: &Op) -> bool {
    let mut types = op.operands.iter().chain(&op.results).map(|&it| case.ty(it));
    op.dialect() != "vector" && types.any(|ty| matches!(ty, Type::Vector { .. }))
}

fn reduces(op: &Op) -> bool {
    &*op.name == "scf.parallel" && !op.results.is_empty()
}

/// The operands of a loop that give it a trait, each with its usual value.
fn unusual_operands(case: &Case, op: &Op, word: &str) -> Vec<(usize, i64)> {
    let group = |group| group_start(op, group)..group_start(op, group + 1);
    let mut operands: Vec<_> = match (&*op.name, word) {
        ("scf.for", LOWER_BOUND) => vec![(0, 0)],
        ("scf.for", STEP) => vec![(2, 1)],
        ("scf.parallel", LOWER_BOUND) => group(0).map(|at| (at, 0)).collect(),
        ("scf.parallel", STEP) => group(2).map(|at| (at, 1)).collect(),
        ("scf.parallel", INITIAL_VALUE) => {
            let combiners = op.regions[0].terminator().into_iter().flat_map(|it| &it.regions);
            let identities = combiners.map(|it| identity(case, it.blocks.first()?.ops.first()?));
            group(3).zip(identities).filter_map(|(at, identity)| Some((at, identity?))).collect()
        }
        _ => Vec::new(),
    };
    operands.retain(|&(at, usual)| {
        let (value, literal) = (op.operands[at], crate::reduce::tree::literal);
        case.definition(value).and_then(|it| it.attr("value"))
            != literal(case.ty(value), usual).as_ref()
    });
    operands
}

/// The value that a combining op leaves every other unchanged with.
fn identity(case: &Case, op: &Op) -> Option<i64> {
    let ty = data::scalar_type(case.ty(*op.results.first()?))?;
    [
        ("arith.addi arith.addf arith.ori arith.xori arith.maxui", 0),
        ("arith.muli arith.mulf", 1),
        ("arith.andi arith.minui", -1),
        ("arith.maxsi", ty.sign_bit() as i64),
        ("arith.minsi", (ty.sign_bit() - 1) as i64),
    ]
    .into_iter()
    .find_map(|(names, identity)| is_among(op, names).then_some(identity))
}
