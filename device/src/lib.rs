//! Where compiled code runs. Internal to warpdiff: not a stable interface.

mod child;
pub mod cuda;
pub mod emu;
mod ptx;
pub mod vulkan;
