//! ROCm's device libraries: OCML for math, and OCKL for printing.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::targets::TargetMachine;
use inkwell::values::InstructionOpcode::{FPToSI, FPToUI};
use inkwell::values::{AnyValue, BasicValue};

use super::CODE_OBJECT_VERSION;
use crate::llvm::emitter::{Emitter, Val, int};
use crate::llvm::machine::CONSTANT_SPACE;
use crate::llvm::{Result, library, run_passes};
use crate::{Chip, Target};

pub const MATH: &str = "__ocml_";
const KERNEL_LIBRARY: &str = "__ockl_";
const ARGUMENTS_PER_CALL: usize = 7;

pub fn link_math(e: &Emitter, target: &Target) -> Result {
    if library::lacking(&e.module, MATH).is_empty() {
        return Ok(());
    }
    link(e, "ocml", target)?;
    freeze_conversions(e);
    Ok(())
}

/// OCML converts floats to integers before it looks whether they fit, as in `exp` of a NaN. The
/// chip gives some number for that, but LLVM's poison would spread to the result.
fn freeze_conversions(e: &Emitter) {
    let library =
        e.module.get_functions().filter(|it| it.get_name().to_bytes().starts_with(b"__ocml"));
    let blocks = library.flat_map(|function| function.get_basic_blocks());
    let all: Vec<_> = blocks.flat_map(|block| block.get_instructions()).collect();
    for conversion in all.into_iter().filter(|it| matches!(it.get_opcode(), FPToSI | FPToUI)) {
        let next = conversion.get_next_instruction().expect("a block ends with a terminator");
        e.builder.position_before(&next);
        let value = Val::try_from(conversion.as_any_value_enum()).expect("it gives a value");
        let frozen = e.freeze(value).as_instruction_value().expect("nothing was folded");
        conversion.replace_all_uses_with(&frozen);
        frozen.set_operand(0, value);
    }
}

/// Comes after the optimiser, so that the emulator can have the module with these calls intact.
pub fn link_printf(e: &Emitter, machine: &TargetMachine, target: &Target) -> Result {
    let called = library::lacking(&e.module, KERNEL_LIBRARY);
    if called.is_empty() {
        return Ok(());
    }
    link(e, "ockl", target)?;
    library::internalise(e);
    // The library has code for other chips, behind tests of the controls.
    run_passes(&e.module, machine, "always-inline,ipsccp,function(simplifycfg),globaldce")
}

fn link(e: &Emitter, name: &str, target: &Target) -> Result {
    library::link_vendors(e, name, target.tools().rocm_library(name))?;
    // Each function of the library was compiled for the features that it needs, and for no chip.
    for function in e.module.get_functions() {
        function.remove_string_attribute(AttributeLoc::Function, "target-features");
    }
    set_controls(e, target.chip);
    Ok(())
}

/// Defines the constants through which the libraries learn of the chip and the wanted accuracy.
fn set_controls(e: &Emitter, chip: Chip) {
    let isa_version = match chip {
        Chip::Gfx90a => 9010,
        Chip::Gfx942 => 9402,
        _ => 11000,
    };
    for (name, bits, value) in [
        ("ABI_version", 32, CODE_OBJECT_VERSION.into()),
        ("ISA_version", 32, isa_version),
        ("wavefrontsize64", 8, (chip.subgroup_size() == 64).into()),
        ("correctly_rounded_sqrt32", 8, 1),
        ("daz_opt", 8, 0),
        ("finite_only_opt", 8, 0),
        ("unsafe_math_opt", 8, 0),
    ] {
        if let Some(control) = e.module.get_global(&format!("__oclc_{name}")) {
            control.set_initializer(&int(e.int_type(bits), value));
            control.set_linkage(Linkage::Internal);
            control.set_constant(true);
        }
    }
}

/// Sends the host one message in several calls, the last of which says that it is.
pub fn printf<'c>(e: &Emitter<'c>, format: &[u8], args: &[Val<'c>]) {
    let call = |name: &str, args: &[Val<'c>]| {
        e.call_named(&format!("{KERNEL_LIBRARY}printf_{name}"), e.int_type(64), args)
    };
    let (text, length) = (e.c_string(format, CONSTANT_SPACE), e.i64(format.len() as i64 + 1));
    let message = call("begin", &[e.i64(0)]);
    let mut message =
        call("append_string_n", &[message, text, length, e.i32(args.is_empty().into())]);
    let mut groups = args.chunks(ARGUMENTS_PER_CALL).peekable();
    while let Some(group) = groups.next() {
        let mut words = vec![message, e.i32(group.len() as u32)];
        words.extend(group.iter().map(|&arg| e.freeze(e.pack(arg, 64))));
        words.resize(2 + ARGUMENTS_PER_CALL, e.i64(0));
        words.push(e.i32(groups.peek().is_none().into()));
        message = call("append_args", &words);
    }
}
