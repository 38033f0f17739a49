//! Runs PTX on the emulator. Expected values come from the PTX ISA manual's rules, restated in
//! plain Rust, and from Rust's own arithmetic.

mod atomics;
mod bits;
mod calls;
mod compare;
mod convert;
mod float;
mod formula;
mod integer;
mod kernel;
mod matrices;
mod memory;
mod reading;
mod undefined;
mod warps;
