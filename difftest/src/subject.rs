//! What is tested: a compiled form of the source.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use warpdiff_codegen::{
    KernelSymbol, Target, Vendor, kernel_symbols, outline_kernels, prepare_kernels,
};
use warpdiff_interp::{Executable, Input, Kernels, Options, Run, Signature, translate};
use warpdiff_ir::{Module, Source};

use crate::binaries::is_ptx;
use crate::built::Built;
use crate::bundle::Code;
use crate::device::{DeviceChoice, Runner};
use crate::lowered::{Artifact, Lowered};
use crate::report::{Diagnostic, Problem, Report, Verdict};
use crate::{Comparison, Culprit, Exec, Loader, Pipeline, Tools};

pub(crate) const NO_KERNEL: &str = "the program has no kernel, so there is nothing to test";
const PTX_SUBGROUP_SIZE: u32 = 32;

#[derive(Clone, Debug)]
pub enum Subject {
    /// The built-in code generator.
    Target(Target),
    Pipeline(Pipeline),
    Exec(Exec),
    /// What something else compiled.
    Ptx(Arc<Source>),
    Mlir(Box<Module>),
}

impl Subject {
    pub(crate) fn subgroup_size(&self) -> Option<u32> {
        match self {
            Self::Target(target) => Some(target.chip.subgroup_size()),
            Self::Pipeline(pipeline) => pipeline.subgroup_size(),
            Self::Exec(exec) => Some(exec.description.subgroup_size),
            Self::Ptx(_) => Some(PTX_SUBGROUP_SIZE),
            Self::Mlir(module) => crate::chip::subgroup_size_of(module),
        }
    }

    /// Whether the interpreter runs the source's own host code around its kernels.
    pub fn has_only_kernels(&self) -> bool {
        matches!(self, Self::Target(_) | Self::Exec(_) | Self::Ptx(_))
    }

    /// The source with its kernels as this subject has them.
    pub(crate) fn outline(&self, source: &Module) -> Module {
        let mut outlined = source.clone();
        match self {
            Self::Target(_) => prepare_kernels(&mut outlined),
            _ => outline_kernels(&mut outlined),
        }
        outlined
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
    check_subgroup_size(subgroup_size, PTX_SUBGROUP_SIZE, "in PTX")
}

fn check_subgroup_size(chosen: Option<u32>, lanes: u32, whose: &str) -> Result<(), Problem> {
    match chosen.filter(|&size| size != lanes) {
        Some(size) => Err(Problem::invalid(format!(
            "`--subgroup-size` is {size}, but a subgroup {whose} has {lanes} lanes"
        ))),
        None => Ok(()),
    }
}

fn kernels_of(source: &Module, subject: &Subject) -> Result<(Module, Vec<KernelSymbol>), Problem> {
    let outlined = subject.outline(source);
    match kernel_symbols(&outlined) {
        symbols if symbols.is_empty() => Err(Problem::inconclusive(NO_KERNEL, None)),
        symbols => Ok((outlined, symbols)),
    }
}

/// The compiled program, ready to run.
pub(crate) struct Compiled {
    executable: Executable,
    kernels: Rc<Runner>,
    /// The pipeline that made it, and the text that it was made from.
    origin: Option<(Pipeline, Rc<str>)>,
    /// The same as text, if it is to go into a bundle.
    pub code: Option<Rc<Code>>,
}

impl Compiled {
    pub fn of(executable: Executable, kernels: Rc<Runner>) -> Self {
        Self { executable, kernels, origin: None, code: None }
    }

