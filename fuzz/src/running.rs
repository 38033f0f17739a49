//! The targets that run programs.

use arbitrary::Unstructured;
use warpdiff_codegen::{Chip, OptLevel, Target, Worker};
use warpdiff_difftest::{
    Comparison, DeviceChoice, Execution, Report, Subject, Tools, Verdict, diff, run,
};
use warpdiff_interp::Limits;
use warpdiff_ir::{Module, Source, parse};
use warpdiff_smith::{Config, Profile, generate_in_swarm};

use crate::text::module_of;

const MOST_ENTRY_POINTS: usize = 12;

/// Whatever verifies gets a verdict from the oracle, and is no miscompilation of itself.
/// Says whether the bytes were a valid module.
pub fn oracle(bytes: &[u8]) -> bool {
    let Some(module) = module_of(bytes) else { return false };
    let itself = comparison(Subject::Mlir(Box::new(module.clone())));
    let limits = Limits { steps: 20_000, memory: 8 << 20, ..Limits::default() };
    for (entry, is_kernel) in entry_points(&module) {
        let block = is_kernel.then_some([64, 1, 1]);
        let execution = Execution { entry, block, limits, ..Execution::default() };
        if run(&module, &execution).verdict == Verdict::Ok {
            let report =
                diff(&module, &itself, &execution, &mut Tools::without_drivers(Worker::new()));
            let is_false_alarm = matches!(report.verdict, Verdict::Miscompile | Verdict::Crash);
            assert!(!is_false_alarm, "@{}: {:#?}", execution.entry, report.findings);
        }
    }
    true
}

/// A generated program verifies, and is defined on each input, at any subgroup size.
pub fn generated(bytes: &[u8]) {
    let mut bytes = Unstructured::new(bytes);
    let subgroup_size = *bytes.choose(&[32, 64, 4, 8, 16, 1, 128]).unwrap_or(&32);
    let module = program(&mut bytes, &Config { subgroup_size, ..Config::default() });
    let itself = Subject::Mlir(Box::new(module.clone()));
    assert_agrees(&module, itself, subgroup_size, &mut Tools::without_drivers(Worker::new()));
}

/// The code generator keeps the meaning of a generated program, for any chip and at any level.
pub fn codegen(bytes: &[u8], tools: &mut Tools) {
    use OptLevel::{O0, O1, O2, O3};
    let mut bytes = Unstructured::new(bytes);
    let chip = *bytes.choose(Chip::ALL).unwrap_or(&Chip::Sm90);
    let level = *bytes.choose(&[O3, O2, O1, O0]).unwrap_or(&O3);
    let (allowed, subgroup_size) = (Profile::Codegen.features(), chip.subgroup_size());
    let module = program(&mut bytes, &Config { allowed, subgroup_size, ..Config::default() });
    assert_agrees(&module, Subject::Target(Target::new(chip, level)), subgroup_size, tools);
}

fn program(bytes: &mut Unstructured, config: &Config) -> Module {
    let text = generate_in_swarm(bytes, config).text;
    parse(&Source::new("generated.mlir", &text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn assert_agrees(module: &Module, subject: Subject, subgroup_size: u32, tools: &mut Tools) {
    let execution = Execution { subgroup_size: Some(subgroup_size), ..Execution::default() };
    let report = diff(module, &comparison(subject), &execution, tools);
    let mut verdicts = report.counts.keys().chain([&report.verdict]);
    // A chip may lack a feature, such as clusters.
    let is_fine =
        |verdict: &_| matches!(verdict, Verdict::Ok | Verdict::Inconclusive | Verdict::Refused);
    let Report { counts, cause, findings, .. } = &report;
    assert!(verdicts.all(is_fine), "{counts:?} {cause:?} {findings:?}\n{}", module.source.text);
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
    Comparison::new(subject, DeviceChoice::Emu, 2)
}
