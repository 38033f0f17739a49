//! What the built-in code generator makes of a program's kernels, and where that runs.

use std::sync::Arc;

use warpdiff_codegen::{Stage, Target, Vendor, prepare_kernels};
use warpdiff_interp::translate_kernels;
use warpdiff_ir::{Module, Source};

use crate::device::{DeviceChoice, Ptx, Runner};
use crate::report::{Diagnostic, Problem, Report, Verdict};
use crate::{MlirOpt, Tools};

const IMPORTERS: [&str; 2] = ["mlir-translate-22", "mlir-translate"];
/// No line of LLVM IR starts so, and a string in it holds no line break.
const SPLIT: &str = "\n// -----";

#[derive(Clone, Debug)]
pub(crate) enum Built {
    Ptx(Arc<Source>),
    Amd {
        /// Empty unless it was asked for.
        hsaco: Vec<u8>,
        /// What went into instruction selection, in the `llvm` dialect.
        llvm: Arc<Source>,
    },
}

pub(crate) struct Prefetched {
    source: Arc<Source>,
    object: Vec<u8>,
    llvm: String,
}

impl Built {
    pub fn of(
        outlined: &Module,
        target: &Target,
        needs_binary: bool,
        tools: &mut Tools,
    ) -> Result<Self, Problem> {
        let Target { chip, level, .. } = target;
        let name = |form| format!("{} as {form} for {chip} at -O{level}", outlined.source.name);
        if chip.vendor() == Vendor::Nvidia {
            let ptx = tools.worker.compile(outlined, target, Stage::Assembly)?;
            return Ok(Self::Ptx(Source::new(name("PTX"), ptx.into_text())));
        }
        let ready =
            tools.prefetched.iter().position(|it| Arc::ptr_eq(&it.source, &outlined.source));
        let (object, llvm) = match ready.map(|at| tools.prefetched.swap_remove(at)) {
            Some(Prefetched { object, llvm, .. }) => (object, llvm),
            None => {
                // Instructions are selected even for the emulator, since that too can fail.
                let code = tools.worker.compile(outlined, target, Stage::Object)?;
                (code.bytes, import(&with_ballots(&code.llvm_ir), &tools.mlir_opt)?)
            }
        };
        let hsaco = if needs_binary { tools.worker.link(&object, target)? } else { Vec::new() };
        Ok(Self::Amd { hsaco, llvm: Source::new(name("LLVM IR"), llvm) })
    }

    /// Builds for AMD ahead, since the importer takes longer to start than to work. What fails here
    /// is left to [`Self::of`].
    pub fn prefetch(sources: &[&Module], target: &Target, tools: &mut Tools) {
        if target.chip.vendor() != Vendor::Amd || sources.len() < 2 {
            return;
        }
        let compile = |&source: &&Module| {
            let mut outlined = source.clone();
            prepare_kernels(&mut outlined);
            let code = tools.worker.compile(&outlined, target, Stage::Object).ok()?;
            Some(((outlined.source, code.bytes), with_ballots(&code.llvm_ir)))
        };
        let (objects, texts): (Vec<_>, Vec<_>) = sources.iter().filter_map(compile).unzip();
        let imported =
            import(&texts.join(&format!("{SPLIT}\n")), &tools.mlir_opt).unwrap_or_default();
        let parts: Vec<_> = imported.split(SPLIT).collect();
        if !imported.is_empty() && parts.len() == objects.len() {
            let pair = |((source, object), llvm): (_, &str)| Prefetched {
                source,
                object,
                llvm: llvm.into(),
            };
            tools.prefetched = objects.into_iter().zip(parts).map(pair).collect();
        }
    }

    /// Code that cannot be loaded is the compiler's failure if it `is_fresh`.
    pub fn runner(
        &self,
        is_fresh: bool,
        device: DeviceChoice,
        tools: &Tools,
        report: &mut Report,
    ) -> Result<Runner, Problem> {
        let (hsaco, llvm) = match self {
            Self::Ptx(ptx) => {
                return Runner::of_ptx(Ptx::File(ptx), is_fresh, device, tools, report);
            }
            Self::Amd { hsaco, llvm } => (hsaco, llvm),
        };
        if device.wants(Some(DeviceChoice::Hip), "is for an AMD chip")?
            && let Some(gpu) = tools.hip(device)?
        {
            report.level = Some("hsaco");
            let loaded = gpu.borrow_mut().load(hsaco);
            if report.admit(
                ("hip", gpu.borrow().description().clone()),
                loaded,
                is_fresh,
                device,
            )? {
                return Ok(Runner::Driver(gpu));
            }
        }
        (report.device, report.level) = (Some("emu"), Some("llvm"));
        report.note(
            "the machine code was not run: the emulator ran the LLVM IR that it was selected from",
        );
        let module = warpdiff_ir::parse(llvm).map_err(|error| {
            Problem::NoAnswer(
                Verdict::Unsupported,
                Diagnostic::new(error.message, Some(error.place)),
            )
        })?;
        Ok(Runner::Emulator(translate_kernels(&module)?))
    }
}

fn import(llvm_ir: &str, MlirOpt { timeout, .. }: &MlirOpt) -> Result<String, Problem> {
    let program = IMPORTERS.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Problem::invalid(format!("emulating an AMD chip needs {}; run `make setup`", IMPORTERS[0]))
    })?;
    let importer = MlirOpt { program: Some(program.into()), timeout: *timeout };
    let finished = importer.run(
        &[
            "--import-llvm",
            "--mlir-disable-threading",
            &format!("--split-input-file={SPLIT}"),
            &format!("--output-split-marker={SPLIT}"),
        ],
        llvm_ir.as_bytes(),
        "emulating an AMD chip",
    )?;
    if !finished.succeeded() {
        let message =
            format!("{} cannot import the LLVM IR: {}", finished.name, finished.complaint());
        return Err(Problem::NoAnswer(Verdict::Unsupported, Diagnostic::new(message, None)));
    }
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}

/// LLVM turns a ballot of `true` into a read of the EXEC register, which MLIR cannot import.
fn with_ballots(llvm_ir: &str) -> String {
    let restore = |line: &str| {
        let (before, call) = line.split_once("@llvm.read_register.")?;
        let (ty, register) = call.split_once("(metadata !")?;
        let definition = format!("\n!{} = !{{!\"exec", register.split_once(')')?.0);
        llvm_ir.contains(&definition).then(|| format!("{before}@llvm.amdgcn.ballot.{ty}(i1 true)"))
    };
    llvm_ir.lines().map(|line| restore(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}
