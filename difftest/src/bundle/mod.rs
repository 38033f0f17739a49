//! Bundles: compiled code, its inputs and what the source allows, to be run on another machine.
//! A recording is a bundle that also has what a device returned.

mod case;
mod file;
mod loaded;
mod recording;
mod replay;
mod values;

pub use case::Case;
pub(crate) use case::{Code, Packer};
pub use file::Bundle;
pub use replay::{Replay, replay};
