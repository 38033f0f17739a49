// case: gather-and-deal
// rule: gpu-extensions.md#gpuwarp_execute_on_lane_0
// ops: gpu.warp_execute_on_lane_0 gpu.yield
// block: [S]
// expect: x[S - 1 - k] + x[1]
// The vector is gathered and dealt out. The scalar goes to every lane.
%own = vector.broadcast %x : i32 to vector<1xi32>
%part, %second = gpu.warp_execute_on_lane_0(%l)[{{ S }}] args(%own : vector<1xi32>) -> (vector<1xi32>, i32) {
^bb0(%all: vector<{{ S }}xi32>):
  %reversed = vector.shuffle %all, %all {{ range(S) | reverse | list }} : vector<{{ S }}xi32>, vector<{{ S }}xi32>
  %one = vector.extract %all[1] : i32 from vector<{{ S }}xi32>
  gpu.yield %reversed, %one : vector<{{ S }}xi32>, i32
}
%dealt = vector.extract %part[0] : i32 from vector<1xi32>
%r = arith.addi %dealt, %second : i32

// -----

// case: runs-once
// rule: gpu-extensions.md#gpuwarp_execute_on_lane_0
// ops: gpu.warp_execute_on_lane_0
// block: [S]
// expect: untouched + 1 if t == 0 else untouched
gpu.warp_execute_on_lane_0(%l)[{{ S }}] {
  %old = memref.atomic_rmw addi %i1, %out[%c0] : (i32, !buffer) -> i32
}
