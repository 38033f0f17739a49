//! What is installed. Nothing is required: `run`, `opt` and `diff --against` work without any of it.

use warpdiff_codegen::{Worker, find_libdevice, find_ptxas};
use warpdiff_device::{cuda, vulkan};
use warpdiff_difftest::Report;
use warpdiff_interp::DeviceError;

use crate::render::Context;

pub struct Check {
    pub name: &'static str,
    pub needed_for: &'static str,
    /// What was found, or why not and how to get it.
    pub outcome: Result<String, String>,
}

pub fn doctor(context: &mut Context) -> Report {
    let path = |found: Result<std::path::PathBuf, _>| {
        found
            .map(|path| path.display().to_string())
            .map_err(|it: warpdiff_codegen::MissingTool| it.0)
    };
    let generator = Worker::new()
        .version()
        .map(|version| format!("LLVM {version}"))
        .map_err(|error| error.to_string());
    let reason = |error| {
        let (DeviceError::Faulted(why)
        | DeviceError::TimedOut(why)
        | DeviceError::Rejected(why)
        | DeviceError::Unavailable(why)) = error;
        format!("{why}; compiled code runs on the emulator instead")
    };
    let gpu =
        cuda::probe(super::subject::server("cuda")).map(|gpu| gpu.to_string()).map_err(reason);
    let adapter =
        vulkan::probe(super::subject::server("vulkan")).map(|it| it.to_string()).map_err(reason);
    context.checks = vec![
        Check {
            name: "code generator",
            needed_for: "`compile` and `diff --target`",
            outcome: generator,
        },
        Check {
            name: "libdevice",
            needed_for: "compiling math functions",
            outcome: path(find_libdevice()),
        },
        Check { name: "ptxas", needed_for: "`compile --emit binary`", outcome: path(find_ptxas()) },
        Check { name: "cuda", needed_for: "`diff --device cuda`", outcome: gpu },
        Check { name: "vulkan", needed_for: "`diff --device vulkan`", outcome: adapter },
    ];
    Report::default()
}
