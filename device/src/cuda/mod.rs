//! An NVIDIA GPU, driven from a child process.
//!
//! A kernel that faults spoils its process's CUDA context for good, and only the end of the process
//! stops one that hangs. So the driver lives in a server, which is replaced after any failure.

mod driver;
mod process;
mod protocol;
mod server;

use std::fmt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use warpdiff_interp::{DeviceError, Launch, Launched, Launcher, Parameter};
use warpdiff_ir::Source;

use self::process::Process;
use self::protocol::Request;
pub use self::server::serve;
use crate::ptx::{Interface, qualified};

/// The least time that the driver gets to start, or to compile a module.
const SET_UP_TIME: Duration = Duration::from_secs(60);

/// The first device that the driver lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gpu {
    pub name: String,
    /// The compute capability as in a chip's name: 90 for `sm_90`.
    pub capability: u32,
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (sm_{})", self.name, self.capability)
    }
}

/// Finds the GPU, or says why there is none. `server` starts a process that calls [`serve`].
pub fn probe(server: Command) -> Result<Gpu, DeviceError> {
    CudaDevice::open(server, SET_UP_TIME).map(|device| device.gpu)
}

/// Runs the kernels of the PTX modules that were last loaded.
pub struct CudaDevice {
    server: Command,
    timeout: Duration,
    gpu: Gpu,
    texts: Vec<String>,
    kernels: FxHashMap<String, Kernel>,
    /// Absent after a failure, until it is needed again.
    process: Option<Process>,
    module: ModuleState,
}

struct Kernel {
    /// A position among the texts.
    module: usize,
    symbol: String,
    /// Of each parameter, in bytes.
    sizes: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ModuleState {
    /// It must be loaded before the next launch.
    Stale,
    Fresh,
    /// A kernel may have changed its variables.
    Used,
}

impl CudaDevice {
    /// `server` starts a process that calls [`serve`]; `timeout` bounds each launch.
    pub fn open(mut server: Command, timeout: Duration) -> Result<Self, DeviceError> {
        let (process, gpu) = start(&mut server)?;
        let ((texts, kernels), process) = (Default::default(), Some(process));
        Ok(Self { server, timeout, gpu, texts, kernels, process, module: ModuleState::Stale })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Has the driver compile a module, which takes the place of the previous ones.
    pub fn load(&mut self, ptx: &Arc<Source>) -> Result<(), DeviceError> {
        self.replace_modules(&[(None, &ptx.text)])
    }

    /// The same for pairs of a binary's name and its PTX. Kernels are called `BINARY::KERNEL`.
    pub fn link(&mut self, modules: &[(&str, &str)]) -> Result<(), DeviceError> {
        let modules: Vec<_> = modules.iter().map(|&(binary, ptx)| (Some(binary), ptx)).collect();
        self.replace_modules(&modules)
    }

    fn replace_modules(&mut self, modules: &[(Option<&str>, &str)]) -> Result<(), DeviceError> {
        (self.kernels, self.module) = (FxHashMap::default(), ModuleState::Stale);
        let mut kernels = FxHashMap::default();
        for (module, &(binary, ptx)) in modules.iter().enumerate() {
            let interface = Interface::of(&Source::new("", ptx));
            // The driver would call such a module invalid, which would blame its compiler.
            if let Some(needed) = interface.capability.filter(|&it| it > self.gpu.capability) {
                let message = format!("code for sm_{needed} cannot run on {}", self.gpu);
                return Err(DeviceError::Unavailable(message));
            }
            for (symbol, sizes) in interface.kernels {
                let name = binary.map_or(symbol.clone(), |binary| qualified(binary, &symbol));
                kernels.insert(name, Kernel { module, symbol, sizes });
            }
        }
        self.texts = modules.iter().map(|&(_, ptx)| ptx.to_owned()).collect();
        self.send_modules().map(|()| self.kernels = kernels)
    }

    fn send_modules(&mut self) -> Result<(), DeviceError> {
        let (time, request) = (self.timeout.max(SET_UP_TIME), Request::Load(self.texts.clone()));
        self.with_process(|process| {
            process.ask(&request, time)?.ok_or_else(|| late("compile the module", time))
        })
        .map(|()| self.module = ModuleState::Fresh)
    }

    /// Starts a server if there is none, and ends it if `talk` fails.
    fn with_process<T>(
        &mut self,
        talk: impl FnOnce(&mut Process) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => start(&mut self.server)?.0,
        };
        let outcome = talk(&mut process);
        match outcome {
            Ok(_) | Err(DeviceError::Rejected(_)) => self.process = Some(process),
            Err(_) => self.module = ModuleState::Stale,
        }
        outcome
    }
}

impl Kernel {
    /// The driver cannot check this: it reads as many parameters and bytes as the kernel declares.
    fn fits(&self, launch: &Launch) -> bool {
        let fits = |(parameter, &size): (&Parameter, &usize)| match *parameter {
            Parameter::Bits(_) => size <= size_of::<u64>(),
            Parameter::Pointer { buffer, .. } => {
                size == size_of::<u64>() && buffer < launch.buffers.len()
            }
        };
        self.sizes.len() == launch.parameters.len()
            && launch.parameters.iter().zip(&self.sizes).all(fits)
    }
}

impl Launcher for CudaDevice {
    fn reset(&mut self) -> Result<(), DeviceError> {
        if self.module == ModuleState::Used {
            self.module = ModuleState::Stale;
        }
        Ok(())
    }

    fn parameter_sizes(&self, kernel: &str) -> Option<Vec<usize>> {
        self.kernels.get(kernel).map(|kernel| kernel.sizes.clone())
    }

    fn launch(&mut self, launch: Launch) -> Result<Launched, DeviceError> {
        let (kernel, time) = (launch.kernel.clone(), self.timeout);
        let found = self.kernels.get(&kernel).filter(|it| it.fits(&launch)).ok_or_else(|| {
            DeviceError::Unavailable(format!(
                "no kernel `{kernel}` with these parameters is loaded"
            ))
        })?;
        let request =
            Request::Launch(found.module, Launch { kernel: found.symbol.clone(), ..launch });
        if self.module == ModuleState::Stale {
            self.send_modules()?;
        }
        self.module = ModuleState::Used;
        self.with_process(|process| match process.ask(&request, time)? {
            Some(buffers) => Ok(Launched { buffers, printed: process.take_printed()? }),
            None => Err(DeviceError::TimedOut(format!("`{kernel}` still ran after {time:?}"))),
        })
    }
}

fn start(server: &mut Command) -> Result<(Process, Gpu), DeviceError> {
    let mut process = Process::start(server).map_err(|error| {
        let program = server.get_program().display();
        DeviceError::Unavailable(format!("cannot start `{program}`: {error}"))
    })?;
    let gpu = process.ask(&Request::Describe, SET_UP_TIME)?;
    Ok((process, gpu.ok_or_else(|| late("start", SET_UP_TIME))?))
}

fn late(task: &str, time: Duration) -> DeviceError {
    DeviceError::Unavailable(format!("the CUDA driver did not {task} within {time:?}"))
}
