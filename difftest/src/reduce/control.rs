//! Edits that take away statements, branches and loops.

use warpdiff_ir::{Loc, Op};

use super::roles::{has_effect, is_among, is_combiner};
use super::sweep::is_unused;
use super::tree::{count_uses, is_function, new_op};
use super::{Case, Edit, edit};

/// The last first, since what comes before a statement cannot need it.
pub(super) fn drop_statements(case: &Case) -> Vec<Edit> {
    let uses = count_uses(&case.module.root);
    let entry = case.entry().map(|entry| entry.loc);
    let is_statement = |op: &&Op| {
        let is_kept = op.is_terminator() || Some(op.loc) == entry;
        let is_swept =
            case.is_swept && (op.symbol_name().is_some() || !has_effect(&case.module, op));
        !is_kept && !is_swept && is_unused(op, &uses)
    };
    let statements = case.open_ops().into_iter().skip(1).rev().filter(is_statement);
    statements.map(|&Op { loc, .. }| edit(move |case| case.remove(loc).map(drop))).collect()
}

/// Removes the statements that follow an op in its function or launch, as far as nothing needs them.
pub(crate) fn drop_what_follows(case: &mut Case, id: Loc) -> Option<()> {
    let mut later = Vec::new();
    for pair in case.path(id)?.windows(2) {
        let following = pair[1].children().skip_while(|op| op.loc != pair[0].loc).skip(1);
        following.for_each(|op| op.walk(&mut |op| later.push(op.loc)));
        if is_function(pair[1]) {
            break;
        }
    }
    let uses = count_uses(&case.module.root);
    for id in later {
        let is_statement =
            |op: &Op| op.regions.is_empty() && !op.is_terminator() && has_effect(&case.module, op);
        if case.op(id).is_some_and(|op| is_statement(op) && is_unused(op, &uses)) {
            case.remove(id);
        }
    }
    Some(())
}

/// One arm of a branch, or one trip of a loop, in the place of the whole.
pub(super) fn take_arms(case: &Case) -> Vec<Edit> {
    let mut edits = Vec::new();
    for op in case.open_ops() {
        let id = op.loc;
        if matches!(op.dialect(), "scf" | "affine" | "memref" | "async") && !is_combiner(op) {
            let regions = 0..op.regions.len();
            edits.extend(regions.map(|region| edit(move |case| inline_region(case, id, region))));
        }
        if op.successors.len() > 1 {
            edits.extend((0..op.successors.len()).map(|at| edit(move |case| jump(case, id, at))));
        }
    }
    edits
}

fn jump(case: &mut Case, id: Loc, successor: usize) -> Option<()> {
    let op = case.op_mut(id).filter(|op| op.successors.len() > 1)?;
    let branch = new_op("cf.br", op.successor_operands().get(successor)?);
    *op = Op { successors: vec![*op.successors.get(successor)?], ..branch };
    Some(())
}

fn inline_region(case: &mut Case, id: Loc, region: usize) -> Option<()> {
    let op = case.op(id)?.clone();
    let [block] = &op.regions.get(region)?.blocks[..] else { return None };
    let (terminator, body) = block.ops.split_last()?;
    let carried = match &*op.name {
        "scf.while" => op.operands.len(),
        "scf.for" | "affine.for" => op.results.len(),
        _ => 0,
    };
    let (indices, carried) = block.args.split_at(block.args.len().checked_sub(carried)?);
    case.insert_before(id, body.iter().cloned())?;
    let yielded = terminator.operands.iter().rev();
    op.results.iter().rev().zip(yielded).for_each(|(&old, &new)| case.replace_uses(old, new));
    let initial = op.operands.iter().rev();
    carried.iter().rev().zip(initial).for_each(|(&old, &new)| case.replace_uses(old, new));
    for (at, &index) in indices.iter().enumerate() {
        let first = match is_among(&op, "scf.for scf.parallel") {
            true => *op.operands.get(at)?,
            false => case.number(id, &case.ty(index).clone(), 0)?,
        };
        case.replace_uses(index, first);
    }
    case.remove(id).map(drop)
}
