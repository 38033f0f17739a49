//! The `llvm` dialect.

use warpdiff_ir::Type;

use crate::code::Ty;

pub(super) fn fields(_ty: &Type) -> Option<Vec<Ty>> {
    None
}
