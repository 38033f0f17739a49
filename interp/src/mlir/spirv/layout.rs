//! How values of SPIR-V's types lie in registers and in memory.
//!
//! A composite takes the registers of its scalars, in order. Strides and offsets are those that the
//! type states, and otherwise OpenCL C's.

use warpdiff_ir::{SpirvMember, SpirvType, Type};

use crate::code::Ty;
use crate::mlir::types::{self, MOST_VECTOR_ELEMENTS};

/// The registers of the dialect's own types.
pub(in crate::mlir) fn fields(ty: &Type) -> Option<Vec<Ty>> {
    let is_small = |count: u64| count <= MOST_VECTOR_ELEMENTS as u64;
    let repeated = |element, count: u64| {
        let one = types::fields(element)?;
        is_small(count.saturating_mul(one.len() as u64)).then(|| one.repeat(count as usize))
    };
    match ty.as_spirv()? {
        SpirvType::Pointer { .. } => Some(vec![Ty::I64]),
        SpirvType::Array { length, element, .. } => repeated(element, (*length)?.into()),
        SpirvType::CooperativeMatrix { shape: [rows, columns], element, scope, .. } => {
            repeated(element, u64::from(*rows) * u64::from(*columns))
                .filter(|_| &**scope == "Subgroup")
        }
        SpirvType::Struct { members, .. } => members.iter().try_fold(Vec::new(), |mut all, it| {
            all.extend(types::fields(&it.ty)?);
            is_small(all.len() as u64).then_some(all)
        }),
    }
    .filter(|fields| !fields.is_empty())
}

/// A type in memory. A runtime array has no bytes of its own.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub bytes: u64,
    pub alignment: u64,
}

pub(super) fn extent(ty: &Type) -> Option<Extent> {
    let aligned = |bytes| Extent { bytes, alignment: bytes };
    match (ty, ty.as_spirv()) {
        (Type::Vector { shape, element }, _) => {
            let [length] = shape[..] else { return None };
            let bytes = extent(element)?.bytes.checked_mul(length as u64)?;
            Some(aligned(bytes.checked_next_power_of_two()?))
        }
        (_, None) => Some(aligned(types::scalar(ty)?.bytes() as u64)),
        (_, Some(SpirvType::Pointer { .. })) => Some(aligned(8)),
        (_, Some(SpirvType::Array { length, element, stride })) => {
            let one = extent(element)?;
            let stride = stride.map_or(one.bytes, u64::from);
            Some(Extent { bytes: stride.checked_mul(length.unwrap_or(0).into())?, ..one })
        }
        (_, Some(SpirvType::Struct { members, .. })) => Some(lay_out(members)?.1),
        (_, Some(SpirvType::CooperativeMatrix { element, .. })) => {
            let one = extent(element)?;
            Some(Extent { bytes: one.bytes * fields(ty)?.len() as u64, ..one })
        }
    }
}

/// The offset of each member, and the extent of the whole.
fn lay_out(members: &[SpirvMember]) -> Option<(Vec<u64>, Extent)> {
    let (mut offsets, mut end, mut alignment) = (Vec::new(), 0_u64, 1);
    for member in members {
        let own = extent(&member.ty)?;
        let natural = end.checked_next_multiple_of(own.alignment)?;
        let offset = member.offset.map_or(natural, u64::from);
        offsets.push(offset);
        (end, alignment) = (end.max(offset.checked_add(own.bytes)?), alignment.max(own.alignment));
    }
    Some((offsets, Extent { bytes: end.checked_next_multiple_of(alignment)?, alignment }))
}

/// The distance between the elements of an array, vector or matrix.
pub(super) fn stride(ty: &Type) -> Option<u64> {
    match ty.as_spirv() {
        Some(SpirvType::Array { stride: Some(stride), .. }) => Some((*stride).into()),
        _ => Some(extent(ty.spirv_part(0)?)?.bytes),
    }
}

pub(super) fn members(ty: &Type) -> Option<&[SpirvMember]> {
    match ty.as_spirv()? {
        SpirvType::Struct { members, .. } => Some(members),
        _ => None,
    }
}

pub(super) fn member_offset(ty: &Type, member: u64) -> Option<u64> {
    lay_out(members(ty)?)?.0.get(member as usize).copied()
}

/// The type and the offset in memory of each of a value's registers.
pub(super) fn leaves(ty: &Type) -> Option<Vec<(Ty, u64)>> {
    let fields = types::fields(ty).filter(|_| extent(ty).is_some())?;
    let shifted = |leaves: &[(Ty, u64)], by: u64| {
        leaves.iter().map(|&(ty, offset)| (ty, offset.wrapping_add(by))).collect::<Vec<_>>()
    };
    if let Some(members) = members(ty) {
        let placed = members.iter().zip(lay_out(members)?.0);
        let placed = placed.map(|(member, offset)| Some(shifted(&leaves(&member.ty)?, offset)));
        return Some(placed.collect::<Option<Vec<_>>>()?.concat());
    }
    let Some(element) = ty.spirv_part(0) else { return Some(vec![(fields[0], 0)]) };
    let (one, stride) = (leaves(element)?, stride(ty)?);
    Some((0..(fields.len() / one.len()) as u64).flat_map(|at| shifted(&one, at * stride)).collect())
}

/// The scalar type that the first bytes of a type have.
pub(super) fn first_scalar(ty: &Type) -> Option<Ty> {
    types::scalar(std::iter::successors(Some(ty), |ty| ty.spirv_part(0)).last()?)
}
