//! The corner cases that small numbers make of an op.
//!
//! Shrinking drifts toward them, and they have bugs of their own. A reduction that entered one
//! could end at another bug of the same pass, so it may only ever leave them.

use warpdiff_ir::{Loc, Op};

use super::Case;
use super::launches::{BLOCK, launch_of, sizes};

/// The width of a shuffle is no power of two.
pub(crate) const ODD_WIDTH: &str = "odd-width";
/// The subgroup has lanes beyond the width of a shuffle.
pub(crate) const NARROW: &str = "narrow";
pub(crate) const NO_TRIPS: &str = "no-trips";

pub(super) fn all(case: &Case) -> Vec<(Loc, &'static str)> {
    let named =
        |op: &Op| of(case, op).into_iter().map(|corner| (op.loc, corner)).collect::<Vec<_>>();
    case.ops().into_iter().flat_map(named).collect()
}

/// Only those that constants show.
pub(crate) fn of(case: &Case, op: &Op) -> Vec<&'static str> {
    let is_empty = |(&low, &high)| {
        case.integer(low).zip(case.integer(high)).is_some_and(|(low, high)| low >= high)
    };
    let corners = match &*op.name {
        "gpu.shuffle" => {
            let Some(width) = case.integer(op.operands[2]) else { return Vec::new() };
            let (offset, is_relative) =
                (case.integer(op.operands[1]), op.keyword("mode") != Some("idx"));
            vec![
                (ODD_WIDTH, width.count_ones() != 1),
                (NARROW, lanes(case, op).is_some_and(|lanes| width < lanes)),
                ("one-lane", width == 1),
                ("no-offset", is_relative && offset == Some(0)),
                ("far-offset", offset.is_some_and(|offset| !(0..width).contains(&offset))),
            ]
        }
        "scf.parallel" => vec![(NO_TRIPS, op.segment(0).iter().zip(op.segment(1)).any(is_empty))],
        "scf.for" => vec![
            (NO_TRIPS, is_empty((&op.operands[0], &op.operands[1]))),
            ("no-step", case.integer(op.operands[2]) == Some(0)),
        ],
        "memref.reinterpret_cast" => {
            let count = |&memref| {
                let mut sizes = case.ty(memref).as_memref()?.shape.iter();
                sizes.try_fold(1_i64, |count, &size| count.checked_mul(size?))
            };
            let counts = count(&op.operands[0]).zip(count(&op.results[0]));
            vec![("oversized", counts.is_some_and(|(source, view)| source < view))]
        }
        _ => Vec::new(),
    };
    corners.into_iter().filter_map(|(corner, is_there)| is_there.then_some(corner)).collect()
}

/// How many lanes the first subgroup that runs an op has.
pub(crate) fn lanes(case: &Case, op: &Op) -> Option<i64> {
    let threads =
        sizes(case, launch_of(case, op.loc)?, BLOCK)?.into_iter().fold(1, i64::saturating_mul);
    Some(threads.min(case.execution.subgroup_size?.into()))
}
