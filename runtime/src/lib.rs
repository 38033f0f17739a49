//! A shared library with the `mgpu*` functions of MLIR's CUDA runtime, which runs PTX on the
//! emulator. `docs/runtime.md` describes it.

mod api;
mod context;
mod memory;
mod modules;
mod report;
mod streams;
mod vendor;
