//! What an AMD code object says about its kernels.

use object::Endianness;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader};
use serde::Deserialize;

const NOTE_OWNER: &[u8] = b"AMDGPU";
/// No runtime takes more explicit arguments.
const MOST_ARGUMENT_BYTES: usize = 1 << 15;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    /// Without those that the runtime fills in.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u64,
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u64,
    #[serde(rename = ".group_segment_fixed_size")]
    pub workgroup_bytes: u64,
    #[serde(rename = ".private_segment_fixed_size")]
    pub stack_bytes: u64,
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub most_threads: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: usize,
    #[serde(rename = ".size")]
    pub size: usize,
    #[serde(rename = ".value_kind")]
    kind: String,
}

impl Argument {
    pub fn is_pointer(&self) -> bool {
        self.kind == "global_buffer"
    }
}

impl Kernel {
    /// Where each value of a launch lies among the arguments. It has at most eight bytes.
    pub fn words(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.arguments.iter().flat_map(|&Argument { offset, size, .. }| {
            (offset..offset + size)
                .step_by(8)
                .map(move |start| start..(start + 8).min(offset + size))
        })
    }

    pub fn argument_bytes(&self) -> usize {
        self.words().map(|word| word.end).max().unwrap_or(0)
    }
}

/// The error completes "the HSACO ...".
pub fn kernels(hsaco: &[u8]) -> Result<Vec<Kernel>, String> {
    let note = metadata_note(hsaco).map_err(|error| format!("is no ELF file ({error})"))?;
    let Metadata { mut kernels } = rmp_serde::from_slice(note.ok_or("has no metadata")?)
        .map_err(|error| format!("has damaged metadata ({error})"))?;
    for Kernel { name, arguments, .. } in &mut kernels {
        arguments.retain(|argument| !argument.kind.starts_with("hidden_"));
        if arguments.iter().any(|it| it.offset.saturating_add(it.size) > MOST_ARGUMENT_BYTES) {
            return Err(format!(
                "gives `{name}` more than {MOST_ARGUMENT_BYTES} bytes of arguments"
            ));
        }
    }
    Ok(kernels)
}

fn metadata_note(hsaco: &[u8]) -> object::Result<Option<&[u8]>> {
    let header = FileHeader64::<Endianness>::parse(hsaco)?;
    let endian = header.endian()?;
    for segment in header.program_headers(endian, hsaco)? {
        for note in segment.notes(endian, hsaco)?.into_iter().flatten() {
            let note = note?;
            if note.name() == NOTE_OWNER {
                return Ok(Some(note.desc()));
            }
        }
    }
    Ok(None)
}
