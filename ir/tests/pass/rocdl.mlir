llvm.func @places() {
  %0 = rocdl.workitem.id.x : i32
  %1 = rocdl.workgroup.id.y range <i32, 0, 8> : i32
  %2 = rocdl.workgroup.dim.z range <i32, 1, 1025> : i32
  %3 = rocdl.grid.dim.x : i64
  %4 = rocdl.wavefrontsize : i32
  %5 = rocdl.mbcnt.lo %0, %1 {res_attrs = [{llvm.noundef}]} : (i32, i32) -> i32
  %6 = rocdl.mbcnt.hi %0, %5 : (i32, i32) -> i32
  llvm.return
}

llvm.func @waits() {
  rocdl.barrier
  rocdl.s.barrier
  rocdl.s.barrier.signal id = -1
  rocdl.s.barrier.wait id = -1
  rocdl.s.waitcnt -7937
  rocdl.s.wait.dscnt 0
  rocdl.s.nop 1
  rocdl.s.sleep 2
  rocdl.s.setprio 3
  rocdl.sched.barrier 6
  rocdl.sched.group.barrier 8, 1, 0
  rocdl.iglp.opt 1
  llvm.return
}

llvm.func @lanes(%word: i32, %pair: vector<2xf16>, %holds: i1) {
  %0 = rocdl.ds_bpermute %word, %word : (i32, i32) -> i32
  %1 = rocdl.ds_swizzle %word, %0 : (i32, i32) -> i32
  %2 = rocdl.readlane %pair, %1 : (vector<2xf16>, i32) -> vector<2xf16>
  %3 = rocdl.readfirstlane %2 : vector<2xf16>
  %4 = rocdl.ballot %holds : i64
  %5 = rocdl.update.dpp %word, %1 with 322, 10, 15, false : i32
  %6 = rocdl.permlanex16 %pair, %3, %word, %5, true, false : vector<2xf16>, i32
  %7 = rocdl.permlane32.swap %word, %5, false, true : (i32, i32) -> <(i32, i32)>
  %8 = rocdl.permlane16.swap %word, %5, false, true : (i32, i32) -> !llvm.struct<(i32, i32)>
  llvm.return
}

llvm.func @buffers(%base: !llvm.ptr<1>, %stride: i16, %records: i64, %word: i32) {
  %0 = rocdl.make.buffer.rsrc %base, %stride, %records, %word : !llvm.ptr<1> to <8>
  %1 = rocdl.raw.ptr.buffer.load %0, %word, %word, %word : vector<2xf16>
  rocdl.raw.ptr.buffer.store %1, %0, %word, %word, %word : vector<2xf16>
  rocdl.raw.ptr.buffer.atomic.fadd %1, %0, %word, %word, %word : vector<2xf16>
  %2 = rocdl.raw.ptr.buffer.atomic.cmpswap %records, %records, %0, %word, %word, %word : i64
  llvm.return
}

llvm.func @numbers(%x: f32, %word: i32) {
  %0 = rocdl.rcp %x f32 -> f32
  %1 = rocdl.fmed3 %x, %0, %x : f32
  %2 = rocdl.cvt.pkrtz %x, %1 : vector<2xf16>
  %3 = rocdl.cvt.f32.bf8 %word[2] : f32
  %4 = rocdl.cvt.pk.f32.fp8 %word[true] : vector<2xf32>
  %5 = rocdl.cvt.pk.fp8.f32 %x, %3 -> %word[false] : i32
  %6 = rocdl.cvt.scalef32.pk.f16.fp8 %word[true], %x : vector<2xf16>
  %7 = rocdl.cvt.scalef32.pk.f32.fp4 %word[3], %x : vector<2xf32>
  %8 = rocdl.cvt.scalef32.pk.fp4.f16 %6, %x -> %word[2] : i32
  %9 = llvm.bitcast %8 : i32 to vector<2xi16>
  %10 = rocdl.cvt.scalef32.pk.bf8.f32 %x, %0, %1 -> %9[true] : vector<2xi16>
  llvm.return
}

func.func @on_the_way_down(%x: f32, %bytes: vector<4xf8E5M2>) {
  %0 = amdgpu.dpp %x %x quad_perm([1 : i32, 0 : i32, 3 : i32, 2 : i32]) {bound_ctrl = true} : f32
  %1 = amdgpu.dpp %x %0 row_mirror(unit) : f32
  %2 = amdgpu.dpp %x %1 row_shl(3 : i32) {row_mask = 3 : i32} : f32
  %3 = amdgpu.dpp %x %2 wave_ror : f32
  %4 = amdgpu.swizzle_bitmode %3 31 0 4 : f32
  %5 = amdgpu.permlane_swap %4 16 {fetch_inactive = true} : f32
  amdgpu.sched_barrier allow = <valu|salu>
  amdgpu.memory_counter_wait ds(1) load(0)
  %6 = amdgpu.ext_packed_fp8 %bytes[1] : vector<4xf8E5M2> to vector<2xf32>
  %7 = amdgpu.packed_trunc_2xfp8 %x, undef into undef[word 0] : f32 to vector<4xf8E5M2>
  %8 = amdgpu.packed_trunc_2xfp8 %x, %5 into %7[word 1] : f32 to vector<4xf8E5M2> into vector<4xf8E5M2>
  %9 = amdgpu.scaled_ext_packed %bytes[1], %x : vector<4xf8E5M2> to vector<2xf16>
  %10 = amdgpu.packed_scaled_trunc %9 into undef[3], %x : vector<2xf16> to vector<8xf4E2M1FN>
  %11 = amdgpu.packed_scaled_trunc %6 into %8[0], %x : vector<2xf32> to vector<4xf8E5M2> into vector<4xf8E5M2>
  return
}
