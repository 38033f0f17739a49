//! Edits of a module's tree. No custom syntax can spell most of these, so they test whether the
//! verifier guarantees all that the printer and the oracle assume.

use fastrand::Rng;
use warpdiff_ir::{Attr, Attrs, Block, FloatKind, Module, Op, Type, Value, Values};

/// One edit of one op, which the seed alone chooses. The module need not verify afterwards.
pub fn damage(module: &mut Module, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let mut ops = Vec::new();
    module.root.walk(&mut |op| ops.push(op));
    let donor = ops[rng.usize(..ops.len())].clone();
    // The root has no block.
    let Some(mut position) = rng.choice(0..ops.len() - 1) else { return };
    let mut is_done = false;
    module.root.walk_mut(&mut |parent| {
        for block in parent.regions.iter_mut().flat_map(|region| &mut region.blocks) {
            if is_done {
                return;
            } else if position >= block.ops.len() {
                position -= block.ops.len();
                continue;
            } else if rng.bool() {
                insert_retyped_copy(block, position, &donor, &mut module.values, rng);
            } else {
                mix(&mut block.ops[position], donor.clone(), rng);
            }
            is_done = true;
        }
    });
}

/// Gives the op a part of the donor, or disorders its own.
fn mix(op: &mut Op, donor: Op, rng: &mut Rng) {
    let blocks = op.regions.iter_mut().flat_map(|region| &mut region.blocks);
    let property = rng.choice(op.properties.iter().collect::<Vec<_>>()).map(|it| it.0.to_owned());
    match (rng.u8(..16), property) {
        (0, _) => op.name = donor.name,
        (1, _) => op.operands = donor.operands,
        (2, _) => op.operands.reverse(),
        (3, _) => drop(op.operands.pop()),
        (4, _) => op.operands.extend(donor.operands.first()),
        (5, _) => op.results = donor.results,
        (6, _) => op.properties = donor.properties,
        (7, _) => op.attributes = Attrs::default(),
        (8, _) => op.regions = donor.regions,
        (9, _) => op.successors.iter_mut().for_each(|block| *block += 1),
        (10, _) => blocks.for_each(|block| block.args.clear()),
        (11, _) | (_, None) => blocks.for_each(|block| block.ops.reverse()),
        (12, Some(name)) => drop(op.properties.remove(&name)),
        (_, Some(name)) => {
            let foreign = donor.properties.iter().next().map_or(Attr::Unit, |it| it.1.clone());
            op.properties.set(&name, foreign);
        }
    }
}

/// The copy has another type in place of one of the op's, everywhere or in one position. Poison
/// stands in for the operands that change, and nothing uses its results.
fn insert_retyped_copy(
    block: &mut Block,
    at: usize,
    donor: &Op,
    values: &mut Values,
    rng: &mut Rng,
) {
    let mut copy = block.ops[at].clone();
    let all: Vec<_> = copy.operands.iter().chain(&copy.results).copied().collect();
    let Some(&chosen) = rng.choice(&all) else { return };
    let old = values.ty(chosen).clone();
    let new = match donor.results.first() {
        Some(&result) if rng.bool() => values.ty(result).clone(),
        _ => odd_type(rng),
    };
    let is_everywhere = rng.bool();
    let changes = |value: Value, values: &Values| {
        value == chosen || (is_everywhere && *values.ty(value) == old)
    };
    let name = match copy.dialect() {
        "spirv" => "spirv.Undef",
        "llvm" | "nvvm" | "rocdl" => "llvm.mlir.poison",
        _ => "ub.poison",
    };
    let mut poison = Op::new(name, copy.loc);
    poison.results.push(values.add(new.clone(), None));
    for operand in copy.operands.iter_mut().filter(|operand| changes(**operand, values)) {
        *operand = poison.results[0];
    }
    for result in &mut copy.results {
        let ty = if changes(*result, values) { new.clone() } else { values.ty(*result).clone() };
        *result = values.add(ty, None);
    }
    block.ops.splice(at..at, [poison, copy]);
}

fn odd_type(rng: &mut Rng) -> Type {
    let element = match rng.usize(..12) {
        0 => Type::Index,
        kind @ 1..4 => Type::Float([FloatKind::F16, FloatKind::F32, FloatKind::F64][kind - 1]),
        width => Type::int([1, 3, 8, 16, 24, 32, 64, 128][width - 4]),
    };
    let shapes: [&[i64]; 7] = [&[], &[1], &[2], &[3], &[4], &[16], &[2, 2]];
    match shapes.get(rng.usize(..2 * shapes.len())) {
        Some(&shape) => Type::Vector { shape: shape.into(), element: element.into() },
        None => element,
    }
}
