//! The special registers.

use warpdiff_interp::code::Reg;
use warpdiff_interp::nvidia::special;

use super::function::Translator;
use super::problem::{Result, unsupported};

/// The starts of the names of those that describe the machine or the moment, not the launch.
const MACHINE_STATE: &str = "%clock %globaltimer %pm %smid %nsmid %nwarpid %gridid %envreg \
    %is_explicit_cluster %total_smem_size %aggr_smem_size %reserved_smem_offset \
    %current_graph_exec";

impl Translator<'_, '_> {
    /// An `I32`, or nothing if `name` is not a special register.
    pub fn special_register(&mut self, name: &str) -> Result<Option<Reg>> {
        let value = name.strip_prefix('%').and_then(|name| special::read(&mut self.code, name));
        if value.is_none() && MACHINE_STATE.split(' ').any(|start| name.starts_with(start)) {
            return Err(unsupported(format!("the special register `{name}`")));
        }
        Ok(value)
    }
}
