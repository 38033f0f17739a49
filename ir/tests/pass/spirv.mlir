spirv.module @kernels Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses], []> attributes {my.note} {
  spirv.func @empty(%p: !spirv.ptr<i32, CrossWorkgroup>) "None" attributes {my.note} {
    spirv.Return
  }
  spirv.func @same(%x: f32) -> f32 "Inline|Pure" {
    spirv.ReturnValue %x : f32
  }
}
spirv.module Logical GLSL450 {
}
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
!a = !spirv.coopmatrix<8x16xf16, Subgroup, MatrixA>
!b = !spirv.coopmatrix<16x8xf16, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
spirv.module @all Physical64 OpenCL attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, api=Vulkan, #spirv.resource_limits<subgroup_size = 8>>} {
  spirv.GlobalVariable @id built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @data bind(0, 1) {aliased} : !buffer
  spirv.GlobalVariable @named : !spirv.ptr<!spirv.struct<tile, (!spirv.array<4 x i32, stride=4> [0, NonWritable], f32 [16])>, Workgroup>
  spirv.SpecConstant @letter spec_id(3) = 65 : i8
  spirv.SpecConstant @flag = true
  spirv.SpecConstantComposite @text (@letter, @letter) : !spirv.array<2 x i8>
  spirv.EXT.SpecConstantCompositeReplicate @same (@letter) : !spirv.array<2 x i8>
  spirv.GlobalVariable @format initializer(@text) {Constant} : !spirv.ptr<!spirv.array<2 x i8>, UniformConstant>
  spirv.func @twice(%x: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}) -> i32 "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1], subgroup_size = 8>} {
    %y = spirv.IAdd %x, %x {no_signed_wrap} : i32
    spirv.ReturnValue %y : i32
  }
  spirv.func @scalars(%i: i32, %f: f32, %b: i1, %v: vector<4xf32>, %n: vector<4xi8>) "None" {
    %0 = spirv.Constant true
    %1 = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %2 = spirv.Constant dense<1.5> : tensor<2xf32> : !spirv.array<2 x f32>
    %3 = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x i32>
    %4 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
    %5 = spirv.Undef : f32
    %6 = spirv.mlir.referenceof @flag : i1
    %7 = spirv.SNegate %i : i32
    %8 = spirv.Not %i : i32
    %9 = spirv.SLessThan %i, %i : i32
    %10 = spirv.ShiftLeftLogical %i, %i : i32, i32
    %11 = spirv.BitFieldInsert %i, %i, %i, %i : i32, i32, i32
    %12 = spirv.BitFieldSExtract %i, %i, %i : i32, i32, i32
    %13 = spirv.IAddCarry %i, %i : !spirv.struct<(i32, i32)>
    %14 = spirv.CompositeExtract %13[1 : i32] : !spirv.struct<(i32, i32)>
    %15 = spirv.CompositeInsert %f, %v[2 : i32] : f32 into vector<4xf32>
    %16 = spirv.CompositeConstruct %f, %f : (f32, f32) -> vector<2xf32>
    %17 = spirv.VectorShuffle [0 : i32, 7 : i32, -1 : i32] %v, %v : vector<4xf32>, vector<4xf32> -> vector<3xf32>
    %18 = spirv.VectorExtractDynamic %v[%i] : vector<4xf32>, i32
    %19 = spirv.VectorInsertDynamic %f, %v[%i] : vector<4xf32>, i32
    %20 = spirv.VectorTimesScalar %v, %f : (vector<4xf32>, f32) -> vector<4xf32>
    %21 = spirv.Dot %v, %v : vector<4xf32> -> f32
    %22 = spirv.SDot %n, %n : vector<4xi8> -> i32
    %23 = spirv.UDotAccSat %i, %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
    %24 = spirv.Select %b, %v, %v : i1, vector<4xf32>
    %25 = spirv.FConvert %f {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
    %26 = spirv.Bitcast %n : vector<4xi8> to i32
    %27 = spirv.IsNan %v : vector<4xf32>
    %28 = spirv.GL.FClamp %f, %f, %f : f32
    %29 = spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
    %30 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
    %31 = spirv.GL.Length %v : vector<4xf32> -> f32
    %32 = spirv.GL.Distance %v, %v : vector<4xf32>, vector<4xf32> -> f32
    %33 = spirv.GL.PackHalf2x16 %16 : vector<2xf32> -> i32
    %34 = spirv.CL.fma %f, %f, %f : f32
    %35 = spirv.FunctionCall @twice(%i) : (i32) -> i32
    spirv.KHR.AssumeTrue %b
    spirv.Return
  }
  spirv.func @memory(%i: i32, %p: !spirv.ptr<i32, CrossWorkgroup>, %s: !spirv.ptr<i8, UniformConstant>) "None" {
    %0 = spirv.mlir.addressof @data : !buffer
    %1 = spirv.Constant 0 : i32
    %2 = spirv.AccessChain %0[%1, %i] : !buffer, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %3 = spirv.Load "StorageBuffer" %2 : f32
    %4 = spirv.Load "StorageBuffer" %2 ["Volatile|Aligned", 4] : f32
    spirv.Store "StorageBuffer" %2, %3 ["Nontemporal"] : f32
    %5 = spirv.Variable init(%1) : !spirv.ptr<i32, Function>
    %6 = spirv.PtrAccessChain %p[%i] : !spirv.ptr<i32, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
    spirv.CopyMemory "Function" %5, "CrossWorkgroup" %6 ["Aligned", 4], ["Volatile"] : i32
    %7 = spirv.AtomicIAdd <Device> <AcquireRelease|UniformMemory> %p, %i : !spirv.ptr<i32, CrossWorkgroup>
    %8 = spirv.AtomicIIncrement <Workgroup> <None> %p : !spirv.ptr<i32, CrossWorkgroup>
    %9 = spirv.AtomicCompareExchange <Device> <Acquire> <None> %p, %i, %i : !spirv.ptr<i32, CrossWorkgroup>
    %10 = spirv.ConvertPtrToU %p : !spirv.ptr<i32, CrossWorkgroup> to i64
    %11 = spirv.CL.printf %s %i, %3 : !spirv.ptr<i8, UniformConstant>, i32, f32 -> i32
    %12 = spirv.CL.printf %s : !spirv.ptr<i8, UniformConstant> -> i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.MemoryBarrier <Device>, <Release|UniformMemory>
    %13 = spirv.KHR.CooperativeMatrixLoad %2, %i, <RowMajor> : !spirv.ptr<f32, StorageBuffer>, i32 -> !a
    %14 = spirv.KHR.CooperativeMatrixLoad %2, %i, <ColumnMajor>, <Aligned>, 16 : !spirv.ptr<f32, StorageBuffer>, i32 -> !b
    %15 = spirv.CompositeConstruct %3 : (f32) -> !c
    %16 = spirv.KHR.CooperativeMatrixMulAdd %13, %14, %15 : !a, !b -> !c
    %17 = spirv.MatrixTimesScalar %16, %3 : !c, f32
    %18 = spirv.KHR.CooperativeMatrixLength : !c
    spirv.KHR.CooperativeMatrixStore %2, %17, %i, <RowMajor>, <Volatile> : !spirv.ptr<f32, StorageBuffer>, !c, i32
    spirv.Return
  }
  spirv.func @groups(%i: i32, %f: f32, %b: i1) "None" {
    %four = spirv.Constant 4 : i32
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %i : i32 -> i32
    %1 = spirv.GroupNonUniformFMax <Subgroup> <ClusteredReduce> %f cluster_size(%four) : f32, i32 -> f32
    %2 = spirv.GroupFAdd <Workgroup> <Reduce> %f : f32
    %3 = spirv.GroupNonUniformShuffleXor <Subgroup> %f, %i : f32, i32
    %4 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %i, cluster_size(%four) : f32, i32, i32 -> f32
    %5 = spirv.GroupNonUniformElect <Subgroup> : i1
    %6 = spirv.GroupNonUniformBallot <Subgroup> %b : vector<4xi32>
    %7 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %6 : vector<4xi32> -> i32
    %8 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %6 : vector<4xi32>, i32
    %9 = spirv.GroupNonUniformAll <Subgroup> %b : i1
    %10 = spirv.GroupNonUniformAllEqual <Subgroup> %f : f32, i1
    %11 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %four : f32, i32
    %12 = spirv.GroupBroadcast <Workgroup> %f, %i : f32, i32
    %13 = spirv.KHR.SubgroupBallot %b : vector<4xi32>
    spirv.Return
  }
  spirv.func @main() "None" {
    %b = spirv.Constant true
    %i = spirv.Constant 1 : i32
    %r = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.BranchConditional %b [1, 2], ^then, ^merge(%i : i32)
    ^then:
      spirv.Branch ^merge(%i : i32)
    ^merge(%x: i32):
      spirv.mlir.merge %x : i32
    }
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %b, ^continue, ^merge
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.mlir.selection {
      spirv.Switch %i : i32, [default: ^merge, 3: ^three(%r : i32)]
    ^three(%y: i32):
      spirv.Unreachable
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id, @data
  spirv.ExecutionMode @main "LocalSize", 4, 1, 1
  spirv.ExecutionMode @main "ContractionOff"
}
