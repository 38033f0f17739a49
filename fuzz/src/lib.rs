//! What the fuzz targets check, as plain functions that panic on a fault of warpdiff's own.
//! Internal to warpdiff: not a stable interface.

mod damage;
mod mutate;
mod running;
pub mod seeds;
mod text;

pub use damage::damage;
pub use mutate::Mutator;
pub use running::{codegen, generated, oracle};
pub use text::{parser, ptx, round_trip};
