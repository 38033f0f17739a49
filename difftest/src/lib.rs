//! Runs a program on the oracle and on a device, and compares.
//! Internal to warpdiff: not a stable interface.

#![forbid(unsafe_code)]

mod array;
mod binaries;
mod built;
mod bundle;
pub mod campaign;
mod chip;
mod compare;
mod device;
mod diff;
mod exec;
mod extract;
mod finding;
pub mod html;
mod inputs;
mod judge;
mod load;
mod lowered;
mod package;
mod pipeline;
mod reduce;
mod referee;
mod report;
mod run;
mod series;
mod subject;
mod tool;
mod tools;

pub use array::{Array, write_npy};
pub use bundle::{Bundle, Case, Replay, replay};
pub use device::DeviceChoice;
pub use diff::{Comparison, diff, diff_all, diff_each};
pub use exec::Exec;
pub use finding::{
    Cause, Cell, Dossier, Elements, Invocation, Location, Saved, Sorted, Thread, Versions,
    investigate, investigate_finding, sort_out,
};
pub use load::Loader;
pub use package::Packaging;
pub use pipeline::{Culprit, Pipeline};
pub use report::{Diagnostic, Finding, Mismatch, Problem, Report, Verdict};
pub use run::{Arg, Execution, run};
pub use subject::Subject;
pub use tool::MlirOpt;
pub use tools::Tools;
