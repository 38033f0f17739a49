//! The special registers that describe a launch and a thread's place in it.

use crate::code::{Binary, Builder, Query, Reg, Ty};

/// The `I32` value of a register, by its name without the `%`.
pub fn read(b: &mut Builder, name: &str) -> Option<Reg> {
    match name.split_once('.') {
        Some((vector, "x")) => along_axis(b, vector, 0),
        Some((vector, "y")) => along_axis(b, vector, 1),
        Some((vector, "z")) => along_axis(b, vector, 2),
        _ => scalar(b, name),
    }
}

fn along_axis(b: &mut Builder, name: &str, axis: usize) -> Option<Reg> {
    let (query, by_cluster_size) = match name {
        "tid" => (Query::ThreadId(axis), None),
        "ntid" => (Query::BlockDim(axis), None),
        "ctaid" => (Query::BlockId(axis), None),
        "nctaid" => (Query::GridDim(axis), None),
        "cluster_nctaid" => (Query::BlocksPerCluster(axis), None),
        "cluster_ctaid" => (Query::BlockId(axis), Some(Binary::RemU)),
        "clusterid" => (Query::BlockId(axis), Some(Binary::DivU)),
        "nclusterid" => (Query::GridDim(axis), Some(Binary::DivU)),
        _ => return None,
    };
    let value = b.query(query);
    Some(by_cluster_size.map_or(value, |op| {
        let size = b.query(Query::BlocksPerCluster(axis));
        b.binary(op, value, size)
    }))
}

fn scalar(b: &mut Builder, name: &str) -> Option<Reg> {
    Some(match name {
        "laneid" => b.query(Query::LaneId),
        "warpid" => b.query(Query::SubgroupId),
        "dynamic_smem_size" => b.query(Query::DynamicWorkgroupBytes),
        "lanemask_eq" => at_own_lane(b, 1),
        "lanemask_ge" => at_own_lane(b, !0),
        "lanemask_gt" => at_own_lane(b, !1),
        "lanemask_lt" | "lanemask_le" => {
            let others = at_own_lane(b, if name == "lanemask_lt" { !0 } else { !1 });
            b.not(others)
        }
        "cluster_ctarank" => {
            let mut rank = b.constant(Ty::I32, 0);
            for axis in [2, 1, 0] {
                let size = b.query(Query::BlocksPerCluster(axis));
                let id = along_axis(b, "cluster_ctaid", axis)?;
                rank = b.binary(Binary::Mul, rank, size);
                rank = b.binary(Binary::Add, rank, id);
            }
            rank
        }
        "cluster_nctarank" => volume(b, Query::BlocksPerCluster),
        _ => return None,
    })
}

/// The product of a size's three axes.
pub(super) fn volume(b: &mut Builder, size: fn(usize) -> Query) -> Reg {
    let [x, y, z] = [0, 1, 2].map(|axis| b.query(size(axis)));
    let area = b.binary(Binary::Mul, x, y);
    b.binary(Binary::Mul, area, z)
}

/// `bits << %laneid`.
pub(super) fn at_own_lane(b: &mut Builder, bits: u64) -> Reg {
    let (bits, lane) = (b.constant(Ty::I32, bits), b.query(Query::LaneId));
    b.binary(Binary::Shl, bits, lane)
}
