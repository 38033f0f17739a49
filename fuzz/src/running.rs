//! The targets that run programs.

use std::process::Command;
use std::time::Duration;

use warpdiff_codegen::Worker;
use warpdiff_difftest::{
    Comparison, DeviceChoice, Execution, MlirOpt, Subject, Tools, Verdict, diff, run,
};
use warpdiff_interp::Limits;
use warpdiff_ir::Module;

use crate::text::module_of;

const MOST_ENTRY_POINTS: usize = 12;

/// Whatever verifies gets a verdict from the oracle, and is no miscompilation of itself.
pub fn oracle(bytes: &[u8]) {
    let Some(module) = module_of(bytes) else { return };
    let itself = comparison(Subject::Mlir(Box::new(module.clone())));
    let limits = Limits { steps: 20_000, memory: 8 << 20, ..Limits::default() };
    for (entry, is_kernel) in entry_points(&module) {
        let block = is_kernel.then_some([64, 1, 1]);
        let execution = Execution { entry, block, limits, ..Execution::default() };
        if run(&module, &execution).verdict == Verdict::Ok {
            let report = diff(&module, &itself, &execution, &mut tools(Worker::new()));
            let is_false_alarm = matches!(report.verdict, Verdict::Miscompile | Verdict::Crash);
            assert!(!is_false_alarm, "@{}: {:#?}", execution.entry, report.findings);
        }
    }
}

/// `main`, or else the first functions, each with whether it is a kernel.
fn entry_points(module: &Module) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    module.root.walk(&mut |op| {
        if let Some(name) = op.symbol_name().filter(|_| op.name.ends_with(".func")) {
            let marks = ["kernel", "gpu.kernel", "nvvm.kernel", "rocdl.kernel"];
            found.push((name.to_owned(), marks.iter().any(|mark| op.attr(mark).is_some())));
        }
    });
    if let Some(main) = found.iter().position(|(name, _)| name == "main") {
        return vec![found.swap_remove(main)];
    }
    found.truncate(MOST_ENTRY_POINTS);
    found
}

fn comparison(subject: Subject) -> Comparison {
    Comparison { subject, device: DeviceChoice::Emu, inputs: 2, is_quick: false }
}

fn tools(worker: Worker) -> Tools {
    let timeout = Duration::from_secs(60);
    let no_driver = || -> Command { unreachable!("the emulator needs no driver") };
    Tools {
        worker,
        mlir_opt: MlirOpt { program: None, timeout },
        cuda_server: Box::new(no_driver),
        vulkan_server: Box::new(no_driver),
        timeout,
        lacks_gpu: true.into(),
    }
}
