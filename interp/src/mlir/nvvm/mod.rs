//! The `nvvm` dialect.

use warpdiff_ir::{Op, Value};

use super::Translated;
use super::body::Body;
use crate::code::Reg;

impl<'m> Body<'_, 'm> {
    pub(super) fn nvvm(&mut self, op: &'m Op, _name: &str) -> Translated {
        Err(self.unknown(op))
    }

    /// The results of a call of CUDA's device runtime or of an `llvm.nvvm` intrinsic, if it is one.
    pub(super) fn nvidia_call(
        &mut self,
        _op: &Op,
        _name: &str,
        _args: &[Value],
    ) -> Translated<Option<Vec<Reg>>> {
        Ok(None)
    }
}
