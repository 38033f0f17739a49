//! Calls of CUDA's device runtime, and of the intrinsics behind the dialect's ops.

use warpdiff_ir::{Op, Value};

use super::warp::reduction;
use crate::code::{Reg, Ty};
use crate::mlir::body::Body;
use crate::mlir::{Side, Translated};
use crate::nvidia::system;
use crate::nvidia::warp::{self, Members};

impl Body<'_, '_> {
    /// The results of a call of CUDA's device runtime or of an `llvm.nvvm` intrinsic, if it is one.
    pub(in crate::mlir) fn nvidia_call(
        &mut self,
        op: &Op,
        name: &str,
        args: &[Value],
    ) -> Translated<Option<Vec<Reg>>> {
        if self.side == Side::Host {
            return Ok(None);
        }
        let args = self.all_regs(args);
        let results = match name.strip_prefix("llvm.nvvm.") {
            Some(intrinsic) => self.nvvm_intrinsic(intrinsic, &args),
            None => system::call(&mut self.b, name, &args, op.loc),
        };
        let (Some(results), Some(&declared)) = (&results, op.results.first()) else {
            return Ok(results.map(|_| Vec::new()));
        };
        if !results.iter().map(|reg| reg.ty()).eq(self.fields_of(op, declared)?) {
            let what = format!("@{name} with the result type `{}`", self.ty(declared));
            return Err(self.unit.unsupported(op, what));
        }
        Ok(Some(results.clone()))
    }

    fn nvvm_intrinsic(&mut self, name: &str, args: &[Reg]) -> Option<Vec<Reg>> {
        const WORD: Ty = Ty::I32;
        if let (Some(register), []) = (name.strip_prefix("read.ptx.sreg."), args) {
            return Some(vec![self.special_register(register)?]);
        }
        self.require_warps();
        let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let (b, members) = (&mut self.b, |at: usize| Members(args[at]));
        Some(match (&name.split('.').collect::<Vec<_>>()[..], &types[..]) {
            (
                ["shfl", "sync", mode @ ("up" | "down" | "bfly" | "idx"), ty],
                [WORD, WORD | Ty::F32, WORD, WORD],
            ) => {
                let both = members(0).shuffle(b, mode, [args[1], args[2], args[3]]);
                both[..1 + usize::from(ty.ends_with('p'))].to_vec()
            }
            (["vote", mode @ ("all" | "any" | "uni" | "ballot"), "sync"], [WORD, Ty::BOOL]) => {
                vec![members(0).vote(b, mode, args[1])]
            }
            (["match", "any", "sync", _], [WORD, WORD | Ty::I64]) => {
                vec![members(0).match_any(b, args[1])]
            }
            (["match", "all", "sync", _], [WORD, WORD | Ty::I64]) => {
                members(0).match_all(b, args[1]).into()
            }
            (
                [
                    "redux",
                    "sync",
                    kind @ ("add" | "and" | "or" | "xor" | "min" | "max" | "umin" | "umax"),
                ],
                [WORD, WORD],
            ) => vec![members(1).reduce(b, reduction(kind, false), args[0])],
            (["elect", "sync"], [WORD]) => members(0).elect(b).into(),
            (["activemask"], []) => vec![warp::active_mask(b)],
            (["rcp", "approx", "ftz", "f"], [Ty::F32]) => {
                vec![self.approximate_reciprocal(args[0])]
            }
            without_result => {
                match without_result {
                    (["barrier0"], []) | (["barrier", "cta", "sync", "aligned", "all"], [WORD]) => {
                        warp::barrier(b, None, true);
                    }
                    (["bar", "warp", "sync"], [WORD]) => members(0).synchronise(b),
                    (["membar", "cta" | "gl" | "sys"], []) => {}
                    _ => return None,
                }
                Vec::new()
            }
        })
    }
}
