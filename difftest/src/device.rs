//! Where the kernels of a compiled program run.

use std::cell::{Cell, RefCell};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use warpdiff_codegen::Worker;
use warpdiff_device::cuda::CudaDevice;
use warpdiff_device::emu;
use warpdiff_device::vulkan::VulkanDevice;
use warpdiff_interp::code::Program;
use warpdiff_interp::{Device, DeviceError, Executable, Input, Launcher, Options, Run};
use warpdiff_ir::{ErrorKind, Source};

use crate::MlirOpt;
use crate::report::{Diagnostic, Problem, Report, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// An NVIDIA GPU that can load the code, else the emulator.
    #[default]
    Auto,
    Emu,
    Cuda,
    Vulkan,
}

/// The other processes that a comparison may need.
pub struct Tools {
    pub worker: Worker,
    pub mlir_opt: MlirOpt,
    /// Starts a process that calls `warpdiff_device::cuda::serve`.
    pub cuda_server: Box<dyn Fn() -> Command>,
    /// The same for `warpdiff_device::vulkan::serve`.
    pub vulkan_server: Box<dyn Fn() -> Command>,
    /// For each launch on a GPU.
    pub timeout: Duration,
    /// Set once `auto` has looked for a GPU in vain.
    pub lacks_gpu: Cell<bool>,
}

impl Tools {
    pub(crate) fn vulkan(&self, subgroup_size: Option<u32>) -> Result<VulkanDevice, Problem> {
        VulkanDevice::open((self.vulkan_server)(), self.timeout, subgroup_size)
            .map_err(|error| Problem::of_device(&error, None))
    }
}

pub(crate) enum Runner {
    /// The executable holds its own kernels.
    Own,
    Emulator(Program),
    Driver(Box<RefCell<dyn Launcher>>),
}

#[derive(Clone, Copy)]
pub(crate) enum Ptx<'a> {
    /// Its kernels go by their own names.
    File(&'a Arc<Source>),
    /// What to call them all, and the name and text of each.
    Binaries(&'a str, &'a [(String, String)]),
}

fn borrowed<T: AsRef<U>, U: ?Sized>(named: &[(String, T)]) -> Vec<(&str, &U)> {
    named.iter().map(|(name, code)| (name.as_str(), code.as_ref())).collect()
}

impl Ptx<'_> {
    pub fn emulated(self) -> Result<Program, warpdiff_ir::Error> {
        match self {
            Self::File(file) => emu::load(file),
            Self::Binaries(name, all) => emu::link(&format!("the PTX in {name}"), &borrowed(all)),
        }
    }

    fn load(self, gpu: &mut CudaDevice) -> Result<(), DeviceError> {
        match self {
            Self::File(file) => gpu.load(file),
            Self::Binaries(_, all) => gpu.link(&borrowed(all)),
        }
    }
}

impl Runner {
    /// Code that cannot be loaded is the compiler's failure if it `is_fresh`, and else a bad file.
    pub fn of_ptx(
        ptx: Ptx<'_>,
        is_fresh: bool,
        device: DeviceChoice,
        tools: &Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        report.level = Some("ptx");
        if device == DeviceChoice::Vulkan {
            return Err(Problem::invalid(
                "`--device vulkan` runs SPIR-V, and what is tested here is PTX",
            ));
        }
        if device == DeviceChoice::Cuda || (device == DeviceChoice::Auto && !tools.lacks_gpu.get())
        {
            let opened = CudaDevice::open((tools.cuda_server)(), tools.timeout);
            let has_gpu = opened.is_ok();
            match opened.and_then(|mut gpu| ptx.load(&mut gpu).map(|()| gpu)) {
                Ok(gpu) => {
                    (report.device, report.device_name) =
                        (Some("cuda"), Some(gpu.gpu().to_string()));
                    return Ok(Self::Driver(Box::new(RefCell::new(gpu))));
                }
                Err(DeviceError::Rejected(message)) if device == DeviceChoice::Cuda && is_fresh => {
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
                Err(_) => tools.lacks_gpu.set(true),
            }
        }
        report.device = Some("emu");
        match ptx.emulated() {
            Ok(program) => Ok(Self::Emulator(program)),
            Err(error) if is_fresh && error.kind == ErrorKind::Invalid => {
                Err(Problem::found(Verdict::Crash, "invalid-ir", error.message, Some(error.place)))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub fn of_spirv(
        modules: &[(String, Arc<[u8]>)],
        tools: &Tools,
        report: &mut Report,
    ) -> Result<Self, Problem> {
        let mut device = tools.vulkan(report.subgroup_size)?;
        (report.device, report.level) = (Some("vulkan"), Some("spirv"));
        report.device_name = Some(device.adapter().to_string());
        match device.load(&borrowed(modules)) {
            Ok(()) => Ok(Self::Driver(Box::new(RefCell::new(device)))),
            Err(DeviceError::Unavailable(message)) => {
                Err(Problem::NoAnswer(Verdict::Unsupported, Diagnostic::new(message, None)))
            }
            Err(error) => Err(Problem::of_device(&error, None)),
        }
    }

    pub fn run(&self, executable: &Executable, input: &Input, options: &Options) -> Run {
        let mut driver;
        let device = match self {
            Self::Own => Device::Own,
            Self::Emulator(program) => Device::Emulated(program),
            Self::Driver(shared) => {
                driver = shared.borrow_mut();
                Device::External(&mut *driver)
            }
        };
        warpdiff_interp::run(executable, input, device, options)
    }
}
