//! The `nvvm` dialect.

use crate::definition::prelude::*;

pub(super) const OPS: &[&[OpDef]] = &[];
pub(super) const ENUMERATIONS: &[&Enum] = &[];
pub(super) const RECORDS: &[crate::definition::RecordDef] = &[];
