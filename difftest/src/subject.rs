//! What is tested: a compiled form of the source.

use std::rc::Rc;
use std::sync::Arc;

use warpdiff_codegen::{Chip, OptLevel, kernel_symbols, outline_kernels};
use warpdiff_interp::{Executable, Input, Kernels, Options, Run, Signature, translate};
use warpdiff_ir::{Module, Source};

use crate::binaries::is_ptx;
use crate::device::{DeviceChoice, Ptx, Runner, Tools};
use crate::lowered::{Artifact, Lowered};
use crate::report::{Diagnostic, Problem, Report, Verdict};
use crate::{Culprit, Loader, Pipeline};

const PTX_SUBGROUP_SIZE: u32 = 32;

#[derive(Clone, Debug)]
pub enum Subject {
    /// The built-in code generator.
    Target(Chip, OptLevel),
    Pipeline(Pipeline),
    /// What something else compiled.
    Ptx(Arc<Source>),
    Mlir(Box<Module>),
}

impl Subject {
    pub(crate) fn subgroup_size(&self) -> Option<u32> {
        match self {
            Self::Target(chip, _) => Some(chip.subgroup_size()),
            Self::Pipeline(pipeline) => pipeline.subgroup_size(),
            Self::Ptx(_) => Some(PTX_SUBGROUP_SIZE),
            Self::Mlir(module) => crate::chip::subgroup_size_of(module),
        }
    }

    pub fn of_file(
        file: Arc<Source>,
        loader: &Loader,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        Ok(if file.name.ends_with(".ptx") || is_ptx(&file.text) {
            Self::Ptx(file)
        } else {
            Self::Mlir(Box::new(loader.module(&file, notes)?))
        })
    }
}

pub(crate) fn check_warp_size(subgroup_size: Option<u32>) -> Result<(), Problem> {
    match subgroup_size.filter(|&size| size != PTX_SUBGROUP_SIZE) {
        Some(size) => Err(Problem::invalid(format!(
            "`--subgroup-size` is {size}, but a subgroup in PTX has {PTX_SUBGROUP_SIZE} lanes"
        ))),
        None => Ok(()),
    }
}

/// The compiled program, ready to run.
pub(crate) struct Compiled {
    executable: Executable,
    kernels: Rc<Runner>,
    /// The pipeline that made it, and the text that it was made from.
    origin: Option<(Pipeline, Rc<str>)>,
}

impl Compiled {
    pub fn of(executable: Executable, kernels: Rc<Runner>) -> Self {
        Self { executable, kernels, origin: None }
    }

    pub fn new(
        source: &Module,
        entry: &Signature,
        (subject, device): (&Subject, DeviceChoice),
        tools: &mut Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        match subject {
            Subject::Mlir(module) => {
                let artifact = Artifact { module, unserialised: None };
                Lowered::load(artifact, false, device, tools, report)?.starting_at(entry)
            }
            Subject::Pipeline(pipeline) => {
                Self::of_pipeline(pipeline, &source.source, entry, device, tools, report)
            }
            Subject::Ptx(file) => Self::of_kernels(source, entry, report, |_, report| {
                Runner::of_ptx(Ptx::File(file), false, device, tools, report)
            }),
            &Subject::Target(chip, level) => {
                Self::of_kernels(source, entry, report, |outlined, report| {
                    let name = format!("{} as PTX for {chip} at -O{level}", source.source.name);
                    let ptx = Source::new(name, tools.worker.ptx(outlined, chip, level)?);
                    Runner::of_ptx(Ptx::File(&ptx), true, device, tools, report)
                })
            }
        }
    }

    /// The source's host code, with the PTX that `load` has for its outlined kernels.
    fn of_kernels(
        source: &Module,
        entry: &Signature,
        report: &mut Report,
        load: impl FnOnce(&Module, &mut Report) -> Result<Runner, Problem>,
    ) -> Result<Self, Problem> {
        check_warp_size(report.subgroup_size)?;
        report.level = Some("ptx");
        let mut outlined = source.clone();
        outline_kernels(&mut outlined);
        let symbols = kernel_symbols(&outlined);
        if symbols.is_empty() {
            return Err(Problem::inconclusive(
                "the program has no kernel, so there is nothing to test",
                None,
            ));
        }
        let kernels = load(&outlined, report)?;
        let symbol = |module: &str, function: &str| {
            let found = symbols
                .iter()
                .find(|it| (it.module.as_str(), it.function.as_str()) == (module, function));
            found.map(|it| it.symbol.clone())
        };
        Ok(Self::of(
            translate(&outlined, &entry.name, Kernels::Compiled(&symbol))?,
            Rc::new(kernels),
        ))
    }

    fn of_pipeline(
        pipeline: &Pipeline,
        source: &Source,
        entry: &Signature,
        device: DeviceChoice,
        tools: &Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        let Some(output) = pipeline.compile(&source.name, &source.text, report)? else {
            let cause = Diagnostic::new(
                "the pipeline changes nothing in this program, so nothing was tested",
                None,
            );
            return Err(Problem::NoAnswer(Verdict::Unchanged, cause));
        };
        match Lowered::load(output.artifact(), true, device, tools, report)?.starting_at(entry) {
            Ok(compiled) => Ok(compiled.made_by(pipeline, source.text.as_str().into())),
            // A pass may rename an entry point, or change how it is called.
            Err(Problem::NoAnswer(_, cause)) => Err(Problem::NoAnswer(Verdict::Unsupported, cause)),
            Err(found) => Err(found),
        }
    }

    pub fn made_by(self, pipeline: &Pipeline, text: Rc<str>) -> Self {
        Self { origin: Some((pipeline.clone(), text)), ..self }
    }

    /// The pass that made this wrong, by the emulator. `is_wrong` gives `None` where it cannot tell.
    pub fn blame(
        &self,
        entry: &Signature,
        tools: &Tools,
        is_wrong: impl Fn(&Self) -> Option<bool>,
    ) -> Option<Culprit> {
        let (pipeline, text) = self.origin.as_ref()?;
        pipeline.blame(text, |artifact| {
            let lowered =
                Lowered::load(artifact, true, DeviceChoice::Emu, tools, &mut Report::default());
            is_wrong(&lowered.ok()?.starting_at(entry).ok()?)
        })
    }

    pub fn run(&self, input: &Input, options: &Options) -> Run {
        self.kernels.run(&self.executable, input, options)
    }

    pub fn is_emulated(&self) -> bool {
        !matches!(*self.kernels, Runner::Driver(_))
    }
}
