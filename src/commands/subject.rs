//! From the flags that name a subject to what compares with it.

use std::path::Path;
use std::process::Command;

use warpdiff_codegen::{OptLevel, Worker};
use warpdiff_difftest::{Comparison, DeviceChoice, Pipeline, Problem, Subject, Tools};
use warpdiff_ir::Module;

use crate::files;
use crate::flags::{ComparisonFlags, DEFAULT_TIMEOUT, Device, ReadFlags};

impl ComparisonFlags {
    /// The module that counts as the source.
    pub fn source(
        &self,
        file: &Path,
        read: &ReadFlags,
        notes: &mut Vec<String>,
    ) -> Result<Module, Problem> {
        if files::is_stdio(file) && self.subject.against.as_deref().is_some_and(files::is_stdio) {
            return Err(Problem::invalid("only one of the two files can be stdin"));
        }
        let (loader, mut text) = (read.loader(), read.text(file, notes)?);
        if !self.prepare.is_empty() {
            text = Pipeline::new(&loader, &self.prepare)?.prepare(&text)?;
        }
        loader.module(&text, notes)
    }

    /// `inputs` is the command's default.
    pub fn comparison(
        &self,
        read: &ReadFlags,
        inputs: u64,
        notes: &mut Vec<String>,
    ) -> Result<Comparison, Problem> {
        let loader = read.loader();
        let subject = match (self.subject.target, &self.subject.against) {
            (Some(chip), _) => Subject::Target(chip, self.level.unwrap_or(OptLevel::O3)),
            (None, Some(path)) => Subject::of_file(read.text(path, notes)?, &loader, notes)?,
            (None, None) => Subject::Pipeline(Pipeline::new(&loader, &self.subject.pipeline)?),
        };
        let device = match self.device {
            Device::Auto => DeviceChoice::Auto,
            Device::Emu => DeviceChoice::Emu,
            Device::Cuda => DeviceChoice::Cuda,
            Device::Vulkan => DeviceChoice::Vulkan,
        };
        Ok(Comparison { subject, device, inputs: self.inputs.unwrap_or(inputs), is_quick: false })
    }
}

pub fn tools(read: &ReadFlags) -> Tools {
    let timeout = read.timeout.unwrap_or(DEFAULT_TIMEOUT);
    Tools {
        worker: Worker::new().with_timeout(timeout),
        mlir_opt: read.loader().mlir_opt,
        cuda_server: Box::new(|| server("cuda")),
        vulkan_server: Box::new(|| server("vulkan")),
        timeout,
        lacks_gpu: false.into(),
    }
}

/// This program again, as the process that holds a driver.
pub fn server(driver: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap_or_default());
    command.arg(format!("{driver}-server"));
    command
}