    pub fn new(
        source: &Module,
        entry: &Signature,
        comparison: &Comparison,
        tools: &mut Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        let &Comparison { device, is_bundled, .. } = comparison;
        match &comparison.subject {
            Subject::Mlir(module) => {
                let artifact = Artifact { module, unserialised: None };
                let compiled =
                    Lowered::load(artifact, false, device, tools, report)?.starting_at(entry)?;
                Ok(compiled.with_code(is_bundled.then(|| Code::of_module(source, artifact).into())))
            }
            Subject::Pipeline(pipeline) => {
                Self::of_pipeline(pipeline, source, entry, comparison, tools, report)
            }
            Subject::Exec(exec) => {
                let (name, lanes) = (&exec.description.name, exec.description.subgroup_size);
                check_subgroup_size(report.subgroup_size, lanes, &format!("of {name}"))?;
                (report.device, report.device_name, report.level) =
                    (Some("exec"), Some(name.clone()), Some("mlir"));
                let (outlined, symbols) = kernels_of(source, &comparison.subject)?;
                let device =
                    Runner::Driver(Rc::new(RefCell::new(exec.device(&outlined, &symbols)?)));
                Self::of_outlined(&outlined, &entry.name, &symbols, device.into())
            }
            Subject::Ptx(file) => {
                check_warp_size(report.subgroup_size)?;
                Self::of_kernels(source, &entry.name, comparison, tools, report, |_, _| {
                    Ok(Built::Ptx(Arc::clone(file)))
                })
            }
            Subject::Target(target @ Target { chip, .. }) => {
                check_subgroup_size(
                    report.subgroup_size,
                    chip.subgroup_size(),
                    &format!("of {chip}"),
                )?;
                let needs_binary = chip.vendor() == Vendor::Amd
                    && (is_bundled
                        || device.wants(Some(DeviceChoice::Hip), "is for an AMD chip")?
                            && tools.hip(device)?.is_some());
                Self::of_kernels(
                    source,
                    &entry.name,
                    comparison,
                    tools,
                    report,
                    |outlined, tools| Built::of(outlined, target, needs_binary, tools),
                )
            }
        }
    }

    /// The source's host code, with what `build` makes of its outlined kernels.
    fn of_kernels(
        source: &Module,
        entry: &str,
        comparison: &Comparison,
        tools: &mut Tools,
        report: &mut Report,
        build: impl FnOnce(&Module, &mut Tools) -> Result<Built, Problem>,
    ) -> Result<Self, Problem> {
        let (outlined, symbols) = kernels_of(source, &comparison.subject)?;
        let (built, is_fresh) =
            (build(&outlined, tools)?, matches!(comparison.subject, Subject::Target(_)));
        let runner = built.runner(is_fresh, comparison.device, tools, report)?;
        let code =
            comparison.is_bundled.then(|| Code::of_kernels(&outlined, &symbols, &built).into());
        Ok(Self::of_outlined(&outlined, entry, &symbols, runner.into())?.with_code(code))
    }

    pub fn of_outlined(
        outlined: &Module,
        entry: &str,
        symbols: &[KernelSymbol],
        kernels: Rc<Runner>,
    ) -> Result<Self, Problem> {
        let symbol = |module: &str, function: &str| {
            let found = symbols
                .iter()
                .find(|it| (it.module.as_str(), it.function.as_str()) == (module, function));
            found.map(|it| it.symbol.clone())
        };
        Ok(Self::of(translate(outlined, entry, Kernels::Compiled(&symbol))?, kernels))
    }

    fn of_pipeline(
        pipeline: &Pipeline,
        module @ Module { source, .. }: &Module,
        entry: &Signature,
        &Comparison { device, is_bundled, .. }: &Comparison,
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
            Ok(compiled) => {
                let code = is_bundled.then(|| Code::of_module(module, output.artifact()).into());
                Ok(compiled.made_by(pipeline, source.text.as_str().into()).with_code(code))
            }
            // A pass may rename an entry point, or change how it is called.
            Err(Problem::NoAnswer(_, cause)) => Err(Problem::NoAnswer(Verdict::Unsupported, cause)),
            Err(found) => Err(found),
        }
    }

    pub fn made_by(self, pipeline: &Pipeline, text: Rc<str>) -> Self {
        Self { origin: Some((pipeline.clone(), text)), ..self }
    }

    pub fn with_code(self, code: Option<Rc<Code>>) -> Self {
        Self { code, ..self }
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
