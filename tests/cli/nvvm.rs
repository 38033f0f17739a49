//! NVIDIA's dialects. Expected values come from the PTX manual, and from the oracle by way of
//! upstream's lowerings.

use crate::support::{Folder, Report, function, kernel, launch};

const TO_NVVM: &str = "--pipeline '--gpu-kernel-outlining --convert-gpu-to-nvvm'";
const TO_PTX: &str =
    "--pipeline \"--gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx83'\"";

/// A warp whose lane `n` has `%lane = n` and `%odd`, and prints `%r`.
fn warp(body: &str) -> Folder {
    let body = format!(
        "%lane = nvvm.read.ptx.sreg.laneid : i32 %odd = arith.trunci %lane : i32 to i1
         %all = arith.constant -1 : i32 %i31 = arith.constant 31 : i32
         {body}\n gpu.printf \"%d \", %r : i32"
    );
    Folder::with(function("", &launch(1, 32, &body)))
}

fn diff(folder: &Folder, pipeline: &str) -> Report {
    folder.report(&format!("diff a.mlir --inputs 2 {pipeline}"))
}

/// LLVM's translation to PTX must agree too, which shows that each op stands for the right
/// instruction.
#[track_caller]
fn assert_lanes(body: &str, expected: impl Fn(i32) -> i32) {
    let expected: String = (0..32).map(|lane| format!("{} ", expected(lane))).collect();
    assert_eq!(diff(&warp(body), TO_PTX).is("ok").output(), expected, "{body}");
}

#[test]
fn lanes_exchange_values() {
    assert_lanes("%r = nvvm.shfl.sync up %all, %lane, %i3, %i8 : i32 -> i32", |n| {
        if n >= 11 { n - 3 } else { n }
    });
    let flag = "%both = nvvm.shfl.sync down %all, %lane, %i4, %i16 {return_value_and_is_valid}
            : i32 -> !llvm.struct<(i32, i1)>
        %valid = llvm.extractvalue %both[1] : !llvm.struct<(i32, i1)>
        %r = arith.extui %valid : i1 to i32";
    assert_lanes(flag, |n| (n <= 12).into());
    assert_lanes("%r = nvvm.vote.sync ballot %all, %odd -> i32", |_| 0xaaaa_aaaa_u32 as i32);
    let quads = "%quad = arith.divui %lane, %i4 : i32";
    assert_lanes(&format!("{quads} %r = nvvm.match.sync any %all, %quad : i32 -> i32"), |n| {
        15 << (n / 4 * 4)
    });
    let centred = "%v = arith.subi %lane, %i8 : i32";
    for (kind, expected) in [("min", -8), ("umin", 0), ("max", 23), ("umax", -1), ("add", 240)] {
        let body = format!("{centred} %r = nvvm.redux.sync {kind} %v, %all : i32 -> i32");
        assert_lanes(&body, |_| expected);
    }
    assert_lanes("%r = nvvm.barrier #nvvm.reduction<popc> %lane -> i32", |_| 31);
    assert_lanes("%r = nvvm.read.ptx.sreg.lanemask.ge : i32", |n| -1 << n);
    let call = "%r = llvm.call_intrinsic \"llvm.nvvm.shfl.sync.bfly.i32\"(%all, %lane, %i3, %i31)
        : (i32, i32, i32, i32) -> i32";
    assert_lanes(call, |n| n ^ 3);
}

