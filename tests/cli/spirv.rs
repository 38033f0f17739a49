//! The `spirv` dialect. Expected values are worked out from the SPIR-V specification, GLSL.std.450
//! and OpenCL.std.

use crate::support::{Folder, Report, edited};

const INTS: &str = "memref<8xi32>";

/// A launch of eight threads in subgroups of four. Thread `%t` stores the `%r` that `body` computes,
/// and has the constants `%iN` and `%mN` (minus N), and `%f`, which is `%t - 2.5` as an `f32`.
fn shader(globals: &str, body: &str) -> String {
    let constants: String = [0, 1, 2, 3, 4, 8, 32]
        .map(|n| format!("%i{n} = spirv.Constant {n} : i32 %m{n} = spirv.Constant {} : i32 ", -n))
        .concat();
    format!(
        "!out = !spirv.ptr<!spirv.struct<(!spirv.array<8 x i32, stride=4> [0]), Block>, StorageBuffer>
        module attributes {{gpu.container_module}} {{ gpu.module @m {{
          func.func @k(%out: {INTS}) attributes {{gpu.kernel}} {{ return }}
          spirv.module Logical GLSL450 {{ {globals}
            spirv.GlobalVariable @id built_in(\"LocalInvocationIndex\") : !spirv.ptr<i32, Input>
            spirv.GlobalVariable @out bind(0, 0) : !out
            spirv.func @k() \"None\" {{ {constants}
              %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
              %out = spirv.mlir.addressof @out : !out
              %t = spirv.Load \"Input\" %id : i32
              %real = spirv.ConvertSToF %t : i32 to f32  %bias = spirv.Constant 2.5 : f32
              %f = spirv.FSub %real, %bias : f32
              %own = spirv.AccessChain %out[%i0, %t] : !out, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
              {body}
              spirv.Store \"StorageBuffer\" %own, %r : i32
              spirv.Return
            }}
            spirv.EntryPoint \"GLCompute\" @k, @id
            spirv.ExecutionMode @k \"LocalSize\", 8, 1, 1
          }} }}
          func.func @main() {{
            %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c8 = arith.constant 8 : index
            %out = gpu.alloc host_shared () : {INTS}
            gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%out : {INTS})
            %all = vector.load %out[%c0] : {INTS}, vector<8xi32>
            vector.print %all : vector<8xi32>
            return
        }} }}"
    )
}

fn run(program: &str) -> Report {
    Folder::with(program).report("run a.mlir --subgroup-size 4")
}

#[track_caller]
fn gives(globals: &str, body: &str, expected: [i32; 8]) {
    let (report, expected) = (run(&shader(globals, body)), expected.map(|n| n.to_string()));
    assert_eq!(report.is("ok").output(), format!("( {} )\n", expected.join(", ")), "{body}");
}

#[test]
fn integer_instructions() {
    for (body, expected) in [
        ("%r = spirv.SDiv %t, %m3 : i32", [0, 0, 0, -1, -1, -1, -2, -2]),
        ("%r = spirv.BitFieldSExtract %t, %i1, %i2 : i32, i32, i32", [0, 0, 1, 1, -2, -2, -1, -1]),
        ("%r = spirv.BitFieldUExtract %m1, %t, %i0 : i32, i32, i32", [0; 8]),
        ("%r = spirv.BitFieldInsert %m1, %t, %i1, %i2 : i32, i32, i32", [-7, -5, -3, -1, -7, -5, -3, -1]),
        ("%r = spirv.GL.FindUMsb %t : i32", [-1, 0, 1, 1, 2, 2, 2, 2]),
        ("%r = spirv.GL.FindILsb %t : i32", [-1, 0, 1, 0, 2, 0, 1, 0]),
        ("%n = spirv.SNegate %t : i32 %r = spirv.GL.FindSMsb %n : i32", [-1, -1, 0, 1, 1, 2, 2, 2]),
        ("%r = spirv.GL.SClamp %t, %i2, %i4 : i32", [2, 2, 2, 3, 4, 4, 4, 4]),
        (
            "%s = spirv.ISubBorrow %i3, %t : !spirv.struct<(i32, i32)>
             %r = spirv.CompositeExtract %s[1 : i32] : !spirv.struct<(i32, i32)>",
            [0, 0, 0, 0, 1, 1, 1, 1],
        ),
        (
            "%v = spirv.Bitcast %m2 : i32 to vector<4xi8> %w = spirv.Bitcast %t : i32 to vector<4xi8>
             %r = spirv.SUDot %v, %w : vector<4xi8> -> i32",
            [0, -2, -4, -6, -8, -10, -12, -14],
        ),
        (
            "%r = spirv.UDotAccSat %t, %i1, %m4, <PackedVectorFormat4x8Bit> : i32 -> i32",
            [-4, -3, -2, -1, -1, -1, -1, -1],
        ),
    ] {
        gives("", body, expected);
    }
}

