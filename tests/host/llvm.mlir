// The `llvm` dialect's ops that no lowering of the other programs here makes.

llvm.func @printI64(i64)
llvm.func @printF64(f64)
llvm.func @printNewline()
llvm.func @printString(!llvm.ptr)
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.mlir.global constant @format("%d and %.1f\0A\00")
llvm.mlir.global @table(dense<[[1, -2, 3], [4, 5, -6]]> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global @link() : !llvm.struct<(i8, ptr)> {
  %blank = llvm.mlir.undef : !llvm.struct<(i8, ptr)>
  %tag = llvm.mlir.constant(7 : i8) : i8
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %tagged = llvm.insertvalue %tag, %blank[0] : !llvm.struct<(i8, ptr)>
  %whole = llvm.insertvalue %table, %tagged[1] : !llvm.struct<(i8, ptr)>
  llvm.return %whole : !llvm.struct<(i8, ptr)>
}

llvm.func @show(%x: i64) {
  llvm.call @printI64(%x) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @show8(%x: i8) {
  %wide = llvm.sext %x : i8 to i64
  llvm.call @show(%wide) : (i64) -> ()
  llvm.return
}

llvm.func @show128(%x: i128) {
  %halves = llvm.bitcast %x : i128 to vector<2xi64>
  vector.print %halves : vector<2xi64>
  llvm.return
}

llvm.func @bytes(%a: i8, %b: i8) {
  %three = llvm.mlir.constant(3 : i8) : i8
  %0 = llvm.intr.sadd.sat(%a, %b) : (i8, i8) -> i8
  %1 = llvm.intr.ssub.sat(%a, %b) : (i8, i8) -> i8
  %2 = llvm.intr.uadd.sat(%a, %b) : (i8, i8) -> i8
  %3 = llvm.intr.usub.sat(%a, %b) : (i8, i8) -> i8
  %4 = llvm.intr.sshl.sat(%a, %three) : (i8, i8) -> i8
  %5 = llvm.intr.ushl.sat(%a, %three) : (i8, i8) -> i8
  %6 = llvm.intr.fshl(%a, %b, %b) : (i8, i8, i8) -> i8
  %7 = llvm.intr.fshr(%a, %b, %a) : (i8, i8, i8) -> i8
  %8 = llvm.intr.bitreverse(%a) : (i8) -> i8
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8 : vector<9xi8>
  vector.print %all : vector<9xi8>
  %signed = "llvm.intr.smul.with.overflow"(%a, %b) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %unsigned = "llvm.intr.usub.with.overflow"(%a, %b) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %s = llvm.extractvalue %signed[1] : !llvm.struct<(i8, i1)>
  %u = llvm.extractvalue %unsigned[1] : !llvm.struct<(i8, i1)>
  %flags = vector.from_elements %s, %u : vector<2xi1>
  vector.print %flags : vector<2xi1>

  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  llvm.store %a, %cell : i8, !llvm.ptr
  %r0 = llvm.atomicrmw uinc_wrap %cell, %b monotonic : !llvm.ptr, i8
  %r1 = llvm.atomicrmw udec_wrap %cell, %a monotonic : !llvm.ptr, i8
  %r2 = llvm.atomicrmw nand %cell, %b monotonic : !llvm.ptr, i8
  %r3 = llvm.atomicrmw usub_cond %cell, %a monotonic : !llvm.ptr, i8
  %r4 = llvm.atomicrmw sub %cell, %a monotonic : !llvm.ptr, i8
  %r5 = llvm.atomicrmw usub_sat %cell, %b monotonic : !llvm.ptr, i8
  %r6 = llvm.load %cell atomic acquire {alignment = 1} : !llvm.ptr -> i8
  %olds = vector.from_elements %r0, %r1, %r2, %r3, %r4, %r5, %r6 : vector<7xi8>
  vector.print %olds : vector<7xi8>
  llvm.return
}

llvm.func @wide(%a: i64, %b: i64, %by: i128) {
  %x = llvm.sext %a : i64 to i128
  %y = llvm.zext %b : i64 to i128
  %product = llvm.mul %x, %y : i128
  %sum = llvm.add %product, %y : i128
  %difference = llvm.sub %x, %product : i128
  %left = llvm.shl %sum, %by : i128
  %right = llvm.lshr %sum, %by : i128
  %signed = llvm.ashr %sum, %by : i128
  %is_less = llvm.icmp "slt" %left, %right : i128
  %chosen = llvm.select %is_less, %difference, %product : i1, i128
  llvm.call @show128(%left) : (i128) -> ()
  llvm.call @show128(%right) : (i128) -> ()
  llvm.call @show128(%signed) : (i128) -> ()
  llvm.call @show128(%chosen) : (i128) -> ()
  llvm.return
}

llvm.func @floats() {
  %x = llvm.mlir.constant(dense<[0x7FC00000, 0xFF800000, -2.5, -1.0e-40, -0.0, 0.0, 1.0e-40, 3.5]> : vector<8xf32>) : vector<8xf32>
  %some = "llvm.intr.is.fpclass"(%x) <{bit = 342 : i32}> : (vector<8xf32>) -> vector<8xi1>
  %others = "llvm.intr.is.fpclass"(%x) <{bit = 681 : i32}> : (vector<8xf32>) -> vector<8xi1>
  vector.print %some : vector<8xi1>
  vector.print %others : vector<8xi1>
  %half = llvm.mlir.constant(2.5 : f32) : f32
  %down = llvm.mlir.constant(-140 : i32) : i32
  %even = llvm.intr.lrint(%half) : (f32) -> i64
  %away = llvm.intr.lround(%half) : (f32) -> i64
  %tiny = llvm.intr.ldexp(%half, %down) : (f32, i32) -> f32
  llvm.call @show(%even) : (i64) -> ()
  llvm.call @show(%away) : (i64) -> ()
  vector.print %tiny : f32
  llvm.return
}

llvm.func @layouts() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %link = llvm.mlir.addressof @link : !llvm.ptr
  %field = llvm.getelementptr inbounds %link[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, ptr)>
  %table = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %second = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, i8
  "llvm.intr.memmove"(%second, %table, %five) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %unaligned = llvm.load %second {alignment = 1} : !llvm.ptr -> i64
  %swapped = llvm.intr.bswap(%unaligned) : (i64) -> i64
  llvm.call @show(%swapped) : (i64) -> ()

  %nibbles = llvm.load %table {alignment = 1} : !llvm.ptr -> vector<4xi4>
  %bytes = llvm.sext %nibbles : vector<4xi4> to vector<4xi8>
  vector.print %bytes : vector<4xi8>
  %bits = llvm.mlir.constant(dense<[true, false, true, true, false, false, false, true]> : vector<8xi1>) : vector<8xi1>
  llvm.store %bits, %table : vector<8xi1>, !llvm.ptr
  %packed = llvm.load %table : !llvm.ptr -> i8
  llvm.call @show8(%packed) : (i8) -> ()

  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[%five, 2, %one] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.struct<(i8, vector<3xf32>, array<2 x struct<packed (i8, i16)>>)>
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %callee = llvm.mlir.addressof @show : !llvm.ptr
  llvm.call %callee(%size) : !llvm.ptr, (i64) -> ()

  %format = llvm.mlir.addressof @format : !llvm.ptr
  %int = llvm.mlir.constant(-4 : i32) : i32
  %real = llvm.mlir.constant(0.25 : f64) : f64
  %status = llvm.call @printf(%format, %int, %real) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  llvm.return
}

llvm.func @main() {
  %a = llvm.mlir.constant(100 : i8) : i8
  %b = llvm.mlir.constant(-77 : i8) : i8
  %c = llvm.mlir.constant(8 : i8) : i8
  llvm.call @bytes(%a, %b) : (i8, i8) -> ()
  llvm.call @bytes(%b, %a) : (i8, i8) -> ()
  llvm.call @bytes(%a, %a) : (i8, i8) -> ()
  llvm.call @bytes(%b, %b) : (i8, i8) -> ()
  llvm.call @bytes(%c, %c) : (i8, i8) -> ()
  %x = llvm.mlir.constant(-1234567890123456789 : i64) : i64
  %y = llvm.mlir.constant(-987654321987 : i64) : i64
  %none = llvm.mlir.constant(0 : i128) : i128
  %near = llvm.mlir.constant(13 : i128) : i128
  %half = llvm.mlir.constant(64 : i128) : i128
  %far = llvm.mlir.constant(101 : i128) : i128
  llvm.call @wide(%x, %y, %none) : (i64, i64, i128) -> ()
  llvm.call @wide(%x, %y, %near) : (i64, i64, i128) -> ()
  llvm.call @wide(%y, %x, %half) : (i64, i64, i128) -> ()
  llvm.call @wide(%y, %x, %far) : (i64, i64, i128) -> ()
  llvm.call @floats() : () -> ()
  llvm.call @layouts() : () -> ()
  llvm.return
}
