//! The `amdgpu` dialect: what lowering makes of the other dialects' ops, and the buffer ops.

mod buffer;
mod packed;
mod wave;

use crate::definition::prelude::*;

pub(super) const OPS: &[&[OpDef]] = &[buffer::OPS, packed::OPS, wave::OPS];
pub(super) const ENUMERATIONS: &[&Enum] = &[wave::PERMUTATION, wave::MOVABLE];
