//! Each command, from its flags to its report.

mod diff;
mod doctor;
mod fuzz;
mod generate;
mod reduce;
mod report;
mod subject;

use std::io::IsTerminal;

pub use diff::diff;
pub use doctor::{Check, doctor};
pub use fuzz::{Judged, fuzz};
pub use generate::generate;
pub use reduce::reduce;
pub use report::report;
use warpdiff_codegen::{Emit, Worker, kernel_symbols, outline_kernels};
use warpdiff_difftest::{Execution, Problem, Report, Verdict};
use warpdiff_interp::Limits;
use warpdiff_ir::Form;

use crate::files;
use crate::flags::{
    CompileFlags, DEFAULT_TIMEOUT, LimitFlags, OptFlags, ReadFlags, RunCommandFlags, RunFlags,
};

pub fn run(flags: &RunCommandFlags) -> Report {
    let mut report = with_notes(|notes| {
        let module = flags.run.read.module(&flags.run.file, notes)?;
        Ok(warpdiff_difftest::run(&module, &execution(&flags.run)?))
    });
    if report.verdict == Verdict::Ok {
        let saved = check_result_type(flags, &mut report).and_then(|()| {
            flags.out.as_ref().map_or(Ok(()), |folder| files::save_arrays(&mut report, folder))
        });
        saved.unwrap_or_else(|problem| report.fail(problem));
    }
    report
}

fn check_result_type(flags: &RunCommandFlags, report: &mut Report) -> Result<(), Problem> {
    match (flags.entry_point_result.as_deref(), &report.returned[..]) {
        (None, _) => {}
        (Some("void"), _) => report.returned.clear(),
        (Some(wanted), [only]) if only.shape.is_empty() && only.ty.to_string() == wanted => {}
        (Some(wanted), _) => {
            report.returned.clear();
            return Err(Problem::invalid(format!(
                "`--entry-point-result` is {wanted}, but @{} does not return just that",
                flags.run.entry
            )));
        }
    }
    Ok(())
}

/// The report of `work`, led by what that notes about reading its files.
fn with_notes(work: impl FnOnce(&mut Vec<String>) -> Result<Report, Problem>) -> Report {
    let mut notes = Vec::new();
    let mut report = work(&mut notes).unwrap_or_else(|problem| Report::of(|_| Err(problem)));
    report.notes.splice(0..0, notes);
    report
}

pub fn opt(flags: &OptFlags) -> Report {
    Report::of(|report| {
        let source = flags.read.text(&flags.file, &mut report.notes)?;
        let options = flags.read.loader().options;
        let modules = if flags.split_input_file {
            warpdiff_ir::parse_chunks_with(&source, &options)
        } else {
            vec![warpdiff_ir::parse_with(&source, &options)]
        };
        let (mut texts, mut errors) = (Vec::new(), Vec::new());
        for module in modules {
            texts.push(module.map_err(|error| errors.push(error)).map_or(
                String::new(),
                |mut module| {
                    if flags.gpu_kernel_outlining {
                        outline_kernels(&mut module);
                    }
                    warpdiff_ir::print(
                        &module,
                        if flags.mlir_print_op_generic { Form::Generic } else { Form::Custom },
                    )
                },
            ));
        }
        // A file is only replaced by a whole result, but stdout gets the parts that are right.
        let output = flags.output.as_deref();
        if errors.is_empty() || output.is_none_or(files::is_stdio) {
            files::deliver(texts.join("// -----\n").into_bytes(), output, report)?;
        }
        let mut errors = errors.into_iter();
        let first = errors.next();
        report.further_causes = errors
            .map(|error| warpdiff_difftest::Diagnostic::new(error.message, Some(error.place)))
            .collect();
        first.map_or(Ok(()), |error| Err(error.into()))
    })
}

pub fn compile(flags: &CompileFlags) -> Report {
    Report::of(|report| {
        let output = flags.output.as_deref();
        if flags.emit == Emit::Binary && output.is_none() && std::io::stdout().is_terminal() {
            return Err(Problem::invalid("a cubin is not for a terminal; name a file with `-o`"));
        }
        let mut module = flags.read.module(&flags.file, &mut report.notes)?;
        outline_kernels(&mut module);
        if kernel_symbols(&module).is_empty() {
            let state =
                if module.root.children().next().is_none() { "is empty" } else { "has no kernel" };
            return Err(Problem::invalid(format!(
                "{} {state}, so there is nothing to compile",
                module.source.name
            )));
        }
        let mut worker = Worker::new().with_timeout(flags.read.timeout.unwrap_or(DEFAULT_TIMEOUT));
        files::deliver(
            worker.compile(&module, flags.target, flags.level, flags.emit)?,
            output,
            report,
        )
    })
}

fn execution(flags: &RunFlags) -> Result<Execution, Problem> {
    if let Some(threads) = flags.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).use_current_thread();
        pool.build_global().map_err(|error| {
            Problem::invalid(format!("cannot start {threads} threads: {error}"))
        })?;
    }
    Ok(Execution {
        entry: flags.entry.clone(),
        args: flags.args.iter().map(|text| flags.read.argument(text)).collect::<Result<_, _>>()?,
        grid: flags.grid,
        block: flags.block,
        cluster: flags.cluster,
        dynamic_bytes: flags.dynamic_shared_memory,
        subgroup_size: flags.subgroup_size,
        checks: !flags.no_checks,
        trace: flags.trace,
        limits: limits(&flags.limits, &flags.read),
        seed: flags.seed,
    })
}

fn limits(flags: &LimitFlags, read: &ReadFlags) -> Limits {
    Limits {
        steps: flags.max_steps,
        time: read.timeout,
        memory: flags.max_memory,
        block_threads: flags.max_block_threads,
        workgroup_bytes: flags.max_workgroup_memory,
    }
}
