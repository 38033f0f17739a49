!pair = !llvm.struct<(i32, array<2 x f32>)>
llvm.mlir.global internal constant @format("%d\0A\00") {addr_space = 4 : i32}
llvm.mlir.global private local_unnamed_addr @count(42 : i64) {alignment = 8 : i64} : i64
llvm.mlir.global @shared() {addr_space = 3 : i32} : !llvm.array<0 x i8>
llvm.mlir.global weak hidden thread_local @pair() : !pair {
  %0 = llvm.mlir.zero : !pair
  llvm.return %0 : !pair
}
llvm.func @start()
llvm.func @printf(!llvm.ptr {llvm.readonly}, ...) -> i32
llvm.func spir_funccc @convert(!llvm.struct<"named", packed (ptr<1>, vector<2xi8>)>) -> (f32 {llvm.noundef}) attributes {convergent, no_unwind, memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}

llvm.func internal protected @arithmetic(%a: i32, %x: f32, %v: vector<4xf32>, %p: !llvm.ptr) -> i32 attributes {nvvm.kernel} {
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.shl %a, %0 : i32
  %2 = llvm.sdiv exact %a, %1 : i32
  %3 = llvm.or disjoint %a, %2 : i32
  %4 = llvm.xor %a, %3 : i32
  %5 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<contract, nnan>} : f32
  %6 = llvm.fneg %v : vector<4xf32>
  %7 = llvm.icmp "ult" %p, %p : !llvm.ptr
  %8 = llvm.fcmp "oge" %v, %6 : vector<4xf32>
  %9 = llvm.select %8, %v, %6 : vector<4xi1>, vector<4xf32>
  %10 = llvm.trunc %a overflow<nuw> : i32 to i8
  %11 = llvm.zext nneg %10 : i8 to i64
  %12 = llvm.inttoptr %11 : i64 to !llvm.ptr<3>
  %13 = llvm.addrspacecast %12 : !llvm.ptr<3> to !llvm.ptr
  %14 = llvm.bitcast %v : vector<4xf32> to i128
  %15 = llvm.fptrunc %x : f32 to f16
  %16 = llvm.uitofp %a : i32 to f64
  %17 = llvm.freeze %a : i32
  %18 = llvm.intr.smax(%a, %17) : (i32, i32) -> i32
  %19 = llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  %20 = llvm.intr.sqrt(%v) : (vector<4xf32>) -> vector<4xf32>
  %21 = llvm.intr.ctpop(%a) : (i32) -> i32
  llvm.return %18 : i32
}

llvm.func @memory(%p: !llvm.ptr, %i: i32, %v: vector<4xf32>) {
  %one = llvm.mlir.constant(1 : index) : i64
  %yes = llvm.mlir.constant(true) : i1
  %all = llvm.mlir.constant(dense<1.0> : vector<4xf32>) : vector<4xf32>
  %0 = llvm.alloca %one x !pair {alignment = 16 : i64} : (i64) -> !llvm.ptr
  %1 = llvm.getelementptr inbounds|nuw %0[%one, 1, %i] : (!llvm.ptr, i64, i32) -> !llvm.ptr, !pair
  %2 = llvm.load %1 : !llvm.ptr -> f32
  %3 = llvm.load volatile %p atomic syncscope("agent") acquire invariant {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.store %2, %1 {nontemporal} : f32, !llvm.ptr
  llvm.store %3, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  %4 = llvm.atomicrmw fadd %p, %2 syncscope("workgroup") monotonic : !llvm.ptr, f32
  %5 = llvm.cmpxchg weak %p, %i, %3 acq_rel monotonic : !llvm.ptr, i32
  llvm.fence syncscope("agent") seq_cst
  %6 = llvm.extractvalue %5[1] : !llvm.struct<(i32, i1)>
  %7 = llvm.mlir.poison : !pair
  %8 = llvm.insertvalue %2, %7[1, 0] : !pair
  %9 = llvm.extractelement %v[%i : i32] : vector<4xf32>
  %10 = llvm.insertelement %9, %v[%one : i64] : vector<4xf32>
  %11 = llvm.shufflevector %v, %10 [7, -1] : vector<4xf32>
  %12 = llvm.mlir.addressof @format : !llvm.ptr<4>
  %13 = llvm.mlir.addressof @start : !llvm.ptr
  llvm.call @start() : () -> ()
  llvm.call tail %13() : !llvm.ptr, () -> ()
  %14 = llvm.call @printf(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
  %15 = llvm.inline_asm has_side_effects asm_dialect = att "mov.b32 $0, $1;", "=r,r" %i : (i32) -> i32
  llvm.cond_br %6, ^choose(%i : i32), ^never
^choose(%n: i32):
  llvm.switch %n : i32, ^done [
    1: ^choose(%i : i32),
    -2: ^leave
  ]
^leave:
  llvm.br ^done
^never:
  llvm.unreachable
^done:
  llvm.return
}

llvm.func @assumptions(%c: i1, %p: !llvm.ptr, %n: i64) {
  llvm.intr.assume %c ["align"(%p, %n : !llvm.ptr, i64), "cold"()] : i1
  llvm.return
}

llvm.func @more_intrinsics(%p: !llvm.ptr, %m: vector<6xi1>, %v: vector<6xf32>, %x: f32) {
  %0 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<6xi1>, vector<6xf32>) -> vector<6xf32>
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<6xf32>, !llvm.ptr, vector<6xi1>) -> ()
  "llvm.intr.prefetch"(%p) <{cache = 1 : i32, hint = 2 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  %1 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  %2 = llvm.intr.experimental.constrained.fptrunc %x upward strict : f32 to bf16
  %3 = llvm.intr.matrix.transpose %v {columns = 3 : i32, rows = 2 : i32} : vector<6xf32> into vector<6xf32>
  %4 = llvm.intr.matrix.multiply %v, %3 {lhs_columns = 3 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
  llvm.return
}

llvm.func @coroutine(%a: i32, %p: !llvm.ptr, %last: i1) {
  %id = llvm.intr.coro.id %a, %p, %p, %p : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %size = llvm.intr.coro.size : i32
  %align = llvm.intr.coro.align : i64
  %handle = llvm.intr.coro.begin %id, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %state = llvm.intr.coro.save %handle : (!llvm.ptr) -> !llvm.token
  %how = llvm.intr.coro.suspend %state, %last : i8
  llvm.intr.coro.resume %handle : !llvm.ptr
  %frame = llvm.intr.coro.free %id, %handle : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  %unwinds = llvm.intr.coro.end %handle, %last, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return
}
