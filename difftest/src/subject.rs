//! What is tested: a compiled form of the source, and the device that runs it.

use std::cell::RefCell;
use std::process::Command;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use warpdiff_codegen::{Chip, OptLevel, Worker, kernel_symbols, outline_kernels};
use warpdiff_device::cuda::CudaDevice;
use warpdiff_device::emu;
use warpdiff_interp::code::Program;
use warpdiff_interp::{
    Device, DeviceError, Executable, Input, Kernels, Options, Run, Signature, translate,
    translate_compiled,
};
use warpdiff_ir::{ErrorKind, Module, Source};

use crate::report::{Diagnostic, Problem, Report, Verdict};
use crate::run::Execution;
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
            Self::Mlir(_) => None,
        }
    }

    pub fn of_file(
        file: Arc<Source>,
        loader: &Loader,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let is_ptx = file.name.ends_with(".ptx")
            || file.text.lines().any(|line| line.trim_start().starts_with(".version"));
        Ok(if is_ptx {
            Self::Ptx(file)
        } else {
            Self::Mlir(Box::new(loader.module(&file, notes)?))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU that can load the code, else the emulator.
    #[default]
    Auto,
    Emu,
    Cuda,
}

/// The other processes that a comparison may need.
pub struct Tools {
    pub worker: Worker,
    /// Starts a process that calls `warpdiff_device::cuda::serve`.
    pub cuda_server: Box<dyn Fn() -> Command>,
    /// For each launch on a GPU.
    pub timeout: Duration,
}

/// The compiled program, ready to run.
pub(crate) struct Compiled {
    executable: Executable,
    kernels: Runner,
    /// The pipeline that made it, and the text that it was made from.
    origin: Option<(Pipeline, Rc<str>)>,
}

enum Runner {
    /// The executable holds its own.
    Own,
    Emulator(Program),
    Cuda(Box<RefCell<CudaDevice>>),
}

impl Compiled {
    pub fn new(
        source: &Module,
        entry: &Signature,
        (subject, device): (&Subject, DeviceChoice),
        execution: &Execution,
        tools: &mut Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        if let Subject::Mlir(_) | Subject::Pipeline(_) = subject {
            if device == DeviceChoice::Cuda {
                return Err(Problem::invalid(
                    "`--device cuda` runs PTX, and what is tested here is MLIR",
                ));
            }
            (report.device, report.level) = (Some("emu"), Some("mlir"));
        }
        match subject {
            Subject::Mlir(module) => return Self::of_mlir(module, entry),
            Subject::Pipeline(pipeline) => {
                return Self::of_pipeline(pipeline, &source.source, entry);
            }
            Subject::Target(..) | Subject::Ptx(_) => {}
        }
        if let Some(size) = execution.subgroup_size.filter(|&size| size != PTX_SUBGROUP_SIZE) {
            return Err(Problem::invalid(format!(
                "`--subgroup-size` is {size}, but a subgroup in PTX has {PTX_SUBGROUP_SIZE} lanes"
            )));
        }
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
        let ptx = match subject {
            Subject::Ptx(file) => Arc::clone(file),
            Subject::Mlir(_) | Subject::Pipeline(_) => unreachable!("they give no PTX"),
            &Subject::Target(chip, level) => {
                let name = format!("{} as PTX for {chip} at -O{level}", source.source.name);
                Source::new(name, tools.worker.ptx(&outlined, chip, level)?)
            }
        };
        let is_ours = matches!(subject, Subject::Target(..));
        let kernels = Runner::of_ptx(&ptx, is_ours, device, tools, report)?;
        let symbol = |module: &str, function: &str| {
            let found = symbols
                .iter()
                .find(|it| (it.module.as_str(), it.function.as_str()) == (module, function));
            found.map(|it| it.symbol.clone())
        };
        let executable = translate(&outlined, &entry.name, Kernels::Compiled(&symbol))?;
        Ok(Self { executable, kernels, origin: None })
    }

    fn of_pipeline(
        pipeline: &Pipeline,
        source: &Source,
        entry: &Signature,
    ) -> Result<Self, Problem> {
        let Some(module) = pipeline.compile(&source.name, &source.text)? else {
            let cause = Diagnostic::new(
                "the pipeline changes nothing in this program, so nothing was tested",
                None,
            );
            return Err(Problem::NoAnswer(Verdict::Unchanged, cause));
        };
        match Self::of_mlir(&module, entry) {
            Ok(compiled) => Ok(compiled.made_by(pipeline, source.text.as_str().into())),
            // A pass may rename an entry point, or change how it is called.
            Err(Problem::NoAnswer(_, cause)) => Err(Problem::NoAnswer(Verdict::Unsupported, cause)),
            Err(found) => Err(found),
        }
    }

    pub fn made_by(self, pipeline: &Pipeline, text: Rc<str>) -> Self {
        Self { origin: Some((pipeline.clone(), text)), ..self }
    }

    /// The pass that made this wrong. `is_wrong` gives `None` where it cannot tell.
    pub fn blame(
        &self,
        entry: &Signature,
        is_wrong: impl Fn(&Self) -> Option<bool>,
    ) -> Option<Culprit> {
        let (pipeline, text) = self.origin.as_ref()?;
        pipeline.blame(text, |module| is_wrong(&Self::of_mlir(module, entry).ok()?))
    }

    /// `ours` is the source's entry point.
    pub fn of_mlir(module: &Module, ours: &Signature) -> Result<Self, Problem> {
        let executable = translate_compiled(module, ours, Kernels::Own)?;
        Ok(Self { executable, kernels: Runner::Own, origin: None })
    }

    pub fn run(&self, input: &Input, options: &Options) -> Run {
        let mut gpu;
        let device = match &self.kernels {
            Runner::Own => Device::Own,
            Runner::Emulator(program) => Device::Emulated(program),
            Runner::Cuda(shared) => {
                gpu = shared.borrow_mut();
                Device::External(&mut *gpu)
            }
        };
        warpdiff_interp::run(&self.executable, input, device, options)
    }

    pub fn is_emulated(&self) -> bool {
        !matches!(self.kernels, Runner::Cuda(_))
    }
}

impl Runner {
    /// Code that cannot be loaded is the compiler's failure if it `is_ours`, and else a bad file.
    fn of_ptx(
        ptx: &Arc<Source>,
        is_ours: bool,
        device: DeviceChoice,
        tools: &Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        let invalid_ir =
            |message, place| Problem::found(Verdict::Crash, "invalid-ir", message, place);
        if device != DeviceChoice::Emu {
            let opened = CudaDevice::open((tools.cuda_server)(), tools.timeout);
            let has_gpu = opened.is_ok();
            match opened.and_then(|mut gpu| gpu.load(ptx).map(|()| gpu)) {
                Ok(gpu) => {
                    (report.device, report.device_name) =
                        (Some("cuda"), Some(gpu.gpu().to_string()));
                    return Ok(Self::Cuda(Box::new(gpu.into())));
                }
                Err(DeviceError::Rejected(message)) if device == DeviceChoice::Cuda && is_ours => {
                    return Err(Problem::invalid(format!(
                        "the GPU does not take this target's code: {message}"
                    )));
                }
                Err(error) if device == DeviceChoice::Cuda => {
                    return Err(Problem::of_device(&error, None));
                }
                Err(_) if has_gpu => {
                    report.note("the GPU did not load this code; `--device cuda` shows why")
                }
                Err(_) => {}
            }
        }
        report.device = Some("emu");
        match emu::load(ptx) {
            Ok(program) => Ok(Self::Emulator(program)),
            Err(error) if is_ours && error.kind == ErrorKind::Invalid => {
                Err(invalid_ir(error.message, Some(error.place)))
            }
            Err(error) => Err(error.into()),
        }
    }
}
