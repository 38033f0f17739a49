//! The built-in variables that tell an invocation where it is.

use warpdiff_ir::{Op, Type};

use crate::code::{Binary, Query, Reg, Relations, Ty};
use crate::mlir::body::Body;
use crate::mlir::{Side, Translated, types};

impl Body<'_, '_> {
    pub(super) fn built_in(&mut self, op: &Op, name: &str, ty: &Type) -> Translated<Vec<Reg>> {
        self.only_on(Side::Device, op)?;
        let fields = types::fields(ty).filter(|fields| fields.iter().all(|ty| !ty.is_float()));
        let value = self.along_axes(name).or_else(|| self.lane_mask(name)).or_else(|| {
            let scalar = self.scalar_built_in(name)?;
            Some(vec![scalar])
        });
        match value.zip(fields).filter(|(value, fields)| value.len() == fields.len()) {
            Some((value, fields)) => Ok(value
                .into_iter()
                .zip(fields)
                .map(|(it, ty)| self.b.resize(it, ty, false))
                .collect()),
            None => Err(self.unit.unsupported(op, format!("the built-in `{name}` as a `{ty}`"))),
        }
    }

    fn along_axes(&mut self, name: &str) -> Option<Vec<Reg>> {
        (0..3).map(|axis| self.along_axis(name, axis)).collect()
    }

    fn along_axis(&mut self, name: &str, axis: usize) -> Option<Reg> {
        Some(match name {
            "LocalInvocationId" => self.b.query(Query::ThreadId(axis)),
            "WorkgroupId" => self.b.query(Query::BlockId(axis)),
            "WorkgroupSize" | "EnqueuedWorkgroupSize" => self.b.query(Query::BlockDim(axis)),
            "NumWorkgroups" => self.b.query(Query::GridDim(axis)),
            "GlobalInvocationId" => self.named_id("global_id", axis),
            "GlobalOffset" => self.number(0),
            "GlobalSize" => {
                let [groups, size] = ["grid_dim", "block_dim"].map(|it| self.named_id(it, axis));
                self.b.binary(Binary::Mul, groups, size)
            }
            _ => return None,
        })
    }

    fn scalar_built_in(&mut self, name: &str) -> Option<Reg> {
        Some(match name {
            "LocalInvocationIndex" => self.b.query(Query::LinearThreadId),
            "SubgroupLocalInvocationId" => self.b.query(Query::LaneId),
            "SubgroupId" => self.b.query(Query::SubgroupId),
            "SubgroupSize" | "SubgroupMaxSize" => self.b.query(Query::SubgroupSize),
            "NumSubgroups" | "NumEnqueuedSubgroups" => self.named_id("num_subgroups", 0),
            "GlobalLinearId" => {
                let (ids, sizes) =
                    (self.along_axes("GlobalInvocationId")?, self.along_axes("GlobalSize")?);
                self.linear_id(&ids, &sizes)
            }
            _ => return None,
        })
    }

    /// The first id counts fastest. All are `I64`s.
    pub(super) fn linear_id(&mut self, ids: &[Reg], sizes: &[Reg]) -> Reg {
        let zero = self.number(0);
        ids.iter().zip(sizes).rfold(zero, |outer, (&id, &size)| {
            let first = self.b.binary(Binary::Mul, outer, size);
            self.b.binary(Binary::Add, first, id)
        })
    }

    fn lane_mask(&mut self, name: &str) -> Option<Vec<Reg>> {
        let relations = match name.strip_prefix("Subgroup")?.strip_suffix("Mask")? {
            "Eq" => Relations::EQ,
            "Ge" => Relations::GE,
            "Gt" => Relations::GT,
            "Le" => Relations::LE,
            "Lt" => Relations::LT,
            _ => return None,
        };
        Some(self.lanes_relative_to_own(relations))
    }

    /// The ballot of the subgroup's lanes that stand in this relation to each lane.
    pub(super) fn lanes_relative_to_own(&mut self, relations: Relations) -> Vec<Reg> {
        let [lane, size] = [Query::LaneId, Query::SubgroupSize].map(|query| self.b.query(query));
        let next = self.b.binary_with(Binary::Add, lane, 1);
        let word = |word: u64| {
            let [below, up_to, all] = [lane, next, size].map(|end| {
                let end = self.b.binary_with(Binary::MaxU, end, 32 * word);
                let (count, ones) = (
                    self.b.binary_with(Binary::Sub, end, 32 * word),
                    self.b.constant(Ty::I32, u64::MAX),
                );
                let beyond = self.b.binary(Binary::Shl, ones, count);
                self.b.not(beyond)
            });
            let none = self.b.constant(Ty::I32, 0);
            let ranges = [
                (Relations::LT, none, below),
                (Relations::EQ, below, up_to),
                (Relations::GT, up_to, all),
            ];
            ranges.into_iter().filter(|range| relations.has(range.0)).fold(
                none,
                |mask, (_, from, to)| {
                    let range = self.b.binary(Binary::Xor, from, to);
                    self.b.binary(Binary::Or, mask, range)
                },
            )
        };
        (0..4).map(word).collect()
    }
}