#[test]
fn conversions_round_and_pack() {
    let pair = "%high = arith.constant 1.0009765 : f32 %low = arith.constant -2.0 : f32
        %halves = nvvm.convert.f32x2.to.f16x2 %high, %low {rnd = #nvvm.fp_rnd_mode<rz>} : vector<2xf16>
        %r = llvm.bitcast %halves : vector<2xf16> to i32";
    assert_lanes(pair, |_| 0x3c00_c000);
    let tie = "%x = arith.constant 0x3F801000 : f32
        %r = nvvm.convert.float.to.tf32 %x {rnd = #nvvm.fp_rnd_mode<rna>}";
    assert_lanes(tie, |_| 0x3f80_2000);
}

#[test]
fn what_the_manual_leaves_undefined_is_found() {
    let shuffle = |mask: &str, source: &str| {
        let body = format!(
            "%mask = arith.constant {mask} : i32 %low = arith.cmpi ult, %lane, %i16 : i32
            %r = scf.if %low -> i32 {{
                %got = nvvm.shfl.sync idx %mask, %lane, {source}, %i31 : i32 -> i32
                scf.yield %got : i32
            }} else {{ scf.yield %i0 : i32 }}"
        );
        warp(&body).report("run a.mlir")
    };
    shuffle("0xffff", "%i3").is("ok");
    shuffle("0xffff", "%i16").is("undefined").of_kind("poison");
    shuffle("0xff", "%i3").is("undefined").of_kind("collective-divergence");
    let wide = warp("%r = arith.addi %lane, %lane : i32").report("run a.mlir --subgroup-size 64");
    wide.is("unsupported").saying("subgroup size");
}

#[test]
fn a_lowering_is_judged_by_the_manual() {
    let shuffle = |threads, mode| {
        let body = format!(
            "%v = memref.load %in[%thread] : !ints
            %got, %valid = gpu.shuffle {mode} %v, %i1, %i16 : i32
            %r = arith.select %valid, %got, %i0 : i32 memref.store %r, %out[%thread] : !ints"
        );
        diff(&Folder::with(kernel(1, threads, &body)), TO_NVVM)
    };
    shuffle(16, "down").is("ok");
    shuffle(16, "up").is("miscompile").of_kind("wrong-value");
    shuffle(32, "down").is("miscompile").of_kind("collective-divergence");
}

#[test]
fn wmma_refines_the_subgroup_ops() {
    for (factor, sum, k) in [("f16", "f16", 16), ("f32", "f32", 8), ("si8", "i32", 16)] {
        let stored = factor.trim_start_matches('s');
        let [a, b, c] = [(16, k, factor, 'A'), (k, 16, factor, 'B'), (16, 16, sum, 'C')]
            .map(|(m, n, ty, role)| format!("!gpu.mma_matrix<{m}x{n}x{ty}, \"{role}Op\">"));
        let (factors, sums) = (format!("memref<16x16x{stored}>"), format!("memref<16x16x{sum}>"));
        let lead = "leadDimension = 16 : index";
        let body = format!(
            "%a = gpu.subgroup_mma_load_matrix %x[%c0, %c0] {{{lead}}} : {factors} -> {a}
            %b = gpu.subgroup_mma_load_matrix %y[%c0, %c0] {{{lead}, transpose}} : {factors} -> {b}
            %c = gpu.subgroup_mma_load_matrix %z[%c0, %c0] {{{lead}}} : {sums} -> {c}
            %d = gpu.subgroup_mma_compute %a, %b, %c {{b_transpose}} : {a}, {b} -> {c}
            gpu.subgroup_mma_store_matrix %d, %z[%c0, %c0] {{{lead}}} : {c}, {sums}"
        );
        let params = format!("%x: {factors}, %y: {factors}, %z: {sums}");
        let folder = Folder::with(function(&params, &launch(1, 32, &body)));
        diff(&folder, TO_NVVM).is("ok");
        diff(&folder, TO_PTX).is("ok");
    }
}

#[test]
fn a_fragment_must_have_its_size() {
    let body = |c: &str| {
        format!(
            "%d = nvvm.mma.sync A[%lane] B[%i1] C[{c}] {{shape = #nvvm.shape<m = 8, n = 8, k = 16>,
                layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>,
                multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<s8>,
                intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>}}
                : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
            %r = llvm.extractvalue %d[1] : !llvm.struct<(i32, i32)>"
        )
    };
    // Row `g` of A holds the lanes `4g` to `4g + 3`.
    assert_lanes(&body("%i0, %i2"), |n| n / 4 * 16 + 6 + 2);
    warp(&body("%i0")).report("run a.mlir").is("invalid").saying("fragment");
}