#[test]
fn float_instructions() {
    for (body, expected) in [
        ("%x = spirv.GL.RoundEven %f : f32", [-2, -2, 0, 0, 2, 2, 4, 4]),
        ("%x = spirv.CL.round %f : f32", [-3, -2, -1, 1, 2, 3, 4, 5]),
        ("%x = spirv.GL.FSign %f : f32", [-1, -1, -1, 1, 1, 1, 1, 1]),
        ("%x = spirv.GL.Ldexp %f : f32, %i2 : i32 -> f32", [-10, -6, -2, 2, 6, 10, 14, 18]),
        ("%x = spirv.FRem %f, %bias : f32", [0, -1, 0, 0, 1, 0, 1, 2]),
        ("%x = spirv.FMod %f, %bias : f32", [0, 1, 2, 0, 1, 0, 1, 2]),
        (
            "%v = spirv.CompositeConstruct %f, %bias : (f32, f32) -> vector<2xf32>
             %x = spirv.Dot %v, %v : vector<2xf32> -> f32",
            [12, 8, 6, 6, 8, 12, 18, 26],
        ),
    ] {
        gives("", &format!("{body} %r = spirv.ConvertFToS %x : f32 to i32"), expected);
    }
}

#[test]
fn what_the_specification_leaves_undefined_is_poison() {
    let float = |op: &str| {
        format!(
            "%nan = spirv.Constant 0x7FC00000 : f32 %two = spirv.Constant 2.0 : f32
             %x = {op} : f32 %r = spirv.Bitcast %x : f32 to i32"
        )
    };
    for (body, undefined, defined) in [
        ("%r = spirv.ShiftLeftLogical %t, %i32 : i32, i32".to_owned(), "%t, %i32", "%t, %i8"),
        ("%r = spirv.UDiv %t, %i0 : i32".to_owned(), "%t, %i0", "%t, %i2"),
        ("%r = spirv.SRem %m3, %i2 : i32".to_owned(), "Logical GLSL450", "Physical64 OpenCL"),
        ("%r = spirv.IAdd %m1, %t {no_unsigned_wrap} : i32".to_owned(), "unsigned", "signed"),
        ("%r = spirv.ConvertFToU %f : f32 to i32".to_owned(), "FToU", "FToS"),
        (
            "%r = spirv.GroupNonUniformShuffleUp <Subgroup> %t, %i1 : i32, i32".to_owned(),
            "Up",
            "Xor",
        ),
        (float("spirv.GL.FMax %f, %nan"), "GL.FMax", "CL.fmax"),
        (float("spirv.GL.Pow %f, %two"), "GL.Pow", "CL.pow"),
        (float("spirv.GL.Round %f"), "GL.Round", "GL.RoundEven"),
    ] {
        let mut program = shader("", &body);
        run(&program).is("undefined").of_kind("poison");
        if defined.contains("OpenCL") {
            program = edited(&program, "@k() \"None\"", "@k(%out: !out) \"None\"");
            program = edited(&program, "%out = spirv.mlir.addressof @out : !out", "");
        }
        run(&edited(&program, undefined, defined)).is("ok");
    }
}

#[test]
fn group_instructions() {
    let ballot = "%p = spirv.UGreaterThan %t, %i1 : i32
        %b = spirv.GroupNonUniformBallot <Subgroup> %p : vector<4xi32>";
    for (body, expected) in [
        (
            "GroupNonUniformIAdd <Subgroup> <InclusiveScan> %t : i32 -> i32",
            [0, 1, 3, 6, 4, 9, 15, 22],
        ),
        (
            "GroupNonUniformIMul <Subgroup> <ExclusiveScan> %t : i32 -> i32",
            [1, 0, 0, 0, 1, 4, 20, 120],
        ),
        (
            "GroupNonUniformUMax <Subgroup> <ClusteredReduce> %t cluster_size(%i2) : i32, i32 -> i32",
            [1, 1, 3, 3, 5, 5, 7, 7],
        ),
        ("GroupIAdd <Workgroup> <ExclusiveScan> %t : i32", [0, 0, 1, 3, 6, 10, 15, 21]),
        ("GroupBroadcast <Workgroup> %t, %i4 : i32, i32", [4; 8]),
        ("GroupNonUniformBroadcast <Subgroup> %t, %i2 : i32, i32", [2, 2, 2, 2, 6, 6, 6, 6]),
        ("GroupNonUniformRotateKHR <Subgroup> %t, %i3 : i32, i32 -> i32", [3, 0, 1, 2, 7, 4, 5, 6]),
        ("GroupNonUniformQuadSwap <Subgroup> %t %i1 : i32, i32", [2, 3, 0, 1, 6, 7, 4, 5]),
        ("CompositeExtract %b[0 : i32] : vector<4xi32>", [12, 12, 12, 12, 15, 15, 15, 15]),
        (
            "GroupNonUniformBallotBitCount <Subgroup> <Reduce> %b : vector<4xi32> -> i32",
            [2, 2, 2, 2, 4, 4, 4, 4],
        ),
        (
            "GroupNonUniformBallotFindLSB <Subgroup> %b : vector<4xi32>, i32",
            [2, 2, 2, 2, 0, 0, 0, 0],
        ),
        ("GroupNonUniformBallotFindMSB <Subgroup> %b : vector<4xi32>, i32", [3; 8]),
    ] {
        gives("", &format!("{ballot} %r = spirv.{body}"), expected);
    }
}

