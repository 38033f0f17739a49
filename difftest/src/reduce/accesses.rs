//! Edits that let a load or store do without the views through which it goes.

use warpdiff_ir::{Loc, Op, Type, Value};

use super::{Case, Edit, edit};

/// Where the memref stands among an access's operands. Its indices follow.
fn memref_position(op: &Op) -> Option<usize> {
    match &*op.name {
        "memref.load" => Some(0),
        "memref.store" => Some(1),
        _ => None,
    }
}

/// What a memref is a view of, what that is a view of, and so on.
fn sources(case: &Case, view: Value) -> Vec<Value> {
    let source = |&view: &Value| {
        let operands = &case.definition(view)?.operands;
        operands.iter().copied().find(|&it| case.ty(it).as_memref().is_some())
    };
    std::iter::successors(source(&view), source).collect()
}

/// Each goes to the element that another access to its buffer has, or to the first of a source.
pub(super) fn skip_views(case: &Case) -> Vec<Edit> {
    let ops = case.open_ops().into_iter();
    let accesses: Vec<_> =
        ops.filter_map(|op| Some((op, &op.operands[memref_position(op)?..]))).collect();
    let root = |memref| sources(case, memref).pop().unwrap_or(memref);
    let mut edits = Vec::new();
    for &(&Op { loc, .. }, own) in &accesses {
        let sources = sources(case, own[0]);
        let Some(&own_root) = sources.last() else { continue };
        for (_, other) in
            accesses.iter().filter(|(_, it)| it[0] != own[0] && root(it[0]) == own_root)
        {
            let element = other.to_vec();
            edits.push(edit(move |case| redirect(case, loc, &element)));
        }
        for source in sources.into_iter().rev() {
            edits.push(edit(move |case| {
                let rank = case.ty(source).as_memref()?.shape.len();
                let indices = vec![case.number(loc, &Type::Index, 0)?; rank];
                redirect(case, loc, &[vec![source], indices].concat())
            }));
        }
    }
    edits
}

fn redirect(case: &mut Case, id: Loc, element: &[Value]) -> Option<()> {
    let op = case.op_mut(id)?;
    op.operands.truncate(memref_position(op)?);
    op.operands.extend(element);
    Some(())
}