#[test]
fn nvgpu_lies_between_a_contraction_and_its_instructions() {
    const TO_NVGPU: &str = "--pipeline '--convert-vector-to-gpu=use-nvgpu --canonicalize'";
    for (factor, sum, k, zero) in
        [("f16", "f16", 16, "0.0"), ("i8", "i32", 32, "0"), ("f32", "f32", 8, "0.0")]
    {
        let [a, b, c] = [(16, k, factor), (8, k, factor), (16, 8, sum)]
            .map(|(rows, columns, ty)| format!("{rows}x{columns}x{ty}"));
        let (tile, whole) = (format!("memref<{a}, 3>"), "{in_bounds = [true, true]}");
        let maps = ["m, k", "n, k", "m, n"].map(|it| format!("affine_map<(m, n, k) -> ({it})>"));
        let body = format!(
            "%tiled = memref.get_global @tile : {tile} %pad = arith.constant {zero} : {factor}
            scf.if %first {{ affine.for %i = 0 to 16 {{ affine.for %j = 0 to {k} {{
                %e = memref.load %x[%i, %j] : memref<{a}> memref.store %e, %tiled[%i, %j] : {tile}
            }} }} }}
            gpu.barrier
            %a = vector.transfer_read %tiled[%c0, %c0], %pad {whole} : {tile}, vector<{a}>
            %b = vector.transfer_read %y[%c0, %c0], %pad {whole} : memref<{b}>, vector<{b}>
            %c = arith.constant dense<{zero}> : vector<{c}>
            %d = vector.contract {{indexing_maps = [{}],
                iterator_types = [\"parallel\", \"parallel\", \"reduction\"]}}
                %a, %b, %c : vector<{a}>, vector<{b}> into vector<{c}>
            vector.transfer_write %d, %z[%c0, %c0] {whole} : vector<{c}>, memref<{c}>",
            maps.join(", ")
        );
        let params = format!("%x: memref<{a}>, %y: memref<{b}>, %z: memref<{c}>");
        let program = function(&params, &launch(1, 32, &body));
        let folder =
            Folder::with(format!("{program} memref.global @tile : {tile} = uninitialized"));
        diff(&folder, TO_NVGPU).is("ok");
        diff(&folder, &format!("{TO_NVGPU} --pipeline=--convert-nvgpu-to-nvvm")).is("ok");
    }
}

#[test]
fn an_asynchronous_copy_fills_up_with_zeros() {
    let body = "%start = arith.muli %thread, %c4 : index %count = arith.remui %thread, %c4 : index
        %copy = nvgpu.device_async_copy %in[%start], %tile[%start], 4, %count : !ints to !tile
        %group = nvgpu.device_async_create_group %copy
        nvgpu.device_async_wait %group
        %got = vector.load %tile[%start] : !tile, vector<4xi32>
        vector.store %got, %out[%start] : !ints, vector<4xi32>";
    let folder = Folder::with(kernel(1, 16, body));
    diff(&folder, "--pipeline=--convert-nvgpu-to-nvvm").is("ok");
    let masked = "%start = arith.muli %thread, %c4 : index %count = arith.remui %thread, %c4 : index
        %mask = vector.create_mask %count : vector<4xi1> %zeros = arith.constant dense<0> : vector<4xi32>
        %got = vector.maskedload %in[%start], %mask, %zeros : !ints, vector<4xi1>, vector<4xi32> into vector<4xi32>
        vector.store %got, %out[%start] : !ints, vector<4xi32>";
    folder.write("masked.mlir", kernel(1, 16, masked));
    diff(&folder, "--against masked.mlir").is("ok");
}