#[test]
fn a_callee_reaches_private_variables_and_specialisation_constants() {
    let globals = "spirv.SpecConstant @start = 10 : i32
        spirv.GlobalVariable @own initializer(@start) : !spirv.ptr<i32, Private>
        spirv.func @add(%x: i32) -> i32 \"None\" {
          %p = spirv.mlir.addressof @own : !spirv.ptr<i32, Private>
          %old = spirv.Load \"Private\" %p : i32  %new = spirv.IAdd %old, %x : i32
          spirv.Store \"Private\" %p, %new : i32
          spirv.ReturnValue %new : i32
        }";
    let body = "%a = spirv.FunctionCall @add(%t) : (i32) -> i32
        %r = spirv.FunctionCall @add(%t) : (i32) -> i32";
    gives(globals, body, [10, 12, 14, 16, 18, 20, 22, 24]);
}

#[test]
fn an_index_must_lie_within_its_own_array() {
    let row = "!spirv.array<4 x i32>";
    let table = format!("!spirv.array<2 x {row}>");
    let body = format!(
        "%all = spirv.Constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32> : {table}
        %v = spirv.Variable init(%all) : !spirv.ptr<{table}, Function>
        %row = spirv.UMod %t, %i2 : i32  %column = spirv.UDiv %t, %i2 : i32
        %p = spirv.AccessChain %v[%row, %column] : !spirv.ptr<{table}, Function>, i32, i32 -> !spirv.ptr<i32, Function>
        %r = spirv.Load \"Function\" %p : i32"
    );
    gives("", &body, [1, 5, 2, 6, 3, 7, 4, 8]);
    run(&shader("", &edited(&body, "[%row, %column]", "[%i0, %t]")))
        .is("undefined")
        .of_kind("out-of-bounds");
}

#[test]
fn a_barrier_orders_only_the_memory_that_it_or_a_memory_barrier_names() {
    let exchange = |between: &str| {
        let body = format!(
            "spirv.Store \"StorageBuffer\" %own, %t : i32
            {between}
            %other = spirv.BitwiseXor %t, %i4 : i32
            %theirs = spirv.AccessChain %out[%i0, %other] : !out, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
            %r = spirv.Load \"StorageBuffer\" %theirs : i32
            spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>"
        );
        run(&shader("", &body))
    };
    let barrier =
        |semantics| format!("spirv.ControlBarrier <Workgroup>, <Workgroup>, <{semantics}>");
    let fence = |order| format!("spirv.MemoryBarrier <Device>, <{order}|UniformMemory>");
    for weak in [
        barrier("AcquireRelease|WorkgroupMemory"),
        barrier("UniformMemory"),
        format!("{} {}", fence("Acquire"), barrier("None")),
        "spirv.ControlBarrier <Workgroup>, <Subgroup>, <AcquireRelease|UniformMemory>".to_owned(),
    ] {
        exchange(&weak).is("undefined").of_kind("data-race").saying("does not order global memory");
    }
    for strong in [
        barrier("AcquireRelease|UniformMemory"),
        format!("{} {}", fence("AcquireRelease"), barrier("None")),
        format!("{} {} {}", fence("Release"), barrier("None"), fence("Acquire")),
    ] {
        assert_eq!(exchange(&strong).is("ok").output(), "( 4, 5, 6, 7, 0, 1, 2, 3 )\n");
    }
}

