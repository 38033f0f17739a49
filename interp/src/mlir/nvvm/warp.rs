//! Barriers, and exchanges between lanes.

use warpdiff_ir::Op;

use crate::code::{Binary, Reg, Relations, Ty, Unary};
use crate::mlir::Translated;
use crate::mlir::body::Body;
use crate::nvidia::warp::{self, Members};

impl Body<'_, '_> {
    pub(super) fn nvvm_collective(
        &mut self,
        op: &Op,
        name: &str,
        args: &[Reg],
    ) -> Translated<Vec<Reg>> {
        if name.ends_with(".sync") {
            self.require_warps();
        }
        let (b, kind) = (&mut self.b, op.keyword("kind").unwrap_or_default());
        Ok(match (name, args) {
            ("shfl.sync", &[mask, value, offset, clamp]) => {
                let both = Members(mask).shuffle(b, kind, [value, offset, clamp]);
                both[..1 + usize::from(op.flag("return_value_and_is_valid"))].to_vec()
            }
            ("vote.sync", &[mask, vote]) => vec![Members(mask).vote(b, kind, vote)],
            ("match.sync", &[mask, value]) => match kind {
                "all" => Members(mask).match_all(b, value).into(),
                _ => vec![Members(mask).match_any(b, value)],
            },
            ("redux.sync", &[value, mask]) => {
                let is_absolute = op.flag("abs");
                let value = if is_absolute { b.unary(Unary::Abs, value) } else { value };
                vec![Members(mask).reduce(b, reduction(kind, op.flag("nan")), value)]
            }
            ("elect.sync", mask) => {
                let members = mask.first().map_or_else(|| Members::all(b), |&mask| Members(mask));
                vec![members.elect(b)[1]]
            }
            ("barrier", _) => self.nvvm_barrier(op),
            _ => {
                match (name, args) {
                    ("barrier0", _) => warp::barrier(b, None, true),
                    ("bar.warp.sync", &[mask]) => Members(mask).synchronise(b),
                    ("cluster.wait", _) => warp::cluster_barrier(b),
                    _ => return Err(self.unknown(op)),
                }
                Vec::new()
            }
        })
    }

    fn nvvm_barrier(&mut self, op: &Op) -> Vec<Reg> {
        let [threads, vote] = [1, 2].map(|group| op.segment(group).first().map(|&it| self.reg(it)));
        let Some((kind, vote)) = op.keyword("reductionOp").zip(vote) else {
            warp::barrier(&mut self.b, threads, true);
            return Vec::new();
        };
        let vote = self.b.compare_with(Relations::NE, vote, 0);
        let result = warp::reducing_barrier(&mut self.b, kind, vote, threads);
        vec![self.b.resize(result, Ty::I32, false)]
    }
}

pub(super) fn reduction(kind: &str, returns_nan: bool) -> Binary {
    match (kind, returns_nan) {
        ("add", _) => Binary::Add,
        ("and", _) => Binary::And,
        ("or", _) => Binary::Or,
        ("xor", _) => Binary::Xor,
        ("min", _) => Binary::MinS,
        ("max", _) => Binary::MaxS,
        ("umin", _) => Binary::MinU,
        ("umax", _) => Binary::MaxU,
        ("fmin", false) => Binary::MinNum,
        ("fmin", true) => Binary::Minimum,
        (_, false) => Binary::MaxNum,
        (_, true) => Binary::Maximum,
    }
}
