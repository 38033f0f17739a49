//! The `warpdiff` program, used as people and scripts use it.

mod arguments;
mod arrays;
mod bad_input;
mod campaigns;
mod cases;
mod comparison;
#[cfg(feature = "llvm")]
mod correct_compilers;
#[cfg(feature = "llvm")]
mod cuda;
#[cfg(feature = "llvm")]
mod damaged_ptx;
mod drop_in;
mod faults;
mod findings;
mod generate;
mod invariants;
mod lane_zero;
mod launch_forms;
mod llvm;
mod matrices;
mod nvvm;
mod parallel_loops;
mod pipeline;
mod raw_buffers;
mod reduce;
mod report;
mod rocdl;
mod sparse;
mod spirv;
mod stock_pipelines;
mod support;
mod threads;
mod waiting;
