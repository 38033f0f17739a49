//! The `spirv` dialect.

use warpdiff_ir::{Op, Type};

use super::body::Body;
use super::{Translated, Unit};
use crate::code::{Function, Ty};

/// What the functions of SPIR-V modules share.
#[derive(Default)]
pub(super) struct Shared {}

/// The registers of the dialect's own types.
pub(super) fn fields(_ty: &Type) -> Option<Vec<Ty>> {
    None
}

/// Translates a `spirv.func`.
pub(super) fn function<'m>(unit: &mut Unit<'m>, op: &'m Op) -> Translated<Function> {
    let Shared {} = unit.spirv;
    Err(unit.unsupported(op, "a `spirv.func`"))
}

impl<'m> Unit<'m> {
    /// The `spirv.func` that a kernel of a `gpu.module` has been compiled to, if it has.
    pub(super) fn spirv_kernel(&self, _kernel: &'m Op) -> Option<&'m Op> {
        None
    }
}

impl<'m> Body<'_, 'm> {
    pub(super) fn spirv(&mut self, op: &'m Op, _name: &str) -> Translated {
        Err(self.unknown(op))
    }
}
