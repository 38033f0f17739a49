//! The contents of a case's arguments.

use warpdiff_interp::Contents;
use warpdiff_interp::code::{Ty, View};
use warpdiff_ir::{Attr, FloatKind, Type, Value};

use super::{Case, Edit, edit};
use crate::Array;

/// Larger buffers are left as the program makes them.
const MOST_ELEMENTS: u64 = 1 << 20;
/// Into how many stretches a buffer is cut, to try each as zeros.
const STRETCHES: usize = 8;

pub(crate) fn scalar_type(ty: &Type) -> Option<Ty> {
    match *ty {
        Type::Index => Some(Ty::I64),
        Type::Int { width: width @ 1..=64, .. } => Some(Ty::Int(width as u8)),
        Type::Float(FloatKind::F16) => Some(Ty::F16),
        Type::Float(FloatKind::BF16) => Some(Ty::BF16),
        Type::Float(FloatKind::F32) => Some(Ty::F32),
        Type::Float(FloatKind::F64) => Some(Ty::F64),
        _ => None,
    }
}

pub(crate) fn bits_of(ty: Ty, number: i64) -> u64 {
    if ty.is_float() { ty.nearest(number as f64) } else { number as u64 & ty.mask() }
}

/// Between two integer types, or two float types.
pub(super) fn converted(bits: u64, from: Ty, to: Ty) -> u64 {
    match from.is_float() {
        _ if from == to => bits & to.mask(),
        true => to.nearest(from.to_f64(bits)),
        false => from.sign_extend(bits & from.mask()) as u64 & to.mask(),
    }
}

/// The literal of a number or a vector.
pub(crate) fn attribute(ty: &Type, bits: Vec<u64>) -> Option<Attr> {
    match *ty {
        Type::Float(kind) => Some(Attr::Float { bits: *bits.first()?, kind }),
        Type::Int { .. } | Type::Index => Some(Attr::int(*bits.first()? as i64, ty.clone())),
        _ => (!bits.is_empty()).then(|| Attr::dense(ty.clone(), bits)),
    }
}

pub(crate) fn array_of(Contents { ty, shape, bits, .. }: Contents) -> Array {
    Array { ty, is_signed: false, shape, bits }
}

/// An array for a buffer of type `ty`, with the number that `element` gives each position.
pub(super) fn filled(ty: &Type, shape: Vec<u64>, element: impl Fn(i64) -> i64) -> Option<Array> {
    let count = shape.iter().try_fold(1_u64, |count, &size| count.checked_mul(size))?;
    let ty = scalar_type(ty.element()).filter(|_| count <= MOST_ELEMENTS)?;
    let bits = (0..count as i64).map(|at| bits_of(ty, element(at))).collect();
    Some(Array { ty, is_signed: false, shape, bits })
}

/// `array` cut or repeated along each axis, and converted, to suit a parameter.
pub(super) fn fitted(array: &Array, parameter: &Type) -> Array {
    let (outer, cell) =
        parameter.as_memref().map_or((&[][..], parameter), |it| (&it.shape[..], &it.element));
    let inner = cell.vector_shape().iter().copied().map(Some);
    let sizes: Vec<_> = outer.iter().copied().chain(inner).collect();
    let ty = scalar_type(cell.element());
    let Some(ty) = ty.filter(|_| !array.bits.is_empty() && sizes.len() <= array.shape.len()) else {
        return array.clone();
    };
    let shape: Vec<_> = sizes
        .iter()
        .zip(&array.shape)
        .map(|(size, &own)| size.map_or(own, |it| it as u64))
        .collect();
    let strides = View::whole(0, array.ty, &array.shape).strides;
    let element = |mut position: u64| {
        let mut at = 0;
        for axis in (0..shape.len()).rev() {
            at += position % shape[axis] % array.shape[axis] * strides[axis];
            position /= shape[axis];
        }
        converted(array.bits[at as usize], array.ty, ty)
    };
    let bits = (0..shape.iter().product()).map(element).collect();
    Array { ty, is_signed: false, shape, bits }
}

/// Zeros are plainest, then ones, then counting from 1, then any one value.
pub(super) fn complexity(Array { ty, bits, .. }: &Array) -> u64 {
    let is =
        |number: fn(i64) -> i64| (0..).zip(bits).all(|(at, &it)| it == bits_of(*ty, number(at)));
    let unusual =
        |&bits: &u64| u64::from(bits != 0) + u64::from(bits != 0 && bits != bits_of(*ty, 1));
    match PLAIN.into_iter().position(is) {
        Some(rank) => rank as u64,
        None if bits.iter().all(|&it| it == bits[0]) => 3,
        None => 4 + bits.iter().map(unusual).sum::<u64>(),
    }
}

const PLAIN: [fn(i64) -> i64; 3] = [|_| 0, |_| 1, |at| at + 1];

pub(super) fn simplify(case: &Case) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &parameter in case.parameters() {
        let Some(Array { ty, bits, .. }) = case.input_of(parameter) else { continue };
        for number in PLAIN {
            edits.push(rewrite(parameter, move |at, _| bits_of(ty, number(at as i64))));
        }
        let step = bits.len().div_ceil(STRETCHES).max(1);
        for (stretch, first) in bits.into_iter().step_by(step).enumerate() {
            edits.push(rewrite(parameter, move |_, _| first));
            edits.push(rewrite(
                parameter,
                move |at, old| if at / step == stretch { 0 } else { old },
            ));
        }
    }
    edits
}

fn rewrite(parameter: Value, element: impl Fn(usize, u64) -> u64 + 'static) -> Edit {
    edit(move |case| {
        let mut array = case.input_of(parameter)?;
        array.bits.iter_mut().enumerate().for_each(|(at, bits)| *bits = element(at, *bits));
        case.data.insert(parameter, array);
        Some(())
    })
}