#[test]
fn the_local_size_must_be_that_of_the_launch() {
    let program = shader("", "%r = spirv.Not %t : i32");
    run(&program).is("ok");
    run(&edited(&program, "\"LocalSize\", 8", "\"LocalSize\", 4"))
        .is("undefined")
        .of_kind("launch");
}

const VULKAN: &str = "[Shader, GroupNonUniformArithmetic, GroupNonUniformShuffle, CooperativeMatrixKHR], \
    [SPV_KHR_storage_buffer_storage_class, SPV_KHR_cooperative_matrix]";
const OPENCL: &str =
    "[Kernel, Addresses, Int8, Int64, GroupNonUniformArithmetic, GroupNonUniformShuffle], []";

/// Compares a kernel of eight threads on `%in` and `%out` with what MLIR's conversion makes of it.
fn lowered(target: &str, buffer: &str, body: &str) -> Report {
    let program = format!(
        "!buffer = {buffer}
        module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<
            #spirv.vce<v1.6, {target}>, #spirv.resource_limits<subgroup_size = 8>>}} {{
          gpu.module @m {{ gpu.func @k(%in: !buffer, %out: !buffer) kernel
              attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>}} {{
            %t = gpu.thread_id x  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
            %own = memref.load %in[%t] : !buffer
            {body}
            gpu.return
          }} }}
          func.func @main(%in: !buffer, %out: !buffer) {{
            %c1 = arith.constant 1 : index  %c8 = arith.constant 8 : index
            gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
              args(%in : !buffer, %out : !buffer)
            return
        }} }}"
    );
    let passes = "convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)";
    Folder::with(program).report(&format!(
        "diff a.mlir --inputs 3 --pipeline '--pass-pipeline=builtin.module({passes})'"
    ))
}

#[test]
fn the_conversion_of_loops_collectives_and_workgroup_memory_agrees_in_both_flavours() {
    let body = "%tile = memref.alloc() : memref<8xi32, 3>
        memref.store %own, %tile[%t] : memref<8xi32, 3>
        gpu.barrier
        %end = arith.addi %t, %c1 : index
        %sum = scf.for %i = %c0 to %end step %c1 iter_args(%before = %own) -> i32 {
          %term = memref.load %tile[%i] : memref<8xi32, 3>
          %after = arith.addi %before, %term : i32
          scf.yield %after : i32
        }
        %most = gpu.subgroup_reduce maxsi %sum cluster(size = 2) : (i32) -> i32
        memref.store %most, %out[%t] : !buffer";
    let target = |flavour| edited(flavour, "Shuffle", "Shuffle, GroupNonUniformClustered");
    for flavour in [VULKAN, OPENCL] {
        lowered(&target(flavour), INTS, body).is("ok");
    }
}

#[test]
fn the_conversion_of_a_barrier_leaves_buffers_out() {
    let body = "memref.store %own, %out[%t] : !buffer
        gpu.barrier
        %other = arith.xori %t, %c1 : index
        %theirs = memref.load %out[%other] : !buffer
        memref.store %theirs, %in[%t] : !buffer";
    lowered(VULKAN, INTS, body).is("miscompile").of_kind("data-race");
    lowered(VULKAN, INTS, &edited(body, "%out[%other]", "%out[%t]")).is("ok");
}

#[test]
fn bytes_that_are_emulated_in_words_do_not_race_with_their_neighbours() {
    let body = "%new = arith.addi %own, %own : i8  memref.store %new, %in[%t] : !buffer";
    lowered(VULKAN, "memref<9xi8>", body).is("ok");
}

#[test]
fn the_conversion_of_matrices_agrees() {
    let [a, b, c] = ["A", "B", "C"].map(|role| format!("!gpu.mma_matrix<4x4xf32, \"{role}Op\">"));
    let body = format!(
        "%a = gpu.subgroup_mma_load_matrix %in[%c0] {{leadDimension = 5 : index}} : !buffer -> {a}
        %b = gpu.subgroup_mma_load_matrix %in[%c1] {{leadDimension = 4 : index, transpose}} : !buffer -> {b}
        %one = arith.constant 1.0 : f32
        %c = gpu.subgroup_mma_constant_matrix %one : {c}
        %d = gpu.subgroup_mma_compute %a, %b, %c : {a}, {b} -> {c}
        gpu.subgroup_mma_store_matrix %d, %out[%c0] {{leadDimension = 4 : index}} : {c}, !buffer"
    );
    lowered(VULKAN, "memref<20xf32>", &body).is("ok");
}

#[test]
fn the_conversion_of_printf_agrees() {
    lowered(OPENCL, INTS, "gpu.printf \"%d\\n\", %own : i32").is("ok");
}
