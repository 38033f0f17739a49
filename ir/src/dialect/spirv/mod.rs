//! The `spirv` dialect, as far as compute kernels go: no images, meshes, graphs or matrix types.

mod arithmetic;
mod composite;
mod constant;
mod control;
mod enumerations;
mod group;
mod memory;
mod structure;
mod types;

use crate::definition::prelude::*;
pub(super) use enumerations::ENUMERATIONS;
pub(super) use types::TYPES;
pub use types::{SpirvMember, SpirvType};
use types::{component, is_bool, is_float, is_integer, is_scalar};

pub(super) const OPS: &[&[OpDef]] = &[
    arithmetic::OPS,
    composite::OPS,
    constant::OPS,
    control::OPS,
    group::OPS,
    memory::OPS,
    structure::OPS,
];

const INTEGER: Rule = Rule::Such("an integer of 8, 16, 32 or 64 bits", is_integer);
const FLOAT: Rule = Rule::Such("a float of 16, 32 or 64 bits", is_float);
const INT_LANES: Rule =
    Rule::Such("an integer that SPIR-V has, or a vector of them", |ty| is_integer(component(ty)));
const FLOAT_LANES: Rule =
    Rule::Such("a float that SPIR-V has, or a vector of them", |ty| is_float(component(ty)));
const BOOL_LANES: Rule = Rule::Such("an `i1` or a vector of them", |ty| is_bool(component(ty)));
const LANES: Rule = Rule::Such("a scalar or vector that SPIR-V has", |ty| is_scalar(component(ty)));
const POINTER: Rule = Rule::Such("a `!spirv.ptr`", |ty| ty.as_spirv_pointer().is_some());

const I32_ARRAY: Kind = Kind::Array("`i32` integers", &Kind::Int(32));
const SYMBOLS: Kind = Kind::Array("symbols", &Kind::FlatSymbol);
const NAME: Property = required("sym_name", Kind::SymbolName);

/// `{...} : type -> type`, of the first operand and the result.
const FROM_TO: Piece = Sequence(&[OPERAND_TYPE, ARROW, Types(Out(0))]);
/// `%a, %b {...} : type, type`
const TYPED_PAIR: Piece = Sequence(&[PAIR, OPERAND_TYPE, COMMA, Types(In(1))]);
