//! What a SPIR-V module asks of a device, and of each launch.

use std::collections::BTreeSet;

use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass, Word};
use serde::{Deserialize, Serialize};
use warpdiff_interp::DeviceError;

use super::{Adapter, unavailable};

/// Keeps a module from asking for a launch with billions of parameters.
const MOST_BINDINGS: u32 = 1 << 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct Shader {
    pub words: Vec<u32>,
    pub entry_points: Vec<EntryPoint>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub local_size: [u32; 3],
    /// Those that its code names.
    pub bindings: BTreeSet<u32>,
}

impl Shader {
    /// Refuses a module that this device cannot run.
    pub fn read(binary: &str, bytes: &[u8], adapter: &Adapter) -> Result<Self, DeviceError> {
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let module = dr::load_bytes(bytes)
            .map_err(|error| DeviceError::Rejected(format!("`{binary}` is no SPIR-V: {error}")))?;
        let capabilities = module.capabilities.iter().filter_map(|it| match it.operands[..] {
            [Operand::Capability(capability)] => Some(capability),
            _ => None,
        });
        let missing: Vec<_> =
            capabilities.filter(|&it| !adapter.capabilities.contains(&(it as u32))).collect();
        if missing.contains(&Capability::Kernel) {
            let cause = "it has the capability Kernel, which is OpenCL's";
            return unavailable(format!("`{binary}` is not for Vulkan: {cause}"));
        }
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter().map(|it| format!("{it:?}")).collect();
            return unavailable(format!(
                "{adapter} lacks what `{binary}` needs: {}",
                names.join(", ")
            ));
        }
        let (major, minor) = module.header.as_ref().map_or((1, 0), |header| header.version());
        if (major, minor) > adapter.newest_spirv {
            return unavailable(format!("{adapter} lacks SPIR-V {major}.{minor}, for `{binary}`"));
        }
        let entry_points = module.entry_points.iter().filter_map(|it| match &it.operands[..] {
            [
                Operand::ExecutionModel(ExecutionModel::GLCompute),
                Operand::IdRef(function),
                Operand::LiteralString(name),
                ..,
            ] => Some(EntryPoint::of(&module, *function, name)),
            _ => None,
        });
        Ok(Self { words, entry_points: entry_points.collect::<Result<_, _>>()? })
    }
}

impl EntryPoint {
    fn of(module: &dr::Module, function: Word, name: &str) -> Result<Self, DeviceError> {
        let local_size = module.execution_modes.iter().find_map(|it| match it.operands[..] {
            [
                Operand::IdRef(target),
                Operand::ExecutionMode(ExecutionMode::LocalSize),
                Operand::LiteralBit32(x),
                Operand::LiteralBit32(y),
                Operand::LiteralBit32(z),
            ] if target == function => Some([x, y, z]),
            _ => None,
        });
        let Some(local_size) = local_size else {
            return unavailable(format!("the entry point `{name}` has no LocalSize"));
        };
        let (named, mut bindings) = (named_from(module, function), BTreeSet::new());
        for variable in &module.types_global_values {
            let (Some(id), [Operand::StorageClass(class), ..]) =
                (variable.result_id.filter(|id| named.contains(id)), &variable.operands[..])
            else {
                continue;
            };
            let is_resource = matches!(
                class,
                StorageClass::StorageBuffer
                    | StorageClass::Uniform
                    | StorageClass::UniformConstant
                    | StorageClass::PushConstant
            );
            // A pointer type has a storage class too, but no type of its own.
            if !is_resource || variable.result_type.is_none() {
                continue;
            }
            let place = [Decoration::DescriptorSet, Decoration::Binding];
            match (class, place.map(|which| decoration(module, id, which))) {
                (StorageClass::StorageBuffer, [Some(0), Some(binding @ ..MOST_BINDINGS)]) => {
                    bindings.insert(binding)
                }
                _ => {
                    return unavailable(format!(
                        "`{name}` uses a {class:?} variable that no argument binds: each is a \
                         storage buffer in set 0"
                    ));
                }
            };
        }
        Ok(Self { name: name.to_owned(), local_size, bindings })
    }
}

/// Every id that a function names, or that those it calls do.
fn named_from(module: &dr::Module, function: Word) -> BTreeSet<Word> {
    let (mut named, mut pending) = (BTreeSet::from([function]), vec![function]);
    while let Some(id) = pending.pop() {
        let callee = module.functions.iter().find(|function| function.def_id() == Some(id));
        let operands = callee.iter().flat_map(|it| it.all_inst_iter()).flat_map(|it| &it.operands);
        pending.extend(operands.filter_map(Operand::id_ref_any).filter(|&id| named.insert(id)));
    }
    named
}

fn decoration(module: &dr::Module, id: Word, which: Decoration) -> Option<u32> {
    module.annotations.iter().find_map(|Instruction { operands, .. }| match operands[..] {
        [Operand::IdRef(target), Operand::Decoration(kind), Operand::LiteralBit32(number)]
            if (target, kind) == (id, which) =>
        {
            Some(number)
        }
        _ => None,
    })
}
