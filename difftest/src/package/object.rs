//! The kernels of one target in one format, with what the tools say that they need.

use rustc_hash::FxHashMap;
use warpdiff_codegen::{Code, ObjectFormat, OptLevel, Stage, Target, Vendor, Worker};
use warpdiff_device::hsaco;
use warpdiff_ir::{Attr, Attrs, Module, Type};

use crate::report::Problem;

/// By each kernel's symbol, under the names that MLIR's own tables have.
type Figures = FxHashMap<String, Vec<(&'static str, u64)>>;

pub(super) struct Object {
    pub bytes: Vec<u8>,
    kernels: Vec<(String, Vec<String>)>,
    figures: Figures,
}

/// Whatever the format, the binary is made too: only that knows how many registers a kernel takes.
pub(super) fn build(
    module: &Module,
    only: Option<usize>,
    target: &Target,
    format: ObjectFormat,
    worker: &mut Worker,
) -> Result<Object, Problem> {
    let is_nvidia = target.chip.vendor() == Vendor::Nvidia;
    let last = if is_nvidia { Stage::Assembly } else { Stage::Object };
    let Code { bytes: code, kernels, .. } = worker.compile_part(module, only, target, last)?;
    let (binary, figures) =
        if is_nvidia { cubin(&code, target, worker) } else { linked(&code, target, worker) }?;
    let bytes = match format {
        ObjectFormat::Binary => binary,
        ObjectFormat::Assembly if is_nvidia => code,
        ObjectFormat::Assembly => worker.compile_part(module, only, target, Stage::Assembly)?.bytes,
        ObjectFormat::Offload => worker.compile_part(module, only, target, Stage::Bitcode)?.bytes,
        ObjectFormat::Fatbin if is_nvidia => worker.fatten(&binary, &code, target)?,
        ObjectFormat::Fatbin => {
            return Err(Problem::invalid(format!(
                "a fatbin is for NVIDIA's chips, not for {}",
                target.chip
            )));
        }
    };
    Ok(Object { bytes, kernels, figures })
}

fn cubin(ptx: &[u8], target: &Target, worker: &Worker) -> Result<(Vec<u8>, Figures), Problem> {
    let cubin = worker.assemble(ptx, target)?;
    let figures = cubin.usage.into_iter().map(|(symbol, usage)| {
        let figures = vec![
            ("register_count", usage.registers),
            ("group_segment_fixed_size", usage.workgroup_bytes),
            ("private_segment_fixed_size", usage.stack_bytes),
        ];
        (symbol, figures)
    });
    Ok((cubin.bytes, figures.collect()))
}

fn linked(object: &[u8], target: &Target, worker: &Worker) -> Result<(Vec<u8>, Figures), Problem> {
    let bytes = worker.link(object, target)?;
    let kernels = hsaco::kernels(&bytes)
        .map_err(|why| Problem::invalid(format!("the linker's HSACO {why}")))?;
    let figures = kernels.into_iter().map(|kernel| {
        let figures = vec![
            ("vgpr_count", kernel.vector_registers),
            ("sgpr_count", kernel.scalar_registers),
            ("group_segment_fixed_size", kernel.workgroup_bytes),
            ("private_segment_fixed_size", kernel.stack_bytes),
            ("wavefront_size", kernel.wave_size.into()),
            ("max_flat_workgroup_size", kernel.most_threads),
        ];
        (kernel.name, figures)
    });
    Ok((bytes, figures.collect()))
}

impl Object {
    pub fn attribute(self, target: &str, format: ObjectFormat, level: OptLevel) -> String {
        let kernel = |(symbol, parameters): &(String, Vec<String>)| {
            let mut metadata = Attrs::default();
            for &(name, figure) in self.figures.get(symbol).into_iter().flatten() {
                metadata.set(name, Attr::int(figure as i64, Type::int(64)));
            }
            let (symbol, parameters, metadata) =
                (Attr::string(symbol), parameters.join(", "), Attr::Dictionary(metadata));
            format!(
                "#gpu.kernel_metadata<{symbol}, !llvm.func<void ({parameters})>, metadata = {metadata}>"
            )
        };
        let kernels: Vec<_> = self.kernels.iter().map(kernel).collect();
        let table = if kernels.is_empty() {
            String::new()
        } else {
            format!("kernels = <[{}]>, ", kernels.join(", "))
        };
        // MLIR hands this level to the driver that compiles the assembly.
        let properties = if format == ObjectFormat::Assembly {
            format!("properties = {{O = {level} : i32}}, ")
        } else {
            String::new()
        };
        let format =
            if format == ObjectFormat::Binary { "bin".to_owned() } else { format.to_string() };
        format!(
            "#gpu.object<{target}, {properties}{table}{format} = {}>",
            Attr::String(self.bytes.into())
        )
    }
}
