//! The `rocdl` dialect.

use crate::definition::prelude::*;

pub(super) const OPS: &[&[OpDef]] = &[];
pub(super) const ENUMERATIONS: &[&Enum] = &[];
