//! The `rocdl` dialect.

use warpdiff_ir::Op;

use super::Translated;
use super::body::Body;

impl<'m> Body<'_, 'm> {
    pub(super) fn rocdl(&mut self, op: &'m Op, _name: &str) -> Translated {
        Err(self.unknown(op))
    }
}
