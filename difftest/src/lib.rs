//! Runs a program on the oracle and on a device, and compares.
//! Internal to warpdiff: not a stable interface.

#![forbid(unsafe_code)]

mod array;
mod binaries;
pub mod campaign;
mod chip;
mod compare;
mod device;
mod diff;
mod extract;
mod finding;
pub mod html;
mod inputs;
mod judge;
mod load;
mod lowered;
mod pipeline;
mod reduce;
mod referee;
mod report;
mod run;
mod series;
mod subject;
mod tool;

pub use array::{Array, write_npy};
pub use device::{DeviceChoice, Tools};
pub use diff::{Comparison, diff, diff_all};
pub use finding::{
    Cause, Cell, Dossier, Elements, Invocation, Location, Saved, Sorted, Thread, Versions,
    investigate, investigate_finding, sort_out,
};
pub use load::Loader;
pub use pipeline::{Culprit, Pipeline};
pub use report::{Diagnostic, Finding, Mismatch, Problem, Report, Verdict};
pub use run::{Arg, Execution, run};
pub use subject::Subject;
pub use tool::MlirOpt;
