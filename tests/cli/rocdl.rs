//! AMD's and OpenCL's ops and libraries. Expected values come from their manuals.

use std::fs;
use std::path::Path;
use std::process::Command;

use warpdiff_interp::c_math::Function;

use crate::support::{Folder, Outcome, Report, function, kernel, launch, read};

/// A wave whose lane `n` has `%v = 100 + n` and `%old = -1`, and prints `%r` if it is among the
/// first `active`.
fn wave_program(size: u32, active: u32, declarations: &str, body: &str) -> String {
    let body = format!(
        "%lane = arith.index_cast %thread : index to i32 %hundred = arith.constant 100 : i32
         %v = arith.addi %lane, %hundred : i32 %old = arith.constant -1 : i32
         %active = arith.constant {active} : i32 %runs = arith.cmpi ult, %lane, %active : i32
         scf.if %runs {{ {body}\n gpu.printf \"%d \", %r : i32 }}"
    );
    format!("{declarations} {}", function("", &launch(1, size, &body)))
}

fn run_wave(size: u32, active: u32, declarations: &str, body: &str) -> Report {
    let folder = Folder::with(wave_program(size, active, declarations, body));
    folder.report(&format!("run a.mlir --subgroup-size {size}"))
}

#[track_caller]
fn assert_lanes(size: u32, active: u32, body: &str, expected: impl Fn(i32) -> i32) {
    let expected: String = (0..active as i32).map(|lane| format!("{} ", expected(lane))).collect();
    assert_eq!(run_wave(size, active, "", body).is("ok").output(), expected, "{body}");
}

fn dpp(settings: &str) -> String {
    format!("%r = rocdl.update.dpp %old, %v with {settings} : i32")
}

#[test]
fn dpp_controls_move_lanes_as_the_manual_draws_them() {
    type Source = fn(i32) -> Option<i32>;
    let controls: [(u32, Source); 14] = [
        (0b00_11_01_10, |n| Some(n / 4 * 4 + [2, 1, 3, 0][n as usize % 4])),
        (0x103, |n| (n % 16 < 13).then_some(n + 3)),
        (0x112, |n| (n % 16 >= 2).then_some(n - 2)),
        (0x125, |n| Some(if n % 16 >= 5 { n - 5 } else { n + 11 })),
        (0x130, |n| (n < 63).then_some(n + 1)),
        (0x134, |n| Some((n + 1) % 64)),
        (0x138, |n| (n > 0).then_some(n - 1)),
        (0x13c, |n| Some((n + 63) % 64)),
        (0x140, |n| Some(n / 16 * 16 + 15 - n % 16)),
        (0x141, |n| Some(n / 8 * 8 + 7 - n % 8)),
        (0x142, |n| [None, Some(15), Some(31), Some(47)][n as usize / 16]),
        (0x143, |n| (n > 31).then_some(31)),
        (0x156, |n| Some(n / 16 * 16 + 6)),
        (0x169, |n| Some(n ^ 9)),
    ];
    for (control, source) in controls {
        let body = dpp(&format!("{control}, 15, 15, false"));
        assert_lanes(64, 64, &body, |n| source(n).map_or(-1, |source| 100 + source));
    }
    run_wave(64, 64, "", &dpp("256, 15, 15, false")).is("unsupported").saying("0x100");
}

#[test]
fn dpp_masks_keep_the_old_value_and_bound_control_gives_zero() {
    let shifted = |n: i32| if n % 16 == 15 || n == 39 { 0 } else { 101 + n };
    assert_lanes(64, 40, &dpp("257, 15, 15, true"), shifted);
    let is_written = |n: i32| n / 16 != 1 && n % 16 / 4 != 2;
    assert_lanes(
        64,
        40,
        &dpp("257, 13, 11, true"),
        |n| if is_written(n) { shifted(n) } else { -1 },
    );
}

#[test]
fn permutes_through_lds_wrap_and_read_zero_from_inactive_lanes() {
    let gather = "%next = arith.addi %lane, %i8 : i32 %address = arith.muli %next, %i4 : i32
        %r = rocdl.ds_bpermute %address, %v : (i32, i32) -> i32";
    assert_lanes(32, 32, gather, |n| 100 + (n + 8) % 32);
    assert_lanes(64, 32, gather, |n| if n < 24 { 108 + n } else { 0 });
    let swizzle = |offset: u32| {
        format!(
            "%o = arith.constant {offset} : i32 %r = rocdl.ds_swizzle %v, %o : (i32, i32) -> i32"
        )
    };
    assert_lanes(64, 64, &swizzle(4 << 10 | 1 << 5 | 0x0f), |n| {
        100 + (n & 32) + ((n & 15 | 1) ^ 4)
    });
    assert_lanes(64, 64, &swizzle(0x801b), |n| 100 + (n ^ 3));
    assert_lanes(64, 64, &swizzle(0xc020), |n| 100 + (n & 32) + (n + 1) % 32);
    assert_lanes(32, 32, &swizzle(0xe000), |n| 100 + i32::from((n as u8).reverse_bits() >> 3));
}

#[test]
fn rows_change_places() {
    let across = "%low = arith.constant 0x01234567 : i32
        %r = rocdl.permlanex16 %old, %v, %low, %old, false, false : i32, i32";
    let column = |n: i32| if n % 16 < 8 { 7 - n % 16 } else { 15 };
    assert_lanes(64, 48, across, |n| if n < 32 { 100 + (1 - n / 16) * 16 + column(n) } else { -1 });
    let swap = |part: usize| {
        format!(
            "%both = rocdl.permlane32.swap %lane, %v, false, false : (i32, i32) -> <(i32, i32)>
             %r = llvm.extractvalue %both[{part}] : !llvm.struct<(i32, i32)>"
        )
    };
    assert_lanes(64, 64, &swap(0), |n| if n < 32 { n } else { 100 + n - 32 });
    assert_lanes(64, 64, &swap(1), |n| if n < 32 { n + 32 } else { 100 + n });
    assert_lanes(64, 64, "%r = amdgpu.permlane_swap %v 16 : i32", |n| 100 + (n ^ 16));
}

#[test]
fn masks_count_and_name_lanes() {
    let count = |half| format!("%r = rocdl.mbcnt.{half} %old, %i1 : (i32, i32) -> i32");
    assert_lanes(64, 64, &count("lo"), |n| 1 + n.min(32));
    assert_lanes(64, 64, &count("hi"), |n| 1 + (n - 32).max(0));
    assert_lanes(32, 6, "%odd = arith.trunci %v : i32 to i1 %r = rocdl.ballot %odd : i32", |_| 42);
    let by_name =
        r#"%r = llvm.call_intrinsic "llvm.amdgcn.readlane.i32"(%v, %i8) : (i32, i32) -> i32"#;
    for read_lane in ["%r = rocdl.readlane %v, %i8 : (i32, i32) -> i32", by_name] {
        assert_lanes(32, 9, read_lane, |_| 108);
        run_wave(32, 8, "", read_lane).is("undefined").of_kind("poison");
    }
}

#[test]
fn a_range_binds_in_the_spelling_of_either_version() {
    for range in ["range <i32, 0, 4>", "{range = array<i32: 0, 4>}"] {
        let body = format!("%r = rocdl.workitem.id.x {range} : i32");
        assert_lanes(8, 4, &body, |n| n);
        run_wave(8, 5, "", &body).is("undefined").of_kind("poison");
    }
    assert_lanes(8, 1, "%r = rocdl.workgroup.dim.x {range = array<i32: 1, 7>} : i32", |_| 8);
}

#[test]
fn a_buffer_reads_zero_beyond_its_records_at_any_alignment() {
    let load = |flags: u32| {
        format!(
            "%bytes = llvm.mlir.constant(dense<[1, 0, 0, 0, 2, 0, 0, 0, 3, 0]> : vector<10xi8>) : vector<10xi8>
             %base = llvm.alloca %i16 x i32 : (i32) -> !llvm.ptr
             llvm.store %bytes, %base {{alignment = 4}} : vector<10xi8>, !llvm.ptr
             %stride = arith.constant 0 : i16 %records = arith.constant 8 : i64
             %flags = arith.constant {flags} : i32
             %buffer = rocdl.make.buffer.rsrc %base, %stride, %records, %flags : !llvm.ptr to <8>
             %r = rocdl.raw.ptr.buffer.load %buffer, %lane, %i0, %i0 : i32"
        )
    };
    let words = [1, 2 << 24, 2 << 16, 2 << 8, 2, 3 << 24];
    for flags in [0x2_7000, 0x3102_7000] {
        assert_lanes(32, 6, &load(flags), |n| if n < 5 { words[n as usize] } else { 0 });
    }
    assert_lanes(32, 6, &load(0x2102_7000), |n| words[n as usize]);
}

#[test]
fn small_floats_are_packed_and_scaled_by_an_exponent() {
    let scaled = "%x = arith.constant 6.0 : f32 %y = arith.constant -2.0 : f32
        %scale = arith.constant 5.0 : f32
        %r = rocdl.cvt.scalef32.pk.fp4.f32 %x, %y, %scale -> %old[1] : i32";
    assert_lanes(1, 1, scaled, |_| 0xffff_93ff_u32 as i32);
    let plain = "%x = rocdl.cvt.f32.fp8 %v[0] : f32 %r = arith.fptosi %x : f32 to i32";
    for (chip, expected) in [("gfx942", "24 "), ("gfx950", "48 ")] {
        let target = format!("gpu.module @m [#rocdl.target<chip = \"{chip}\">] {{}}");
        assert_eq!(run_wave(1, 1, &target, plain).is("ok").output(), expected);
    }
    run_wave(1, 1, "", plain).is("unsupported").saying("rocdl-attach-target");
}

#[test]
fn a_bare_barrier_orders_only_what_is_fenced_or_waited_for() {
    let verdict = |memory: &str, ty: &str, barrier: &str| {
        let body = format!(
            "memref.store %i1, {memory}[%thread] : {ty}\n{barrier}\n%x = memref.load {memory}[%c0] : {ty}"
        );
        let body = format!("%out = gpu.alloc () : !ints {}", launch(1, 64, &body));
        Folder::with(function("", &body)).report("run a.mlir").verdict().to_owned()
    };
    let assembly =
        r#"llvm.inline_asm has_side_effects "s_waitcnt lgkmcnt(0)\0As_barrier", "" : () -> ()"#;
    let fenced = r#"llvm.fence syncscope("workgroup") release rocdl.s.barrier.signal id = -1
        rocdl.s.barrier.wait id = -1 llvm.fence syncscope("workgroup") acquire"#;
    for (barrier, expected) in [
        ("rocdl.barrier", ["ok", "ok"]),
        (fenced, ["ok", "ok"]),
        ("amdgpu.lds_barrier", ["ok", "undefined"]),
        ("rocdl.s.waitcnt -7937 rocdl.s.barrier", ["ok", "undefined"]),
        (assembly, ["ok", "undefined"]),
        ("rocdl.s.barrier", ["undefined", "undefined"]),
    ] {
        let found = [verdict("%tile", "!tile", barrier), verdict("%out", "!ints", barrier)];
        assert_eq!(found, expected, "{barrier}");
    }
}

#[test]
fn opencl_shuffles_do_not_wrap_and_the_last_sub_group_is_smaller() {
    let call = |name: &str, active| {
        let declaration = format!("llvm.func @{name}(i32, i32) -> i32");
        run_wave(
            8,
            active,
            &declaration,
            &format!("%r = llvm.call @{name}(%v, %i2) : (i32, i32) -> i32"),
        )
    };
    assert_eq!(call("_Z21sub_group_shuffle_xorij", 4).output(), "102 103 100 101 ");
    assert_eq!(call("_Z17sub_group_shuffleij", 3).output(), "102 102 102 ");
    call("_Z17sub_group_shuffleij", 2).of_kind("poison");
    call("_Z20sub_group_shuffle_upij", 8).of_kind("poison");

    let (declaration, body) = (
        "llvm.func @_Z18get_sub_group_size() -> i32",
        "%r = llvm.call @_Z18get_sub_group_size() : () -> i32",
    );
    let folder = Folder::with(wave_program(4, 4, declaration, body));
    assert_eq!(folder.report("run a.mlir --subgroup-size 3").output(), "3 3 3 1 ");
}

#[test]
fn library_functions_have_their_special_cases() {
    let cases = [
        ("__nv_powif", "f32 -2.0, i32 -3", "f32", "-0.125"),
        ("__ocml_pown_f16", "f16 -1.0, i32 2147483647", "f16", "-1"),
        ("__nv_powf", "f32 -2.0, f32 2.0", "f32", "4"),
        ("__nv_fast_powf", "f32 -2.0, f32 2.0", "f32", "nan"),
        ("_Z4powrdd", "f64 0.0, f64 0.0", "f64", "nan"),
        ("__nv_fmaxf", "f32 0x7fc00000, f32 -1.0", "f32", "-1"),
        ("rintf", "f32 -0.5", "f32", "-0"),
        ("__ocml_round_f64", "f64 2.5", "f64", "3"),
        ("ldexp", "f64 0x0000000000000001, i32 2097", "f64", "8.98847e+307"),
        ("__nv_isinff", "f32 0xff800000", "i32", "1"),
        ("__ocml_isnormal_f16", "f16 0x03ff", "i32", "0"),
        ("__nv_float2int_rd", "f32 -1.5", "i32", "-2"),
        ("__nv_rhadd", "i32 2147483647, i32 2147483646", "i32", "2147483647"),
        ("__nv_ffsll", "i64 4294967296", "i32", "33"),
    ];
    for (name, args, result, expected) in cases {
        let args: Vec<_> =
            args.split(", ").filter_map(|arg| arg.split_once(' ')).zip(0..).collect();
        let list = |item: fn(&((&str, &str), i32)) -> String, separator| {
            args.iter().map(item).collect::<Vec<_>>().join(separator)
        };
        let ty = format!("({}) -> {result}", list(|((ty, _), _)| ty.to_string(), ", "));
        let body = format!(
            "{} %r = llvm.call @{name}({}) : {ty} gpu.printf \"%{}\", %r : {result}",
            list(|((ty, value), at)| format!("%a{at} = arith.constant {value} : {ty}"), " "),
            list(|(_, at)| format!("%a{at}"), ", "),
            if result == "i32" { 'd' } else { 'g' },
        );
        let program = format!("llvm.func @{name}{ty} {}", function("", &launch(1, 1, &body)));
        let printed =
            Folder::with(program).report("run a.mlir").is("ok").output().replace("-nan", "nan");
        assert_eq!(printed, expected, "{name}");
    }
}

#[test]
fn a_call_with_other_types_than_the_definition_is_undefined() {
    let call = |ty: &str| {
        let body = format!(
            "%x = arith.constant 2.0 : f32 %n = arith.constant 3 : {ty}
             %y = llvm.call @__nv_powif(%x, %n) : (f32, {ty}) -> f32 %r = arith.fptosi %y : f32 to i32"
        );
        run_wave(1, 1, &format!("llvm.func @__nv_powif(f32, {ty}) -> f32"), &body)
    };
    assert_eq!(call("i32").is("ok").output(), "8 ");
    let message = call("i64").is("undefined").finding()["message"].to_string();
    assert!(message.contains("(f32, i64) -> f32") && message.contains("(f32, i32) -> f32"));
}

/// How many of a library's functions we have, each with the signature that it has there.
fn count_matching(bitcode: &Path) -> usize {
    let text = Outcome::of(Command::new("llvm-dis-22").arg(bitcode).args(["-o", "-"])).stdout;
    let type_in = |words: &str| {
        let known = [("half", "f16"), ("float", "f32"), ("double", "f64"), ("void", "()")];
        words.split(' ').find_map(|word| match word {
            "i16" | "i32" | "i64" | "ptr" => Some(word.to_owned()),
            _ => known.iter().find(|(llvm, _)| *llvm == word).map(|(_, ours)| ours.to_string()),
        })
    };
    let check = |line: &str| {
        let (result, rest) = line.strip_prefix("define ")?.split_once(" @")?;
        let (name, rest) = rest.split_once('(')?;
        let ours = Function::named(name)?.signature.to_string();
        let params: Vec<_> = rest.split(", ").filter_map(type_in).collect();
        assert_eq!(ours, format!("({}) -> {}", params.join(", "), type_in(result)?), "{name}");
        Some(())
    };
    text.lines().filter_map(check).count()
}

#[test]
fn signatures_are_those_of_libdevice_and_ocml() {
    assert!(count_matching(&warpdiff_codegen::Toolkit::default().libdevice().unwrap()) > 230);
    let mut folders = fs::read_dir("/usr/lib").unwrap().map(|entry| entry.unwrap().path());
    let ocml =
        folders.find_map(|it| Some(it.join("amdgcn/bitcode/ocml.bc")).filter(|it| it.exists()));
    assert!(count_matching(&ocml.expect("run `make setup`")) > 160);
}

fn lowered(source: String, before: &str, conversion: &str, size: u32) -> Report {
    Folder::with(source).report(&format!(
        "diff a.mlir --inputs 3 --subgroup-size {size} --pipeline \"--pass-pipeline='builtin.module(\
         gpu-kernel-outlining,{before}gpu.module(convert-scf-to-cf,{conversion},convert-to-llvm,\
         reconcile-unrealized-casts))'\""
    ))
}

#[test]
fn what_upstream_lowers_rightly_agrees() {
    for (name, conversion) in [
        ("printf-order", "convert-gpu-to-rocdl{chipset=gfx1100 runtime=HIP}"),
        ("printf-order", "convert-gpu-to-rocdl{chipset=gfx1100 runtime=OpenCL}"),
        ("printf-order", "convert-gpu-to-llvm-spv{use-64bit-index=true}"),
        ("raw-buffer-atomics", "convert-gpu-to-rocdl{chipset=gfx90a}"),
        ("shuffle-xor-butterfly", "convert-gpu-to-rocdl{chipset=gfx1100}"),
    ] {
        lowered(read(format!("tests/cases/pass/{name}.mlir")), "", conversion, 32).is("ok");
    }
}

#[test]
fn a_reduction_by_dpp_is_right_only_for_a_full_wave() {
    let body = "%x = memref.load %in[%thread] : !ints
        %sum = gpu.subgroup_reduce add %x : (i32) -> i32
        memref.store %sum, %out[%thread] : !ints";
    for chip in ["gfx942", "gfx1100"] {
        let to_dpp =
            format!("test-gpu-subgroup-reduce-lowering{{expand-to-shuffles target={chip}}},");
        let conversion = format!("convert-gpu-to-rocdl{{chipset={chip}}}");
        lowered(kernel(1, 64, body), &to_dpp, &conversion, 64).is("ok");
        lowered(kernel(1, 32, body), &to_dpp, &conversion, 64).is("miscompile");
    }
}
