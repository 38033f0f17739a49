// Each block applies one correctly rounded op to every pair of inputs. A product and a sum without
// `contract` must stay unfused, and subnormals must survive.

!t = f32 // also f16 bf16 f64

memref.global "private" constant @reals : memref<12x!t> = dense<[
  0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 0.1, 1.00390625, 1000.3, 3.0e-6, 1.0e-40, -3.0e38]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %c21 = arith.constant 21 : index
  %in = gpu.alloc host_shared () : memref<12x!t>
  %reals = memref.get_global @reals : memref<12x!t>
  memref.copy %reals, %in : memref<12x!t> to memref<12x!t>
  %out = gpu.alloc host_shared () : memref<21x12x12x!t>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c21, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%nx = %c12, %ny = %c12, %nz = %c1) {
    %a = memref.load %in[%tx] : memref<12x!t>
    %b = memref.load %in[%ty] : memref<12x!t>
    %result = scf.index_switch %bx -> !t
    case 0 { %r = arith.addf %a, %b : !t  scf.yield %r : !t }
    case 1 { %r = arith.subf %a, %b : !t  scf.yield %r : !t }
    case 2 { %r = arith.mulf %a, %b : !t  scf.yield %r : !t }
    case 3 { %r = arith.divf %a, %b : !t  scf.yield %r : !t }
    case 4 { %r = arith.remf %a, %b : !t  scf.yield %r : !t }
    case 5 { %r = arith.maximumf %a, %b : !t  scf.yield %r : !t }
    case 6 { %r = arith.minimumf %a, %b : !t  scf.yield %r : !t }
    case 7 { %r = arith.maxnumf %a, %b : !t  scf.yield %r : !t }
    case 8 { %r = arith.minnumf %a, %b : !t  scf.yield %r : !t }
    case 9 { %r = arith.negf %a : !t  scf.yield %r : !t }
    case 10 { %r = math.copysign %a, %b : !t  scf.yield %r : !t }
    case 11 { %r = math.absf %a : !t  scf.yield %r : !t }
    case 12 { %r = math.sqrt %a : !t  scf.yield %r : !t }
    case 13 { %r = math.ceil %a : !t  scf.yield %r : !t }
    case 14 { %r = math.floor %a : !t  scf.yield %r : !t }
    case 15 { %r = math.trunc %a : !t  scf.yield %r : !t }
    case 16 { %r = math.round %a : !t  scf.yield %r : !t }
    case 17 { %r = math.roundeven %a : !t  scf.yield %r : !t }
    case 18 { %r = math.fma %a, %b, %a : !t  scf.yield %r : !t }
    case 19 {
      %product = arith.mulf %a, %b : !t
      %r = arith.addf %product, %a : !t
      scf.yield %r : !t
    }
    default {
      %high = math.absf %b : !t
      %low = arith.negf %high : !t
      %r = math.clampf %a to [%low, %high] : !t
      scf.yield %r : !t
    }
    memref.store %result, %out[%bx, %ty, %tx] : memref<21x12x12x!t>
    gpu.terminator
  }
  scf.for %i = %c0 to %c21 step %c1 {
    scf.for %j = %c0 to %c12 step %c1 {
      scf.for %k = %c0 to %c12 step %c1 {
        %result = memref.load %out[%i, %j, %k] : memref<21x12x12x!t>
        vector.print %result : !t
      }
    }
  }
  return
}
