//! `warpdiff diff`.

use std::ffi::OsString;

use warpdiff_difftest::{Problem, Report};

use super::{execution, subject, with_notes};
use crate::files;
use crate::flags::{DiffFlags, RunFlags};
use crate::render::Context;

pub const DEFAULT_INPUTS: u64 = 20;

pub fn diff(flags: &DiffFlags, args: &[OsString], context: &mut Context) -> Report {
    context.is_comparison = true;
    context.command = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    let RunFlags { file, read, .. } = &flags.run;
    with_notes(|notes| {
        let module = flags.comparison.source(file, read, notes)?;
        let comparison = flags.comparison.comparison(read, DEFAULT_INPUTS, notes)?;
        let (execution, mut tools) = (execution(&flags.run)?, subject::tools(read));
        let mut report = warpdiff_difftest::diff(&module, &comparison, &execution, &mut tools);
        // The finding matters more than its files.
        if let Some(Err(Problem::NoAnswer(_, failure))) =
            flags.out.as_ref().map(|folder| files::save_culprit(&mut report, folder))
        {
            report.warnings.push(failure);
        }
        Ok(report)
    })
}
