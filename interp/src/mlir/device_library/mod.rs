//! The libraries that lowered code calls.

use warpdiff_ir::{Op, Value};

use super::Translated;
use super::body::Body;
use crate::code::Reg;

impl Body<'_, '_> {
    /// The results of the call, if a library has this name.
    pub(super) fn device_library_call(
        &mut self,
        _op: &Op,
        _name: &str,
        _args: &[Value],
    ) -> Translated<Option<Vec<Reg>>> {
        Ok(None)
    }
}
